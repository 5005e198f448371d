"""`Race`: a race as ask and tell."""

import math
from collections import defaultdict, deque
from collections.abc import Hashable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from os import PathLike
from typing import Any, Literal, Self

import numpy as np

from rademacher.bounds.argument_checks import number
from rademacher.data import options
from rademacher.data.asking import spelled
from rademacher.data.items import listed_items, named
from rademacher.errors import InputError
from rademacher.evidence.scale import Scale
from rademacher.machine.fingerprints import fingerprint, former_fingerprint, lasting_fingerprint
from rademacher.machine.journal import Journal, former_identity
from rademacher.questions.calling import Cell, described
from rademacher.questions.evaluators import as_score, checked_version, seed_for
from rademacher.questions.race.entrants import ExampleFacts
from rademacher.questions.race.known import Known
from rademacher.questions.race.ledger import RaceLedger, stream
from rademacher.questions.race.outcome import Terms, outcome
from rademacher.questions.race.predictor import Column
from rademacher.questions.race.schedules import PopulationSchedule, TableSchedule
from rademacher.questions.rechecks import Rechecks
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
        return described(self.name, self.cell[1])


class Race:
    """A race for a scheduler of your own. The options are those of `race`. Use it from one thread.

    It never calls `evaluate`, so it cannot check the scores that it reuses. Name a change with `version`.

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
        batch: int | None = None,
        known: Any = None,
        journal: str | PathLike[str] | None = None,
        version: str | int | None = None,
        score_range: Sequence[float] | None = None,
        lower_is_better: bool | None = None,
        groups: Any = None,
        confidence: float = 0.95,
        rng: options.Rng = None,
    ) -> None:
        if target not in ("table", "population"):
            raise InputError(f"target must be 'table' or 'population'; got {target!r}.")
        entrants, self.examples = named(candidates), listed_items(examples, "examples")
        self._names, self._candidates = list(entrants), list(entrants.values())
        self.parallel = options.whole_number(parallel, "parallel")
        self._batch = 1 if batch is None else options.whole_number(batch, "batch")
        self.budget = math.inf if budget is None else options.whole_number(budget, "budget")
        limits, former = options.declared_range(score_range), former_identity(journal)
        scale = Scale(bool(options.switch(lower_is_better, "lower_is_better")), limits or (0.0, 1.0))
        self._is_binary = scale.lower_is_better and limits is None  # any other loss needs a declared range
        prints = list(map(fingerprint, self.examples))
        roster: dict[str, Any] = {
            "names": list(map(str, entrants)),
            "candidates": list(map(lasting_fingerprint, entrants.items())),
            "examples": [each[:16] for each in prints],
            "version": checked_version(version),
            "range": limits and list(limits),
        }
        self._known = Known.of(known, roster, self.examples, examples, scale)
        history = (
            None if known is None else fingerprint([sorted(each.items()) for each in self._known.columns])
        )
        seed = seed_for(rng, prints, former is not None)
        if history and target == "table":  # the known cells may have been picked by this very seed
            self._stream = seed_for(None, [seed, history])
        else:
            self._stream = seed
        self.terms = Terms(
            target=target,
            candidates=entrants,
            n=len(self.examples),
            epsilon=number(epsilon, "epsilon", 0, scale.width),
            scale=scale,
            confidence=confidence,
            delta=options.failure_probability(confidence),
            seed=seed,
            sample=ExampleFacts.of(
                self.examples, prints, examples, groups, self._known.relations, stream(seed, 0)
            ),
            n_tried=len(entrants) + self._known.n_left_out,
        )
        roster["relations"] = self.terms.sample.relations._asdict()
        self._check_known(is_declared=limits is not None)
        self.journal: Journal | None = None
        self._entries: list[dict[str, Any]] = []
        self.rechecks = Rechecks()
        self._replay()
        if journal is not None:
            self.journal = Journal(journal, "race", self._identity(roster, history, former))
            if self.journal.entries:
                self._entries = self.journal.entries
                self._replay()
        self._n_resumed = self.evaluations
        self._roster = None if any("roster" in entry for entry in self._entries) else roster

    def ask(self, count: int | None = None) -> list[Call]:
        """Up to `count` calls; by default, enough to have `parallel` in flight. There may be none until a `tell`."""
        room = self.parallel * self._batch - len(self._sent)
        count = room if count is None else options.whole_number(count, "count", 0)
        cells: list[Cell] = []
        while len(cells) < count and self._has_work():
            self._sent.add(cell := self._unsent.popleft())
            cells.append(cell)
        return [Call(self._candidates[k], self.examples[row], self._names[k], (k, row)) for k, row in cells]

    def tell(self, call: Call, score: Any = None, *, failed: bool = False) -> None:
        """Give a call's score, in any order. With `failed`, it counts as the worst score."""
        if not isinstance(call, Call) or call.cell not in self._sent:
            raise InputError(f"No score is awaited for {call}. Tell each call from ask() once.")
        self.record(call.cell, None if failed else self.checked(call.cell, score), False)

    @property
    def done(self) -> bool:
        """Whether nothing is left to ask or to tell."""
        return not (self._sent or self._has_work())

    def result(self) -> RaceResult:
        """What is proved so far. Look as often as you like."""
        if not (self._sent or self._unsent or self._ledger.next_draw()):
            stopped = "done"
        else:
            stopped = "budget" if self.evaluations >= self.budget else "running"
        return outcome(
            self.terms,
            self._ledger,
            stopped,
            n_failed=len(self.failed),
            n_retried=len(self._retried),
            n_resumed=self._n_resumed,
            n_known=len(self._known.scores),
            journal=self.journal and self.journal.path,
            journal_is_new=bool(self.journal and self.journal.is_new),
            entries=(*self._preface(), *self._entries),
            **self.rechecks.counts(),
        )

    def close(self) -> None:
        """Free the journal."""
        if self.journal:
            self.journal.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    # The rest serves `race`, which works in cells.

    @property
    def evaluations(self) -> int:
        return self._ledger.evaluations

    def leader(self) -> int:
        return self._ledger.standing().winner

    def news(self) -> str:
        count = len(self._names)
        return (
            f"{self.evaluations:,} evaluations ({self.evaluations / (count * self.terms.n):.1%} of the "
            f"table), {self._ledger.history[-1][1]:,} of {count:,} candidates left"
        )

    def next_cells(self, until: float = math.inf) -> list[Cell]:
        """Those of one call, unless so many evaluations have been asked for."""
        asked, unsent = self.evaluations + len(self._sent), self._unsent
        if asked >= until or not self._has_work():
            return []
        cells = [unsent.popleft()]
        while unsent and unsent[0][0] == cells[0][0] and len(cells) < min(self._batch, self.budget - asked):
            cells.append(unsent.popleft())
        self._sent.update(cells)
        return cells

    def record(self, cell: Cell, score: float | None, is_retried: bool) -> None:
        entry: dict[str, Any] = {"candidate": cell[0], "row": cell[1], "score": score}
        if score is None:
            entry |= {"score": self.terms.scale.score(0.0), "failed": True}
        elif is_retried:
            entry["retried"] = True
        self.write(entry)
        self._take(entry)
        self._sent.remove(cell)
        self._may_draw = True

    def mend(self, scores: Iterable[tuple[Cell, float]]) -> None:
        """Put scores in the place of failures."""
        for (candidate, row), score in scores:
            self.write({"candidate": candidate, "row": row, "score": score, "retried": True, "mends": True})
        self._replay()

    def checked(self, cell: Cell, score: Any) -> float:
        value = math.nan if getattr(score, "ndim", 0) else as_score(score)
        if (fault := self._fault(value)) is None:
            return value
        call = described(self._names[cell[0]], cell[1])
        if math.isnan(value):
            raise InputError(f"The score of {call} is {repr(score)[:60]}. It must be one number, or a bool.")
        raise InputError(f"The score of {call} is {value!r}, {fault}")

    def _fault(self, value: float) -> str | None:
        low, high = self.terms.scale.limits or (0, 1)
        if low <= value <= high and not (self._is_binary and value not in (0, 1)):
            return None
        rule = "a loss other than 0 or 1" if self._is_binary else f"outside the range {low:g} to {high:g}"
        return f"{rule}. Clip the scores, or declare what is possible, as in {spelled(score_range=(0, 100))}."

    def _check_known(self, *, is_declared: bool) -> None:
        for value in {value for column in self._known.columns for value in column.values()}:
            if fault := self._fault(value):
                raise InputError(f"known holds {value:g}, {fault}")
        low, high = self._known.score_range or (0, 1)
        if not (is_declared or 0 <= low <= high <= 1):
            raise InputError(
                f"The scores in known can lie from {low:g} to {high:g}. Declare that for this race too: "
                f"{spelled(score_range=(low, high))}."
            )

    def write(self, entry: dict[str, Any]) -> None:
        for each in (*self._preface(), entry):
            if self.journal:
                self.journal.append(each)
            if "draw" not in each or self.journal:
                self._entries.append(each)
        self._roster = None

    def _preface(self) -> list[dict[str, Any]]:
        """What a later race needs to take this one as known. It waits, so that a refusal changes no file."""
        if self._roster is None:
            return []
        known = [
            {"candidate": k, "row": row, "score": x, "known": True}
            for (k, row), x in self._known.scores.items()
        ]
        return [*known, {"roster": self._roster | {"left out": self._known.n_left_out}}]

    def _has_work(self) -> bool:
        if self.evaluations + len(self._sent) >= self.budget:
            return False
        while self._may_draw and not self._unsent:
            if draw := self._ledger.next_draw():
                self.write(draw)
                self._queue(self._enter(draw))
            self._may_draw = draw is not None
        return bool(self._unsent)

    def _queue(self, cells: Iterable[Cell]) -> None:
        self._unsent.extend(cells if self._batch == 1 else sorted(cells, key=lambda cell: cell[0]))

    def _enter(self, draw: Mapping[str, Any]) -> list[Cell]:
        """The cells to pay for. A race for new data must take its rows in order, and so looks the others up."""
        cells = self._ledger.enter(draw)
        for cell in filter(self._at_hand.__contains__, cells):
            score, is_paid = self._at_hand[cell]
            self._ledger.record(cell, self.terms.scale.merit(score), is_paid=is_paid)
        return [cell for cell in cells if cell not in self._at_hand]

    def _take(self, entry: Mapping[str, Any], *, is_drawn: bool = True) -> None:
        cell = entry["candidate"], entry["row"]
        if not 0 <= (merit := self.terms.scale.merit(entry["score"])) <= 1:
            raise ValueError("a score out of range")
        if is_drawn:
            self._ledger.record(cell, merit)
        else:
            self._at_hand[cell] = entry["score"], True
        if "failed" in entry:
            self.failed.append(cell)
        else:
            self.rechecks.scores[cell] = entry["score"]
        if "retried" in entry:
            self._retried.append(cell)

    def _replay(self) -> None:
        """Start again from the entries, with each mended score in the place of its failure."""
        self._ledger = RaceLedger(
            self._schedule(), len(self._names), self._stream, window=2 * (self.parallel - 1) * self._batch + 1
        )
        self.rechecks.scores, self.rechecks.repeats = dict(self._known.scores), dict(self._known.repeats)
        self.failed: list[Cell] = []
        self._retried: list[Cell] = []
        self._at_hand = {cell: (score, False) for cell, score in self._known.scores.items()}
        mends = [k for k, entry in enumerate(self._entries) if "mends" in entry]
        mended = {
            (self._entries[k].get("candidate"), self._entries[k].get("row")): self._entries[k] for k in mends
        }
        # A mended score may bring back a dropped candidate, so a race for new data then draws anew.
        restart = max(mends, default=0) if self.terms.target == "population" else 0
        for k, entry in enumerate(self._entries):
            try:
                if "draw" in entry:
                    if k >= restart:
                        self._enter(entry)
                elif "repeat" in entry:
                    if (cell := tuple(entry["repeat"])) not in self.rechecks.scores:
                        raise ValueError("a repeat of no score")
                    self.rechecks.repeats[cell] = float(entry["again"])
                elif entry.keys().isdisjoint(("evaluate", "roster", "known", "mends")):
                    self._take(mended.get((entry["candidate"], entry["row"]), entry), is_drawn=k >= restart)
            except (LookupError, TypeError, ValueError):
                self.close()
                raise InputError(
                    f"Line {k + 2} of the journal {self.journal and self.journal.path} does not follow from those "
                    "before it. Remove it and all later lines, or give the journal another path."
                ) from None
        self._unsent: deque[Cell] = deque()
        self._queue(self._ledger.awaited)
        self._sent: set[Cell] = set()
        self._may_draw = True

    def _identity(
        self, roster: Mapping[str, Any], history: str | None, former: Mapping[str, Any] | None
    ) -> dict[str, Any]:
        terms = self.terms
        identity = {
            "candidates": fingerprint(roster["candidates"]),
            "examples": fingerprint(roster["examples"]),
            "known": history,
            "version": roster["version"],
            "target": terms.target,
            "confidence": float(terms.confidence),
            "seed": terms.seed,
            "score_range": terms.scale.limits,
            "lower_is_better": terms.scale.lower_is_better,
            "groups": fingerprint(np.sort(terms.sample.rows)) if terms.target == "population" else None,
        }
        if former is not None:  # objects cannot be told by its digests, so their scores have to tell
            for key, value in ("candidates", list(terms.candidates.items())), ("examples", self.examples):
                identity[key] = former_fingerprint(value) or former.get(key)
        return identity

    def _schedule(self) -> TableSchedule | PopulationSchedule:
        terms, known = self.terms, self._known
        count, epsilon = len(terms.candidates), terms.epsilon / terms.scale.width
        if terms.target == "table":
            own: dict[int, dict[int, float]] = defaultdict(dict)
            for (candidate, row), score in known.scores.items():
                own[candidate][row] = score
            given = {candidate: _merits(column, terms.scale) for candidate, column in own.items()}
            history = [_merits(column, terms.scale) for column in known.columns]
            return TableSchedule(terms.n, count, terms.delta, epsilon, self._batch, given, history)
        if terms.sample.why_no_proof:
            raise InputError(f"A race for new data needs independent rows. {terms.sample.why_no_proof}")
        if known.n_left_out:
            raise InputError(
                "Some known candidates are not in this race, and its own may have been picked from them on these very "
                "examples. For new data, enter them all, or use target='table'."
            )
        if count > _MOST_DUELLISTS:
            raise InputError(
                f"A race for new data takes at most {_MOST_DUELLISTS:,} candidates; got {count:,}. Use target='table'."
            )
        return PopulationSchedule(terms.sample.rows, count, terms.delta, epsilon, self._batch)


def _merits(column: Mapping[int, float], scale: Scale) -> Column:
    return np.array(list(column), np.int64), np.array([scale.merit(score) for score in column.values()])
