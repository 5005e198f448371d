"""How often bounds on RMSE and R² hold when 1% of the errors are ten times as large as the rest."""

import numpy as np

import rademacher

RUNS, RATE, SIZE, SPREAD = 500, 0.01, 10.0, 3.0
MSE = 1 - RATE + RATE * SIZE**2
TRUTH = {"rmse": MSE**0.5, "r2": 1 - MSE / SPREAD**2}


def holds(metric, n, rng):
    y = rng.normal(0, SPREAD, n)
    errors = rng.normal(size=n) * np.where(rng.random(n) < RATE, SIZE, 1)
    bound = rademacher.compare(y + errors, y=y, metric=metric, n_draws=512).calibrated
    return bound is None or (bound >= TRUTH[metric] if bound.side == "upper" else bound <= TRUTH[metric])


if __name__ == "__main__":
    for metric in TRUTH:
        for n in 100, 200, 2000:
            rng = np.random.default_rng(n)
            print(f"{metric}, {n} rows: {np.mean([holds(metric, n, rng) for _ in range(RUNS)]):.1%}")
