"""Two equal forecasters on many series that share their shocks: how often is one "really better"?"""

import numpy as np

import rademacher

TRIALS = 400


def panel(rng, n_series, n_dates, persistence):
    """Each date favours one model in every series, and that lasts."""
    shocks = rng.normal(size=n_dates + 50)
    for date in range(1, len(shocks)):
        shocks[date] += persistence * shocks[date - 1]
    shocks = shocks[50:] * np.sqrt(1 - persistence**2)
    actual = 100 + shocks + rng.normal(size=(n_series, n_dates))
    return {
        "unique_id": np.repeat([f"s{k}" for k in range(n_series)], n_dates),
        "ds": np.tile(np.datetime64("2020-01-01") + 7 * np.arange(n_dates), n_series),
        "y": actual.ravel(),
        "old": rng.normal(99.5, 0.3, actual.size),
        "new": rng.normal(100.5, 0.3, actual.size),
    }


def is_called_better(table, **told):
    options = {"y": "y", "metric": "mae", "baseline": "old", "n_draws": 200, "n_jobs": 1}
    return (rademacher.compare(table, **options, **told).challenger.calibrated or 0) > 0


if __name__ == "__main__":
    print("| Series | Dates | Persistence | About later dates | About new series |")
    for shape in ((50, 6, 0), (50, 24, 0), (50, 24, 0.5), (20, 104, 0.5), (20, 104, 0.8)):
        rng = np.random.default_rng(0)
        tables = [panel(rng, *shape) for _ in range(TRIALS)]
        rates = [
            np.mean([is_called_better(t, **told) for t in tables]) for told in ({}, {"groups": "unique_id"})
        ]
        print("| " + " | ".join([*map(str, shape), *(f"{rate:.1%}" for rate in rates)]) + " |", flush=True)
