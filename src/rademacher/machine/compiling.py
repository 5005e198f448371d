"""When compiled kernels are worth loading. Until then NumPy gives the same answers, more slowly."""

import os
from collections import defaultdict

LOADING_SECONDS = 0.4  # to import numba and read a kernel from its cache
_NOTICEABLE_SECONDS = 0.005

single_job = False  # a command sets this: no later call will profit from the loading
_spent: defaultdict[str, float] = defaultdict(float)


def is_large_job(seconds: float) -> bool:
    """Whether NumPy's time for a job calls for kernels. From Python more calls usually follow, so little does."""
    return _can_compile() and seconds > (LOADING_SECONDS if single_job else _NOTICEABLE_SECONDS)


def worth_compiling(kernels: str, seconds: float, whole_job: float) -> bool:
    """Yes once NumPy has cost, or in this job would cost, what the loading does.

    `seconds` is NumPy's time for the step at hand. This is for exact kernels only, since it depends on earlier calls.
    """
    _spent[kernels] += seconds if whole_job <= LOADING_SECONDS else float("inf")
    return _can_compile() and _spent[kernels] > LOADING_SECONDS


def _can_compile() -> bool:
    return os.environ.get("NUMBA_DISABLE_JIT", "0") in ("", "0")
