"""`race` and `race_async`."""

import asyncio
import inspect
import math
import warnings
from collections.abc import Callable, Sequence
from dataclasses import replace
from os import PathLike
from typing import Any, Literal

from rademacher.data import options
from rademacher.errors import InputError
from rademacher.questions.calling import CallFailed, Calling, Evaluator
from rademacher.questions.evaluators import check_evaluate
from rademacher.questions.race.session import Race, Target
from rademacher.questions.rechecks import CELLS, MOST_CALLS
from rademacher.results.race import RaceResult

_EARLY = 100  # evaluations, after which a journal gets its first repeats, in case the run is killed


def race(
    candidates: Any,
    examples: Any,
    evaluate: Callable[[Any, Any], Any],
    *,
    epsilon: float = 0.0,
    target: Target = "table",
    budget: int | None = None,
    parallel: int = 1,
    batch: int | None = None,
    known: Any = None,
    journal: str | PathLike[str] | None = None,
    version: str | int | None = None,
    retries: int | None = None,
    timeout: float | None = None,
    on_error: Literal["stop", "worst"] = "stop",
    retry_failed: bool = False,
    score_range: Sequence[float] | None = None,
    lower_is_better: bool | None = None,
    groups: Any = None,
    confidence: float = 0.95,
    rng: options.Rng = None,
) -> RaceResult:
    """Find the best candidate with few evaluations, and a proof that holds whenever the race stops.

    >>> race([3, 5, 9], range(1000), lambda skill, question: question % 10 < skill).winner
    9

    Args:
        candidates: A list, or a dict from names to candidates.
        examples: A list, or a data frame, whose rows become dicts.
        evaluate: A plain or async function from a candidate and an example to a score.
        epsilon: Stop once the winner is within this of the best, in the units of the scores.
        target: "table" seeks the winner of a full run on these examples, and "population" the best on new data.
        budget: The most evaluations, those in the journal included. Retries and a journal's checks do not count.
        parallel: The most calls in flight. A plain function then runs in threads.
        batch: If given, `evaluate` gets a list of at most so many examples, and returns a list of scores.
        known: A table of scores, an earlier race's result, or its journal. Its candidates' scores are not paid for
            again, and its other columns show which examples are hard.
        journal: A file that keeps every draw and score. Run the same race again to resume.
        version: Your name for what `evaluate` does. Scores from another version are never reused.
        retries: How often to repeat a call that fails. By default, for about a minute.
        timeout: The seconds after which a call has failed.
        on_error: When the last retry fails, "stop" the race, or count the "worst" score. An outage always stops it.
        retry_failed: Whether to call again the cells that the journal counts as the worst score.
        score_range: The lowest and highest score possible; by default 0 and 1.
        lower_is_better: For losses. Unless they are 0 or 1, declare their range.
        groups: A field of the examples, or a label for each, where some are related. False if none are.
        confidence: How often each bound must hold.
        rng: The seed of the draws. By default it is a digest of the examples.

    Returns:
        The winner and what is proved of it. After Ctrl-C or a lasting failure, what is proved so far.

    Raises:
        InputError: For bad options or scores, a failure before the first score, a journal of another race, or an
            `evaluate` that no longer gives the recorded scores.
    """
    return _Run(**locals()).result()


async def race_async(
    candidates: Any, examples: Any, evaluate: Callable[[Any, Any], Any], **more: Any
) -> RaceResult:
    """`race`, with an async `evaluate` awaited on the caller's event loop, so that it can share clients and locks.

    >>> import asyncio
    >>> async def evaluate(skill, question):
    ...     return question % 10 < skill
    >>> asyncio.run(race_async([3, 5, 9], range(1000), evaluate, parallel=8)).winner
    9

    Args:
        candidates: As in `race`.
        examples: As in `race`.
        evaluate: An async function from a candidate and an example to a score.
        **more: The options of `race`.

    Returns:
        What `race` returns.

    Raises:
        InputError: As `race` does.
        asyncio.CancelledError: If it is cancelled. It first waits up to two seconds for the calls in flight, and
            closes its journal.
    """
    given = inspect.signature(race).bind(candidates, examples, evaluate, **more)
    given.apply_defaults()
    run = _Run(**given.arguments)
    run.evaluator.loop = asyncio.get_running_loop()

    def steer() -> RaceResult:
        try:
            return run.result()
        except KeyboardInterrupt:  # it was cancelled during its checks, and this would stop the whole loop
            raise asyncio.CancelledError from None

    steering = asyncio.ensure_future(asyncio.to_thread(steer))
    try:
        return await asyncio.shield(steering)
    except asyncio.CancelledError:
        run.evaluator.interrupts += 1
        await asyncio.gather(steering, return_exceptions=True)
        raise


class _Run:
    """One run of a race: check the old scores, race, and repeat a few of the new ones."""

    def __init__(
        self, evaluate: Any, retries: Any, timeout: Any, on_error: Any, retry_failed: Any, **terms: Any
    ) -> None:
        check_evaluate(evaluate, terms["lower_is_better"])
        calling = Calling.of(evaluate, terms["parallel"], terms["batch"], retries, timeout, on_error)
        self._retries_failed = options.switch(retry_failed, "retry_failed")
        if self._retries_failed and terms["journal"] is None:
            raise InputError("retry_failed is for the failures in a journal. Give the journal too.")
        self._contest = contest = Race(**terms)
        self.evaluator = Evaluator(calling, dict(contest.terms.candidates), contest.examples, contest.checked)

    def result(self) -> RaceResult:
        contest, evaluator = self._contest, self.evaluator
        with contest, evaluator:
            self._check()
            old = set(contest.rechecks.scores)
            if self._retries_failed:
                contest.mend(evaluator.scores(contest.failed, "Retrying"))
            if contest.journal and not contest.rechecks.repeats:
                self._race(until=contest.evaluations + _EARLY)
                if not contest.done:
                    self._repeat(MOST_CALLS - CELLS, old)
            self._race()
            if contest.journal:
                self._repeat(CELLS, old)
            elif contest.terms.target == "table":  # only to learn whether answers are sampled
                self._repeat(min(CELLS, contest.budget - contest.evaluations), old)
            result, problem = contest.result(), evaluator.problem
        if problem and not (isinstance(problem, CallFailed) and result.evaluations):
            raise problem
        if problem:
            warnings.warn(f"The race stopped early. {problem}", stacklevel=3)
            return replace(result, stopped="failure", failure=str(problem))
        return replace(result, stopped="interrupted") if evaluator.interrupts else result

    def _check(self) -> None:
        rechecks, journal = self._contest.rechecks, self._contest.journal
        if rechecks.has_changed(self.evaluator):
            where, remedy = (
                (f"the journal {journal.path}", "give the journal another path")
                if journal and self._contest.evaluations
                else ("known", "give the candidates new names, so that known only guides the draws")
            )
            raise InputError(
                f"The scores in {where} are from another evaluate, or from other candidates: "
                f"{rechecks.n_differing} of {rechecks.n_checked} came out differently now, which is more than chance "
                f"explains. Undo the change, or {remedy}."
            )

    def _race(self, until: float = math.inf) -> None:
        contest = self._contest
        ask = contest.next_cells if until == math.inf else lambda: contest.next_cells(until)
        self.evaluator.run(ask, contest.record, "Racing", contest.news)

    def _repeat(self, count: float, old: set[Any]) -> None:
        contest = self._contest
        if fresh := contest.rechecks.scores.keys() - old:
            contest.rechecks.repeat(self.evaluator, fresh, int(count), contest.leader(), contest.write)
