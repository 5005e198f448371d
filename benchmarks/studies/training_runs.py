"""Two equal methods, each trained a few times: how often is one "really better", with and without `runs`?"""

import warnings

import numpy as np
from sklearn.datasets import load_digits
from sklearn.neural_network import MLPClassifier

import rademacher

TRIALS, ROWS, POOL = 1000, 400, 200


def networks():
    """Whether each of many under-trained networks is right on each held-out digit."""
    X, y = load_digits(return_X_y=True)
    with warnings.catch_warnings(action="ignore"):
        fits = [
            MLPClassifier((16,), max_iter=40, random_state=k).fit(X[:800] / 16, y[:800]) for k in range(POOL)
        ]
    return np.array([fit.predict(X[800:] / 16) == y[800:] for fit in fits])


def from_rates(draw):
    """Runs whose true accuracies come from `draw`, on rows of shared difficulty."""

    def sample(rng, count):
        shared = np.where(rng.random((count, ROWS)) < 0.7, rng.random(ROWS), rng.random((count, ROWS)))
        return shared < draw(rng, (count, 1))

    return sample


def populations():
    pool = networks()
    return {
        "under-trained networks": (
            lambda rng, count: pool[rng.integers(POOL, size=count)][
                :, rng.integers(pool.shape[1], size=ROWS)
            ],
            pool.mean(),
        ),
        "steady runs": (from_rates(lambda rng, shape: np.full(shape, 0.8)), 0.8),
        "normal runs": (from_rates(lambda rng, shape: rng.normal(0.8, 0.03, shape)), 0.8),
        "skewed runs": (from_rates(lambda rng, shape: 0.85 - rng.exponential(0.05, shape)), 0.8),
        "one run in five collapses": (
            from_rates(lambda rng, shape: rng.choice([0.9] * 4 + [0.55], shape)),
            0.83,
        ),
    }


def outcomes(sample, truth, runs, rng):
    old, new = sample(rng, 2 * runs).reshape(2, -1)
    table = {"id": np.tile(range(ROWS), runs), "seed": np.repeat(range(runs), ROWS), "old": old, "new": new}
    averaged, over_runs = (
        rademacher.compare(table, candidates="old,new", baseline="old", n_draws=64, n_jobs=1, **told)
        for told in ({"exclude": "seed"}, {"runs": "seed"})
    )
    own = over_runs.challenger
    return (
        averaged.challenger.proved > 0,
        own.calibrated > 0,
        own.score_calibrated <= truth,
        over_runs.calibrated <= truth,
    )


if __name__ == "__main__":
    print(
        "| Population | Runs | Better, averaged | Better, with `runs` | Own floor holds | Winner's floor holds |"
    )
    for name, (sample, truth) in populations().items():
        for runs in (3, 10):
            rng = np.random.default_rng(runs)
            rates = np.mean([outcomes(sample, truth, runs, rng) for _ in range(TRIALS)], axis=0)
            print(f"| {name} | {runs} | " + " | ".join(f"{rate:.1%}" for rate in rates) + " |", flush=True)
