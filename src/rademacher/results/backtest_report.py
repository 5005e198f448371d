"""A `Backtest` in words, a table and a chart."""

from rademacher.reports.document import Curve, CurveChart, Table
from rademacher.reports.numbers import decimals_for, rounded_down, rounded_up
from rademacher.results.backtest import Backtest
from rademacher.results.comparison_figures import ComparisonFigures
from rademacher.wording import counted, listed


def p_value_sentences(result: ComparisonFigures) -> list[str]:
    backtest = result.backtest
    if backtest is None or backtest.p_value is None:
        return []
    return [
        f"The p-value for any real edge over {_bar(result)} is {_p_text(backtest.p_value)} "
        f"({backtest.p_value_status}), allowing for {counted(result.n_tried, 'strategy', 'strategies')}. "
        f"A plain bootstrap gives {_p_text(backtest.bootstrap_p_value)}.{_why_wider(result, backtest)}"
    ]


def _why_wider(result: ComparisonFigures, backtest: Backtest) -> str:
    if (backtest.allowance or 1) < 1.05 or backtest.bootstrap_p_value >= (backtest.p_value or 0):
        return ""
    hidden = ["slow swings"] if result.unit == "block" else []
    unlisted = result.n_tried - len(result.candidates)
    return (
        f" The bound allows {backtest.allowance:.1f} times as much for luck, because "
        f"{counted(result.n_units, result.unit)} of returns can hide {listed([*hidden, 'skew', 'rare losses'])}"
        + (f", and the table lacks {counted(unlisted, 'strategy', 'strategies')}." if unlisted else ".")
    )


def _bar(result: ComparisonFigures) -> str:
    return "the baseline" if result.baseline else "0"


def _p_text(p_value: float) -> str:
    return rounded_up(p_value, decimals_for(p_value))


def backtest_table(result: ComparisonFigures, backtest: Backtest) -> Table:
    rows, status = [], backtest.published_status
    if (p_value := backtest.p_value) is not None:
        meaning = f"At most how often luck does this well, if no strategy beats {_bar(result)}."
        rows.append(["p-value of an edge", _p_text(p_value), backtest.p_value_status, meaning])
    meaning = "The same, if this history shows all the risk and the table every strategy."
    rows.append(["Plain bootstrap's p-value", _p_text(backtest.bootstrap_p_value), status, meaning])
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


def backtest_chart(result: ComparisonFigures, backtest: Backtest) -> CurveChart:
    curves, tried = backtest.curves, counted(len(result.candidates), "strategy", "strategies")
    xs = curves.rows if curves.dates is None else range(len(curves.rows))
    lines = [Curve(label=f"Winner: {result.winner}", xs=xs, ys=curves.winner)]
    if result.baseline and curves.baseline:
        lines.append(Curve(label=f"Baseline: {result.baseline.name}", xs=xs, ys=curves.baseline))
    title, luck = "The winner and luck", f"Best of {tried} with no edge over {_bar(result)}"
    if backtest.allowance:
        title += f": an edge over {_bar(result)} is shown if it ends above them all"
        luck += f", times {backtest.allowance:.1f} to match the bound"
    at_one_risk = result.periods_per_year and any(curves.winner)
    return CurveChart(
        name="returns",
        title=title,
        x_label="rows, in time order" if curves.dates is None else "date",
        y_label="sum of returns" + (", at the winner's volatility" if at_one_risk else ""),
        x_names=curves.dates,
        curves=lines,
        crowd=[Curve(label=luck, xs=xs, ys=each) for each in curves.coin_flips],
    )
