"""Any other scorer, and any with weights. Leaving out some rows at a time shows how much it varies."""

from collections.abc import Hashable, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from rademacher.arrays import Array, Floats, Integers
from rademacher.data.score_table import ScoreTable
from rademacher.errors import InputError
from rademacher.evidence.units import time_stretches
from rademacher.metrics.jackknife import MOST_PARTS, jackknifed
from rademacher.models.judging.base import BySplit, rescoring, unlike_rows
from rademacher.models.rows import Rows
from rademacher.models.samples import for_rows, row_count, take
from rademacher.models.scorers import Scorer, ScorerError
from rademacher.models.splits import split_generator
from rademacher.wording import listed


class ByParts(BySplit):
    """A fit's findings: its score, that after each of some added rows, and that without each part."""

    def __init__(self, scorer: Scorer, data: Rows, tests: list[Integers], seed: int) -> None:
        super().__init__(scorer, data, tests)
        self._params = [for_rows(data.params, test, data.n) for test in self.tests]
        self._ends = [
            unlike_rows(take(data.y, test), params.get("sample_weight"))
            for test, params in zip(self.tests, self._params, strict=True)
        ]
        parts = self._partition(data.groups, data.times, seed)
        self._parts = [parts[np.searchsorted(self.rows, test)] for test in self.tests]
        self._n_parts, self._is_weighted = int(parts.max()) + 1, "sample_weight" in data.params
        sizes = zip(self._ends, self._parts, strict=True)
        self._set_places([1 + 2 * len(ends) + len(np.unique(own)) for ends, own in sizes])
        if self._is_weighted:
            self.caveats += (
                "The rows are weighted by sample_weight, and the bounds are about the weighted score.",
            )

    def _partition(self, groups: Array | None, times: Array | None, seed: int) -> Integers:
        """Whole groups, stretches of time, or rows at random. Few parts span folds, which saves calls."""
        n = len(self.rows)
        if groups is None and times is not None:
            return time_stretches(n, times[self.rows])
        units = np.arange(n) if groups is None else np.unique(groups[self.rows], return_inverse=True)[1]
        folds = np.zeros(units.max() + 1)
        for number, test in enumerate(self.tests):
            folds[units[np.searchsorted(self.rows, test)]] = number
        ranks = np.argsort(np.lexsort((split_generator(seed + 1).random(len(folds)), folds)))
        return (ranks * min(len(folds), MOST_PARTS) // len(folds))[units]

    def findings(self, model: Any, X: Any, y: Any, split: int) -> Floats:
        whole, name, params = self.scorer.whole, self.scorer.name, self._params[split]
        assert whole
        rows, ends, parts = np.arange(row_count(X)), self._ends[split], self._parts[split]

        def score(of_y: Integers, of_X: Integers | None = None) -> float:
            """Not a number where the scorer cannot take these rows, as when a label has gone."""
            try:
                some = take(X, of_y if of_X is None else of_X), take(y, of_y)
                return float(whole(model, *some, **for_rows(params, of_y, len(rows))))
            except Exception:
                return np.nan

        try:
            value = whole(model, X, y, **params)
        except TypeError as error:
            if not any(repr(key) in str(error) for key in params):
                raise
            raise ScorerError(f"The scorer {name!r} must take {listed(list(params))}. {error}") from error
        if np.ndim(value):
            raise ScorerError(f"With weights or other metadata, the scorer {name!r} must return one number.")
        if not np.isfinite(value):
            raise InputError(f"Its {name} is {value}.")
        with rescoring():
            _refuse_unsteady(name, float(value), score(rows), score(np.r_[rows, rows]))
            # One more row of each label: as it is, and with the features of another label's row.
            pairs = zip(np.r_[ends, ends], np.r_[ends, np.roll(ends, 1)], strict=True)
            added = np.array([score(np.r_[rows, own], np.r_[rows, other]) for own, other in pairs])
            is_whole = parts.min() == parts.max()
            without = np.array(
                [value if is_whole else score(rows[parts != part]) for part in np.unique(parts)]
            )
        if not np.isfinite(added).any() or np.isfinite(without).mean() < 0.5:
            raise ScorerError(
                f"The scorer {name!r} is no mean over rows, and fails when rows are added or left out, so they do "
                "not show how much it varies. Let it match X to y by position, or return one score a row."
            )
        added[~np.isfinite(added)] = value
        return np.r_[value, added, np.where(np.isfinite(without), without, added.min())]

    def value(self, findings: Floats) -> float:
        return float(findings[0])

    def table(self, cells: Floats, names: Sequence[Hashable]) -> ScoreTable:
        scores = np.array([cells[places[0]] for places in self.places])
        values, falls, rises, biases = scores.mean(axis=0), [], [], []
        totals, counts = np.tile(scores.sum(axis=0), (self._n_parts, 1)), np.full(self._n_parts, len(scores))
        for own, places, ends, parts in zip(scores, self.places, self._ends, self._parts, strict=True):
            added, without = np.split(cells[places[1:]], [2 * len(ends)])
            steps = (added - own).reshape(2, len(ends), -1)
            falls.append(steps.min(axis=0))
            rises.append(steps.max(axis=0))
            biases.append((len(without) - 1) * (without.mean(axis=0) - own))
            totals[np.unique(parts)] += without - own
            if parts.min() == parts.max():  # a fold that is one part goes with it
                totals[parts[0]] -= own
                counts[parts[0]] -= 1
        lowered, raised = values + self._step(falls), values + self._step(rises)
        if len(scores) > 1:  # averaging folds shrinks their noise but not their bias, which is one more step
            unbiased = values - np.mean(biases, axis=0)
            lowered, raised = np.vstack([lowered, unbiased]), np.vstack([raised, values])
        found = jackknifed(values, totals / np.maximum(counts, 1)[:, None], lowered, raised)
        if self._is_weighted:
            found = replace(found, why_no_proof="a row's weight has no known ceiling.")
        return self._measured_table(names, lambda _: found)


def _refuse_unsteady(name: str, value: float, again: float, doubled: float) -> None:
    if abs(again - value) > 1e-4 * abs(value):
        raise ScorerError(
            f"The scorer {name!r} gave {value:.6g} and then {again:.6g} for the same rows. Seed it, or let it "
            "return one score a row."
        )
    if value and abs(doubled - 2 * value) <= 1e-4 * abs(value):
        raise ScorerError(
            f"The scorer {name!r} is a total, which grows with the number of rows. Divide it by that number."
        )
