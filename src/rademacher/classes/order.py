"""Each feature's rows in sorted order, which is all that classes made of thresholds can see."""

from dataclasses import dataclass

import numpy as np

from rademacher.arrays import Array, Booleans, Floats
from rademacher.errors import InputError

MAX_ROWS = 50_000_000


@dataclass(frozen=True, eq=False)
class FeatureOrder:
    rows: Array  # (d, n) int32: for each feature, the rows from its smallest value to its largest
    ends: Booleans  # (d, n): True at the last of each run of equal values, where a threshold can cut

    @classmethod
    def of(cls, values: Floats) -> "FeatureOrder":
        if len(values) > MAX_ROWS:
            raise InputError(
                f"X has {len(values):,} rows, and classes of thresholds take up to {MAX_ROWS:,}. "
                "Use a random sample of the rows."
            )
        rows = np.empty(values.shape[::-1], np.int32)
        ends = np.ones(rows.shape, bool)
        for feature, strided in enumerate(values.T):
            column = np.ascontiguousarray(strided)
            rows[feature] = ascending = np.argsort(column)
            column = column[ascending]
            ends[feature, :-1] = column[1:] != column[:-1]
        return cls(rows, ends)

    @property
    def d(self) -> int:
        return self.rows.shape[0]

    @property
    def n(self) -> int:
        return self.rows.shape[1]

    def ranks(self) -> Array:
        """(d, n) int32: for each feature and row, how many distinct values lie below the row's."""
        ranks = np.empty_like(self.rows)
        np.put_along_axis(ranks, self.rows, np.cumsum(self.ends, axis=1, dtype=np.int32) - self.ends, axis=1)
        return ranks
