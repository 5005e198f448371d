"""Seeds that follow the data."""

import hashlib

import numpy as np
from numpy.typing import ArrayLike


def seed_with(seed: int, *arrays: ArrayLike) -> int:
    """A seed for a split or a draw that a proof rests on.

    One seed alone would pick the same positions in every sample, which on sorted rows is no random pick. Single
    precision keeps a number's type and its last digits from mattering.
    """
    digest = hashlib.sha256(str(seed).encode())
    with np.errstate(over="ignore"):
        for array in arrays:
            digest.update(np.nan_to_num(np.asarray(array, np.float32) + np.float32(0)).tobytes())
    return int.from_bytes(digest.digest()[:8])
