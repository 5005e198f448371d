"""False discoveries and power on simulated returns, beside the published figures and arch's SPA and StepM."""

import sys

import numpy as np
from arch.bootstrap import SPA, StepM

import rademacher
from benchmarks import tables
from benchmarks.hard_series import hard_series_populations

DRAWS = 500
LEVELS = (0.01, 0.05, 0.1)


def discoveries(returns, seed):
    """Whether each method finds a strategy that beats cash."""
    cash, options = np.zeros(len(returns)), {"n_draws": DRAWS, "rng": seed, "prices": False}
    mean = rademacher.compare(returns, time_series=True, **options)
    sharpe = rademacher.compare(returns, metric="sharpe", periods_per_year=252, **options)
    spa, step = SPA(cash, -returns, reps=DRAWS, seed=seed), StepM(cash, -returns, reps=DRAWS, seed=seed)
    spa.compute()
    try:
        step.compute()
        stepwise = bool(step.superior_models)
    except ValueError:  # StepM fails once it has accepted every model
        stepwise = True
    return [
        mean.backtest.p_value <= 0.05,
        sharpe.backtest.p_value <= 0.05,
        sharpe.backtest.deflated_sharpe_ratio >= 0.95,
        sharpe.backtest.overfitting_probability <= 0.05,
        sharpe.backtest.anti_serum_haircut < sharpe.score,
        spa.pvalues["consistent"] < 0.05,
        stepwise,
    ]


def beside_peers(runs):
    print_header(
        "Returns", "Edge", "p, mean", "p, Sharpe", "Deflated", "Overfitting", "Anti-Serum", "SPA", "StepM"
    )
    for kind, edge in ((0.0, 0), (0.5, 0), (0.9, 0), ("GARCH", 0), (0.0, 0.1), ("GARCH", 0.1), (0.0, 0.2)):
        population, rng = tables.returns(1000, 20, kind), np.random.default_rng(0)
        found = [discoveries(population.sample(rng) + edge * np.eye(20)[0], run) for run in range(runs)]
        print_rates(
            f"{kind if kind == 'GARCH' else f'AR({kind})'} | {edge or 'none'}", np.mean(found, axis=0)
        )


def levels(runs):
    """Each population is moved to a true score of 0, and losses are negated."""
    print_header(
        "Population", *(f"p ≤ {level}, over {bar}" for bar in ("0", "a baseline") for level in LEVELS)
    )
    for population in (*tables.time_series_populations(), *hard_series_populations()):
        rng, options = np.random.default_rng(0), population.options | {"n_draws": DRAWS, "prices": False}
        sign = -1 if options.pop("lower_is_better", False) else 1
        mean = population.truth
        if options.get("metric") == "sharpe":
            mean = mean / np.sqrt(252) * np.sqrt(np.mean([population.sample(rng).var() for _ in range(200)]))
        p_values = []
        for run in range(runs):
            returns = sign * (population.sample(rng) - mean)
            results = (rademacher.compare(returns, baseline=bar, rng=run, **options) for bar in (None, 0))
            p_values.append([result.backtest.p_value for result in results])
        print_rates(population.name, (np.array(p_values)[..., None] <= LEVELS).mean(axis=0).ravel())


def print_header(*names):
    print(f"\n| {' | '.join(names)} |\n{'|---' * len(names)}|")


def print_rates(name, rates):
    print(f"| {name} | " + " | ".join(f"{rate:.1%}" for rate in rates) + " |", flush=True)


if __name__ == "__main__":
    runs = int(sys.argv[1]) if sys.argv[1:] else 500
    beside_peers(runs)
    levels(runs)
