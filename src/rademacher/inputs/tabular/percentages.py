"""Scores written with a percent sign: fractions, unless the declared range is in points."""

from collections.abc import Sequence
from functools import partial

import numpy as np

from rademacher.arrays import Array, Floats
from rademacher.errors import InputError
from rademacher.inputs.options import Range
from rademacher.inputs.rows import Rows
from rademacher.inputs.tabular.columns import Columns
from rademacher.inputs.tabular.pieces import ChangedRows

_LEAST_POINTS = 10  # a range that reaches this far is not one of fractions


def has_percent_signs(columns: Columns, position: int) -> bool:
    sample = columns.sample
    return not sample.numeric[position] and "%" in "".join(map(str, sample.values(position).tolist()))


def score_rows(columns: Columns, positions: Sequence[int], declared: Range | None) -> tuple[Rows, list[str]]:
    """The scores at `positions`, and a note on how percentages were read."""
    signed = np.array([has_percent_signs(columns, position) for position in positions])
    rows = columns.rows(positions)
    if not signed.any():
        return rows, []
    if declared is not None and max(map(abs, declared)) >= _LEAST_POINTS:
        note = "Read percentages as points, to match the declared range: 50% is 50."
        return ChangedRows(rows, partial(_scaled, np.where(signed, 100.0, 1.0))), [note]
    for position in np.array(positions)[~signed].tolist():
        if (largest := np.fmax.reduce(np.abs(columns.sample.scores([position]).astype(float)), None)) > 1:
            raise InputError(
                f"Column {columns.names[positions[int(signed.argmax())]]!r} has percent signs, while column "
                f"{columns.names[position]!r} holds plain numbers such as {largest:g}. Write them alike or, if all "
                "are percentages, pass --range 0 100 (score_range=(0, 100) in read_scores)."
            )
    return rows, ["Read percentages as fractions: 50% is 0.5."]


def _scaled(factors: Floats, block: Array) -> Array:
    return (block * factors).round(12)  # 0.07 * 100 is not 7
