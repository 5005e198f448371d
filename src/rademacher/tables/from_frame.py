"""From a frame and the user's choices to a `ScoreTable`."""

from dataclasses import replace
from typing import TYPE_CHECKING

import numpy as np

from rademacher.data.blocks import Blocks
from rademacher.data.codes import Codes, joined
from rademacher.data.frame import Frame, TakenFrame
from rademacher.data.names import Hint, position_of, quoted
from rademacher.data.score_table import ScoreTable, refuse_oversized
from rademacher.data.splits import rows_where
from rademacher.data.units import names_a_column
from rademacher.errors import InputError
from rademacher.tables.assembly import Context, assembled
from rademacher.tables.choices import Choices
from rademacher.tables.guess.exports import as_examples
from rademacher.tables.guess.layout import Layout, find_layout
from rademacher.tables.percentages import score_blocks
from rademacher.tables.records import Records
from rademacher.tables.wide import wide_items, with_empty_rows

if TYPE_CHECKING:
    from rademacher.tables.predicted import Predicted


def frame_table(frame: Frame, choices: Choices, n_jobs: int) -> ScoreTable:
    if choices.y is not None and not names_a_column(choices.y):
        from rademacher.tables.predicted import with_labels

        frame, name = with_labels(frame, choices.y)
        choices = replace(choices, y=name)
    frame, layout = laid_out(frame, choices)
    choices = replace(choices, lower_is_better=layout.lower_is_better)
    predicted = _predicted(frame, layout, choices)
    if predicted and not predicted.metric.by_row:
        return predicted.table(_context(frame, layout, []), choices)
    table = _table_of_scores(frame, layout, choices, n_jobs, predicted)
    return replace(table, target=predicted.target()) if predicted else table


def _table_of_scores(
    frame: Frame, layout: Layout, choices: Choices, n_jobs: int, predicted: "Predicted | None"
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
    items = wide_items(
        rows,
        layout.names(frame),
        context.ids,
        choices,
        lambda row, k: frame.place(row, layout.scores[k]),
        n_jobs,
    )
    return assembled(items, context, choices)


def laid_out(frame: Frame, choices: Choices, *, is_one_of_several: bool = False) -> tuple[Frame, Layout]:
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
        chosen = position_of(
            choices.metric or metrics.levels[0], metrics.levels.tolist(), "--metric", "metric"
        )
        frame = TakenFrame(frame, np.flatnonzero(metrics.codes == chosen)) if metrics.count > 1 else frame
    return frame if layout.ids else with_empty_rows(frame), layout


def _predicted(frame: Frame, layout: Layout, choices: Choices) -> "Predicted | None":
    if layout.target is None:
        choices.refuse("positive", "a table without --target (y=)")
        return None
    from rademacher.tables.predicted import Predicted  # the metrics take a while to import

    return Predicted(frame, layout, choices)


def scores_of(
    frame: Frame, layout: Layout, choices: Choices, predicted: "Predicted | None" = None
) -> tuple[Blocks, Context]:
    if predicted := predicted or _predicted(frame, layout, choices):
        return predicted.row_scores(), _context(frame, layout, [])
    rows, notes = score_blocks(frame, layout.scores, choices.score_range)
    return rows, _context(frame, layout, notes)


def _context(frame: Frame, layout: Layout, notes: list[str]) -> Context:
    if len(layout.ids) > 1:
        notes.append(f"An example is identified by {frame.quoted(layout.ids)} together.")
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
