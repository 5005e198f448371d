"""Linear functions whose weights lie in a ball."""

import math
from abc import abstractmethod
from dataclasses import KW_ONLY, dataclass
from numbers import Real
from typing import Any

import numpy as np

from rademacher.arrays import Floats
from rademacher.classes import means
from rademacher.classes.base import FunctionClass
from rademacher.data.features import Features
from rademacher.errors import InputError
from rademacher.signs import Family, Signs
from rademacher.sums.products import ROWS_A_BLOCK, set_signed_sums, working_type, workload


def positive_number(value: Any, name: str) -> None:
    if isinstance(value, bool) or not isinstance(value, Real) or not 0 < float(value) < math.inf:
        raise InputError(f"{name} must be a positive number; got {value!r}.")


class Euclidean(Family):
    """A family whose best sum is `scale`·√Q, for a quadratic form Q in the signs."""

    uses_blas = True
    scale: float

    @abstractmethod
    def forms(self, signs: Signs) -> tuple[Floats, float]:
        """Q for each sign vector, and its mean over all of them."""

    def best_sums(self, signs: Signs) -> Floats:
        return self.scale * np.sqrt(self.forms(signs)[0])

    def steadied_best_sums(self, signs: Signs) -> Floats:
        forms, mean = self.forms(signs)
        tangent = (forms - mean) / (2 * math.sqrt(mean)) if mean else 0
        return self.scale * (np.sqrt(forms) - tangent)


class _Linear(Family):
    """The features, scaled into [−1, 1] so that single precision cannot overflow."""

    def __init__(self, values: Floats, radius: float) -> None:
        self.n, d = values.shape
        largest = float(max(values.max(), -values.min())) or 1.0
        self.scale = radius * largest
        self._values = np.divide(values, largest, out=np.empty(values.shape, working_type(self.n)))
        self.uses_blas, self.batch_draws, self.seconds_per_draw = workload(self.n, d)

    def _sums(self, signs: Signs) -> Floats:
        """Σ σᵢ xᵢ, as (d, draws)."""
        sums = np.zeros((self._values.shape[1], signs.count))
        part = np.empty(sums.shape, self._values.dtype)
        for start in range(0, self.n, ROWS_A_BLOCK):
            set_signed_sums(part, self._values[start : start + ROWS_A_BLOCK], signs, start, self.uses_blas)
            sums += part
        return sums


class _L1(_Linear):
    def best_sums(self, signs: Signs) -> Floats:
        return self.scale * np.abs(self._sums(signs)).max(axis=0)


class _L2(_Linear, Euclidean):
    def __init__(self, values: Floats, radius: float) -> None:
        super().__init__(values, radius)
        self._mean_form = float(np.einsum("ij,ij->", self._values, self._values, dtype=np.float64))

    def forms(self, signs: Signs) -> tuple[Floats, float]:
        return np.square(self._sums(signs)).sum(axis=0), self._mean_form


@dataclass(frozen=True)
class _Ball(FunctionClass):
    radius: float = 1.0
    _: KW_ONLY
    intercept: bool = False  # add a feature that is always 1; its weight counts in the norm

    symmetric = True
    _norm = 2

    def __post_init__(self) -> None:
        positive_number(self.radius, "radius")

    @property
    def name(self) -> str:
        kind = "affine" if self.intercept else "linear"
        return f"{kind} functions of l{self._norm} norm at most {float(self.radius):g}"

    def on(self, features: Features) -> Family:
        values = (
            np.column_stack([features.values, np.ones(features.n)]) if self.intercept else features.values
        )
        return (_L1 if self._norm == 1 else _L2)(values, float(self.radius))

    def deviations(self, features: Features, known: Any) -> tuple[float, float]:
        gaps = features.values.mean(axis=0) - means.mean_vector(known, features.d, "feature")
        widest = self.radius * float(np.linalg.norm(gaps, np.inf if self._norm == 1 else 2))
        return widest, widest


class L1Ball(_Ball):
    """x ↦ w·x with ‖w‖₁ ≤ `radius`."""

    _norm = 1


class L2Ball(_Ball):
    """x ↦ w·x with ‖w‖₂ ≤ `radius`."""
