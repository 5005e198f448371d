"""Populations of score tables whose true means are known."""

from collections.abc import Callable
from dataclasses import dataclass, field

import numpy as np
from scipy import signal, special

import rademacher
from benchmarks.harness import REAL_TABLES
from rademacher.bounds.binomial import clopper_pearson_upper
from rademacher.bounds.clear_winner import widest_level

SWE_BENCH_SIZES = [231, 75, 44, 34, 32, 22, 22, 19, 10, 8, 2, 1]


@dataclass(frozen=True)
class Population:
    name: str
    truth: np.ndarray
    sample: Callable  # from a generator to an (n, N) table
    options: dict = field(default_factory=dict)  # for `compare`
    runs: int = 2000


def _latent(rng, n, width, correlation):
    shared = np.sqrt(correlation, dtype="f4") * rng.standard_normal((n, 1), "f4")
    return shared + np.sqrt(1 - correlation, dtype="f4") * rng.standard_normal((n, width), "f4")


def correlated(n, errors, correlation=0.0, label=None, runs=2000):
    """0/1 scores that share one normal factor."""
    errors = np.asarray(errors, float)
    label = label or f"error {errors[0]:g}"
    name = f"n={n} N={len(errors)} {label}, " + (
        f"correlation {correlation}" if correlation else "independent"
    )
    return Population(
        name,
        1 - errors,
        lambda rng: _latent(rng, n, len(errors), correlation) > special.ndtri(errors),
        runs=runs,
    )


def past_a_step(n, width, count):
    """The true error is just above the bound for `count` errors, where Clopper-Pearson has no slack."""
    error = clopper_pearson_upper(count, n, widest_level(width, 0.05)) + 1e-6
    return correlated(n, [error] * width, label="just past a step")


def nested(n, errors):
    """Each candidate errs wherever a better one does."""
    name = f"n={n} N={len(errors)} nested"
    return Population(name, 1 - errors, lambda rng: rng.random((n, 1)) > errors)


def near_duplicates(n, families, copies, error, flips):
    def sample(rng):
        originals = np.repeat(rng.random((n, families)) > error, copies, axis=1)
        return originals ^ (rng.random(originals.shape, "f4") < flips)

    truth = np.full(families * copies, (1 - error) * (1 - flips) + error * flips)
    return Population(f"n={n} {families} families of {copies} near-duplicates, flips {flips}", truth, sample)


def hard_rows(n, width, share, hard_error, easy_error):
    def sample(rng):
        return rng.random((n, width), "f4") > np.where(rng.random((n, 1)) < share, hard_error, easy_error)

    truth = np.full(width, 1 - share * hard_error - (1 - share) * easy_error)
    return Population(f"n={n} N={width} with {share:.0%} hard rows", truth, sample)


def real_table(name):
    table = rademacher.read_scores(REAL_TABLES / f"{name}.csv")
    return np.concatenate(table.rows.fold(lambda _, block: [block], list.__add__, 4096), dtype=float)


def resampled(name, n, runs=2000):
    scores = real_table(name)
    return Population(
        f"n={n} rows of {name}",
        scores.mean(axis=0),
        lambda rng: scores[rng.integers(len(scores), size=n)],
        runs=runs,
    )


def beta_scores(n, width, a, b, failures=0.0):
    """Scores in [0, 1]; a share `failures` of them are 0."""

    def sample(rng):
        return rng.beta(a, b, (n, width)) * (rng.random((n, width)) >= failures)

    name = f"n={n} N={width} Beta({a}, {b})" + (f" with {failures:.1%} zeros" if failures else "")
    return Population(name, np.full(width, (1 - failures) * a / (a + b)), sample)


LOSSES = {
    "normal": (0.0, lambda rng, shape: rng.standard_normal(shape)),
    "exponential": (1.0, lambda rng, shape: rng.exponential(size=shape)),
    "squared-error": (1.0, lambda rng, shape: _latent(rng, *shape, 0.7) ** 2),
    "lognormal": (np.exp(0.5), lambda rng, shape: rng.lognormal(size=shape)),
}


def unbounded(n, width, kind):
    mean, draw = LOSSES[kind]
    options = {"lower_is_better": True, "score_range": "unbounded"}
    return Population(
        f"n={n} N={width} {kind} losses", np.full(width, mean), lambda rng: draw(rng, (n, width)), options
    )


def grouped(sizes, label, width, error, within, shared=0.5):
    """0/1 scores; a share `within` of the latent variance belongs to the group."""
    groups = np.repeat(np.arange(len(sizes)), sizes)

    def sample(rng):
        effects = np.sqrt(within) * _latent(rng, len(sizes), width, shared)[groups]
        return effects + np.sqrt(1 - within) * _latent(rng, len(groups), width, shared) > special.ndtri(error)

    name = f"{label}, N={width} error {error}, within-group correlation {within}"
    return Population(name, np.full(width, 1 - error), sample, {"groups": groups})


def returns(n, width, kind, metric="mean", sharpe=0.0, runs=2000):
    """Daily returns of unit variance with a shared factor, all with the same annual Sharpe ratio."""
    drift = sharpe / np.sqrt(252)

    def sample(rng):
        shocks = _latent(rng, n + 200, width, 0.5).astype(float)
        if kind == "GARCH":
            variance = np.ones(width)
            for shock in shocks:
                shock *= np.sqrt(variance)
                variance = 0.03 + 0.1 * shock**2 + 0.87 * variance
        else:
            shocks = signal.lfilter([np.sqrt(1 - kind**2)], [1, -kind], shocks, axis=0)
        return shocks[200:] + drift

    options = {"time_series": True, "metric": metric} | (
        {"periods_per_year": 252} if metric == "sharpe" else {}
    )
    name = f"n={n} N={width} {kind if kind == 'GARCH' else f'AR({kind})'} returns, {metric}"
    return Population(name, np.full(width, sharpe if metric == "sharpe" else drift), sample, options, runs)


def binary_populations():
    yield from (correlated(10, [0.3]), correlated(10, [0.5] * 30), correlated(30, [0.2] * 50, 0.5))
    yield from (
        correlated(30, [0.05] * 10, 0.9),
        correlated(100, [0.005] * 100),
        correlated(200, [0.1] * 1000),
    )
    yield from (
        correlated(1000, [0.005] * 50, 0.8),
        correlated(500, [0.22] * 17, 0.85),
        correlated(300, [0.3] * 200, 0.99),
    )
    yield from (correlated(5000, [0.5] * 2), correlated(2000, [0.4] * 10), correlated(20_000, [0.1] * 5, 0.5))
    yield correlated(20_000, [0.1] + [0.16] * 999, label="one far ahead", runs=300)
    yield correlated(500, [0.2] + [0.23] * 200, 0.5, "one good among many slightly worse")
    yield correlated(2000, [0.4] * 3 + [0.435] * 3, label="two tiers")
    yield correlated(2000, [0.22] * 5 + [0.24] * 12, 0.85, "two tiers")
    yield from (
        past_a_step(100, 1, 5),
        past_a_step(200, 2, 20),
        past_a_step(100, 20, 2),
        past_a_step(30, 100, 0),
    )
    yield nested(300, np.linspace(0.1, 0.15, 50))
    yield from (near_duplicates(500, 2, 50, 0.2, 0.002), near_duplicates(200, 1, 200, 0.05, 0.01))
    yield from (hard_rows(300, 100, 0.1, 0.8, 0.01), hard_rows(100, 100, 0.03, 0.5, 0.002))
    if REAL_TABLES.is_dir():
        yield from (resampled("swebench_verified", n) for n in (30, 100, 500))


def bounded_populations():
    yield from (beta_scores(10, 1, 2, 2), beta_scores(30, 20, 0.3, 0.1), beta_scores(2000, 5, 0.2, 2))
    yield from (beta_scores(100, 30, 90, 10, failures=0.03), beta_scores(500, 20, 1, 20))
    if REAL_TABLES.is_dir():
        yield from (resampled("terminal_bench_2", n) for n in (30, 88))


def unbounded_populations():
    yield from (unbounded(10, 5, "normal"), unbounded(30, 20, "normal"), unbounded(100, 20, "exponential"))
    yield from (
        unbounded(200, 30, "squared-error"),
        unbounded(50, 20, "lognormal"),
        unbounded(500, 20, "lognormal"),
    )


def grouped_populations():
    for width, error, within in ((1, 0.3, 0.3), (30, 0.25, 0.05), (30, 0.25, 0.5), (10, 0.05, 0.3)):
        yield grouped(SWE_BENCH_SIZES, "12 groups of SWE-bench's sizes", width, error, within)
    yield grouped(SWE_BENCH_SIZES, "12 groups of SWE-bench's sizes", 1, 0.05, 0.3)
    yield grouped([50] * 3, "3 equal groups", 10, 0.3, 0.3)
    yield grouped([20] * 15, "15 equal groups", 20, 0.1, 0.6)
    yield grouped([20] * 15, "15 equal groups", 1, 0.1, 0.6)
    yield grouped([3] * 200, "200 equal groups", 20, 0.2, 0.9)
    yield grouped(np.arange(100) % 10 + 1, "100 groups of 1 to 10", 20, 0.2, 0.5)
    yield grouped([300] + [2] * 100, "one group of 300 and 100 pairs", 10, 0.3, 0.4)


def time_series_populations():
    yield from (returns(1000, 20, 0.0), returns(1000, 20, 0.5), returns(1000, 20, 0.9), returns(100, 10, 0.3))
    yield from (
        returns(1000, 20, "GARCH"),
        returns(1000, 20, "GARCH", "sharpe", 1.0),
        returns(500, 20, 0.3, "sharpe", 1.0),
    )


KINDS = {
    "0/1": binary_populations,
    "bounded": bounded_populations,
    "unbounded": unbounded_populations,
    "groups": grouped_populations,
    "time series": time_series_populations,
}
