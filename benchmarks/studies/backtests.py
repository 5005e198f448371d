"""False discoveries and power on simulated returns, beside arch's SPA and StepM."""

import sys

import numpy as np
from arch.bootstrap import SPA, StepM

import rademacher
from benchmarks import tables

DRAWS = 500


def discoveries(returns, seed):
    """Whether each method finds a strategy that beats cash, at the 5% level."""
    cash = np.zeros(len(returns))
    table, options = np.column_stack([cash, returns]), {"baseline": 0, "n_draws": DRAWS, "rng": seed}
    mean = rademacher.compare(table, time_series=True, **options)
    sharpe = rademacher.compare(table, metric="sharpe", periods_per_year=252, prices=False, **options)
    spa, step = SPA(cash, -returns, reps=DRAWS, seed=seed), StepM(cash, -returns, reps=DRAWS, seed=seed)
    spa.compute()
    try:
        step.compute()
        stepwise = bool(step.superior_models)
    except ValueError:  # StepM fails once it has accepted every model
        stepwise = True
    ours = [result.baseline.calibrated.value > 0 for result in (mean, sharpe)]
    return [*ours, spa.pvalues["consistent"] < 0.05, stepwise]


if __name__ == "__main__":
    runs = int(sys.argv[1]) if sys.argv[1:] else 500
    print(
        "| Returns | One strategy's edge | `compare`, mean | `compare`, Sharpe | SPA | StepM |\n"
        + "|---" * 6
        + "|"
    )
    for kind, edge in ((0.0, 0), (0.5, 0), (0.9, 0), ("GARCH", 0), (0.0, 0.1), ("GARCH", 0.1)):
        population, rng = tables.returns(1000, 20, kind), np.random.default_rng(0)
        rates = np.mean(
            [discoveries(population.sample(rng) + edge * np.eye(20)[0], run) for run in range(runs)], axis=0
        )
        name = kind if kind == "GARCH" else f"AR({kind})"
        print(
            f"| {name} | {edge or 'none'} | " + " | ".join(f"{rate:.1%}" for rate in rates) + " |", flush=True
        )
