"""A table with a row for each candidate: which column names it, and which holds its average."""

import re

import numpy as np

from rademacher.data.asking import Blank, Question, Reading
from rademacher.errors import InputError
from rademacher.layout.roles import Roles
from rademacher.layout.scores import DIRECTIONS, find_direction
from rademacher.layout.survey import FEW
from rademacher.layout.words import SCORES, SUMMARIES, TOTALS, Meaning, stems

_NO_MEANS = "auc auroc f1 bleu elo mcc precision rmse wer sharpe correlation r2 median"
_PARTIAL_RATES = "sensitivity specificity recall ppv npv tpr fpr tnr fnr"
_OVER_FOLDS = re.compile(r"^(mean|split)_test_|(^|_)(cv|oof|kfold|folds?)(_|$)")


def find_averages(roles: Roles) -> None:
    survey, told = roles.survey, roles.told
    told.refuse(
        "id_column y positive date_order by human pass_at attempts include fold runs category",
        "a table of averages",
    )
    if told.groups is not False:
        told.refuse("groups", "a table of averages")
    barred = {*roles.frame.source.index, *roles.chosen_by}
    numbers = [k for k in roles.free() if survey.is_number(k) and k not in barred]
    numbers = [
        k
        for k in numbers
        if not survey.is_empty(k) and survey.meanings[k] in (Meaning.NONE, Meaning.SIDE, *SCORES)
    ]
    pool = sorted(
        (k for k in roles.free() if k not in numbers),
        key=lambda k: survey.meanings[k] is not Meaning.CANDIDATE,
    )
    pool = [k for k in pool if not survey.is_constant(k) or roles.frame.height == 1]
    for k in (
        ()
        if roles.keys
        else pool + [k for k in numbers if pool and k not in roles.scores and not survey.is_real(k)]
    ):
        if not (roles.keys and survey.are_unique(roles.keys)):
            roles.keys += roles.give([k], "the candidate")
    numbers = [k for k in numbers if k not in roles.keys]
    if not roles.scores:
        roles.scores = [k for k in numbers if survey.meanings[k] is not Meaning.SIDE] or numbers
        if len(roles.scores) != 1:
            offered, roles.scores = sorted(roles.scores, key=lambda k: survey.meanings[k] not in SCORES), []
            readings = [
                Reading("The column to rank by", {"score_column": name})
                for name in survey.names(offered[: 2 * FEW])
            ]
            raise (
                Question("Which column holds the averages?", *readings)
                if readings
                else InputError("No column holds averages.")
            )
    roles.give(numbers, "another measure")
    roles.give(roles.scores, "the score")
    _refuse_other_averages(roles)
    if blanks := _of_tasks(roles) + _direction(roles):
        raise Question.of(*blanks)


def _direction(roles: Roles) -> list[Blank]:
    """A column of ranks may contradict the name."""
    survey, blanks = roles.survey, find_direction(roles)
    for k in range(len(survey.labels)) if not blanks and roles.told.lower_is_better is None else ():
        if stems(survey.labels[k]) == ["rank"]:
            ranks, values = map(roles.frame.loose_numbers, (k, *roles.scores))
            steps = np.diff(values[np.argsort(ranks, kind="stable")]) * (-1 if roles.lower_is_better else 1)
            if (steps >= 0).all() and steps.any():
                return [
                    Blank(
                        f"{survey.quoted([k])} ranks the averages the other way than their name.", DIRECTIONS
                    )
                ]
    return blanks


def _refuse_other_averages(roles: Roles) -> None:
    """Only a plain mean over n untouched examples is as sure as n says."""
    survey, (score,) = roles.survey, roles.scores
    name, shown = str(survey.labels[score]), survey.quoted(roles.scores)
    if survey.says(score, _NO_MEANS.split()):
        is_sharpe = survey.says(score, ["sharpe"])
        remedy = "returns, with --metric sharpe" if is_sharpe else "predictions, with --target and --metric"
        raise InputError(
            f"{shown} is no mean of one score an example, so n cannot bound it. Give the candidates' {remedy}. "
            "If it is such a mean, rename it."
        )
    counts_all = all(TOTALS.issuperset(stems(survey.labels[k])) for k in roles.counts)
    if survey.says(score, _PARTIAL_RATES.split()) and "@" not in name and counts_all:
        raise InputError(
            f"{shown} is a share of some of the examples, such as the positives. Put their number in a column "
            "named for them, and pass that, as in --n positives."
        )
    if _OVER_FOLDS.search("_".join(stems(name))):
        raise InputError(
            f"{shown} is from cross-validation, whose folds share training rows, so n cannot bound it. Give the "
            "score of each fold without --n, or use rademacher.compare_search. If it is from one held-out set, "
            "rename it."
        )


def _of_tasks(roles: Roles) -> list[Blank]:
    """The plain mean of several benchmarks is less sure than their total size says."""
    survey = roles.survey
    tasks = [
        k for k, own in enumerate(survey.meanings) if own in (Meaning.NONE, *SCORES) and survey.is_number(k)
    ]
    tasks = [k for k in tasks if k not in roles.scores + roles.keys + roles.counts + roles.excluded]
    is_summary = (
        survey.says(roles.scores[0], SUMMARIES) or survey.meanings[roles.scores[0]] is not Meaning.GAIN
    )
    if not is_summary or len(tasks) < 2 or roles.frame.height < 2 or roles.told.groups is False:
        return []
    own, *parts = map(roles.frame.loose_numbers, roles.scores + tasks)
    if not np.allclose(np.mean(parts, axis=0), own, 0, 0.06 if own.max() > 1 else 0.006):
        return []
    readings = [
        Reading(
            f"n is at most {len(tasks)} times the size of the smallest", {"exclude": survey.names(tasks)}
        ),
        Reading("Otherwise rank by one of them, with its own n"),
    ]
    text = f"{survey.quoted(roles.scores)} is the mean of {survey.quoted(tasks)}, which may differ in size."
    return [Blank(text, readings)]
