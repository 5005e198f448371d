"""Which labellings can a class give to these points?"""

from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np

from rademacher.arrays import Array
from rademacher.classes.base import FunctionClass, as_function_class
from rademacher.classes.sign_average import sampled
from rademacher.data.features import Features, distinct_rows
from rademacher.data.options import DEFAULT_SEED, Rng, seed_from, thread_count, whole_number
from rademacher.draws.batches import Draws
from rademacher.draws.sources import DrawnSigns, EnumeratedSigns
from rademacher.errors import InputError
from rademacher.machine.cost import refuse_if_too_long
from rademacher.machine.progress import Progress
from rademacher.questions.class_charts import labelling_chart
from rademacher.reports.document import Chart
from rademacher.results.on_demand import OnDemand
from rademacher.results.shattering import ShatteredSet, Shattering
from rademacher.signs import Family

MOST_ENUMERATED = 20  # distinct points
_MOST_ENUMERATED_TIMED = 14  # where each labelling is a call of the user's optimiser
_REFUTING_DRAWS = 64
_MOST_DRAWN = 5  # points whose labellings are all drawn
_NAMED_ROWS = (20, 200)  # a missing labelling is sought on so many of the first rows
_MOST_BITS = 10_000  # Python refuses to print a much longer number
_POOL = 1000  # points taken from a sampler


def shattering(function_class: Any, X: Any, *, n_jobs: int | None = None) -> Shattering:
    """Count the ways in which a class of classifiers can label the rows of `X`.

    The class shatters n rows if it gives them all 2ⁿ labellings. A class that cannot count its labellings is
    tried on each of them, for up to 20 distinct rows, or 14 for `Custom`.

    Args:
        function_class: A class of classifiers, such as `classes.Intervals()`.
        X: The points, as an array, a list or a data frame with a row for each.
        n_jobs: The number of cores to use, which never changes the result. The default is all of them.

    Returns:
        A `Shattering`, with the count and a labelling that is `missing`. For up to 5 rows, its `plot()` draws every
        labelling.

    Raises:
        InputError: If the class has real values and not labels, or if `X` is unusable.

    Examples:
        >>> import rademacher
        >>> result = rademacher.shattering(rademacher.classes.Intervals(), [1.0, 2.0, 3.0])
        >>> result.shattered
        False
    """
    kind, threads = _binary_class(function_class), thread_count(n_jobs)
    features = kind.features(X)
    count, complete = _labellings(kind, features, threads)
    shattered: bool | None = count == 1 << features.n
    missing = None if shattered else _missing(kind, features, threads)
    pictures: dict[Any, Any] = {}
    if features.n <= _MOST_DRAWN and (complete or shattered):
        pictures["all"] = partial(_every_labelling, kind, features.take(range(features.n)))
    elif missing is not None:
        shown = features.take(range(len(missing)))
        pictures["missing"] = partial(labelling_chart, kind, shown, missing[:, None], np.ones(1, bool))
    if not shattered and not complete:
        shattered = False if missing is not None or _refuted(kind, features, threads) else None
    return Shattering(
        labellings=count if count is None or count.bit_length() <= _MOST_BITS else None,
        exact=complete or bool(shattered),
        shattered=shattered,
        missing=None if missing is None else tuple(missing.tolist()),
        growth=kind.growth(features.n, features.d),
        vc_dimension=kind.vc_dimension(features.d),
        subject=kind.name,
        n=features.n,
        n_features=features.d,
        pictures=OnDemand(pictures),
    )


def find_shattered(
    function_class: Any,
    X_or_sampler: Any,
    *,
    max_size: int = 10,
    n_tries: int = 200,
    rng: Rng = None,
    n_jobs: int | None = None,
) -> ShatteredSet:
    """Search for a large set of points that a class can label in every way.

    The size of that set is a lower bound on the VC dimension, even if the class's optimiser is not exact. The
    search ends at the first size for which it finds no such set.

    Args:
        function_class: A class of classifiers that does not change with the rows.
        X_or_sampler: The rows to choose from. Or a function `sampler(rng, n)`, from which 1,000 rows are drawn.
        max_size: The largest set to try, up to 20. The default is 10.
        n_tries: The most sets to try of each size. The default is 200.
        rng: A seed or a NumPy generator. The default is the seed 0.
        n_jobs: The number of cores to use, which never changes the result. The default is all of them.

    Returns:
        A `ShatteredSet`, with the `size` and the `points` of the largest set found.

    Raises:
        InputError: If the class has real values or changes with the rows, or if one size would take over an hour.

    Examples:
        >>> import rademacher
        >>> rademacher.find_shattered(rademacher.classes.Intervals(), [1.0, 2.0, 3.0, 4.0]).size
        2
    """
    kind, seed, threads = _binary_class(function_class), seed_from(rng), thread_count(n_jobs)
    max_size = whole_number(max_size, "max_size", 1, MOST_ENUMERATED)
    n_tries = whole_number(n_tries, "n_tries")
    if not kind.fixed_in_advance:
        raise InputError(f"The class of {kind.name} changes with the rows, so it has no VC dimension.")
    generator = np.random.default_rng(seed)
    from_sampler = callable(X_or_sampler)
    pool = sampled(kind, X_or_sampler, generator, _POOL) if from_sampler else kind.features(X_or_sampler)
    candidates, dimension = distinct_rows(pool.values)[0], kind.vc_dimension(pool.d)
    limit = int(min(max_size, len(candidates), dimension.value if dimension else np.inf))
    rows = _Search(kind, pool, candidates, generator, threads).run(limit, n_tries)
    return ShatteredSet(
        size=len(rows),
        rows=None if from_sampler else tuple(rows.tolist()),
        points=tuple(map(tuple, pool.values[rows].tolist())),
        vc_dimension=dimension,
        subject=kind.name,
        max_size=max_size,
        seed=seed,
    )


def _binary_class(function_class: Any) -> FunctionClass:
    kind = as_function_class(function_class)
    if not kind.binary:
        raise InputError(
            f"Shattering is about classifiers, and {kind.name} have real values. "
            "Use FiniteClassifiers for a list, or Custom(..., binary=True) for your own class."
        )
    return kind


def _most_enumerated(kind: FunctionClass) -> int:
    return _MOST_ENUMERATED_TIMED if kind.timed else MOST_ENUMERATED


def _labellings(kind: FunctionClass, features: Features, threads: int) -> tuple[int | None, bool]:
    """The labellings found, if they could be counted, and whether there are no others."""
    if (count := kind.labellings(features)) is not None:
        return count, True
    points = features.take(distinct_rows(features.values)[0]) if kind.fixed_in_advance else features
    if points.n > _most_enumerated(kind):
        return None, False
    family = kind.on(points)
    return _perfect_fits(family, threads), family.exact


def _perfect_fits(family: Family, threads: int) -> int:
    sums = Draws(2**family.n, None, threads).run(family.best_sums, family)
    return int(np.count_nonzero(sums > family.n - 1))  # one wrong label costs 2


def _missing(kind: FunctionClass, features: Features, threads: int) -> Array | None:
    """Labels that no member gives the first rows: from a few draws, or failing that from all 2ⁿ."""
    sizes = sorted({min(size, features.n) for size in _NAMED_ROWS})
    tries = [(size, Draws(_REFUTING_DRAWS, DEFAULT_SEED)) for size in sizes]
    if features.n <= _most_enumerated(kind):
        tries.append((features.n, Draws(2**features.n, None, threads)))
    for size, draws in tries:
        if size < features.n and not kind.fixed_in_advance:
            continue
        family = kind.on(features.take(range(size)))
        if family.exact and len(found := draws.run(partial(_first_unfitted, family), family)):
            return found[0]
    return None


def _first_unfitted(family: Family, signs: DrawnSigns) -> Array:
    return signs.dense().T[family.best_sums(signs) <= family.n - 1][:1].copy()


def _every_labelling(kind: FunctionClass, features: Features) -> Chart:
    signs, family = EnumeratedSigns(features.n, 0, 2**features.n), kind.on(features)
    return labelling_chart(kind, features, signs.dense(), family.best_sums(signs) <= features.n - 1)


def _refuted(kind: FunctionClass, features: Features, threads: int) -> bool:
    """Is there proof that some labelling is out of reach?"""
    dimension = kind.vc_dimension(features.d)
    if (dimension and features.n > dimension.value) or len(distinct_rows(features.values)[0]) < features.n:
        return True
    family = kind.on(features)
    draws = Draws(_REFUTING_DRAWS, DEFAULT_SEED, threads)
    return family.exact and bool(draws.run(family.best_sums, family).min() < features.n - 1)


@dataclass(frozen=True)
class _Search:
    """Add a point to the last shattered set, then swap points while the count of labellings holds up."""

    kind: FunctionClass
    pool: Features
    candidates: Array
    generator: np.random.Generator
    threads: int

    def run(self, limit: int, n_tries: int) -> Array:
        rows = self.candidates[:0]
        for _ in range(limit):
            grown = self._climb(np.append(rows, self._another(rows)), n_tries)
            if grown is None:
                break
            rows = grown
        return np.sort(rows)

    def _climb(self, rows: Array, n_tries: int) -> Array | None:
        size, most, trial = len(rows), 0, rows
        refuse_if_too_long(
            n_tries * 2**size * self.kind.on(self.pool.take(rows)).seconds_per_draw,
            f"A set of {size - 1} is shattered. Searching for one of {size}",
            "Lower max_size or n_tries.",
        )
        with Progress(f"Sets of {size}", n_tries) as progress:
            for _ in range(n_tries if size < len(self.candidates) else 1):
                count = _perfect_fits(self.kind.on(self.pool.take(trial)), self.threads)
                if count == 2**size:
                    return trial
                if count >= most:
                    rows, most = trial, count
                trial = rows.copy()
                trial[self.generator.integers(size)] = self._another(rows)
                progress.advance()
        return None

    def _another(self, rows: Array) -> int:
        """A random candidate that is not among `rows`, if there is one."""
        picks = self.generator.choice(
            self.candidates, min(len(rows) + 1, len(self.candidates)), replace=False
        )
        return int(picks[np.isin(picks, rows).argmin()])
