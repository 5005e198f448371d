"""Complexity and uniform deviation as averages over samples from a distribution."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from rademacher.arrays import Floats
from rademacher.bounds.expected_complexity import expected_complexity_interval
from rademacher.bounds.method import Method
from rademacher.classes.base import Family, FunctionClass, as_function_class
from rademacher.classes.sign_average import Sampler, absolute_sums, default_draws, mean_and_error, sampled
from rademacher.data import options
from rademacher.data.features import Features
from rademacher.draws.batches import Draws
from rademacher.errors import InputError
from rademacher.machine.cost import refuse_if_too_long
from rademacher.machine.progress import Progress
from rademacher.results.base import Bound
from rademacher.results.complexity import NOT_EXACT
from rademacher.results.distribution import DistributionalComplexity, UniformDeviation
from rademacher.signs import Signs
from rademacher.tables.examples import Examples

_SAMPLES = 200
_DRAWS_A_SAMPLE = 64
_SECONDS_A_SAMPLE = 3e-4  # apart from its draws
_INTERVAL = Method(
    "self-bounding concentration of the complexity; both ends hold together",
    "classes.md#an-interval-for-the-distributional-complexity",
)


def distributional_complexity(
    function_class: Any,
    X_or_sampler: Any,
    n: int | None = None,
    *,
    absolute: bool = False,
    confidence: float = 0.95,
    n_samples: int | None = None,
    n_draws: int | None = None,
    rng: options.Rng = None,
    n_jobs: int | None = None,
) -> DistributionalComplexity:
    """The mean of the empirical complexity over samples of `n` rows, with a proved interval.

    Give one sample `X`, or a function `sampler(rng, n)` that draws n independent rows. A sampler is called
    `n_samples` (200) times, and each sample gets `n_draws` (64) sign draws.

    Examples:
        >>> import rademacher
        >>> uniform = lambda rng, n: rng.random((n, 1))
        >>> result = rademacher.distributional_complexity(rademacher.classes.Intervals(), uniform, 100)
        >>> round(result.value, 1)
        0.2
    """
    kind, delta = as_function_class(function_class), options.failure_probability(confidence)
    seed, threads = options.seed_from(rng), options.thread_count(n_jobs)
    n_draws = None if n_draws is None else options.draw_count(n_draws)
    if callable(X_or_sampler):
        n, n_samples, n_draws = _rows(n), _sample_count(n_samples), n_draws or _DRAWS_A_SAMPLE
        means, has_text, plan = [], False, Draws(n_draws, seed, threads)
        for features, family, draws in _samples(kind, X_or_sampler, n, n_samples, plan):
            means.append(_correlations(kind, family, draws, absolute).mean())
            has_text |= features.has_text
        terms, why_related = np.array(means), None
    else:
        features = kind.features(X_or_sampler)
        family, has_text = kind.on(features), features.has_text
        why_related = _why_related(X_or_sampler, features.n)
        if n not in (None, family.n) or n_samples not in (None, 1):
            raise InputError("n and n_samples are for a sampler. With a sample X, leave them out.")
        n, n_samples, n_draws = family.n, 1, n_draws or default_draws(family, timed=kind.timed)
        terms = _correlations(kind, family, Draws(n_draws, seed, threads), absolute)
    value, error = mean_and_error(terms)
    why_unproved = _why_unproved(kind, family, has_text) or why_related
    lower = upper = None
    if why_unproved is None:
        reach = _centre_and_reach(kind, absolute)[1]
        low, high = expected_complexity_interval(value / reach, n * n_samples, n_draws, delta)
        assumes = (
            "The rows are independent draws from one distribution.",
            f"The class was chosen before the rows were seen, and its values lie in {kind.value_range}.",
        )
        lower = Bound.by(_INTERVAL, reach * low, "lower", confidence=confidence, assumes=assumes)
        upper = Bound.by(_INTERVAL, reach * high, "upper", confidence=confidence, assumes=assumes)
    return DistributionalComplexity(
        value=value,
        standard_error=error,
        proved=upper,
        proved_lower=lower,
        why_unproved=why_unproved,
        absolute=bool(absolute),
        subject=kind.name,
        n=n,
        n_samples=n_samples,
        n_draws=n_draws,
        seed=seed,
    )


def uniform_deviation(
    function_class: Any,
    sampler: Sampler,
    n: int,
    *,
    means: Any,
    absolute: bool = False,
    n_samples: int | None = None,
    n_draws: int = _DRAWS_A_SAMPLE,
    rng: options.Rng = None,
    n_jobs: int | None = None,
) -> UniformDeviation:
    """Simulate Δ = max_f (true mean − sample mean), or of its absolute value, beside its bound E[Δ] ≤ 2R.

    `sampler(rng, n)` draws n independent rows. `means` gives the true means: one for each function of a
    finite class or each feature of a linear ball; the features' distribution function for thresholds,
    intervals and stumps; each row's probability for all functions; and a list of those for a union.

    Examples:
        >>> import rademacher
        >>> halves = rademacher.classes.Finite([lambda X: X[:, 0] < 0.5, lambda X: X[:, 0] < 0.25])
        >>> result = rademacher.uniform_deviation(halves, lambda rng, n: rng.random((n, 1)), 100, means=[0.5, 0.25])
        >>> round(result.value, 2)
        0.02
    """
    kind, n, n_samples = as_function_class(function_class), _rows(n), _sample_count(n_samples)
    if not callable(sampler):
        raise InputError("The deviation is simulated on fresh samples: pass a function sampler(rng, n).")
    seed = options.seed_from(rng)
    plan = Draws(options.draw_count(n_draws), seed, options.thread_count(n_jobs))
    deviations, complexities = [], []
    for features, family, draws in _samples(kind, sampler, n, n_samples, plan):
        above, below = kind.deviations(features, means)
        deviations.append(float(max(above, below) if absolute else below))
        complexities.append(_correlations(kind, family, draws, absolute).mean())
    value, error = mean_and_error(np.array(deviations))
    complexity, complexity_error = mean_and_error(np.array(complexities))
    return UniformDeviation(
        value=value,
        standard_error=error,
        complexity=complexity,
        complexity_standard_error=complexity_error,
        status="approximate",
        absolute=bool(absolute),
        subject=kind.name,
        n=n,
        n_draws=plan.count,
        seed=seed,
        deviations=tuple(deviations),
    )


def _rows(n: int | None) -> int:
    return options.whole_number(n, "n, the rows in each sample,", 1, 10**9)


def _sample_count(n_samples: int | None) -> int:
    return _SAMPLES if n_samples is None else options.whole_number(n_samples, "n_samples", 2)


def _samples(
    kind: FunctionClass, sampler: Sampler, n: int, count: int, plan: Draws
) -> Iterator[tuple[Features, Family, Draws]]:
    """Fresh samples, each with sign draws of its own."""
    generator = np.random.default_rng(plan.seed)
    with Progress("Samples", count) as progress:
        for index in range(count):
            features = sampled(kind, sampler, generator, n)
            family = kind.on(features)
            if index == 0:
                refuse_if_too_long(
                    count * (plan.count * family.seconds_per_draw + _SECONDS_A_SAMPLE),
                    f"{count:,} samples of {n:,} rows",
                    "Ask for fewer samples, draws or rows.",
                )
            yield features, family, Draws(plan.count, int(generator.integers(2**63)), plan.n_jobs)
            progress.advance()


def _centre_and_reach(kind: FunctionClass, absolute: bool) -> tuple[float, float]:
    """The middle and half width of the values of the class, with its negatives if `absolute`."""
    low, high = kind.value_range or (-np.inf, np.inf)
    if absolute or kind.value_range is None:
        return 0.0, max(-low, high)
    return (low + high) / 2, (high - low) / 2


def _correlations(kind: FunctionClass, family: Family, draws: Draws, absolute: bool) -> Floats:
    """Each draw's best correlation with the centred class, which has the same complexity."""
    centre = _centre_and_reach(kind, absolute)[0]

    def sums(signs: Signs) -> Floats:
        if absolute and not kind.symmetric:
            return absolute_sums(family, signs)
        return family.best_sums(signs) - (centre * signs.dense().sum(axis=0) if centre else 0)

    return draws.run(sums, family) / family.n


def _why_unproved(kind: FunctionClass, family: Family, has_text: bool) -> str | None:
    if not family.exact:
        return NOT_EXACT
    if has_text:
        return "The features of a text column depend on the sample. Encode it by a list of values fixed in advance."
    if not kind.fixed_in_advance:
        return "The class is built from the rows. An interval needs a class that is fixed in advance."
    if kind.value_range is None:
        return (
            "The values of the class have no known range, so one unseen row could change its complexity. "
            "Finite and Custom classes can declare a value_range."
        )
    return None


def _why_related(X: Any, n: int) -> str | None:
    """What the columns of a sample say against its rows being independent."""
    examples = Examples(X)
    examples.relate(np.zeros(n), None, None, held_out=False, asks=False)
    groups, reason = examples.units.groups, examples.dependence
    if groups and not groups.codes.are_unique:
        reason = f"rows that share a value of {groups.name!r} are related"
    return (
        reason and f"In this sample {reason}. If that does not matter, give the features alone, as an array."
    )
