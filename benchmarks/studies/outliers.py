"""How often bounds on RMSE and R² hold when 1% of the errors are ten times as large as the rest."""

import numpy as np

import rademacher

RUNS, RATE, SIZE, SPREAD = 1000, 0.01, 10.0, 3.0
MSE = 1 - RATE + RATE * SIZE**2
TRUTH = {"rmse": MSE**0.5, "r2": 1 - MSE / SPREAD**2}
VISIBLE = 5  # usual errors


def trial(metric, n, rng):
    """Whether the bound held, and whether the sample shows a large error."""
    y = rng.normal(0, SPREAD, n)
    errors = rng.normal(size=n) * np.where(rng.random(n) < RATE, SIZE, 1)
    bound = rademacher.compare(y + errors, y=y, metric=metric, n_draws=512).calibrated
    holds = bound is None or (bound >= TRUTH[metric] if bound.side == "upper" else bound <= TRUTH[metric])
    return holds, np.abs(errors).max() >= VISIBLE


if __name__ == "__main__":
    for metric in TRUTH:
        for n in 100, 200, 500:
            rng = np.random.default_rng(n)
            held, shows = np.array([trial(metric, n, rng) for _ in range(RUNS)]).T
            print(
                f"{metric}, {n} rows: {held.mean():.1%}; {held[shows].mean():.1%} in the {shows.mean():.0%} of "
                "samples that show a large error"
            )
