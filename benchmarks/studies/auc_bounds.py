"""The margin and coverage of 95% lower bounds on the AUC of a picked winner, beside the usual methods."""

import sys

import numpy as np
from scipy import special

import rademacher
from benchmarks.tables import _latent

DRAWS = 400
METHODS = (
    "proved",
    "calibrated",
    "DeLong with Bonferroni",
    "percentile bootstrap",
    "bootstrap bias correction",
)


def weighted_aucs(wins, positives, negatives):
    """(candidates, draws), from each candidate's matrix of wins and each draw's weights."""
    totals = np.einsum("jpb,pb->jb", wins @ negatives, positives)
    return totals / np.maximum(positives.sum(axis=0) * negatives.sum(axis=0), 1e-9)


def lower_bounds(y, scores, rng):
    result = rademacher.compare(scores, y=y, metric="auc", n_draws=512, rng=rng, n_jobs=1)
    wins = (scores[y].T[:, :, None] > scores[~y].T[:, None, :]).astype("f4")
    own = wins[result.winner]
    error = np.sqrt(sum(own.mean(axis=axis).var(ddof=1) / own.shape[1 - axis] for axis in (0, 1)))
    counts = [rng.multinomial(size, np.full(size, 1 / size), DRAWS).T.astype("f4") for size in own.shape]
    inside, outside = (
        weighted_aucs(wins, *counts),
        weighted_aucs(wins, *((each == 0).astype("f4") for each in counts)),
    )
    return result.score, [
        result.proved.value,
        result.calibrated.value,
        result.score + special.ndtri(0.05 / len(wins)) * error,
        np.quantile(inside[result.winner], 0.05),
        np.quantile(
            outside[inside.argmax(axis=0), np.arange(DRAWS)], 0.05
        ),  # pick in the bag, score out of it
    ]


if __name__ == "__main__":
    runs = int(sys.argv[1]) if sys.argv[1:] else 500
    print(f"| Positives, negatives | AUC | Candidates | {' | '.join(METHODS)} |\n" + "|---" * 8 + "|")
    for positives, negatives, auc, width in (
        (10, 90, 0.96, 1),
        (10, 90, 0.8, 10),
        (50, 50, 0.99, 10),
        (50, 150, 0.6, 100),
        (100, 900, 0.75, 30),
    ):
        rng, y = np.random.default_rng(0), np.arange(positives + negatives) < positives
        shifts = 2**0.5 * special.ndtri(auc) * y[:, None]
        found = [lower_bounds(y, _latent(rng, len(y), width, 0.5) + shifts, rng) for _ in range(runs)]
        scores, lows = map(np.array, zip(*found, strict=True))
        cells = [f"{np.mean(scores - low):.3f} ({np.mean(low <= auc):.0%})" for low in lows.T]
        print(f"| {positives}, {negatives} | {auc} | {width} | {' | '.join(cells)} |", flush=True)
