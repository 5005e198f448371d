"""How much any score varies: what it is with some rows left out at a time, and with one more row."""

from rademacher.arrays import Array, Floats
from rademacher.evidence.measured import Measured, table_of_effects

MOST_PARTS = 100  # of the rows, each left out once
_MOST_LABELS = 10


def all_or_ends(ordered: Array) -> Array:
    """The labels for which to add a row. Many are a quantity, whose ends matter."""
    return ordered if len(ordered) <= _MOST_LABELS else ordered[[0, -1]]


def jackknifed(values: Floats, without: Floats, lowered: Floats, raised: Floats) -> Measured:
    """`without` has the scores with each part left out, as (parts, candidates)."""
    effects = (values - without) * (len(without) - 1)
    return Measured(table_of_effects(values, effects - effects.mean(axis=0)), lowered, raised, is_pooled=True)
