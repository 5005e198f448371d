"""The contracts of a class of functions, which becomes a `Family` on a sample."""

import math
from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import Any

from rademacher.arrays import Array, Floats
from rademacher.data.features import Features, as_features
from rademacher.data.labels import CodedLabels
from rademacher.data.options import Range
from rademacher.errors import InputError
from rademacher.numberlike import NumberLike
from rademacher.signs import Family

Cell = tuple[tuple[float, float, float], ...]  # the points of the plane where every ax + by ≤ c


@dataclass(frozen=True, eq=False, repr=False)
class Growth(NumberLike):
    """The most labellings that a class gives to any n points. It prints and compares as that number."""

    log: float  # natural logarithm
    exact: bool  # False: an upper bound
    value: float = math.inf  # a whole number, or infinity from 2¹⁰⁰⁰, where only `log` tells

    def __repr__(self) -> str:
        return ("" if self.exact else "at most ") + count_text(self.value, self.log)


def count_text(count: float, log: float) -> str:
    """In full if that is short, else as a power of two, rounded up."""
    return f"{count:,}" if count < 10**12 else f"2^{math.ceil(round(log / math.log(2) * 100, 4)) / 100:.12g}"


@dataclass(frozen=True, eq=False, repr=False)
class Dimension(NumberLike):
    """The VC dimension: the size of the largest set that a class shatters."""

    value: float  # a whole number, or infinity
    exact: bool  # False: an upper bound

    def __repr__(self) -> str:
        size = "infinite" if math.isinf(self.value) else f"{self.value:,.0f}"
        return size if self.exact else f"at most {size}"


@dataclass(frozen=True)
class Compression:
    """A rule with k errors on n rows has true error at most CP(k, n − rows, δ / exp(log_choices)).

    That holds for all the rules that the class can return at once, whatever their number of splits.
    """

    rows: int
    log_choices: float


class Rule(ABC):
    """A classifier that can be read. `str(rule)` gives its lines."""

    @abstractmethod
    def predict(self, X: Any) -> Array:
        """A label for each row, from the labels that the rule was fitted to."""

    @abstractmethod
    def lines(self) -> list[str]:
        """The rule in words, one case a line."""

    @property
    def splits(self) -> int:
        """How many thresholds it uses. Each is a value of one training row."""
        return 0

    def cells(self, values: Floats) -> list[Cell]:
        """Where it gives its second label, for a picture of these rows of one or two features."""
        return []

    def __repr__(self) -> str:
        return "\n".join(self.lines())


class FunctionClass(ABC):
    """Functions of the features, chosen before any row is seen."""

    value_range: Range | None = None  # holds for every member at every point; None if unbounded
    binary: bool = False  # every value is −1 or +1
    symmetric: bool = False  # the negative of a member is a member
    fixed_in_advance: bool = True  # False if the members depend on the sample; then no bound follows
    timed: bool = False  # its families measure `seconds_per_draw`, so no result may depend on that

    @property
    @abstractmethod
    def name(self) -> str:
        """A plural in lower case, for use in a sentence, such as 'stumps'."""

    def features(self, X: Any) -> Features:
        """Check a user's `X` and bring it into the form that `on` takes."""
        return as_features(X)

    @abstractmethod
    def on(self, features: Features) -> Family:
        """The class tied to a sample."""

    def growth(self, n: int, n_features: int = 1) -> Growth | None:
        """The growth function of a binary class, if known."""
        return None

    def vc_dimension(self, n_features: int = 1) -> Dimension | None:
        """The VC dimension of a binary class, if known."""
        return None

    def labellings(self, features: Features) -> int | None:
        """How many labellings a binary class gives these rows, if it knows better than trying all 2ⁿ."""
        return None

    def deviations(self, features: Features, known: Any) -> tuple[float, float]:
        """The most that a member's mean on these rows is above its true mean, and the most that it is below.

        `known` gives the true means, in the form that suits the class; see `classes.means`.
        """
        raise InputError(
            f"The uniform deviation of {self.name} has no closed form. "
            "List the functions that matter in classes.Finite, with their means."
        )


class Classifiers(FunctionClass):
    """A binary class that finds its best member. `on`, `growth` and `vc_dimension` are for two labels."""

    value_range = (-1.0, 1.0)
    binary = True
    drawable = False  # its rules have `cells`

    @abstractmethod
    def best(self, features: Features, labels: CodedLabels) -> Rule:
        """A member with the fewest errors. Raises `InputError` if there are more labels than it can give."""

    @abstractmethod
    def growth(self, n: int, n_features: int = 1) -> Growth: ...

    @abstractmethod
    def vc_dimension(self, n_features: int = 1) -> Dimension: ...

    def compression(self, n: int, n_features: int, n_labels: int, splits: int | None) -> Compression | None:
        """The price of a rule from `best` with so many splits (None: the most), or None if it has none."""
        return None


def is_function_class(value: Any) -> bool:
    """True for `Stumps()`, and for `Stumps`."""
    return isinstance(value, FunctionClass) or (isinstance(value, type) and issubclass(value, FunctionClass))


def as_function_class(value: Any) -> FunctionClass:
    """Check `value`, taking `Stumps` for `Stumps()`."""
    if not is_function_class(value):
        raise InputError(
            f"Expected a class of functions, such as classes.Stumps(); got a {type(value).__name__}."
        )
    try:
        return value() if isinstance(value, type) else value
    except TypeError:
        raise InputError(f"{value.__name__} needs arguments: pass {value.__name__}(...).") from None
