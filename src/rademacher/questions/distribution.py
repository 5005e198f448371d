"""Complexity and uniform deviation as averages over samples from a distribution."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from rademacher.arrays import Floats
from rademacher.bounds.expected_complexity import expected_complexity_interval
from rademacher.bounds.method import Method
from rademacher.classes.base import FunctionClass, as_function_class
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
from rademacher.signs import Family, Signs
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
    """Estimate the mean of `complexity` over all samples of `n` rows, with a proved interval.

    The interval needs independent rows, an exact optimiser, a known range of values, and a class that was fixed
    before the rows were seen.

    Args:
        function_class: A class such as `classes.Stumps()`.
        X_or_sampler: One sample of rows. Or a function `sampler(rng, n)` that draws n independent rows with a NumPy
            generator, which gives a narrower interval.
        n: The number of rows in each sample from a sampler. Leave it out for one sample.
        absolute: Whether to take the largest absolute value of the sum, as in `complexity`. The default is False.
        confidence: The chance that both ends of the interval hold. The default is 0.95.
        n_samples: How often to call the sampler. The default is 200.
        n_draws: The number of sign vectors for each sample. The default is 64 for a sampler, and up to 2,000 for
            one sample.
        rng: A seed or a NumPy generator. The default is the seed 0.
        n_jobs: The number of cores to use, which never changes the result. The default is all of them.

    Returns:
        A `DistributionalComplexity`. Its interval runs from `proved_lower` to `proved`. If there is none,
        `why_unproved` says why.

    Raises:
        InputError: If a sampler comes without `n`, if the rows are unusable, or if the work would take over an
            hour.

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
    """Simulate how much a class overfits, and set that beside its bound, twice the Rademacher complexity.

    The uniform deviation Δ is the most by which any member's true mean exceeds its mean on a sample.

    Args:
        function_class: A finite class, a linear ball, thresholds, intervals, stumps, all functions, or a union of
            those. For no other can Δ be computed.
        sampler: A function `sampler(rng, n)` that draws n independent rows with a NumPy generator.
        n: The number of rows in each sample.
        means: What gives the true means. For a finite class it is the mean of each function, and for a linear ball
            that of each feature. For thresholds, intervals and stumps it is a function that applies each feature's
            distribution function to an array. For all functions it is a function that gives each row's probability.
            For a union it is a list with an entry for each member.
        absolute: Whether a difference counts in either direction. The default is False.
        n_samples: How often to call the sampler. The default is 200.
        n_draws: The number of sign vectors behind each sample's complexity. The default is 64.
        rng: A seed or a NumPy generator. The default is the seed 0.
        n_jobs: The number of cores to use, which never changes the result. The default is all of them.

    Returns:
        A `UniformDeviation`, with Δ on each sample, its mean, and the complexity on the same samples.

    Raises:
        InputError: If `sampler` is no function, if `means` does not fit the class, or if the work would take over
            an hour.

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
