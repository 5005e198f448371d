"""An axis: its range and its ticks."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from rademacher.arrays import Array

_HUGE = 1e300  # ranges are cut here, so that their width is finite
_TINY = 1e-300
_MARGIN = 0.04
_MOST_TICKS = 6
_MOST_NAMES = 12
_FEWEST_NAMES = 5
_NAME_ROOM = 60  # characters along an axis


@dataclass(frozen=True, kw_only=True)
class Axis:
    label: str
    start: float  # at the left or the bottom; may exceed `end`
    end: float
    ticks: Sequence[tuple[float, str]]
    log: bool = False

    def fraction(self, values: ArrayLike) -> Array:
        """How far along the axis each value lies, from 0 to 1."""
        scale = np.log if self.log else np.asarray
        start, end = scale(self.start), scale(self.end)
        return np.asarray((scale(self.clip(values)) - start) / (end - start))

    def clip(self, values: ArrayLike) -> Array:
        return np.clip(np.asarray(values, float), min(self.start, self.end), max(self.start, self.end))


def drawable(*groups: ArrayLike) -> Array:
    """The finite values of all groups, in one array."""
    values = np.concatenate([np.empty(0), *(np.asarray(group, float) for group in groups)])
    return np.clip(values[np.isfinite(values)], -_HUGE, _HUGE)


def is_one_point(low: float, high: float) -> bool:
    """Whether a range is too narrow for floats to divide."""
    return high - low <= max(1e-11 * abs(high), _TINY)


def linear_axis(label: str, *groups: ArrayLike) -> Axis:
    values = drawable(*groups)
    low, high = (float(values.min()), float(values.max())) if values.size else (0.0, 1.0)
    margin = (
        (abs(high) / 10 if abs(high) > _TINY else 1) if is_one_point(low, high) else _MARGIN * (high - low)
    )
    start, end = low - margin, high + margin
    return Axis(label=label, start=start, end=end, ticks=round_ticks(start, end))


def log_axis(label: str, *groups: ArrayLike) -> Axis:
    """Logarithmic over the positive values, or linear if they span too little for that to show."""
    values = drawable(*groups)
    values = np.maximum(values[values > 0], _TINY)
    if not values.size or values.max() < 5 * values.min():
        return linear_axis(label, *groups)
    low, high = math.log10(values.min()), math.log10(values.max())
    margin = min(_MARGIN * (high - low), 1)
    start, end = 10 ** (low - margin), 10 ** (high + margin)
    powers = range(math.floor(low), math.ceil(high) + 1, math.ceil((high - low) / _MOST_TICKS))
    leads = (1, 2, 5) if high - low < 2 else (1,)
    ticks = [lead * 10.0**power for power in powers for lead in leads]
    named = [(tick, _tick_text(tick, tick)) for tick in ticks if start <= tick <= end]
    return Axis(label=label, start=start, end=end, ticks=named, log=True)


def named_axis(label: str, names: Sequence[str]) -> Axis:
    """Names at 0, 1, 2, ...; of many, every so-manyth is shown."""
    room = min(max(_NAME_ROOM // max(1, *map(len, names)), _FEWEST_NAMES), _MOST_NAMES)
    step = math.ceil(len(names) / room)
    ticks = list(enumerate(names))[::step]
    return Axis(label=label, start=-step / 2, end=max(len(names) - 0.5, ticks[-1][0] + step / 2), ticks=ticks)


def round_ticks(low: float, high: float, least_step: float = 0) -> list[tuple[float, str]]:
    """Multiples of 1, 2 or 5 times a power of ten."""
    wanted = max((high - low) / _MOST_TICKS, least_step)
    unit = 10.0 ** math.floor(math.log10(wanted))
    step = next(lead * unit for lead in (1, 2, 5, 10) if lead * unit >= wanted)
    multiples = range(math.ceil(low / step), math.floor(high / step) + 1)
    return [(multiple * step, _tick_text(multiple * step, step)) for multiple in multiples]


def _tick_text(value: float, step: float) -> str:
    power = math.floor(math.log10(step) + 1e-9)
    if -5 <= power <= 6:
        return f"{value:z,.{max(0, -power)}f}".replace("-", "−")
    digits = math.floor(math.log10(abs(value)) + 1e-9) - power + 1 if value else 1
    return f"{value:z.{digits}g}".replace("-", "−")
