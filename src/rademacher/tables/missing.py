"""Missing scores, and the checks that must come before any are dropped, filled or averaged."""

from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass

import numpy as np

from rademacher.arrays import Array, Floats, Integers
from rademacher.data.asking import BLANK, Question, Reading
from rademacher.data.blocks import Blocks, block_rows
from rademacher.data.clustering import correlation
from rademacher.data.options import Range
from rademacher.data.score_table import OUT_OF_RANGE_REMEDY, implied_range
from rademacher.errors import InputError
from rademacher.layout.layout import Layout
from rademacher.wording import counted

_MOST_EXAMINED, _FEWEST_TO_TELL = 64, 10  # candidates, and rows
_SURE = 4.5  # standard errors
Place = Callable[[int, int], str]
_Extreme = tuple[float, int, int]  # a value, its row and its column
_Look = tuple[list[Integers], int, bool, _Extreme, _Extreme]


@dataclass(frozen=True)
class Census:
    """What one pass over the cells shows."""

    gaps: Integers  # the rows that have a missing cell
    n_missing: int
    binary: bool
    limits: Range  # of the scores present

    @classmethod
    def of(cls, rows: Blocks, declared: Range | None, place: Place, n_jobs: int) -> "Census":
        step = block_rows(rows.shape[1])
        gaps, n_missing, binary, (low, *low_at), (high, *high_at) = rows.fold(_look, _merge, step, n_jobs)
        if low > high:
            raise InputError("Every score is missing.")
        for value, at in ((low, low_at), (high, high_at)):
            if np.isinf(value):
                raise InputError(
                    f"The score in {place(*at)} is infinite. Correct it, or leave the cell empty."
                )
            if declared is not None and not declared[0] <= value <= declared[1]:
                raise InputError(
                    f"The score in {place(*at)} is {value:.12g}, outside the declared range {declared[0]:g} to "
                    f"{declared[1]:g}. {OUT_OF_RANGE_REMEDY}"
                )
        return cls(np.concatenate(gaps), n_missing, binary, (low, high))

    def worst(self, told: Layout) -> float:
        """The end of the range, never the worst score seen: that would depend on the other rows."""
        limits = told.score_range or implied_range(*self.limits, self.binary, told.lower_is_better)
        if limits is None:
            raise Question(
                "Counting missing scores as the worst needs the range of possible scores.",
                Reading("The least and the most that one example can score", {"score_range": (BLANK, BLANK)}),
            )
        return limits[bool(told.lower_is_better)]

    def check_means(self, means: Floats, told: Layout, worst: float | None) -> None:
        """Undo rounding past the scores' own limits, and refuse averages that hide scores beyond [0, 1]."""
        low, high = self.limits
        ends = [low, high] if worst is None else [low, high, worst]
        np.clip(means, min(ends), max(ends), out=means)
        is_beyond = told.score_range is None and not 0 <= low <= high <= 1
        if told.y is not None and not np.isin(means[means == means], (0, 1)).all():
            return  # a metric's range is its own, and is not taken from these
        if is_beyond and not ((means < 0) | (means > 1)).any():
            raise InputError(
                f"The scores run from {low:g} to {high:g}, although the averages of their repeats lie within "
                "0 to 1. Declare the range of possible scores: --range LOW HIGH (score_range=)."
            )


def _look(start: int, block: Array) -> _Look:
    absent = block != block
    n_missing, extremes = np.count_nonzero(absent), []
    for pick, fill in ((np.argmin, np.inf), (np.argmax, -np.inf)):
        filled = np.where(absent, fill, block) if n_missing else block
        row, column = np.unravel_index(pick(filled), block.shape)
        extremes.append((float(filled[row, column]), start + int(row), int(column)))
    binary = n_missing + np.count_nonzero(block == 0) + np.count_nonzero(block == 1) == block.size
    gaps = start + np.flatnonzero(absent.any(axis=1) if n_missing else ())
    return [gaps], int(n_missing), bool(binary), extremes[0], extremes[1]


def _merge(left: _Look, right: _Look) -> _Look:
    highest = max(left[4], right[4], key=lambda extreme: extreme[0])
    return left[0] + right[0], left[1] + right[1], left[2] and right[2], min(left[3], right[3]), highest


def refuse_telling_gaps(cells: Floats, names: Sequence[Hashable]) -> None:
    """A candidate that skipped the rows which the others find hard would gain by its gaps."""
    present = cells == cells
    counts = present.sum(axis=0)
    examined = [
        k
        for k in np.argsort(counts, kind="stable")[:_MOST_EXAMINED]
        if len(cells) - counts[k] >= _FEWEST_TO_TELL
    ]
    if not examined:
        return
    centres, row_counts = np.nanmean(cells, axis=0), present.sum(axis=1)
    row_sums = np.sum(cells, axis=1, where=present) - np.einsum("ij,j->i", present, centres)
    for k in examined:
        n_others = row_counts - present[:, k]
        others = (row_sums - np.nan_to_num(cells[:, k] - centres[k]))[n_others > 0] / n_others[n_others > 0]
        is_gap = ~present[n_others > 0, k]
        if min(np.count_nonzero(is_gap), np.count_nonzero(~is_gap)) < _FEWEST_TO_TELL:
            continue
        ordered = np.sort(others := others.round(9))
        ranks = np.searchsorted(ordered, others, "left") + np.searchsorted(ordered, others, "right")
        z = correlation(ranks.astype(float), is_gap.astype(float)) * np.sqrt(len(ranks))
        if abs(z) > _SURE:
            raise InputError(
                f"The others score {'higher' if z > 0 else 'lower'} on the {np.count_nonzero(is_gap):,} rows that "
                f"{names[k]!r} lacks, so its own rows are no fair sample. Score those rows, leave it out with "
                "--exclude, or pass --missing worst or --missing drop."
            )


def filled(value: float, block: Array) -> Array:
    return np.where(np.isnan(block), np.float64(value), block)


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
