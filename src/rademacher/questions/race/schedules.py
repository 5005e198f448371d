"""Which cells to score next, for each target. All scores here are merits: in [0, 1], and better when higher."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from math import sqrt

import numpy as np

from rademacher.arrays import Booleans, Floats, Integers
from rademacher.bounds import duels, racing
from rademacher.questions.race.predictor import Column, Predictor

_FIRST_TOLERANCE = 0.16
_TIE = 1e-9  # rows: totals that differ by less are equal but for rounding
_FEWEST, _GROWTH = 4, 8  # a block has at least so many draws, and an eighth of those before it
_AHEAD = 0.1  # a rival's further draws wait once so many are in flight, as a share of its scores so far


@dataclass(frozen=True)
class Block:
    """Each of these candidates on each of these rows. Its calls go out row by row."""

    candidates: Integers
    rows: Integers
    odds: racing.Odds | None = None

    def cells(self) -> list[tuple[int, int]]:
        return [(candidate, row) for row in self.rows.tolist() for candidate in self.candidates.tolist()]


@dataclass(frozen=True)
class Standing:
    winner: int
    rows: Integers  # that the winner was scored on
    scores: Floats  # on those rows
    score: float
    gap: float
    could_be_best: Booleans
    order: Integers  # the strongest first
    highs: Floats | None = None  # a ceiling for each candidate, if the target is the table
    floor: float | None = None  # for the winner on new data, if that is the target


class TableSchedule:
    """Score a champion on every row, and each rival until its ceiling falls below the champion's total."""

    def __init__(
        self,
        n: int,
        count: int,
        delta: float,
        epsilon: float,
        batch: int = 1,
        known: Mapping[int, Column] | None = None,
        history: Sequence[Column] = (),
    ) -> None:
        self._n, self._epsilon, self._predictor = n, epsilon, Predictor(n, count, history)
        # A block costs O(n) to draw, so the smallest grows with n.
        self._batch, self._fewest = batch, max(_FEWEST, int(sqrt(n) / 5), min(batch, n // 32))
        self._ceilings = [racing.init(n, delta)] * count
        self._rows, self._scores = [np.empty(0, np.int64)] * count, [np.empty(0)] * count
        self._totals, self._uppers = np.zeros(count), np.full(count, float(n))
        self._hopes, self._likely = np.full(count, np.inf), np.zeros(count)  # a high mean, and a low total
        self._given = np.zeros(count, int)
        for k, (rows, scores) in (known or {}).items():
            ceiling = self._ceilings[k] = racing.init(n - len(rows), delta, float(scores.sum()))
            self._rows[k], self._scores[k], self._given[k] = rows, scores, len(rows)
            self._totals[k], self._uppers[k] = ceiling.total, ceiling.upper
        self._drawn, self._absorbed = self._given.copy(), self._given.copy()

    def plan(self, rng: np.random.Generator) -> Block | None:
        if (candidate := self._next()) is None:
            return None
        left = np.delete(np.arange(self._n), self._rows[candidate])
        drawn_before = int(self._drawn[candidate] - self._given[candidate])
        size = max(self._fewest, drawn_before // _GROWTH, min(self._batch, drawn_before // 3))
        size -= size % self._batch if size > self._batch else 0
        drawn, odds = racing.draw(*self._predictor.guess(candidate, left), min(size, len(left)), rng)
        return Block(np.array([candidate]), left[drawn], odds)

    def _next(self) -> int | None:
        """Rivals that are far from settled come first, and of those, the most hopeful."""
        leads = (self._uppers - self._totals.max()) / self._n
        leads[self._totals.argmax()] = np.inf
        is_open = (self._drawn < self._n) & (leads > self._epsilon)
        if (ahead := self._drawn - self._absorbed).any():
            is_open &= self._are_needed(ahead)
        if not is_open.any():
            return None
        is_idle = is_open & (ahead == 0)
        if not is_idle.any():  # more calls are wanted in flight than there are candidates
            return int(np.where(is_open, ahead, self._n).argmin())
        tolerance, widest = _FIRST_TOLERANCE, leads[is_idle].max()
        while tolerance >= widest:
            tolerance /= 2
        return int(np.where(is_idle & (leads > tolerance), self._hopes, -np.inf).argmax())

    def _are_needed(self, ahead: Integers) -> Booleans:
        """Whose further draws will be needed whatever the calls in flight return, as far as can be told.

        The favourite has to meet every row. A rival waits while it is below what the favourite is likely to reach.
        """
        seen, favourite = self._absorbed - self._given, self._likely.argmax()
        is_needed = (ahead <= _AHEAD * seen) & (
            self._uppers > self._likely[favourite] + self._epsilon * self._n
        )
        is_needed[favourite] = len(ahead) == 1 or 2 * ahead[favourite] <= seen[favourite]
        return is_needed

    def commit(self, block: Block) -> None:
        (candidate,) = block.candidates
        rows = np.concatenate([self._rows[candidate], block.rows])
        if block.odds is None or len(np.unique(rows)) < len(rows):
            raise ValueError("not a draw without replacement")
        self._rows[candidate], self._drawn[candidate] = rows, len(rows)

    def absorb(self, block: Block, scores: Floats) -> None:
        """`scores` is (rows, candidates), for the first rows of the block."""
        assert block.odds is not None
        (candidate,), scores = block.candidates, scores[:, 0]
        ceiling = self._ceilings[candidate] = racing.update(self._ceilings[candidate], block.odds, scores)
        self._predictor.learn(candidate, block.rows[: len(scores)], scores)
        self._scores[candidate] = np.concatenate([self._scores[candidate], scores])
        self._totals[candidate], self._uppers[candidate] = ceiling.total, ceiling.upper
        self._absorbed[candidate], count = len(self._scores[candidate]), len(ceiling.estimates)
        means = ceiling.estimates / self._n
        mean, error = means.mean(), sqrt(means.var() * count + 0.25) / count
        self._hopes[candidate] = mean + error
        self._likely[candidate] = min(max((mean - error) * self._n, ceiling.total), ceiling.upper)

    def running(self) -> Booleans:
        return self._uppers >= self._totals.max() - _TIE

    def standing(self) -> Standing:
        winner, n = int(self._totals.argmax()), self._n
        ceiling, scores = self._ceilings[winner], self._scores[winner]
        estimate = (
            ceiling.estimates.mean() if len(ceiling.estimates) else ceiling.total + ceiling.n / 2
        )  # rows are drawn unevenly
        lead = np.delete(self._uppers, winner).max(initial=0) - ceiling.total
        return Standing(
            winner=winner,
            rows=self._rows[winner][: len(scores)],
            scores=scores,
            score=float(np.clip(estimate, ceiling.total, ceiling.upper)) / n,
            gap=max(0.0, float(lead)) / n,
            could_be_best=self.running(),
            order=np.lexsort((-self._absorbed, ~self.running(), np.arange(len(self._uppers)) != winner)),
            highs=self._uppers / n,
        )


class PopulationSchedule:
    """Score all survivors on the same rows, in a random order."""

    def __init__(self, order: Integers, count: int, delta: float, epsilon: float, batch: int = 1) -> None:
        self._left, self._epsilon, self._fewest = order, epsilon, min(batch, 1 + len(order) // 32)
        self._rows, self._lasted = np.empty(0, np.int64), np.zeros(count, int)
        self._duels = duels.init(len(order), count, delta)

    def plan(self, rng: np.random.Generator) -> Block | None:
        is_settled = len(self._duels.scores) and duels.is_within(self._duels, self._epsilon)
        if is_settled or not len(self._left):
            return None
        return Block(self._duels.alive, self._left[: max(self._fewest, 1 + len(self._rows) // 16)])

    def commit(self, block: Block) -> None:
        left = self._left[~np.isin(self._left, block.rows)]
        if len(left) + len(block.rows) != len(self._left):
            raise ValueError("not a draw without replacement")
        self._left, self._rows = left, np.concatenate([self._rows, block.rows])

    def absorb(self, block: Block, scores: Floats) -> None:
        self._lasted[self._duels.alive] += len(scores)
        self._duels = duels.update(
            self._duels, scores[:, np.searchsorted(block.candidates, self._duels.alive)]
        )

    def running(self) -> Booleans:
        return np.isin(np.arange(len(self._lasted)), self._duels.alive)

    def standing(self) -> Standing:
        state, totals = self._duels, np.full(len(self._lasted), -1.0)
        scores, totals[state.alive] = state.scores[:, state.leader], state.scores.sum(axis=0)
        return Standing(
            winner=int(state.alive[state.leader]),
            rows=self._rows[: len(scores)],
            scores=scores,
            score=float(scores.mean()) if len(scores) else 0.5,
            gap=duels.gap(state),
            could_be_best=self.running(),
            order=np.lexsort((-self._lasted, -totals)),
            floor=duels.floor(state),
        )
