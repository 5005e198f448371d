"""A table in which a cell depends only on its row's 0/1 label and on a 0/1 prediction, held as bits."""

from functools import cached_property

import numpy as np

from rademacher.arrays import Array, Booleans, Floats, Integers, Words
from rademacher.data.blocks import ArrayBlocks
from rademacher.signs import Signs
from rademacher.sums.base import SignedTable
from rademacher.sums.binary import BinaryTable
from rademacher.sums.real import RealTable


class TwoLabelTable(SignedTable):
    """`effects[label, prediction]` is each column's residual. The negatives take the first signs of a draw."""

    binary = False

    def __init__(
        self, labels: Booleans, parts: tuple[BinaryTable, BinaryTable], means: Floats, effects: Floats
    ) -> None:
        self.n = len(labels)
        self.means = means
        self._labels = labels
        self._parts = parts
        self._effects = effects
        self._slopes = effects[:, 1] - effects[:, 0]
        self._centres = effects[:, 0] + self._slopes * [part.means for part in parts]
        self.spreads = sum(
            (part.n * centre**2 + slope**2 * part.spreads for part, centre, slope in self._each_label()),
            start=np.zeros(len(means)),
        )
        self.lowest, self.highest = float((means + effects).min()), float((means + effects).max())
        self.uses_blas, self.batch_draws = any(part.uses_blas for part in parts), parts[0].batch_draws
        self.seconds_per_draw = sum(part.seconds_per_draw for part in parts)

    def _each_label(self) -> list[tuple[BinaryTable, Floats, Floats]]:
        return list(zip(self._parts, self._centres, self._slopes, strict=True))

    def sign_sums(self, signs: Signs) -> tuple[Array, Floats]:
        total = np.zeros((len(self.means), signs.count), np.float32)
        balances = np.zeros(signs.count)
        first = 0
        for part, centre, slope in self._each_label():
            sums, balance = part.sign_sums(_Rows(signs, first, part.n))
            sums *= slope[:, None].astype(np.float32)
            total += sums
            total += np.multiply.outer(centre.astype(np.float32), balance.astype(np.float32))
            balances, first = balances + balance, first + part.n
        return total, balances

    def difference_spreads(self, firsts: Integers, seconds: Integers) -> Floats:
        products = np.zeros((len(firsts), len(seconds)))
        for part, centre, slope in self._each_label():
            shared = (
                part.spreads[firsts, None] + part.spreads[seconds] - part.difference_spreads(firsts, seconds)
            ) / 2
            products += (
                part.n * np.outer(centre[firsts], centre[seconds])
                + np.outer(slope[firsts], slope[seconds]) * shared
            )
        return np.maximum(self.spreads[firsts, None] + self.spreads[seconds] - 2 * products, 0)

    def columns(self, chosen: Integers) -> Floats:
        cells = np.empty((self.n, len(chosen)))
        for label, part in enumerate(self._parts):
            cells[self._labels == label] = self._effects[label, 0, chosen] + self._slopes[
                label, chosen
            ] * part.columns(chosen)
        return cells + self.means[chosen]

    @cached_property
    def _dense(self) -> RealTable:
        cells = ArrayBlocks(self.columns(np.arange(len(self.means))))
        return RealTable(cells, self.means, self.spreads, (self.lowest, self.highest))

    def square_sums(self, signs: Signs, scales: Floats, reference: int | None) -> Array:
        raise NotImplementedError("only unbounded scores need half samples")

    def unit_totals(self, units: Integers, count: int) -> Floats:
        return self._dense.unit_totals(units, count)


class _Rows(Signs):
    def __init__(self, signs: Signs, first: int, n: int) -> None:
        self.n, self.count, self._signs, self._first = n, signs.count, signs, first

    def words(self, start: int = 0, stop: int | None = None) -> Words:
        return self._signs.words(self._first + start, self._first + (self.n if stop is None else stop))
