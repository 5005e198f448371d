"""The rules in their order. They give every column a role, or ask about the first thing that blocks the rest."""

from collections.abc import Sequence
from functools import partial

import numpy as np

from rademacher.data import cells
from rademacher.data.asking import Question, Reading
from rademacher.data.blocks import ArrayBlocks, Blocks
from rademacher.data.clustering import explained_variance
from rademacher.data.codes import Codes
from rademacher.data.labels import spelling
from rademacher.data.names import position_of, positions_of
from rademacher.layout import board, failed_calls, rows, scores, vetoes
from rademacher.layout.layout import Layout
from rademacher.layout.others import place_others
from rademacher.layout.roles import Roles
from rademacher.layout.survey import FEW, Survey
from rademacher.layout.words import Meaning


def find_roles(survey: Survey, told: Layout, chosen_by: Sequence[int], measure: str | None) -> Roles:
    """`measure` is what a column of metrics says that the scores are."""
    roles = Roles(survey, told, chosen_by)
    roles.measure = measure
    try:
        with np.errstate(
            invalid="ignore", over="ignore"
        ):  # an infinite score is refused later, with its place
            (_of_examples if told.n is None else board.find_averages)(roles)
    except Question as question:
        describe(question, roles)
        raise
    return roles


def choose_metric(survey: Survey, told: Layout, chosen_by: Sequence[int]) -> tuple[str | None, str | None]:
    """In a table with a column of metrics: the condition that picks one, and its name."""
    roles = Roles(survey, told, chosen_by)
    listing = [
        k for k, own in enumerate(survey.meanings) if own is Meaning.METRIC and not survey.is_number(k)
    ]
    for k in (k for k in listing if k in roles.free() + roles.chosen_by and told.y is None):
        name, metrics = survey.labels[k], list(map(str, survey.values(k)))
        if told.metric is not None or len(metrics) == 1:
            chosen = metrics[position_of(told.metric or metrics[0], metrics, "--metric", "metric")]
            return f"{name}={chosen}" if metrics[1:] else None, chosen
        readings = [
            Reading("The metric to rank by", {"where": f"{name}={each}"}) for each in metrics[: 2 * FEW]
        ]
        describe(question := Question(f"{name!r} lists several metrics.", *readings), roles)
        raise question
    return None, None


def describe(question: Question, roles: Roles) -> None:
    question.columns, question.n_cells = roles.shown(), roles.frame.height * len(roles.frame.names)


def _of_examples(roles: Roles) -> None:
    survey, told = roles.survey, roles.told
    rows.find_candidates(roles)
    rows.ask_about_board(roles)
    numbers = scores.possible_scores(roles)
    rows.find_ids(roles, sorted(set(roles.free()).difference(numbers)))
    rows.take_files(roles)
    if not roles.keys:  # these report a name that matches nothing
        positions_of((*told.candidates, *roles.dropped), survey.labels, "--candidates or --exclude", "column")
    scores.find_scores(roles, numbers)
    rows.match_examples(roles)
    vetoes.of_rows(roles)
    rows.explain_repeats(roles)
    others = place_others(roles, partial(_explained, roles))
    doubts = vetoes.of_ids(roles) + vetoes.of_codes(roles) + failed_calls.of_zero_times(roles)
    if blanks := scores.find_direction(roles) + doubts + others:
        raise Question.of(*blanks)


def _explained(roles: Roles, codes: Codes) -> float:
    whose = roles.frame.key(roles.keys) if roles.keys else None
    return explained_variance(outcomes(roles), codes, whose)


def outcomes(roles: Roles) -> Blocks:
    """How each row went: its scores, or how far each prediction missed."""
    survey, frame = roles.survey, roles.frame
    if roles.told.positive is not None and not roles.target:
        return ArrayBlocks(frame.passes(roles.scores, roles.told.positive))
    if not roles.target:
        return survey.blocks(roles.scores)
    (truth,) = roles.target
    if all(map(survey.is_number, roles.scores)) and not roles.metric.judges_labels:
        own = frame.codes(truth)
        values = (
            cells.numbers_or_nan(own.levels, frame.decimal)
            if survey.is_number(truth)
            else np.arange(own.count)
        )
        guesses = survey.blocks(roles.scores).mapped(np.asarray).astype(float)
        if own.count == 2:  # each label's scores are set against their own mean
            means = [np.nanmean(guesses[own.codes == code], axis=0) for code in (0, 1)]
            return ArrayBlocks((guesses - np.array(means)[own.codes]) * np.where(own.codes, 1, -1)[:, None])
        return ArrayBlocks(np.abs(guesses - values[own.codes, None]))
    spelled = [
        np.array(list(map(spelling, own.levels)))[own.codes]
        for own in map(frame.codes, [truth, *roles.scores])
    ]
    return ArrayBlocks(np.column_stack([own == spelled[0] for own in spelled[1:]]))
