"""Excel and OpenDocument workbooks."""

import re
import zipfile
from typing import Any

import fastexcel
import numpy as np

from rademacher.arrays import Array
from rademacher.errors import InputError
from rademacher.inputs.tabular import cells
from rademacher.inputs.tabular.adapters import column_array
from rademacher.inputs.tabular.columns import ArrayColumns, Columns, Source
from rademacher.inputs.tabular.names import position_of, quoted
from rademacher.readers.tables.files import ZIP, File, damaged, refuse_if_over_limit
from rademacher.readers.tables.grid import tidy_rows
from rademacher.readers.tables.header import ROWS_EXAMINED, find_header
from rademacher.readers.tables.options import Reading

MAX_SHEET_CELLS = 50_000_000
_LAST_CELL = re.compile(rb'<dimension ref="[A-Z]+\d+:([A-Z]+)(\d+)"')


def read_workbook(file: File, reading: Reading) -> Columns:
    try:
        _refuse_if_huge(file)
        book = fastexcel.read_excel(file.whole())
        sheet, opening = _chosen_sheet(book, file.name, reading)
        label = file.name if len(book.sheet_names) == 1 else f"{file.name}, sheet {sheet!r}"
        header = find_header(opening, range(1, len(opening) + 1), label, reading.header_row)
        # Every row decides a column's type; otherwise late text would be lost.
        body = book.load_sheet(
            sheet, header_row=None, skip_rows=header.first_data_row, schema_sample_rows=None
        )
    except (fastexcel.FastExcelError, zipfile.BadZipFile) as error:
        raise damaged(file, "a workbook", error) from None
    first = header.first_data_row + 1
    source = Source(
        file=label, numbers=range(first, first + body.height), decimal=reading.decimal, notes=header.notes
    )
    rows, source = tidy_rows(_rows(body), header.names, source)
    columns = [(name, column) for name, column in zip(header.names, zip(*rows, strict=True), strict=False)]
    columns = [
        (name, column) for name, column in columns if name != "" or any(cell is not None for cell in column)
    ]
    if not rows:
        raise InputError(f"{label} is empty: it has no rows.")
    return ArrayColumns([name for name, _ in columns], [_as_array(column) for _, column in columns], source)


def _refuse_if_huge(file: File) -> None:
    """A sheet is held as a full rectangle, so one stray cell far from the others can exhaust memory."""
    if file.read(0, len(ZIP)) != ZIP:
        return
    with file.open() as stream, zipfile.ZipFile(stream) as archive:
        refuse_if_over_limit(sum(member.file_size for member in archive.infolist()), file.name)
        for name in (name for name in archive.namelist() if name.startswith("xl/worksheets/")):
            with archive.open(name) as member:
                last = _LAST_CELL.search(member.read(4096))
            width = sum((letter - 64) * 26**k for k, letter in enumerate(last[1][::-1])) if last else 0
            if last and width * int(last[2]) > MAX_SHEET_CELLS:
                raise InputError(
                    f"A sheet of {file.name} reaches cell {(last[1] + last[2]).decode()}, and the limit is "
                    f"{MAX_SHEET_CELLS:,} cells. Delete the stray rows and columns, or save the table as CSV."
                )


def _chosen_sheet(book: Any, name: str, reading: Reading) -> tuple[str, list[list[str]]]:
    """The sheet that the user named or the only one with a table, and its first rows as text."""
    names = book.sheet_names
    if reading.sheet is not None:
        is_number = str(reading.sheet) not in names and str(reading.sheet) in map(
            str, range(1, len(names) + 1)
        )
        names = [
            names[
                int(reading.sheet) - 1 if is_number else position_of(reading.sheet, names, "--sheet", "sheet")
            ]
        ]
    n_rows = ROWS_EXAMINED + (reading.header_row or 0)
    sheets = [
        book.load_sheet(each, header_row=None, skip_rows=0, n_rows=n_rows, dtypes="string") for each in names
    ]
    visible = [sheet for sheet in sheets if sheet.visible == "visible"] or sheets
    openings = {sheet.name: [[cell or "" for cell in row] for row in _rows(sheet)] for sheet in visible}
    tables = [sheet for sheet, rows in openings.items() if _holds_a_table(rows)]
    if len(tables) > 1:
        raise InputError(
            f"{name} has tables on several sheets: {quoted(tables, 12)}. Choose one with --sheet NAME (sheet=)."
        )
    chosen = tables[0] if tables else max(openings, key=lambda sheet: len(openings[sheet]))
    return chosen, openings[chosen]


def _holds_a_table(rows: list[list[str]]) -> bool:
    """Unlike a cover or notes, it has a few rows with scores."""
    scored = [row for row in rows if any(cell and cells.score(cell) is not None for cell in row[:64])]
    return len(scored) > 2


def _rows(sheet: Any) -> list[Any]:
    return list(zip(*(series.to_list() for series in sheet.to_polars().get_columns()), strict=True))


def _as_array(column: tuple[Any, ...]) -> Array:
    array = column_array(column, "")
    is_whole = array.dtype.kind == "f" and np.abs(array).max() < 2**53 and (array == np.floor(array)).all()
    return array.astype(np.int64) if is_whole else array
