"""The slice of each shape whose losses stand out the most."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from rademacher.arrays import Array, Booleans, Floats, Integers
from rademacher.classes.slices.space import NO_AXIS, SMALLER_SEARCH, Slice, SliceSpace
from rademacher.errors import InputError
from rademacher.machine.cost import refuse_if_too_long
from rademacher.machine.progress import Progress
from rademacher.machine.threads import map_in_order

MAX_ROWS = 2**26 - 1  # leaves 10 bits for a loss
NO_EVIDENCE = -4.0
_BUCKET_RATIO = 1.01
_SECONDS_A_STEP = 1e-9  # a row or a cell; a slice takes three
_SECONDS_A_TASK = 0.1
_SECONDS_WORTH_A_THREAD = 0.002
_USUAL_SCANS = 2


@dataclass(frozen=True, eq=False)
class Scan:
    """Evidence is the log likelihood ratio of a slice against the rest, less the slice's price."""

    shapes: Array  # those with any evidence, the most first
    evidence: Floats
    options: Array
    searched: int
    most_loss: Floats  # for each bucket of sizes, at least the largest total loss; -1 if it has no slice
    highest_price: Floats

    def slices(self) -> Iterator[tuple[Slice, float]]:
        for shape, options, evidence in zip(self.shapes, self.options, self.evidence, strict=True):
            pairs = zip(shape.tolist(), options.tolist(), strict=True)
            yield tuple(pair for pair in pairs if pair[0] != NO_AXIS), float(evidence)

    @property
    def best(self) -> float:
        return float(self.evidence.max(initial=NO_EVIDENCE))


class Scanner:
    """Scans a space for losses in [0, 1], which it rounds up to a fine grid."""

    def __init__(self, space: SliceSpace, losses: Floats, n_jobs: int) -> None:
        if space.n > MAX_ROWS:
            raise InputError(f"{space.size} passes the limit of {MAX_ROWS:,} rows. Use a random sample.")
        self.space, self.n_jobs = space, n_jobs
        self.seconds = _SECONDS_A_STEP * (space.n_shapes * space.n + 3 * (space.n_cells + space.n_slices))
        refuse_if_too_long(_USUAL_SCANS * self.seconds / n_jobs, space.size, SMALLER_SEARCH)
        self._shift = space.n.bit_length()
        self._unit = 2.0 ** -min(62 - 2 * self._shift, 52 - self._shift)
        steps = np.ceil(losses / self._unit)
        self._losses = steps * self._unit
        self._values = steps.astype(np.int64) << self._shift | 1
        self._bins = np.array([column.bins for column in space.columns])
        self.round_sizes = _round_sizes(space.grid.min_size, space.n)
        growing = np.ceil(_BUCKET_RATIO ** np.arange(np.log(space.n) / np.log(_BUCKET_RATIO)))
        self.bucket_sizes = np.union1d(growing.astype(np.int64), [0, *self.round_sizes])  # the least of each
        spans = np.diff(self.bucket_sizes, append=space.n + 1)
        self._bucket_of = np.repeat(np.arange(len(spans), dtype=np.uint16), spans)
        options = [option for axis in space.axes for option in axis.options]
        self._axes = (
            space.axis_columns,
            space.bin_counts[space.axis_columns] + 1,
            np.cumsum([0] + [len(axis.options) for axis in space.axes]),
            np.array([option.low for option in options], np.uint8),
            np.array([option.high for option in options], np.uint8),
            np.array([option.price for option in options], np.float64),
        )
        self._all_rates = self._rates(self._losses)

    def scan(self, shapes: Array, rows: Booleans | None = None) -> Scan:
        """Compare each slice with the rest, among `rows` alone."""
        if rows is None:
            return self._run(shapes, self._bins, self._values, self._all_rates, self.n_jobs)
        bins = np.compress(rows, self._bins, axis=1)
        return self._run(shapes, bins, self._values[rows], self._rates(self._losses[rows]), self.n_jobs)

    def best_after(self, order: Integers) -> float:
        """The most evidence of any slice once the losses are reordered."""
        return self._run(self.space.shapes, self._bins, self._values[order], self._all_rates, 1).best

    def evidence(self, chosen: Slice, rows: Booleans) -> float:
        """That of one slice, whose rows these are, among all rows."""
        from rademacher.classes.slices.kernels import likelihood_ratio

        n, total, dispersion = self._all_rates[:3]
        size, loss = float(np.count_nonzero(rows)), float(self._losses[rows].sum())
        if loss * n <= total * size:
            return NO_EVIDENCE
        return likelihood_ratio(size, loss, n, total) / dispersion - self.space.price(chosen)

    def _rates(self, losses: Floats) -> tuple[float, float, float, float, int, int]:
        """Dispersion is the variance as a share of a coin's; it is 1 for 0/1 losses."""
        n, total = max(len(losses), 1), float(losses.sum())
        varied = len(losses) and losses.min() < losses.max()
        dispersion = float(losses.var()) / (total / n * (1 - total / n)) if varied else 1.0
        return float(n), total, dispersion, self._unit, self._shift, self.space.grid.min_size

    def _run(self, shapes: Array, bins: Array, values: Integers, rates: tuple, n_jobs: int) -> Scan:
        from rademacher.classes.slices.kernels import scan_shapes

        prices = self.space.shape_prices[self.space.conditions_in(shapes)]
        evidence, options = np.full(len(shapes), NO_EVIDENCE), np.zeros(shapes.shape, np.int32)
        seconds = self.seconds * len(shapes) / max(self.space.n_shapes, 1)
        threads = n_jobs if seconds > _SECONDS_WORTH_A_THREAD else 1
        step = max(1, len(shapes) // max(int(seconds / _SECONDS_A_TASK), 3 * threads - 2))

        def work(first: int) -> tuple[int, Floats]:
            part, extremes = slice(first, first + step), np.full((2, len(self.bucket_sizes)), -1.0)
            seen = (self._bucket_of, extremes[0], extremes[1])
            arguments = (shapes[part], prices[part], self._axes, rates, seen, evidence[part], options[part])
            return scan_shapes(bins, values, *arguments), extremes

        searched, extremes = 0, np.full((2, len(self.bucket_sizes)), -1.0)
        with Progress("Slices", len(shapes)) as progress:
            for count, found in map_in_order(work, range(0, len(shapes), step), threads):
                searched += count
                np.maximum(extremes, found, out=extremes)
                progress.advance(step)
        kept = np.flatnonzero(evidence > NO_EVIDENCE)
        kept = kept[np.argsort(-evidence[kept], kind="stable")]
        return Scan(shapes[kept], evidence[kept], options[kept], searched, *extremes)


def _round_sizes(least: int, n: int) -> list[int]:
    sizes = [least, *(digit * 10**power for power in range(8) for digit in (1, 2, 5))]
    return sorted({size for size in sizes if least <= size <= n})
