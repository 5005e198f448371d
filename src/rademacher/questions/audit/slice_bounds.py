"""The bounds of an audit. All that one `SliceBounds` gives hold together with probability 1 − δ."""

from math import exp, log

import numpy as np

from rademacher.arrays import Booleans, Floats, Integers
from rademacher.bounds.binomial import chernoff_upper, clopper_pearson_upper
from rademacher.bounds.gaffke import gaffke_lower
from rademacher.bounds.slice_rates import beats_every_mean, log_fisher_p_value
from rademacher.classes.slices.scan import Scan
from rademacher.classes.slices.space import Slice, SliceSpace
from rademacher.questions.audit.data import is_binary

_TESTS, _LOWER, _UPPER, _OVERALL = 0.6, 0.15, 0.2, 0.05  # shares of the failure probability
PERMUTATION_SHARE = 1 - _TESTS  # what a false entry in `worse` leaves unspent


class SliceBounds:
    def __init__(self, space: SliceSpace, losses: Floats, delta: float) -> None:
        """`losses` lie in [0, 1]."""
        self.space, self.losses, self.delta, self.binary = space, losses, delta, is_binary(losses)
        self.overall_upper = 1 - gaffke_lower(1 - losses, _OVERALL * delta)

    def lower(self, chosen: Slice, rows: Booleans) -> float:
        return gaffke_lower(self.losses[rows], _LOWER * self._delta(chosen))

    def upper(self, chosen: Slice, rows: Booleans) -> float:
        return 1 - gaffke_lower(1 - self.losses[rows], _UPPER * self._delta(chosen))

    def proves_worse(self, chosen: Slice, rows: Booleans) -> bool:
        inside, log_level = self.losses[rows], log(_TESTS * self.delta)
        price = self.space.cell_price(chosen, len(inside)) if self.binary else None
        if price is None:
            log_level -= self.space.price(chosen)
            return beats_every_mean(inside, self.losses[~rows], log_level, binary=self.binary)
        errors, all_errors = round(inside.sum()), round(self.losses.sum())
        return log_fisher_p_value(errors, len(inside), all_errors, len(rows)) <= log_level - price

    def ceilings(self, scan: Scan, bucket_sizes: Integers, sizes: list[int]) -> dict[int, float]:
        """For each size, a bound on the rate of every searched slice with at least that many rows."""
        filled = scan.most_loss >= 0
        least, losses = bucket_sizes[filled], np.minimum(scan.most_loss, bucket_sizes)[filled]
        deltas = _UPPER * self.delta * np.exp(-scan.highest_price[filled])
        if self.binary:
            bounds = clopper_pearson_upper(losses, least, deltas)
        else:
            bounds = chernoff_upper(losses / least, least.astype(float), deltas)
        return {size: float(bounds[least >= size].max()) for size in sizes if (least >= size).any()}

    def _delta(self, chosen: Slice) -> float:
        return self.delta * exp(-self.space.price(chosen))
