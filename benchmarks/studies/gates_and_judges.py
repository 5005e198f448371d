"""How often the gate "no more than a point worse" passes, and what a judge adds to people's labels."""

import sys

import numpy as np
from scipy import stats

import rademacher
from benchmarks.coverage.suites import judged


def gate_passes(n, disagreement, gain):
    """Exact: the bound depends on the wins and losses alone, and rises with the wins."""
    chances, total = ((disagreement + gain) / 2, (disagreement - gain) / 2), 0.0
    wins = 0
    for losses in range(int(stats.binom.isf(1e-7, n, chances[1])) + 1):
        while (
            rademacher.bounds.gaffke_lower(np.repeat([1, -1, 0], [wins, losses, n - wins - losses]), worst=-1)
            <= -0.01
        ):
            wins += 1
        total += stats.binom.pmf(losses, n, chances[1]) * stats.binom.sf(
            wins - 1, n - losses, chances[0] / (1 - chances[1])
        )
    return total


def judge_bounds(rng):
    from ppi_py import ppi_mean_ci

    judge, options = judged(rng)
    people, judge = options["human"][:400, 0], judge[:, 0].astype(float)
    ours, alone = (
        rademacher.compare(judge, **options, n_draws=64, rng=rng),
        rademacher.compare(people, n_draws=64),
    )
    theirs = np.ravel(ppi_mean_ci(people, judge[:400], judge[400:], alpha=0.1))
    return [(ours.score, ours.proved.value), (alone.score, alone.proved.value), (theirs.mean(), theirs[0])]


if __name__ == "__main__":
    for gain in (0, -0.01):
        print(f"n=2,000, 2% disagreement, true gain {gain}: passes {gate_passes(2000, 0.02, gain):.1%}")
    rng = np.random.default_rng(0)
    found = np.array([judge_bounds(rng) for _ in range(int(sys.argv[1]) if sys.argv[1:] else 2000)])
    for name, (scores, lows) in zip(
        ("with the judge", "labels alone", "ppi-python"), found.transpose(1, 2, 0), strict=True
    ):
        print(f"{name}: margin {np.mean(scores - lows):.4f}, held {np.mean(lows <= 0.7):.1%}")
