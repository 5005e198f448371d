"""What the text of a cell means as a number."""

import math
import re
import unicodedata
from collections.abc import Iterable
from numbers import Number
from typing import Any

import numpy as np

from rademacher.arrays import Array, Booleans, Floats

BLANKS = frozenset(
    {"", "-", "--", "–", "—", ".", "?", "na", "n/a", "n.a.", "<na>", "nan", "nat", "null", "none", "missing"}
    | {"#n/a", "#nv", "#div/0!", "#value!", "#ref!", "#num!", "#name?", "#null!"}
)
ERRORS = frozenset({"err", "error", "errored", "timeout", "timed out", "skipped"})
TRUTHS = {"true": 1.0, "false": 0.0, "wahr": 1.0, "falsch": 0.0, "vrai": 1.0, "faux": 0.0}
_PASSES = ["pass", "passed", "correct", "right", "success", "resolved", "solved", "richtig", *"✓✔✅"]
_FAILS = ["fail", "failed", "incorrect", "wrong", "failure", "unresolved", "unsolved", *"✗✘❌"]
_VERDICTS = (
    TRUTHS
    | dict.fromkeys(["yes", "ja", "oui", "sí", *_PASSES], 1.0)
    | dict.fromkeys(["no", "nein", "non", *_FAILS], 0.0)
)
# A letter counts only if its whole column keeps to one alphabet: F is also a sex and a grade.
_ALPHABETS = (
    {"y": 1.0, "n": 0.0},
    {"t": 1.0, "f": 0.0},
    {"p": 1.0, "f": 0.0},
    {"c": 1.0, "p": 0.5, "i": 0.0},
    {"win": 1.0, "tie": 0.5, "draw": 0.5, "loss": 0.0, "lose": 0.0},
)

_LONGEST_NUMBER = 64  # characters
_DRESSED = re.compile(
    r"(?P<open>\()?(?P<sign>[-+])?\s*[$€£¥]?\s*(?P<inner_sign>-)?(?P<digits>[.,]?\d[\d.,' ]*?)"
    r"(?P<exponent>e[-+]?\d+)?\s*(?P<percent>%)?\s*[$€£¥]?(?(open)\)|(?P<trailing_sign>-)?)"
)
_WRITTEN_WITH = {
    ".": re.compile(r"(\d*|[1-9]\d{0,2}([,' ]\d{3})+)(\.\d*)?"),
    ",": re.compile(r"(\d*|[1-9]\d{0,2}([.' ]\d{3})+)(,\d*)?"),
}
_COMPOSITE = re.compile(r"-?[\d.,]+%? ?((±|\+/?-|/) ?[\d.,]{1,7}%?|\([\d.,]+\))")
_PLAIN_SIGNS = str.maketrans({"−": "-", "–": "-", "’": "'", "\ufe0f": None})


def is_blank(cell: Any) -> bool:
    """Whether a cell holds nothing at all."""
    return cell is None or type(cell).__name__ == "NAType" or cell == "" or cell != cell


def looks_numeric(cell: Any) -> bool:
    """Whether a cell is meant as a number, even if it cannot be read as one: 1,234 or 3/5 or 68.4 ± 7.1."""
    return is_number_with_some_mark(cell) or bool(_COMPOSITE.fullmatch(str(cell)))


def number(cell: Any, decimal: str | None = None) -> float | None:
    """The cell as a number: NaN if it marks a missing value, None if it is something else."""
    if not isinstance(cell, str):
        if isinstance(cell, Number | np.bool_) and not isinstance(cell, complex | np.timedelta64):
            return float(cell)  # type: ignore[arg-type]
        return math.nan if cell is None else None
    if "_" not in cell and not (decimal == "," and "." in cell):
        try:
            return float(cell)
        except ValueError:
            pass
    text = _plain(cell)
    if text in BLANKS:
        return math.nan
    match = _DRESSED.fullmatch(text)
    marks = _possible_marks(match["digits"], decimal) if match else []
    if not match or not marks:
        return None
    digits = "".join(c for c in match["digits"] if c.isdigit() or c == marks[0]).replace(",", ".")
    value = float(digits + (match["exponent"] or ("e-2" if match["percent"] else "")))
    if match["exponent"] and match["percent"]:
        value /= 100
    is_negative = match["open"] or "-" in (match["sign"], match["inner_sign"], match["trailing_sign"])
    return -value if is_negative else value


def score(cell: Any, decimal: str | None = None) -> float | None:
    """As `number`, and also verdicts such as pass and fail. A run that errored has a missing score."""
    value = number(cell, decimal)
    if value is None and isinstance(cell, str):
        word = _plain(cell)
        return math.nan if word in ERRORS else _VERDICTS.get(word)
    return value


def is_verdict(cell: Any) -> bool:
    """Whether a word says by itself which way is better, as pass and fail do, and yes and no do not."""
    return _plain(str(cell)) in (*_PASSES, *_FAILS, *ERRORS)


def as_scores(levels: list[Any], decimal: str | None) -> tuple[Floats, Booleans]:
    """The scores that the distinct cells of a column stand for, and which cells stand for none."""
    values = [score(level, decimal) for level in levels]
    if None in values and len(levels) <= len(BLANKS):
        words = [str(level).lower() for level in levels]
        filled = {word for word, value in zip(words, values, strict=True) if value is None or value == value}
        for letters in _ALPHABETS:
            if filled <= letters.keys():
                values = [letters.get(word, math.nan) for word in words]
                break
    return np.array(values, dtype=float), np.array([value is None for value in values], dtype=bool)


def plain_numbers(column: list[Any], decimal: str | None) -> Floats | None:
    """The usual column, all plain numbers, at a fraction of the cost; None for any other."""
    try:
        text = "" if set(map(type, column)) <= {int, float} else "".join(column)
        return None if "_" in text or (decimal == "," and "." in text) else np.array(column, dtype=float)
    except (TypeError, ValueError):
        return None


def numbers_or_nan(column: Array, decimal: str | None) -> Floats:
    if column.dtype.kind in "biuf":
        return column.astype(float)
    plain = plain_numbers(column.tolist(), decimal)
    return (
        np.array([score(cell, decimal) for cell in column.tolist()], dtype=float) if plain is None else plain
    )


def decimal_mark(cells: Iterable[Any]) -> str | None:
    """The decimal mark that these cells use, or None if they show none or both."""
    marked = (cell for cell in cells if isinstance(cell, str) and ("," in cell or "." in cell))
    matches = (_DRESSED.fullmatch(_plain(cell)) for cell in marked)
    readings = [_readings(match["digits"]) for match in matches if match]
    shown = {marks[0] for marks in readings if len(marks) == 1}
    return shown.pop() if len(shown) == 1 else None


def is_number_with_some_mark(cell: Any) -> bool:
    """Whether a point or a comma as the decimal mark would make this a number, as with 1,234."""
    return number(cell, ".") is not None or number(cell, ",") is not None


def _plain(text: str) -> str:
    if len(text := text.strip()) > _LONGEST_NUMBER:
        return "text"
    if not text.isascii():
        text = unicodedata.normalize("NFKC", text).translate(_PLAIN_SIGNS)
    return text.strip().lower().removeprefix("'")


def _readings(digits: str) -> list[str]:
    return [mark for mark, pattern in _WRITTEN_WITH.items() if pattern.fullmatch(digits)]


def _possible_marks(digits: str, decimal: str | None) -> list[str]:
    marks = _readings(digits)
    if decimal is not None:
        return [decimal] if decimal in marks else []
    return [] if len(marks) == 2 and "," in digits else marks
