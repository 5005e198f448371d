"""Scores that come one at a time, as in long tables, logs and joined files, and the table that they make."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np

from rademacher.arrays import Array, Floats
from rademacher.data.asking import Doubt, Reading
from rademacher.data.blocks import ArrayBlocks, Blocks, KeptBlocks
from rademacher.data.codes import STEP, Codes
from rademacher.data.frame import refuse_if_too_large
from rademacher.data.score_table import ScoreTable
from rademacher.errors import InputError
from rademacher.tables import missing
from rademacher.tables.assembly import Context, Items, assembled
from rademacher.tables.choices import LayoutChoices
from rademacher.tables.pass_at import refuse_early_stops
from rademacher.wording import counted

_CELLS_A_SCORE, _ALWAYS_BUILT = 20, 10_000_000  # a larger table must not be nearly empty


@dataclass
class _Done:
    """What was done to the scores, as a `ScoreTable` records it."""

    notes: tuple[str, ...] = ()
    caveats: tuple[str, ...] = ()
    has_uneven_gaps: bool = False
    n_filled: int = 0


@dataclass(frozen=True, eq=False)
class Records:
    """Record k is the score `values[k]` of `candidates[k]` on `examples[k]`. A repeated pair is averaged."""

    examples: Codes
    candidates: Codes
    values: Blocks  # one column
    context: Context

    def table(self, choices: LayoutChoices, n_jobs: int = 1) -> ScoreTable:
        """Here `choices.candidates` and `choices.exclude` name candidates, not columns."""
        wanted = np.zeros(self.candidates.count, bool)
        wanted[choices.kept(self.candidates.levels.tolist())] = True
        records, used = self, None
        if not wanted.all():
            used = np.flatnonzero(keep := wanted[self.candidates.codes])
            values = KeptBlocks(self.values, keep)
            records = Records(self.examples.take(used), self.candidates.take(used), values, self.context)
        items = records._items(choices, used, n_jobs)
        doubts = [*self.context.doubts, *_unlike_scales(items.table, choices)]
        return assembled(items, replace(self.context, ids=self.examples, doubts=doubts), choices)

    def _items(self, choices: LayoutChoices, used: Array | None, n_jobs: int) -> Items:
        shape, where = (self.examples.count, self.candidates.count), self.context.frame.source.where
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

        census = missing.Census.of(self.values, choices.score_range, place, n_jobs)
        scores, repeats, done = self._placed(census), None, _Done()
        if scores is None:
            scores, counts = self._averaged(census, choices, done)
            repeats = np.where(counts > 0, counts, counts.max()).reshape(shape) if choices.pass_at else None
        scores, first_rows = scores.reshape(shape), self.examples.first_rows
        if choices.gaps == "drop" and (gaps := np.isnan(scores).any(axis=1)).any():
            done.caveats += (missing.dropped_note(int(gaps.sum()), shape[0], "example"),)
            done.has_uneven_gaps |= shape[1] == 1 or not np.isnan(scores[gaps]).all()
            scores, first_rows = scores[~gaps], first_rows[~gaps]
            repeats = None if repeats is None else repeats[~gaps]
        names = tuple(self.candidates.levels.tolist())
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

    def _averaged(self, census: missing.Census, choices: LayoutChoices, done: _Done) -> tuple[Floats, Array]:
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
        if choices.gaps == "drop":
            if n_repeats := int(np.count_nonzero(counts[lost])):
                done.has_uneven_gaps = True
                done.caveats += (
                    f"Dropped {counted(n_repeats, 'repeat')} without a score, and kept the others.",
                )
        else:
            np.add.at(counts, lost, np.int32(1))
            n_missing = len(lost) + int(np.count_nonzero(counts == 0))
            if n_missing and choices.gaps == "worst":
                worst, done.n_filled = census.worst(choices), n_missing
                done.caveats += (missing.filled_note(n_missing, worst),)
            np.add.at(sums, lost, np.nan if worst is None else worst)
        if counts.max() > 1:
            if census.binary and counts.min() < counts.max():
                refuse_early_stops(sums, counts)
            done.notes += (f"Averaged up to {counts.max():,} repeats of each example, so n counts examples.",)
        np.divide(sums, counts, out=sums, where=counts > 0)
        sums[counts == 0] = np.nan if worst is None else worst
        census.check_means(sums, choices, worst)
        return sums, counts


def _unlike_scales(table: ScoreTable, choices: LayoutChoices) -> list[Doubt]:
    """Some candidates scored in points, and others in fractions."""
    if choices.score_range or choices.lower_is_better or table.were_binary:
        return []
    first = np.abs(np.nan_to_num(table.rows.opening()))
    in_points, in_fractions = np.median(first, axis=0) > 1.5, first.max(axis=0) <= 1
    if not (in_points.any() and (in_fractions & (first % 1 > 0).any(axis=0)).any()):
        return []
    large, small = table.names[in_points.argmax()], table.names[in_fractions.argmax()]
    readings = [
        Reading("If their units differ, write all the scores alike"),
        Reading("If they do not, declare the possible scores with --range LOW HIGH (score_range=)"),
    ]
    text = f"The scores of {large!r} pass 1, while those of {small!r} are fractions."
    return [Doubt(text, readings, grave=True)]
