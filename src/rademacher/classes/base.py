"""The contract of a family of functions tied to a sample."""

from abc import ABC, abstractmethod

from rademacher.arrays import Floats
from rademacher.signs import Signs


class Family(ABC):
    """Functions evaluated on `n` fixed rows. It holds no randomness, and several threads may call it."""

    n: int
    exact: bool = True  # False if `best_sums` may fall short of the maximum
    batch_draws: int = 1024  # the most draws a call should get, to bound its memory
    seconds_per_draw: float  # a rough estimate, for batching and for refusing work that would take hours
    uses_blas: bool = False  # True if a call already fills every core

    @abstractmethod
    def best_sums(self, signs: Signs) -> Floats:
        """For each sign vector σ, the maximum over members f of Σ σᵢ f(xᵢ)."""

    def steadied_best_sums(self, signs: Signs) -> Floats:
        """`best_sums` less any term of mean zero that lowers its variance."""
        return self.best_sums(signs)
