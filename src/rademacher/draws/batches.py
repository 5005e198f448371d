"""Run a function over sign draws in batches, on threads, with progress."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Protocol

import numpy as np

from rademacher.arrays import Array
from rademacher.draws.sources import DrawnSigns, EnumeratedSigns, RandomSigns
from rademacher.machine.cost import refuse_if_too_long
from rademacher.machine.progress import Progress
from rademacher.machine.threads import map_in_order
from rademacher.signs import LANES, words_for

_SECONDS_WORTH_A_THREAD = 0.003
_SECONDS_A_BATCH = 1.0  # Ctrl-C waits for the running batches


class Workload(Protocol):
    """What batching needs to know; every `classes.base.Family` provides it."""

    n: int
    batch_draws: int
    seconds_per_draw: float
    uses_blas: bool


@dataclass(frozen=True)
class Draws:
    """`count` random sign vectors from `seed`, or with `seed=None` the first `count` of all 2ⁿ."""

    count: int
    seed: int | None
    n_jobs: int = 1

    def run(self, function: Callable[[DrawnSigns], Array], workload: Workload) -> Array:
        """Apply `function` to each batch and join the answers, whose first axis runs over the draws."""
        seconds = workload.seconds_per_draw * self.count
        threads = 1 if workload.uses_blas or seconds < _SECONDS_WORTH_A_THREAD else self.n_jobs
        refuse_if_too_long(
            seconds / threads,
            f"{self.count:,} sign draws on {workload.n:,} rows",
            "Ask for fewer draws, or use fewer rows or columns.",
        )
        batches = self._batches(workload, threads)
        answers = []
        with Progress("Sign draws", self.count) as progress:
            for answer in map_in_order(function, batches, threads):
                answers.append(answer)
                progress.advance(len(answer))
        return np.concatenate(answers)

    def _batches(self, workload: Workload, threads: int) -> list[DrawnSigns]:
        most = workload.batch_draws
        if not workload.uses_blas:  # a BLAS batch is a loop in the calling thread, which hears Ctrl-C
            most = min(most, int(_SECONDS_A_BATCH / max(workload.seconds_per_draw, 1e-9)))
        words = words_for(self.count)
        rounds = -(-words // (max(1, most // LANES) * threads))
        size = LANES * -(-words // (rounds * threads))
        if LANES < size < most - LANES:
            size += size % (2 * LANES)  # the bit engine takes words in pairs
        spans = [(first, min(size, self.count - first)) for first in range(0, self.count, size)]
        if self.seed is None:
            return [EnumeratedSigns(workload.n, *span) for span in spans]
        return [RandomSigns(workload.n, *span, self.seed) for span in spans]
