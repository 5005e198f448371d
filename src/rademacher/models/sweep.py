"""One pass of fitting: every candidate on every split, keeping the score of each row."""

from collections.abc import Hashable, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from rademacher.arrays import Array, Floats
from rademacher.errors import InputError
from rademacher.machine.progress import Progress
from rademacher.models.candidates import Entry, Search
from rademacher.models.learners import EstimatorLearner, FitError, described
from rademacher.models.samples import protected, row_count, take
from rademacher.models.scorers import NotAMeanError, RowScorer
from rademacher.models.splits import Split
from rademacher.models.validation import Validation
from rademacher.models.workers import Workers

MAX_SCORES = 1_000_000_000


@dataclass(frozen=True)
class _Outcome:
    scores: Floats | None = None
    model: Any = None
    failure: str = ""
    saw_validation_rows: bool = True


@dataclass(frozen=True, eq=False)
class Trial:
    """The data of a search. Calling it fits and scores one candidate on one split, in any process."""

    X: Any
    y: Any
    fit_params: Mapping[str, Any]
    scorer: RowScorer
    seed: int
    keeps_models: bool

    def fitted(self, learner: EstimatorLearner, rows: Array | None, *, one_thread: bool = True) -> Any:
        """A model fitted on `rows`, or on all."""
        model = learner.unfitted(self.seed, one_thread=one_thread)
        if rows is None:
            model.fit(protected(self.X), protected(self.y), **self.fit_params)
        else:
            options = {name: self._for_rows(value, rows) for name, value in self.fit_params.items()}
            model.fit(learner.rows(self.X, rows, rows), take(self.y, rows), **options)
        return model

    def _for_rows(self, value: Any, rows: Array) -> Any:
        has_rows = isinstance(value, list) or len(getattr(value, "shape", ())) > 0
        return take(value, rows) if has_rows and row_count(value) == row_count(self.X) else value

    def __call__(self, task: tuple[Entry, Split]) -> _Outcome:
        entry, (train, test) = task
        model = None
        try:
            learner = entry.learner()
            model = self.fitted(learner, train)
            scores = self.scorer(model, learner.rows(self.X, test, train), take(self.y, test))
        except NotAMeanError:
            raise
        except Exception as error:
            return _Outcome(failure=described(error), saw_validation_rows=model is not None)
        return _Outcome(scores, model if self.keeps_models else None)


@dataclass(frozen=True, eq=False)
class Sweep:
    entries: list[Entry]  # those that never failed
    scores: Floats  # a row for each validated row and a column for each of `entries`
    failed: dict[Hashable, str]
    n_tried: int  # a candidate that could not even be fitted had no chance to be lucky
    models: dict[Hashable, Any]  # of a single split's leader


def sweep(search: Search, trial: Trial, validation: Validation, n_jobs: int | None) -> Sweep:
    entries, splits = search.entries, validation.splits
    if len(entries) * len(validation.rows) > MAX_SCORES:
        raise InputError(
            f"{len(entries):,} candidates on {len(validation.rows):,} rows pass the limit of {MAX_SCORES:,} "
            "scores. Use fewer candidates, or validate on fewer rows."
        )
    tasks = [(entry, split) for entry in entries for split in splits]
    places = [np.searchsorted(validation.rows, test) for _, test in splits]
    totals = np.zeros((len(entries), len(validation.rows)))
    failures: dict[Hashable, _Outcome] = {}
    models, leading = {}, -np.inf
    with Workers(n_jobs) as workers, Progress("Fits", len(tasks)) as progress:
        for index, outcome in enumerate(workers.run(trial, tasks)):
            position, split = divmod(index, len(splits))
            name = entries[position].name
            if outcome.scores is None:
                if search.stops_at_failure:
                    raise FitError(f"The candidate {name} failed on split {split + 1}. {outcome.failure}")
                failures.setdefault(name, outcome)
            else:
                np.add.at(totals[position], places[split], outcome.scores)
                if outcome.model is not None and outcome.scores.mean() > leading:
                    models, leading = {name: outcome.model}, outcome.scores.mean()
            progress.advance()
    kept = [position for position, entry in enumerate(entries) if entry.name not in failures]
    if not kept:
        name, outcome = next(iter(failures.items()))
        raise FitError(f"Every candidate failed. The first, {name}: {outcome.failure}")
    totals /= validation.repeats
    return Sweep(
        [entries[position] for position in kept],
        (totals[kept] if failures else totals).T,
        {name: outcome.failure for name, outcome in failures.items()},
        len(kept) + sum(outcome.saw_validation_rows for outcome in failures.values()),
        models,
    )
