"""Finding the column names among titles, notes and units."""

import math
import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import pairwise

from rademacher.data import cells
from rademacher.data.names import pattern
from rademacher.errors import InputError
from rademacher.layout.naming import is_known, names_a_score

ROWS_EXAMINED = 200
_COLUMNS_EXAMINED = 64
_UNIT = re.compile(r"|-+|%|\(.*\)|\[.*\]|[$€£]|ms|s|sec|bps?|pct|usd|eur|points|percent")
_RULE = re.compile(r":?[-=+]{3,}:?|```.*|sep=.?")
_PLAIN_VERDICTS = {"yes", "no", *cells.TRUTHS}
_UNUSUAL, _RARE = 0.2, 0.05  # shares of the scores
_MOST_DECIMALS = 6  # counted; nobody names a column with more digits than this
Row = Sequence[str]


@dataclass(frozen=True)
class Header:
    names: Sequence[str] | range  # positions, if the table has no names
    first_data_row: int  # an index into the rows examined
    notes: tuple[str, ...] = ()


def find_header(rows: Sequence[Row], numbers: Sequence[int], name: str, header_row: int | None) -> Header:
    """`rows` are the first rows of a file, and `numbers` what the user would call them."""
    rows = [[cell.strip() for cell in row] for row in rows]
    live = [k for k, row in enumerate(rows) if any(row) and not all(not c or _RULE.fullmatch(c) for c in row)]
    if not live:
        raise InputError(f"{name} is empty.")
    lower = [rows[k] for k in live[len(live) // 2 :]]
    width = Counter(map(len, lower)).most_common(1)[0][0]
    if header_row is None:
        top = _detected(rows, live, width, name, numbers)
    elif header_row == 0:
        top = None
    elif (top := next((k for k in live if numbers[k] >= header_row), None)) is None:
        raise InputError(f"{name} has no row {header_row} to take the column names from.")
    if top is None:
        return Header(range(width), live[0], ("The table has no header, so columns are numbered from 0.",))
    below = [k for k in live if k > top]
    has_units = len(below) > 1 and _holds_units(rows[below[0]], rows[below[1]])
    names = _names(rows, live, top, [rows[k] for k in below[has_units:]])
    return Header(names, below[0] + 1 if has_units else top + 1)


def _detected(
    rows: Sequence[Row], live: list[int], width: int, name: str, numbers: Sequence[int]
) -> int | None:
    """The row of names, or None if the data start at once."""
    lower = [rows[k] for k in live[len(live) // 2 :]]
    numeric = [
        k for k in range(min(width, _COLUMNS_EXAMINED)) if _mostly_numbers([_at(row, k) for row in lower])
    ]
    start = next((k for k in live if _is_data(rows, k, numeric, width)), None)
    above = [k for k in live if start is None or k < start]
    most = max(map(_filled, lower))
    if start is None:
        return next(
            k for k in live if _filled(rows[k]) >= min(most, max(_filled(rows[j]) for j in live) - 1, 3)
        )
    headings = [k for k in above if _could_be_names(rows[k], most) and not _holds_units(rows[k], rows[start])]
    if headings and start - 1 in headings:
        return _best_heading(rows, headings)
    body = [rows[k] for k in live if k > start]
    verdict = _are_names(rows[start], body, numeric) if body else None
    if headings and (not verdict or max(_filled(rows[k]) for k in headings) >= most > 2):
        return _best_heading(rows, headings)
    if verdict:
        return start
    if above and not all(rows[k][0].startswith("#") for k in above):
        return above[-1]  # names for some columns only: reading the rows below will say so
    if verdict is None:
        raise InputError(
            f"Row {numbers[start]} of {name} ({', '.join(rows[start][:4])[:60]}) could be column names or scores. "
            f"Pass --header-row {numbers[start]} if it has the names, or --header-row 0 if there are none "
            "(header_row= in Python)."
        )
    return None


def _best_heading(rows: Sequence[Row], headings: list[int]) -> int:
    """The last of the most varied rows. Of rows that touch it is the first: the others hold words for scores."""
    best = max(_variety(rows[k]) for k in headings)
    fullest = [k for k in headings if _variety(rows[k]) >= best - (not rows[k][0])]
    return max(
        k
        for k in fullest
        if k - 1 not in fullest or _variety(rows[k]) > _variety(rows[k - 1]) or rows[k - 1][0].endswith(":")
    )


def _at(row: Row, position: int) -> str:
    return row[position] if position < len(row) else ""


def _filled(row: Row) -> int:
    return sum(map(bool, row))


def _variety(row: Row) -> int:
    return len({cell for cell in row if cell.lower() not in cells.BLANKS})


@lru_cache(maxsize=1024)
def _value(cell: str) -> float | None:
    """The number in a cell, however it is written."""
    value = cells.score(cell, ".")
    value = cells.score(cell, ",") if value is None else value
    return value if value == value else None


def _mostly_numbers(column: list[str]) -> bool:
    return 2 * sum(_value(cell) is not None for cell in column) > _filled(column)


def _is_data(rows: Sequence[Row], index: int, numeric: list[int], width: int) -> bool:
    row = rows[index]
    present = [cell for k in numeric if (cell := _at(row, k))]
    n_numbers = sum(_value(cell) is not None for cell in present)
    n_missing = sum(value is not None and math.isnan(value) for value in map(cells.score, present))
    if (
        not n_numbers
        or 2 * (n_numbers + n_missing) <= len(present)
        or row[0].endswith(":")
        or row[0].startswith("# ")
    ):
        return False
    is_last_of_its_block = index + 1 < len(rows) and not any(rows[index + 1])
    is_detail = _filled(row) <= 2 and (width > 3 or is_last_of_its_block)  # such as "Rows, 500"
    return not (is_detail and any(_is_all_words(later, numeric) for later in rows[index + 1 : index + 20]))


def _is_all_words(row: Row, numeric: list[int]) -> bool:
    return all(cells.score(_at(row, k)) is None and _value(_at(row, k)) is None for k in numeric[-2:])


def _could_be_names(row: Row, most_filled: int) -> bool:
    return _filled(row) >= most_filled - 1 and (_filled(row) > 1 or most_filled == 1 or not row[0])


def _holds_units(row: Row, data: Row) -> bool:
    """Units, as in ",%,%". A data row without scores still has its id."""
    if any(_value(cell) is not None for cell in row[:_COLUMNS_EXAMINED]):
        return False
    units = [cell for cell in row if cell]
    if len(set(units)) == len(units) and not any(map(_UNIT.fullmatch, units)):
        return False
    return (not row[0] and bool(data[0]) and len(set(units)) < 3) or all(
        _UNIT.fullmatch(cell.lower()) for cell in units
    )


def _are_names(row: Row, body: list[Row], numeric: list[int]) -> bool | None:
    """Whether a row of mostly numbers names the columns, as learning rates do. None if it cannot be told."""
    if any(cells.score(_at(row, k)) is None and _value(_at(row, k)) is None for k in numeric):
        return True
    texts = [k for k in range(min(len(row), _COLUMNS_EXAMINED)) if k not in numeric]
    if (not row[0] and body[0][0]) or any(
        row[k] and is_known(row[k]) and all(row[k] != _at(r, k) for r in body) for k in texts
    ):
        return True
    own = [value for k in numeric if (value := _value(_at(row, k))) is not None]
    others = [value for other in body for k in numeric if (value := _value(_at(other, k))) is not None]
    if not others or len({_at(row, k) for k in numeric}) < len(numeric):
        return False
    below = [_at(other, k) for other in body for k in numeric if _value(_at(other, k)) is not None]
    if verdicts := [cell.lower() for k in numeric if _is_verdict(cell := _at(row, k))]:
        return _are_verdicts_names(verdicts, {cell.lower() for cell in set(below) if _is_verdict(cell)})
    if 0 in texts and any(pattern(row[0]) == pattern(other[0]) for other in body):
        return False
    is_count = len(own) > 1 and own[0] in (0, 1) and all(b - a == 1 for a, b in pairwise(own))
    if is_count and (len(own) > 2 or not set(own) <= set(others)):
        return True
    if (min(others) >= 0 and max(others) <= 1 < max(own)) or (
        set(others) <= {0, 1} and not set(own) <= {0, 1}
    ):
        return True
    filled = [cell for k in numeric if _value(cell := _at(row, k)) is not None]
    if set(others) <= {0, 1} and not is_count:
        return False
    if any(
        len(re.sub(r"\D", "", cell.lower().partition("e")[0]).lstrip("0")) > _MOST_DECIMALS for cell in filled
    ):
        return False
    shares = _shares_alike(filled, own, below, others)
    n_odd = sum(share < _UNUSUAL for share in shares)
    if 2 * n_odd > len(own) > 1 and min(shares) < _RARE:
        return True
    is_mixed = len(own) > 3 and own not in (sorted(own), sorted(own)[::-1])
    is_precise = all(_decimals(cell) >= 4 for cell in filled)
    return False if (is_mixed or is_precise) and 3 * n_odd < len(own) else None


def _is_verdict(cell: str) -> bool:
    return _value(cell) is not None and not any(map(str.isdigit, cell))


def _are_verdicts_names(verdicts: list[str], below: set[str]) -> bool | None:
    """A word such as correct names its column, unless the scores below are such words too."""
    if not below:
        return True
    if not all(names_a_score(word) for word in verdicts):
        return False
    return True if below <= _PLAIN_VERDICTS or not any(map(str.isascii, below)) else None


def _shares_alike(row: list[str], own: list[float], below: list[str], others: list[float]) -> list[float]:
    """For each cell, the share of the scores below with as many decimals; 0 if it lies far from them all."""
    decimals, low, high = Counter(map(_decimals, below)), min(others), max(others)
    return [
        decimals[_decimals(cell)] / len(below) if 2 * low - high <= value <= 2 * high - low else 0.0
        for cell, value in zip(row, own, strict=True)
    ]


def _decimals(cell: str) -> int:
    match = re.search(r"[.,](\d*)", cell)
    return min(len(match[1]), _MOST_DECIMALS + 1) if match else 0


def _names(rows: Sequence[Row], live: list[int], top: int, body: list[Row]) -> list[str]:
    names = list(rows[top])
    names[0] = names[0].removeprefix("# ") if len(names) > 1 else names[0]
    if body and body[0][-1] and {len(row) for row in body} == {len(names) + 1} and len(names) > 1:
        first = [row[0] for row in body]
        is_counter = first == [str(k + 1) for k in range(len(first))]
        if (
            names[0]
            and not is_known(names[0])
            and (is_counter or all(_value(cell) is None for cell in first))
        ):
            return ["", *names]  # R leaves out the name of its row names
    if top - 1 in live and len(set(filter(None, names))) < _filled(names):
        return _under_headings(rows[top - 1], names)
    return names


def _under_headings(headings: Row, names: list[str]) -> list[str]:
    """Names that repeat, each told apart by the merged cell above it."""
    joined, heading, counts = [], "", Counter(names)
    for position, name in enumerate(names):
        heading = _at(headings, position) or heading
        joined.append(f"{heading} {name}".strip() if counts[name] > 1 else name)
    return joined
