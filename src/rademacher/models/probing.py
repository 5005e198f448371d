"""The fits of one probe: on the real labels, on coin flips and on folds, until a rule says stop."""

import math
import time
from collections.abc import Callable
from dataclasses import dataclass, replace
from numbers import Real
from typing import Any, Literal, NamedTuple

import numpy as np

from rademacher.arrays import Array
from rademacher.data.options import whole_number
from rademacher.errors import InputError
from rademacher.models.learners import Learner, Task, as_learner, fit_seed, reporting_failure
from rademacher.models.rows import Rows, model_rows
from rademacher.models.splits import Split, make_splits
from rademacher.models.targets import ProbeLabels, as_target
from rademacher.models.workers import Workers
from rademacher.results.probe import Probe, Stop

DEFAULT_PRECISION = 0.01
_FIRST_ROUND = 10  # draws before their spread is trusted
_LEAST_ROUND = 4
_MOST_GROWTH = 4  # a round ends with at most this many times the draws so far
_MOST_DRAWS_BY_DEFAULT = 200
MAX_DRAWS = 100_000
_DRAWS_PAST_ANY_BUDGET = 2  # a standard error needs them
_KINDS = ("real", "flips", "fold")


@dataclass(frozen=True)
class StoppingRule:
    """Draws come in rounds whose sizes follow from earlier draws, so workers cannot change their number."""

    most_draws: int
    precision: float | None
    seconds: float

    @classmethod
    def checked(cls, n_draws: int | None, precision: float | None, budget: float | None) -> "StoppingRule":
        for name, value in (("precision", precision), ("time_budget", budget)):
            if value is not None and not (isinstance(value, Real) and float(value) > 0):
                raise InputError(f"{name} must be a number above 0; got {value!r}.")
        seconds = math.inf if budget is None else budget
        if n_draws is not None:
            return cls(whole_number(n_draws, "n_draws", 2, MAX_DRAWS), precision, seconds)
        if precision is None:
            return cls(_MOST_DRAWS_BY_DEFAULT, DEFAULT_PRECISION, seconds)
        return cls(MAX_DRAWS, precision, seconds)

    def draws_needed(self, spread: float) -> int:
        if self.precision is None:
            return self.most_draws
        ratio = min(spread / self.precision, self.most_draws)
        return min(self.most_draws, max(_FIRST_ROUND, math.ceil(ratio**2)))

    def next_total(self, draws: list[float]) -> int:
        """How many draws there should be after the next round; no more than now if it is time to stop."""
        if not draws:
            return self.draws_needed(0.0)
        done, needed = len(draws), self.draws_needed(float(np.std(draws, ddof=1)))
        if needed <= done:
            return done
        return min(self.most_draws, _MOST_GROWTH * done, max(needed, done + _LEAST_ROUND))


class _Fit(NamedTuple):
    kind: Literal["real", "flips", "fold"]
    number: int
    split: Split | None = None


@dataclass(frozen=True, eq=False)
class Subject:
    """A learner and its data. Calling it makes one fit, in any process."""

    learner: Learner
    rows: Rows
    target: ProbeLabels  # in place of the rows' y
    seed: int

    @classmethod
    def checked(cls, model: Any, X: Any, y: Any, task: Task | None, groups: Any, seed: int) -> "Subject":
        learner = as_learner(model)
        rows = model_rows(X, y, groups, False, fits=True, asks=False)
        return cls(learner, rows, as_target(rows.y, rows.n, task or learner.task), seed)

    def subset(self, some: Array) -> "Subject":
        X, target = self.learner.rows(self.rows.X, some, some), self.target.subset(some)
        grouping = self.rows.grouping and self.rows.grouping.take(some)
        return replace(self, rows=replace(self.rows, X=X, y=target.values, grouping=grouping), target=target)

    def folds(self, cv: Any) -> list[Split]:
        if cv is None:
            return []
        return make_splits(
            cv, self.rows.X, self.target.values, self.target.strata, self.rows.groups, self.seed
        )

    def __call__(self, fit: _Fit) -> float | None:
        seed = fit_seed(self.seed, _KINDS.index(fit.kind), fit.number)
        what = {"real": "the real labels", "flips": f"draw {fit.number + 1} of the coin flips"}
        with reporting_failure(f"The fit on {what.get(fit.kind, f'fold {fit.number + 1}')}"):
            if fit.kind == "flips":
                return self._agreement(fit.number, seed)
            if fit.split is not None:
                return self._validation_error(*fit.split, seed)
            y = self.target.values
            return float(self.target.losses(y, self.learner.fit_predict(self.rows.X, y, None, seed)).mean())

    def _agreement(self, draw: int, seed: int) -> float:
        flips = self.target.flips(np.random.default_rng(np.random.SeedSequence(self.seed, spawn_key=(draw,))))
        if (flips == flips[0]).all():  # any model fits a constant, though many refuse to try
            return 1.0
        return self.target.agreement(flips, self.learner.fit_predict(self.rows.X, flips, None, seed))

    def _validation_error(self, train: Array, test: Array, seed: int) -> float | None:
        X_train, X_test = (self.learner.rows(self.rows.X, rows, train) for rows in (train, test))
        predictions = self.learner.fit_predict(X_train, self.target.values[train], X_test, seed)
        if predictions is None:
            return None
        return float(self.target.losses(self.target.values[test], predictions).mean())


class Probing:
    """One probe in progress. `advance` is told of each further share of it that is done."""

    def __init__(
        self, subject: Subject, cv: Any, rule: StoppingRule, advance: Callable[[float], None]
    ) -> None:
        self._subject, self._rule, self._advance = subject, rule, advance
        self._folds = subject.folds(cv)
        self._outcomes: dict[str, list[Any]] = {kind: [] for kind in _KINDS}
        self._draws: list[float] = self._outcomes["flips"]
        self._started = time.monotonic()
        self._expected_draws = rule.draws_needed(0.0)
        self._share_done = 0.0

    def run(self, workers: Workers) -> Probe:
        """Ctrl-C gives the result so far, unless there is not even one draw."""
        try:
            return self._result(self._draw(workers))
        except KeyboardInterrupt:
            if not self._draws:
                raise
            return self._result("interrupted")

    def _draw(self, workers: Workers) -> Stop:
        # The order puts first what a result cannot do without.
        flips = self._next_round()
        folds = [_Fit("fold", number, split) for number, split in enumerate(self._folds)]
        fits = [_Fit("real", 0), *flips[:_DRAWS_PAST_ANY_BUDGET], *folds, *flips[_DRAWS_PAST_ANY_BUDGET:]]
        at_least, deadline = 1 + _DRAWS_PAST_ANY_BUDGET, self._started + self._rule.seconds
        while fits:
            made = 0
            for made, outcome in enumerate(workers.run(self._subject, fits, deadline, at_least), 1):
                self._outcomes[fits[made - 1].kind].append(outcome)
                self._report_progress()
            if made < len(fits):
                return "time_budget"
            fits, at_least = self._next_round(), 0
        precise = self._rule.precision is not None and self._standard_error() <= self._rule.precision
        return "precision" if precise else "n_draws"

    def _next_round(self) -> list[_Fit]:
        return [_Fit("flips", draw) for draw in range(len(self._draws), self._rule.next_total(self._draws))]

    def _standard_error(self) -> float:
        count = len(self._draws)
        return float(np.std(self._draws, ddof=1)) / math.sqrt(count) if count > 1 else math.nan

    def _report_progress(self) -> None:
        count = len(self._draws)
        if count >= _LEAST_ROUND and count.bit_count() <= 2:  # now and then, since it reads every draw
            self._expected_draws = self._rule.draws_needed(self._standard_error() * math.sqrt(count))
        expected = 1 + len(self._folds) + max(self._expected_draws, count)
        share = max(
            sum(map(len, self._outcomes.values())) / expected,
            min(1.0, (time.monotonic() - self._started) / self._rule.seconds),
        )
        self._advance(share - self._share_done)
        self._share_done = share

    def _cross_validated_error(self) -> float | None:
        errors = self._outcomes["fold"]
        if not errors or len(errors) < len(self._folds) or None in errors:
            return None
        return float(np.average(errors, weights=[len(test) for _, test in self._folds]))

    def _result(self, stopped: Stop) -> Probe:
        subject, complexity = self._subject, float(np.mean(self._draws))
        (training_error,), validated = self._outcomes["real"], self._cross_validated_error()
        notes = list(subject.rows.notes)
        if None in self._outcomes["fold"]:
            notes.append(
                "The function predicts only its own training rows, so there is no cross-validated gap. "
                "For one, write it as f(X_train, y_train, X_test)."
            )
        return Probe(
            model=subject.learner.title(),
            task=subject.target.task,
            n=subject.rows.n,
            n_classes=subject.target.n_classes,
            complexity=complexity,
            standard_error=self._standard_error(),
            memorises=complexity >= Probe.MEMORISING,
            training_error=training_error,
            suggested_gap=subject.target.doubled_gap(max(0.0, complexity), training_error),
            cross_validated_error=validated,
            cross_validated_gap=None if validated is None else validated - training_error,
            n_draws=len(self._draws),
            stopped=stopped,
            seed=subject.seed,
            draws=tuple(self._draws),
            notes=tuple(notes),
        )
