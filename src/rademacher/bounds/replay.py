"""The replay bound, which learns the winner's share of δ from the table. The proof is in docs/proofs/tables.md.

A replay mixes the winner's successes and failures in the proportion that is being tested. If that is its true mean,
the replay is a fresh sample, whatever the winner scored.
"""

from collections.abc import Callable
from math import ceil, log, pi, sqrt

import numpy as np
from scipy import special

from rademacher.arrays import Array, Booleans, Floats, Integers
from rademacher.bounds.binomial import clopper_pearson_lower, clopper_pearson_upper, top_count

# The parts of δ. They total 1, with the second and the third each spent twice.
_FLOOR, _SIMULATION, _SCREENING, _SHARED = 0.05, 0.005, 0.005, 0.93
REPLAYED_ROWS, REPLAYED_CANDIDATES = range(100, 2**24 + 1), range(2, 2**15 + 1)
_CELLS_A_BLOCK = 5
_SHIFTS = 2.0 ** np.arange(-4, 8)

# The winner's share in each replay, from the size of the pile of successes, the number that each replay takes from
# it, and which candidates contend.
Replay = Callable[[int, Integers, Booleans], Floats]


def is_replayed(n: int, n_candidates: int) -> bool:
    """Whether a full 0/1 table of this shape gets the bound. Past these sizes it needs too much memory."""
    return int(n) in REPLAYED_ROWS and n_candidates in REPLAYED_CANDIDATES


def least_level(n_candidates: float, delta: float) -> float:
    """The Clopper-Pearson level that the bound has whatever the replays show."""
    return _FLOOR * delta / n_candidates


def replay_rows(n: int) -> int:
    return 3 * n // 8


def _few_errors(h: int) -> int:
    """So many errors on h rows count as a tie for the lead, which lets a short replay be given a share."""
    return min(12, h // 5 + 1)


def replay_lower(
    errors: Floats, n: int, delta: float, n_tied: int, size: int, replay: Replay, rng: np.random.Generator
) -> float:
    """A lower bound on the true mean of one of the `n_tied` distinct columns with the fewest `errors` in n rows."""
    passed, h, floor = n - errors.min(), replay_rows(n), least_level(len(errors), delta)
    n_cells = _CELLS_A_BLOCK * ceil(2 * pi * sqrt(n))
    bound = float(clopper_pearson_lower(passed, n, floor))
    start = int(np.arcsin(sqrt(bound)) * 2 * n_cells / pi)
    for first in range(start - start % _CELLS_A_BLOCK, n_cells, _CELLS_A_BLOCK):
        edges = np.sin((first + np.arange(_CELLS_A_BLOCK + 1)) * pi / (2 * n_cells)) ** 2
        pile = int(top_count(n, edges[0], delta)) + 1  # the proof fails if this depends on `passed`
        if pile > passed:
            break
        middle = np.sin((first + _CELLS_A_BLOCK / 2) * pi / (2 * n_cells)) ** 2
        contenders = _contenders(errors, n, edges[0], delta)
        batches: dict[int, Floats] = {}
        for cell in range(max(0, start - first), _CELLS_A_BLOCK):
            for count in (max(16, size // 32), size):
                if count not in batches:
                    taken = rng.binomial(h, middle, count)
                    own = replay(pile, np.minimum(taken, pile), contenders) * (taken <= pile)
                    batches[count] = own * cell_ratios(taken, h, edges, middle)
                share = mean_lower(batches[count][cell], _SIMULATION * delta / n_tied)
                reach = clopper_pearson_lower(passed, n, min(delta, floor + _SHARED * delta * share))
                bound = max(bound, float(min(reach, edges[cell + 1])))
                if reach >= edges[cell + 1]:
                    break
            else:
                return bound
    return bound


def cell_ratios(taken: Integers, h: int, edges: Floats, middle: float) -> Floats:
    """As (cells, replays): the least chance of `taken` successes at a mean in the cell, over that at `middle`."""
    ends = edges[:, None]
    logs = special.xlogy(taken, ends / middle) + special.xlogy(h - taken, (1 - ends) / (1 - middle))
    return np.exp(np.minimum(logs[:-1], logs[1:]))


def _contenders(errors: Floats, n: int, mean: float, delta: float) -> Booleans:
    """All those that had a chance to win, if some candidate's true mean is at least `mean`."""
    most_to_win = top_count(n, 1 - mean, _SCREENING * delta)
    risk = clopper_pearson_upper(most_to_win, n, least_level(len(errors), delta))
    count = len(errors)
    while True:
        kept = errors <= top_count(n, risk, _SCREENING * delta / count)
        if not 0 < kept.sum() < count:
            return np.asarray(kept)
        count = int(kept.sum())


def leaders(errors: Array, rng: np.random.Generator) -> Integers:
    """For (replays, candidates) errors. Ties must be broken at random, since columns may be sorted by score."""
    replays, tied = np.nonzero(errors == errors.min(axis=1, keepdims=True))
    counts = np.bincount(replays)
    return np.asarray(tied[np.cumsum(counts) - counts + rng.integers(counts)])


def weights(errors: Array, differing: Array, h: int) -> Array:
    """How near each candidate is to leading, from its errors on h rows and how often it differs from the leader."""
    errors, differing = errors.astype(np.float32), differing.astype(np.float32)
    fewest = errors.min(axis=-1, keepdims=True)
    middle = (errors + fewest) / 2
    with np.errstate(all="ignore"):  # only where a tie makes the weight 1
        relative = differing / (middle * (h - middle) / h)
        near = np.exp(-((errors - fewest) ** 2) / (differing * (relative * relative + 1 / 3)))
    near *= errors <= 2 * fewest + _few_errors(h)
    return np.where(errors <= np.maximum(fewest, _few_errors(h)), 1, near)


def shares(
    errors: Array, differing: Array, h: int, own: int, lacking: Integers, contenders: Booleans
) -> Floats:
    """The share of candidate `own` in each replay. A short one is `lacking` some rows on which it fails."""
    near = weights(errors, differing, h)
    found = near[:, own] / np.maximum(near[:, contenders].sum(axis=1, dtype=np.float64), 1e-30)
    short = np.flatnonzero(lacking)
    wanted = errors[short, own] + lacking[short]
    rivals = (errors[short][:, contenders] <= 2 * wanted[:, None] + _few_errors(h)).sum(axis=1)
    found[short] = (wanted <= _few_errors(h)) / rivals
    return np.asarray(found)


def mean_lower(values: Floats, delta: float) -> float:
    """The betting bound on the mean of independent values that are never negative, on a grid of stakes."""
    if not (mean := values.mean()) > 1e-100:
        return 0.0
    shifts = mean * _SHIFTS
    growth = np.log(values + shifts[:, None]).mean(axis=1)
    return max(0.0, float((np.exp(growth + log(delta) / len(values)) - shifts).max()))
