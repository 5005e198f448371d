"""From a frame and the user's choices to a `ScoreTable`."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from rademacher.data.adapters import as_matrix
from rademacher.data.blocks import ArrayBlocks, Blocks
from rademacher.data.codes import Codes, joined
from rademacher.data.frame import Frame, TakenFrame
from rademacher.data.names import Hint, position_of, positions_of, quoted
from rademacher.data.options import several, whole_number
from rademacher.data.score_table import ScoreTable, refuse_oversized
from rademacher.data.splits import rows_where
from rademacher.data.units import names_a_column
from rademacher.errors import InputError
from rademacher.tables.assembly import Context, assembled
from rademacher.tables.choices import LayoutChoices
from rademacher.tables.guess.exports import as_examples
from rademacher.tables.guess.layout import Layout, find_layout
from rademacher.tables.leaderboard import leaderboard_table
from rademacher.tables.pass_at import pass_at
from rademacher.tables.percentages import score_blocks
from rademacher.tables.predicted import Predicted, widened, with_labels
from rademacher.tables.records import Records
from rademacher.tables.wide import wide_items, with_empty_rows


def frame_table(frame: Frame, choices: LayoutChoices, n_jobs: int) -> ScoreTable:
    if choices.n is not None:
        return leaderboard_table(frame, choices)
    if choices.human is not None:
        return _with_human_scores(frame, choices, n_jobs)
    if choices.y is not None and not names_a_column(choices.y):
        frame, name = with_labels(frame, choices.y)
        choices = replace(choices, y=name)
    frame, layout = laid_out(frame, choices)
    choices = replace(choices, lower_is_better=layout.lower_is_better)
    if layout.keys and layout.ids and layout.target is not None and not layout.judged_by.by_row:
        return _from_long_predictions(frame, layout, choices, n_jobs)
    predicted = _predicted(frame, layout, choices)
    if predicted and not layout.keys and not predicted.metric.by_row:
        return predicted.table(_context(frame, layout), choices)
    table = _table_of_scores(frame, layout, choices, n_jobs, predicted)
    if not predicted:
        return table
    notes, caveats = (*table.notes, *predicted.caveats), (*table.caveats, *predicted.caveats)
    return replace(table, target=predicted.target(), notes=notes, caveats=caveats)


def _from_long_predictions(frame: Frame, layout: Layout, choices: LayoutChoices, n_jobs: int) -> ScoreTable:
    """They are read again as a wide table, which lacks the columns of folds and of training rows."""
    wide, names = widened(frame, layout, candidates_of(frame, layout))
    choices = replace(choices, candidate_column=(), score_column=None, where=(), exclude=layout.exclude)
    ids = tuple(frame.names_at(layout.ids))
    table = frame_table(wide, replace(choices, id_column=ids, candidates=choices.candidates or names), n_jobs)
    return replace(
        table,
        dependence=table.dependence or layout.dependence,
        folds=table.folds or layout.folds,
        doubts=(*layout.doubts, *table.doubts),
    )


def _with_human_scores(frame: Frame, choices: LayoutChoices, n_jobs: int) -> ScoreTable:
    """The table is read twice: for the judge's columns, and for those of people."""
    given, rest = choices.human, replace(choices, human=None)
    if not all(isinstance(name, str) for name in several(given)):
        return with_human(frame_table(frame, rest, n_jobs), given)
    names = tuple(frame.names_at(positions_of(several(given), frame.names, "--human", "column")))
    judged = replace(rest, exclude=(*rest.exclude, *names))
    layout, theirs = laid_out(frame, judged)[1], replace(rest, missing="keep", include=(), metric=None)
    ids = tuple(frame.names_at(layout.ids))
    if ids and not frame.key(layout.ids + layout.keys).are_unique:
        raise InputError(
            "--human needs one row for each example and candidate, and some ids repeat. Average them first."
        )
    if keys := tuple(frame.names_at(layout.keys)):
        theirs = replace(theirs, score_column=names[0], candidate_column=keys, id_column=ids)
    else:
        theirs = replace(theirs, candidates=names, score_column=None, id_column=ids)
    people = frame_table(frame, theirs, n_jobs)
    cells = np.asarray(people)[:, slice(None) if keys else [people.names.index(name) for name in names]]
    return with_human(frame_table(frame, judged, n_jobs), cells)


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


def _table_of_scores(
    frame: Frame, layout: Layout, choices: LayoutChoices, n_jobs: int, predicted: Predicted | None
) -> ScoreTable:
    rows, context = scores_of(frame, layout, choices, predicted)
    if layout.keys:
        if (ids := context.ids) is None:
            raise InputError(
                f"Column {frame.quoted(layout.keys)} makes this a long table, but no column says which example "
                "each row is about. Name it with --id (id_column=). If the rows are averages, export each "
                "example's score instead."
            )
        keys, score = frame.quoted(layout.keys), frame.quoted(layout.scores)
        note = f"Read as a long table: candidates from {keys}, scores from {score}."
        context = replace(context, notes=(note, *context.notes))
        records = Records(ids, candidates_of(frame, layout), rows, context)
        return records.table(replace(choices, exclude=layout.exclude), n_jobs)
    table = ScoreTable(rows=rows, names=layout.names(frame))
    items = wide_items(table, context.ids, choices, lambda row, k: frame.place(row, layout.scores[k]), n_jobs)
    return assembled(items, context, choices)


def laid_out(
    frame: Frame, choices: LayoutChoices, *, is_one_of_several: bool = False
) -> tuple[Frame, Layout]:
    """The rows that count, and what their columns are for."""
    frame.refuse_if_empty()
    refuse_oversized(frame.height, len(frame.names))
    frame, choices = as_examples(frame, choices)
    frame, _, tested = rows_where(frame, choices.where)
    layout = find_layout(frame, choices, tested, is_one_of_several=is_one_of_several)
    if layout.metric is not None:
        metrics = frame.codes(layout.metric)
        if choices.metric is None and metrics.count > 1:
            raise InputError(
                f"Column {frame.quoted([layout.metric])} lists several metrics: {quoted(metrics.levels.tolist())}. "
                f"Choose one, as in --metric {metrics.levels[0]} (metric= in read_scores)."
            )
        levels = metrics.levels.tolist()
        chosen = position_of(choices.metric or levels[0], levels, "--metric", "metric")
        frame = TakenFrame(frame, np.flatnonzero(metrics.codes == chosen)) if metrics.count > 1 else frame
    return frame if layout.ids else with_empty_rows(frame), layout


def _predicted(frame: Frame, layout: Layout, choices: LayoutChoices) -> Predicted | None:
    if layout.target is None:
        choices.refuse("positive", "a table without --target (y=)")
        return None
    return Predicted(frame, layout, choices)


def scores_of(
    frame: Frame, layout: Layout, choices: LayoutChoices, predicted: Predicted | None = None
) -> tuple[Blocks, Context]:
    if predicted := predicted or _predicted(frame, layout, choices):
        return predicted.row_scores(), _context(frame, layout)
    rows, notes = score_blocks(frame, layout.scores, choices.score_range)
    if choices.pass_at and choices.attempts is not None:
        if isinstance(choices.attempts, str):
            attempts = frame.scores([position_of(choices.attempts, frame.names, "")])
        else:
            attempts = np.array(whole_number(choices.attempts, "--attempts"))
        rows = ArrayBlocks(pass_at(choices.pass_at, rows.mapped(np.asarray), attempts))
    return rows, _context(frame, layout, notes)


def _context(frame: Frame, layout: Layout, notes: Sequence[str] = ()) -> Context:
    if len(layout.ids) > 1:
        notes = [*notes, f"An example is identified by {frame.quoted(layout.ids)} together."]
    return Context(
        frame=frame,
        ids=joined([frame.filled(k, "id") for k in layout.ids]) if layout.ids else None,
        id_columns=layout.ids,
        traits=layout.traits,
        measure=layout.measure,
        dependence=layout.dependence,
        folds=layout.folds,
        ignored=layout.ignored,
        notes=notes,
        doubts=layout.doubts,
    )


def candidates_of(frame: Frame, layout: Layout) -> Codes:
    """Who each record of a long table is about. A bare number is shown with its column's name."""
    is_alone = len(layout.keys) == 1
    parts = [frame.filled(k, "candidate") if is_alone else frame.codes(k) for k in layout.keys]
    is_bare = [str(part.levels[0]).lstrip("-")[:1].isdigit() for part in parts]
    prefixes = [
        f"{frame.names[k]}=" if bare and not (is_alone and frame.hint(k) & Hint.CANDIDATE) else ""
        for k, bare in zip(layout.keys, is_bare, strict=True)
    ]
    names = joined(parts, prefixes)
    return names if frame.source.file is None else names.named(list(map(str, names.levels.tolist())))
