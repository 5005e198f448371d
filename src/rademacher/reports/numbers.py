"""Numbers as text. A bound is rounded away from what it claims, so that the printed figure holds too."""

import math
from decimal import ROUND_CEILING, ROUND_FLOOR, Context, Decimal

_WIDE = Context(prec=800)  # enough digits for any float


def decimals_for(margin: float) -> int:
    """Enough decimal places to show two digits of `margin`, and at least three if it is below 1."""
    if not 0 < margin < math.inf:
        return 3
    return max(3 if margin < 1 else 0, min(30, 1 - math.floor(math.log10(margin))))


def _rounded(value: float, decimals: int, rounding: str) -> str:
    if not math.isfinite(value):
        return str(value)
    rounded = Decimal(repr(float(value))).quantize(Decimal(1).scaleb(-decimals), rounding, _WIDE)
    return f"{rounded:zf}"


def rounded_down(value: float, decimals: int = 3) -> str:
    """For a lower bound."""
    return _rounded(value, decimals, ROUND_FLOOR)


def rounded_up(value: float, decimals: int = 3) -> str:
    """For an upper bound."""
    return _rounded(value, decimals, ROUND_CEILING)
