"""A figure with more to say than its value, which still compares, calculates and formats as that value."""

import operator
from collections.abc import Callable
from numbers import Real
from typing import Any


def _delegated(
    operation: Callable[[Any, Any], Any], *, is_reflected: bool = False
) -> Callable[[Any, Any], Any]:
    def method(self: Any, other: Any) -> Any:
        other = float(other) if isinstance(other, NumberLike) else other
        return operation(other, float(self)) if is_reflected else operation(float(self), other)

    return method


class NumberLike:
    """A dataclass that derives from this passes `eq=False`. It is true even at 0, so `if result.proved` works."""

    value: float

    def __float__(self) -> float:
        return float(self.value)

    def __int__(self) -> int:
        return int(self.value)

    def __eq__(self, other: object) -> bool:
        if isinstance(other, Real):
            return float(self) == float(other)
        return vars(self) == vars(other) if type(other) is type(self) else NotImplemented

    def __hash__(self) -> int:
        return hash(float(self))

    def __format__(self, spec: str) -> str:
        return format(self.value, spec) if spec else str(self)

    def __round__(self, digits: int | None = None) -> float:
        return round(float(self), digits)

    def __neg__(self) -> float:
        return -float(self)

    def __abs__(self) -> float:
        return abs(float(self))

    __lt__, __le__ = _delegated(operator.lt), _delegated(operator.le)
    __gt__, __ge__ = _delegated(operator.gt), _delegated(operator.ge)
    __add__, __radd__ = _delegated(operator.add), _delegated(operator.add, is_reflected=True)
    __sub__, __rsub__ = _delegated(operator.sub), _delegated(operator.sub, is_reflected=True)
    __mul__, __rmul__ = _delegated(operator.mul), _delegated(operator.mul, is_reflected=True)
    __truediv__, __rtruediv__ = _delegated(operator.truediv), _delegated(operator.truediv, is_reflected=True)
