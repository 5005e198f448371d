"""What the two lookup kernels share. Their vectors are LLVM's own, so any processor runs them.

numba's cache does not notice edits here: clear it after one.
"""

from collections.abc import Callable
from typing import Any

import numpy as np
from llvmlite import ir

from rademacher.arrays import Bytes

VECTOR = 64  # bytes
INDEX = ir.IntType(64)


def at(builder: Any, address: Any, offset: int, kind: Any) -> Any:
    return builder.inttoptr(builder.add(address, INDEX(offset)), kind.as_pointer())


def add_to(builder: Any, place: Any, vector: Any, add: Callable[[Any, Any], Any] | None = None) -> None:
    builder.store((add or builder.add)(builder.load(place, align=VECTOR), vector), place, align=VECTOR)


def aligned_zeros(size: int) -> Bytes:
    memory = np.zeros(size + VECTOR, np.uint8)
    return memory[-memory.ctypes.data % VECTOR :][:size]
