"""What is scored, and which way is better."""

import math
from pathlib import PurePath

from rademacher.data import cells
from rademacher.data.asking import Blank, Question, Reading
from rademacher.errors import InputError
from rademacher.layout import vetoes
from rademacher.layout.readings import NAME_THEM, as_target, same_classes, what_is_scored
from rademacher.layout.roles import NOT_LISTED, Roles
from rademacher.layout.survey import FEW, NEARLY_ALL
from rademacher.layout.words import MEASURES, NUMBERING, SCORES, Meaning, lower_is_better

DIRECTIONS = (
    Reading("Higher is better", {"lower_is_better": False}),
    Reading(
        "Lower is better, as with an error, a cost or a count of bad outcomes", {"lower_is_better": True}
    ),
)
_MAY_BE_SCORES = (Meaning.NONE, Meaning.CANDIDATE, Meaning.PREDICTION, Meaning.TRUTH, *SCORES)


def possible_scores(roles: Roles) -> list[int]:
    """The columns of numbers, but for those whose name and values agree that they are something else."""
    survey, source = roles.survey, roles.frame.source
    barred = {*source.index, source.file_column, *roles.chosen_by}
    numbers = [k for k in roles.free() if k not in barred and survey.is_number(k)]
    numbers = [k for k in numbers if k or survey.dates(k, roles.told.date_order) is None]
    is_wide = not roles.keys and not roles.scores and source.file_column is None
    plain = [k for k in numbers if survey.meanings[k] in (Meaning.NONE, Meaning.CANDIDATE)] if is_wide else []

    def is_something_else(k: int) -> bool:
        meaning = survey.meanings[k]
        if meaning in _MAY_BE_SCORES or survey.flags_split(k):
            return survey.flags_split(k)
        if survey.is_empty(k) or not (plain or meaning is Meaning.UNNAMED):
            return True
        if meaning in (*NUMBERING, Meaning.UNNAMED, Meaning.FOLD) and not survey.is_real(k):
            is_sure = meaning in (Meaning.ID, Meaning.PERSON, Meaning.DATE) and not survey.is_binary(k)
            if is_sure or meaning in (Meaning.UNNAMED, Meaning.FOLD) or survey.are_unique([k]):
                return True
        return bool(plain) and vetoes.lies_beyond(roles, k, plain)

    return [k for k in numbers if not is_something_else(k)]


def find_scores(roles: Roles, numbers: list[int]) -> None:
    survey = roles.survey
    numbers = [k for k in numbers if k not in roles.role]
    if not (roles.scores or roles.target):
        _find_labels(roles, numbers)
    if roles.target:
        _find_predictions(roles, [k for k in numbers if k not in roles.role])
    elif not roles.scores:
        _find_own_scores(roles, numbers)
    roles.give(roles.scores, "the score")
    if roles.keys and len(roles.scores) > 1:
        raise InputError(
            f"With a column of candidates, one column holds the scores; got {survey.quoted(roles.scores)}."
        )
    if not roles.target and roles.told.positive is None:
        _ask_about_other_words(roles)
    others = [k for k in numbers if k not in roles.role and survey.meanings[k] is not Meaning.TRUTH]
    if roles.listed:
        roles.give([k for k in others if vetoes.could_be_rival(roles, k)], NOT_LISTED)


def _ask_about_other_words(roles: Roles) -> None:
    """Outcomes such as 'empty_patch' among passes and failures."""
    survey = roles.survey
    for k in filter(survey.is_few, roles.scores[:FEW]):
        passes = [word for word in survey.values(k) if cells.is_verdict(word) and cells.score(word) == 1]
        unknown = [word for word in survey.values(k) if cells.score(word) is None]
        if len(passes) == 1 and unknown:
            place = roles.frame.place_of(k, roles.frame.codes(k).levels.tolist().index(unknown[0]))
            raise Question(
                f"The cell in {place} holds {unknown[0]!r:.60}, which is neither a pass nor a failure.",
                Reading("Only this word is a pass, and every other is a failure", {"positive": passes[0]}),
                Reading("If it is a slip, correct it"),
            )


def _find_own_scores(roles: Roles, numbers: list[int]) -> None:
    survey = roles.survey
    named = [k for k in numbers if survey.meanings[k] in SCORES and not survey.is_empty(k)]
    top = [k for k in named if "." not in str(survey.labels[k])]
    if len(top) == 1 and roles.frame.source.unit == "record":  # nested fields yield to it
        numbers, named = [k for k in numbers if "." not in str(survey.labels[k])], top
    labels = [k for k in numbers if survey.meanings[k] is Meaning.TRUTH and not _is_verdict(roles, k)]
    live = [k for k in numbers if k not in labels]
    if named or roles.keys or len(live) <= FEW:
        live = [k for k in live if not survey.is_empty(k)]
    if named or roles.keys:
        live = [k for k in live if k in named or not survey.is_constant(k)]
    # Beside a column of candidates, a pass or fail that is named as one leaves only outputs and attributes.
    if roles.keys and len(named) == 1 and [k for k in live if survey.is_binary(k)] == named:
        live = named
    if roles.included:
        live = sorted({*live, *roles.included})
    if len(live) == 1 and (named or roles.keys):
        roles.scores, veto = live, vetoes.beside_labels(roles, live)
    elif roles.keys or not live:
        veto = "Several columns could hold the score." if live else "No column plainly holds scores.", []
    else:
        roles.scores = sorted({*(k for k in numbers if k not in labels), *roles.included})
        veto = vetoes.beside_labels(roles, roles.scores) or vetoes.of_rivals(roles)
    if not veto and not named and (classes := same_classes(roles)):
        veto = f"{survey.quoted(classes)} hold the same classes, as true labels and their predictions do.", []
    if veto:
        roles.scores, text = [], veto[0]
        if veto[1] and roles.told.lower_is_better is None and survey.extent(numbers).are_binary:
            text += (
                " If they are scores and a 1 is a failure, add --lower-is-better (lower_is_better=True) too."
            )
        raise Question(text, *what_is_scored(roles, numbers, veto[1]))
    roles.give(roles.scores, "the score")


def _is_verdict(roles: Roles, k: int) -> bool:
    """Words such as pass and fail, which say their own direction."""
    survey = roles.survey
    if not survey.is_few(k):
        return False
    is_own = not (roles.keys and roles.ids) or survey.varies(k, roles.ids)  # a true label is the same for all
    return is_own and bool(words := survey.values(k)) and all(map(cells.is_verdict, words))


def _may_predict(roles: Roles, numbers: list[int]) -> list[int]:
    """Words that are the labels' own predict them, whatever their column is called."""
    free = [k for k in roles.free() if roles.survey.meanings[k] is not Meaning.TRUTH]
    return [k for k in free if k in numbers or not roles.survey.is_number(k)]


def _find_labels(roles: Roles, numbers: list[int]) -> None:
    """Classes beside named labels get accuracy."""
    survey = roles.survey
    truths = [k for k in roles.free(Meaning.TRUTH) if not survey.is_constant(k)]
    if len(truths) != 1 or any(
        survey.meanings[k] is not Meaning.PREDICTION for k in numbers if k not in truths
    ):
        return
    guesses = [k for k in _may_predict(roles, numbers) if survey.holds_labels(k, truths[0], NEARLY_ALL)]
    if guesses and set(roles.free(Meaning.PREDICTION)) <= set(guesses) and not (roles.keys and guesses[1:]):
        roles.target, roles.scores = roles.give(truths, "the labels"), guesses


def _find_predictions(roles: Roles, numbers: list[int]) -> None:
    from rademacher.metrics import as_metric  # slow to import

    survey, told, (truth,) = roles.survey, roles.told, roles.target
    roles.metric = metric = as_metric("accuracy" if told.metric is None else told.metric)
    roles.measure = f"{metric.title} against {survey.labels[truth]!r}"
    if roles.scores:
        return
    pool = [k for k in numbers if survey.meanings[k] is not Meaning.TRUTH]
    if metric.judges_labels or (metric.takes == "anything" and not pool):
        offered = _may_predict(roles, pool)
        holding = [k for k in offered if survey.holds_labels(k, truth, 1 / 3)]
        empty = [k for k in pool if survey.is_empty(k)]
        pool = sorted({*holding, *empty}) if holding else pool or roles.free(Meaning.PREDICTION)
    named = [k for k in pool if survey.meanings[k] is Meaning.PREDICTION]
    roles.scores = sorted({*(named if roles.keys and named else pool), *roles.included})
    suspects = vetoes.among_predictions(roles)
    if roles.scores and not suspects and not (roles.keys and roles.scores[1:]):
        return
    offered, roles.scores = roles.scores or [k for k in roles.free() if not survey.is_constant(k)], []
    if roles.keys or not suspects:
        readings = [
            Reading("The column of predictions", {"score_column": name}) for name in survey.names(offered)
        ]
        raise Question(f"Which column holds the predictions of {survey.quoted([truth])}?", *readings[:FEW])
    likely = survey.names(k for k in offered if k not in suspects)
    readings = [Reading("Only these are", {"candidates": likely})] if likely else []
    readings += [Reading("These are predictions too", {"include": survey.names(suspects)}), NAME_THEM]
    raise Question(
        f"Not all of {survey.quoted(offered)} look like predictions of {survey.quoted([truth])}.", *readings
    )


def find_direction(roles: Roles) -> list[Blank]:
    """Higher is assumed better only for rivals within 0 and 1, in a declared range, or with dated returns."""
    survey, told, scores = roles.survey, roles.told, roles.scores
    if roles.metric:
        own = roles.metric.lower_is_better
        if own is not None and told.lower_is_better not in (None, own):
            better = "Lower" if own else "Higher"
            raise InputError(
                f"{better} is better for {roles.metric.title}. Leave out the direction (lower_is_better=)."
            )
        said = own if own is not None else bool(lower_is_better(roles.metric.name))
        roles.lower_is_better = said if told.lower_is_better is None else told.lower_is_better
        return []
    is_one = len(scores) == 1 and (roles.keys or told.score_column or survey.meanings[scores[0]] in SCORES)
    if roles.measure is None and (is_one or told.n is not None):
        roles.measure = str(survey.labels[scores[0]])
    names = [roles.measure] if roles.measure else survey.names(scores)
    said = set(map(lower_is_better, names[: 2 * FEW])) if roles.measure or not told.transpose else {None}
    if len(said) == 1 and None not in said and not (scores[1:] and survey.extent(scores).are_binary):
        if said == {True} and told.lower_is_better is None and survey.extent(scores).lowest < 0:
            signed = Reading(
                "If they are signed errors, give their absolute values, or the predictions with --target"
            )
            return [
                Blank(
                    "The scores are named as losses, and some are below 0.",
                    [
                        signed,
                        Reading("The lowest mean is best, however far below 0", {"lower_is_better": True}),
                        Reading("They are gains, so the highest mean is best", {"lower_is_better": False}),
                    ],
                )
            ]
        roles.lower_is_better = said.pop() if told.lower_is_better is None else told.lower_is_better
    if roles.lower_is_better is not None:
        return []
    file = PurePath(roles.frame.source.file or "").name.partition(".")[0]
    is_unnamed = roles.measure is None or not isinstance(survey.labels[scores[0]], str)
    if told.positive is not None or told.prices or told.pass_at or (is_one and _is_verdict(roles, scores[0])):
        roles.lower_is_better = False
    elif (is_unnamed or roles.listed) and True not in said and not lower_is_better(file):
        extent = survey.extent(scores)
        are_returns = (roles.time is not None or told.time_series) and extent.lowest < 0
        is_refused = math.inf in (extent.highest, -extent.lowest)  # later, with its place
        if told.score_range or are_returns or told.prices is False or extent.are_fractions or is_refused:
            roles.lower_is_better = False
    if roles.lower_is_better is not None:
        return []
    readings = list(DIRECTIONS)
    if len(scores) > 1 and not (roles.listed or told.include or told.exclude or told.transpose):
        readings += [
            each for k in scores[: FEW - 1] + scores[FEW - 1 :][-1:] for each in as_target(roles, k, scores)
        ]
        readings.sort(key=lambda each: ("y" in each.options, each.options.get("metric", "")))
        readings.append(NAME_THEM)
    elif len(scores) == 1 and not roles.is_score_told:
        others = [
            k
            for k, own in enumerate(survey.meanings)
            if own in MEASURES and k not in scores and survey.is_number(k)
        ]
        readings += [
            Reading("The score is another column", {"score_column": name})
            for name in survey.names(others[:FEW])
        ]
    if roles.keys == [roles.frame.source.file_column] and not survey.is_real(scores[0]):
        meaning = "This file holds the true values, and the others are ranked by accuracy"
        readings += [Reading(meaning, {"y": title}) for title in survey.values(roles.keys[0])[:FEW]]
    if roles.time is not None and survey.extent(scores).lowest > 0:
        readings.append(
            Reading("They are prices or equity curves, to be compared by their returns", {"prices": True})
        )
    what = repr(roles.measure) if roles.measure and told.score_column is None else "the score"
    return [Blank(f"Nothing says which way is better for {what}.", readings)]
