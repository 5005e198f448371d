"""Is this the `evaluate` that gave the recorded scores? Its code cannot tell, so a few cells are scored again.

No score from here enters a bound. The rules and their error rates are in docs/proofs/race.md.
"""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from itertools import chain, cycle, islice, zip_longest
from typing import Any

import numpy as np
from scipy.special import bdtr

from rademacher.errors import InputError
from rademacher.questions.calling import Cell, Evaluator

CELLS, MOST_CALLS = 24, 40  # to score again at a time, and in a whole run
_FEWEST_REPEATS, _ALL_BY_CHANCE, _LASTING_BY_CHANCE, _LEVEL = 12, 5, 3, 0.004
_ROUNDING = 1e-6  # of the largest score


@dataclass
class Rechecks:
    """`repeats` holds second scores from the runs that gave the first, and so shows how much `evaluate` varies."""

    scores: dict[Cell, float] = field(default_factory=dict)  # as recorded, without failures
    repeats: dict[Cell, float] = field(default_factory=dict)
    n_calls: int = 0  # in this run
    n_checked: int = 0
    n_differing: int = 0  # of those checked

    def repeat(
        self,
        evaluator: Evaluator,
        among: Iterable[Cell],
        count: int,
        leader: int,
        write: Callable[[Any], None],
    ) -> None:
        """Score some cells a second time: half of them the leader's, and low and high scores in turn."""
        fresh = [cell for cell in sorted(among) if cell not in self.repeats]
        own, others = ([cell for cell in fresh if (cell[0] == leader) == is_own] for is_own in (True, False))
        cells = _in_turn(self._mixed(own), self._mixed(others))[
            : max(0, min(count, MOST_CALLS - self.n_calls))
        ]
        for cell, score in self._called(evaluator, cells, once=True):
            write({"repeat": cell, "again": score})
            self.repeats[cell] = score

    def has_changed(self, evaluator: Evaluator, *, is_strict: bool = False) -> bool:
        """Whether scores now differ from the record by more than they did by chance.

        With `is_strict`, one lasting difference is enough even where no repeats show what chance does.
        """
        cells = list(self.repeats)[-CELLS:]
        if not (are_repeated := len(cells) >= min(_FEWEST_REPEATS, len(self.scores))):
            cells = _shuffled(self.scores)[:CELLS]
        evaluator.working.update((cell[0], cell) for cell in self.scores)
        now = dict(self._called(evaluator, cells))
        if cells and not now:
            raise InputError("evaluate fails on examples that it scored before. Mend it, and run again.")
        differing = [cell for cell in now if self._distance(cell, now[cell])]
        self.n_checked, self.n_differing = len(now), len(differing)
        if not differing:
            return False
        if are_repeated:
            growth = np.array([self._distance(c, now[c]) - self._distance(c, self.repeats[c]) for c in now])
            if bdtr((growth < 0).sum(), np.count_nonzero(growth), 0.5) <= _LEVEL:
                return True
            if any(self._distance(cell, self.repeats[cell]) for cell in cells):
                return False
            if len(differing) > _ALL_BY_CHANCE and len(cells) == CELLS:
                return True
        elif len(differing) <= _LASTING_BY_CHANCE and not is_strict:
            return False
        again = self._called(evaluator, islice(cycle(differing), MOST_CALLS - CELLS))
        return all(self._distance(cell, score, now[cell]) == 0 for cell, score in again)

    def counts(self) -> dict[str, Any]:
        """The fields of a result."""
        n_varying = sum(bool(self._distance(*each)) for each in self.repeats.items())
        return {
            "n_check_calls": self.n_calls,
            "n_checked": self.n_checked,
            "n_repeats": len(self.repeats) + self.n_checked,
            "n_differing": n_varying + self.n_differing,
        }

    def _called(self, evaluator: Evaluator, cells: Iterable[Cell], **how: bool) -> list[tuple[Cell, float]]:
        if evaluator.has_stopped and how:
            return []
        self.n_calls += len(cells := list(cells))
        return evaluator.scores(cells, "Checking", **how)

    def _distance(self, cell: Cell, score: float, first: float | None = None) -> float:
        first = self.scores[cell] if first is None else first
        return 0.0 if abs(score - first) <= _ROUNDING * max(abs(score), abs(first)) else abs(score - first)

    def _mixed(self, cells: list[Cell]) -> list[Cell]:
        middle = np.mean([self.scores[cell] for cell in cells] or [0])
        cells = _shuffled(cells)
        return _in_turn(
            *([c for c in cells if (self.scores[c] < middle) == low][:CELLS] for low in (True, False))
        )


def _shuffled(cells: Iterable[Cell]) -> list[Cell]:
    cells = sorted(cells)
    return [cells[k] for k in np.random.default_rng(len(cells)).permutation(len(cells))]


def _in_turn(*lists: list[Cell]) -> list[Cell]:
    return list(filter(None, chain.from_iterable(zip_longest(*lists))))
