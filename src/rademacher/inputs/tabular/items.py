"""One row an example, from the rows of a wide table or the records of a long one."""

from collections.abc import Hashable
from dataclasses import dataclass
from functools import partial

import numpy as np

from rademacher.arrays import Array, Integers
from rademacher.errors import InputError
from rademacher.inputs.rows import ArrayRows, Rows
from rademacher.inputs.tabular import cleaning
from rademacher.inputs.tabular.choices import Choices
from rademacher.inputs.tabular.cleaning import Place, counted
from rademacher.inputs.tabular.labels import Labels, factorize
from rademacher.inputs.tabular.pieces import ChangedRows, KeptRows


@dataclass(frozen=True, eq=False)
class Items:
    rows: Rows
    names: tuple[Hashable, ...]
    first_rows: Integers | None  # the source row where each example first appears, unless that is its own
    notes: list[str]


def from_wide(
    rows: Rows, names: tuple[Hashable, ...], ids: Labels | None, choices: Choices, place: Place, n_jobs: int
) -> Items:
    """Reads no cell unless ids repeat or a policy for missing cells is given."""
    has_repeats = ids is not None and not ids.are_unique
    if not has_repeats and choices.missing is None:
        return Items(rows, names, None, [])
    census = cleaning.take_census(rows, choices.score_range, place, n_jobs)
    kept, worst, notes = None, None, []
    if census.gaps.any() and choices.missing == "drop":
        notes.append(cleaning.dropped_note(int(np.count_nonzero(census.gaps)), rows.shape[0], "row"))
        rows, kept = KeptRows(rows, census.gaps == 0), np.flatnonzero(census.gaps == 0)
    elif census.gaps.any() and choices.missing == "worst":
        worst = cleaning.worst_score(census, choices)
        notes.append(cleaning.filled_note(int(census.gaps.sum()), worst))
        rows = ChangedRows(rows, partial(_filled, worst))
    if ids is None or not has_repeats:
        return Items(rows, names, kept, notes)
    ids = ids if kept is None else ids.take(kept)
    means = cleaning.within_limits(cleaning.average(rows, ids.codes, ids.count, n_jobs), census.limits, worst)
    cleaning.refuse_averages_that_hide_the_range(census, means, choices.score_range)
    if not ids.are_unique:
        notes.append(
            f"Averaged the rows that share an id: {rows.shape[0]:,} rows are {counted(ids.count, 'example')}."
        )
    return Items(ArrayRows(means), names, ids.first_rows() if kept is None else kept[ids.first_rows()], notes)


def from_long(
    scores: Rows, ids: Labels, candidates: Labels, used: Integers, choices: Choices, place: Place
) -> Items:
    """`scores` has one column and a row for each record, of which those at `used` count."""
    values = scores.fold(lambda _, block: [block[:, 0]], lambda left, right: left + right, 2**22)
    records = np.concatenate(values).astype(np.float64, copy=False)
    if len(used) < len(records):
        records, ids, candidates = records[used], ids.take(used), candidates.take(used)
    census = cleaning.take_census(
        ArrayRows(records[:, None]), choices.score_range, lambda row, _: place(int(used[row]), 0), 1
    )
    shape = (ids.count, candidates.count)
    cleaning.refuse_if_too_large(*shape, "A long table with these ids and candidates")
    cells, failed = ids.codes * shape[1] + candidates.codes, np.isnan(records)
    counts = np.bincount(cells, minlength=shape[0] * shape[1])
    notes = []
    if counts.max() > 1:
        notes.append(f"Averaged up to {counts.max():,} repeats of each example, so n counts examples.")
    n_missing, worst = int(failed.sum() + np.count_nonzero(counts == 0)), None
    if n_missing and choices.missing == "worst":
        worst = cleaning.worst_score(census, choices)
        records = np.where(failed, worst, records)
        notes.append(cleaning.filled_note(n_missing, worst))
    elif n_missing and choices.missing == "drop":
        cells, records = cells[~failed], records[~failed]
        complete = np.bincount(cells, minlength=len(counts))
        if n_repeats := int((counts - complete)[complete > 0].sum()):
            notes.append(
                f"Dropped {counted(n_repeats, 'repeat')} without a score, and kept the other repeats."
            )
        counts = complete
    means = np.full(len(counts), np.nan if worst is None else worst)
    np.divide(np.bincount(cells, records, len(counts)), counts, out=means, where=counts > 0)
    means, first_rows = (
        cleaning.within_limits(means, census.limits, worst).reshape(shape),
        used[ids.first_rows()],
    )
    cleaning.refuse_averages_that_hide_the_range(census, means, choices.score_range)
    if choices.missing == "drop" and not (keep := counts.reshape(shape).all(axis=1)).all():
        notes.append(cleaning.dropped_note(int((~keep).sum()), shape[0], "example"))
        means, first_rows = means[keep], first_rows[keep]
    return Items(ArrayRows(means), tuple(candidates.levels.tolist()), first_rows, notes)


def group_labels(groups: object, heights: set[int]) -> Labels:
    """The labels that a user gave, one a row."""
    values = np.asarray(groups.compute() if hasattr(groups, "compute") else groups)
    if values.ndim == 2 and values.shape[1] == 1:
        values = values[:, 0]
    if values.ndim != 1 or len(values) not in heights:
        raise InputError(
            f"groups must be a column's name or one label for each of the {min(heights):,} rows; "
            f"got {f'an array of shape {values.shape}' if values.ndim else repr(groups)}."
        )
    labels = factorize(values)
    if labels.blank_levels().any():
        row = labels.first_rows()[labels.blank_levels().argmax()]
        raise InputError(f"groups has no label for row {row} (counting from 0). Give every row a group.")
    return labels


def _filled(value: float, block: Array) -> Array:
    return np.where(np.isnan(block), np.float64(value), block)
