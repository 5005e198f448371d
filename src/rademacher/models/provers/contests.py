"""A linear or kernel classifier as contests between pairs of labels. A label that wins all is predicted.

A row's margin is its true label's least lead over another label, each lead divided by the norm of that
contest's function. The intercept counts as the weight of one more feature, which is always 1.
"""

from collections.abc import Callable
from typing import Any

import numpy as np

from rademacher.arrays import Floats, Integers
from rademacher.models.provers.admission import declared_gamma
from rademacher.models.provers.sample import ScoredRows, dense, sums_of_squares

_KERNEL_CELLS = 2**20


def plays_in_pairs(model: Any) -> bool:
    """True if each pair of labels has a function of its own, rather than each label a score."""
    return hasattr(model, "support_") and len(model.classes_) > 2


def linear_margins(model: Any, sample: ScoredRows) -> dict[str, Floats]:
    """The margins under the l2 norm and, for two labels, under the l1 norm."""
    coefficients = np.atleast_2d(dense(model.coef_))
    table = np.column_stack([coefficients, np.broadcast_to(model.intercept_, len(coefficients))])
    if len(model.classes_) == 2:  # one product, and no copy of the rows
        scores = sample.X @ table[0, :-1] + table[0, -1]
        leads = _held_to_errors(np.where(sample.y == 1, scores, -scores), sample)
        return {f"l{order}": leads / (np.linalg.norm(table[0], order) or np.inf) for order in (2, 1)}

    def leads_and_norms(label: int, rows: Integers) -> tuple[Floats, Floats]:
        own = _contests(model, table, label)
        return sample.X[rows] @ own[:, :-1].T + own[:, -1], np.linalg.norm(own, axis=1)

    return {"l2": _least_leads(leads_and_norms, sample, len(model.classes_))}


def kernel_margins(model: Any, sample: ScoredRows) -> Floats:
    size = len(model.classes_)
    owners = np.repeat(np.arange(size), model.n_support_)
    # Row s, column c: the weight of support vector s in the contest of its own label against c.
    strengths = np.zeros((len(owners), size))
    strengths[owners[:, None] != np.arange(size)] = np.abs(dense(model.dual_coef_)).T.ravel()
    intercepts = [_contests(model, model.intercept_[:, None], label)[:, 0] for label in range(size)]

    def leads(label: int, points: Any) -> Floats:
        weights = strengths * (owners == label)[:, None]
        weights[np.arange(len(owners)), owners] = -strengths[:, label]
        return _kernel_product(model, points, weights)

    own = [np.flatnonzero(owners == label) for label in range(size)]
    halves = np.array(
        [
            (strengths[at] * leads(label, model.support_vectors_[at])).sum(axis=0)
            for label, at in enumerate(own)
        ]
    )
    norms = np.sqrt(np.maximum(halves + halves.T, 0) + np.square(intercepts))
    return _least_leads(
        lambda label, rows: (leads(label, sample.X[rows]) + intercepts[label], norms[label]),
        sample,
        size,
    )


def kernel_diagonal(model: Any, sample: ScoredRows) -> Floats:
    """k(x, x) for each row."""
    if model.kernel == "rbf":
        return np.ones(sample.n)
    return (declared_gamma(model) * sums_of_squares(sample.X, axis=1) + model.coef0) ** model.degree


def _contests(model: Any, table: Floats, label: int) -> Floats:
    """From scikit-learn's rows of parameters, a row for each rival that is positive where `label` leads."""
    size = len(model.classes_)
    if not plays_in_pairs(model):
        scores = np.vstack([np.zeros_like(table), table]) if size == 2 else table
        return scores[label] - scores
    rivals = np.arange(size)
    first, second = np.minimum(rivals, label), np.maximum(rivals, label)
    pairs = first * (2 * size - first - 1) // 2 + second - first - 1  # in the order 0-1, 0-2, ..., 1-2, ...
    return np.sign(rivals - label)[:, None] * table[pairs % len(table)]


def _least_leads(
    leads_and_norms: Callable[[int, Integers], tuple[Floats, Floats]], sample: ScoredRows, size: int
) -> Floats:
    margins = np.zeros(sample.n)
    for label in range(size):
        rows = np.flatnonzero(sample.y == label)
        leads, norms = leads_and_norms(label, rows)
        margins[rows] = np.delete(leads / np.where(norms > 0, norms, np.inf), label, axis=1).min(axis=1)
    return _held_to_errors(margins, sample)


def _held_to_errors(margins: Floats, sample: ScoredRows) -> Floats:
    """Rounding must not give a margin to a row that the model gets wrong."""
    return np.where(sample.wrong, np.minimum(margins, 0), margins)


def _kernel_product(model: Any, points: Any, weights: Floats) -> Floats:
    """k(points, support vectors) @ weights, a block of rows at a time."""
    vectors, gamma = model.support_vectors_, declared_gamma(model)
    if model.kernel == "rbf" and isinstance(vectors, np.ndarray) and isinstance(points, np.ndarray):
        centre = vectors.mean(axis=0)  # distances from dot products lose their digits far from the origin
        points, vectors = points - centre, vectors - centre
    own, theirs = (gamma * sums_of_squares(rows, axis=1) for rows in (points, vectors))
    scaled = vectors.T * (2 * gamma if model.kernel == "rbf" else gamma)
    step = max(16, _KERNEL_CELLS // len(weights))
    product = np.empty((len(own), weights.shape[1]))
    for start in range(0, len(own), step):
        rows = slice(start, start + step)
        block = dense(points[rows] @ scaled)
        if model.kernel == "rbf":
            block -= own[rows, None]
            block -= theirs
            np.exp(block, out=block)
        else:
            block = (block + model.coef0) ** model.degree
        product[rows] = block @ weights
    return product
