"""From a frame whose columns have their roles to a `ScoreTable`."""

from dataclasses import replace

import numpy as np

from rademacher.arrays import Array, Floats
from rademacher.data.adapters import as_matrix
from rademacher.data.asking import Question, Reading
from rademacher.data.blocks import ArrayBlocks, Blocks
from rademacher.data.codes import Codes, joined
from rademacher.data.frame import refuse_if_too_large
from rademacher.data.names import quoted
from rademacher.data.options import whole_number
from rademacher.data.score_table import ScoreTable
from rademacher.errors import InputError
from rademacher.layout.naming import names_a_candidate
from rademacher.layout.roles import Roles
from rademacher.layout.survey import FEW
from rademacher.tables.assembly import Items, assembled
from rademacher.tables.pass_at import pass_at
from rademacher.tables.percentages import score_blocks
from rademacher.tables.predicted import Predicted
from rademacher.tables.probabilities import Chances
from rademacher.tables.records import Records
from rademacher.tables.weights import weighted
from rademacher.tables.wide import wide_items


def built(roles: Roles, chances: Chances | None = None) -> ScoreTable:
    frame, n_jobs = roles.frame, roles.survey.n_jobs
    told = replace(roles.told, lower_is_better=roles.lower_is_better, exclude=roles.dropped)
    ids, whose = _examples(roles), candidates_of(roles) if roles.keys else None
    names = tuple(roles.survey.names(roles.scores))
    if roles.target and whose and ids and (labels := frame.codes(roles.target[0])).vary_within(ids):
        row = int(labels.differ_within(ids).argmax())
        raise InputError(
            f"The example {str(ids.at(row))!r} has a second label in {frame.source.where(row)}. Give every candidate "
            "the same labels. If the rows were wrongly matched, name the column of examples with --id."
        )
    predicted = Predicted(roles, chances) if roles.target else None
    rows, notes = (predicted.cells(), []) if predicted else _scores(roles)
    if len(roles.ids) > 1:
        notes.append(f"An example is identified by {roles.survey.quoted(roles.ids)} together.")
    if roles.by_order and whose and whose.count > 1:
        notes.append("No column names each example, so the candidates' rows were matched by their order.")
    if predicted and not predicted.metric.by_row:
        told.refuse("runs human pass_at", predicted.metric.title)
        items = predicted.items(ids, whose)
    elif whose and ids:
        items = Records(ids, whose, rows, frame.source).items(told, n_jobs)
    else:
        table = ScoreTable(rows=rows, names=names)
        items = wide_items(table, ids, told, lambda row, k: frame.place(row, roles.scores[k]), n_jobs)
    _ask_about_uneven_repeats(items, roles)
    table = replace(_as_pass_at(items, roles), notes=(*notes, *items.table.notes))
    if told.transpose and ids and ids.count <= FEW:  # nothing tells a task from a neutrally named attribute
        averaged = f"Each score is the mean over {quoted(ids.levels.tolist(), FEW)}."
        table = replace(table, caveats=(*table.caveats, averaged))
    if (
        len(roles.ids) == 1
        and roles.survey.says(roles.ids[0], ["seed", "run"])
        and not roles.survey.is_constant(roles.ids[0])
    ):
        rerun = "Each row is one run, so the bounds are about new runs. They say nothing of new test data."
        table = replace(table, caveats=(*table.caveats, rerun))
    if predicted:
        caveats = (*table.caveats, *predicted.caveats)
        table = replace(table, target=table.target or predicted.target(), caveats=caveats)
    table = assembled(items._replace(table=table), roles, ids)
    if predicted and not predicted.metric.by_row:
        table = predicted.grouped(table)
    if roles.weights:
        are_rows_kept = predicted and not predicted.metric.by_row and not whose
        return weighted(table, roles, None if are_rows_kept else ids, items.first_rows)
    if roles.runs:
        table = replace(table, runs=_run_means(roles, rows, table, ids, whose))
    return table if told.human is None else with_human(table, _human_scores(roles, table, ids, whose))


def _examples(roles: Roles) -> Codes | None:
    frame = roles.frame
    parts = [frame.filled(k, "id") for k in roles.ids]
    if roles.by_order:
        parts.append(frame.key(roles.keys + roles.ids).occurrences())
    return joined(parts) if parts else None


def candidates_of(roles: Roles) -> Codes:
    """Who each row of a long table is about. A bare number is shown with its column's name."""
    frame, keys = roles.frame, roles.keys
    parts = [frame.codes(k) if keys[1:] else frame.filled(k, "candidate") for k in keys]
    is_named = not keys[1:] and (
        names_a_candidate(frame.names[keys[0]]) or keys[0] == frame.source.file_column
    )
    is_bare = [not is_named and str(part.levels[0]).lstrip("-")[:1].isdigit() for part in parts]
    names = joined(
        parts, [f"{frame.names[k]}=" if bare else "" for k, bare in zip(keys, is_bare, strict=True)]
    )
    return names if frame.source.file is None else names.named(list(map(str, names.levels.tolist())))


def _scores(roles: Roles) -> tuple[Blocks, list[str]]:
    frame, told = roles.frame, roles.told
    if told.positive is not None:
        return ArrayBlocks(frame.passes(roles.scores, told.positive)), []
    rows, notes = score_blocks(roles.survey, roles.scores, told.score_range)
    if told.attempts is None or not told.pass_at:
        told.refuse("attempts", "a table without --pass-at (pass_at=)")
        return rows, notes
    attempts = (
        frame.scores(roles.counts) if roles.counts else np.array(whole_number(told.attempts, "--attempts"))
    )
    return ArrayBlocks(pass_at(told.pass_at, rows.mapped(np.asarray), attempts)), notes


def _ask_about_uneven_repeats(items: Items, roles: Roles) -> None:
    told, repeats = roles.told, items.repeats
    if repeats is None or told.id_column or told.pass_at or told.missing or not np.ptp(repeats, axis=0).any():
        return
    raise Question(
        f"Some values of {roles.survey.quoted(roles.ids)} have more rows than others, up to {repeats.max():,}.",
        Reading(
            "They are repeats whose number does not depend on the scores",
            {"id_column": roles.survey.names(roles.ids)},
        ),
        Reading("If failures were tried again, keep only each first attempt"),
    )


def _as_pass_at(items: Items, roles: Roles) -> ScoreTable:
    """Counts of successes were turned as they were read."""
    table, repeats, told = items.table, items.repeats, roles.told
    if told.attempts is not None or told.pass_at is None:
        return table
    if repeats is None or not table.were_binary:
        raise InputError(
            "pass@k needs several attempts at each example, which share its id and each score 0 or 1. If the scores "
            "count successes, give their --attempts (attempts=). A log that keeps each example's "
            "best epoch has no repeats."
        )
    successes = table.rows.mapped(np.asarray) * repeats
    return replace(table, rows=ArrayBlocks(pass_at(told.pass_at, successes, repeats)))


def _run_means(
    roles: Roles, rows: Blocks, table: ScoreTable, ids: Codes | None, whose: Codes | None
) -> Floats:
    """A row for each run, with NaN where a candidate has fewer."""
    roles.told.refuse("by human pass_at prices", "separately trained runs")
    refuse_if_too_large(*rows.shape, "--runs", "Use a random sample of the examples.")
    runs, cells = roles.frame.filled(roles.runs[0], "run"), rows.mapped(np.asarray).astype(float)
    columns = np.arange(cells.shape[1]) if whose is None else whose.codes[:, None]
    sums, counts = np.zeros((2, runs.count, cells.shape[1] if whose is None else whose.count))
    np.add.at(sums, (runs.codes[:, None], columns), cells)
    np.add.at(counts, (runs.codes[:, None], columns), 1)
    if whose is not None:
        kept = list(map(whose.levels.tolist().index, table.names))
        sums, counts = sums[:, kept], counts[:, kept]
    if ids is None or np.isnan(sums).any() or (counts % table.shape[0]).any():
        raise InputError(
            "--runs needs a column of ids, and a score from every run on every example. Score what is missing, or "
            "pick the complete runs with --where."
        )
    return np.divide(sums, counts, out=np.full_like(sums, np.nan), where=counts > 0)


def _human_scores(roles: Roles, table: ScoreTable, ids: Codes | None, whose: Codes | None) -> object:
    if not roles.human:
        return roles.told.human
    if ids is not None and not roles.by_order and not roles.survey.are_unique(roles.ids + roles.keys):
        raise InputError(
            "--human needs one row for each example and candidate, and some ids repeat. Average them first."
        )
    cells: Array = score_blocks(roles.survey, roles.human, roles.told.score_range)[0].mapped(np.asarray)
    if whose is None or ids is None:
        return cells
    wide = np.full((ids.count, whose.count), np.nan)
    wide[ids.codes, whose.codes] = cells[:, 0]
    return wide[:, list(map(whose.levels.tolist().index, table.names))]


def with_human(table: ScoreTable, scores: object) -> ScoreTable:
    cells = np.asarray(as_matrix(scores, "human"), np.float64)
    if table.has_uneven_gaps:
        raise InputError(
            "--human needs the judge's score on every row. Fill in those that are missing, or pass --missing worst."
        )
    if cells.shape != table.shape:
        raise InputError(
            "--human needs a column for each candidate, in their order, and a cell for each row, empty where "
            f"nobody scored it. The table is {table.shape[0]:,} by {table.shape[1]:,} ({quoted(table.names)}), and "
            f"it is {cells.shape[0]:,} by {cells.shape[1]:,}."
        )
    return replace(table, human=cells)
