"""The error of the score that `compare` says to expect, in standard errors: bias, and root mean square."""

import sys

import numpy as np

import rademacher
from benchmarks import tables
from benchmarks.harness import REAL_TABLES

ROWS = 200


def normal(means):
    def sample(rng):
        truth = means(rng) / np.sqrt(ROWS)
        return rng.standard_normal((ROWS, len(truth)), "f4") + truth, truth, np.full(len(truth), ROWS**-0.5)

    return sample


def coins(n, width, rate):
    truth, errors = np.full(width, rate), np.full(width, np.sqrt(rate * (1 - rate) / n))
    return lambda rng: (rng.random((n, width)) < rate, truth, errors)


def populations():
    """Each gives a table, its true means and their standard errors."""
    yield "500 equal", normal(lambda _: np.zeros(500))
    yield "One at 4.5 above 499", normal(lambda _: 4.5 * np.eye(1, 500)[0])
    yield "One at 5.6 above 499", normal(lambda _: 5.6 * np.eye(1, 500)[0])
    yield "100 spread by 1", normal(lambda rng: rng.standard_normal(100))
    yield "100 equal, 0/1 at 0.9 on 200 rows", coins(200, 100, 0.9)
    yield "100 equal, 0/1 at 0.98 on 100 rows", coins(100, 100, 0.98)
    if REAL_TABLES.is_dir():
        scores = tables.real_table("swebench_verified")
        known = scores.mean(axis=0), scores.std(axis=0) / np.sqrt(len(scores))
        yield "SWE-bench, resampled", lambda rng: (rng.choice(scores, len(scores)), *known)


def errors(sample, rng, run):
    scores, truth, units = sample(rng)
    result = rademacher.compare(
        scores, n_draws=64, rng=run, n_jobs=1
    )  # luck takes 256 picks up to 2,048 draws
    return (np.array([result.score, result.adjusted_score]) - truth[result.winner]) / units[result.winner]


if __name__ == "__main__":
    runs = int(sys.argv[1]) if sys.argv[1:] else 2000
    print("| Truth | Bias, raw | Error, raw | Bias, less luck | Error, less luck |\n" + "|---" * 5 + "|")
    for name, sample in populations():
        rng = np.random.default_rng(0)
        found = np.array([errors(sample, rng, run) for run in range(runs)]).T
        cells = [f"{each.mean():+.2f} | {np.sqrt(np.mean(each**2)):.2f}" for each in found]
        print(f"| {name} | {' | '.join(cells)} |", flush=True)
