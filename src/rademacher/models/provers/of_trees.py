"""Certificates for a fitted decision tree.

The bound counts the labellings by all trees of that size. It therefore holds wherever the thresholds lie,
and whatever rows, weights or tuning produced them.
"""

import copy
from math import comb, log
from typing import Any

import numpy as np

from rademacher.arrays import Floats, Integers
from rademacher.bounds.compression import compression_bound
from rademacher.bounds.growth import log_tree_growth
from rademacher.bounds.hypergeometric import hypergeometric_bound
from rademacher.bounds.method import Method
from rademacher.models.provers.proof import ALL_LABELS_SEEN, BY_COUNTING, FIXED_KIND, Proof, from_growth
from rademacher.models.provers.sample import ScoredRows, dense
from rademacher.wording import counted

FIXED_FEATURES = (
    "The features were chosen without these rows, and so was any transformation of them other than "
    "rescaling each column."
)
_MIXED = -1


def tree_proof(model: Any, sample: ScoredRows, delta: float) -> Proof:
    nodes = _splits_that_matter(model.tree_)
    splits = len(nodes)
    share = delta / ((splits + 1) * (splits + 2))  # the shares of all sizes add up to δ

    def log_growth(points: int) -> float:
        return log_tree_growth(points, splits, sample.X.shape[1], sample.n_labels)

    return Proof(
        name=f"this tree of {counted(splits, 'split')}",
        model=model,
        errors=sample.errors,
        value=hypergeometric_bound(sample.errors, sample.n, share, log_growth=log_growth),
        method=Method(f"{BY_COUNTING} over all trees", "certificates.md#fitted-trees"),
        assumes=(FIXED_KIND, FIXED_FEATURES, ALL_LABELS_SEEN),
        rademacher=lambda: from_growth(log_growth(sample.n), sample.errors, sample.n, share),
        tightened=_snapped(model, nodes, sample, share),
    )


def _snapped(model: Any, nodes: list[int], sample: ScoredRows, delta: float) -> Proof | None:
    """A copy with each threshold lowered to a row's value, which those rows and a short message rebuild."""
    if not 0 < len(nodes) < sample.n - sample.errors:
        return None
    snapped, labels, reaching = copy.deepcopy(model), sample.n_labels, {0: np.arange(sample.n)}
    tree = snapped.tree_
    for node in nodes:
        rows = reaching.pop(node)
        values = _column(sample.X, rows, tree.feature[node])
        is_left = values <= tree.threshold[node]
        if not is_left.any():
            return None
        tree.threshold[node] = values.compress(is_left).max()
        reaching[tree.children_left[node]] = rows.compress(is_left)
        reaching[tree.children_right[node]] = rows.compress(~is_left)
    price = log(comb(sample.n + len(nodes) - 1, len(nodes))) + (len(nodes) + 1) * log(labels)
    sizes: dict[int, int] = {}
    for node in reversed(nodes):
        sizes[node] = 1 + sizes.get(tree.children_left[node], 0) + sizes.get(tree.children_right[node], 0)
        price += log(sizes[node] * sample.X.shape[1]) + (sizes[node] == 1) * log(1 - 1 / labels)
    return Proof(
        name="this tree with its thresholds lowered to row values",
        model=snapped,
        errors=sample.errors,
        value=compression_bound(sample.errors, sample.n, delta, kept_rows=len(nodes), log_choices=price),
        method=Method("compression bound", "certificates.md#trees-with-lowered-thresholds"),
        assumes=(FIXED_KIND, FIXED_FEATURES, ALL_LABELS_SEEN),
        rademacher=lambda: None,
    )


def _column(values: Any, rows: Integers, at: int) -> Floats:
    """Rounded as a tree reads it."""
    column = (
        values[:, at][rows] if isinstance(values, np.ndarray) else dense(values[rows, at : at + 1]).ravel()
    )
    return column.astype(np.float32).astype(np.float64)


def _splits_that_matter(tree: Any) -> list[int]:
    """A split does not matter if every leaf below it gives the same label."""
    labels = tree.value[:, 0].argmax(axis=1).tolist()
    lefts, rights = tree.children_left.tolist(), tree.children_right.tolist()
    for node in reversed(np.flatnonzero(tree.children_left >= 0).tolist()):  # children follow their parent
        labels[node] = labels[lefts[node]] if labels[lefts[node]] == labels[rights[node]] else _MIXED
    return [node for node, label in enumerate(labels) if label == _MIXED]
