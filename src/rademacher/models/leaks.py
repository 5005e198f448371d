"""Validation rows that reach a fit through its parameters, as in an `eval_set` for early stopping."""

from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np
from scipy import special

from rademacher.arrays import Array, Integers
from rademacher.errors import InputError
from rademacher.models.copies import row_keys
from rademacher.models.rows import Rows
from rademacher.models.samples import has_rows, row_count

_NOT_CHANCE = 1e-4
_FEWEST_CHANGES = 20  # from one label to the next; sorted labels agree by chance


def refuse_leaks(params: Mapping[str, Any], rows: Rows, tests: list[Integers]) -> None:
    """A value with an entry for each row is split with the rows, so it leaks nothing."""
    for name, value in params.items():
        for array in () if has_rows(value, rows.n) else _arrays(value):
            is_alike = array.shape[1:] == getattr(rows.X, "shape", (0,))[1:]
            # A later step of a pipeline takes transformed features, so only the labels can tell.
            if (is_alike and _shares_rows(row_keys(array), row_keys(rows.X), tests)) or (
                "__" in name and _repeats_labels(array, np.asarray(rows.y), tests)
            ):
                raise InputError(
                    f"fit_params[{name!r}] holds validation rows, so a model that stops early on it has seen the "
                    "rows that score it. Give it rows that are not in X, or leave it out."
                )


def _arrays(value: Any) -> Iterator[Any]:
    if isinstance(value, list | tuple | dict):
        for item in value.values() if isinstance(value, dict) else value:
            yield from _arrays(item)
    elif len(getattr(value, "shape", ())) and row_count(value):
        yield value


def _shares_rows(given: Array, own: Array, tests: list[Integers]) -> bool:
    """Rows of few kinds are equal by chance, so only those that X holds once count, unless all agree."""
    if any(np.array_equal(np.sort(given), np.sort(rows)) for rows in (own, *(own[test] for test in tests))):
        return True
    _, kinds, counts = np.unique(own, return_inverse=True, return_counts=True)
    held = np.unique(np.concatenate(tests))
    seen = np.isin(own[held][counts[kinds[held]] == 1], given).sum()
    # Good and Turing: a fresh row is of a kind seen once about as often as a row of X is of a kind seen twice.
    expected = len(given) * (2 * (counts == 2).sum() + 1) / len(own) * len(held) / len(own)
    return bool(seen and special.gammainc(seen, 2 * expected) < _NOT_CHANCE)


def _repeats_labels(array: Any, y: Array, tests: list[Integers]) -> bool:
    return any(
        array.shape == own.shape
        and np.array_equal(array, own)
        and (own[1:] != own[:-1]).sum() >= _FEWEST_CHANGES
        for own in (y, *(y[test] for test in tests))
    )
