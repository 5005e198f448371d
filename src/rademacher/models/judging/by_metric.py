"""Metrics that `compare` knows and that are no means. The findings are predictions, in the metric's form."""

from collections.abc import Hashable, Sequence
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from rademacher.arrays import Array, Floats, Integers
from rademacher.data.score_table import ScoreTable
from rademacher.errors import InputError
from rademacher.evidence.measured import Measured, table_of_effects
from rademacher.metrics.base import Metric, Predictions
from rademacher.metrics.columns import ranks, weight_below
from rademacher.models.judging.base import BySplit
from rademacher.models.responses import class_scores, predicted_labels, predictions
from rademacher.models.rows import Rows
from rademacher.models.samples import finite_numbers
from rademacher.models.scorers import Scorer

_POOLED = (
    "Rows are ranked within their fold and then pooled. The score may be below best_score_, since average "
    "precision is too high on a small fold."
)


class ByMetric(BySplit):
    def __init__(self, scorer: Scorer, data: Rows, tests: list[Integers]) -> None:
        super().__init__(scorer, data, tests)
        assert scorer.metric
        self._metric: Metric = scorer.metric
        self._sign = -1 if self._metric.lower_is_better else 1
        y, takes = np.asarray(data.y).ravel(), self._metric.takes
        if takes == "numbers":
            self._truth: Array = finite_numbers(y, f"For {scorer.name}, y")
        else:
            self._labels = np.unique(y)
            self._truth = y == scorer.positive if takes == "rankings" else self._coded(y)
        self._set_places([len(test) for test in self.tests])
        # The rows and cells that are scored together.
        self._samples = list(zip(self.tests, self.places, strict=True))
        self._pools_ranks = self._metric.name == "average_precision" and len(self.tests) > 1
        if self._pools_ranks:
            self._samples = [(np.concatenate(self.tests), np.arange(self.n_cells))]
            self.caveats = (_POOLED,)

    def _coded(self, labels: Array) -> Array:
        known = np.isin(labels, self._labels)
        if self._metric.takes == "yes or no":
            if not known.all():
                raise InputError(f"It predicts {labels[~known].item(0)!r}, which is not a label of y.")
            return np.asarray(labels == self.scorer.positive, np.int8)
        codes = np.searchsorted(self._labels, labels)
        codes[~known] = len(self._labels) + np.unique(labels[~known], return_inverse=True)[1]
        return codes

    def findings(self, model: Any, X: Any, y: Any, split: int) -> Floats:
        if self._metric.takes == "numbers":
            found = predictions(model, X, y)[1][:, 0]
        elif self._metric.takes == "rankings":
            scores, classes = class_scores(model, X), np.asarray(getattr(model, "classes_", self._labels))
            if self.scorer.positive not in classes.tolist():
                raise InputError(f"It does not know the positive label, {self.scorer.positive!r}.")
            found = scores[:, classes.tolist().index(self.scorer.positive)]
        else:
            found = self._coded(predicted_labels(model, X, y)[1][:, 0])
        found = finite_numbers(found, "Its predictions")
        if self._pools_ranks:  # decision values of different fits are not on one scale
            rank = ranks(found)
            return weight_below(np.bincount(rank))[rank] / len(rank)
        return found

    def value(self, findings: Floats) -> float:
        return self._sign * float(self._measured(findings[:, None], 0).effects.means[0])

    def _measured(self, cells: Floats, which: int, seed: int = 0, n_jobs: int = 1) -> Measured:
        assert self._metric.measure
        rows, places = self._samples[which]
        truth, guesses = self._truth[rows], cells[places]
        if self._metric.takes in ("labels", "yes or no"):
            guesses = guesses.astype(truth.dtype)
        return self._metric.measure(Predictions(truth, guesses, None, seed, n_jobs))

    def table(self, cells: Floats, names: Sequence[Hashable]) -> ScoreTable:
        assert self._metric.trivial
        trivial = float(np.mean([self._metric.trivial(self._truth[test]) for test in self.tests]))
        return self._measured_table(names, partial(self._measure, cells), self._sign * trivial)

    def _measure(self, cells: Floats, sample: Predictions) -> Measured:
        count, everyone = len(self._samples), np.arange(cells.shape[1])
        found = [self._measured(cells, split, sample.seed, sample.n_jobs) for split in range(count)]
        if len(self.tests) == 1 and self._sign > 0:
            return found[0]
        values = np.mean([each.effects.means for each in found], axis=0)
        # Effects are about the mean of all folds, or a group that fills a fold would seem to have none.
        effects = np.zeros((len(self.rows), len(everyone)))
        for (test, _), each in zip(self._samples, found, strict=True):
            weight = len(self.rows) / (count * len(test))
            own, moved = each.effects.means, each.effects.columns(everyone) - values
            # A fold's own root damps a large error, and the true one does not.
            if self._metric.name == "rmse":
                moved *= np.maximum(own / np.where(values > 0, values, 1), 1)
            np.add.at(effects, np.searchsorted(self.rows, test), weight * moved)
        effects -= effects.mean(axis=0)
        whole = Measured(table_of_effects(self._sign * values, self._sign * effects))
        if found[0].lowered is None:
            return whole
        lowered, raised = (
            self._sign * (values + self._step([getattr(each, end) - each.effects.means for each in found]))
            for end in ("lowered", "raised")
        )
        return replace(whole, lowered=lowered, raised=raised)
