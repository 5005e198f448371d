"""`replay_race`."""

from dataclasses import replace
from typing import Any

import numpy as np

from rademacher.data.asking import spelled
from rademacher.data.options import Rng
from rademacher.errors import InputError
from rademacher.machine.progress import Progress
from rademacher.questions.compare import compare
from rademacher.questions.evaluators import seed_for
from rademacher.questions.race.entrants import ExampleFacts
from rademacher.questions.race.ledger import stream
from rademacher.questions.race.session import Race, Target
from rademacher.results.race import RaceResult
from rademacher.tables.sources import as_score_table

_FEW_DRAWS = 64  # only the reading of the table is wanted from `compare`


def replay_race(
    scores: Any,
    *,
    epsilon: float = 0.0,
    target: Target = "table",
    budget: int | None = None,
    parallel: int = 1,
    confidence: float = 0.95,
    rng: Rng = None,
    **reading: Any,
) -> RaceResult:
    """Show what a race would have found and saved on a finished table.

    Args:
        scores: A table with a score for every example and candidate, as `compare` takes it.
        epsilon: How far behind the best the winner may be.
        target: "table" for the best on these examples, or "population" for the best on new ones.
        budget: The most evaluations to spend.
        parallel: How many calls would have been in flight at once.
        confidence: How often the claim must hold.
        rng: The seed of the order of the examples.
        **reading: `compare`'s options for reading a table, such as `score_range` or `groups`.

    Returns:
        The result that `race` would have given.

    Raises:
        InputError: If the scores have no known range, some are missing, or they are not ranked by their mean.

    Examples:
        >>> import numpy as np
        >>> replay_race(np.arange(500)[:, None] % 10 < [3, 5, 9]).shortfall
        0.0
    """
    table = as_score_table(scores, **reading)
    full, cells = compare(table, n_draws=_FEW_DRAWS), np.asarray(table)
    seed = seed_for(rng, cells.tobytes())
    if full.score_range is None:
        raise InputError(f"A race needs the range of possible scores, as in {spelled(score_range=(0, 100))}.")
    means = cells.mean(axis=0)
    best = means.min() if full.lower_is_better else means.max()
    is_plain = table.sizes is None and table.human is None and not np.isnan(cells).any()
    if not (is_plain and np.isclose(best, full.score)):
        raise InputError(
            "A replay needs a score in every cell, and candidates that are ranked by their mean."
        )
    why = full.why_no_proof if full.proved is None else None
    if not table.grouping and full.n_units < len(cells):
        why = why or f"The rows may be related. Give their groups, or pass {spelled(groups=False)}."
    if table.grouping:
        sample = ExampleFacts.grouped(table.grouping, why, stream(seed, 0))
    else:
        sample = ExampleFacts(stream(seed, 0).permutation(len(cells)), full.population, why)
    contest = Race(
        {name: k for k, name in enumerate(table.names)},
        range(len(cells)),
        epsilon=epsilon,
        target=target,
        budget=budget,
        parallel=parallel,
        score_range=full.score_range,
        lower_is_better=full.lower_is_better,
        groups=sample,
        confidence=confidence,
        rng=seed,
    )
    with Progress("Replaying", cells.size) as progress:
        while calls := contest.ask():
            for call in calls:
                contest.tell(call, cells[call.example, call.candidate])
            if progress.is_due:
                progress.say(contest.news())
    result = contest.result()
    shortfall = round(abs(float(best - means[result.best_candidate])), 12)
    return replace(result, shortfall=shortfall, caveats=full.caveats)
