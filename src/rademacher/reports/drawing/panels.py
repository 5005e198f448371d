"""Each kind of chart as panels whose size does not grow with the data."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import pairwise

import numpy as np

from rademacher.arrays import Array
from rademacher.reports.document import Chart, Curve, CurveChart, Histogram, IntervalChart, Marker, PointChart
from rademacher.reports.drawing.axes import (
    Axis,
    drawable,
    is_one_point,
    linear_axis,
    log_axis,
    named_axis,
    round_ticks,
)
from rademacher.reports.drawing.points import point_panel
from rademacher.reports.drawing.shapes import (
    COLOURS,
    DASHES,
    FAINT,
    GREY,
    Areas,
    Dots,
    Key,
    Line,
    Panel,
    Pen,
    Shape,
)
from rademacher.reports.numbers import decimals_for, rounded_down, rounded_up

_ALL_NAMED = 25  # up to this many rows, every one is named
_LEADERS = 15  # how many are named otherwise
_OVERVIEW_STRIPS = 150
_HISTOGRAM_BARS = 40
_CURVE_STRETCHES = 250
_MOST_DOTTED = 25  # a curve with more points is a bare line
_MARKED, _UNMARKED, _CROWD = Pen(COLOURS[0]), Pen(GREY, hollow=True), Pen(GREY, thin=True)


def panels_of(charts: Sequence[Chart]) -> list[Panel]:
    panels = []
    for chart in charts:
        if isinstance(chart, PointChart):
            panels.append(point_panel(chart))
            continue
        if isinstance(chart, IntervalChart):
            drawn = _intervals(chart)
        else:
            drawn = [_histogram(chart) if isinstance(chart, Histogram) else _curves(chart)]
        panels += [_with_markers(panel, chart) for panel in drawn]
    return panels


def _with_markers(panel: Panel, chart: IntervalChart | Histogram | CurveChart) -> Panel:
    shapes, legend = list(panel.shapes), list(panel.legend)
    colours_taken = len(chart.curves) if isinstance(chart, CurveChart) else 1
    for index, marker in enumerate(chart.markers):
        if math.isfinite(marker.value):
            pen = Pen(COLOURS[(colours_taken + index) % len(COLOURS)], DASHES[(index + 1) % len(DASHES)])
            shapes.append(Line(pen, np.full(2, marker.value), np.array([panel.y.start, panel.y.end])))
            legend.append(Key(marker.label, pen, "rule"))
    return replace(panel, shapes=shapes, legend=legend)


def _places(markers: Sequence[Marker]) -> list[float]:
    return [marker.value for marker in markers]


def _boxes(pen: Pen, lefts: Array, rights: Array, bottoms: Array, tops: Array, opacity: float) -> Areas:
    xs, ys = np.stack([lefts, rights, rights, lefts], 1), np.stack([bottoms, bottoms, tops, tops], 1)
    return Areas(pen, xs, ys, opacity)


def _intervals(chart: IntervalChart) -> list[Panel]:
    count = len(chart.labels)
    if count <= _ALL_NAMED:
        return [_named_rows(chart, count, chart.title)]
    leaders = _named_rows(chart, _LEADERS, f"{chart.title}: the first {_LEADERS} of {count:,}")
    return [leaders, _overview(chart)]


def _ends(chart: IntervalChart, count: int) -> tuple[Array, Array, Array]:
    """The first lows, values and highs, with infinity for an open end."""
    lows, values, highs = (
        np.asarray(part[:count], float) for part in (chart.lows, chart.values, chart.highs)
    )
    return np.where(np.isfinite(lows), lows, -np.inf), values, np.where(np.isfinite(highs), highs, np.inf)


def _kinds(chart: IntervalChart, count: int) -> Iterator[tuple[Array, Pen, str]]:
    """The marked and the unmarked among the first rows: their positions, pen and label."""
    marked = np.asarray(chart.marked[:count], bool)
    for chosen, pen, label in (
        (marked, _MARKED, chart.marked_label),
        (~marked, _UNMARKED, chart.unmarked_label),
    ):
        if chosen.any():
            yield np.flatnonzero(chosen), pen, label


def _interval_axis(chart: IntervalChart, *ends: Array) -> Axis:
    x = linear_axis(chart.x_label, *ends, _places(chart.markers))
    return replace(x, ticks=round_ticks(x.start, x.end, least_step=1)) if chart.is_whole else x


def _named_rows(chart: IntervalChart, count: int, title: str) -> Panel:
    lows, values, highs = _ends(chart, count)
    x = _interval_axis(chart, lows, values, highs)
    shapes: list[Shape] = []
    legend = []
    for rows, pen, label in _kinds(chart, count):
        ends = np.stack([lows[rows], highs[rows], np.full(rows.size, np.nan)], 1)
        open_left, open_right = rows[np.isinf(lows[rows])], rows[np.isinf(highs[rows])]
        shapes += [
            Line(pen, ends.ravel(), np.repeat(rows, 3)),
            Dots(pen, lows[open_left], open_left, "left"),
            Dots(pen, highs[open_right], open_right, "right"),
            Dots(pen, values[rows], rows),
        ]
        legend.append(Key(label, pen, "dot"))
    decimals = decimals_for((x.end - x.start) / 10)
    details = [
        f"{value:z.{decimals}f}, from {rounded_down(low, decimals)} to {rounded_up(high, decimals)}"
        for low, value, high in zip(lows, values, highs, strict=True)
    ]
    y = Axis(label="", start=max(count, 1) - 0.5, end=-0.5, ticks=list(enumerate(chart.labels[:count])))
    return Panel(title=title, x=x, y=y, shapes=shapes, legend=legend, row_details=details)


def _overview(chart: IntervalChart) -> Panel:
    """Every row, unnamed. A strip spans the intervals of the neighbours in it, so that none is lost."""
    count = len(chart.labels)
    lows, values, highs = _ends(chart, count)
    x = _interval_axis(chart, lows, values, highs)
    y = _rank_axis(count)
    edges = (
        np.unique(np.rint(np.geomspace(1, count + 1, _OVERVIEW_STRIPS)))
        if y.log
        else np.arange(count + 1) + 1
    )
    half_dot = (x.end - x.start) / 400
    shapes: list[Shape] = []
    legend = []
    for rows, pen, label in _kinds(chart, count):
        strips, firsts = np.unique(np.searchsorted(edges, rows + 1, "right"), return_index=True)
        tops, bottoms = edges[strips - 1] - 0.5, edges[strips] - 0.5
        for left, right, opacity in (lows, highs, FAINT), (values - half_dot, values + half_dot, 1):
            lefts, rights = np.fmin.reduceat(left[rows], firsts), np.fmax.reduceat(right[rows], firsts)
            shapes.insert(0, _boxes(pen, lefts, rights, bottoms, tops, opacity))  # the marked end up on top
        legend.append(Key(f"{label}: {rows.size:,}", pen, "dot"))
    return Panel(title=f"{chart.title}: all {count:,}", x=x, y=y, shapes=shapes, legend=legend)


def _rank_axis(count: int) -> Axis:
    """Logarithmic once rows must share strips, so that the leaders stay visible."""
    if count <= _OVERVIEW_STRIPS:
        ticks = [(1.0, "1"), *round_ticks(count / 10, count, least_step=1)]
        return Axis(label="Rank", start=count + 0.5, end=0.5, ticks=ticks)
    return replace(log_axis("Rank (logarithmic)", [1, count]), start=count + 0.5, end=0.8)


def _bar_edges(values: Array) -> Array:
    """Bars are a whole number of typical gaps wide, or values on a lattice would draw a comb."""
    low, high = (values.min(), values.max()) if values.size else (0, 0)
    if is_one_point(low, high):
        around = linear_axis("", [low])
        return np.linspace(around.start, around.end, _HISTOGRAM_BARS)  # an odd count, so one is central
    gaps = np.diff(np.unique(values))
    gaps = gaps[gaps > 1e-4 * (high - low)]  # smaller ones are rounding noise
    width = (high - low) / _HISTOGRAM_BARS
    gap = min(np.median(gaps), 8 * width) if gaps.size else width
    width = gap * math.ceil(width / gap)
    return low - gap / 2 + width * np.arange(math.floor((high - low + gap / 2) / width) + 2)


def _histogram(chart: Histogram) -> Panel:
    values = drawable(chart.values)
    edges = _bar_edges(values)
    counts = np.histogram(values, edges)[0]
    inset = 0.06 * np.diff(edges)
    bars = _boxes(_MARKED, edges[:-1] + inset, edges[1:] - inset, np.zeros(counts.size), counts, 0.6)
    x = linear_axis(chart.x_label, edges, _places(chart.markers))
    top = 1.06 * max(counts.max(), 1)
    y = Axis(label="Count", start=0, end=top, ticks=round_ticks(0, top, least_step=1))
    return Panel(title=chart.title, x=x, y=y, shapes=[bars])


def _curves(chart: CurveChart) -> Panel:
    every = [*chart.curves, *chart.crowd]
    if chart.x_names:
        x = named_axis(chart.x_label, chart.x_names)
    else:
        make_axis = log_axis if chart.log_x else linear_axis
        x = make_axis(chart.x_label, _places(chart.markers), *(curve.xs for curve in every))
    heights = (part for curve in every for part in (curve.ys, curve.lows, curve.highs))
    y = linear_axis(chart.y_label, *(part for part in heights if part is not None))
    shapes: list[Shape] = [Line(_CROWD, np.array(curve.xs), np.array(curve.ys)) for curve in chart.crowd]
    legend = []
    for index, curve in enumerate(chart.curves):
        pen = Pen(COLOURS[index % len(COLOURS)], DASHES[index % len(DASHES)])
        shapes += _curve_shapes(curve, pen, x)
        legend.append(Key(curve.label, pen, "dot" if len(curve.xs) == 1 else "line"))
    legend += [Key(curve.label, _CROWD, "line") for curve in chart.crowd[:1]]
    shapes.sort(key=lambda shape: (Areas, Line, Dots).index(type(shape)))
    return Panel(title=chart.title, x=x, y=y, shapes=shapes, legend=legend)


def _curve_shapes(curve: Curve, pen: Pen, x: Axis) -> Iterator[Shape]:
    has_band = curve.lows is not None and curve.highs is not None
    columns = np.array([curve.xs, curve.ys, *([curve.lows, curve.highs] if has_band else [])], float)
    columns = columns[:, ~np.isnan(columns[0])]
    xs, ys, *band = columns[:, _outline(x.fraction(columns[0]), columns[1:])]
    ys = np.where(np.isfinite(ys), ys, np.nan)
    yield Line(pen, xs, ys)
    if xs.size <= _MOST_DOTTED:
        yield Dots(pen, xs, ys)
    if has_band and xs.size == 1:
        yield Line(Pen(pen.colour), np.repeat(xs, 2), np.concatenate(band))
    elif has_band:
        around = np.concatenate([xs, xs[::-1]]), np.concatenate([band[0], band[1][::-1]])
        known = ~np.isnan(around[1])
        yield Areas(pen, around[0][None, known], around[1][None, known], FAINT)


def _outline(fractions: Array, heights: Array) -> Array:
    """The points to keep of a long curve: the ends, peaks and troughs of each short stretch."""
    if fractions.size <= 4 * _CURVE_STRETCHES:
        return np.arange(fractions.size)
    travelled = np.cumsum(np.abs(np.diff(fractions, prepend=fractions[0])))
    cuts = np.searchsorted(travelled, np.linspace(0, travelled[-1], _CURVE_STRETCHES, endpoint=False))
    cuts = np.unique([*cuts, fractions.size])
    kept = [cuts[:-1], cuts[1:] - 1]
    for start, stop in pairwise(cuts):
        kept += [start + heights[:, start:stop].argmin(1), start + heights[:, start:stop].argmax(1)]
    return np.unique(np.concatenate(kept))
