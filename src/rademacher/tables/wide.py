"""One row an example, from a table with a column for each candidate."""

from dataclasses import replace
from functools import partial

import numpy as np

from rademacher.arrays import Array, Floats
from rademacher.data.blocks import ArrayBlocks, Blocks, ChangedBlocks, KeptBlocks, block_rows
from rademacher.data.codes import Codes
from rademacher.data.frame import ArrayFrame, Frame, Source, refuse_if_too_large
from rademacher.data.score_table import ScoreTable
from rademacher.layout.layout import Layout
from rademacher.tables import missing
from rademacher.tables.assembly import Items
from rademacher.tables.pass_at import refuse_early_stops
from rademacher.wording import counted

_STREAMED = "Save the scores with one row an example and no empty row; those are streamed."
_Sums = tuple[Array | slice, Floats]  # some examples, and their sums


def wide_items(
    table: ScoreTable, ids: Codes | None, told: Layout, place: missing.Place, n_jobs: int
) -> Items:
    """`table` has no notes yet. No cell is read unless ids repeat or a policy for missing cells is given."""
    if (ids is None or ids.are_unique) and told.gaps is None:
        return Items(table)
    census = missing.Census.of(table.rows, told.score_range, place, n_jobs)
    (height, width), kept, worst = table.shape, None, None
    if census.n_missing and told.gaps == "drop":
        caveat = missing.dropped_note(len(census.gaps), height, "row")
        are_uneven = census.n_missing < len(census.gaps) * width or width == 1 or table.has_uneven_gaps
        keep = np.ones(height, bool)
        keep[census.gaps] = False
        table = replace(
            table, rows=KeptBlocks(table.rows, keep), caveats=(caveat,), has_uneven_gaps=are_uneven
        )
        kept = np.flatnonzero(keep)
    elif census.n_missing and told.gaps == "worst":
        worst = census.worst(told)
        caveat = missing.filled_note(census.n_missing, worst)
        rows = ChangedBlocks(table.rows, partial(missing.filled, worst))
        table = replace(table, rows=rows, caveats=(caveat,), n_filled=census.n_missing)
    if ids is None or ids.are_unique:
        return Items(table, kept)
    ids = ids if kept is None else ids.take(kept)
    means, repeats = _averaged(table.rows, ids, n_jobs), ids.sizes[:, None]
    if census.binary and np.ptp(repeats):
        refuse_early_stops(means * repeats, repeats)
    census.check_means(means, told, worst)
    note = f"Averaged the rows that share an id: {len(ids):,} rows are {counted(ids.count, 'example')}."
    notes = () if ids.are_unique else (note,)
    table = replace(
        table, rows=ArrayBlocks(means), notes=notes, were_averaged=bool(notes), were_binary=census.binary
    )
    return Items(table, ids.first_rows if kept is None else kept[ids.first_rows], repeats)


def _averaged(rows: Blocks, ids: Codes, n_jobs: int) -> Floats:
    """The mean of each example's rows. A missing cell makes its mean missing."""
    codes, shape = ids.codes, (ids.count, rows.shape[1])
    refuse_if_too_large(*shape, "Averaging the repeated ids", _STREAMED)

    def sums(start: int, block: Array) -> _Sums:
        own = codes[start : start + len(block)]
        order = np.argsort(own, kind="stable")
        starts = np.flatnonzero(np.diff(own[order], prepend=-1))
        return own[order[starts]], np.add.reduceat(block[order], starts, axis=0, dtype=np.float64)

    def add(left: _Sums, right: _Sums) -> _Sums:
        totals = left[1]
        if not isinstance(left[0], slice):
            totals = np.zeros(shape)
            totals[left[0]] = left[1]
        totals[right[0]] += right[1]
        return slice(None), totals

    _, totals = rows.fold(sums, add, block_rows(shape[1]), n_jobs)  # a lone block has every example, in order
    totals /= ids.sizes[:, None]
    return totals


def with_empty_rows(frame: Frame) -> Frame:
    """Without ids, a row of empty cells is an example on which every candidate's score is missing."""
    source = frame.source
    if not (empty := [each for each in source.empty_rows if each[0] < frame.height]):
        return frame
    refuse_if_too_large(
        frame.height, len(frame.names), "Keeping the rows whose cells are all empty", _STREAMED
    )
    (places, numbers), held = np.array(empty).T, frame.whole()
    arrays = [
        np.insert(held.values(k).astype(float if is_number else object), places, np.nan if is_number else "")
        for k, is_number in enumerate(held.numeric)
    ]
    skipped = Source(file=source.file, unit=source.unit, numbers=numbers)
    order = np.insert(np.arange(frame.height), places, frame.height + np.arange(len(places)))
    return ArrayFrame(frame.names, arrays, source.made_of([source, skipped], [frame.height]).taken(order))
