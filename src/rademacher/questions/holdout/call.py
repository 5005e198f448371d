"""`Holdout`: search freely on some rows, and prove on the rest."""

from collections.abc import Callable, Hashable, Mapping, Sequence
from dataclasses import fields, replace
from inspect import iscoroutinefunction
from numbers import Real
from os import PathLike
from typing import Any, Literal

import numpy as np

from rademacher.arrays import Floats
from rademacher.bounds.method import Method
from rademacher.data import options
from rademacher.data.blocks import ArrayBlocks
from rademacher.data.score_table import ScoreTable
from rademacher.errors import InputError
from rademacher.machine.fingerprints import evaluate_mark, fingerprint
from rademacher.machine.progress import Progress
from rademacher.questions.compare import compare
from rademacher.questions.evaluators import as_score, check_evaluate, direction_question
from rademacher.questions.finalists import TOP, finalists_of, minimises
from rademacher.questions.holdout.ledger import SpendingLedger
from rademacher.questions.holdout.split import SealedSplit
from rademacher.results.attempt import Attempt
from rademacher.results.base import Bound
from rademacher.results.comparison import Comparison
from rademacher.results.search import Confirmation
from rademacher.wording import counted

_MOST_ATTEMPTS = 1_000_000
_CHANGED = "evaluate was changed partway. The bounds hold only if it would still give the earlier scores."
_ONLY_FAIL = "The search learnt nothing of the sealed rows but that its earlier attempts failed."


class Holdout:
    """Seal part of the examples, search on `search_examples`, then `confirm` once or `attempt` a few times.

    Args:
        examples: A list of anything, an array, or a data frame, whose rows reach `evaluate` as dicts.
        evaluate: A function of (candidate, example) that returns a score.
        sealed: The share of the groups or rows to seal. 1.0 is for fresh rows, after a search on others.
        journal: A file that records the split and what the sealed rows were spent on, across runs.
        time_series: Whether to seal the latest rows, which gives approximate bounds.
        rng: The seed of the split and of the sign draws.

    The other arguments are those of `compare`.

    >>> holdout = Holdout(range(200), lambda divisor, number: number % divisor > 0)
    >>> best = max(range(2, 9), key=holdout.score)
    >>> holdout.confirm([best]).proved.status
    'proved'
    """

    def __init__(
        self,
        examples: Any,
        evaluate: Callable[[Any, Any], Any],
        *,
        sealed: float = 0.5,
        journal: str | PathLike[str] | None = None,
        groups: Any = None,
        time_series: bool | None = None,
        where: str | Sequence[str] | None = None,
        lower_is_better: bool | None = None,
        score_range: Sequence[float] | Literal["unbounded"] | None = None,
        confidence: float = 0.95,
        rng: options.Rng = None,
    ) -> None:
        check_evaluate(evaluate, lower_is_better)
        if iscoroutinefunction(evaluate):
            raise InputError(
                "Holdout needs a plain function. Wrap it: lambda *pair: asyncio.run(evaluate(*pair))."
            )
        self._evaluate = evaluate
        self._lower_is_better = options.switch(lower_is_better, "lower_is_better")
        self._unbounded = isinstance(score_range, str) and score_range == "unbounded"
        self._range = None if self._unbounded else options.declared_range(score_range)
        self._delta, self._confidence = options.failure_probability(confidence), float(confidence)
        self._seed = options.seed_from(rng)
        self._split = SealedSplit(examples, sealed, self._seed, groups, time_series, where)
        self._ledger = SpendingLedger(journal, self._split.identity)
        self._terms = {"confidence": self._confidence, "lower_is_better": bool(self._lower_is_better)}
        self._parameters: set[Hashable] = set()  # the keys of candidates that are dicts
        self.search_examples = self._split.take(self._split.search)
        self.n_sealed = len(self._split.sealed)

    def __repr__(self) -> str:
        return f"<Holdout: {len(self._split.search):,} examples to search on, {self.n_sealed:,} sealed>"

    def score(self, candidate: Any) -> float:
        """The mean score on the search examples. Call it as often as you like; it proves nothing."""
        if not len(self._split.search):
            raise InputError("Every example is sealed. To search on some, pass sealed=0.5.")
        self._parameters.update(candidate if isinstance(candidate, Mapping) else ())
        return float(np.mean([self._scored(candidate, row, self._range) for row in self._split.search]))

    def confirm(self, finalists: Any, *, baseline: Hashable | None = None, top: int = TOP) -> Confirmation:
        """Score the finalists on the sealed rows and `compare` them. The same call again resumes or repeats it.

        Args:
            finalists: A dict of candidates by name or a list; or an Optuna study or a GEPA result.
            baseline: The name of the finalist over which to bound the winner's gain.
            top: How many of the best distinct candidates to take from a study or a result.
        """
        if isinstance(finalists, Mapping) and finalists and self._parameters.issuperset(finalists):
            raise InputError("This dict seems to be one candidate. Pass [candidate], or {name: candidate}.")
        if minimises(finalists) and self._lower_is_better is None:
            raise direction_question("The study minimises, and evaluate may or may not return a loss.")
        named = finalists_of(finalists, options.whole_number(top, "top"))
        names, candidates = tuple(named), list(named.values())
        ScoreTable(rows=ArrayBlocks(np.zeros((1, len(names)))), names=names).named_position(baseline)
        terms = {
            "the finalists": fingerprint(list(named.items())),
            "baseline": fingerprint(baseline),
            **self._terms,
        }
        with self._ledger.spending("confirm", terms):
            scores = self._sealed_scores(names, candidates)
            is_mixed = len({entry["evaluate"] for entry in self._ledger.having("score")}) > 1
        self._split.ask_about_dependence(scores.mean(axis=1))
        found = self._compared(
            scores, names, [_CHANGED] * is_mixed, baseline=baseline, confidence=self._confidence
        )
        return Confirmation(
            **{field.name: getattr(found, field.name) for field in fields(Comparison)},
            scoring="the mean of evaluate",
            best_estimator=named[found.winner],
            row_scores=dict(zip(names, scores.T, strict=True)),
        )

    def attempt(self, candidate: Any, bar: float, *, max_attempts: int) -> Attempt:
        """Try to prove that the candidate's true score reaches `bar`. A failure reveals nothing else.

        The first call fixes `max_attempts`. A pass ends the attempts, and an interrupted one counts as failed.
        """
        most = options.whole_number(max_attempts, "max_attempts", 1, _MOST_ATTEMPTS)
        limits = self._attempt_range(bar)
        proposal = {
            "attempt": fingerprint([candidate, float(bar)]),
            "evaluate": evaluate_mark(self._evaluate),
        }
        ledger, terms = self._ledger, {"max_attempts": most, "score_range": list(limits), **self._terms}
        for row in self._split.search[:1]:  # a broken candidate shows here, where it costs nothing
            self._scored(candidate, row, limits)
        with ledger.spending("attempt", terms):
            outcome = next(
                (old for old in ledger.having("verdict") if old["of"] == fingerprint(proposal)), None
            )
            if outcome is None:
                number = len(ledger.having("attempt")) + 1
                if ledger.having("scores") or number > most:
                    why = "an attempt has passed" if ledger.having("scores") else "no attempt is left"
                    raise InputError(f"The sealed rows are spent: {why}. Other candidates need fresh rows.")
                ledger.write(proposal)
                outcome = {"of": fingerprint(proposal), "number": number}
                outcome |= self._verdict(candidate, bar, limits, most)
                ledger.write(outcome)
        failed = Attempt(bar=float(bar), number=outcome["number"], max_attempts=most)
        if outcome["verdict"] == "fail":
            return failed
        scores, n_errors = np.array(outcome["scores"]), outcome["errors"]
        self._split.ask_about_dependence(scores)
        errors = [f"evaluate raised on {counted(n_errors, 'row')}, scored as the worst."] * bool(n_errors)
        bound, population = self._attempt_bound(scores, most)
        return replace(
            failed,
            passed=self._reaches(bound, bar),
            score=float(scores.mean()),
            proved=bound,
            population=population,
            caveats=(*self._split.caveats, *errors),
        )

    def _sealed_scores(self, names: Sequence[Hashable], candidates: Sequence[Any]) -> Floats:
        """No cell is scored twice, so a crash gives no second draw of a noisy score."""
        scores, done = np.full((self.n_sealed, len(names)), np.nan), self._ledger.having("score")
        for entry in done:
            scores[tuple(entry["cell"])] = entry["score"]
        evaluate, missing = evaluate_mark(self._evaluate), np.argwhere(np.isnan(scores)).tolist()
        if not missing and done[-1]["evaluate"] != evaluate:
            raise InputError(
                "The sealed rows were already spent with another evaluate. This one needs fresh rows."
            )
        with Progress("Sealed rows", len(missing)) as progress:
            for place, k in missing:
                try:
                    score = scores[place, k] = self._scored(
                        candidates[k], self._split.sealed[place], self._range
                    )
                except Exception as error:
                    error.add_note(f"The finalist was {names[k]!r}. Confirm the same finalists to resume.")
                    raise
                self._ledger.write({"cell": [place, k], "score": score, "evaluate": evaluate}, sync=False)
                progress.advance()
        return scores

    def _verdict(self, candidate: Any, bar: float, limits: options.Range, most: int) -> dict[str, Any]:
        """An error must not escape: it would tell the search about a sealed row."""
        scores, n_errors = np.full(self.n_sealed, limits[bool(self._lower_is_better)]), 0
        with Progress("Sealed rows", self.n_sealed) as progress:
            for place, row in enumerate(self._split.sealed):
                try:
                    scores[place] = as_score(self._evaluate(candidate, self._split.rows[row]))
                except Exception:
                    n_errors += 1
                progress.advance()
        are_valid = ((limits[0] <= scores) & (scores <= limits[1])).all()
        if are_valid and self._reaches(self._attempt_bound(scores, most)[0], bar):
            return {"verdict": "pass", "scores": scores.tolist(), "errors": n_errors}
        return {"verdict": "fail"}

    def _attempt_bound(self, scores: Floats, most: int) -> tuple[Bound, str]:
        found = self._compared(
            scores[:, None], ("candidate",), (), confidence=1 - self._delta / most, n_draws=2
        )
        assert found.proved is not None
        method = Method(f"{found.proved.method.removesuffix(' at δ/N')} at δ/{most}", "holdout.md#attempts")
        assumes = (*(each for each in found.proved.assumes if "n_tried" not in each), _ONLY_FAIL)
        value, side = found.proved.value, found.proved.side
        return Bound.by(method, value, side, confidence=self._confidence, assumes=assumes), found.population

    def _attempt_range(self, bar: float) -> options.Range:
        """All that could refuse an attempt is settled before a sealed row is seen."""
        if self._split.times is not None or self._split.dependence:
            raise InputError(
                "An attempt is a proof, which rows in time or in folds cannot give. Use confirm."
            )
        if self._range is None and (self._unbounded or self._lower_is_better):
            raise InputError(
                "An attempt needs the worst possible score. Pass score_range=(low, high) to Holdout."
            )
        low, high = self._range or (0.0, 1.0)
        if isinstance(bar, bool) or not isinstance(bar, Real) or not low < bar < high:
            raise InputError(
                f"bar must lie strictly inside the score_range, {low:g} to {high:g}; got {bar!r}."
            )
        return low, high

    def _reaches(self, bound: Bound, bar: float) -> bool:
        return bool(bound.value <= bar if self._lower_is_better else bound.value >= bar)

    def _compared(
        self, scores: Floats, names: Sequence[Hashable], caveats: Sequence[str], **more: Any
    ) -> Comparison:
        split = self._split
        table = ScoreTable(
            rows=ArrayBlocks(scores),
            names=tuple(names),
            grouping=split.grouping,
            times=split.times,
            dependence=split.dependence,
            caveats=(*split.caveats, *caveats),
        )
        return compare(
            table,
            lower_is_better=bool(self._lower_is_better),
            score_range="unbounded" if self._unbounded else self._range,
            time_series=split.times is not None,
            rng=self._seed,
            **more,
        )

    def _scored(self, candidate: Any, row: int, limits: options.Range | None) -> float:
        value = self._evaluate(candidate, self._split.rows[row])
        low, high = limits or (-options.MAX_MAGNITUDE, options.MAX_MAGNITUDE)
        if not low <= (score := as_score(value)) <= high:
            wanted = (
                f"a number from {low:g} to {high:g}, or declare another score_range" if limits else "a number"
            )
            raise InputError(
                f"evaluate returned {value!r:.60} for example {row} (counting from 0). Make it return {wanted}."
            )
        if self._range is None and not 0 <= score <= 1:  # the sealed rows may happen not to show it
            self._unbounded = True
        return score
