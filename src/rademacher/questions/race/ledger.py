"""The draws and scores of a race, in an order that does not depend on which call returns first."""

from collections import deque
from collections.abc import Mapping
from copy import deepcopy
from dataclasses import dataclass
from typing import Any

import numpy as np

from rademacher.arrays import Floats
from rademacher.bounds.racing import Odds
from rademacher.questions.calling import Cell
from rademacher.questions.race.schedules import Block, PopulationSchedule, Standing, TableSchedule


def stream(seed: int, number: int) -> np.random.Generator:
    """Unrelated to `default_rng(seed)`, which may have made the user's data."""
    return np.random.default_rng(np.random.SeedSequence(seed, spawn_key=(0x7ACE, number)))


@dataclass
class _Open:
    block: Block
    scores: Floats  # NaN until told
    missing: int
    paid: int = 0


class RaceLedger:
    """Blocks are absorbed in the order drawn, and only when no more can be drawn without their scores.

    So the race is a function of the seed, the scores and `window`, the most cells drawn ahead.
    """

    def __init__(
        self, schedule: TableSchedule | PopulationSchedule, count: int, seed: int, window: int
    ) -> None:
        self.schedule, self._seed, self._window = schedule, seed, window
        self._open: deque[_Open] = deque()
        self._blocks_absorbed = self._cells_absorbed = self._ahead = 0
        self.awaited: dict[Cell, tuple[_Open, int]] = {}  # in the order drawn
        self.counts, self.evaluations = [0] * count, 0
        self.history = [(0, count)]  # evaluations, and candidates in the running

    def next_draw(self) -> dict[str, Any] | None:
        """The journal entry of the next block, or None if there is none until more scores come."""
        while True:
            if self._ahead < self._window:
                number = self._blocks_absorbed + len(self._open)
                if block := self.schedule.plan(stream(self._seed, 1 + number)):
                    odds = block.odds._asdict() if block.odds else {}
                    arrays = {"candidates": block.candidates, "rows": block.rows, **odds}
                    lists = {key: array.tolist() for key, array in arrays.items()}
                    return {"draw": number, "after": self._blocks_absorbed, **lists}
            if not self._open or self._open[0].missing:
                return None
            self._absorb()

    def enter(self, draw: Mapping[str, Any]) -> list[Cell]:
        """Take a draw, new or from the journal."""
        while self._blocks_absorbed < draw["after"] and not self._open[0].missing:
            self._absorb()
        if (draw["after"], draw["draw"]) != (self._blocks_absorbed, self._blocks_absorbed + len(self._open)):
            raise ValueError("a draw out of order")
        odds = Odds(*(np.array(draw[key], float) for key in Odds._fields)) if "chance" in draw else None
        block = Block(np.array(draw["candidates"], np.int64), np.array(draw["rows"], np.int64), odds)
        self.schedule.commit(block)
        cells = block.cells()
        self._open.append(waiting := _Open(block, np.full(len(cells), np.nan), len(cells)))
        self.awaited.update((cell, (waiting, k)) for k, cell in enumerate(cells))
        self._ahead += len(cells)
        return cells

    def record(self, cell: Cell, merit: float, *, is_paid: bool = True) -> None:
        waiting, position = self.awaited.pop(cell)
        waiting.scores[position] = merit
        waiting.missing -= 1
        waiting.paid += is_paid
        self.counts[cell[0]] += is_paid
        self.evaluations += is_paid

    def standing(self) -> Standing:
        """With the scores of unfinished blocks, up to each candidate's first gap: quick calls are no fair sample."""
        schedule, stalled = deepcopy(self.schedule) if self._open else self.schedule, set[int]()
        for waiting in self._open:
            members = waiting.block.candidates.tolist()
            scores = waiting.scores.reshape(-1, len(members))
            whole = int(np.isnan(scores).any(axis=1).argmax()) if waiting.missing else len(scores)
            if whole and stalled.isdisjoint(members):
                schedule.absorb(waiting.block, scores[:whole])
            if waiting.missing:
                stalled.update(members)
        return schedule.standing()

    def _absorb(self) -> None:
        waiting = self._open.popleft()
        self.schedule.absorb(waiting.block, waiting.scores.reshape(len(waiting.block.rows), -1))
        self._blocks_absorbed += 1
        self._cells_absorbed += waiting.paid
        self._ahead -= len(waiting.scores)
        if (running := int(self.schedule.running().sum())) != self.history[-1][1]:
            self.history.append((self._cells_absorbed, running))
