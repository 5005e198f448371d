"""The steps that the questions about complexity share."""

from collections.abc import Callable
from typing import Any

import numpy as np

from rademacher.arrays import Floats
from rademacher.classes.base import FunctionClass
from rademacher.data.features import Features
from rademacher.errors import InputError
from rademacher.signs import LANES, Family, Signs

Sampler = Callable[[np.random.Generator, int], Any]

DEFAULT_DRAWS = 2000
_FEWEST_DRAWS = 128
_TIMED_DRAWS = 256
_PATIENT_SECONDS = 10.0
_HOW_TO_SAMPLE = "It is called as sampler(rng, n), as in lambda rng, n: rng.normal(size=(n, 3))."


def default_draws(family: Family, *, timed: bool) -> int:
    """Fewer where draws are dear. It depends on the input alone, never on the machine."""
    if timed:
        return _TIMED_DRAWS
    affordable = int(_PATIENT_SECONDS / max(family.seconds_per_draw, 1e-9)) // LANES * LANES
    return max(_FEWEST_DRAWS, min(DEFAULT_DRAWS, affordable))


def absolute_sums(family: Family, signs: Signs) -> Floats:
    """For each sign vector, the maximum of |Σ σᵢ f(xᵢ)|."""
    return np.maximum(family.best_sums(signs), family.best_sums(signs.negated()))


def mean_and_error(values: Floats) -> tuple[float, float]:
    """The mean of independent values, and its standard error."""
    scale = float(np.abs(values).max()) or 1.0  # squares of the values themselves might overflow
    return float(values.mean()), scale * float((values / scale).std(ddof=1) / np.sqrt(len(values)))


def sampled(kind: FunctionClass, sampler: Sampler, generator: np.random.Generator, n: int) -> Features:
    try:
        X = sampler(generator, n)
    except (TypeError, AttributeError) as error:
        raise InputError(f"The sampler failed with {error!r}. {_HOW_TO_SAMPLE}") from error
    features = kind.features(X)
    if features.n != n:
        raise InputError(f"The sampler was asked for {n:,} rows and gave {features.n:,}. {_HOW_TO_SAMPLE}")
    return features
