"""Scores that come one at a time, as in long tables, logs and joined files, and the table that they make."""

from collections.abc import Hashable, Iterator
from dataclasses import dataclass

import numpy as np

from rademacher.arrays import Array, Floats
from rademacher.data.asking import BLANK, Question, Reading
from rademacher.data.blocks import ArrayBlocks, Blocks, KeptBlocks
from rademacher.data.codes import STEP, Codes
from rademacher.data.frame import Source, refuse_if_too_large
from rademacher.data.score_table import ScoreTable
from rademacher.errors import InputError
from rademacher.layout.layout import Layout
from rademacher.tables import missing
from rademacher.tables.assembly import Items
from rademacher.tables.pass_at import refuse_early_stops
from rademacher.wording import counted

_MANY_POINTS = 1.5
_CELLS_A_SCORE, _ALWAYS_BUILT = 20, 10_000_000  # a larger table must not be nearly empty


@dataclass
class _Done:
    """What was done to the scores, as a `ScoreTable` records it."""

    notes: tuple[str, ...] = ()
    caveats: tuple[str, ...] = ()
    has_uneven_gaps: bool = False
    n_filled: int = 0
    were_averaged: bool = False


@dataclass(frozen=True, eq=False)
class Records:
    """Record k is the score `values[k]` of `candidates[k]` on `examples[k]`. A repeated pair is averaged."""

    examples: Codes
    candidates: Codes
    values: Blocks  # one column
    source: Source

    def items(self, told: Layout, n_jobs: int) -> Items:
        """Here `told.candidates` and `told.exclude` name candidates, not columns."""
        wanted = np.zeros(self.candidates.count, bool)
        wanted[told.kept(self.candidates.levels.tolist())] = True
        records, used = self, None
        if not wanted.all():
            used = np.flatnonzero(keep := wanted[self.candidates.codes])
            values = KeptBlocks(self.values, keep)
            records = Records(self.examples.take(used), self.candidates.take(used), values, self.source)
        return records._items(told, used, n_jobs)

    def _items(self, told: Layout, used: Array | None, n_jobs: int) -> Items:
        shape, where = (self.examples.count, self.candidates.count), self.source.where
        if shape[0] * shape[1] > max(_ALWAYS_BUILT, _CELLS_A_SCORE * len(self.examples)):
            raise InputError(
                f"{len(self.examples):,} scores cannot fill a table of {shape[0]:,} examples by {shape[1]:,} "
                "candidates. Each candidate needs a score on the same examples: check --id and --candidate-column."
            )
        refuse_if_too_large(
            *shape, "Giving each example a row", "Save a column for each candidate; that is streamed."
        )

        def place(record: int, _: int) -> str:
            return where(record if used is None else int(used[record]))

        census = missing.Census.of(self.values, told.score_range, place, n_jobs)
        scores, repeats, done = self._placed(census), None, _Done()
        if scores is None:
            scores, counts = self._averaged(census, told, done)
            counts = counts.reshape(shape)
            repeats = np.where(counts > 0, counts, counts.max(axis=0)) if counts.max() > 1 else None
        scores, first_rows = scores.reshape(shape), self.examples.first_rows
        if told.gaps == "drop" and (gaps := np.isnan(scores).any(axis=1)).any():
            done.caveats += (missing.dropped_note(int(gaps.sum()), shape[0], "example"),)
            done.has_uneven_gaps |= shape[1] == 1 or not np.isnan(scores[gaps]).all()
            scores, first_rows = scores[~gaps], first_rows[~gaps]
            repeats = None if repeats is None else repeats[~gaps]
        names = tuple(self.candidates.levels.tolist())
        if not (told.score_range or told.lower_is_better or census.limits[1] <= 1):
            _ask_about_scales(scores, names)
        table = ScoreTable(rows=ArrayBlocks(scores), names=names, were_binary=census.binary, **vars(done))
        return Items(table, first_rows if used is None else used[first_rows], repeats)

    def _runs(self) -> Iterator[tuple[Array, Array]]:
        """Some records at a time: the cell of each in the flattened table, and its score."""
        for start, block in self.values.each(STEP):
            rows = slice(start, start + len(block))
            starts = self.examples.codes[rows] * np.int64(self.candidates.count)
            yield starts + self.candidates.codes[rows], block[:, 0]

    def _placed(self, census: missing.Census) -> Array | None:
        """The usual case, a score for each cell, in as little memory as the scores allow. None for any other."""
        size = self.examples.count * self.candidates.count
        if census.n_missing or len(self.examples) != size:
            return None
        scores = np.full(size, -1, np.int8) if census.binary else np.full(size, np.nan)
        for cells, own in self._runs():
            scores[cells] = own
        return scores if scores.min() >= census.limits[0] else None

    def _averaged(self, census: missing.Census, told: Layout, done: _Done) -> tuple[Floats, Array]:
        """The mean in each cell, and of how many scores it is."""
        size = self.examples.count * self.candidates.count
        sums, counts = np.zeros(size), np.zeros(size, np.int32)
        failed = []
        for cells, own in self._runs():
            if census.n_missing:
                failed.append(cells[own != own])
                cells, own = cells[own == own], own[own == own]
            np.add.at(sums, cells, own.astype(np.float64))
            np.add.at(counts, cells, np.int32(1))
        lost, worst = np.concatenate([np.empty(0, np.int64), *failed]), None
        if told.gaps == "drop":
            if n_repeats := int(np.count_nonzero(counts[lost])):
                done.has_uneven_gaps = True
                done.caveats += (
                    f"Dropped {counted(n_repeats, 'repeat')} without a score, and kept the others.",
                )
        else:
            np.add.at(counts, lost, np.int32(1))
            n_missing = len(lost) + int(np.count_nonzero(counts == 0))
            if n_missing and told.gaps == "worst":
                worst, done.n_filled = census.worst(told), n_missing
                done.caveats += (missing.filled_note(n_missing, worst),)
            np.add.at(sums, lost, np.nan if worst is None else worst)
        if counts.max() > 1:
            by_example = counts.reshape(-1, self.candidates.count)
            # Attempts that stop at a success differ in number from one candidate to the next.
            if census.binary and (self.candidates.count == 1 or np.ptp(by_example, axis=1).any()):
                refuse_early_stops(sums, counts)
            if not told.pass_at and (absent := _absent_repeats(by_example)).any():
                _settle_absent(absent.ravel(), sums, counts, census, told, done)
            done.were_averaged = True
            done.notes += (f"Averaged up to {counts.max():,} repeats of each example, so n counts examples.",)
        np.divide(sums, counts, out=sums, where=counts > 0)
        sums[counts == 0] = np.nan if worst is None else worst
        census.check_means(sums, told, census.worst(told) if done.n_filled else None)
        return sums, counts


def _absent_repeats(counts: Array) -> Array:
    """How many fewer each cell has than its candidate's other examples and its example's other candidates suggest."""
    if counts.shape[1] == 1 or not np.ptp(counts, axis=0).any():
        return np.zeros(0, int)
    tallies = [np.bincount(column[column > 0], minlength=2) for column in counts.T]
    usual = np.array([len(own) - 1 - own[::-1].argmax() for own in tallies])
    expected = np.rint((counts / usual).max(axis=1, keepdims=True) * usual).astype(np.int32)
    return np.where(counts > 0, expected - counts, 0)


def _settle_absent(
    absent: Array, sums: Floats, counts: Array, census: missing.Census, told: Layout, done: _Done
) -> None:
    """Lost samples are often failures, and extra ones retries."""
    n_absent = int(absent.sum())
    if told.missing is None:
        raise Question(
            f"The candidates have uneven numbers of repeats: evening them out would take {n_absent:,} more.",
            Reading("Samples were lost, and count as the worst possible score", {"missing": "worst"}),
            Reading(
                "Their number has nothing to do with the scores, so average those there are",
                {"missing": "drop"},
            ),
        )
    if told.missing == "worst":
        sums += absent * (worst := census.worst(told))
        counts += absent
        done.n_filled += n_absent
        done.caveats += (missing.filled_note(n_absent, worst),)
    else:
        done.has_uneven_gaps = True
        done.caveats += (f"Averaged the repeats that there are, though {n_absent:,} seem to be missing.",)


def _ask_about_scales(scores: Array, names: tuple[Hashable, ...]) -> None:
    """Some candidates may be scored in points, and others in fractions."""
    in_fractions = np.fmax.reduce(np.abs(scores)) <= 1
    if not in_fractions.any():
        return
    in_points = 2 * (np.abs(scores) > _MANY_POINTS).sum(axis=0) > (scores == scores).sum(axis=0)
    if in_points.any():
        raise Question(
            f"The scores of {names[in_points.argmax()]!r} pass 1, "
            f"while those of {names[in_fractions.argmax()]!r} do not.",
            Reading("If their units differ, write all the scores alike"),
            Reading("They have one unit, and these are the possible scores", {"score_range": (BLANK, BLANK)}),
        )
