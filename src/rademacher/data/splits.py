"""Columns that say how the rows were split for training, and keeping only some rows."""

import re
from collections.abc import Hashable, Sequence
from dataclasses import replace

import numpy as np

from rademacher.arrays import Array
from rademacher.data import cells
from rademacher.data.asking import Doubt, Reading, spelled
from rademacher.data.frame import Frame, TakenFrame
from rademacher.data.names import Hint, position_of, words
from rademacher.errors import InputError

FOLDS_SHARE_ROWS = "the scores come from cross-validation, whose folds share their training data"
_FOLD = re.compile(r"(?i)(.*[-_ .])?(cv|k?fold|split|resample|falte|pliegue|pli)[-_ ]?\d+(\D.*)?")
_TRAINING = re.compile(
    r"(?i)(train|fit\b|entrena|entra[iî]n|trein|addestra|apprent|in.sample|обуч|训练)\w*([-_ ]\w+)?"
)
_HELD_OUT = re.compile(r"(?i).*(test|val|dev|hold|held|eval|prueba|out.of|oos|тест|测试).*")


def fold_column(frame: Frame, positions: Sequence[int]) -> int | None:
    """The column that says which fold of a cross-validation each row is, or is from."""
    for position in positions:
        if frame.numeric[position] and position not in frame.hints:
            continue
        is_named = frame.hint(position) & Hint.FOLD or "split" in words(frame.names[position])
        levels = frame.first_cells(position).tolist()
        are_folds = all(_FOLD.fullmatch(str(v)) or (is_named and re.search(r"\d", str(v))) for v in levels)
        if are_folds and frame.codes(position).count > 1:
            return position
    return None


def training_doubts(frame: Frame, positions: Sequence[int]) -> dict[int, Doubt]:
    """For each column that tells training rows from held-out ones."""
    doubts = {}
    for position in positions:
        name, parts = frame.names[position], words(frame.names[position])
        is_flag = parts[:1] in (["is"], ["in"]) and len(parts) > 1 and _TRAINING.fullmatch(parts[1])
        if not is_flag and frame.numeric[position]:
            continue
        first = (str(cell).strip() for cell in frame.first_cells(position))
        if not is_flag and not all(
            _TRAINING.fullmatch(level) or _HELD_OUT.fullmatch(level) for level in first
        ):
            continue
        levels = [str(level) for level in frame.codes(position).levels[:8].tolist()]
        held = [v for v in levels if (cells.score(v) == 0 if is_flag else not _TRAINING.fullmatch(v))]
        if 0 < len(held) < len(levels) < 8:
            doubts[position] = training_doubt(name, levels, held)
    return doubts


def training_doubt(name: Hashable, levels: list[str], held: list[str]) -> Doubt:
    readings = [
        Reading(f"To use only the rows marked {v!r}", {"where": f"{name}={v}"}) for v in held if v != "None"
    ]
    everything = Reading("If nothing was fitted to any of them", {"where": f"{name}={','.join(levels)}"})
    text = (
        f"Column {name!r} seems to mark some rows as training rows, on which a model's score is no evidence."
    )
    return Doubt(text, [*readings, everything], grave=True)


def rows_where(frame: Frame, where: str | Sequence[str] | None) -> tuple[Frame, Array | None, list[int]]:
    """The rows that meet conditions such as 'split=test', their positions, and the columns that were tested."""
    if not where:
        return frame, None, []
    keep, tested, conditions = np.ones(frame.height, bool), [], [where] if isinstance(where, str) else where
    for condition in conditions:
        name, _, values = (part.strip() for part in str(condition).partition("="))
        if not values:
            raise InputError(
                f"A condition names a column and its values, as in {spelled(where='split=test')}."
            )
        tested.append(position_of(name, frame.names, "--where (where=)"))
        codes = frame.codes(tested[-1])
        levels = [str(level) for level in codes.levels.tolist()]
        wanted = [values] if values in levels else values.split(",")
        keep &= np.isin(
            codes.codes, [position_of(value.strip(), levels, "--where", "value") for value in wanted]
        )
    if not keep.any():
        raise InputError(f"No row has {' and '.join(conditions)}.")
    taken = TakenFrame(frame, rows := np.flatnonzero(keep))
    caveat = f"Used the {len(rows):,} of {frame.height:,} rows where {' and '.join(conditions)}."
    taken.source = replace(taken.source, caveats=(*taken.source.caveats, caveat))
    return taken, rows, tested
