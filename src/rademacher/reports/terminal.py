"""A report as plain text."""

import textwrap

from rich.cells import cell_len, set_cell_size

from rademacher.reports.document import Report, Table
from rademacher.wording import inert

DEFAULT_WIDTH = 100
_GAP = "  "
_NARROWEST_COLUMN = 12


def to_text(report: Report, width: int = DEFAULT_WIDTH) -> str:
    sections = [[line for sentence in report.verdict for line in _wrap(sentence, width)]]
    sections += [
        _table_lines(table, width) for table in report.tables if table.rows and table.screen_rows != 0
    ]
    if report.assumptions:
        sections.append([line for item in report.assumptions for line in _wrap(item, width, bullet="- ")])
        sections[-1].insert(0, "Assumed:")
    if report.has_more:
        sections.append(["--details, or result.details(), shows more."])
    return "\n\n".join("\n".join(map(inert, lines)) for lines in sections)  # a break may fall before a ::


def _wrap(text: str, width: int, bullet: str = "") -> list[str]:
    indent = " " * len(bullet)
    return textwrap.wrap(
        inert(text), width, initial_indent=bullet, subsequent_indent=indent, break_on_hyphens=False
    )


def _table_lines(table: Table, width: int) -> list[str]:
    shown = table.rows[: table.screen_rows]
    cells = [[inert(cell) for cell in row] for row in (table.header, *shown)]
    widths = [max(map(cell_len, column)) for column in zip(*cells, strict=True)]
    # Only the widest column of text gives way; numbers are never cut.
    text_columns = [index for index, side in enumerate(table.align) if side == "l"]
    if text_columns:
        widest = max(text_columns, key=widths.__getitem__)
        room = width - sum(widths) - len(_GAP) * (len(widths) - 1) + widths[widest]
        widths[widest] = min(widths[widest], max(room, _NARROWEST_COLUMN))
    lines = _wrap(table.title, width)
    for row in cells:
        pieces = [_pieces(cell, size) for cell, size in zip(row, widths, strict=True)]
        for depth in range(max(map(len, pieces))):
            parts = [cell[depth] if depth < len(cell) else "" for cell in pieces]
            lines.append(_GAP.join(map(_pad, parts, widths, table.align)).rstrip())
    if len(shown) < len(table.rows):
        lines.append(f"... and {len(table.rows) - len(shown):,} more")
    return lines


def _pieces(cell: str, size: int) -> list[str]:
    """A cell's lines: words wrap, and a long name loses its middle, since names often differ at the end."""
    if cell_len(cell) <= size:
        return [cell]
    if " " in cell:
        return textwrap.wrap(cell, size)
    tail = set_cell_size(cell[::-1], (size - 3) // 2)[::-1]
    return [set_cell_size(cell, size - 3 - cell_len(tail)) + "..." + tail]


def _pad(text: str, size: int, side: str) -> str:
    padding = " " * (size - cell_len(text))
    return text + padding if side == "l" else padding + text
