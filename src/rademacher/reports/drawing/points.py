"""Labelled points in the plane: one scene on its own axes, or many side by side."""

from collections.abc import Iterator, Sequence

import numpy as np

from rademacher.arrays import Array
from rademacher.reports.document import PointChart, Scene
from rademacher.reports.drawing.axes import Axis, drawable, linear_axis
from rademacher.reports.drawing.shapes import COLOURS, FAINT, GREY, Areas, Dots, Key, Line, Panel, Pen, Shape

_PLUS, _MINUS = Pen(COLOURS[0]), Pen(COLOURS[1], hollow=True)
_FRAME, _MISSING = Pen(GREY, thin=True), Pen(COLOURS[4], (2, 2))
_ACROSS = 8  # scenes in a row


def point_panel(chart: PointChart) -> Panel:
    points, count = drawable(*chart.points).reshape(-1, 2), len(chart.scenes)
    spans = np.ptp(points, axis=0) * (0.15 if count > 1 else 0)
    x, y = (
        linear_axis(label, values - span, values + span)
        for label, values, span in zip((chart.x_label, chart.y_label), points.T, spans, strict=True)
    )
    if not chart.y_label:
        y = Axis(label="", start=y.start, end=y.end, ticks=())
    corners = np.array([[x.start, y.start], [x.end, y.start], [x.end, y.end], [x.start, y.end]])
    legend = [Key(chart.plus_label, _PLUS, "dot"), Key(chart.minus_label, _MINUS, "dot")]
    shapes: list[Shape] = []
    for index, scene in enumerate(chart.scenes):
        row, column = divmod(index, _ACROSS)
        for kind, pen, places in _parts(scene, points, corners, framed=count > 1):
            xs, ys = places.T
            if count > 1:
                xs, ys = column + 0.05 + 0.9 * x.fraction(xs), row + 0.95 - 0.9 * y.fraction(ys)
            shapes.append(Areas(pen, xs[None], ys[None], FAINT) if kind is Areas else kind(pen, xs, ys))
    height = 1.4 if chart.y_label else 0.7
    if count > 1:
        rows = -(-count // _ACROSS)
        x, y = Axis(label="", start=0, end=_ACROSS, ticks=()), Axis(label="", start=rows, end=0, ticks=())
        height = 0.2 + 0.3 * rows
        legend += [Key("Out of reach", _MISSING, "line")] * any(scene.missing for scene in chart.scenes)
    return Panel(title=chart.title, x=x, y=y, shapes=shapes, legend=legend, height=height)


def _parts(scene: Scene, points: Array, corners: Array, *, framed: bool) -> Iterator[tuple[type, Pen, Array]]:
    for cell in scene.shaded:
        if len(polygon := _clipped(corners, cell)):
            yield Areas, _PLUS, polygon
    if framed:
        yield Line, _MISSING if scene.missing else _FRAME, corners[[0, 1, 2, 3, 0]]
    plus = np.array(scene.signs) > 0
    yield Dots, _MINUS, points[~plus]
    yield Dots, _PLUS, points[plus]


def _clipped(polygon: Array, cell: Sequence[tuple[float, float, float]]) -> Array:
    """The part of a convex polygon where every ax + by ≤ c."""
    for a, b, c in cell:
        over, kept = polygon @ [a, b] - c, []
        for k, corner in enumerate(polygon):
            if (over[k - 1] <= 0) != (over[k] <= 0):
                kept.append(corner + (polygon[k - 1] - corner) * (over[k] / (over[k] - over[k - 1])))
            if over[k] <= 0:
                kept.append(corner)
        polygon = np.reshape(kept, (-1, 2))
    return polygon
