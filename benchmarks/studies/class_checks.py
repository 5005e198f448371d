"""Checks at full size: trees against pycontree on every draw, and a kernel ball's memory at 50,000 rows."""

import resource
import sys
import time

import numpy as np

from rademacher import classes, complexity
from rademacher.data.features import as_features
from rademacher.draws.sources import RandomSigns


def kernel_ball_memory():
    X = np.random.default_rng(0).normal(size=(50_000, 30))
    for n_draws in (None, 2000):
        started = time.perf_counter()
        found = complexity(classes.KernelBall(), X, n_draws=n_draws)
        peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * (1 if sys.platform == "darwin" else 1024)
        print(
            f"Kernel ball, 50,000 x 30, {found.n_draws} draws: {found.value:.6f} ± {found.standard_error:.6f} "
            f"in {time.perf_counter() - started:.1f} s; the process peaked at {peak / 1e9:.2f} GB"
        )


def trees_against_pycontree(count=256):
    from pycontree import ConTree
    from sklearn.datasets import load_breast_cancer

    X = load_breast_cancer().data
    signs = RandomSigns(len(X), 0, count, seed=0)
    ours = (len(X) - classes.Trees().on(as_features(X)).best_sums(signs)) / 2
    labels = (signs.dense().T > 0).astype(int)
    theirs = [(ConTree(max_depth=2).fit(X, y).predict(X) != y).sum() for y in labels]
    print(
        f"Trees of depth 2 on breast cancer: the same fewest errors as pycontree on {sum(ours == theirs)} of "
        f"{count} draws, and fewer on {sum(ours < theirs)}"
    )


if __name__ == "__main__":
    kernel_ball_memory()
    trees_against_pycontree()
