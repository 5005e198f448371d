"""pass@k: the chance that at least one of k attempts succeeds, by the estimator that has no bias."""

import numpy as np

from rademacher.arrays import Array, Floats
from rademacher.errors import InputError

_FEWEST_STOPS = 8


def pass_at(k: int, successes: Array, attempts: Array) -> Floats:
    """1 less the share of the sets of k attempts that hold no success. A missing cell stays missing."""
    from scipy import special  # which reading a table does not otherwise need

    known = successes == successes
    successes, attempts = np.broadcast_arrays(successes, attempts)
    are_outside = (successes < 0) | (successes > attempts + 1e-6)
    if (np.abs(successes - np.rint(successes)) > 1e-6).any() or are_outside.any():
        raise InputError(
            "pass@k needs attempts that score 0 or 1, or with --attempts, whole counts of successes up to that number."
        )
    refuse_early_stops(successes, attempts)
    if not (attempts[known] >= k).all():
        raise InputError(
            f"pass@{k} needs at least {k} attempts at each example, and one has "
            f"{np.nan_to_num(attempts[known]).min():g}. "
            "Repeats must share an id. If the scores count successes, give their --attempts (attempts=)."
        )
    failures = attempts - np.rint(successes)
    if k == 1:
        return np.asarray(1 - failures / np.maximum(attempts, 1))
    counts = np.array([failures, attempts])
    logs = special.gammaln(counts + 1) - special.gammaln(np.maximum(counts - k, 0) + 1)
    return np.where(failures < k, 1.0, -np.expm1(logs[0] - logs[1]))


def refuse_early_stops(successes: Array, attempts: Array) -> None:
    """Attempts that stop at the first success average to more than the chance of one."""
    successes, attempts = np.broadcast_arrays(successes, attempts)
    is_short = (attempts > 0) & (attempts < attempts.max()) & (successes == successes)
    short = successes[is_short]
    if len(short) >= _FEWEST_STOPS and np.allclose(short, 1) and np.nanmax(successes) < 1.5:
        raise InputError(
            "The attempts at each example seem to stop at its first success, so their average would overstate "
            "the chance of one. Keep the first attempt alone, as with --where attempt=1, or give one row for "
            "whether any succeeded."
        )
