"""What a renderer draws. Coordinates are in the units of the axes; a NaN is left out."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

from rademacher.arrays import Array
from rademacher.reports.drawing.axes import Axis

# Each has a contrast of at least 3:1 on white and on near-black, so that one palette serves any theme.
COLOURS = ("#2f7de1", "#d9690f", "#14966b", "#b455c9", "#d6455d", "#98861a")
GREY = "#868e9a"
DASHES = ((), (6, 3), (2, 2), (8, 3, 2, 3))  # so that colour is never the only difference
FAINT = 0.25  # the opacity of a band


@dataclass(frozen=True)
class Pen:
    colour: str
    dashes: tuple[int, ...] = ()
    hollow: bool = False  # for dots
    thin: bool = False  # for lines


@dataclass(frozen=True)
class Line:
    pen: Pen
    xs: Array
    ys: Array


@dataclass(frozen=True)
class Dots:
    pen: Pen
    xs: Array
    ys: Array
    pointing: Literal["left", "right"] | None = None  # arrowheads, for the open ends of intervals


@dataclass(frozen=True)
class Areas:
    """Filled polygons, each a row of `xs` and of `ys`."""

    pen: Pen
    xs: Array
    ys: Array
    opacity: float


Shape = Line | Dots | Areas


@dataclass(frozen=True)
class Key:
    """An entry of the legend."""

    label: str
    pen: Pen
    symbol: Literal["dot", "line", "rule"]


@dataclass(frozen=True, kw_only=True)
class Panel:
    title: str
    x: Axis
    y: Axis
    shapes: Sequence[Shape]
    legend: Sequence[Key] = ()
    height: float = 1  # as a multiple of the usual
    row_details: Sequence[str] = ()  # if the ticks of y name rows: each row's figures, in words
