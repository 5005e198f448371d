"""Labels beside predictions. Read as scores, the model that most often says 1 would win."""

import re
from dataclasses import dataclass, field

import numpy as np

from rademacher.arrays import Booleans, Floats
from rademacher.data.asking import Doubt, Reading
from rademacher.data.clustering import correlation
from rademacher.data.frame import Frame
from rademacher.data.labels import spelling
from rademacher.data.names import Hint, word_in, words
from rademacher.data.shapes import Shapes
from rademacher.errors import InputError
from rademacher.tables.guess.roles import Roles, is_named_as_candidate

_MOST_EXAMINED = 64  # columns
_DESCRIBES = re.compile(
    r"(is_)?(correct|right|wrong)|(abs_|squared_)?(error|loss|residual)s?|(sample_)?weight"
)
_SAY_NOTHING = {None, "score", "value", "result", "rating", "grade"}  # a prediction may be called so too
_MOST_COPIES, _ROWS_FOR_HUB = 12, 60
_MOSTLY, _ROWS_TO_TELL = 0.5, 20
_FEWEST_SERIAL = 12
_SURE = 2.5  # standard errors
_TRACKING = 0.3  # a correlation


@dataclass
class PredictionColumns:
    target: int | None = None
    columns: list[int] = field(default_factory=list)
    doubts: list[Doubt] = field(default_factory=list)


def find_predictions(
    frame: Frame, roles: Roles, target: int | None, chosen: list[int], used: list[int], takes: str
) -> PredictionColumns:
    """`target` and `chosen` are the user's. `used` are the ids and the columns that name candidates."""
    named = frame.hinted(roles.reasons, Hint.PREDICTION)
    pool = [k for k in sorted({*roles.scores, *roles.text, *named}) if k not in used]
    if target is not None:
        columns = chosen or _without_derived(
            frame, roles, _predicting(frame, roles, pool, target, takes), target
        )
        columns = columns or roles.scores or named
        if not columns:
            raise InputError(
                f"No column holds the labels of {frame.quoted([target])}. Name the predictions with --candidates."
            )
        return PredictionColumns(target, columns)
    if chosen:
        return PredictionColumns()
    labels = frame.hinted(sorted({*roles.reasons, *roles.scores} - {*used}), Hint.TRUTH | Hint.LABEL)
    if all(len(str(frame.names[k])) == 1 for k in roles.scores):  # x, y and z
        labels = [k for k in labels if k not in roles.scores or named]
    scores = [k for k in roles.scores[:_MOST_EXAMINED] if k not in used and not _says_correct(frame, k)]
    labels.sort(key=lambda k: not frame.hint(k) & Hint.TRUTH)
    for label in labels or _unnamed_labels(roles, scores, named) or _hub(frame, roles, scores):
        others = [k for k in scores if k != label]
        if set(roles.scores) <= {label, *used}:
            columns = [k for k in pool if k != label and _holds_labels_of(frame, k, label)]
            if columns and label in labels:
                return PredictionColumns(label, columns)
            if columns:
                return _doubted(frame, label, columns, True)
            if label in roles.scores and named:
                return _doubted(frame, label, named, False)
        elif others and label in roles.shapes.slots:
            truth, guesses = roles.shapes.column(label), roles.shapes.columns(others)
            are_labels = all(_holds_labels_of(frame, k, label) for k in others)
            if _could_be_predictions(truth, guesses, are_labels):
                return _doubted(frame, label, others, are_labels)
    return PredictionColumns()


def _predicting(frame: Frame, roles: Roles, pool: list[int], target: int, takes: str) -> list[int]:
    shapes = roles.shapes
    numbers = [k for k in pool if k in shapes.slots]
    if frame.height <= len(shapes):  # so a column that is empty here is empty throughout
        numbers = [k for k in numbers if not np.isnan(shapes.low[k]) or frame.hint(k) & Hint.PREDICTION]
    if takes in ("labels", "yes or no") or (takes == "anything" and not numbers):
        return [k for k in pool if _holds_labels_of(frame, k, target, _MOSTLY)]  # it may abstain
    # Margins rank as well as probabilities do, and a forecast may be far off.
    set_apart = [k for k in roles.set_apart if not frame.hint(k)]
    return sorted(numbers + ([] if takes == "probabilities" else set_apart))


def _without_derived(frame: Frame, roles: Roles, columns: list[int], target: int) -> list[int]:
    """Saved beside predictions, a residual or the label in another code would win."""
    sample, truth = frame.sample, frame.sample.codes(target)
    numbers = {k: roles.shapes.column(k) for k in columns[:_MOST_EXAMINED] if k in roles.shapes.slots}
    values = Shapes.of(frame, [target]).column(target)
    are_finer = any(sample.codes(k).count > max(truth.count, _ROWS_TO_TELL) for k in numbers)
    reasons: dict[int, str] = {}
    for k in columns[:_MOST_EXAMINED]:
        own, parts, suggests = sample.codes(k), words(frame.names[k]), frame.hint(k)
        are_as_few = own.count == truth.count <= len(truth) / 2
        is_recoded = are_as_few and not own.vary_within(truth) and not truth.vary_within(own)
        is_copy = is_recoded or (len(values) and k in numbers and np.array_equal(numbers[k], values))
        is_named_so = suggests & (Hint.TRUTH | Hint.LABEL) or parts[:1] == words(frame.names[target])[:1]
        is_unlike_the_rest = are_finer and is_recoded and len(truth) >= 5 * _ROWS_TO_TELL
        describes = _DESCRIBES.fullmatch("_".join(parts)) or suggests & Hint.MEASURE
        earlier = (guess for j, guess in numbers.items() if j < k and j not in reasons)
        if is_copy and (is_named_so or is_unlike_the_rest) and not suggests & Hint.PREDICTION:
            reasons[k] = "it is the labels again"
        elif describes and not suggests & Hint.PREDICTION:
            reasons[k] = "its name says that it is no prediction"
        elif k in numbers and roles.shapes.whole[k] and not suggests and _are_serial_numbers(numbers[k]):
            reasons[k] = "it holds serial numbers, each on several rows"
        elif k in numbers and any(_follows_from(numbers[k], values, guess) for guess in earlier):
            reasons[k] = "it is worked out from the labels and a prediction"
    for k, why in reasons.items() if len(reasons) < len(columns) else ():
        roles.leave_out(k, why)
    return [k for k in columns if k not in reasons]


def _are_serial_numbers(values: Floats) -> bool:
    """Whether most whole numbers recur, although they lie too far apart to meet by chance."""
    levels, sizes = np.unique(values[np.abs(values) < 2**62].astype(np.int64), return_counts=True)
    steps = np.diff(levels)
    return bool(
        len(levels) >= _FEWEST_SERIAL
        and np.median(sizes) > 1
        and np.median(steps) > 10 * np.gcd.reduce(steps)
    )


def _follows_from(own: Floats, truth: Floats, guess: Floats) -> bool:
    if len(truth) < _ROWS_TO_TELL:
        return False
    cells = np.stack([own, truth, guess])
    own, truth, guess = cells[:, np.isfinite(cells).all(axis=0)]
    if np.count_nonzero(own != own[:1]) < 3 or np.allclose(own, guess):
        return False
    miss = truth - guess
    forms = miss, -miss, abs(miss), miss**2, miss == 0, miss != 0
    return bool(np.count_nonzero(miss) >= 3) and any(
        np.allclose(own, f, atol=1e-3 * np.ptp(own)) for f in forms
    )


def _says_correct(frame: Frame, position: int) -> bool:
    return word_in(frame.names[position], Hint.OUTCOME) not in _SAY_NOTHING


def _unnamed_labels(roles: Roles, scores: list[int], named: list[int]) -> list[int]:
    """The one column beside predictions, or the one column of 0 and 1 beside probabilities."""
    if named and len(scores) == 1:
        return scores
    shapes = roles.shapes
    binary = [k for k in scores if shapes.binary[k]] or [k for k in roles.reasons if shapes.binary[k]][:1]
    others = [k for k in scores if k not in binary]
    are_fine = all(shapes.n_distinct(k) > min(20, len(shapes) / 2) for k in others)
    return binary if len(binary) == 1 and others and shapes.in_unit_range(others) and are_fine else []


def _hub(frame: Frame, roles: Roles, scores: list[int]) -> list[int]:
    """A first or last column of classes that the others copy, each with slips of its own."""
    if len(scores) > _MOST_COPIES:
        return []
    scores = [k for k in scores if roles.shapes.n_distinct(k) > 1]  # one that always says 1 copies nothing
    table = roles.shapes.columns(scores)
    if len(scores) < 3 or len(table) < _ROWS_FOR_HUB or not np.isfinite(table).all() or (table % 1).any():
        return []
    agreement = (table[:, :, None] == table[:, None, :]).mean(axis=0) - np.eye(len(scores))
    hub = int(agreement.sum(axis=0).argmax())
    own, others = table[:, hub], np.delete(table, hub, axis=1)
    if hub not in (0, len(scores) - 1):
        return []
    if np.ptp(own) > 1:  # ratings that differ are near each other, and classes are not
        slips, chance = np.abs(others - own[:, None]), np.abs(own - own[:, None])
        are_classes = np.mean(slips == 0) > 0.5 > np.mean(chance == 0) and slips.any()
        are_far = are_classes and slips[slips > 0].mean() > 0.9 * chance[chance > 0].mean()
        return [scores[hub]] if are_far else []
    # Variants of a baseline copy it too, and nested scores look the same, so its name must say nothing else.
    n_nested = ((others >= own[:, None]).all(axis=0) | (others <= own[:, None]).all(axis=0)).sum()
    if is_named_as_candidate(frame, scores[hub], scores) or n_nested > len(scores) / 2 - 1:
        return []
    with_hub, among = np.array([correlation(own, other) for other in others.T]), np.corrcoef(others.T)
    pairs = np.triu_indices(len(with_hub), 1)
    explained = np.outer(with_hub, with_hub)[pairs].sum() / max(among[pairs].sum(), 1e-9)
    least = np.clip(4.5 / np.sqrt(len(table)), 0.25, 0.5)  # more rows tell weaker copies from rivals
    return [scores[hub]] if np.median(with_hub) > least and explained > 0.85 else []


def _holds_labels_of(frame: Frame, position: int, label: int, share: float = 0.9) -> bool:
    """Whether most of a column's cells are among the values of the label, of which there are not too many."""
    own, truth = frame.sample.codes(position), frame.sample.codes(label)
    known = {spelling(level) for level in truth.levels.tolist()}
    if any("." in level and level.replace(".", "").lstrip("-").isdigit() for level in known):
        return False
    is_known = np.array(
        [code == own.blank or spelling(level) in known for code, level in enumerate(own.levels.tolist())]
    )
    is_number = frame.sample.numeric[position] or frame.sample.plain_numbers(position) is not None
    n_filled = own.count - (own.blank is not None)
    return bool(n_filled and own.sizes[is_known].sum() >= (share if is_number else 0.3) * len(own))


def _could_be_predictions(truth: Floats, guesses: Floats, are_labels: bool) -> bool:
    complete = np.isfinite(truth) & np.isfinite(guesses).all(axis=1)
    truth, guesses = truth[complete], guesses[complete]
    if len(truth) < 2 or not np.ptp(truth):
        return False
    is_binary, are_binary = (bool(np.isin(values, (0, 1)).all()) for values in (truth, guesses))
    if is_binary and are_binary:
        return not _say_who_was_right(truth == 1, guesses)
    if are_binary:
        return False
    least = max(_TRACKING, min(0.8, _SURE / np.sqrt(len(truth))))
    return bool(
        max(correlation(truth, guess) for guess in guesses.T) > least
        or (are_labels and len(np.unique(guesses)) > 2)
    )


def _say_who_was_right(is_positive: Booleans, columns: Floats) -> bool:
    """Whether 0/1 columns make sense only as correctness: all beat chance as that, and not all as predictions."""
    on_positives, on_negatives = columns[is_positive].mean(axis=0), columns[~is_positive].mean(axis=0)
    error = _SURE * np.sqrt(0.25 / np.count_nonzero(is_positive) + 0.25 / np.count_nonzero(~is_positive))
    as_correctness, as_predictions = on_positives + on_negatives - 1, on_positives - on_negatives
    if (as_predictions < -error).any():
        return bool((as_correctness > error).all())
    # Few errors against the label are what a good model shows; columns that ignore it are not predictions of it.
    return bool((as_predictions < error).all() and (error < 0.35 or (as_correctness > error).all()))


def _doubted(frame: Frame, label: int, columns: list[int], are_labels: bool) -> PredictionColumns:
    name, metric = frame.names[label], "auc" if frame.sample.codes(label).count == 2 else "rmse"
    ranked_by = "accuracy" if are_labels else f"{metric.upper()} or another metric"
    options = {"y": name} if are_labels else {"y": name, "metric": metric}
    readings = [
        Reading(f"If they are predictions, to be ranked by {ranked_by}", options),
        Reading("If they are scores already", {"exclude": name}),
    ]
    if not frame.hint(label) & Hint.TRUTH:
        readings.append(Reading(f"If {name!r} is a candidate like them", {"include": name}))
    text = (
        f"Column {name!r} looks like the true labels, and {frame.quoted(columns)} could be predictions of it."
    )
    return PredictionColumns(doubts=[Doubt(text, readings, grave=True)])
