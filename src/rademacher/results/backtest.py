"""What a `Comparison` of trading strategies adds."""

from dataclasses import dataclass, field

from rademacher.bounds.method import Status
from rademacher.reports.as_json import NOT_IN_JSON


@dataclass(frozen=True, kw_only=True)
class EquityCurves:
    """Running sums of returns, after each number of `rows` in time order."""

    rows: tuple[int, ...]
    winner: tuple[float, ...]
    coin_flips: tuple[tuple[float, ...], ...]


@dataclass(frozen=True, kw_only=True)
class Backtest:
    """A figure is None where the table cannot give it. docs/backtests.md describes each."""

    p_value: float | None  # of "no strategy beats the baseline", or 0 if none is named
    p_value_status: Status
    deflated_sharpe_ratio: float | None
    overfitting_probability: float | None
    anti_serum_haircut: float | None  # annualised
    published_status: Status = "diagnostic"  # of those three, which allow for no memory in the returns
    curves: EquityCurves = field(metadata=NOT_IN_JSON, repr=False)
