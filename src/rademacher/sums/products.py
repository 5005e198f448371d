"""Signed sums of real-valued columns: by a matrix product, or for a large job by table lookup."""

from typing import Any

import numpy as np

from rademacher.arrays import Array
from rademacher.machine.compiling import is_large_job
from rademacher.signs import Signs
from rademacher.sums.base import USUAL_DRAWS

ROWS_A_BLOCK = 2048  # fixed, so that rounding does not depend on the batch or on the partitions
_FLOAT64_UP_TO = 64  # rows


def working_type(n: int) -> type[np.floating[Any]]:
    """Single precision is twice as fast, and errs far less than sampling; enumeration deserves double."""
    return np.float64 if n <= _FLOAT64_UP_TO else np.float32


def workload(n: int, width: int) -> tuple[bool, int, float]:
    """A family's `uses_blas`, `batch_draws` and `seconds_per_draw`. The two ways round differently, so size decides."""
    by_blas = 1e-11 * n * (width + 100)
    if n <= _FLOAT64_UP_TO or not is_large_job(by_blas * USUAL_DRAWS):
        return True, min(2048, 2**25 // width), by_blas
    return False, min(2048, max(256, 2**22 // width)), 1e-11 * n * (width + 16)


def set_signed_sums(sums: Array, cells: Array, signs: Signs, start: int, uses_blas: bool) -> None:
    """`sums[j, draw]` becomes Σᵢ σᵢ `cells[i, j]`, for the rows from `start`."""
    if uses_blas:
        np.matmul(cells.T, signs.dense(cells.dtype, start, start + len(cells)), out=sums)
    else:
        from rademacher.sums.real_lookup import signed_sums

        signed_sums(cells, signs.words(start, start + len(cells)), sums)
