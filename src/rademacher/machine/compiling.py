"""When compiled kernels are worth loading. Until then NumPy gives the same answers, more slowly."""

import os
from collections import defaultdict

LOADING_SECONDS = 0.4  # to import numba and read a kernel from its cache
_NOTICEABLE_SECONDS = 0.005

single_job = False  # a command sets this: no later call will profit from the loading
_spent: defaultdict[str, float] = defaultdict(float)


def worth_compiling(kernels: str, seconds: float, whole_job: float, *, eager: bool = False) -> bool:
    """Yes once NumPy has cost, or in this job would cost, what the loading does.

    `seconds` is NumPy's time for the step at hand. `eager` kernels load for any noticeable job from Python,
    where more calls usually follow.
    """
    if os.environ.get("NUMBA_DISABLE_JIT", "0") not in ("", "0"):
        return False
    _spent[kernels] += seconds
    if whole_job > (_NOTICEABLE_SECONDS if eager and not single_job else LOADING_SECONDS):
        _spent[kernels] = float("inf")
    return _spent[kernels] > LOADING_SECONDS
