"""`Holdout`: search freely on some rows, and prove on the rest."""

import math
from collections.abc import Callable, Hashable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import fields, replace
from functools import partial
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
from rademacher.machine.fingerprints import fingerprint, former_fingerprint, lasting_fingerprint
from rademacher.machine.journal import former_identity
from rademacher.questions.calling import CallFailed, Calling, Cell, Evaluator
from rademacher.questions.compare import compare
from rademacher.questions.evaluators import as_score, check_evaluate, checked_version, direction_question
from rademacher.questions.finalists import TOP, finalists_of, minimises
from rademacher.questions.holdout.ledger import SpendingLedger
from rademacher.questions.holdout.split import SealedSplit
from rademacher.questions.rechecks import CELLS, MOST_CALLS, Rechecks
from rademacher.results.attempt import Attempt, SealedConfirmation
from rademacher.results.base import Bound
from rademacher.results.comparison import Comparison

_MOST_ATTEMPTS = 1_000_000
_EARLY = 100  # scores, after which a journal gets its first repeats, in case the run is killed
_AS_BEFORE = (
    "This answer is an earlier attempt's. If the candidate or evaluate has changed, pass a new version."
)
_ONLY_FAIL = "The search learnt nothing of the sealed rows but that its earlier attempts failed."


class Holdout:
    """Seal part of the examples, search on `search_examples`, then `confirm` once or `attempt` a few times.

    Args:
        examples: A list of anything, an array, or a data frame, whose rows reach `evaluate` as dicts.
        evaluate: A plain or async function of (candidate, example) that returns a score.
        sealed: The share of the groups or rows to seal. 1.0 is for fresh rows, after a search on others.
        journal: A file that records the split and what the sealed rows were spent on, across runs.
        version: Your name for what `evaluate` does. Scores from another version are never reused.
        parallel: The most calls in flight. A plain function then runs in threads.
        batch: If given, `evaluate` gets a list of at most so many examples, and returns a list of scores.
        retries: How often to repeat a call that fails. By default, for about a minute.
        timeout: The seconds after which a call has failed.
        on_error: When the last retry fails, "stop" with its error, or count the "worst" score, as attempts do.
        groups: A field of the examples, or a label for each, where some are related. False if none are.
        copies: "pool" equal examples if one was written down several times, or "split" them if they recur by chance.
        time_series: Whether to seal the latest rows, which gives approximate bounds.
        where: Conditions such as "split=test" that pick the examples to use.
        lower_is_better: For losses.
        score_range: The lowest and highest score possible, or "unbounded".
        confidence: How often each bound must hold.
        rng: The seed of the split and of the sign draws. By default it is a digest of the examples.

    Raises:
        Question: If the examples are dated or have copies, and the options do not say how to split them.
        InputError: For bad options, or a journal of other examples or another split.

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
        version: str | int | None = None,
        parallel: int = 1,
        batch: int | None = None,
        retries: int | None = None,
        timeout: float | None = None,
        on_error: Literal["stop", "worst"] = "stop",
        groups: Any = None,
        copies: Literal["pool", "split"] | None = None,
        time_series: bool | None = None,
        where: str | Sequence[str] | None = None,
        lower_is_better: bool | None = None,
        score_range: Sequence[float] | Literal["unbounded"] | None = None,
        confidence: float = 0.95,
        rng: options.Rng = None,
    ) -> None:
        check_evaluate(evaluate, lower_is_better)
        self._calling = Calling.of(evaluate, parallel, batch, retries, timeout, on_error)
        self._version = checked_version(version)
        self._lower_is_better = options.switch(lower_is_better, "lower_is_better")
        self._unbounded = isinstance(score_range, str) and score_range == "unbounded"
        self._range = None if self._unbounded else options.declared_range(score_range)
        self._delta, self._confidence = options.failure_probability(confidence), float(confidence)
        former = former_identity(journal)
        self._split = SealedSplit(examples, sealed, rng, groups, copies, time_series, where, former)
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
        cells, scores = [(0, row) for row in self._split.search.tolist()], []
        with self._evaluator({"candidate": candidate}, self._calling) as evaluator:
            evaluator.score(cells, lambda _, score, __: scores.append(self._or_worst(score)), "Search rows")
        return math.fsum(scores) / len(scores)

    def confirm(
        self, finalists: Any, *, baseline: Hashable | None = None, top: int = TOP
    ) -> SealedConfirmation:
        """Score the finalists on the sealed rows and `compare` them. The same call again resumes or repeats it.

        Args:
            finalists: A dict of candidates by name or a list; or an Optuna study or a GEPA result. In a list, text,
                numbers and tuples of them name themselves, and anything else goes by its position.
            baseline: The name of the finalist over which to bound the winner's gain.
            top: How many of the best distinct candidates to take from a study or a result.

        Returns:
            The result of `compare`, with `row_scores`, and the winner itself as `best_estimator`.

        Raises:
            InputError: If the sealed rows were spent on anything else. A lasting error of `evaluate` is passed on.
        """
        if isinstance(finalists, Mapping) and finalists and self._parameters.issuperset(finalists):
            raise InputError("This dict seems to be one candidate. Pass [candidate], or {name: candidate}.")
        if minimises(finalists) and self._lower_is_better is None:
            raise direction_question("The study minimises, and evaluate may or may not return a loss.")
        former = self._ledger.first_terms().get("the finalists")  # version 1 named a list's by position
        named = finalists_of(finalists, options.whole_number(top, "top"), by_position=bool(former))
        names, items = tuple(named), list(named.items())
        position = ScoreTable(rows=ArrayBlocks(np.zeros((1, len(names)))), names=names).named_position(
            baseline
        )
        terms = {"baseline": fingerprint(baseline), "version": self._version, **self._terms}
        if former:
            terms["the finalists"] = former_fingerprint(items) or former
        else:
            terms["finalists"] = lasting_fingerprint(items)
        with self._ledger.spending("confirm", terms), self._evaluator(named, self._calling) as evaluator:
            evaluator.baseline = position
            if self._ledger.having("unbounded"):  # an earlier run's search showed it
                self._unbounded = self._range is None
            elif self._unbounded:
                self._ledger.write({"unbounded": True})
            scores, calls = self._sealed_scores(evaluator, len(names))
        self._split.ask_about_dependence(scores.mean(axis=1))
        found = self._compared(scores, names, baseline=baseline, confidence=self._confidence)
        return SealedConfirmation(
            **{field.name: getattr(found, field.name) for field in fields(Comparison)},
            scoring="the mean of evaluate",
            best_estimator=named[found.winner],
            row_scores=dict(zip(names, scores.T, strict=True)),
            **calls,
            **self._ledger.facts,
        )

    def attempt(self, candidate: Any, bar: float, *, max_attempts: int) -> Attempt:
        """Try to prove that the candidate's true score reaches `bar`. A failure reveals nothing else.

        Args:
            candidate: What to give `evaluate`.
            bar: The score to prove.
            max_attempts: How many attempts share the sealed rows. The first call fixes it.

        Returns:
            The attempt, which is true if it passed. A pass ends the attempts, and an interrupted one is used up.

        Raises:
            InputError: If the sealed rows are spent, or can give no proof.
        """
        most = options.whole_number(max_attempts, "max_attempts", 1, _MOST_ATTEMPTS)
        limits, ledger = self._attempt_range(bar), self._ledger
        terms = {"max_attempts": most, "score_range": list(limits), **self._terms}
        search, calling = self._split.search.tolist(), self._calling
        cells = [(0, row) for row in search[:: max(1, len(search) // CELLS)][:CELLS]]
        with self._evaluator(
            {"candidate": candidate}, replace(calling, counts_worst=False), limits
        ) as evaluator:
            sample = evaluator.scores(cells[:1], "Search rows")  # a broken candidate shows here, at no cost
            evaluator.calling = replace(calling, counts_worst=True)
            evaluator.probe_rows, evaluator.is_discreet = [], True
            proposal = {"attempt": fingerprint([candidate, float(bar)]), "version": self._version}
            with ledger.spending("attempt", terms):
                outcome, calls = self._earlier(
                    evaluator, proposal, former_fingerprint([candidate, float(bar)])
                )
                if is_new := outcome is None:
                    number = len(ledger.having("attempt")) + 1
                    if ledger.having("scores") or number > most:
                        why = "an attempt has passed" if ledger.having("scores") else "no attempt is left"
                        raise InputError(
                            f"The sealed rows are spent: {why}. Other candidates need fresh rows."
                        )
                    ledger.write(proposal | {"sample": sample + evaluator.scores(cells[1:], "Search rows")})
                    outcome = {"number": number, **self._verdict(evaluator, bar, limits, most)}
                    ledger.write(outcome)
        assert outcome is not None
        failed = Attempt(bar=float(bar), number=outcome["number"], max_attempts=most, **ledger.facts)
        if outcome["verdict"] == "fail":
            return failed if is_new else replace(failed, caveats=(_AS_BEFORE,))
        scores = np.array(outcome["scores"])
        self._split.ask_about_dependence(scores)
        bound, population = self._attempt_bound(scores, most)
        return replace(
            failed,
            passed=self._reaches(bound, bar),
            score=float(scores.mean()),
            proved=bound,
            population=population,
            caveats=self._split.caveats,
            n_failed=outcome["errors"],
            n_retried=outcome.get("retried", 0),
            n_resumed=0 if is_new else len(scores),
            **calls,
        )

    @contextmanager
    def _evaluator(
        self, named: dict[Hashable, Any], calling: Calling, limits: options.Range | None = None
    ) -> Iterator[Evaluator]:
        if calling.counts_worst:
            self._or_worst(None)
        checked = partial(self._checked, limits or self._range)
        try:
            with Evaluator(calling, named, self._split.rows, checked) as evaluator:
                evaluator.probe_rows = (
                    self._split.search if len(self._split.search) else self._split.sealed
                ).tolist()
                yield evaluator
        except CallFailed as failure:
            error = failure.__cause__ or failure
            error.add_note(f"{failure} The same call again resumes.")
            raise error from None

    def _sealed_scores(self, evaluator: Evaluator, count: int) -> tuple[Floats, dict[str, Any]]:
        """No cell is scored twice but as a check, so a crash gives no second draw of a noisy score."""
        ledger, rows = self._ledger, self._split.sealed.tolist()
        places, scores = {row: place for place, row in enumerate(rows)}, np.full((len(rows), count), np.nan)
        rechecks = Rechecks(repeats={tuple(old["repeat"]): old["again"] for old in ledger.having("repeat")})

        def take(entry: dict[str, Any]) -> None:
            place, k = entry["cell"]
            scores[place, k] = entry["score"]
            if "failed" not in entry:
                rechecks.scores[k, rows[place]] = entry["score"]

        def tell(cell: Cell, score: float | None, is_retried: bool) -> None:
            entry = {"cell": [places[cell[1]], cell[0]], "score": self._or_worst(score)}
            if score is None or is_retried:
                entry["failed" if score is None else "retried"] = True
            ledger.write(entry, sync=False)
            take(entry)

        if any(old["cell"][1] >= count for old in ledger.having("cell")):
            raise InputError("The sealed rows were already spent on more finalists. These need fresh rows.")
        for entry in (done := ledger.having("cell")):
            take(entry)
        if rechecks.has_changed(evaluator):
            raise InputError(
                "The sealed rows were already spent with another evaluate, or on other finalists: some of their "
                "scores come out differently now. Undo the change, or use fresh rows."
            )
        missing = [(k, rows[place]) for place, k in np.argwhere(np.isnan(scores)).tolist()]
        early = _EARLY if ledger.facts["journal"] and not rechecks.repeats and len(missing) > _EARLY else 0
        for cells, n_repeats in (missing[:early], MOST_CALLS - CELLS), (missing[early:], CELLS):
            evaluator.score(cells, tell, "Sealed rows")
            leader = int(np.nansum(scores * (-1 if self._lower_is_better else 1), axis=0).argmax())
            rechecks.repeat(
                evaluator,
                rechecks.scores.keys() & cells,
                n_repeats,
                leader,
                partial(ledger.write, sync=False),
            )
        n_failed, n_retried = len(ledger.having("failed")), len(ledger.having("retried"))
        return scores, {
            "n_failed": n_failed,
            "n_retried": n_retried,
            "n_resumed": len(done),
            **rechecks.counts(),
        }

    def _earlier(
        self, evaluator: Evaluator, proposal: dict[str, Any], former: str | None
    ) -> tuple[dict[str, Any] | None, dict[str, Any]]:
        """The outcome of an earlier attempt by this very candidate, which its scores have to bear out."""
        proposals = self._ledger.having("attempt")
        for outcome in reversed(self._ledger.having("verdict")):
            old = proposals[outcome["number"] - 1]
            if old["attempt"] not in (proposal["attempt"], former) or old.get("version") != self._version:
                continue
            rechecks = Rechecks({tuple(cell): score for cell, score in old.get("sample", ())})
            if outcome["verdict"] == "pass":
                scores = dict(zip(self._split.sealed.tolist(), outcome["scores"], strict=True))
                rechecks = Rechecks(
                    {
                        (0, row): score
                        for row, score in scores.items()
                        if row not in outcome.get("failed", ())
                    },
                    {tuple(each["repeat"]): each["again"] for each in outcome.get("repeats", ())},
                )
            if not rechecks.has_changed(evaluator, is_strict=outcome["verdict"] == "fail"):
                return outcome, rechecks.counts()
        return None, {}

    def _verdict(self, evaluator: Evaluator, bar: float, limits: options.Range, most: int) -> dict[str, Any]:
        """An error must not escape: it would tell the search about a sealed row."""
        rows, worst = self._split.sealed.tolist(), limits[bool(self._lower_is_better)]
        told: dict[Cell, tuple[Any, bool]] = {}
        checked, evaluator.checked = evaluator.checked, lambda _, value: as_score(value)
        try:
            evaluator.score(
                [(0, row) for row in rows], lambda cell, *how: told.update({cell: how}), "Sealed rows"
            )
        except CallFailed:  # the search rows fail too
            raise
        except InputError:
            return {"verdict": "fail"}
        failed = [row for row in rows if told[0, row][0] is None]
        scores = np.array([worst if (score := told[0, row][0]) is None else score for row in rows])
        are_valid = ((limits[0] <= scores) & (scores <= limits[1])).all()
        if not (are_valid and self._reaches(self._attempt_bound(scores, most)[0], bar)):
            return {"verdict": "fail"}
        rechecks = Rechecks({cell: score for cell, (score, _) in told.items() if score is not None})
        repeats: list[Any] = []
        evaluator.checked = checked
        rechecks.repeat(evaluator, rechecks.scores, CELLS, 0, repeats.append)
        calls = {"errors": len(failed), "failed": failed, "retried": sum(again for _, again in told.values())}
        return {"verdict": "pass", "scores": scores.tolist(), "repeats": repeats, **calls}

    def _attempt_bound(self, scores: Floats, most: int) -> tuple[Bound, str]:
        found = self._compared(scores[:, None], ("candidate",), confidence=1 - self._delta / most, n_draws=2)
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

    def _compared(self, scores: Floats, names: Sequence[Hashable], **more: Any) -> Comparison:
        split = self._split
        table = ScoreTable(
            rows=ArrayBlocks(scores),
            names=tuple(names),
            grouping=split.grouping,
            times=split.times,
            dependence=split.dependence,
            caveats=split.caveats,
        )
        return compare(
            table,
            lower_is_better=bool(self._lower_is_better),
            score_range="unbounded" if self._unbounded else self._range,
            time_series=split.times is not None,
            rng=self._split.seed,
            **more,
        )

    def _or_worst(self, score: float | None) -> float:
        if score is not None:
            return score
        if self._range is None and (self._unbounded or self._lower_is_better):
            raise InputError("on_error='worst' needs the worst possible score. Pass score_range=(low, high).")
        return (self._range or (0.0, 1.0))[bool(self._lower_is_better)]

    def _checked(self, limits: options.Range | None, cell: Cell, value: Any) -> float:
        low, high = limits or (-options.MAX_MAGNITUDE, options.MAX_MAGNITUDE)
        if not low <= (score := as_score(value)) <= high:
            wanted = (
                f"a number from {low:g} to {high:g}, or declare another score_range" if limits else "a number"
            )
            raise InputError(
                f"evaluate returned {value!r:.60} for example {cell[1]} (counting from 0). Make it return {wanted}."
            )
        if self._range is None and not 0 <= score <= 1:  # the sealed rows may happen not to show it
            self._unbounded = True
        return score
