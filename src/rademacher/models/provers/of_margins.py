"""Certificates for a fitted linear classifier or kernel SVM."""

import math
from typing import Any

import numpy as np

from rademacher.arrays import Floats
from rademacher.bounds.growth import log_halfspace_growth
from rademacher.bounds.hypergeometric import hypergeometric_bound
from rademacher.bounds.log_tails import log_choose
from rademacher.bounds.margins import l1_ball_complexity, l2_ball_complexity, margin_bound
from rademacher.bounds.method import Method
from rademacher.errors import InputError
from rademacher.models.provers import contests
from rademacher.models.provers.admission import HOLD_OUT
from rademacher.models.provers.of_trees import FIXED_FEATURES
from rademacher.models.provers.proof import (
    ALL_LABELS_SEEN,
    BY_COUNTING,
    FIXED_KIND,
    Proof,
    RademacherProof,
    from_growth,
)
from rademacher.models.provers.sample import ScoredRows, dense, sums_of_squares
from rademacher.models.provers.scalers import was_scaled_on_these_rows

_FIXED_SCALE = "The features and their scales were fixed without these rows: no scaler was fitted to them."
_FIXED_KERNEL = "The kernel and its settings were chosen without these rows."


def linear_proof(model: Any, sample: ScoredRows, delta: float) -> Proof:
    """The least of three bounds that take a third of δ each: by counting, and by l2 and l1 margins."""
    margins = contests.linear_margins(model, sample)
    # With a function for each pair, a vote can rescue a label that lost a contest. The count ignores that.
    losses = int(np.count_nonzero(margins["l2"] <= 0)) if contests.plays_in_pairs(model) else sample.errors
    value, ceiling = _by_counting(model, sample, losses, delta / 3)
    is_scaled = was_scaled_on_these_rows(sample)
    by_margins = [] if is_scaled else _by_linear_margins(margins, sample, len(model.classes_), delta / 3)
    rademacher = min(by_margins, key=lambda found: found.value, default=ceiling)
    method = Method(f"{BY_COUNTING} over all linear classifiers", "certificates.md#fitted-linear-classifiers")
    premise = FIXED_FEATURES
    if by_margins and rademacher.value < value:
        value, method, premise = rademacher.value, rademacher.method, _FIXED_SCALE
    return Proof(
        name=f"this {type(model).__name__}",
        model=model,
        errors=sample.errors,
        value=value,
        method=method,
        assumes=(FIXED_KIND, premise, ALL_LABELS_SEEN),
        rademacher=lambda: rademacher,
    )


def kernel_proof(model: Any, sample: ScoredRows, delta: float) -> Proof:
    if was_scaled_on_these_rows(sample):
        raise InputError(
            "A column of X has a variance of exactly 1 or spans exactly 0 to 1, so a scaler was fitted to these "
            "rows. That makes the kernel depend on them, and the proof needs it fixed in advance. Fit the scaler "
            f"on other rows or divide by known constants, and refit; or {HOLD_OUT}."
        )
    unit = _l2_complexity(contests.kernel_diagonal(model, sample), sample, len(model.classes_))
    found = _by_margins(contests.kernel_margins(model, sample), unit, delta, "kernel")
    return Proof(
        name=f"this {type(model).__name__}",
        model=model,
        errors=sample.errors,
        value=found.value,
        method=found.method,
        assumes=(FIXED_KIND, _FIXED_KERNEL, _FIXED_SCALE, ALL_LABELS_SEEN),
        rademacher=lambda: found,
    )


def _by_counting(model: Any, sample: ScoredRows, losses: int, delta: float) -> tuple[float, RademacherProof]:
    """Only the features that the model uses count, and it pays for having chosen them."""
    n_features, rivals = sample.X.shape[1], len(model.classes_) - 1
    used = int(np.count_nonzero(np.atleast_2d(dense(model.coef_)).any(axis=0)))
    functions = rivals * (rivals + 1) // 2 if contests.plays_in_pairs(model) else rivals
    share = delta / (n_features + 1)

    def log_growth(points: int) -> float:
        return log_choose(n_features, used) + log_halfspace_growth(points * rivals, functions * (used + 1))

    value = hypergeometric_bound(losses, sample.n, share, log_growth=log_growth)
    return value, from_growth(log_growth(sample.n), losses, sample.n, share)


def _by_linear_margins(
    margins: dict[str, Floats], sample: ScoredRows, n_labels: int, delta: float
) -> list[RademacherProof]:
    if n_labels > 2:
        units = {"l2": _l2_complexity(sums_of_squares(sample.X, axis=1), sample, n_labels)}
    else:
        squares = np.append(sample.column_squares, sample.n)  # the last column is the intercept's
        units = {
            "l2": l2_ball_complexity(squares.sum(), sample.n),
            "l1": l1_ball_complexity(math.sqrt(squares.max()), sample.n, len(squares)),
        }
    return [_by_margins(margins[norm], unit, delta, norm) for norm, unit in units.items()]


def _l2_complexity(diagonal: Floats, sample: ScoredRows, n_labels: int) -> float:
    """The sum over the contests of √trace / n, each on the rows of its two labels."""
    traces = np.bincount(sample.y, diagonal + 1, n_labels)
    return float(np.triu(np.sqrt(traces[:, None] + traces), 1).sum() / sample.n)


def _by_margins(margins: Floats, unit_complexity: float, delta: float, norm: str) -> RademacherProof:
    found = margin_bound(margins, unit_complexity, delta)
    return RademacherProof(
        value=found.value,
        method=Method(f"Rademacher bound from {norm} margins", "certificates.md#margins"),
        complexity=2 * found.complexity,
        assumes=(_FIXED_SCALE,),
    )
