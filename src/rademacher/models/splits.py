"""Which rows train a model and which score it. No split looks at a score."""

import copy
from collections.abc import Iterable
from numbers import Integral, Real
from typing import Any

import numpy as np

from rademacher.arrays import Array, Integers
from rademacher.data.options import whole_number
from rademacher.draws.seeds import seed_with
from rademacher.errors import InputError
from rademacher.models.copies import sampled_cells

Split = tuple[Integers, Integers]  # training rows, validation rows

_SPLIT_STREAM = 2**32 - 1  # apart from the streams of coin flips and fits


def split_generator(seed: int) -> np.random.Generator:
    return np.random.default_rng(np.random.SeedSequence(seed, spawn_key=(_SPLIT_STREAM,)))


def is_share(cv: Any) -> bool:
    return isinstance(cv, Real) and not isinstance(cv, Integral)


def make_splits(cv: Any, X: Any, y: Any, strata: Integers, groups: Array | None, seed: int) -> list[Split]:
    """`cv` is a number of shuffled folds, a share to hold out, a splitter, or (train, test) pairs."""
    n = len(strata)
    if isinstance(cv, Integral):
        return _folds(whole_number(cv, "cv", 2), strata, groups, seed)
    seed = _stirred(seed, X, np.asarray(y))
    if is_share(cv):
        units = np.arange(n) if groups is None else groups
        return [held_out(cv, split_generator(seed).permutation(units.max() + 1)[units])]
    if not isinstance(cv, str) and hasattr(cv, "split"):
        cv = _seeded(cv, seed).split(X, y, groups)
    if isinstance(cv, str) or not isinstance(cv, Iterable):
        raise InputError(
            f"cv must be a number of folds, a share such as 0.25, a splitter or (train, test) pairs; got {cv!r}."
        )
    try:
        splits = [(np.arange(n)[train], np.arange(n)[test]) for train, test in cv]
    except (ValueError, IndexError, TypeError) as error:
        raise InputError(f"cv could not split the {n:,} rows. {error}") from error
    _check(splits)
    return splits


def _stirred(seed: int, X: Any, y: Array) -> int:
    """Labels count only by where they change, so that their spelling does not move the split."""
    quantities = y[y != y.round()] if y.dtype.kind == "f" else []
    return seed_with(seed, sampled_cells(X), y[1:] != y[:-1], quantities)


def _seeded(splitter: Any, seed: int) -> Any:
    splitter = copy.deepcopy(splitter)  # a RandomState inside must not advance
    if getattr(splitter, "random_state", 0) is None and getattr(splitter, "shuffle", True):
        splitter.random_state = int(split_generator(seed).integers(2**31))
    return splitter


def _check(splits: list[Split]) -> None:
    if not splits:
        raise InputError("cv gave no split. If it is a generator, it may be used up: pass a list.")
    for number, (train, test) in enumerate(splits, 1):
        if not (train.ndim == test.ndim == 1 and len(train) and len(test)):
            raise InputError(f"Split {number} of cv needs both training rows and validation rows.")
        if (shared := np.isin(test, train)).any():
            raise InputError(
                f"Split {number} of cv has row {test[shared][0]} among both its training and its validation "
                "rows. A model must be scored on rows that it has not seen."
            )


def held_out(share: float, ranks: Array) -> Split:
    """Validate on the rows whose ranks, counted from 0, are among the lowest `share`."""
    count = int(ranks.max()) + 1
    if not (0 < share < 1 and 0 < round(share * count) < count):
        raise InputError(
            f"cv={share!r} must be a share between 0 and 1 that leaves rows both to train and to validate on."
        )
    held = ranks < round(share * count)
    return np.flatnonzero(~held), np.flatnonzero(held)


def _folds(count: int, strata: Integers, groups: Array | None, seed: int) -> list[Split]:
    """Deal rows, or whole groups, to the folds in turn. The only row of a class always trains."""
    generator = split_generator(seed)
    if groups is None:
        fold = np.empty(len(strata), np.int64)
        fold[np.lexsort((generator.random(len(strata)), strata))] = np.arange(len(strata)) % count
        fold[np.bincount(strata)[strata] == 1] = -1
    elif groups.max() == 0:
        raise InputError("groups names only one group, so no group is left to validate on.")
    else:
        fold = generator.permutation(groups.max() + 1)[groups] % count
    return [(np.flatnonzero(fold != k), np.flatnonzero(fold == k)) for k in np.unique(fold[fold >= 0])]


def mixed_order(strata: Integers, seed: int) -> Integers:
    """A random order of the rows whose every beginning has about the same mix, and every stratum early."""
    generator = split_generator(seed)
    by_stratum = np.lexsort((generator.random(len(strata)), strata))
    sizes = np.bincount(strata)
    sorted_strata = strata[by_stratum]
    rank = np.arange(len(strata)) - (np.cumsum(sizes) - sizes)[sorted_strata]
    return by_stratum[np.argsort(rank / sizes[sorted_strata], kind="stable")]
