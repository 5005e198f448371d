"""One pass of fitting: every candidate on every split, keeping what the judge finds."""

from collections.abc import Hashable, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from rademacher.arrays import Array, Floats
from rademacher.errors import InputError
from rademacher.machine.progress import Progress
from rademacher.models.candidates import Entry, Search
from rademacher.models.judging.base import Judge
from rademacher.models.learners import EstimatorLearner, FitError, described
from rademacher.models.rows import Rows
from rademacher.models.samples import for_rows, protected, take
from rademacher.models.scorers import ScorerError
from rademacher.models.splits import Split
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

    data: Rows
    judge: Judge
    seed: int

    def fitted(self, learner: EstimatorLearner, params: Mapping[str, Any], rows: Array | None) -> Any:
        """A model fitted on `rows`, or on all. The latter is fitted alone, so it may use every core."""
        model = learner.unfitted(self.seed, one_thread=rows is not None)
        if rows is None:
            model.fit(protected(self.data.X), protected(self.data.y), **params)
        else:
            options = for_rows(params, rows, self.data.n)
            model.fit(learner.rows(self.data.X, rows, rows), take(self.data.y, rows), **options)
        return model

    def __call__(self, task: tuple[Entry, int, Array]) -> _Outcome:
        entry, split, train = task
        model, test = None, self.judge.tests[split]
        try:
            learner = entry.learner()
            model = self.fitted(learner, entry.fit_params, train)
            X, y = learner.rows(self.data.X, test, train), take(self.data.y, test)
            scores = self.judge.findings(*self.judge.scorer.view(model, X, y), y, split)
        except ScorerError:
            raise
        except Exception as error:
            return _Outcome(failure=described(error), saw_validation_rows=model is not None)
        return _Outcome(scores, model if len(self.judge.tests) == 1 else None)


@dataclass(frozen=True, eq=False)
class Sweep:
    entries: list[Entry]  # those that never failed
    scores: Floats  # the judge's cells, with a column for each of `entries`
    failed: dict[Hashable, str]
    n_tried: int  # a candidate that could not even be fitted had no chance to be lucky
    models: dict[Hashable, Any]  # of a single split's leader


def sweep(search: Search, trial: Trial, splits: list[Split]) -> Sweep:
    entries, judge = search.entries, trial.judge
    if len(entries) * judge.n_cells > MAX_SCORES:
        raise InputError(
            f"{len(entries):,} candidates on {judge.n_cells:,} rows pass the limit of {MAX_SCORES:,} "
            "scores. Use fewer candidates, or validate on fewer rows."
        )
    tasks = [(entry, split, train) for entry in entries for split, (train, _) in enumerate(splits)]
    totals = np.zeros((len(entries), judge.n_cells))
    failures: dict[Hashable, _Outcome] = {}
    models, leading = {}, -np.inf
    with Workers(search.n_jobs) as workers, Progress("Fits", len(tasks)) as progress:
        for index, outcome in enumerate(workers.run(trial, tasks)):
            position, split = divmod(index, len(splits))
            name = entries[position].name
            if outcome.scores is None:
                if search.stops_at_failure:
                    raise FitError(f"The candidate {name} failed on split {split + 1}. {outcome.failure}")
                failures.setdefault(name, outcome)
            else:
                np.add.at(totals[position], judge.places[split], outcome.scores)
                if outcome.model is not None and (score := judge.value(outcome.scores)) > leading:
                    models, leading = {name: outcome.model}, score
            progress.advance()
    kept = [position for position, entry in enumerate(entries) if entry.name not in failures]
    if not kept:
        name, outcome = next(iter(failures.items()))
        raise FitError(f"Every candidate failed. The first, {name}: {outcome.failure}")
    totals /= np.bincount(np.concatenate(judge.places))
    return Sweep(
        [entries[position] for position in kept],
        (totals[kept] if failures else totals).T,
        {name: outcome.failure for name, outcome in failures.items()},
        len(kept) + sum(outcome.saw_validation_rows for outcome in failures.values()),
        models,
    )
