"""What `probe` returns."""

from collections.abc import Mapping, Sequence
from typing import Any, ClassVar, Literal

from rademacher.bounds.method import Status
from rademacher.reports.document import Histogram, Marker, Report, Table
from rademacher.reports.numbers import decimals_for
from rademacher.results.base import Result, result
from rademacher.wording import counted

Stop = Literal["precision", "n_draws", "time_budget", "interrupted"]

NOT_A_BOUND = (
    "Every figure is a diagnostic: a fit that misses the best match to the coin flips understates the "
    "capacity. For a proved bound, use certify, or confirm on held-out rows."
)
SCALE = "where 0 ignores coin flips and 1 fits them all"
FIGURES = (
    "complexity",
    "standard_error",
    "training_error",
    "suggested_gap",
    "cross_validated_error",
    "cross_validated_gap",
    "n_draws",
)
_EARLY_STOPS = {"time_budget": "The time budget ran out", "interrupted": "It was interrupted"}


@result
class Probe(Result):
    """What `probe` returns: how well a model fits coin flips, and what that suggests about its training error.

    An error is the share of wrong labels for classes, and the mean squared error for a regression. A gap is the
    error on new rows less the training error.

    Attributes:
        MEMORISING: The capacity from which a model counts as memorising.
        model: The model's name.
        task: "classification" or "regression".
        n: The number of rows.
        n_classes: The number of classes, or None for a regression.
        complexity: The capacity. It is 0 for a model that ignores coin flips, and 1 for one that fits them all.
        standard_error: The typical error in `complexity` from making only so many draws.
        memorises: Whether the capacity is 0.95 or more. The training error then says nothing about new rows.
        training_error: The error on the real labels, for the rows that the model was fitted to.
        suggested_gap: Twice the model's overfitting of coin flips. Read it as a rough ceiling on the gap.
        cross_validated_error: The error that cross-validation finds, or None if it was skipped.
        cross_validated_gap: That error less the training error. Read it as the estimate of the gap.
        n_draws: The number of refits on coin flips.
        stopped: What ended the draws: "precision", "n_draws", "time_budget" or "interrupted".
        seed: The seed of the coin flips and the folds.
        draws: The capacity as each draw measured it.
        notes: What was done to the data, in sentences.
        status: Always "diagnostic", since no figure here is a bound.
    """

    MEMORISING: ClassVar[float] = 0.95

    model: str
    task: Literal["classification", "regression"]
    n: int
    n_classes: int | None
    complexity: float  # the capacity: 0 ignores coin flips, 1 fits them all; for two classes the doubled gap
    standard_error: float
    memorises: bool  # the capacity is at least MEMORISING
    training_error: float  # on the real labels
    # Twice the overfitting of coin flips: how far the true error may pass the training error.
    suggested_gap: float
    cross_validated_error: float | None
    cross_validated_gap: float | None
    n_draws: int
    stopped: Stop
    seed: int
    draws: tuple[float, ...]  # the capacity as each draw measured it
    notes: tuple[str, ...] = ()
    status: Status = "diagnostic"

    @property
    def interrupted(self) -> bool:
        return self.stopped == "interrupted"

    @property
    def error_name(self) -> str:
        return "error rate" if self.n_classes else "mean squared error"

    def figure(self, error: float | None) -> str:
        """An error or a gap as text."""
        if error is None:
            return "-"
        scale = 1 if self.n_classes else max(self.suggested_gap, self.training_error) / 10
        return f"{error:z,.{3 if self.n_classes else decimals_for(scale)}f}"

    def columns(self) -> Mapping[str, Sequence[Any]]:
        return {name: [getattr(self, name)] for name in ("model", "n", *FIGURES)}

    def report(self) -> Report:
        gaps = [("Suggested by the coin flips", self.suggested_gap)]
        if self.cross_validated_gap is not None:
            gaps.append(("Cross-validated", self.cross_validated_gap))
        table = Table(
            title=f"The {self.error_name} on the real labels",
            header=("", "training", "gap", "training + gap"),
            rows=[
                (name, *map(self.figure, (self.training_error, gap, self.training_error + gap)))
                for name, gap in gaps
            ],
            align="lrrr",
        )
        chart = Histogram(
            title=f"Fit to coin flips in {counted(self.n_draws, 'draw')}",
            x_label="capacity (0: chance, 1: every flip fitted)",
            values=self.draws,
            markers=[Marker(label=f"Mean: {self.complexity:z.3f}", value=self.complexity)],
        )
        return Report(
            title=f"Coin-flip test of {self.model}",
            verdict=[self._capacity(), self._meaning(), *self._cautions()],
            tables=[table],
            charts=[chart],
            assumptions=[NOT_A_BOUND, self.coins(), *self.notes],
        )

    def coins(self) -> str:
        """What replaced the labels."""
        if self.n_classes:
            return f"The target has {self.n_classes:,} classes, each equally likely in a draw (seed {self.seed})."
        return f"The target is a quantity, replaced by coin flips of ± its standard deviation (seed {self.seed})."

    def _capacity(self) -> str:
        spread = f"standard error {self.standard_error:.3f}, " if self.n_draws > 1 else ""
        sentence = (
            f"{self.model} has capacity {self.complexity:z.3f} on these {self.n:,} rows "
            f"({spread}{counted(self.n_draws, 'draw')}), {SCALE}."
        )
        if self.n_classes is None:
            return f"{sentence} That is about {self.complexity * self.n:z,.1f} degrees of freedom."
        chance = 1 - 1 / self.n_classes
        return (
            f"{sentence} It gets {chance * (1 - self.complexity):z.1%} of them wrong; chance is {chance:.1%}."
        )

    def _meaning(self) -> str:
        training = f"training {self.error_name} of {self.figure(self.training_error)} on the real labels"
        if self.memorises:
            return (
                f"It can memorise anything, so its {training} says nothing about new rows. "
                "It may still predict well: only held-out rows can tell."
            )
        return (
            f"Doubling its lead over chance suggests that its {training} is too low by up to "
            f"{self.figure(self.suggested_gap)} (a diagnostic, not a bound)."
        )

    def _cautions(self) -> list[str]:
        cautions = []
        if self.cross_validated_gap is not None:
            finding = f"Cross-validation finds a gap of {self.figure(self.cross_validated_gap)}"
            if self.cross_validated_gap > self.suggested_gap and not self.memorises:
                finding += ", which is more: go by that"
            cautions.append(finding + ".")
        if self.stopped in _EARLY_STOPS:
            cautions.append(f"{_EARLY_STOPS[self.stopped]} after {counted(self.n_draws, 'draw')}.")
        return cautions
