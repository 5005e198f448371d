"""A report's charts in a matplotlib figure."""

import textwrap
from typing import TYPE_CHECKING, Any

import numpy as np

from rademacher.errors import InputError, import_extra
from rademacher.reports.document import Report
from rademacher.reports.drawing.labels import shortened
from rademacher.reports.drawing.panels import panels_of
from rademacher.reports.drawing.shapes import Areas, Key, Line, Panel, Pen, Shape
from rademacher.wording import listed

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

_WIDTH = 8.0  # inches, like the heights
_PANEL_HEIGHT = 3.3
_ROW_HEIGHT = 0.22
_ROWS_FRAME_HEIGHT = 1.4
_LITERAL: dict[str, Any] = {"parse_math": False, "usetex": False}  # a $ in a name is a $
_MARKERS = {None: "o", "left": "<", "right": ">"}


def to_figure(report: Report, name: str | None = None) -> "Figure":
    """A pyplot figure, so that `pyplot.show()` shows it."""
    pyplot = import_extra("matplotlib.pyplot", "plot")
    charts = [*report.slow_charts, *report.charts]
    names = [*(chart.name for chart in charts if chart.name), "all"]
    if name not in (None, *names):
        raise InputError(
            f"This result has no picture named {name!r}. It has {listed(list(map(repr, names)), 9)}."
        )
    panels = panels_of([chart for chart in charts if name in (None, "all", chart.name)])
    if not panels:
        raise InputError("This result has no chart to plot. Print it, or call to_frame() for its table.")
    heights = [
        _ROWS_FRAME_HEIGHT + _ROW_HEIGHT * len(panel.row_details)
        if panel.row_details
        else _PANEL_HEIGHT * panel.height
        for panel in panels
    ]
    figure: Figure = pyplot.figure(figsize=(_WIDTH, sum(heights)), layout="constrained")
    parts = figure.subfigures(len(panels), squeeze=False, height_ratios=heights)
    for part, panel in zip(parts.flat, panels, strict=True):
        part.suptitle(_wrapped(panel.title, 85), x=0.01, ha="left", size=11, weight="bold", **_LITERAL)
        axes = part.add_subplot()
        _frame(axes, panel)
        for shape in panel.shapes:
            _draw(axes, shape, panel)
        _add_legend(axes, [key for key in panel.legend if key.label])
    return figure


def _wrapped(text: str, width: int, lines: int = 2) -> str:
    return textwrap.fill(shortened(text, width * lines), width)


def _frame(axes: "Axes", panel: Panel) -> None:
    x, y = panel.x, panel.y
    axes.set(
        xscale="log" if x.log else "linear", xlim=(x.start, x.end), ylim=(y.start, y.end), axisbelow=True
    )
    x_names = [_wrapped(text, 80 // len(x.ticks), 3) for _, text in x.ticks]
    axes.set_xticks([at for at, _ in x.ticks], x_names, **_LITERAL)
    axes.set_yticks([at for at, _ in y.ticks], [shortened(text, 40) for _, text in y.ticks], **_LITERAL)
    axes.set_xlabel(_wrapped(x.label, 70), **_LITERAL)
    axes.set_ylabel(_wrapped(y.label, 30), **_LITERAL)
    axes.minorticks_off()
    axes.tick_params(length=0, pad=6, labelsize=9)
    axes.grid(axis="x" if panel.row_details else "both", alpha=0.3)
    axes.spines["bottom"].set_visible(bool(x.ticks or x.label))
    axes.spines[["left", "top", "right"]].set_visible(False)


def _line_style(pen: Pen) -> dict[str, Any]:
    width = 0.5 if pen.thin else 1.5
    return {"color": pen.colour, "linewidth": width, "linestyle": (0, pen.dashes) if pen.dashes else "-"}


def _dot_style(axes: "Axes", pen: Pen, marker: str = "o") -> dict[str, Any]:
    face = axes.get_facecolor() if pen.hollow and marker == "o" else pen.colour
    return {"color": pen.colour, "marker": marker, "markersize": 5, "markerfacecolor": face}


def _draw(axes: "Axes", shape: Shape, panel: Panel) -> None:
    from matplotlib.collections import PolyCollection

    xs, ys = panel.x.clip(shape.xs), panel.y.clip(shape.ys)
    if isinstance(shape, Line):
        axes.plot(xs, ys, **_line_style(shape.pen))
    elif isinstance(shape, Areas):
        polygons = list(np.stack([xs, ys], axis=-1))
        areas = PolyCollection(polygons, facecolor=shape.pen.colour, alpha=shape.opacity, antialiased=False)
        axes.add_collection(areas, autolim=False)
    elif xs.size:
        axes.plot(
            xs, ys, linestyle="", clip_on=False, **_dot_style(axes, shape.pen, _MARKERS[shape.pointing])
        )


def _add_legend(axes: "Axes", keys: list[Key]) -> None:
    from matplotlib.lines import Line2D

    if not keys:
        return
    handles = [
        Line2D([], [], **_line_style(key.pen) | (_dot_style(axes, key.pen) if key.symbol == "dot" else {}))
        for key in keys
    ]
    labels = [_wrapped(key.label, 50) for key in keys]
    columns = max(1, 100 // (min(max(map(len, labels)), 42) + 8))
    # The labels are set afterwards, since matplotlib drops one that starts with an underscore.
    legend = axes.figure.legend(
        handles, [""] * len(keys), loc="outside lower center", ncols=columns, frameon=False, fontsize=9
    )
    for text, label in zip(legend.get_texts(), labels, strict=True):
        text.set(text=label, **_LITERAL)
