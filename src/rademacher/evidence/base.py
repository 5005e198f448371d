"""The interface between a kind of score and the figures about its best candidate.

Every figure here is a merit: higher is better, and a bounded one lies in [0, 1].
"""

from abc import ABC, abstractmethod
from dataclasses import dataclass, replace
from typing import Literal, NamedTuple

from rademacher.arrays import Booleans, Floats, Integers
from rademacher.bounds.method import Method
from rademacher.evidence.noise import Noise
from rademacher.evidence.scale import Scale
from rademacher.evidence.standings import Standings


@dataclass(frozen=True)
class Budget:
    """The chance that a figure fails, and the number of candidates that share it."""

    delta: float
    n_tried: int
    n_unranked: int = 0  # those of them that stopped part of the way, perhaps for their scores
    seed: int = 0  # for a proof that simulates
    n_draws: int = 2000  # and how hard it may work
    is_trial: bool = False  # the figures will be thrown away, so the quickest proof will do

    def split(self, parts: int) -> "Budget":
        return replace(self, delta=self.delta / parts)

    @property
    def per_candidate(self) -> float:
        return self.delta / self.n_tried

    @property
    def per_pair(self) -> float:
        return self.delta / max(1, self.n_tried * (self.n_tried - 1))

    @property
    def per_rival(self) -> float:
        return self.delta / max(1, self.n_tried - 1)


class Floor(NamedTuple):
    merit: float
    method: Method


class Proofs(ABC):
    """Limits that hold at any sample size. `level` is the chance that any one of them fails."""

    test: Method | None  # that of `beats`; None if it could rule out next to nothing

    @abstractmethod
    def limits(self, level: float) -> tuple[Floats, Floats]:
        """A floor and a ceiling for each candidate."""

    @abstractmethod
    def floor(self, chosen: Integers, level: float) -> Floor:
        """The least of their floors."""

    def winner_floor(self, winners: Integers, budget: Budget) -> Floor:
        """One floor for all of `winners`, which were picked for their scores."""
        merit, method = self.floor(winners, budget.per_candidate)
        return Floor(merit, replace(method, name=method.name + " at δ/N" * (budget.n_tried > 1)))

    @abstractmethod
    def gain_floor(self, chosen: Integers, baseline: int, level: float) -> Floor:
        """The least of the floors under each one's gain over the baseline."""

    @abstractmethod
    def beats(self, challengers: Integers, targets: Integers, level: float) -> Booleans:
        """Whether each challenger is better than each target. A pair may be passed over to save time."""

    def complexity_floor(self, complexity: float, n_draws: int, delta: float) -> Floor | None:
        """The winner's floor from the Rademacher complexity about the middle of the range."""
        return None


@dataclass(frozen=True, kw_only=True, eq=False)
class Evidence(Standings):
    scale: Scale
    values: Floats  # the scores, in the user's units
    gaps: Floats
    n: int
    unit: Literal["row", "group", "block"]
    n_units: int
    are_independent: bool  # the units
    premises: tuple[str, ...]
    proofs: Proofs | None
    why_no_proof: str | None
    noise: Noise | None
    holds_at_any_size: bool = False  # the proofs do, and nothing else
    widening: float = 1.0  # of approximate margins, for dependence that the rows do not show
    about: str = ""  # words that narrow "new rows"
    errors: Floats | None = None  # standard errors, where there are no rows to draw signs for
