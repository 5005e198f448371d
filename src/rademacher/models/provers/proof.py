"""What `certify` learns about one class or model, before it picks among them."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any

from rademacher.bounds.method import Method
from rademacher.bounds.sign_draws import sign_draw_margin
from rademacher.bounds.uniform import empirical_margin, growth_complexity

# Unless the user sets the number of draws, a bound pays for this few. The number made may then depend on X.
FEWEST_DRAWS = 64
BY_COUNTING = "hypergeometric tail inversion"
BY_COMPLEXITY = "certificates.md#the-rademacher-bound-beside-the-certificate"
FIXED_KIND = "The kind of model was chosen without these rows. To choose among kinds, pass them in one list."
ALL_LABELS_SEEN = "The labels seen are all the labels there are."


@dataclass(frozen=True, kw_only=True)
class RademacherProof:
    value: float
    method: Method
    complexity: float  # of ±1 predictions, which is twice that of their losses
    standard_error: float = 0.0
    n_draws: int = 0  # 0 if `complexity` is a proved ceiling
    theorem_3: float | None = None
    assumes: tuple[str, ...] = ()


@dataclass(frozen=True, kw_only=True)
class Proof:
    name: str  # such as "the best of the stumps"
    model: Any
    errors: int
    value: float
    method: Method
    assumes: tuple[str, ...]
    rademacher: Callable[[], RademacherProof | None]  # may be slow, so only the winner's is asked for

    tightened: "Proof | None" = None  # of a variant that predicts the same on these rows

    def or_weaker(self, other: "Proof") -> "Proof":
        """The higher of each bound, which holds if the assumptions of either do."""

        def rademacher() -> RademacherProof | None:
            sides = filter(None, (self.rademacher(), other.rademacher()))
            return max(sides, key=lambda side: side.value, default=None)

        return replace(
            max(self, other, key=lambda each: each.value),
            errors=self.errors,
            rademacher=rademacher,
            tightened=None,
        )


def from_complexity(
    complexity: float, errors: int, n: int, delta: float, paid_draws: int = FEWEST_DRAWS, **fields: Any
) -> RademacherProof:
    """The bounds on a 0/1 error that follow from the empirical complexity of a class."""
    return RademacherProof(
        value=min(1.0, errors / n + sign_draw_margin(complexity / 2, n, paid_draws, delta)),
        complexity=complexity,
        theorem_3=min(1.0, errors / n + empirical_margin(complexity, n, delta)),
        **fields,
    )


def from_growth(log_growth: float, errors: int, n: int, delta: float) -> RademacherProof:
    ceiling = min(1.0, growth_complexity(log_growth, n))
    return from_complexity(
        ceiling, errors, n, delta, method=Method("Rademacher bound from Massart's lemma", BY_COMPLEXITY)
    )
