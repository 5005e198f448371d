"""The proved gain in F1 and precision: how often it fails, and its margin over the usual large-sample one."""

import sys

import numpy as np
from scipy import special

from rademacher.evidence.scale import UNIT
from rademacher.metrics import METRICS
from rademacher.metrics.base import Predictions

# The share of positives, the correlation of the two models' scores, and how far the new one's cut-off is moved.
DESIGNS = (
    (0.3, 0.9, 0),
    (0.3, 0.5, 0),
    (0.3, 0.99, 0),
    (0.1, 0.9, 0),
    (0.3, 0.9, -0.3),
    (0.3, 0.9, 0.5),
    (0.1, 0.9, -0.5),
)


def measured(metric, rng, n, share, correlation, shift):
    y, noise = rng.random(n) < share, rng.multivariate_normal([0, 0], [[1, correlation], [correlation, 1]], n)
    guesses = noise + 2 * y[:, None] > [1.2 + shift, 1.2]
    return METRICS[metric].measure(Predictions(y.view(np.int8), guesses.view(np.int8)))


def main(runs):
    rng, new, old = np.random.default_rng(0), np.array([0]), np.array([1])
    for metric in ("f1", "precision"):
        for design in DESIGNS:
            truth = np.subtract(*measured(metric, rng, 2_000_000, *design).effects.means)
            for n in (1000, 10_000):
                failures, margins, usual = np.zeros(2), 0, 0
                for _ in range(runs):
                    found = measured(metric, rng, n, *design)
                    floors = np.array(
                        [found.proofs(UNIT).gain_floor(new, 1, level).merit for level in (0.05, 0.3)]
                    )
                    failures += floors > truth
                    margins += np.subtract(*found.effects.means) - floors[0]
                    usual += (
                        special.ndtri(0.95) * np.sqrt(found.effects.difference_spreads(new, old).item()) / n
                    )
                print(
                    f"{metric} {design} n={n}: {margins / usual:.2f} times, fails {failures / runs} at 0.05 and 0.3"
                )


if __name__ == "__main__":
    main(int(sys.argv[1]) if sys.argv[1:] else 1000)
