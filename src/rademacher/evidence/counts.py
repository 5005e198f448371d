"""A published leaderboard: each candidate's average as printed, and the number of examples behind it."""

import numpy as np

from rademacher.arrays import Floats, Integers
from rademacher.bounds.binomial import clopper_pearson_lower, clopper_pearson_upper
from rademacher.bounds.method import Method
from rademacher.bounds.unlike_rows import shortfall_lower
from rademacher.evidence.base import Budget, Evidence, Floor
from rademacher.evidence.binary import clear_winner_floor
from rademacher.evidence.scale import UNIT, Scale
from rademacher.evidence.unpaired import UnpairedProofs
from rademacher.wording import counted

_PROOF = "tables.md#averages-alone"
_MOST_DECIMALS = 12
_FIELD_ROWS = 30


def of_averages(values: Floats, sizes: Floats, scale: Scale, *, may_be_counts: bool) -> Evidence:
    merits = np.clip(scale.merit(values), 0, 1)
    decimals = next(
        (k for k in range(_MOST_DECIMALS) if np.allclose(values.round(k), values, 0, 1e-13)), _MOST_DECIMALS
    )
    slack = (0.5 * 10.0**-decimals + 1e-7 * scale.width) / scale.width
    lows, highs = np.maximum(merits - slack, 0), np.minimum(merits + slack, 1)
    fewest, most = np.ceil(lows * sizes), np.floor(highs * sizes)
    if may_be_counts and (fewest <= most).all():
        proofs: UnpairedProofs = CountProofs(fewest, most, sizes, slack)
        premise = "Each example is passed or failed, as the averages' name says. For partial credit, name them score."
    else:
        proofs = UnpairedProofs(
            lambda chosen, level: shortfall_lower(lows[chosen], sizes[chosen], level),
            lambda chosen, level: 1 - shortfall_lower(1 - highs[chosen], sizes[chosen], level),
            len(values),
            UNIT,
            Method("Bentkus's bound", _PROOF),
        )
        premise = (
            "Each average is a mean of scores that lie within the range. If each example is passed or failed, "
            "plain figures with --metric accuracy get a tighter bound."
        )
    proofs.test = Method("separate intervals", _PROOF)
    # A perfect score on a few examples is no sign of a small error, so rates are drawn towards the field's.
    rates = (merits * sizes + _FIELD_ROWS * np.average(merits, weights=sizes)) / (sizes + _FIELD_ROWS)
    return Evidence(
        scale=scale,
        values=values,
        gaps=merits.max() - merits,
        n=int(sizes[merits.argmax()]),
        unit="row",
        n_units=int(sizes[merits.argmax()]),
        are_independent=True,
        premises=(
            f"{'Lower' if scale.lower_is_better else 'Higher'} is better. {premise}",
            f"The averages are rounded to {counted(decimals, 'decimal')}, and each counts as the worst that rounds so.",
            "The examples are independent draws from the population that you care about.",
        ),
        proofs=proofs,
        why_no_proof=None,
        noise=None,
        errors=np.sqrt(rates * (1 - rates) / sizes),
    )


class CountProofs(UnpairedProofs):
    """Each candidate passed from `fewest` to `most` of its `sizes` examples."""

    def __init__(self, fewest: Floats, most: Floats, sizes: Floats, slack: float) -> None:
        super().__init__(
            lambda chosen, level: clopper_pearson_lower(fewest[chosen], sizes[chosen], level),
            lambda chosen, level: clopper_pearson_upper(most[chosen], sizes[chosen], level),
            len(sizes),
            UNIT,
            Method("Clopper-Pearson", _PROOF),
        )
        self._errors, self._n = sizes - fewest, int(sizes[0])
        # The digits and n decide, not the scores: then no two counts can round alike.
        self._are_exact = not np.ptp(sizes) and 2 * slack * self._n < 1

    def winner_floor(self, winners: Integers, budget: Budget) -> Floor:
        if self._are_exact:
            return clear_winner_floor(self._errors, self._n, budget)
        return super().winner_floor(winners, budget)
