"""Hypergeometric tail inversion: the tightest bound here that needs only a growth function."""

import math
from typing import Unpack

from rademacher.bounds.argument_checks import rows, surprise
from rademacher.bounds.log_tails import log_hypergeometric_tail
from rademacher.bounds.search import first_reaching
from rademacher.bounds.vc import ClassSize, log_growth_at
from rademacher.data.options import whole_number

GHOST_RATIO = 16  # ghost rows to a real row; it must not depend on the errors


def hypergeometric_bound(errors: int, n: int, delta: float = 0.05, **size: Unpack[ClassSize]) -> float:
    """The most true error of any member that makes `errors` on n rows, with probability 1 − δ.

    Give the size of the class as `vc_dimension`, `n_functions` or `log_growth`.
    """
    n = rows(n)
    errors = whole_number(errors, "errors", 0, n)
    ghosts = GHOST_RATIO * n
    price = math.log(2) + log_growth_at(n + ghosts, size) + surprise(delta)
    if errors == n:
        return 1.0

    def evidence(ghost_errors: int) -> float:
        return math.sqrt(-log_hypergeometric_tail(errors, n, errors + ghost_errors, n + ghosts))

    # The tail is below exp(−price) at Hoeffding's margin on the whole population.
    enough = GHOST_RATIO * errors + math.ceil((n + ghosts) * math.sqrt(price / (2 * n)))
    return first_reaching(evidence, math.sqrt(price), GHOST_RATIO * errors, min(enough, ghosts)) / ghosts
