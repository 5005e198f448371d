"""What the classes of shapes in the plane share."""

import numpy as np

from rademacher.arrays import Floats
from rademacher.classes.base import FunctionClass
from rademacher.data.features import Features
from rademacher.errors import InputError

MOST_FEATURES = 1000  # for growth functions, which hold in any dimension


def in_plane(values: Floats) -> Floats:
    """One or two features as (n, 2) points; a single feature lies along the first axis."""
    return np.column_stack([values, np.zeros(len(values))])[:, :2]


def checked_points(kind: FunctionClass, features: Features, most_rows: int) -> Floats:
    name = kind.name.capitalize()
    if features.has_text:  # its indicators depend on the sample, which the growth function does not pay for
        raise InputError(f"{name} need numbers, and X holds text. Pass one or two columns of numbers.")
    if features.d > 2:
        raise InputError(
            f"{name} are searched exactly in the plane only, and X has {features.d:,} features. "
            "Pass two columns, or use stumps or trees, which take any number."
        )
    if features.n > most_rows:
        raise InputError(
            f"X has {features.n:,} rows, and {kind.name} take up to {most_rows:,}. "
            "Use a random sample of the rows."
        )
    return in_plane(features.values)
