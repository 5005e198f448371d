"""Compilation of kernels. Importing this loads numba, so small inputs should not reach it."""

from collections.abc import Callable
from typing import Any

import numba


def kernel(function: Callable[..., Any]) -> Callable[..., Any]:
    """Compile on first call, without the GIL, and cache on disk where a folder is writable.

    The cache notices edits to the kernel's own file only, so keep its helpers in that file.
    """
    try:
        return numba.njit(function, nogil=True, cache=True, error_model="numpy")
    except RuntimeError:  # numba found no writable cache folder
        return numba.njit(function, nogil=True, error_model="numpy")
