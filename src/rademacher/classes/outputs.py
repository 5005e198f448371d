"""Checks of what a user's own functions return."""

from typing import Any

import numpy as np

from rademacher.arrays import Floats
from rademacher.data.options import Range
from rademacher.errors import InputError


def read_only(values: Floats) -> Floats:
    """What a user's function gets, so that it cannot change the rows for the next one."""
    view = values.view()
    view.flags.writeable = False
    return view


def checked_output(output: Any, n: int, source: str, limits: Range | None, *, binary: bool) -> Floats:
    """One finite value a row. A binary class may say −1 as 0 or False."""
    try:
        values = np.asarray(output, np.float64)
    except (TypeError, ValueError):
        raise InputError(f"{source} must return numbers or Booleans.") from None
    if values.shape not in ((n,), (n, 1)):
        raise InputError(
            f"{source} must return a value for each of {n:,} rows; got the shape {values.shape}. "
            "It gets all the rows at once, as an array with one column a feature."
        )
    values = values.reshape(n)
    if binary:
        negative = -1 if values.min() < 0 else 0
        allowed, wanted = (values == 1) | (values == negative), "−1 and +1, 0 and 1, or Booleans"
    elif limits is None:
        allowed, wanted = np.isfinite(values), "finite numbers"
    else:
        allowed, wanted = (limits[0] <= values) & (values <= limits[1]), f"numbers in the range {limits}"
    if not allowed.all():
        row = allowed.argmin()
        raise InputError(
            f"{source} gave {values[row]:g} in row {row} (counting from 0). It must give {wanted}."
        )
    return np.where(values == 1, 1.0, -1.0) if binary else values
