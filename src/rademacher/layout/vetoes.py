"""Signs that the plain reading is wrong. A veto only ever asks."""

from collections import Counter
from functools import partial

import numpy as np

from rademacher.arrays import Array
from rademacher.data.asking import BLANK, Blank, Question, Reading
from rademacher.data.clustering import correlations_with_total
from rademacher.data.frame import Frame
from rademacher.data.names import pattern, quoted
from rademacher.layout.roles import Roles
from rademacher.layout.rows import other_shapes
from rademacher.layout.survey import FEW, MANY
from rademacher.layout.words import (
    ATTRIBUTES,
    BANDS,
    BASELINES,
    NUMBERING,
    OUTPUTS,
    PROGRESS,
    SCORES,
    SPLITS,
    SUMMARIES,
    WORDS,
    Meaning,
    meaning,
    stems,
)

Veto = tuple[str, list[int]] | None  # the reason, and the columns that it is about
_OTHER_SCALE = 10  # times
_COPYING = 0.25  # a correlation
_ALIKE = 0.85  # of the squared correlation that labels would have
_ODD_ONES = 3  # where more names than this are unlike the rest, labels are looked for at the ends alone
_LONG_NAME = 4  # words
_STRONG = 0.75  # of a perfect score
_SURE = 4  # standard errors
_ROUNDING = 0.01
_CODES = (99, 999, 9999, 99999)


def lies_beyond(roles: Roles, k: int, rivals: list[int]) -> bool:
    """Whether a column cannot be on the scale of these."""
    survey, theirs = roles.survey, roles.survey.extent(rivals)
    if theirs.are_binary:
        return not survey.is_binary(k)
    limit = max(map(abs, roles.told.score_range or (theirs.lowest, theirs.highest)))
    limit = limit if roles.told.score_range else 1 if limit <= 1 else _OTHER_SCALE * limit
    return bool(np.abs(survey.numbers(k)).max(initial=0) > limit)


def could_be_rival(roles: Roles, k: int) -> bool:
    """Beside the candidates that the user named. A column of whole numbers on another scale may be an id."""
    survey = roles.survey
    if survey.is_real(k) or survey.is_binary(k):
        return True
    are_alike = all(survey.is_number(j) and not survey.is_real(j) for j in roles.scores[:FEW])
    return are_alike and not lies_beyond(roles, k, roles.scores)


def beside_labels(roles: Roles, scores: list[int]) -> Veto:
    survey = roles.survey
    if all(survey.meanings[k] in SCORES and not survey.says(k, ["score"]) for k in scores):
        return None
    for k in roles.free(Meaning.TRUTH):
        if k in scores or survey.is_constant(k):
            continue
        is_text = not survey.is_number(k) and survey.count(k) > FEW
        if survey.count(k) == 2 or not (is_text or survey.extent(scores).are_binary):
            return (
                f"{survey.quoted([k])} looks like true labels, and {survey.quoted(scores)} may predict it.",
                [k],
            )
    return None


def of_rivals(roles: Roles) -> Veto:
    """Columns of numbers are candidates, unless one of these holds."""
    survey = roles.survey
    for veto in (_named_otherwise, _on_other_scales, _derived, _copied, _graded, _of_one_run):
        if (found := veto(roles, roles.scores)) and (
            suspects := [k for k in found[1] if k not in roles.included]
        ):
            return (
                f"Which columns are the candidates? {survey.quoted(suspects)} may be something else: {found[0]}.",
                suspects,
            )
    return None


def _named_otherwise(roles: Roles, rivals: list[int]) -> Veto:
    survey = roles.survey
    named = [k for k in rivals if survey.meanings[k] not in (Meaning.NONE, Meaning.CANDIDATE)]
    named = [k for k in named if not (survey.meanings[k] in NUMBERING and survey.is_real(k))]
    named = [
        k
        for k in named
        if not (survey.meanings[k] is Meaning.WEIGHT and survey.numbers(k).min(initial=0) < 0)
    ]
    named = [] if roles.told.transpose else named  # the user said that they are candidates
    parts = [set(stems(survey.labels[k])) for k in named]
    # Losses have no proof without a range, so several models' are let through: forest_mae and tree_mae.
    if named == rivals and len({frozenset(own & WORDS.keys()) for own in parts}) == 1:
        named = [k for k in named if survey.meanings[k] is not Meaning.LOSS]
    for k in rivals[:FEW] + rivals[-FEW:]:
        own = set(stems(survey.labels[k]))
        if (
            own & {"is", "has"}
            or (own & SPLITS and len(own) < _LONG_NAME)
            or (own & SUMMARIES and own <= SUMMARIES | WORDS.keys())
        ):
            named.append(k)
    return "the name suggests a measure, a prediction or a part of the data", sorted(set(named))


def _on_other_scales(roles: Roles, rivals: list[int]) -> Veto:
    survey, extent = roles.survey, roles.survey.extent(rivals)
    columns, height = np.array(rivals), roles.frame.height
    if (empty := np.isnan(extent.low)).any():
        return "there are no values, as after a run that crashed", columns[empty].tolist()
    counting = columns[(extent.high - extent.low == height - 1) & (height > 2)].tolist()
    if len(rivals) > 1 and (
        counting := [k for k in counting if survey.are_unique([k]) and not survey.is_real(k)]
    ):
        return "the numbers count the rows", counting
    steady = (extent.low == 1) & (extent.highest == 1) & (height >= FEW)
    steady[steady] = [not survey.says(k, BASELINES) for k in columns[steady]]
    if steady.any() and (extent.mean[~steady] < _STRONG).all() and (~steady).sum() > 1:
        return "the value is constant, and far ahead of the rest", columns[steady].tolist()
    reach = np.maximum(np.maximum(-extent.low, extent.high), 1)
    live = (extent.low != 0) | (extent.high != 0)
    if not live.any() or roles.told.score_range or roles.told.attempts or roles.told.prices:
        return None
    least = reach[live].min()
    large = reach > (1 if least == 1 and extent.lowest >= 0 else _OTHER_SCALE * least)
    odd = large if 2 * large.sum() <= live.sum() else live & ~large
    return ("the numbers are on another scale than the rest", columns[odd].tolist()) if large.any() else None


def _derived(roles: Roles, rivals: list[int]) -> Veto:
    survey, means = roles.survey, roles.survey.extent(rivals).mean
    total, width = means.sum(), len(rivals)
    if width < 2 or roles.frame.height < FEW:  # so few rows may add up by chance
        return None
    forms = [(np.ones(width), 1.0, rivals)] if abs(total - 1) < _ROUNDING else []
    for share in (1, 1 / (width - 1)) if width > 2 else ():  # the sum of the others, or their mean
        for j in np.flatnonzero(np.isclose(means, share * (total - means), rtol=0.002))[:FEW]:
            forms.append((np.where(np.arange(width) == j, -1, share), 0.0, [rivals[j]]))
    opening = roles.frame.sample.scores(rivals) if forms else np.empty(0)
    for weights, wanted, suspects in forms:
        if np.abs(_weighted(weights, opening) - wanted).max() >= _ROUNDING:
            continue  # one row that does not add up settles it
        rows = survey.blocks(rivals).mapped(partial(_weighted, weights))
        if np.nanmax(np.abs(rows - wanted)) < _ROUNDING and (wanted or np.ptp(means)):
            return (
                "the values follow from the others, as a total does, or the chances of several classes",
                suspects,
            )
    return None


def _weighted(weights: Array, block: Array) -> Array:
    return np.asarray(np.nan_to_num(block) @ weights)


def _copied(roles: Roles, rivals: list[int]) -> Veto:
    """Labels under an unknown name: a column of 0 and 1, not named as the others are, that they follow."""
    survey, extent = roles.survey, roles.survey.extent(rivals)
    if len(rivals) < 2 or roles.frame.height < FEW or (len(rivals) == 2 and extent.are_binary):
        return None
    forms = list(map(pattern, survey.names(rivals)))
    words = {form: {*stems(form), form} for form in set(forms)}
    parts = [words[form] for form in forms]
    shared = {word for word, count in Counter(word for own in parts for word in own).items() if count > 1}
    odd = [j for j, own in enumerate(parts) if own.isdisjoint(shared | BASELINES) and extent.high[j] == 1]
    n_odd = len(odd)
    odd = (
        odd if n_odd <= _ODD_ONES or not extent.are_binary else [j for j in odd if j in (0, len(rivals) - 1)]
    )
    odd = [j for j in odd[:FEW] + odd[FEW:][-FEW:] if extent.low[j] == 0 and survey.is_binary(rivals[j])]
    if not odd or not extent.are_binary:
        odd = odd if odd and any(survey.has_more(k, FEW) for k in rivals[:FEW]) else []
        return "the values are 0 and 1, as labels are, and the others are not", [rivals[j] for j in odd]
    own = correlations_with_total(survey.blocks(rivals), extent.mean)
    for j in (
        j for j in odd if own[j] > max(_COPYING, _SURE / np.sqrt(roles.frame.height)) and own[j] == own.max()
    ):
        among = (own.sum() - 2 * own[j]) / max(np.count_nonzero(own) - 2, 1)
        if own[j] ** 2 > _ALIKE * among or (n_odd == 1 and len(rivals) > 3):
            return "the others agree with it as predictions do with labels", [rivals[j]]
    return None


def _graded(roles: Roles, rivals: list[int]) -> Veto:
    survey, ends = roles.survey, sorted({*rivals[:FEW], *rivals[-FEW:]})
    if survey.extent(rivals).are_binary or roles.frame.height < FEW:
        return None
    graded = [k for k in ends if survey.has_more(k, 3)]
    return (
        ("there are many values, and most others are 0 or 1", graded) if 2 * len(graded) < len(ends) else None
    )


def _of_one_run(roles: Roles, rivals: list[int]) -> Veto:
    survey = roles.survey
    outputs = [k for k in roles.free(Meaning.SIDE, Meaning.PREDICTION) if not survey.is_number(k)]
    outputs = [k for k in outputs if survey.says(k, OUTPUTS) or survey.meanings[k] is Meaning.PREDICTION]
    if 0 < len(outputs) < len(rivals):
        return (
            f"beside the one output {survey.quoted(outputs)}, these may be several checks of one model",
            rivals,
        )
    return None


def among_predictions(roles: Roles) -> list[int]:
    """The columns that may be features, ids or second metrics."""
    survey, guesses = roles.survey, roles.scores
    if len(guesses) < 2:
        return []
    named = [k for k in guesses if survey.meanings[k] is Meaning.PREDICTION]
    odd = [
        k for k in guesses if survey.meanings[k] not in (Meaning.NONE, Meaning.CANDIDATE, Meaning.PREDICTION)
    ]
    odd = [k for k in odd if survey.is_number(k) and not survey.says(k, ["score"])] + [
        k for k in guesses if survey.is_empty(k)
    ]
    odd += [k for k in guesses if (named and k not in named) or survey.says(k, BANDS)]
    if not roles.metric.judges_labels and all(map(survey.is_number, guesses)):
        if (
            not all(map(survey.is_numbered, whole := [k for k in guesses if not survey.is_real(k)]))
            or whole != guesses
        ):
            odd += [k for k in whole if survey.is_numbered(k)]
        odd += (_on_other_scales(roles, guesses) or ("", []))[1] + (_derived(roles, guesses) or ("", []))[1]
    frame, (truth,) = roles.frame, roles.target
    if frame.height > MANY and not survey.is_constant(truth):
        odd += [
            k for k in guesses if _follows_from(frame.sample, k, truth) and _follows_from(frame, k, truth)
        ]
    return sorted(set(odd).difference(roles.included))


def _follows_from(frame: Frame, k: int, truth: int) -> bool:
    """Whether a column gives the labels away, as a copy or a residual does."""
    labels, own = frame.codes(truth), frame.codes(k)
    if labels.count == 1:
        return True  # the first rows of a sorted table cannot tell
    if labels.count > 2 or own.count <= 2:
        return not (own.vary_within(labels) or labels.vary_within(own) or labels.count > len(labels) / 2)
    values = frame.loose_numbers(k)
    first, second = (values[labels.codes == code] for code in (0, 1))
    return bool(first.max() < second.min() or second.max() < first.min())


def of_rows(roles: Roles) -> None:
    """The rows of a wide table could be candidates or folds, and its cells averages."""
    survey, scores, told = roles.survey, roles.scores, roles.told
    if roles.keys or roles.target or told.id_column or told.transpose or len(roles.listed) > 1 or roles.fold:
        return
    free = [k for k in roles.free() if not survey.is_number(k) and not survey.is_constant(k)]
    known = [k for k in roles.ids if survey.meanings[k] not in (Meaning.UNNAMED, Meaning.RUN, Meaning.REPEAT)]
    if (
        any(not survey.says(k, ["prompt"]) for k in known)
        or roles.groups
        or roles.free(Meaning.PERSON, Meaning.FOLD)
    ):
        return
    labels = [k for k in [*known, *free] if survey.are_unique([k]) and not _names_examples(roles, k)]
    if not labels and any(_names_examples(roles, k) for k in [*known, *free]):
        return
    extent = survey.extent(scores)
    low, high = told.score_range or (0, 1)
    is_narrow = (extent.high - extent.low < (high - low) / 2) & (extent.high > extent.low)
    headings = {meaning(" ".join(stems(name))) for name in survey.names(scores[:FEW])}
    if labels and (
        not extent.are_binary
        or len(scores) > min(FEW, roles.frame.height)
        or headings <= {Meaning.EXAMPLE, Meaning.UNNAMED}
    ):
        text = f"{survey.quoted(labels[:1])} names each row once. Are the rows examples or candidates?"
        examples = Reading("Each row is an example", {"id_column": survey.labels[labels[0]]})
    elif (
        not roles.is_score_told
        and 2 * is_narrow.sum() >= len(scores)
        and low <= extent.lowest
        and extent.highest <= high
    ):
        text = "No column names the examples, and the scores are as steady as averages are."
        examples = Reading("Each row is one example", {"candidates": survey.names(scores)})
    else:
        return
    folds = [
        Reading("Each row is a fold of a cross-validation", {"fold": survey.labels[k]})
        for k in labels[:1] or roles.ids
    ]
    raise Question(
        text,
        examples,
        *other_shapes(roles),
        *(folds or [Reading("If rows are folds, add a column named fold")]),
    )


def _names_examples(roles: Roles, k: int) -> bool:
    """Whether the values are dates, durations, folds, free text, or numbered as q1 and case-2 are."""
    survey = roles.survey
    if survey.dates(k, roles.told.date_order) is not None or holds_folds(roles, k):
        return True
    if roles.frame.first_cells(k).dtype.kind == "m":
        return True
    stem = roles.frame.extracted(k, r"^([A-Za-z]+)[-_ /]?\d+$")
    is_numbered = stem.count == 1 and (stem.levels[0] == "q" or meaning(f"{stem.levels[0]}_id") is Meaning.ID)
    is_known = is_numbered and (stem.levels[0] == "q" or meaning(stem.levels[0]) is not Meaning.NONE)
    is_known = is_known and stem.levels[0].lower() != "prompt"
    return (is_known or survey.is_prose(k)) and not survey.says(k, ["prompt"])


def holds_folds(roles: Roles, k: int) -> bool:
    survey = roles.survey
    if survey.meanings[k] is Meaning.FOLD or (survey.says(k, ["split"]) and survey.is_numbered(k)):
        return True
    form = r"(?i)^(?:.*[-_ .])?(cv|k?fold|split|resample)[-_ ]?\d"
    return not roles.frame.numeric[k] and bool(roles.frame.extracted(k, form).are_filled.mean() > 0.5)


def of_ids(roles: Roles) -> list[Blank]:
    """Ids that are totals, metrics or the steps of a run."""
    survey, blanks = roles.survey, []
    metrics = [word for word, own in WORDS.items() if own in (Meaning.GAIN, Meaning.LOSS) and word.isalpha()]
    for k in [] if roles.told.id_column else roles.ids:
        name, found = survey.labels[k], survey.holds(k, [*SUMMARIES, *metrics])
        if roles.told.transpose:  # the ids were the names of columns
            found += [own for own in map(str, survey.values(k)) if ATTRIBUTES.intersection(stems(own))]
        if found:
            readings = [
                Reading("Leave that out", {"where": f"{name}!={','.join(found)}"}),
                Reading("It is an example like the others", {"id_column": survey.names(roles.ids)}),
            ]
            blanks.append(
                Blank(f"{quoted(found)} in {name!r} may be a total or a measure, and no example.", readings)
            )
        if survey.says(k, PROGRESS) and roles.ids == [k] and roles.told.time_series is None:
            readings = [
                *([] if roles.keys or roles.scores[1:] else other_shapes(roles)[:1]),
                Reading("The mean over all the steps counts", {"id_column": name}),
                Reading("To compare several runs' checkpoints, give each a row with its average, and --n"),
            ]
            blanks.append(Blank(f"{name!r} seems to count the steps of a run.", readings))
    return blanks


def of_codes(roles: Roles) -> list[Blank]:
    """Statistics packages write 999 or -9 for a value that was not taken."""
    survey, scores = roles.survey, roles.scores
    if (
        roles.told.score_range
        or roles.told.positive
        or (roles.metric and roles.metric.takes not in ("rankings", "numbers"))
    ):
        return []
    extent = survey.extent(scores)
    for j in np.flatnonzero(np.isin(-extent.low, (1, 9, *_CODES)) | np.isin(extent.high, _CODES)).tolist():
        numbers = np.sort(survey.numbers(scores[j]))
        is_low = numbers[0] < 0 <= numbers[min(1, len(numbers) - 1)] and len(numbers) > FEW
        code, rest = (
            (numbers[0], numbers[1:]) if is_low or -numbers[0] in _CODES else (numbers[-1], numbers[:-1])
        )
        if is_low or (abs(code) in _CODES and len(rest) > 1 and 5 * np.abs(rest).max() < abs(code)):
            readings = [Reading("If it stands for a missing value, empty those cells")]
            readings.append(
                Reading("It is a score, and these are the possible ones", {"score_range": (BLANK, BLANK)})
            )
            return [
                Blank(
                    f"{code:g} stands apart from the other values of {survey.quoted([scores[j]])}.", readings
                )
            ]
    return []
