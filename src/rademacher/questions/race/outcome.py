"""From the standing of a race to its result, in the user's units."""

from collections.abc import Hashable, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from rademacher.bounds.gaffke import gaffke_lower
from rademacher.bounds.method import Method
from rademacher.evidence.scale import Scale
from rademacher.questions.race.entrants import ExampleFacts
from rademacher.questions.race.ledger import RaceLedger
from rademacher.results.base import Bound
from rademacher.results.race import Entrant, RaceResult

_GAPS = {
    "table": Method("betting against each rival's total", "race.md#the-best-on-these-rows"),
    "population": Method("betting on paired differences", "race.md#the-best-on-new-data"),
}
_AT_THE_END = Method("Gaffke's bound, for all candidates at once", "race.md#the-winners-score-on-new-data")
_AT_ANY_TIME = Method("betting bound, for all candidates and times", "race.md#the-winners-score-on-new-data")
_STABLE = "A score does not depend on when it is asked for, or on which others were."
_UNSEEN = (
    "For new data: the rows, or their groups, are independent draws from the population, and no candidate was "
    "trained, tuned or shortlisted on them."
)


@dataclass(frozen=True, kw_only=True)
class Terms:
    """What is fixed before the first draw."""

    target: str
    candidates: Mapping[Hashable, Any]
    n: int
    epsilon: float
    scale: Scale
    confidence: float
    delta: float
    seed: int
    sample: ExampleFacts
    n_tried: int  # the candidates, and the known ones that they may have been picked from


def outcome(terms: Terms, ledger: RaceLedger, stopped: str, **calls: Any) -> RaceResult:
    standing, scale, names = ledger.standing(), terms.scale, list(terms.candidates)
    low, high = scale.limits or (0.0, 1.0)
    premises = (f"Every score, asked for or not, lies from {low:g} to {high:g}.", _STABLE, _UNSEEN)
    population, why_no_proof = terms.sample.seen_with(standing.rows, standing.scores)
    method, floor, is_table = _AT_ANY_TIME, standing.floor, terms.target == "table"
    if floor is None:
        scores = np.zeros(terms.n)  # a row that was not scored counts as the worst
        scores[standing.rows] = standing.scores
        method, floor = _AT_THE_END, gaffke_lower(scores[terms.sample.rows], terms.delta / terms.n_tried)
    shared: dict[str, Any] = {"confidence": float(terms.confidence)}
    proved = Bound.by(method, scale.score(floor), scale.pessimistic_side, assumes=premises, **shared)
    gap = Bound.by(
        _GAPS[terms.target],
        standing.gap * scale.width,
        "upper",
        assumes=premises[:2] if is_table else premises,
        premises_hold=is_table or not why_no_proof,
        **shared,
    )
    entrants = tuple(
        Entrant(
            name=names[k],
            evaluations=ledger.counts[k],
            could_be_best=bool(standing.could_be_best[k]),
            at_best=None if standing.highs is None else float(scale.score(standing.highs[k])),
        )
        for k in standing.order
    )
    could_be_best = tuple(each.name for each in entrants if each.could_be_best)
    is_short = stopped == "done" and not is_table and gap.value > terms.epsilon + 1e-6 * scale.width
    return RaceResult(
        winner=names[standing.winner],
        best_candidate=terms.candidates[names[standing.winner]],
        score=scale.score(standing.score) if len(standing.rows) else np.nan,
        winner_rows=len(standing.rows),
        gap=gap,
        could_be_best=could_be_best,
        proved=None if why_no_proof else proved,
        why_no_proof=why_no_proof,
        population=population,
        evaluations=ledger.evaluations,
        n=terms.n,
        stopped="examples" if is_short else stopped,
        target=terms.target,
        epsilon=terms.epsilon,
        lower_is_better=scale.lower_is_better,
        score_range=(low, high),
        confidence=float(terms.confidence),
        seed=terms.seed,
        caveats=(),
        assumptions=premises,
        candidates=entrants,
        history=(*ledger.history, (ledger.evaluations, len(could_be_best))),
        **calls,
    )
