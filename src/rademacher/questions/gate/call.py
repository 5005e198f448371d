"""The public call `gate`. It takes paths, so it is the one question that imports a reader."""

from collections.abc import Hashable, Mapping, Sequence
from typing import Any, Literal

from rademacher.data import options
from rademacher.draws.batches import Draws
from rademacher.errors import InputError
from rademacher.questions.compare.call import DEFAULT_DRAWS
from rademacher.questions.compare.scoring import Settings
from rademacher.questions.gate.judging import judged
from rademacher.questions.gate.pairs import Sides
from rademacher.questions.gate.rules import EVIDENCE, parsed
from rademacher.readers.sides import ROLES, names_of, open_one, open_two
from rademacher.results.gate import GateResult
from rademacher.wording import listed

_READING = (
    "id_column candidates include exclude y positive where groups category fold runs candidate_column score_column "
    "sample_weight transpose date_order filter scorer task instances sheet delimiter decimal encoding header_row"
)


def gate(
    baseline: Any,
    challenger: Any,
    rules: str | Sequence[str],
    *,
    by: Hashable | None = None,
    evidence: Literal["proved", "calibrated", "usual"] | None = None,
    allow_open: bool = False,
    table: Any = None,
    ranges: Mapping[str, Sequence[float]] | None = None,
    average: Literal["pooled", "macro"] | None = None,
    n_tried: int = 1,
    time_series: bool | None = None,
    confidence: float = 0.95,
    n_draws: int = DEFAULT_DRAWS,
    rng: options.Rng = None,
    n_jobs: int | None = None,
    **reading: Any,
) -> GateResult:
    """Check whether a changed model meets a set of rules, allowing for the luck of the examples.

    A rule is passed if it is shown to hold, failed if it is shown to be broken, and open if the rows cannot tell.
    A model that breaks a rule passes the gate at most 5% of the time, and one that meets them all has a rule
    failed at most 5% of the time. A missing score counts against the challenger.

    Args:
        baseline, challenger: The old and the new results, with a row for each example. Each is a data frame, an
            array of scores, or the path of a table, a log or a folder. With `table`, they are two names in it.
        rules: One text or several, such as "correct >= baseline - 0.01", "refused <= 0.02",
            "latency <= baseline * 1.1" or "p95(latency) <= 2". A rule names a column, a metric of a log, or with
            `y` a metric of predictions. Scores that have no name are called "score".
        by: The column of tasks. A rule then also fails if it is shown to be broken on any task.
        evidence: The kind of bound that decides. By default it is the proved one, unless there is none or it is
            known to be far wider than the calibrated one. "usual" is the paired t test, or DeLong's for AUC.
        allow_open: Let open rules through, so that the gate fails only on what is shown to be broken.
        table: One table, or the paths of logs, that holds both sides.
        ranges: The lowest and highest possible score of some measures, as in {"rating": (1, 5)}. A proof needs
            them, except for scores of 0 or 1, and for scores within [0, 1] where higher is better.
        average: With `by`, whether each row counts equally in the whole ("pooled") or each task does ("macro").
        n_tried: How many challengers were tried on these rows, if this one is the best of them.
        time_series: Whether the rows are in time order. By default they are if they are dated.
        confidence: How often each of the two promises above must hold.
        n_draws, rng, n_jobs: The number of sign draws for bounds without a proof, their seed, and the cores to use.
        reading: The options of `read_scores` that say how to read the sides, such as `id_column`, `groups` or `y`.

    Returns:
        A `GateResult`, which is true if the gate passed, and prints as a table of the rules.

    Raises:
        InputError: If a rule cannot be read, names nothing in the data, or could not be broken by any result.
        Question: If the meaning of the tables is open.

    Examples:
        >>> import numpy as np, rademacher
        >>> old = {"id": np.arange(500), "correct": np.arange(500) % 10 > 1}
        >>> new = {"id": np.arange(500), "correct": np.arange(500) % 10 > 0}
        >>> result = rademacher.gate(old, new, ["correct >= baseline - 0.01", "correct >= 0.89"])
        >>> result.passed, [rule.outcome for rule in result.rules]
        (False, ['passed', 'open'])
    """
    if not (own := [parsed(text) for text in options.several(rules)]):
        raise InputError('A gate needs at least one rule, as in --rule "correct >= baseline - 0.01".')
    for name, value, allowed in (("evidence", evidence, EVIDENCE), ("average", average, ("pooled", "macro"))):
        if value not in (None, *allowed):
            raise InputError(f"{name} must be {listed(list(map(repr, allowed)), last='or')}; got {value!r}.")
    if reading.pop("missing", "worst") != "worst":
        raise InputError(
            "In a gate, a missing score always counts against the challenger. Leave out --missing."
        )
    if unknown := reading.keys() - set(_READING.split()):
        raise InputError(f"gate has no option {min(unknown)!r}. The rules name each score and its direction.")
    limits = {name: options.declared_range(ends) for name, ends in (ranges or {}).items()}
    if unused := limits.keys() - {rule.measure for rule in own}:
        raise InputError(f"--range-of (ranges=) names {min(unused)!r}, and no rule does.")
    allow_open = bool(options.switch(allow_open, "allow_open"))
    settings = Settings(
        baseline=None,
        challenger=None,
        average=average,
        n_tried=options.whole_number(n_tried, "--tried (n_tried)", 1, 10**9),
        time_series=options.switch(time_series, "time_series"),
        metric="mean",
        periods_per_year=None,
        prices=None,
        unbounded=False,
        delta=options.failure_probability(confidence),
        confidence=float(confidence),
        draws=Draws(options.draw_count(n_draws), options.seed_from(rng), options.thread_count(n_jobs)),
    )
    if table is None:
        names: Sequence[Hashable] = names_of([baseline, challenger])
        sides = Sides(open_two([baseline, challenger], reading), *ROLES)
    elif not (isinstance(baseline, Hashable) and isinstance(challenger, Hashable)):
        raise InputError("With table=, the baseline and the challenger are two names in that table.")
    else:
        names, sides = (baseline, challenger), Sides(open_one(table, reading), baseline, challenger)
    results = judged(sides, own, {"by": by, "time_series": time_series}, limits, settings, evidence)
    return GateResult(
        passed=all(each.allows(allow_open) for each in results),
        baseline=names[0],
        challenger=names[1],
        rules=results,
        allow_open=allow_open,
        evidence=evidence,
        confidence=settings.confidence,
        seed=settings.draws.seed,
    )
