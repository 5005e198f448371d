"""`Race`: a race as ask and tell."""

import math
from collections import deque
from collections.abc import Hashable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from os import PathLike
from typing import Any, Literal, Self

import numpy as np

from rademacher.bounds.argument_checks import number
from rademacher.data import options
from rademacher.data.asking import spelled
from rademacher.data.items import listed_items
from rademacher.errors import InputError
from rademacher.evidence.scale import Scale
from rademacher.machine.fingerprints import fingerprint
from rademacher.machine.journal import Journal
from rademacher.questions.evaluators import as_score
from rademacher.questions.race.entrants import ExampleFacts, named
from rademacher.questions.race.ledger import Cell, RaceLedger, stream
from rademacher.questions.race.outcome import Terms, outcome
from rademacher.questions.race.schedules import PopulationSchedule, TableSchedule
from rademacher.results.race import RaceResult

Target = Literal["table", "population"]
_MOST_DUELLISTS = 3000  # every pair keeps its own wealth


@dataclass(frozen=True, eq=False)
class Call:
    """One evaluation to make. It unpacks as `evaluate(*call)`."""

    candidate: Any
    example: Any
    name: Hashable  # of the candidate
    cell: Cell

    def __iter__(self) -> Iterator[Any]:
        return iter((self.candidate, self.example))

    def __str__(self) -> str:
        return f"candidate {repr(self.name)[:60]} on example {self.cell[1]} (counting from 0)"


class Race:
    """A race for a scheduler of your own. The options are those of `race`. Use it from one thread.

    >>> contest = Race([0.2, 0.9], range(100))
    >>> while not contest.done:
    ...     for call in contest.ask():
    ...         contest.tell(call, call.candidate)
    >>> contest.result().winner
    0.9
    """

    def __init__(
        self,
        candidates: Any,
        examples: Any,
        *,
        epsilon: float = 0.0,
        target: Target = "table",
        budget: int | None = None,
        parallel: int = 1,
        journal: str | PathLike[str] | None = None,
        score_range: Sequence[float] | None = None,
        lower_is_better: bool | None = None,
        groups: Any = None,
        confidence: float = 0.95,
        rng: options.Rng = None,
    ) -> None:
        if target not in ("table", "population"):
            raise InputError(f"target must be 'table' or 'population'; got {target!r}.")
        entrants, self._examples = named(candidates), listed_items(examples, "examples")
        self._names, self._candidates = list(entrants), list(entrants.values())
        self.parallel = options.whole_number(parallel, "parallel")
        self._budget = math.inf if budget is None else options.whole_number(budget, "budget")
        limits, seed = options.declared_range(score_range), options.seed_from(rng)
        scale = Scale(bool(options.switch(lower_is_better, "lower_is_better")), limits or (0.0, 1.0))
        self._is_binary = scale.lower_is_better and limits is None  # any other loss needs a declared range
        self._terms = terms = Terms(
            target=target,
            candidates=entrants,
            n=len(self._examples),
            epsilon=number(epsilon, "epsilon", 0, scale.width),
            scale=scale,
            confidence=confidence,
            delta=options.failure_probability(confidence),
            seed=seed,
            sample=ExampleFacts.of(self._examples, examples, groups, stream(seed, 0)),
        )
        self._ledger = RaceLedger(_schedule(terms), len(entrants), seed, window=2 * self.parallel - 1)
        self._n_failed = self._n_resumed = 0
        self._evaluators: list[str] = []
        self._journal = None if journal is None else self._resumed(journal)
        self._unsent = deque(self._ledger.awaited)
        self._sent: set[Cell] = set()
        self._may_draw = True

    def ask(self, count: int | None = None) -> list[Call]:
        """Up to `count` calls; by default, enough to have `parallel` in flight. There may be none until a `tell`."""
        count = self.parallel - len(self._sent) if count is None else options.whole_number(count, "count", 0)
        calls: list[Call] = []
        while len(calls) < count and self._has_work():
            candidate, row = cell = self._unsent.popleft()
            self._sent.add(cell)
            calls.append(Call(self._candidates[candidate], self._examples[row], self._names[candidate], cell))
        return calls

    def tell(self, call: Call, score: Any = None, *, failed: bool = False) -> None:
        """Give a call's score, in any order. With `failed`, it counts as the worst score."""
        if not isinstance(call, Call) or call.cell not in self._sent:
            raise InputError(f"No score is awaited for {call}. Tell each call from ask() once.")
        value = self._terms.scale.score(0.0) if failed else self._checked(call, score)
        entry = {"candidate": call.cell[0], "row": call.cell[1], "score": value}
        entry |= {"failed": True} if failed else {}
        self._write(entry)
        self._record(entry)
        self._sent.remove(call.cell)
        self._may_draw = True

    @property
    def done(self) -> bool:
        """Whether nothing is left to ask or to tell."""
        return not (self._sent or self._has_work())

    def result(self) -> RaceResult:
        """What is proved so far. Look as often as you like."""
        if not (self._sent or self._unsent or self._ledger.next_draw()):
            stopped = "done"
        else:
            stopped = "budget" if self._ledger.evaluations >= self._budget else "running"
        return outcome(self._terms, self._ledger, stopped, self._n_failed, self._n_resumed, self._evaluators)

    def news(self) -> str:
        ledger, count = self._ledger, len(self._names)
        return (
            f"{ledger.evaluations:,} evaluations ({ledger.evaluations / (count * self._terms.n):.1%} of the "
            f"table), {ledger.history[-1][1]:,} of {count:,} candidates left"
        )

    def sign(self, evaluator: str) -> None:
        """Note the name of what gives the scores, so that a change on resuming is reported."""
        if evaluator not in self._evaluators:
            if self._evaluators and self.done:
                raise InputError(
                    "The journal holds a finished race with another evaluate, and this one would get its result "
                    "without a call. Give the journal another path."
                )
            self._write({"evaluate": evaluator})
            self._evaluators.append(evaluator)

    def close(self) -> None:
        """Free the journal."""
        if self._journal:
            self._journal.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def _has_work(self) -> bool:
        if self._ledger.evaluations + len(self._sent) >= self._budget:
            return False
        if self._may_draw and not self._unsent:
            if draw := self._ledger.next_draw():
                self._write(draw)
                self._unsent.extend(self._ledger.enter(draw))
            self._may_draw = draw is not None
        return bool(self._unsent)

    def _write(self, entry: Mapping[str, Any]) -> None:
        if self._journal:
            self._journal.append(entry)

    def _record(self, entry: Mapping[str, Any]) -> None:
        if not 0 <= (merit := self._terms.scale.merit(entry["score"])) <= 1:
            raise ValueError("a score out of range")
        self._ledger.record((entry["candidate"], entry["row"]), merit)
        self._n_failed += "failed" in entry

    def _checked(self, call: Call, score: Any) -> float:
        value = math.nan if getattr(score, "ndim", 0) else as_score(score)
        if math.isnan(value):
            raise InputError(f"The score of {call} is {repr(score)[:60]}. It must be one number, or a bool.")
        low, high = self._terms.scale.limits or (0, 1)
        if not low <= value <= high or (self._is_binary and value not in (0, 1)):
            rule = "a loss other than 0 or 1" if self._is_binary else f"outside the range {low:g} to {high:g}"
            raise InputError(
                f"The score of {call} is {value!r}, {rule}. Clip the scores, or declare what is possible, as in "
                f"{spelled(score_range=(0, 100))}."
            )
        return value

    def _resumed(self, path: str | PathLike[str]) -> Journal:
        terms = self._terms
        identity = {
            "candidates": fingerprint(list(terms.candidates.items())),
            "examples": fingerprint(self._examples),
            "target": terms.target,
            "confidence": float(terms.confidence),
            "seed": terms.seed,
            "score_range": terms.scale.limits,
            "lower_is_better": terms.scale.lower_is_better,
            "groups": fingerprint(np.sort(terms.sample.rows)) if terms.target == "population" else None,
        }
        journal = Journal(path, "race", identity)
        for line, entry in enumerate(journal.entries, 2):
            try:
                if "draw" in entry:
                    self._ledger.enter(entry)
                elif "evaluate" in entry:
                    self._evaluators.append(str(entry["evaluate"]))
                else:
                    self._record(entry)
            except (LookupError, TypeError, ValueError):
                journal.close()
                raise InputError(
                    f"Line {line} of the journal {journal.path} does not follow from those before it. "
                    "Remove it and all later lines, or give the journal another path."
                ) from None
        journal.entries.clear()
        self._n_resumed = self._ledger.evaluations
        return journal


def _schedule(terms: Terms) -> TableSchedule | PopulationSchedule:
    count, epsilon = len(terms.candidates), terms.epsilon / terms.scale.width
    if terms.target == "table":
        return TableSchedule(terms.n, count, terms.delta, epsilon)
    if terms.sample.why_no_proof:
        raise InputError(f"A race for new data needs independent rows. {terms.sample.why_no_proof}")
    if count > _MOST_DUELLISTS:
        raise InputError(
            f"A race for new data takes at most {_MOST_DUELLISTS:,} candidates; got {count:,}. Use target='table'."
        )
    return PopulationSchedule(terms.sample.rows, count, terms.delta, epsilon)
