"""Certificates for a fitted decision tree.

The bound counts the labellings by all trees of that size. It therefore holds wherever the thresholds lie,
and whatever rows, weights or tuning produced them.
"""

from typing import Any

import numpy as np

from rademacher.bounds.growth import log_tree_growth
from rademacher.bounds.hypergeometric import hypergeometric_bound
from rademacher.bounds.method import Method
from rademacher.models.provers.proof import (
    ALL_LABELS_SEEN,
    BY_COUNTING,
    FIXED_KIND,
    Proof,
    from_growth,
)
from rademacher.models.provers.sample import Sample
from rademacher.wording import counted

FIXED_FEATURES = (
    "The features were chosen without these rows, and so was any transformation of them other than "
    "rescaling each column."
)
_MIXED = -1


def tree_proof(model: Any, sample: Sample, delta: float) -> Proof:
    splits = _splits_that_matter(model.tree_)
    share = delta / ((splits + 1) * (splits + 2))  # the shares of all sizes add up to δ

    def log_growth(points: int) -> float:
        return log_tree_growth(points, splits, sample.values.shape[1], sample.n_labels)

    return Proof(
        name=f"this tree of {counted(splits, 'split')}",
        model=model,
        errors=sample.errors,
        value=hypergeometric_bound(sample.errors, sample.n, share, log_growth=log_growth),
        method=Method(f"{BY_COUNTING} over all trees", "certificates.md#fitted-trees"),
        assumes=(FIXED_KIND, FIXED_FEATURES, ALL_LABELS_SEEN),
        rademacher=lambda: from_growth(log_growth(sample.n), sample.errors, sample.n, share),
    )


def _splits_that_matter(tree: Any) -> int:
    """A split does not matter if every leaf below it gives the same label."""
    labels = tree.value[:, 0].argmax(axis=1).tolist()
    lefts, rights = tree.children_left.tolist(), tree.children_right.tolist()
    for node in reversed(np.flatnonzero(tree.children_left >= 0).tolist()):  # children follow their parent
        labels[node] = labels[lefts[node]] if labels[lefts[node]] == labels[rights[node]] else _MIXED
    return labels.count(_MIXED)
