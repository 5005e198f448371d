"""Every reading that fits a table whose scores are not plain."""

from collections import Counter

from rademacher.data.asking import BLANK, Reading
from rademacher.layout.roles import Roles
from rademacher.layout.rows import other_shapes
from rademacher.layout.survey import FEW, MANY
from rademacher.layout.words import MEASURES, SCORES, WORDS, Meaning, stems

_LABELLED = 1 / 3  # of its rows hold one of the labels, if a column predicts them
NAME_THEM = Reading(
    "The candidates, with commas between them, if some columns are none; this goes with any choice above",
    {"candidates": BLANK},
)
_TRUE_VALUES = "The column of true values, whose predictions are ranked by"


def what_is_scored(roles: Roles, numbers: list[int], suspects: list[int]) -> list[Reading]:
    survey, numbers = roles.survey, sorted({*numbers, *roles.included})
    truths = _possible_truths(roles, numbers, suspects)
    readings = [each for k in truths for each in as_target(roles, k, numbers)]
    readings.sort(key=lambda each: each.options.get("metric", ""))
    rivals = [k for k in numbers if k not in suspects and not survey.is_empty(k)]
    if rivals and suspects[:1] == truths[:1] == roles.free(Meaning.TRUTH)[:1] != []:
        readings.append(Reading("The others are scores already", {"exclude": survey.labels[truths[0]]}))
        if survey.is_binary(truths[0]) and any(map(survey.is_real, rivals[:FEW])):
            return readings
    elif not roles.keys:
        families = [
            Reading("These are the candidates", {"candidates": survey.names(own)})
            for own in _families(roles, numbers)
        ]
        readings = families + readings if not roles.free(Meaning.PREDICTION) else readings + families
        if rivals and suspects and not families:
            readings.append(
                Reading(f"The candidates are {survey.quoted(rivals)}", {"exclude": survey.option(suspects)})
            )
    if suspects and numbers[1:] and not roles.keys:
        meaning, included = (
            f"The candidates are {survey.quoted(numbers)}",
            {"include": survey.option(suspects)},
        )
        readings.append(Reading(meaning, included))
        is_scale = all(survey.meanings[k] is Meaning.NONE for k in suspects) and not roles.told.score_range
        if is_scale and not survey.extent(numbers).are_fractions:
            readings.append(Reading("The same, on this scale", included | {"score_range": (BLANK, BLANK)}))
    if numbers[2:] and not roles.keys:
        readings.append(NAME_THEM)
    readings += _as_one_score(
        roles, [k for k in numbers if k not in truths[:1] or not roles.free(Meaning.TRUTH)]
    )
    rivals = [k for k in rivals if not _is_dealt_evenly(roles, k)]
    if roles.keys and rivals[1:] and not roles.told.candidate_column:
        readings.append(Reading("These columns are the candidates", {"candidates": survey.names(rivals)}))
    is_example = any(
        survey.meanings[k] not in (Meaning.UNNAMED, Meaning.RUN) and not survey.says(k, ["prompt"])
        for k in roles.ids
    )
    return readings + ([] if roles.keys or is_example else other_shapes(roles))


def _families(roles: Roles, numbers: list[int]) -> list[list[int]]:
    """Columns that share the name of a measure, as wer_small and wer_large do."""
    words = {k: set(stems(roles.survey.labels[k])) for k in numbers[:MANY]}
    shared = Counter(
        word for own in words.values() for word in own if WORDS.get(word) in (Meaning.SIDE, *SCORES)
    )
    families = [[k for k in words if word in words[k]] for word, count in shared.most_common(3) if count > 1]
    return [own for place, own in enumerate(families) if own not in families[:place]]


def _possible_truths(roles: Roles, numbers: list[int], suspects: list[int]) -> list[int]:
    survey = roles.survey
    if not (truths := roles.free(Meaning.TRUTH) or same_classes(roles)):
        guesses = _named_as_predictions(roles, numbers)
        others = [k for k in numbers if k not in guesses]
        are_open = guesses or (not (roles.keys or others[FEW:]) and not all(map(survey.is_binary, others)))
        truths = others[:FEW] if are_open else [k for k in suspects if not suspects[2:]]
        truths = [k for k in truths if survey.meanings[k] in (Meaning.NONE, Meaning.MEASURE)]
    return [k for k in truths if not survey.is_constant(k)]


def _named_as_predictions(roles: Roles, numbers: list[int]) -> list[int]:
    """A family such as knn_score and tree_score may be of scores or of predictions."""
    loose = [own for own in _families(roles, numbers) if roles.survey.says(own[0], ["score"])]
    return roles.free(Meaning.PREDICTION) or next(iter(loose), [])


def same_classes(roles: Roles) -> list[int]:
    """Columns of words that draw on one set of classes, as true labels and their predictions do."""
    survey = roles.survey
    pool = roles.free(Meaning.TRUTH) + [k for k in roles.free() if not roles.frame.numeric[k]][:MANY]
    pool = [
        k
        for k in dict.fromkeys(pool)
        if not (survey.is_number(k) or survey.is_constant(k) or survey.has_more(k, MANY * FEW))
    ]
    pool = [k for k in pool if 2 * survey.count(k) <= roles.frame.height]
    for k in pool:
        if others := [j for j in pool if j != k and survey.holds_labels(j, k, _LABELLED)]:
            return [k, *others]
    return []


def as_target(roles: Roles, k: int, numbers: list[int]) -> list[Reading]:
    survey, options = roles.survey, dict[str, object](y=roles.survey.labels[k])
    guesses, named = [j for j in numbers if j != k], _named_as_predictions(roles, numbers)
    if named[1:] and set(guesses) - set(named) and not roles.keys:  # the others are features
        guesses, options = named, options | {"candidates": survey.names(named)}
    n_holding, readings = sum(survey.holds_labels(j, k, _LABELLED) for j in guesses[:FEW]), []
    has_classes = k in same_classes(roles) or any(survey.holds_labels(j, k, _LABELLED) for j in named)
    if has_classes or 2 * n_holding >= len(guesses[:FEW]):
        readings.append(Reading(f"{_TRUE_VALUES} accuracy, or a --metric such as f1", options))
    if len(survey.values(k)) == 2 and not all(map(survey.is_binary, guesses[:FEW])):
        readings.append(Reading(f"{_TRUE_VALUES} AUC, or by brier or log_loss", options | {"metric": "auc"}))
    elif (
        guesses[2:]
        and survey.is_real(guesses[0])
        and not survey.is_real(k)
        and survey.extent(guesses).are_fractions
    ):
        meaning = f"{_TRUE_VALUES} log loss, or by brier, auc or accuracy"
        readings.append(Reading(meaning, options | {"metric": "log_loss"}))
    elif guesses and survey.is_number(k) and not survey.is_binary(k):
        readings.append(Reading(f"{_TRUE_VALUES} RMSE, or by mae or r2", options | {"metric": "rmse"}))
    return readings


def _is_dealt_evenly(roles: Roles, k: int) -> bool:
    """Whether every candidate has each of its values equally often, as with turns, episodes or horizons."""
    survey, frame = roles.survey, roles.frame
    if not roles.keys or survey.meanings[k] in SCORES or survey.is_real(k) or survey.is_binary(k):
        return False
    own, cell, count = frame.codes(k), frame.key([k, *roles.keys]), frame.key(roles.keys).count
    return count > 1 and bool((count * cell.sizes[cell.codes] == own.sizes[own.codes]).all())


def _as_one_score(roles: Roles, numbers: list[int]) -> list[Reading]:
    survey = roles.survey
    single = [k for k in numbers if roles.keys or len(numbers) <= FEW or survey.meanings[k] in MEASURES]
    single = [k for k in single if survey.meanings[k] in SCORES or not survey.is_constant(k)]
    single = [k for k in single or filter(survey.is_number, roles.free()) if not survey.is_empty(k)]
    single = [k for k in single if not _is_dealt_evenly(roles, k)] or single
    meaning = (
        "The column of scores" if roles.keys else "The one column of scores, if the others are no rivals"
    )
    readings = [Reading(meaning, {"score_column": name}) for name in survey.names(single[:FEW])]
    for k in [] if numbers[1:] or same_classes(roles) else roles.free(Meaning.NONE, Meaning.TRUTH, *SCORES):
        if not survey.is_number(k) and 1 < survey.count(k) <= 4:
            options = [{"score_column": survey.labels[k], "positive": word} for word in survey.values(k)]
            readings += [Reading("The word that marks a pass", each) for each in options]
    return readings
