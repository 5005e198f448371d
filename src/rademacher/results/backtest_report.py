"""A `Backtest` in words, a table and a chart."""

from dataclasses import replace
from typing import TYPE_CHECKING

from rademacher.reports.document import Curve, CurveChart, Report, Table
from rademacher.reports.numbers import decimals_for, rounded_down, rounded_up
from rademacher.results.backtest import Backtest, EquityCurves
from rademacher.wording import counted

if TYPE_CHECKING:
    from rademacher.results.comparison import Comparison


def with_backtest(report: Report, result: "Comparison", backtest: Backtest) -> Report:
    verdict = list(report.verdict)
    if backtest.p_value is not None:
        verdict.insert(
            2,
            f"The p-value for any real edge over {_bar(result)} is {_p_text(backtest.p_value)} "
            f"({backtest.p_value_status}), allowing for {counted(result.n_tried, 'strategy', 'strategies')}.",
        )
    return replace(
        report,
        verdict=verdict,
        tables=[_table(result, backtest), *report.tables],
        charts=[_chart(result, backtest.curves), *report.charts],
    )


def _bar(result: "Comparison") -> str:
    return "the baseline" if result.baseline else "0"


def _p_text(p_value: float) -> str:
    return rounded_up(p_value, decimals_for(p_value))


def _table(result: "Comparison", backtest: Backtest) -> Table:
    rows, status = [], backtest.published_status
    if (p_value := backtest.p_value) is not None:
        meaning = f"At most how often luck does this well, if no strategy beats {_bar(result)}."
        rows.append(["p-value of an edge", _p_text(p_value), backtest.p_value_status, meaning])
    if (deflated := backtest.deflated_sharpe_ratio) is not None:
        meaning = "Confidence that the true ratio tops the best that luck would give; 0.95 is the usual bar."
        rows.append(["Deflated Sharpe ratio", rounded_down(deflated), status, meaning])
    if (overfitting := backtest.overfitting_probability) is not None:
        meaning = "How often the best on half the history is no better than the median on the rest."
        rows.append(["Probability of overfitting", f"{overfitting:.2f}", status, meaning])
    if (haircut := backtest.anti_serum_haircut) is not None:
        left = rounded_down(result.score - haircut, 2)
        meaning = f"The Rademacher Anti-Serum takes this off the Sharpe ratio, which leaves {left}."
        rows.append(["Anti-Serum haircut", rounded_up(haircut, 2), status, meaning])
    return Table(
        title="Backtest figures (diagnostic means that no error rate is claimed)",
        header=["Figure", "Value", "Status", "Meaning"],
        rows=rows,
        align="lrll",
    )


def _chart(result: "Comparison", curves: EquityCurves) -> CurveChart:
    listed = counted(len(result.candidates), "strategy", "strategies")
    scaled = ", at the winner's volatility" if result.periods_per_year and any(curves.winner) else ""
    return CurveChart(
        title="The winner's equity curve among those of coin flips",
        x_label="rows, in time order",
        y_label="sum of returns",
        curves=[Curve(label=f"Winner: {result.winner}", xs=curves.rows, ys=curves.winner)],
        crowd=[
            Curve(label=f"Best of {listed} with no edge{scaled}", xs=curves.rows, ys=each)
            for each in curves.coin_flips
        ],
    )
