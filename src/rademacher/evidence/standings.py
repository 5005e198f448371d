"""Candidates in order of merit."""

from functools import cached_property

import numpy as np

from rademacher.arrays import Floats, Integers


class Standings:
    gaps: Floats  # how far each is behind the best; exactly 0 for a tie

    @property
    def width(self) -> int:
        return len(self.gaps)

    @cached_property
    def ranking(self) -> Integers:
        return np.argsort(self.gaps, kind="stable")

    @property
    def winner(self) -> int:
        return int(self.ranking[0])

    @cached_property
    def co_winners(self) -> Integers:
        return np.flatnonzero(self.gaps == 0)
