"""Means over rows: each row has a score of its own."""

from collections.abc import Callable, Hashable, Sequence
from typing import Any

import numpy as np

from rademacher.arrays import Array, Floats, Integers
from rademacher.data.blocks import ArrayBlocks
from rademacher.data.score_table import ScoreTable
from rademacher.errors import InputError
from rademacher.models.judging.base import Judge, rescoring, unlike_rows
from rademacher.models.responses import Replay
from rademacher.models.rows import Rows
from rademacher.models.samples import row_count, take
from rademacher.models.scorers import Scorer, ScorerError


class NotAMeanError(ScorerError):
    """The scorer has to be judged another way."""


class ByRow(Judge):
    def __init__(self, scorer: Scorer, data: Rows, tests: list[Integers]) -> None:
        super().__init__(scorer, data, tests)
        self.places = [np.searchsorted(self.rows, test) for test in self.tests]

    def findings(self, model: Any, X: Any, y: Any, split: int) -> Floats:
        scorer = self.scorer
        if scorer.by_row:
            found = scorer.by_row(model, X, y)
        else:
            assert scorer.whole
            found = _by_row(scorer.whole, model, X, np.asarray(y) if scorer.replays else y)
        scores = np.asarray(found, np.float64)
        if scores.shape != (row_count(X),):
            raise ScorerError(f"The scorer gave the shape {scores.shape} for {row_count(X):,} rows.")
        if not np.isfinite(scores).all():
            raise InputError(f"Its {scorer.name} is {scores[~np.isfinite(scores)][0]} on some rows.")
        return scores

    def value(self, findings: Floats) -> float:
        return float(findings.mean())

    def table(self, cells: Floats, names: Sequence[Hashable]) -> ScoreTable:
        return ScoreTable(rows=ArrayBlocks(cells), names=tuple(names), score_range=self.scorer.limits)


def _by_row(score: Callable[..., Any], model: Any, X: Any, y: Any) -> Array:
    """A function that returns one number is run on each row alone, and must equal the mean of those."""
    whole = score(model, X, y)
    if np.ndim(whole):
        return np.asarray(whole)
    if isinstance(whole, dict):
        raise ScorerError("The scorer gives several scores. Name the one that decides in the search's refit.")

    def singles(of_X: Integers, of_y: Integers) -> Floats:
        pairs = zip(of_X[:, None], of_y[:, None], strict=True)
        return np.array([float(score(model, take(X, first), take(y, second))) for first, second in pairs])

    rows, ends = np.arange(row_count(X)), unlike_rows(y)
    of_X, of_y = np.r_[ends, ends, ends[0]], np.r_[ends, np.roll(ends, 1), ends[0]]
    with rescoring():
        # On a faultless model a recall passes for a mean. So it first meets rows with the wrong y, if it can.
        try:
            mixed = singles(of_X, of_y)
            together = score(model, take(X, of_X), take(y, of_y))
            is_refuted = np.isfinite(mixed).all() and not _agree(together, mixed)
        except Exception:
            is_refuted = False
        if is_refuted:
            raise NotAMeanError
        firsts, kinds = np.unique(
            model.first_alike(y) if isinstance(model, Replay) else rows, return_inverse=True
        )
        try:
            scores = singles(firsts, firsts)[kinds]
        except Exception as error:
            raise NotAMeanError from error
    if not _agree(whole, scores):
        raise NotAMeanError
    return scores if np.isfinite(whole) else np.full(len(rows), whole)


def _agree(whole: float, singles: Floats) -> bool:
    if not (np.isfinite(whole) and np.isfinite(singles).all()):
        return not np.isfinite(whole)  # which is the candidate's failure
    return bool(abs(singles.mean() - whole) <= 1e-5 * np.abs(singles).mean())
