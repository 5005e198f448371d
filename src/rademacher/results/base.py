"""What all results share."""

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, Self, TypeVar, dataclass_transform

from rademacher.bounds.method import Method, Side, Status
from rademacher.numberlike import NumberLike
from rademacher.reports.as_json import to_json
from rademacher.reports.document import Report
from rademacher.reports.numbers import rounded_down, rounded_up
from rademacher.wording import percent

if TYPE_CHECKING:
    import polars
    from matplotlib.figure import Figure

Kind = TypeVar("Kind")


@dataclass(frozen=True, kw_only=True, eq=False)
class Bound(NumberLike):
    """A one-sided bound on the pessimistic side, in the user's units. It compares and formats as its value."""

    value: float
    side: Side  # "lower": the truth is at least `value`
    status: Status
    confidence: float
    method: str
    assumes: tuple[str, ...]
    proof: str | None = None  # the page and section that prove the method

    @classmethod
    def by(
        cls,
        method: Method,
        value: float,
        side: Side,
        *,
        confidence: float,
        assumes: tuple[str, ...],
        premises_hold: bool = True,
        **more: Any,
    ) -> Self:
        """The status follows from the method, and from whether its premises are known to hold."""
        return cls(
            value=float(value),
            side=side,
            status=method.status(premises_hold),
            confidence=confidence,
            method=method.name,
            assumes=assumes,
            proof=method.proof and f"docs/proofs/{method.proof}",
            **more,
        )

    def figure(self, decimals: int = 3) -> str:
        """The value as text, rounded so that it still holds."""
        return (rounded_down if self.side == "lower" else rounded_up)(self.value, decimals)

    def phrase(self, decimals: int = 3) -> str:
        """Such as 'at least 0.724'."""
        return f"at {'least' if self.side == 'lower' else 'most'} {self.figure(decimals)}"

    def __str__(self) -> str:
        return f"{self.phrase(4)} ({self.status}, {percent(self.confidence)} confidence; {self.method})"


@dataclass(frozen=True, kw_only=True, eq=False)
class RademacherBound(Bound):
    """A bound that follows from a Rademacher complexity, with that complexity."""

    complexity: float
    standard_error: float


@dataclass_transform(frozen_default=True, kw_only_default=True, field_specifiers=(field,))
def result(cls: type[Kind]) -> type[Kind]:
    """Make a `Result` subclass a frozen dataclass that prints as its report."""
    return dataclass(frozen=True, kw_only=True, repr=False, eq=not issubclass(cls, NumberLike))(cls)


class Result(ABC):
    """A subclass gives its report and its main table; every rendering follows from those."""

    @abstractmethod
    def report(self) -> Report:
        """The result in words, tables and charts."""

    def summary(self) -> Report:
        """What is printed by default. A result with a short report has no other."""
        return self.report()

    @abstractmethod
    def columns(self) -> Mapping[str, Sequence[Any]]:
        """The main table, unrounded, as a list for each column."""

    def to_frame(self) -> "polars.DataFrame":
        """The main table as a polars data frame; its `to_pandas()` gives a pandas one."""
        import polars

        return polars.DataFrame(self.columns(), strict=False)

    def to_json(self) -> str:
        """What the command prints with `--json`."""
        return to_json(self)

    def to_html(self) -> str:
        """The self-contained page that the command writes with `--html`."""
        from rademacher.reports.html import to_page

        return to_page(self.report())

    def to_markdown(self, headlines: Sequence[str] = (), *, details: bool = False) -> str:
        """What the command prints with `--markdown`.

        Args:
            headlines: Lines to put first, in bold.
            details: Whether to give the full report in place of the summary.
        """
        from rademacher.reports.markdown import to_markdown

        return to_markdown(self.report() if details else self.summary(), headlines)

    def details(self) -> str:
        """The full report as text, which the command prints with `--details`."""
        from rademacher.reports.terminal import to_text

        return to_text(self.report())

    def plot(self, name: str | None = None) -> "Figure":
        """A matplotlib figure of the answer. It needs the extra `plot`.

        Args:
            name: Another picture, or "all". A comparison has "scores", "luck" and "ranks", and also "by" if it
                has tasks and "returns" if it is a backtest.

        Raises:
            InputError: If the result has no such picture.
        """
        from rademacher.reports.plots import to_figure

        return to_figure(self.summary() if name is None else self.report(), name)

    def __repr__(self) -> str:
        from rademacher.reports.terminal import to_text

        return to_text(self.summary())

    def _repr_html_(self) -> str:
        from rademacher.reports.html import to_fragment

        return to_fragment(self.summary())
