"""How well can the best of these fit coin flips?"""

from functools import partial
from typing import Any

import numpy as np

from rademacher.arrays import Floats
from rademacher.classes.base import FunctionClass, as_function_class, is_function_class
from rademacher.classes.sign_average import DEFAULT_DRAWS, absolute_sums, default_draws, mean_and_error
from rademacher.data.blocks import ArrayBlocks
from rademacher.data.options import Rng, draw_count, seed_from, thread_count
from rademacher.data.score_table import ScoreTable
from rademacher.draws.batches import Draws
from rademacher.errors import InputError
from rademacher.questions.class_charts import complexity_charts
from rademacher.results.complexity import Complexity
from rademacher.signs import Family
from rademacher.sums import load
from rademacher.tables.sources import answered, told_so_far
from rademacher.wording import counted, listed

_ALWAYS_ENUMERATED = 16  # rows
_SECONDS_TO_ENUMERATE = 2.0


def complexity(
    table_or_class: Any,
    X: Any = None,
    *,
    absolute: bool = False,
    n_draws: int | None = None,
    rng: Rng = None,
    n_jobs: int | None = None,
    **table_options: Any,
) -> Complexity:
    """Measure how well the best of many functions can fit coin flips: the empirical Rademacher complexity.

    Each row gets a random sign σᵢ. The complexity is the mean, over those signs, of max_f (1/n) Σ σᵢ f(xᵢ).
    Classifiers count as ±1, so 0 means that they cannot follow the flips, and 1 that they fit them all.

    Args:
        table_or_class: A class such as `classes.Stumps()`. Or a table of scores, as `compare` takes it, whose
            columns are then the functions.
        X: The features for a class, as an array, a list, a dict of columns or a data frame. Every column is used.
            Leave it out for a table.
        absolute: Whether to take the largest absolute value of the sum. The default is False.
        n_draws: The number of random sign vectors. The default is 2,000, or fewer if draws are slow. All 2ⁿ are
            used if that is no more, and by default up to 16 rows if that is quick. The value is then exact.
        rng: A seed or a NumPy generator. The default is the seed 0.
        n_jobs: The number of cores to use, which never changes the result. The default is all of them.
        **table_options: The options with which `compare` reads a table, such as `candidates` and `groups`. The rows
            of a group share one sign.

    Returns:
        A `Complexity`, which compares and formats as its `value`.

    Raises:
        InputError: If it is given an estimator, which `probe` takes instead; if a class comes without `X`; or if
            the work would take over an hour.
        Question: If the meaning of a table is open.

    Examples:
        >>> import rademacher
        >>> rademacher.complexity(rademacher.classes.Intervals(), [1.0, 2.0]).value  # two points are shattered
        1.0
    """
    seed, threads = seed_from(rng), thread_count(n_jobs)
    n_draws = None if n_draws is None else draw_count(n_draws)
    kind = _class_of(table_or_class, X, table_options)
    if kind is None:
        told = told_so_far(table_or_class, table_options)
        if told.lower_is_better is None and told.y is None and told.missing != "worst":
            table_options["lower_is_better"] = False  # the direction does not matter here
        table, (family, notes) = answered(
            table_or_class, table_options, threads, lambda own: (own, _table_family(own, threads))
        )
        n, subject = table.shape[0], f"the table's {counted(table.shape[1], 'candidate')}"
    else:
        features = kind.features(X)
        family, notes = kind.on(features), _class_notes(kind)
        n, subject = family.n, kind.name
    draws = _draws(family, n_draws, seed, threads, timed=kind is not None and kind.timed)
    enumerated = draws.seed is None
    sums = family.best_sums if enumerated else family.steadied_best_sums
    if absolute and not (kind and kind.symmetric):
        sums = partial(absolute_sums, family)
    correlations = draws.run(sums, family) / n
    value, error = mean_and_error(correlations)
    return Complexity(
        value=max(value, 0.0) if family.exact else value,
        standard_error=0.0 if enumerated else error,
        exact=enumerated and family.exact,
        exact_maximum=family.exact,
        status="diagnostic" if not family.exact else "proved" if enumerated else "approximate",
        absolute=bool(absolute),
        subject=subject,
        binary=kind is not None and kind.binary,
        n=n,
        n_draws=draws.count,
        seed=draws.seed,
        notes=tuple(notes),
        terms=tuple(_thinned(correlations).tolist()),
        pictures={} if kind is None else complexity_charts(kind, features, seed, bool(absolute)),
    )


def _class_of(first: Any, X: Any, table_options: dict[str, Any]) -> FunctionClass | None:
    """The class, or None if the call is about a table."""
    if callable(getattr(first, "fit", None)):  # a data frame may have a column of that name
        raise InputError(
            "An estimator has no exact maximiser. Use probe(estimator, X, y) for its complexity."
        )
    if not is_function_class(first):
        if X is None:
            return None
        raise InputError(
            "Call complexity(table), or complexity(function_class, X) with a class such as classes.Stumps() "
            f"first; got a {type(first).__name__} and a {type(X).__name__}."
        )
    if X is None:
        raise InputError("The complexity of a class depends on the rows: call complexity(function_class, X).")
    if table_options:
        raise InputError(f"complexity of a class takes no option {next(iter(table_options))!r}.")
    return as_function_class(first)


def _table_family(table: ScoreTable, threads: int) -> tuple[Family, list[str]]:
    family = load(table, threads)
    notes = [
        "Each column is a function and each row a point. If each row is a function, pass --transpose (or table.T).",
        "Scores count as they stand: for 0/1 scores, the same candidates as ±1 would give twice this.",
    ]
    notes += table.notes
    if table.ignored:
        notes.append(f"Not candidates: {listed([f'{name} ({why})' for name, why in table.ignored.items()])}.")
    if table.grouping is not None:
        groups = table.grouping.numbered()
        totals = family.unit_totals(groups, int(groups.max()) + 1)
        family = load(ScoreTable(rows=ArrayBlocks(totals), names=table.names), threads)
        notes.append(f"The rows of each of the {counted(family.n, 'group')} share one sign.")
    elif table.in_time(may_wander=False) or table.dependence:
        notes.append(
            "The rows are dated or otherwise related, yet each gets its own sign, as the definition has it. "
            "The figure describes this table and gives no bound; compare allows for such rows."
        )
    return family, notes


def _class_notes(kind: FunctionClass) -> list[str]:
    notes = (
        ["Predictions count as ±1; the complexity of their 0/1 losses is half this."] if kind.binary else []
    )
    if not kind.fixed_in_advance:
        notes.append("The class is built from these rows, so no bound follows from this figure alone.")
    return notes


def _draws(family: Family, n_draws: int | None, seed: int, threads: int, *, timed: bool) -> Draws:
    count = n_draws or default_draws(family, timed=timed)
    if n_draws is None and family.n <= _ALWAYS_ENUMERATED:
        quick = not timed and 2**family.n * family.seconds_per_draw < _SECONDS_TO_ENUMERATE
        count = 2**family.n if quick else count
    return Draws(2**family.n, None, threads) if family.n < count.bit_length() else Draws(count, seed, threads)


def _thinned(terms: Floats) -> Floats:
    """Few enough to keep and draw, with the same distribution."""
    step = -(-len(terms) // DEFAULT_DRAWS)
    return terms if step == 1 else np.sort(terms)[step // 2 :: step]
