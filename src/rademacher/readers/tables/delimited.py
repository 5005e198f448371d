"""CSV, TSV and their kin."""

import csv
import io
import re
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, replace
from itertools import islice
from typing import Any

import numpy as np

from rademacher.data.cells import BLANKS
from rademacher.data.frame import Frame, Source
from rademacher.data.score_table import refuse_oversized
from rademacher.errors import InputError
from rademacher.readers.files import File, as_text
from rademacher.readers.tables.grid import grid_frame
from rademacher.readers.tables.header import ROWS_EXAMINED, Header, find_header
from rademacher.readers.tables.options import FileOptions

_DELIMITERS = ",;\t|"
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


def read_delimited(file: File, reading: FileOptions) -> Frame:
    text = as_text(file.whole(), file.name, reading.encoding)
    dialect = sniff(text, file, reading)
    lines = islice(io.StringIO(text, newline=""), dialect.lines_above, None)
    rows, numbers = parse_rows(lines, dialect.delimiter, file.name, dialect.lines_above)
    return grid_frame(rows, dialect.header.names, replace(dialect.source, numbers=np.array(numbers)))


def sniff(text: str, file: File, reading: FileOptions) -> Dialect:
    lines = list(islice(io.StringIO(text, newline=""), 20 * ROWS_EXAMINED + (reading.header_row or 0)))
    delimiter = reading.delimiter or _delimiter(lines, file)
    refuse_oversized(0, 1 + min((line.count(delimiter) for line in lines[:2]), default=0), file.name)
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
    if file.suffix in (".csv", ".tsv"):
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
