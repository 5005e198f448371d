"""Between the user's scores and merits, which lie in [0, 1] if bounded and are better when higher."""

from dataclasses import dataclass
from typing import TypeVar

from rademacher.arrays import Floats
from rademacher.bounds.method import Side
from rademacher.data.options import Range

Values = TypeVar("Values", float, Floats)


@dataclass(frozen=True)
class Scale:
    lower_is_better: bool
    limits: Range | None

    @property
    def bounded(self) -> bool:
        return self.limits is not None

    @property
    def width(self) -> float:
        return 1.0 if self.limits is None else self.limits[1] - self.limits[0]

    @property
    def step(self) -> float:
        """The change in score for one unit of merit."""
        return -self.width if self.lower_is_better else self.width

    @property
    def pessimistic_side(self) -> Side:
        return "upper" if self.lower_is_better else "lower"

    def merit(self, scores: Values) -> Values:
        return (scores - self._worst) / self.step

    def score(self, merits: Values) -> Values:
        return self._worst + merits * self.step

    @property
    def _worst(self) -> float:
        return 0.0 if self.limits is None else self.limits[self.lower_is_better]


UNIT = Scale(False, (0.0, 1.0))  # on which scores are merits
