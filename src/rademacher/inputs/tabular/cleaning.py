"""Missing cells and repeated examples."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from rademacher.arrays import Array, Floats, Integers
from rademacher.errors import InputError
from rademacher.inputs.options import Range
from rademacher.inputs.rows import Rows
from rademacher.inputs.tabular.choices import Choices
from rademacher.inputs.tabular.pieces import block_rows

MAX_HELD_CELLS = 500_000_000  # of a table that has to be built in memory
Place = Callable[[int, int], str]
_Extreme = tuple[float, int, int]  # a value, its row and its column


@dataclass(frozen=True)
class Census:
    """What one pass over the cells shows."""

    gaps: Integers  # the number of missing cells in each row
    limits: Range  # of the scores present


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def take_census(rows: Rows, declared: Range | None, place: Place, n_jobs: int) -> Census:
    """Count the missing cells, and refuse now the scores that dropping or averaging would hide."""
    gaps, (low, *low_at), (high, *high_at) = rows.fold(_look, _merge, block_rows(rows.shape[1]), n_jobs)
    for value, at in ((low, low_at), (high, high_at)):
        if low > high:
            raise InputError("Every score is missing.")
        if np.isinf(value):
            raise InputError(f"The score in {place(*at)} is infinite. Correct it, or leave the cell empty.")
        if declared is not None and not declared[0] <= value <= declared[1]:
            raise InputError(
                f"The score in {place(*at)} is {value:.12g}, outside the declared range {declared[0]:g} to "
                f"{declared[1]:g}. Correct the score or the range."
            )
    return Census(np.concatenate(gaps), (low, high))


def _look(start: int, block: Array) -> tuple[list[Integers], _Extreme, _Extreme]:
    absent = block != block
    extremes = []
    for pick, fill in ((np.argmin, np.inf), (np.argmax, -np.inf)):
        filled = np.where(absent, fill, block) if absent.any() else block
        row, column = np.unravel_index(pick(filled), block.shape)
        extremes.append((float(filled[row, column]), start + int(row), int(column)))
    return [absent.sum(axis=1)], extremes[0], extremes[1]


def _merge(
    left: tuple[list[Integers], _Extreme, _Extreme], right: tuple[list[Integers], _Extreme, _Extreme]
) -> tuple[list[Integers], _Extreme, _Extreme]:
    return left[0] + right[0], min(left[1], right[1]), max(left[2], right[2], key=lambda extreme: extreme[0])


def worst_score(census: Census, choices: Choices) -> float:
    """The end of the range, never the worst score seen: that would depend on the other rows."""
    if choices.score_range is None and not _in_unit_range(*census.limits):
        raise InputError(
            "Counting missing scores as the worst needs the range of possible scores. "
            "Declare it, as in --range 0 100 (score_range=(0, 100))."
        )
    return (choices.score_range or (0.0, 1.0))[bool(choices.lower_is_better)]


def filled_note(n_cells: int, worst: float) -> str:
    return f"Counted {counted(n_cells, 'missing score')} as the worst possible, {worst:g}."


def dropped_note(n_dropped: int, n_before: int, noun: str) -> str:
    if n_dropped == n_before:
        raise InputError(
            f"Every {noun} has a missing score, so none would be left. Leave out the candidates with the most "
            'gaps (--exclude, exclude=), or count the gaps as failures: --missing worst (missing="worst").'
        )
    return (
        f"Dropped {n_dropped:,} of {counted(n_before, noun)} for missing scores, so the result is about "
        f"{noun}s without any."
    )


def refuse_averages_that_hide_the_range(census: Census, means: Floats, declared: Range | None) -> None:
    if declared is None and not _in_unit_range(*census.limits) and not ((means < 0) | (means > 1)).any():
        raise InputError(
            f"The scores run from {census.limits[0]:g} to {census.limits[1]:g}, although the averages of their "
            "repeats lie within 0 to 1. Declare the range of possible scores: --range LOW HIGH (score_range=)."
        )


def _in_unit_range(low: float, high: float) -> bool:
    return low >= 0 and high <= 1


def refuse_if_too_large(n_rows: int, n_columns: int, why: str) -> None:
    if n_rows * n_columns > MAX_HELD_CELLS:
        raise InputError(
            f"{why} needs a table of {n_rows:,} x {n_columns:,} in memory, and the limit is {MAX_HELD_CELLS:,} "
            "cells. Save the scores with one row an example and one column a candidate; those are streamed."
        )


def average(rows: Rows, items: Integers, n_items: int, n_jobs: int) -> Floats:
    """The mean of each item's rows. A missing cell makes its mean missing."""
    refuse_if_too_large(n_items, rows.shape[1], "Averaging the repeated ids")
    width = rows.shape[1]

    def sums(start: int, block: Array) -> tuple[Integers | None, Floats]:
        own = items[start : start + len(block)]
        order = np.argsort(own, kind="stable")
        starts = np.flatnonzero(np.diff(own[order], prepend=-1))
        return own[order[starts]], np.add.reduceat(block[order], starts, axis=0, dtype=np.float64)

    def for_all_items(part: tuple[Integers | None, Floats]) -> Floats:
        if part[0] is None:
            return part[1]
        totals = np.zeros((n_items, width))
        totals[part[0]] = part[1]
        return totals

    def add(
        left: tuple[Integers | None, Floats], right: tuple[Integers | None, Floats]
    ) -> tuple[None, Floats]:
        totals = for_all_items(left)
        totals[slice(None) if right[0] is None else right[0]] += right[1]
        return None, totals

    totals = for_all_items(rows.fold(sums, add, block_rows(width), n_jobs))
    totals /= np.bincount(items, minlength=n_items)[:, None]
    return totals


def within_limits(means: Floats, limits: Range, worst: float | None) -> Floats:
    """Rounding can take the mean of equal scores just past them, and so past a declared range."""
    low, high = limits if worst is None else (min(limits[0], worst), max(limits[1], worst))
    return np.clip(means, low, high, out=means)
