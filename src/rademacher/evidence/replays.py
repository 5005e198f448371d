"""Replays of a table of 0/1 scores, for the winner's bound."""

from math import sqrt
from zlib import crc32

import numpy as np

from rademacher.arrays import Array, Booleans, Floats, Integers, Words
from rademacher.bounds.replay import leaders, replay_lower, replay_rows, shares
from rademacher.evidence.base import Budget
from rademacher.machine.compiling import worth_compiling
from rademacher.signs import words_for
from rademacher.sums.binary import BinaryTable
from rademacher.sums.subsets import random_subsets

_CELLS_A_STEP = 2**18  # replays times candidates or words
_FEW_CANDIDATES = 10  # so few are quicker to count one by one than with a kernel


def replay_floor(table: BinaryTable, errors: Floats, ones_are_errors: bool, budget: Budget) -> float:
    """One floor for all the columns with the fewest `errors`."""
    order, n = table.order_by_content(), table.n
    errors = errors[order]
    tied = {table.bits(order[[k]]).tobytes(): int(k) for k in np.flatnonzero(errors == errors.min())}
    size, floors = _batch_size(len(tied) * len(errors) * words_for(n), budget.n_draws), []
    for bits, own in tied.items():
        # The proof averages over seeds, so no one seed may serve every table.
        rng = np.random.default_rng([budget.seed, crc32(errors.tobytes(), crc32(bits))])
        replays = Replays(table, order, own, ones_are_errors, rng)
        floors.append(replay_lower(errors, n, budget.delta, len(tied), size, replays, rng))
    return min(floors)


def _batch_size(work: int, n_draws: int) -> int:
    """More rows make each replay dearer, and its share steadier."""
    wanted = max(512, min(4096, 2 * n_draws, 12_000_000 // work))
    return min(wanted, max(128, 2**32 // work))


class Replays:
    """Those of the column `order[own]`. Candidates are numbered by their place in `order`."""

    def __init__(
        self, table: BinaryTable, order: Integers, own: int, ones_are_errors: bool, rng: np.random.Generator
    ) -> None:
        self._table, self._order, self._own, self._rng = table, order, own, rng
        self._ones_are_errors = ones_are_errors
        fails = table.columns(order[[own]])[:, 0] == ones_are_errors
        self._successes, self._failures = rng.permutation(np.flatnonzero(~fails)), np.flatnonzero(fails)

    def __call__(self, pile: int, taken: Integers, contenders: Booleans) -> Floats:
        step = max(1, _CELLS_A_STEP // max(len(self._order), words_for(self._table.n)) // 128) * 128
        parts = (taken[first : first + step] for first in range(0, len(taken), step))
        return np.concatenate([self._shares(pile, part, contenders) for part in parts])

    def _shares(self, pile: int, taken: Integers, contenders: Booleans) -> Floats:
        table, order, h = self._table, self._order, replay_rows(self._table.n)
        failed = np.minimum(h - taken, len(self._failures))
        seconds, subsets = 4e-4 + 5e-8 * len(taken) * sqrt(table.n), random_subsets
        if worth_compiling("replays", seconds, seconds):
            from rademacher.evidence.replay_kernel import compiled_subsets

            subsets = compiled_subsets
        rows = subsets(table.n, (self._successes[:pile], self._failures), (taken, failed), self._rng)
        ones = self._ones_on(rows)
        errors = ones if self._ones_are_errors else (taken + failed).astype(np.int32)[:, None] - ones
        leading = leaders(errors, self._rng)
        rows &= table.bits(order[leading])
        both = self._ones_on(rows)
        differing = ones + np.take_along_axis(ones, leading[:, None], axis=1) - 2 * both
        return shares(errors, differing, h, self._own, h - taken - failed, contenders)

    def _ones_on(self, subsets: Words) -> Array:
        """As (subsets, candidates)."""
        if len(self._order) > (len(subsets) // 8 if self._table.uses_blas else _FEW_CANDIDATES):
            return self._table.counts_on(subsets).T.take(self._order, axis=1)
        words, columns = np.ascontiguousarray(subsets.T), self._table.bits(self._order)[:, :, None]
        return np.stack(
            [np.bitwise_count(words & bits).sum(axis=0, dtype=np.int32) for bits in columns], axis=1
        )
