"""Complexity, best members and shattering. Peers: scikit-learn, pycontree, and NumPy's bare products."""

import sys
import tempfile
from functools import partial
from itertools import product
from pathlib import Path
from subprocess import run

import numpy as np

from benchmarks import plane_peers
from benchmarks.harness import Race, command, print_races
from rademacher import (
    classes,
    complexity,
    distributional_complexity,
    find_shattered,
    shattering,
    uniform_deviation,
)
from rademacher.data.features import as_features
from rademacher.data.labels import as_labels

CANCER = Path(__file__).resolve().parents[2] / "examples" / "breast_cancer.csv"
DRAWS = 2000
SCRIPT = """
import sys, numpy as np, polars as pl
X = pl.read_csv(sys.argv[1]).drop("diagnosis").to_numpy()
signs = np.random.default_rng(0).choice(np.int8([-1, 1]), (len(X), 2000))
sums = (np.abs(2 * np.cumsum(signs[np.argsort(x)], 0, np.int32) - signs.sum(0)).max(0) for x in X.T)
print(np.max(list(sums), 0).mean() / len(X))
"""


def signs_for(n, count, dtype=np.int8):
    return np.random.default_rng(1).choice(np.array([-1, 1], dtype), (n, count))


def refit(make_model, X, count):
    labels = (signs_for(len(X), count).T > 0).astype(int)
    return lambda: [make_model().fit(X, y).score(X, y) for y in labels]


def sklearn_stump():
    from sklearn.tree import DecisionTreeClassifier

    return DecisionTreeClassifier(max_depth=1)


def contree():
    from pycontree import ConTree

    return ConTree(max_depth=2)


def cumulative_sums(X, count):
    """The best stump sums as NumPy users write them, ties aside."""
    signs = signs_for(len(X), count)
    return np.max(
        [np.abs(2 * np.cumsum(signs[np.argsort(x)], 0, np.int32) - signs.sum(0)).max(0) for x in X.T], 0
    )


def cut_races(size, cancer):
    for X in (cancer, np.random.default_rng(0).normal(size=(10_000 * size, 30))):
        yield Race(
            f"complexity, stumps, {len(X):,} x 30, {DRAWS:,} draws",
            partial(complexity, classes.Stumps(), X, n_draws=DRAWS),
            {
                "scikit-learn refits": refit(sklearn_stump, X, 4),
                "NumPy cumsum": partial(cumulative_sums, X, 100),
            },
            scale={"scikit-learn refits": DRAWS / 4, "NumPy cumsum": DRAWS / 100},
        )
    x = np.random.default_rng(0).normal(size=(100_000 * size, 1))
    for kind in (classes.Thresholds(), classes.Intervals()):
        yield Race(
            f"complexity, {kind.name}, {len(x):,} rows, {DRAWS:,} draws",
            partial(complexity, kind, x, n_draws=DRAWS),
            {"NumPy cumsum": partial(cumulative_sums, x, 100)},
            scale={"NumPy cumsum": DRAWS / 100},
        )


def tree_races(size, cancer):
    from sklearn.datasets import load_breast_cancer, load_digits

    generator = np.random.default_rng(0)
    for X in (cancer, generator.normal(size=(2000 * size, 10))):
        yield Race(
            f"complexity, trees of depth 2, {len(X):,} x {X.shape[1]}, 256 draws",
            partial(complexity, classes.Trees(), X, n_draws=256),
            {"pycontree": refit(contree, X, 4)},
            scale={"pycontree": 256 / 4},
        )
    X = generator.normal(size=(4000 * size, 12))
    tasks = {
        "breast cancer": load_breast_cancer(return_X_y=True),
        "digits": load_digits(return_X_y=True),
        f"{len(X):,} x 12, noisy": (X, (X[:, 0] + X[:, 1] + generator.logistic(size=len(X)) > 0).astype(int)),
    }
    for name, (X, y) in tasks.items():
        yield Race(
            f"best tree of depth 2, {name}",
            lambda X=X, y=y: classes.Trees().best(as_features(X), as_labels(y, len(y))),
            {"pycontree": lambda X=X, y=y: contree().fit(X, y)},
        )


def ball_races(size):
    from sklearn.metrics.pairwise import rbf_kernel

    generator = np.random.default_rng(0)
    X = generator.normal(size=(10_000 * size, 300))
    ready = partial(np.matmul, X.T.astype(np.float32), signs_for(len(X), DRAWS, np.float32))
    for kind in (classes.L1Ball(), classes.L2Ball()):
        ours = partial(complexity, kind, X, n_draws=DRAWS)
        yield Race(
            f"complexity, {type(kind).__name__}, {len(X):,} x 300", ours, floor={"bare product": ready}
        )
    X = generator.normal(size=(int(6000 * size**0.5), 30))
    signs = signs_for(len(X), 512, np.float32)
    yield Race(
        f"complexity, kernel ball, {len(X):,} x 30, 512 draws",
        partial(complexity, classes.KernelBall(), X, n_draws=512),
        floor={
            "scikit-learn's Gram matrix and one product": lambda: rbf_kernel(X.astype(np.float32)) @ signs
        },
    )


def plane_races(size):
    for kind, plain, n in (
        (classes.HalfSpaces(), plane_peers.half_spaces, int(300 * size**0.5)),
        (classes.Rectangles(), plane_peers.rectangles, int(100 * size**0.5)),
    ):
        X = np.random.default_rng(0).random((n, 2))
        yield Race(
            f"complexity, {kind.name}, {n:,} rows, 256 draws",
            partial(complexity, kind, X, n_draws=256),
            {"a NumPy search": partial(plain, X, signs_for(n, 256))},
        )


def textbook_races(size):
    def sampler(rng, n):
        return rng.random((n, 10))

    def by_numpy():
        return cumulative_sums(sampler(np.random.default_rng(0), n), 64)

    n, stumps = 1000 * size, classes.Stumps()
    peers, scale = {"NumPy cumsum": by_numpy}, {"NumPy cumsum": 200}
    ours = partial(distributional_complexity, stumps, sampler, n)
    yield Race(f"distributional_complexity, stumps, 200 samples of {n:,} x 10", ours, peers, scale=scale)
    ours = partial(uniform_deviation, stumps, sampler, n, means=lambda X: X)
    yield Race(f"uniform_deviation, stumps, 200 samples of {n:,} x 10", ours, peers, scale=scale)
    X = sampler(np.random.default_rng(0), n)

    def listed():
        return len(
            {np.packbits(flip ^ (x > t)).tobytes() for x in X.T for t, flip in product(x, (False, True))}
        )

    yield Race(
        f"shattering, stumps, {n:,} x 10", partial(shattering, stumps, X), {"a set of labellings": listed}
    )
    yield Race("find_shattered, stumps, 10 features", partial(find_shattered, stumps, X))


def command_races(size):
    import polars as pl

    with tempfile.TemporaryDirectory() as folder:
        large = Path(folder) / "large.csv"
        pl.DataFrame(np.random.default_rng(0).normal(size=(5000 * size, 30))).with_columns(
            diagnosis=1
        ).write_csv(large)
        for path in (CANCER, large):
            yield Race(
                f"rademacher complexity {path.name} --class stumps",
                command("complexity", path, "--class", "stumps", "--target", "diagnosis"),
                {
                    "a NumPy script": partial(
                        run, [sys.executable, "-c", SCRIPT, path], check=True, capture_output=True
                    )
                },
            )


def races(size=1):
    from sklearn.datasets import load_breast_cancer

    cancer = load_breast_cancer().data
    yield from cut_races(size, cancer)
    yield from tree_races(size, cancer)
    yield from plane_races(size)
    yield from ball_races(size)
    yield from textbook_races(size)
    yield from command_races(size)


if __name__ == "__main__":
    print_races(races())
