"""What a `Comparison` of trading strategies adds."""

from dataclasses import dataclass, field

from rademacher.bounds.method import Status
from rademacher.reports.as_json import NOT_IN_JSON


@dataclass(frozen=True, kw_only=True)
class EquityCurves:
    """Running sums of returns, for the chart of a backtest.

    Attributes:
        rows: How many rows, in time order, lie behind each point of the curves.
        dates: The date of each point, or None if the rows have no dates.
        winner: The winner's curve.
        baseline: The baseline's curve, or None without one. For Sharpe ratios it is scaled to the winner's volatility.
        coin_flips: 19 curves of pure luck, from the plain bootstrap. They are scaled by the bound's `allowance`, so the
            winner ends above them all exactly when an edge is shown.
    """

    rows: tuple[int, ...]
    dates: tuple[str, ...] | None
    winner: tuple[float, ...]
    baseline: tuple[float, ...] | None
    coin_flips: tuple[tuple[float, ...], ...]


@dataclass(frozen=True, kw_only=True)
class Backtest:
    """What a `Comparison` of trading strategies adds, as its `backtest`. Go by `p_value` and the comparison's bound.

    It is there for Sharpe ratios. It is also there for a time series of unbounded scores of both signs, if the highest
    mean wins.

    Attributes:
        p_value: How often luck alone would do this well if no strategy beat the baseline, or 0 if none is named. It is
            None if the table gives no approximate bound.
        p_value_status: How far `p_value` can be trusted.
        bootstrap_p_value: The same from a plain bootstrap of 999 draws, which allows for nothing that the history
            hides.
        allowance: How many times as much room the bound leaves for luck as the plain bootstrap does. It is None if
            either has no such margin.
        deflated_sharpe_ratio: The confidence that the winner's true ratio tops the best that luck would give. It is
            None without Sharpe ratios, or if several strategies were tried and only one is listed.
        overfitting_probability: How often the best strategy on half the history is no better than the median on the
            rest. It is None with fewer than 16 rows or two strategies.
        anti_serum_haircut: What the Rademacher Anti-Serum takes off the annualised Sharpe ratio. It is None without
            Sharpe ratios.
        published_status: The status of those three figures and of the plain bootstrap. It is always "diagnostic".
        curves: The curves of the chart. They are not in JSON.
    """

    p_value: float | None
    p_value_status: Status
    bootstrap_p_value: float
    allowance: float | None
    deflated_sharpe_ratio: float | None
    overfitting_probability: float | None
    anti_serum_haircut: float | None
    published_status: Status = "diagnostic"
    curves: EquityCurves = field(metadata=NOT_IN_JSON, repr=False)
