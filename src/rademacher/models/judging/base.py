"""The interface of a way of scoring, and what those for scores that are no means share."""

import warnings
from abc import ABC, abstractmethod
from collections.abc import Callable, Hashable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any

import numpy as np
from sklearn import config_context

from rademacher.arrays import Array, Floats, Integers
from rademacher.data.blocks import ArrayBlocks
from rademacher.data.score_table import Judging, ScoreTable
from rademacher.errors import InputError
from rademacher.evidence.measured import Measured
from rademacher.metrics.base import Metric, Predictions
from rademacher.metrics.jackknife import all_or_ends
from rademacher.models.rows import Rows
from rademacher.models.scorers import Scorer

_FEWEST_IN_A_FOLD = 10
FEWER_FOLDS = "Use fewer folds, stratified ones, or a single split such as cv=0.3."


class Judge(ABC):
    """Each fit gives some findings, which go to `places[split]` among its candidate's cells.

    `tests` has the validation rows of each split.
    """

    places: list[Integers]
    caveats: tuple[str, ...] = ()

    def __init__(self, scorer: Scorer, data: Rows, tests: list[Integers]) -> None:
        self.scorer, self.tests = scorer, tests
        self.rows = np.unique(np.concatenate(tests))

    @property
    def n_cells(self) -> int:
        return 1 + max(int(places.max()) for places in self.places)

    @abstractmethod
    def findings(self, model: Any, X: Any, y: Any, split: int) -> Floats:
        """`model` and `X` are the scorer's view of them."""

    @abstractmethod
    def value(self, findings: Floats) -> float:
        """The score, where there is one split."""

    @abstractmethod
    def table(self, cells: Floats, names: Sequence[Hashable]) -> ScoreTable:
        """It has a row for each of `rows`."""


class BySplit(Judge):
    """A score that is no mean is taken on each split alone, and averaged, as scikit-learn does."""

    def __init__(self, scorer: Scorer, data: Rows, tests: list[Integers]) -> None:
        super().__init__(scorer, data, tests)
        self.tests = [np.unique(test) for test in tests]
        if len(self.tests) > 1:
            if (least := min(map(len, self.tests))) < _FEWEST_IN_A_FOLD:
                raise InputError(
                    f"{scorer.name} is taken on each fold, which needs {_FEWEST_IN_A_FOLD} rows, and one has "
                    f"{least}. {FEWER_FOLDS}"
                )
            self.caveats = (
                f"Each score is the mean of {len(self.tests):,} folds' scores, as best_score_ is.",
            )
        if scorer.metric and scorer.metric.takes in ("yes or no", "rankings"):
            self._refuse_constant(np.asarray(data.y).ravel() == scorer.positive, "positives and negatives")
        elif scorer.metric and scorer.metric.name in ("r2", "spearman"):
            self._refuse_constant(np.asarray(data.y).ravel(), "values of y that differ")

    def _refuse_constant(self, truth: Array, needed: str) -> None:
        for number, test in enumerate(self.tests, 1):
            if (truth[test] == truth[test[0]]).all():
                where, remedy = f"validation rows of split {number}", FEWER_FOLDS
                if len(self.tests) == 1:
                    where, remedy = "scored rows", "Score more rows, or use StratifiedShuffleSplit(1) as cv."
                raise InputError(
                    f"{self.scorer.name} needs {needed}, and the {where} are all alike. {remedy}"
                )

    def _set_places(self, sizes: Sequence[int]) -> None:
        self.places = np.split(np.arange(sum(sizes)), np.cumsum(sizes)[:-1])

    def _step(self, steps: Sequence[Floats]) -> Floats:
        """From the change that each added row makes to a split's score, the change in their mean."""
        total = np.zeros((max(map(len, steps)), steps[0].shape[1]))
        for each in steps:
            total[: len(each)] += each
        return total * (sum(map(len, self.tests)) / len(self.rows) / len(steps) ** 2)

    def _measured_table(
        self,
        names: Sequence[Hashable],
        measure: Callable[[Predictions], Measured],
        trivial: float | None = None,
    ) -> ScoreTable:
        """`measure` holds the findings, so the table's own cells only give its shape."""
        name = title = self.scorer.name
        if (known := self.scorer.metric) and known.lower_is_better:
            title = f"negative {known.title}"
        elif known:
            name, title = known.name, known.title
        metric = Metric(name=name, title=title, takes="numbers", limits=self.scorer.limits, measure=measure)
        blank = np.broadcast_to(0.0, (len(self.rows), len(names)))
        return ScoreTable(
            rows=ArrayBlocks(blank), names=tuple(names), target=Judging(metric, trivial, blank[:, 0])
        )


@contextmanager
def rescoring() -> Iterator[None]:
    """For further calls of a scorer, on some of the rows. The first checked its arguments and gave its warnings."""
    with warnings.catch_warnings(action="ignore"), config_context(skip_parameter_validation=True):
        yield


def unlike_rows(y: Any, weights: Floats | None = None) -> Integers:
    """The heaviest row of each label, or of each end of the values if there are many."""
    first = np.asarray(y).reshape(len(y), -1)[:, 0]
    order = np.arange(len(first)) if weights is None else np.argsort(-weights, kind="stable")
    rows = order[np.unique(first[order], return_index=True)[1]]
    return all_or_ends(rows)
