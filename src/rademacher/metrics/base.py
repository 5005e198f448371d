"""A metric as a value: what it takes, which way is better, and how it is computed."""

from collections.abc import Callable
from dataclasses import dataclass
from math import sqrt
from typing import Literal

from rademacher.arrays import Array, Floats
from rademacher.data.options import Range
from rademacher.evidence.measured import Measured, unseen_weight

# "labels" are codes from 0. With "yes or no", "rankings" and "probabilities", the truth is True on the positives.
# With "chances", a guess is a row of a matrix that has one for every label. "scores" need no truth.
Takes = Literal[
    "labels", "yes or no", "rankings", "probabilities", "chances", "numbers", "scores", "anything"
]


@dataclass(frozen=True)
class Predictions:
    truth: Array  # (n,)
    guesses: Array  # (n, candidates)
    score_range: Range | None = None  # as the user declared it
    seed: int = 0
    n_jobs: int = 1
    groups: Array | None = None  # numbers from 0, if related rows must be left out together
    weights: Floats | None = None  # above 0, with a mean of 1

    @property
    def unseen_weight(self) -> float:
        return 1.0 if self.weights is None else unseen_weight(self.weights)

    def weighted(self, cells: Array) -> Array:
        """Each row of `cells` times its weight."""
        return cells if self.weights is None else (cells.T * self.weights).T


def share_of_a_row(n_labels: int) -> float:
    """How much of a worst row to add for each label. Many labels do not all have one that did not show."""
    return min(1.0, 2 / sqrt(n_labels))


@dataclass(frozen=True, kw_only=True)
class Metric:
    """It has `by_row` if it is a mean over rows, and `measure` if not."""

    name: str
    title: str  # in a sentence
    takes: Takes
    lower_is_better: bool | None = False  # None leaves it to the user
    limits: Range | None = None
    takes_range: bool = False  # of its cells, which the user may declare
    by_row: Callable[[Array, Array], Floats] | None = None  # from an (n, 1) truth and the guesses
    measure: Callable[[Predictions], Measured] | None = None
    trivial: Callable[[Array], float] | None = None  # from the truth: the score of a constant prediction
    acts_as_loss: Callable[[Array, Array], bool] | None = None  # from the truth and the guesses

    @property
    def judges_labels(self) -> bool:
        return self.takes in ("labels", "yes or no")
