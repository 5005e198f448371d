import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from report_samples import sample_report

from rademacher.reports.document import Curve, CurveChart, Histogram, IntervalChart, Marker
from rademacher.reports.drawing.axes import linear_axis, log_axis
from rademacher.reports.drawing.panels import panels_of
from rademacher.reports.drawing.shapes import COLOURS, FAINT, Areas, Dots
from rademacher.reports.svg import figure


@pytest.mark.parametrize("make_axis", [linear_axis, log_axis])
@given(st.lists(st.floats(), max_size=4))
def test_ticks_are_few_distinct_and_true(make_axis, values):
    axis = make_axis("", values)
    assert 2 <= len({text for _, text in axis.ticks}) == len(axis.ticks) <= 8
    for at, text in axis.ticks:
        assert math.isclose(float(text.replace(",", "").replace("−", "-")), at, rel_tol=1e-12)


@given(st.lists(st.tuples(st.floats(), st.floats(), st.floats()), max_size=30), st.floats(), st.booleans())
def test_any_numbers_draw(rows, place, log_x):
    lows, values, highs = np.array(rows).reshape(-1, 3).T
    common = {"title": "t", "x_label": "x", "markers": [Marker(label="m", value=place)]}
    ends = {"lows": lows, "highs": highs}
    kinds = {"marked": values > 0, "marked_label": "a", "unmarked_label": "b"}
    charts = [
        IntervalChart(labels=["x"] * len(rows), values=values, **kinds, **ends, **common),
        Histogram(values=values, **common),
        CurveChart(y_label="y", curves=[Curve(label="c", xs=values, ys=lows, **ends)], log_x=log_x, **common),
    ]
    for panel in panels_of(charts):
        canvas = figure(panel).partition('class="rad-canvas"')[2].partition("rad-side")[0]
        assert "nan" not in canvas
        assert "inf" not in canvas


@pytest.mark.parametrize("count", [26, 150, 151, 10_000])
def test_the_overview_covers_every_interval_in_its_own_colour(count):
    chart = sample_report(count).charts[0]
    overview = panels_of([chart])[1]
    bands = {
        s.pen.colour == COLOURS[0]: s for s in overview.shapes if isinstance(s, Areas) and s.opacity == FAINT
    }
    for rank, (low, high, marked) in enumerate(zip(chart.lows, chart.highs, chart.marked, strict=True), 1):
        band = bands[marked]
        [strip] = np.flatnonzero((band.ys[:, 2] < rank) & (rank < band.ys[:, 0]))
        assert band.xs[strip, 0] <= low <= high <= band.xs[strip, 1]


def test_an_open_end_gets_an_arrow():
    [panel] = panels_of(sample_report(3).charts[:1])
    arrows = [
        (s.pointing, list(s.ys)) for s in panel.shapes if isinstance(s, Dots) and s.pointing and s.ys.size
    ]
    assert arrows == [("left", [0])]


@pytest.mark.parametrize("levels", [1, 2, 30, 41, 57, 300])
def test_evenly_spread_values_on_a_lattice_draw_no_comb(levels):
    values = np.repeat(np.arange(levels, dtype=np.float32) / 700, 3)
    counts = panels_of([Histogram(title="", x_label="", values=values)])[0].shapes[0].ys[:, 2]
    assert counts.sum() == values.size
    assert len(set(counts[counts > 0][:-1])) <= 1


def test_a_long_curve_is_thinned_but_keeps_its_extremes():
    ys = np.zeros(200_000)
    ys[[12_345, 54_321]] = 9, -7
    chart = CurveChart(
        title="", x_label="", y_label="", curves=[Curve(label="", xs=np.arange(ys.size), ys=ys)]
    )
    [line] = panels_of([chart])[0].shapes
    assert line.xs.size <= 1000
    assert (line.ys.max(), line.ys.min(), line.xs[0], line.xs[-1]) == (9, -7, 0, ys.size - 1)
