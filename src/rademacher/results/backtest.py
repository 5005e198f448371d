"""What a `Comparison` of trading strategies adds."""

from dataclasses import dataclass, field

from rademacher.bounds.method import Status
from rademacher.reports.as_json import NOT_IN_JSON


@dataclass(frozen=True, kw_only=True)
class EquityCurves:
    """Running sums of returns, after each number of `rows` in time order."""

    rows: tuple[int, ...]
    dates: tuple[str, ...] | None
    winner: tuple[float, ...]
    baseline: tuple[float, ...] | None  # for Sharpe ratios, at the winner's volatility
    coin_flips: tuple[tuple[float, ...], ...]  # the winner ends above all just when an edge is shown


@dataclass(frozen=True, kw_only=True)
class Backtest:
    """A figure is None where the table cannot give it. docs/backtests.md describes each."""

    p_value: float | None  # of "no strategy beats the baseline", or 0 if none is named
    p_value_status: Status
    bootstrap_p_value: float  # of the same, with none of the bound's allowances
    allowance: float | None  # how many times the plain bootstrap's margin for luck the bound takes
    deflated_sharpe_ratio: float | None
    overfitting_probability: float | None
    anti_serum_haircut: float | None  # annualised
    published_status: Status = "diagnostic"  # of those three, and of the plain bootstrap
    curves: EquityCurves = field(metadata=NOT_IN_JSON, repr=False)
