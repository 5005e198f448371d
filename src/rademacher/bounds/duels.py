"""Which candidates could be best on new data, from scores in [0, 1] on the same random rows. It holds at all times.

Half of δ pays for dropping candidates and half for the leader's gap. The proof is in docs/proofs/race.md.
"""

from dataclasses import dataclass

import numpy as np

from rademacher.arrays import Floats, Integers
from rademacher.bounds.racing import least_rejected, rejects, stakes

_CELLS_AT_ONCE = 16_000  # of the wealth at one stake, so that the work stays in the cache
_ROWS_AT_ONCE = 256  # wealth is capped this often, long before it could overflow


@dataclass(frozen=True)
class Duels:
    count: int  # of candidates at the start
    delta: float
    bets: Floats
    alive: Integers
    scores: Floats  # (rows, alive)
    wealth: Floats  # (bets, alive, alive): from betting that the first beats the second
    frozen: Floats  # for each that is alive, the wealth against it of those that were dropped

    @property
    def leader(self) -> int:
        """A position among those alive."""
        return int(self.scores.sum(axis=0).argmax())


def init(n: int, count: int, delta: float) -> Duels:
    bets = stakes(n)
    wealth = np.ones((len(bets), count, count))
    wealth[:, np.arange(count), np.arange(count)] = 0
    return Duels(count, delta, bets, np.arange(count), np.empty((0, count)), wealth, np.zeros(count))


def update(state: Duels, scores: Floats) -> Duels:
    """Absorb a few (rows, alive) scores, and then drop those that are beaten. The old state's wealth is used up."""
    wealth, against = state.wealth, np.zeros(len(state.alive))
    step = max(1, _CELLS_AT_ONCE // len(against))
    for bet, each in zip(state.bets, wealth, strict=True):
        staked = bet * scores
        for start in range(0, len(each), step):
            part = each[start : start + step]
            for number, row in enumerate(staked):
                if number % _ROWS_AT_ONCE == 0:
                    np.minimum(part, 1e100, out=part)
                part *= (1 + row[start : start + step, None]) - row
            against += part.sum(axis=0) / len(wealth)
    seen = np.concatenate([state.scores, scores])
    kept = state.frozen + against < 2 * (state.count - 1) / state.delta
    kept[seen.sum(axis=0).argmax()] = True
    frozen = state.frozen + wealth[:, ~kept].sum(axis=(0, 1)) / len(wealth)
    if not kept.all():
        seen, wealth = seen[:, kept], wealth.compress(kept, axis=1).compress(kept, axis=2)
    return Duels(state.count, state.delta, state.bets, state.alive[kept], seen, wealth, frozen[kept])


def is_within(state: Duels, epsilon: float) -> bool:
    """Whether the leader is shown to be within ε of the best."""
    return epsilon >= 1 or all(
        rejects(lead, 1.0, state.bets, _level(state), epsilon) for lead in _rivals_leads(state)
    )


def gap(state: Duels) -> float:
    """The least such ε."""
    found = 0.0
    for lead in _rivals_leads(state):
        if found < 1 and not rejects(lead, 1.0, state.bets, _level(state), found):
            found = least_rejected(lead, 1.0, state.bets, _level(state), found, 1.0)
    return found


def floor(state: Duels) -> float:
    """A lower bound on the leader's true mean, at a δ of its own."""
    shortfalls = 1 - state.scores[:, state.leader]
    return 1 - least_rejected(shortfalls, 1.0, state.bets, state.delta / state.count, 0.0, 1.0)


def _level(state: Duels) -> float:
    return state.delta / (2 * (state.count - 1))


def _rivals_leads(state: Duels) -> Floats:
    """A row for each rival, the strongest first."""
    order = np.argsort(-state.scores.sum(axis=0), kind="stable")
    return state.scores.T[order[1:]] - state.scores[:, order[0]]
