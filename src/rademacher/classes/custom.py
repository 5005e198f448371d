"""A user's own class, known only through an optimiser."""

import time
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from rademacher.arrays import Floats, Integers
from rademacher.classes.base import FunctionClass
from rademacher.classes.outputs import checked_output, read_only
from rademacher.data.features import Features
from rademacher.data.options import declared_range
from rademacher.errors import InputError
from rademacher.signs import Family, Signs

Optimiser = Callable[[Floats, Integers], Any]

_WARM_UP_SECONDS = 0.01  # a first call that is slower may have been importing or compiling


class Custom(FunctionClass):
    """`optimiser(X, signs)` returns the n values of the member that best matches n signs of −1 and +1.

    `exact` promises that it always finds the greatest Σ signs·values; otherwise results are diagnostic.
    `binary` says that members give −1 and +1, 0 and 1, or Booleans, all of which count as ±1.
    """

    timed = True

    def __init__(
        self,
        optimiser: Optimiser,
        *,
        exact: bool = False,
        binary: bool = False,
        value_range: Sequence[float] | None = None,
        name: str = "your functions",
    ) -> None:
        if not callable(optimiser):
            raise InputError(
                "Custom takes a function optimiser(X, signs) that returns the best member's values."
            )
        if not isinstance(exact, bool):
            raise InputError(f"exact must be True or False; got {exact!r}.")
        self.optimiser, self.exact, self.binary, self._name = optimiser, exact, binary, name
        self.value_range = (-1.0, 1.0) if binary else declared_range(value_range, "value_range")

    @property
    def name(self) -> str:
        return self._name

    def __repr__(self) -> str:
        return f"<Custom: {self.name}>"

    def on(self, features: Features) -> Family:
        return _Optimised(self, features)


class _Optimised(Family):
    uses_blas = True  # which keeps the user's code in the calling thread
    batch_draws = 64

    def __init__(self, kind: Custom, features: Features) -> None:
        self._kind, self._values = kind, read_only(features.values)
        self.n, self.exact = features.n, kind.exact
        self.seconds_per_draw = self._timed_call()
        if self.seconds_per_draw > _WARM_UP_SECONDS:
            self.seconds_per_draw = self._timed_call()

    def best_sums(self, signs: Signs) -> Floats:
        return np.array([self._best_sum(vector.astype(np.int64)) for vector in signs.dense().T])

    def _best_sum(self, vector: Integers) -> float:
        output = self._kind.optimiser(self._values, vector.copy())
        limits = self._kind.value_range
        return float(
            vector @ checked_output(output, self.n, "The optimiser", limits, binary=self._kind.binary)
        )

    def _timed_call(self) -> float:
        started = time.perf_counter()
        self._best_sum(np.resize([1, -1], self.n))
        return time.perf_counter() - started
