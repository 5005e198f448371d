"""Excel and OpenDocument workbooks."""

import re
import warnings
import zipfile
from typing import Any

import python_calamine

from rademacher.data import cells
from rademacher.data.frame import Frame, Source
from rademacher.data.names import position_of, quoted
from rademacher.errors import InputError
from rademacher.readers.files import ZIP, File, damaged, refuse_if_over_limit
from rademacher.readers.tables.grid import grid_frame
from rademacher.readers.tables.header import ROWS_EXAMINED, find_header
from rademacher.readers.tables.options import FileOptions

MAX_SHEET_CELLS = 50_000_000
_ALWAYS_OPENED, _CELLS_A_FILLED_ONE = 2_000_000, 20  # a larger sheet must not be nearly empty
_FILLED_CELL = re.compile(rb'<(?:\w+:)?c [^>]*?\br="([A-Z]+)(\d+)"[^>]*(?<!/)><(?!/)')


def read_workbook(file: File, reading: FileOptions) -> Frame:
    try:
        _refuse_if_huge(file)
        with file.open() as stream, warnings.catch_warnings(action="ignore", category=DeprecationWarning):
            book = python_calamine.CalamineWorkbook.from_filelike(stream)
            sheet, rows = _chosen_sheet(book, file.name, reading)
    except (python_calamine.CalamineError, zipfile.BadZipFile) as error:
        raise damaged(file.name, "a workbook", error) from None
    label = file.name if len(book.sheet_names) == 1 else f"{file.name}, sheet {sheet!r}"
    opening = rows[: ROWS_EXAMINED + (reading.header_row or 0)]
    texts = [list(map(str, row)) for row in opening]
    header = find_header(texts, range(1, len(opening) + 1), label, reading.header_row)
    numbers = range(header.first_data_row + 1, len(rows) + 1)
    source = Source(file=label, numbers=numbers, decimal=reading.decimal, notes=header.notes)
    return grid_frame(rows[header.first_data_row :], header.names, source)


def _refuse_if_huge(file: File) -> None:
    """A sheet is held as a full rectangle, so one stray cell far from the others can exhaust memory."""
    if file.read(0, len(ZIP)) != ZIP:
        return
    with file.open() as stream, zipfile.ZipFile(stream) as archive:
        refuse_if_over_limit(sum(member.file_size for member in archive.infolist()), file.name)
        for name in (name for name in archive.namelist() if name.startswith("xl/worksheets/")):
            count, last_row, last_column = 0, 0, b""
            with archive.open(name) as member:
                while part := member.read(2**22):  # a cell on the border of two parts may be missed
                    if found := _FILLED_CELL.findall(part):
                        count, last_row = count + len(found), max(last_row, int(found[-1][1]))
                        last_column = max(
                            last_column, *{cell[0] for cell in found}, key=lambda c: (len(c), c)
                        )
            size = last_row * sum((letter - 64) * 26**k for k, letter in enumerate(last_column[::-1]))
            if size > min(MAX_SHEET_CELLS, max(_ALWAYS_OPENED, _CELLS_A_FILLED_ONE * count)):
                raise InputError(
                    f"A sheet of {file.name} reaches cell {last_column.decode()}{last_row}, with {count:,} cells "
                    f"filled. Delete the stray ones, or save the table as CSV. The limit is {MAX_SHEET_CELLS:,} cells."
                )


def _chosen_sheet(book: Any, name: str, reading: FileOptions) -> tuple[str, list[list[Any]]]:
    """The sheet that the user named or the only one with a table, and its rows."""
    names = book.sheet_names
    if reading.sheet is not None:
        numbered = dict(zip(map(str, range(1, len(names) + 1)), names, strict=True))
        wanted = (
            reading.sheet if str(reading.sheet) in names else numbered.get(str(reading.sheet), reading.sheet)
        )
        names = [names[position_of(wanted, names, "--sheet", "sheet")]]
    shown = {
        each.name for each in book.sheets_metadata if each.visible == python_calamine.SheetVisibleEnum.Visible
    }
    names = [each for each in names if each in shown] or names
    sheets = {each: book.get_sheet_by_name(each).to_python(skip_empty_area=False) for each in names}
    tables = [sheet for sheet, rows in sheets.items() if _holds_a_table(rows)]
    if len(tables) > 1:
        raise InputError(
            f"{name} has tables on several sheets: {quoted(tables, 12)}. Choose one with --sheet NAME (sheet=)."
        )
    chosen = tables[0] if tables else max(sheets, key=lambda sheet: len(sheets[sheet]))
    return chosen, [
        [int(c) if type(c) is float and c.is_integer() else c for c in row] for row in sheets[chosen]
    ]


def _holds_a_table(rows: list[list[Any]]) -> bool:
    """Unlike a cover or notes, it has a few rows with scores."""
    return (
        sum(any(c != "" and cells.score(c) is not None for c in row[:64]) for row in rows[:ROWS_EXAMINED]) > 2
    )
