"""The compression bound, and with no rows kept, the exact bound for a finite class of any size."""

import math

from rademacher.bounds.argument_checks import number, rows, surprise
from rademacher.bounds.binomial import clopper_pearson_upper
from rademacher.bounds.log_tails import log_binomial_tail
from rademacher.bounds.search import first_reaching
from rademacher.data.options import whole_number

_LARGEST_PLAIN_PRICE = 100.0  # past a level of e⁻¹⁰⁰, work in logarithms
_STEPS = 2**36


def compression_bound(
    errors: int, n: int, delta: float = 0.05, *, kept_rows: int = 0, log_choices: float = 0.0
) -> float:
    """The most true error of a model that makes `errors` on n rows, with probability 1 − δ.

    The model can be rebuilt from `kept_rows` of them and a message, and there are exp(log_choices) ways
    to choose both.
    """
    n = rows(n)
    errors = whole_number(errors, "errors", 0, n)
    others = n - whole_number(kept_rows, "kept_rows", 0)
    price = number(log_choices, "log_choices") + surprise(delta)
    if errors >= others:
        return 1.0
    if price <= _LARGEST_PLAIN_PRICE:
        return float(clopper_pearson_upper(errors, others, math.exp(-price)))
    return _far_upper_limit(errors, others, price)


def _far_upper_limit(errors: int, n: int, price: float) -> float:
    """The Clopper-Pearson bound at level exp(−price), searched for below Chernoff's."""
    rate, reach = errors / n, price / n
    span = min(1 - rate, reach + math.sqrt(reach * reach + 2 * reach * rate))

    def evidence(step: int) -> float:
        return math.sqrt(-log_binomial_tail(errors, n, rate + span * step / _STEPS))

    return min(
        1.0, rate + span * first_reaching(evidence, math.sqrt(price), _STEPS // 2**16, _STEPS) / _STEPS
    )
