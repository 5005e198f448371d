"""The allowance for cross-validation, whose folds train one another. docs/proofs/search.md gives the reasons."""

from math import log

_LEAST_WIDENING = 1.3
_SELECTION_SLOPE = 0.05
_MANY_FEATURES = 100  # more cost little more


def fold_widening(folds: float, features: int | None = None) -> float:
    """How many times as wide as for independent rows a bound must be. Unknown features count as many.

    The more rows the folds' models share, and the more features they can pick from, the more often they all
    pick the one that fits the whole sample by chance.
    """
    choices = min(features or _MANY_FEATURES, _MANY_FEATURES)
    return round(max(_LEAST_WIDENING, 1 + _SELECTION_SLOPE * log(folds) * log(choices)), 2)


def widening_note(factor: float) -> str:
    return f"Each fold trains the others, so bounds are {factor:g} times as wide as for independent rows."
