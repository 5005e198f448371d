import io
import sys

import pytest
from matplotlib import pyplot
from report_samples import HOSTILE_NAMES, sample_report

from rademacher.errors import InputError, MissingExtraError
from rademacher.reports.document import Report
from rademacher.reports.plots import to_figure


@pytest.fixture(autouse=True)
def close_figures():
    yield
    pyplot.close("all")


@pytest.mark.filterwarnings("error::UserWarning")
@pytest.mark.parametrize("name", HOSTILE_NAMES[3:5])
def test_names_stay_text(name):
    figure = to_figure(sample_report(12, [name, *HOSTILE_NAMES]))
    figure.savefig(io.BytesIO(), format="raw", dpi=40)  # mathtext would fail on the unclosed brace
    assert figure.axes[0].get_yticklabels()[0].get_text() == name
    assert name in [text.get_text() for text in figure.subfigs[0].legends[0].get_texts()]


def test_many_candidates_are_drawn_in_the_users_units_at_a_fixed_size():
    report = sample_report(10_000)
    figure = to_figure(report)
    assert len(figure.axes) == len(report.charts) + 1
    assert figure.get_figheight() < 20
    dots = next(line for line in figure.axes[0].lines if line.get_marker() == "o")
    assert list(dots.get_xdata()) == list(report.charts[0].values[:15])


def test_no_chart_and_no_matplotlib(monkeypatch):
    with pytest.raises(InputError, match="no chart"):
        to_figure(Report(title="", verdict=[]))
    monkeypatch.setitem(sys.modules, "matplotlib.pyplot", None)
    with pytest.raises(MissingExtraError, match=r"\[plot\]"):
        to_figure(sample_report(2))
