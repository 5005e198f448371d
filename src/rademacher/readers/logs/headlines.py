"""Checking rows against the figures that their tool reported."""

import math
from collections.abc import Iterable
from typing import Any

from rademacher.errors import InputError

EDITED = "It may have been cut short or edited; use the original, or run it again."


def mean_of(scores: Iterable[float | None]) -> float:
    known = [score for score in scores if score is not None and score == score]
    return sum(known) / len(known) if known else math.nan


def agree(theirs: Any, ours: float) -> bool:
    return isinstance(theirs, int | float) and math.isclose(theirs, ours, rel_tol=1e-6, abs_tol=1e-9)


def check_headline(place: object, metric: str, stated: tuple[Any, Any], found: tuple[float, int]) -> None:
    """Each pair is a mean and a count. None stands for one that the log does not state."""
    (figure, count), (ours, n_rows) = stated, found
    if isinstance(count, int | float) and count != n_rows:
        means = f" ({metric}: {figure:.6g} against {ours:.6g})" if isinstance(figure, int | float) else ""
        raise InputError(
            f"{place} reports {count:,.0f} examples, and its rows hold {n_rows:,}{means}. {EDITED}"
        )
    if isinstance(figure, int | float) and figure == figure and not agree(figure, ours):
        raise not_a_mean(metric, f"{place} reports {figure:.6g}, and its {n_rows:,} rows average {ours:.6g}")


def not_a_mean(metric: str, reason: str) -> InputError:
    return InputError(
        f"{metric!r} is not a mean over rows: {reason}. The bounds hold only for a mean of one score a row, "
        "so choose a metric such as accuracy."
    )
