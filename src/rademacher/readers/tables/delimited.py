"""CSV, TSV and their kin."""

import csv
import io
import re
from collections import Counter
from collections.abc import Hashable, Iterable
from dataclasses import dataclass, replace
from itertools import islice
from typing import Any

import numpy as np

from rademacher.errors import InputError
from rademacher.inputs.tabular.cells import BLANKS
from rademacher.inputs.tabular.columns import Columns, Source
from rademacher.readers.tables import forks
from rademacher.readers.tables.files import File, as_text
from rademacher.readers.tables.grid import text_columns
from rademacher.readers.tables.header import ROWS_EXAMINED, Header, find_header
from rademacher.readers.tables.options import Reading

SMALL_BYTES = 2**21  # up to here, the csv module has finished before polars would have loaded
_DELIMITERS = ",;\t|"
_OPENING_BYTES, _LEAST_LINES = 2**16, 12
_LONGEST_CELL = 2**27
_DECIMAL_COMMA = re.compile(r"-?\d+(,\d+)?\s*%?")


@dataclass(frozen=True)
class Dialect:
    """What the opening of a file shows."""

    delimiter: str
    header: Header
    lines_above: int  # the lines before the first data row
    rows: list[list[str]]  # the first data rows
    source: Source


def read_delimited(file: File, reading: Reading, text_names: tuple[Hashable, ...]) -> Columns:
    """`text_names` are columns that must not be turned into numbers, so that 1.1 and 1.10 stay two ids."""
    if file.size <= SMALL_BYTES or not forks.polars_is_safe():
        text = as_text(file.whole(), file.name, reading.encoding)
        dialect = _sniff(text, file, reading)
        lines = io.StringIO(text, newline="")
        rows, numbers = parse_rows(
            islice(lines, dialect.lines_above, None), dialect.delimiter, file.name, dialect.lines_above
        )
        return text_columns(rows, dialect.header.names, replace(dialect.source, numbers=np.array(numbers)))
    from rademacher.readers.tables.large_text import read_large

    start = file.read(0, _OPENING_BYTES)
    if b"\0" in start or (b"\r" in start and b"\n" not in start):  # UTF-16 or old Mac line ends
        text = io.StringIO(as_text(file.whole(), file.name, reading.encoding), newline=None).read()
        file, reading = File(file.name, text.encode()), replace(reading, encoding="utf-8")
    opening = _opening(file, reading.header_row or 0)
    dialect = _sniff(as_text(opening, file.name, reading.encoding), file, reading)
    offset = sum(map(len, opening.splitlines(keepends=True)[: dialect.lines_above]))
    return read_large(file, offset, dialect, reading.encoding, text_names)


def _opening(file: File, n_above: int) -> bytes:
    size = _OPENING_BYTES
    while (start := file.read(0, size)).count(b"\n") < _LEAST_LINES + n_above and size < min(
        file.size, _LONGEST_CELL
    ):
        size *= 2
    return start[: start.rfind(b"\n") + 1] if size < file.size and b"\n" in start else start


def _sniff(text: str, file: File, reading: Reading) -> Dialect:
    lines = list(islice(io.StringIO(text, newline=""), 20 * ROWS_EXAMINED + (reading.header_row or 0)))
    delimiter = reading.delimiter or _delimiter(lines, file)
    reader = _reader(lines, delimiter, strict=False)
    rows, ends = [], [0]
    for row in islice(reader, ROWS_EXAMINED + (reading.header_row or 0)):
        rows.append(row)
        ends.append(reader.line_num)
    header = find_header(rows, [end + 1 for end in ends], file.name, reading.header_row)
    source = Source(file=file.name, unit="line", decimal=reading.decimal, notes=header.notes)
    return Dialect(delimiter, header, ends[header.first_data_row], rows[header.first_data_row :], source)


def _delimiter(lines: list[str], file: File) -> str:
    if lines and (first := lines[0].strip().strip('"')).startswith("sep=") and len(first) == len("sep=;"):
        return first[-1]
    lines = [line for line in lines[:ROWS_EXAMINED] if line.strip()]
    if _is_one_column_with_decimal_commas([line.strip() for line in lines]):
        return ";"
    lower = lines[len(lines) // 2 :]
    present = [mark for mark in _DELIMITERS if 2 * sum(mark in line for line in lower) >= len(lower) > 0]
    if len(present) > 1:
        from clevercsv import Detector

        dialect = Detector().detect(_short_sample(lines, present), delimiters=present)
        return dialect.delimiter if dialect and dialect.delimiter else present[-1]
    if present:
        return present[0]
    if file.plain_name.suffix.lower() in (".csv", ".tsv"):
        return next((mark for mark in _DELIMITERS if lines and mark in lines[0]), ",")
    counts = Counter(len(line.split()) for line in lower)
    return " " if len(counts) == 1 and 1 not in counts else ","


def _is_one_column_with_decimal_commas(lines: list[str]) -> bool:
    """One name above numbers such as 0,5. Pairs of 0 and 1 are more likely two columns below a title."""
    if len(lines) < 2 or any(mark in lines[0] for mark in _DELIMITERS):
        return False
    body = [line for line in lines[1:] if line.lower() not in BLANKS]
    are_pairs = set(body) <= {"0,0", "0,1", "1,0", "1,1"}
    return not are_pairs and "," in "".join(body) and all(map(_DECIMAL_COMMA.fullmatch, body))


def _short_sample(lines: list[str], marks: list[str]) -> str:
    """The detector is slow on wide rows, so each line is cut to the same number of cells."""
    if max(map(len, lines[:40])) < 500:
        return "".join(lines[:40])
    cut = min(marks, key=lambda mark: len({line.count(mark) for line in lines[:40]}))
    return "\n".join(cut.join(line.rstrip("\r\n").split(cut, 20)[:20])[:2000] for line in lines[:40])


def _reader(lines: Iterable[str], delimiter: str, *, strict: bool, quoting: Any = csv.QUOTE_MINIMAL) -> Any:
    csv.field_size_limit(max(csv.field_size_limit(), _LONGEST_CELL))
    if delimiter == " ":
        lines = (line.strip().removeprefix("# ") for line in lines)
    return csv.reader(lines, delimiter=delimiter, skipinitialspace=True, strict=strict, quoting=quoting)


def parse_rows(
    lines: Iterable[str], delimiter: str, name: str, n_above: int
) -> tuple[list[list[str]], list[int]]:
    """The rows, and the line on which each starts."""
    lines = list(lines)
    # A quote that never closes would swallow rows, so it is an error, except with tabs, which often go unquoted.
    for quoting in (csv.QUOTE_MINIMAL, csv.QUOTE_NONE)[: 1 + (delimiter == "\t")]:
        reader = _reader(lines, delimiter, strict=True, quoting=quoting)
        rows, numbers = [], [n_above + 1]
        try:
            for row in reader:
                rows.append(row)
                numbers.append(n_above + reader.line_num + 1)
        except csv.Error:
            continue
        return rows, numbers[:-1]
    raise InputError(
        f"The quotes in line {numbers[-1]} of {name} do not pair up. A cell that starts with a quote must end with "
        'one, and a quote inside it is written twice ("").'
    )
