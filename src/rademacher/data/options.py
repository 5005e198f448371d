"""Checks of the options that every call spells alike."""

import math
from collections.abc import Hashable, Sequence
from numbers import Integral, Real
from typing import Any

import numpy as np

from rademacher.errors import InputError
from rademacher.machine.threads import available_cores
from rademacher.numberlike import NumberLike

DEFAULT_SEED = 0
MAX_DRAWS = 10_000_000
MAX_MAGNITUDE = 1e28  # of a score; sums over a billion rows still fit in float32
_NARROWEST_RANGE = 1e-20  # sign sums are float32

Rng = int | np.random.Generator | None
Range = tuple[float, float]
Names = Hashable | Sequence[Hashable] | None


def failure_probability(confidence: float) -> float:
    """δ = 1 − confidence."""
    if not isinstance(confidence, Real) or not 0.5 <= float(confidence) < 1:
        raise InputError(f"confidence must be at least 0.5 and below 1, such as 0.95; got {confidence!r}.")
    return 1 - float(confidence)


def whole_number(value: Any, name: str, least: int = 1, most: float = math.inf) -> int:
    value = value.value if isinstance(value, NumberLike) else value
    is_whole = isinstance(value, Integral) or (isinstance(value, float) and value.is_integer())
    if isinstance(value, bool) or not is_whole or not least <= int(value) <= most:
        span = f"of at least {least:,}" if most == math.inf else f"from {least:,} to {most:,}"
        raise InputError(f"{name} must be a whole number {span}; got {value!r}.")
    return int(value)


def draw_count(n_draws: int) -> int:
    return whole_number(n_draws, "n_draws", 2, MAX_DRAWS)


def seed_from(rng: Rng) -> int:
    """The seed to use and record: fixed by default, or taken from a NumPy generator."""
    if rng is None:
        return DEFAULT_SEED
    if isinstance(rng, np.random.Generator):
        return int(rng.integers(2**53))
    return whole_number(rng, "rng (a seed, unless it is a numpy.random.Generator)", 0)


def thread_count(n_jobs: int | None) -> int:
    """`None` and −1 mean every core that this process may use."""
    return available_cores() if n_jobs in (None, -1) else whole_number(n_jobs, "n_jobs (or -1 for all cores)")


def declared_range(limits: Any, name: str = "score_range") -> Range | None:
    if limits is None:
        return None
    problem = f"{name} must be two finite numbers, the lower first, such as (0, 100); got {limits!r}."
    try:
        low, high = map(float, limits)
    except (TypeError, ValueError):
        raise InputError(problem) from None
    if not (low < high and math.isfinite(high - low)):
        raise InputError(problem)
    if high - low < _NARROWEST_RANGE or max(-low, high) > MAX_MAGNITUDE:
        raise InputError(
            f"{name} must be at least {_NARROWEST_RANGE:g} wide and within ±{MAX_MAGNITUDE:g}; "
            f"got {limits!r}. Rescale the scores."
        )
    return low, high


def switch(value: Any, name: str) -> bool | None:
    if value is not None and value not in (True, False):
        raise InputError(f"{name} must be True or False; got {value!r}.")
    return None if value is None else bool(value)


def several(names: Any) -> tuple[Hashable, ...]:
    """An option that takes one name or a list of them."""
    if names is None:
        return ()
    return tuple(names) if hasattr(names, "__iter__") and not isinstance(names, str) else (names,)
