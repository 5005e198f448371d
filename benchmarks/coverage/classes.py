"""Coverage of the interval for the distributional complexity, and of two standard errors round an estimate."""

import numpy as np
from scipy import stats

from benchmarks.harness import Tally, print_tallies
from rademacher import classes, complexity, distributional_complexity, uniform_deviation

# The complexity of ±f, for an indicator f, varies with the sample as much as any can.
SIGNED_INDICATOR = classes.Finite([lambda X: X, lambda X: -X], value_range=(-1, 1))


def mean_walk(steps):
    """E|σ₁ + ... + σₖ|."""
    return 2 * np.ceil(steps / 2) * stats.binom.pmf(np.ceil(steps / 2), steps, 0.5)


def known_cases():
    """A name, a class, a sampler, n, and the exact distributional complexity."""
    for n, rate in ((30, 0.5), (200, 0.01), (5000, 0.001)):
        ones = np.arange(n + 1)
        truth = stats.binom.pmf(ones, n, rate) @ mean_walk(ones) / n
        yield (
            f"±indicator of rate {rate}",
            SIGNED_INDICATOR,
            lambda rng, n, p=rate: rng.random(n) < p,
            n,
            truth,
        )
    for n, points in ((100, 100), (1000, 50)):
        counts = np.arange(n + 1)
        truth = points * stats.binom.pmf(counts, n, 1 / points) @ mean_walk(counts) / n
        sampler = lambda rng, n, points=points: rng.integers(points, size=n)  # noqa: E731
        yield f"all functions on {points} points", classes.AllFunctions(), sampler, n, truth


def interval_tallies(runs):
    generator = np.random.default_rng(0)
    for name, kind, sampler, n, truth in known_cases():
        for source, count in (("one sample", runs), ("10 samples", runs // 10)):
            found = [
                distributional_complexity(kind, sampler(generator, n), n_draws=128, rng=generator)
                if source == "one sample"
                else distributional_complexity(kind, sampler, n, n_samples=10, rng=generator)
                for _ in range(count)
            ]
            held = sum(each.proved_lower.value <= truth <= each.proved.value for each in found)
            width = np.mean([each.proved.value - each.value for each in found])
            yield Tally("distributional interval", "proved", f"{name}, n={n}, {source}", held, count, width)


def within_two_errors(figure, setting, found, truth):
    held = sum(abs(each.value - truth) <= 2 * each.standard_error for each in found)
    width = 2 * np.mean([each.standard_error for each in found])
    return Tally(f"{figure} ± 2 standard errors", "approximate", setting, held, len(found), width)


def estimate_tallies(runs):
    X = np.random.default_rng(0).normal(size=(16, 3))
    subjects = {"0/1 table": (X > 1,), "stumps": (classes.Stumps, X), "kernel ball": (classes.KernelBall, X)}
    for name, arguments in subjects.items():
        found = [complexity(*arguments, n_draws=256, rng=seed) for seed in range(runs)]
        yield within_two_errors("complexity", f"{name}, n=16, 256 draws", found, complexity(*arguments).value)
    options = {"means": lambda X: X, "absolute": True, "n_draws": 2}
    found = [
        uniform_deviation(classes.Stumps, lambda rng, n: rng.random(n), 30, rng=seed, **options)
        for seed in range(runs // 5)
    ]
    yield within_two_errors("uniform deviation", "stumps, n=30", found, 2 * stats.kstwo.mean(30))


def tallies(effort=1.0):
    runs = max(20, round(2000 * effort))
    yield from interval_tallies(runs)
    yield from estimate_tallies(runs)


if __name__ == "__main__":
    print_tallies(tallies())
