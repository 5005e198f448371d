"""The rows below a header as a `Frame`, without the blank rows and remarks among them."""

import re
from collections.abc import Hashable, Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from rademacher.data import cells
from rademacher.data.frame import ArrayFrame, Frame, Source
from rademacher.errors import InputError

FILLER_STARTS = ("#", "---", ":--", "===", "```")
_RULE = re.compile(r":?[-=+]{3,}:?|```")
_FOOTNOTE = re.compile(r"(?i)(source|notes?|generated|exported|created|printed)\b.*[ :]|\(?\d+ rows\b|\*+ ")


def filler_rows(suspects: Mapping[int, Sequence[Any]], height: int, names: Sequence[Hashable]) -> list[int]:
    """Which of these rows are no data: blank rows, comments, rules, repeated headers and footnotes."""
    texts = {k: ["" if cell is None else str(cell).strip() for cell in row] for k, row in suspects.items()}
    heading = [str(name) for name in names]
    filler = {k for k, row in texts.items() if _is_filler(row, heading)}
    end = height
    while end - 1 in filler or (end - 1 in texts and len(names) > 1 and _is_lone_text(texts[end - 1])):
        end -= 1
    is_below_table = False
    for k in range(end, height):
        is_below_table = is_below_table or k in filler or bool(_FOOTNOTE.match(texts[k][0]))
        if is_below_table:
            filler.add(k)
    return sorted(filler)


def _is_filler(row: list[str], heading: list[str]) -> bool:
    if all(not cell or _RULE.fullmatch(cell) for cell in row):
        return True
    if row == heading:
        return not all(cells.score(cell) is not None for cell in row)
    is_comment = row[0].startswith("#") and row[0].lower() not in cells.BLANKS and not row[0][1:2].isdigit()
    return is_comment and all(not cell or cells.score(cell) is None for cell in row[1:])


def _is_lone_text(row: list[str]) -> bool:
    return not any(row[1:]) and cells.number(row[0]) is None


def tidy_rows(rows: list[Any], names: Sequence[Hashable], source: Source) -> tuple[list[Any], Source]:
    """The data rows, each as long as `names`. `source.numbers` has a number for each row."""
    width, first_name = len(names), str(names[0])
    suspects = {
        k: row
        for k, row in enumerate(rows)
        if len(row) != width
        or not str(row[-1] or "").strip()
        or (start := str(row[0] or "").strip()) == first_name
        or start.startswith(FILLER_STARTS)
    }
    filler = set(filler_rows(suspects, len(rows), names))
    for k, row in suspects.items():
        if k not in filler and len(row) != width:
            _refuse_extra_cells(row, width, source.where(k))
            rows[k] = [*row[:width], *[""] * (width - len(row))]
    if not filler:
        return rows, source
    empty = [
        k for k in filler if max(1, len(rows[k])) == width and all(cell in ("", None) for cell in rows[k])
    ]
    kept = [k for k in range(len(rows)) if k not in filler]
    return [rows[k] for k in kept], without_rows(source, len(rows), sorted(filler), empty)


def without_rows(source: Source, height: int, filler: list[int], empty: list[int]) -> Source:
    """`empty` are the filler rows that have all their cells, with nothing in them."""
    numbers, empty = np.asarray(source.numbers)[:height], sorted(empty)
    after = np.subtract(empty, np.searchsorted(filler, empty)).astype(int).tolist()
    return replace(
        source,
        numbers=np.delete(numbers, filler),
        empty_rows=tuple(zip(after, numbers[empty].tolist(), strict=True)),
    )


def _refuse_extra_cells(row: Sequence[str], width: int, where: str) -> None:
    if any(str(cell).strip() for cell in row[width:]):
        raise InputError(
            f"There are {len(row):,} cells in {where}, but the header names {width:,}. Put quotes around any cell "
            "that holds the delimiter, such as a decimal comma, or pass --delimiter or --header-row."
        )


def grid_frame(rows: list[list[Any]], names: Sequence[Hashable], source: Source) -> Frame:
    rows, source = tidy_rows(rows, names, source)
    table = np.array(rows, dtype=object).reshape(len(rows), len(names))
    kept = [k for k, name in enumerate(names) if name != "" or any(str(cell).strip() for cell in table[:, k])]
    return ArrayFrame([names[k] for k in kept], [table[:, k] for k in kept], source)
