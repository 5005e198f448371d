"""`race`."""

import math
import time
import warnings
from collections.abc import Callable, Sequence
from dataclasses import replace
from os import PathLike
from typing import Any, Literal

from rademacher.bounds.argument_checks import positive
from rademacher.data import options
from rademacher.errors import InputError
from rademacher.machine.fingerprints import evaluate_mark
from rademacher.machine.progress import Progress
from rademacher.machine.user_calls import Caller
from rademacher.questions.evaluators import check_evaluate
from rademacher.questions.race.session import Race, Target
from rademacher.results.race import RaceResult
from rademacher.wording import counted

_GRACE_SECONDS = 2.0  # after Ctrl-C, for the calls in flight


class CallFailed(InputError):
    """A call failed on every attempt."""


def race(
    candidates: Any,
    examples: Any,
    evaluate: Callable[[Any, Any], Any],
    *,
    epsilon: float = 0.0,
    target: Target = "table",
    budget: int | None = None,
    parallel: int = 1,
    journal: str | PathLike[str] | None = None,
    retries: int = 2,
    timeout: float | None = None,
    on_error: Literal["stop", "worst"] = "stop",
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
        budget: The most evaluations, those in the journal included. Retries do not count.
        parallel: The most calls in flight. A plain function then runs in threads.
        journal: A file that keeps every draw and score. Run the same race again to resume.
        retries, timeout: How often to repeat a call that raises, or that takes longer than so many seconds.
        on_error: When the last retry fails, "stop" the race, or count the "worst" score.
        score_range: The lowest and highest score possible; by default 0 and 1.
        lower_is_better: For losses. Unless they are 0 or 1, declare their range.
        groups: A field of the examples, or a label for each, where some are related. False if none are.
        confidence, rng: How often each bound must hold, and the seed of the draws.
    """
    check_evaluate(evaluate, lower_is_better)
    if on_error not in ("stop", "worst"):
        raise InputError(f"on_error must be 'stop' or 'worst'; got {on_error!r}.")
    retries = options.whole_number(retries, "retries", 0)
    timeout = None if timeout is None else positive(timeout, "timeout")
    with Race(
        candidates,
        examples,
        epsilon=epsilon,
        target=target,
        budget=budget,
        parallel=parallel,
        journal=journal,
        score_range=score_range,
        lower_is_better=lower_is_better,
        groups=groups,
        confidence=confidence,
        rng=rng,
    ) as contest:
        contest.sign(f"{getattr(evaluate, '__name__', type(evaluate).__name__)} ({evaluate_mark(evaluate)})")
        with Caller(evaluate, contest.parallel, retries, timeout) as caller:
            problem = _run(contest, caller, on_error == "worst")
        result = contest.result()
    if problem and not (isinstance(problem, CallFailed) and result.evaluations):
        raise problem
    if problem:
        warnings.warn(f"The race stopped early. {problem}", stacklevel=2)
        return replace(result, stopped="failure", failure=str(problem))
    return replace(result, stopped="interrupted") if caller.interrupts else result


def _run(contest: Race, caller: Caller, counts_worst: bool) -> InputError | None:
    """Until the race is done or has to stop. Calls in flight are paid for, so they are awaited."""
    problem, deadline, attempts = None, math.inf, counted(caller.retries + 1, "attempt")
    with Progress("Racing", math.inf) as progress:
        while caller.interrupts < 2 and time.monotonic() < deadline:
            if caller.interrupts:
                deadline = min(deadline, time.monotonic() + _GRACE_SECONDS)
            if problem or caller.interrupts:
                caller.stop_retrying()
            else:
                for call in contest.ask():
                    caller.submit(call)
            if not len(caller):
                break
            for call, score, error in caller.returned():
                try:
                    if error is not None and not counts_worst:
                        raise CallFailed(
                            f"evaluate failed for {call} after {attempts}, with {type(error).__name__}: "
                            f"{str(error)[:200]}. Mend it, or pass --on-error worst (on_error='worst')."
                        ) from error
                    contest.tell(call, score, failed=error is not None)
                except InputError as refusal:
                    problem = problem or refusal
            if progress.is_due:
                progress.say(contest.news())
    return problem
