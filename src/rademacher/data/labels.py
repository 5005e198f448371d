"""Class labels: their codes, their spellings, and which is the positive one."""

import re
import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from rademacher.arrays import Array, Booleans, Integers
from rademacher.data import cells
from rademacher.data.column import Column, as_column
from rademacher.data.names import quoted
from rademacher.errors import InputError

_YES_AND_NO = ("1 0", "1 -1", "yes no", "y n", "t f", "positive negative", "pos neg")
_FEW_LABELS = 4  # among more than this, 'a' and 'A' may well be two letters of an alphabet
_MANY_LABELS = 200  # and among more than this, 'Apple' and 'apple' two words of a vocabulary


@dataclass(frozen=True, eq=False)
class CodedLabels:
    """Row i has the label `classes[codes[i]]`. Of two classes, the second counts as +1."""

    classes: tuple[Any, ...]  # Python values, sorted
    codes: Integers

    def take(self, rows: Array) -> "CodedLabels":
        return CodedLabels(self.classes, self.codes[rows])


def as_labels(y: Any, n: int) -> CodedLabels:
    """Check that `y` has one label for each of `n` rows. A label is any hashable value."""
    if isinstance(y, CodedLabels):
        return y
    column = as_column(y, "y")
    column.refuse_other_length(n)
    column = _coded(column)
    labels = CodedLabels(column.levels or (), column.values.astype(np.int64))
    _refuse_respellings(labels.classes, repr(column.name))
    # Predictions must equal y, stray spaces and all.
    if isinstance(labels.classes[0], str) and not isinstance(y, Column):
        rows = np.empty(len(labels.classes), np.int64)
        rows[labels.codes] = np.arange(n)
        return CodedLabels(tuple(np.asarray(y, object).reshape(-1)[rows]), labels.codes)
    return labels


def _coded(column: Column) -> Column:
    """With the labels that occur as its levels."""
    column.refuse_missing()
    if column.levels is None:
        return column.categorical()
    used = Column(column.name, column.values).categorical()
    return Column(column.name, used.values, tuple(column.levels[code] for code in used.levels or ()))


def shared_labels(columns: Sequence[Column]) -> tuple[list[str], list[Array]]:
    """The labels of all the columns, and each column as positions among them. 1, 1.0 and True are one."""
    code_of: dict[str, int] = {}
    coded = []
    for column in columns:
        labels = _coded(column)
        codes = [code_of.setdefault(spelling(level), len(code_of)) for level in labels.levels or ()]
        coded.append(np.array(codes, np.int32)[labels.values])
    _refuse_respellings(list(code_of), quoted([column.name for column in columns]))
    return list(code_of), coded


def spelling(label: Any) -> str:
    text = str(label).strip()
    text = {"true": "1", "false": "0"}.get(text.lower(), text)
    return text if cells.number(text) is None else text.removesuffix(".0")


def _refuse_respellings(labels: Sequence[Any], place: str) -> None:
    """'Yes' beside 'yes' is more likely a slip than another label."""
    seen: dict[str, str] = {}
    for label in labels if len(labels) <= _MANY_LABELS else ():
        if isinstance(label, str) and (len(label) > 1 or len(labels) <= _FEW_LABELS):
            first = seen.setdefault(unicodedata.normalize("NFKC", label).casefold().rstrip("."), label)
            if first != label:
                raise InputError(
                    f"The labels {first!a} and {label!a} in {place} look like one label. "
                    "Spell them alike, or rename one if they differ."
                )


def refuse_foreign_predictions(labels: list[str], truth: Array, guess: Array, remedy: str) -> None:
    """Scores, or labels in another code, would count as errors. A rare class or an abstention may."""
    is_true, is_guessed = (np.bincount(codes, minlength=len(labels)) > 0 for codes in (truth, guess))
    foreign = [labels[code] for code in np.flatnonzero(~is_true)]
    fractions = [label for label in labels if re.fullmatch(r"-?\d*\.\d+", label)]
    scored = bool(fractions) and set(fractions) <= set(foreign)
    recoded = len(labels) == 3 and is_true.sum() == is_guessed.sum() == 2  # as with ±1 against 0 and 1
    if recoded and not scored:
        codings = [quoted([labels[code] for code in np.flatnonzero(used)]) for used in (is_true, is_guessed)]
        raise InputError(
            f"The true labels are {codings[0]}, and the predictions are {codings[1]}. Give predicted "
            "labels spelled as the true ones are."
        )
    if scored or (len(labels) > 2 and np.mean(is_true[guess]) < 0.5):
        raise InputError(
            f"The predictions hold {(fractions if scored else foreign)[0]!r:.40}, which is not among the true "
            f"labels. Give predicted labels, not scores, spelled as the true ones are; or {remedy}."
        )


def positive_code(labels: Sequence[str], positive: Any) -> int | None:
    """The position of the positive label, -1 if no row has it, or None if nothing says which it is."""
    if positive is not None:
        if spelling(positive) not in labels:
            raise InputError(
                f"positive is {positive!r}, and the labels are {quoted(labels)}. Name one of them."
            )
        return labels.index(spelling(positive))
    lowered = [label.lower() for label in labels]
    for yes, no in map(str.split, _YES_AND_NO):
        if set(lowered) <= {yes, no}:
            return lowered.index(yes) if yes in lowered else -1
    return None


def is_positive(column: Column, positive: Any) -> tuple[Booleans, list[str]]:
    """Which rows are positive, and a note if the others have several labels."""
    labels, (codes,) = shared_labels([column])
    code = positive_code(labels, positive)
    if code is None:
        swapped = " The scores come first and the labels second." if len(labels) > 2 else ""
        raise InputError(
            f"{column.name} holds the labels {quoted(labels)}. Name the positive one with positive "
            f"(--positive), or give 0 and 1.{swapped}"
        )
    others = labels[:code] + labels[code + 1 :]
    return codes == code, [f"All these labels count as negative: {quoted(others)}."] * (len(labels) > 2)
