"""Columns that say how each example went: scores, yes-or-no labels and bounded losses."""

import unicodedata
from collections.abc import Sequence
from typing import Any

import numpy as np

from rademacher.arrays import Array, Booleans, Floats
from rademacher.errors import InputError
from rademacher.inputs.attributes import Attribute
from rademacher.inputs.options import Range
from rademacher.inputs.tabular.names import quoted

_YES_AND_NO = (
    ("1", "0"),
    ("1", "-1"),
    ("yes", "no"),
    ("y", "n"),
    ("t", "f"),
    ("positive", "negative"),
    ("pos", "neg"),
)
_FEW_LABELS = 4  # among more than this, 'a' and 'A' may well be two letters of an alphabet


def numbers_in(column: Attribute) -> Array:
    """Finite numbers, in the column's own type."""
    _refuse_missing(column)
    values = column.values
    if column.levels is not None:
        for code, level in enumerate(column.levels):
            if not _reads_as_number(level):
                raise _bad_cell(
                    column, values == code, f"{level!r:.60}, which is not a number,", "Correct it"
                )
        levels = np.array([float(level) for level in column.levels])
        values = levels.astype(np.int8 if isinstance(column.levels[0], bool) else np.float64)[values]
    if values.dtype.kind not in "iuf":
        raise InputError(f"{column.name} must hold numbers, not dates or times.")
    if not np.isfinite(values).all():
        raise _bad_cell(column, ~np.isfinite(values), "an infinite value", "Clip it to a fixed limit")
    return values


def bounded_losses(column: Attribute, loss_range: Range | None) -> Floats:
    """Losses inside the declared range, or inside [0, 1] if none is declared."""
    losses = numbers_in(column).astype(np.float64)
    low, high = loss_range or (0, 1)
    if (outside := (losses < low) | (losses > high)).any():
        raise _bad_cell(
            column,
            outside,
            f"{losses[outside][0]:g}, outside the range {low:g} to {high:g},",
            "Give the limits that no loss can pass as loss_range (--range), and clip a loss that has none",
        )
    return losses


def coded_labels(columns: Sequence[Attribute]) -> tuple[list[str], list[Array]]:
    """The labels of all the columns, and each column as positions among them. 1, 1.0 and True are one."""
    code_of: dict[str, int] = {}
    coded = []
    for column in columns:
        _refuse_missing(column)
        column = _label_levels(column)
        codes = [code_of.setdefault(_spelling(level), len(code_of)) for level in column.levels or ()]
        coded.append(np.array(codes, np.int32)[column.values])
    refuse_respellings(list(code_of), " and ".join(repr(column.name) for column in columns))
    return list(code_of), coded


def refuse_respellings(labels: Sequence[Any], place: str) -> None:
    """'Yes' beside 'yes' is more likely a slip than another label."""
    seen: dict[str, str] = {}
    for label in labels:
        if isinstance(label, str) and (len(label) > 1 or len(labels) <= _FEW_LABELS):
            first = seen.setdefault(unicodedata.normalize("NFKC", label).casefold().rstrip("."), label)
            if first != label:
                raise InputError(
                    f"The labels {first!a} and {label!a} in {place} look like one label. "
                    "Spell them alike, or rename one if they differ."
                )


def positive_code(labels: Sequence[str], positive: Any) -> int | None:
    """The position of the positive label, -1 if no row has it, or None if nothing says which it is."""
    if positive is not None:
        if _spelling(positive) not in labels:
            raise InputError(
                f"positive is {positive!r}, and the labels are {quoted(labels)}. Name one of them."
            )
        return labels.index(_spelling(positive))
    lowered = [label.lower() for label in labels]
    for yes, no in _YES_AND_NO:
        if set(lowered) <= {yes, no}:
            return lowered.index(yes) if yes in lowered else -1
    return None


def is_positive(column: Attribute, positive: Any) -> tuple[Booleans, list[str]]:
    """Which rows are positive, and a note if the others have several labels."""
    labels, (codes,) = coded_labels([column])
    code = positive_code(labels, positive)
    if code is None:
        swapped = " The scores come first and the labels second." if len(labels) > 2 else ""
        raise InputError(
            f"{column.name} holds the labels {quoted(labels)}. Name the positive one with positive "
            f"(--positive), or give 0 and 1.{swapped}"
        )
    others = labels[:code] + labels[code + 1 :]
    return codes == code, [f"All these labels count as negative: {quoted(others)}."] * (len(labels) > 2)


def _label_levels(column: Attribute) -> Attribute:
    """Only the labels that occur. Two numbers, the usual case, need no sort."""
    values = column.values
    low, high = values.min(), values.max()
    if ((is_high := values == high) | (values == low)).all():
        pair = (
            (low.item(), high.item()) if column.levels is None else (column.levels[low], column.levels[high])
        )
        return Attribute(column.name, is_high.view(np.int8), pair)
    return column.categorical()


def _spelling(label: Any) -> str:
    text = str(label).strip()
    text = {"true": "1", "false": "0"}.get(text.lower(), text)
    return text.removesuffix(".0") if _reads_as_number(text) else text


def _reads_as_number(value: Any) -> bool:
    try:
        float(value)
    except (TypeError, ValueError):
        return False
    return True


def _refuse_missing(column: Attribute) -> None:
    if not len(column):
        raise InputError(f"{column.name} is empty. Give one value for each example.")
    if (missing := column.missing()).any():
        raise _bad_cell(column, missing, "a missing value", "Fill it in or drop that row")


def _bad_cell(column: Attribute, bad: Booleans, problem: str, remedy: str) -> InputError:
    return InputError(f"{column.name} has {problem} in row {np.argmax(bad)} (counting from 0). {remedy}.")
