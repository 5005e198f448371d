"""Scores written with a percent sign: fractions, unless the declared range is in points."""

from collections.abc import Sequence
from functools import partial

import numpy as np

from rademacher.arrays import Array, Floats
from rademacher.data.blocks import Blocks, ChangedBlocks
from rademacher.data.frame import Frame
from rademacher.data.options import Range
from rademacher.errors import InputError
from rademacher.layout.survey import Survey

_LEAST_POINTS = 10  # a range that reaches this far is not one of fractions


def _has_percent_signs(frame: Frame, position: int) -> bool:
    sample = frame.sample
    return not sample.numeric[position] and "%" in "".join(map(str, sample.values(position).tolist()))


def score_blocks(
    survey: Survey, positions: Sequence[int], declared: Range | None
) -> tuple[Blocks, list[str]]:
    """The scores at `positions`, and a note on how percentages were read."""
    frame = survey.frame
    signed = np.array([_has_percent_signs(frame, position) for position in positions])
    rows = survey.blocks(positions)
    if not signed.any():
        return rows, []
    if declared is not None and max(map(abs, declared)) >= _LEAST_POINTS:
        note = "Read percentages as points, to match the declared range: 50% is 50."
        return ChangedBlocks(rows, partial(_scaled, np.where(signed, 100.0, 1.0))), [note]
    for position in np.array(positions)[~signed].tolist():
        if (largest := np.fmax.reduce(np.abs(frame.sample.scores([position]).astype(float)), None)) > 1:
            raise InputError(
                f"Column {frame.names[positions[int(signed.argmax())]]!r} has percent signs, while column "
                f"{frame.names[position]!r} holds plain numbers such as {largest:g}. Write them alike or, if all "
                "are percentages, pass --range 0 100 (score_range=(0, 100) in read_scores)."
            )
    return rows, ["Read percentages as fractions: 50% is 0.5."]


def _scaled(factors: Floats, block: Array) -> Array:
    return (block * factors).round(12)  # 0.07 * 100 is not 7
