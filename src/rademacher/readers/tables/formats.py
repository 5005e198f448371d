"""Which reader a file needs, by its first bytes."""

import io
import re

import numpy as np

from rademacher.arrays import Array
from rademacher.data.adapters import by_position
from rademacher.data.frame import Frame
from rademacher.data.summaries import without_summaries
from rademacher.errors import InputError
from rademacher.readers.files import ZIP, File, damaged
from rademacher.readers.json_files import JSON_SUFFIXES
from rademacher.readers.tables import forks
from rademacher.readers.tables.delimited import read_delimited
from rademacher.readers.tables.json_tables import read_json
from rademacher.readers.tables.options import FileOptions

_COLUMNAR = (".parquet", ".pq", ".feather", ".arrow", ".arrows")
SUFFIXES = (*JSON_SUFFIXES, ".csv", ".tsv", ".tab", *_COLUMNAR, ".xlsx", ".xlsm", ".xls", ".ods")
PARQUET, NUMPY = b"PAR1", b"\x93NUMPY"
SMALL_BYTES = 2**21  # up to here, Python has finished before polars would have loaded
_MOST_SHARING = 32  # files that share that loading; in smaller ones polars' cost for each file is the greater
_OLD_WORKBOOK = b"\xd0\xcf\x11\xe0"
_JSON_START = re.compile(rb'(\xef\xbb\xbf|\xff\xfe|\xfe\xff)?\s*(\{\s*"|\[\s*[{\[])')
_NOT_TABLES = {
    b"%PDF": "a PDF document. Export the table as CSV",
    b"version https://git-lfs": "a Git LFS pointer. Fetch the file itself with git lfs pull",
    b"<!doctype html": "a web page. Download the raw file, or save the table as CSV",
    b"<html": "a web page. Download the raw file, or save the table as CSV",
    b"\x80\x04\x95": "a pickle, which could run code. Save the table as CSV or Parquet",
    b"\x80\x05\x95": "a pickle, which could run code. Save the table as CSV or Parquet",
}


def read_table(file: File, reading: FileOptions) -> Frame:
    frame = _read(file, reading)
    return frame if frame.is_streamed else without_summaries(frame)


def _read(file: File, reading: FileOptions) -> Frame:
    start = file.read(0, 256)
    for magic, what in _NOT_TABLES.items():
        if start.lstrip().lower().startswith(magic.lower()):
            raise InputError(f"{file.name} is {what}.")
    if start.startswith((ZIP, _OLD_WORKBOOK)):
        from rademacher.readers.tables.workbook import read_workbook

        reading.refuse("delimiter encoding", "a workbook")
        return read_workbook(file, reading)
    reading.refuse("sheet", f"{file.name}, which is no workbook")
    if start.startswith(NUMPY):
        reading.refuse("delimiter decimal encoding header_row", "a NumPy file")
        matrix = read_array(file)
        return by_position(matrix.reshape(len(matrix), -1))
    if is_parquet(file) or start.startswith((b"ARROW1\0", b"\xff\xff\xff\xff")):
        from rademacher.readers.tables.parquet import read_arrow, read_parquet

        return read_parquet([file], reading) if start.startswith(PARQUET) else read_arrow(file, reading)
    if file.suffix in JSON_SUFFIXES or _JSON_START.match(start.replace(b"\0", b"")):
        reading.refuse("delimiter header_row", "JSON")
        if _is_large(file, reading) and reading.encoding in (None, "utf-8") and _has_record_lines(file):
            from rademacher.readers.tables.json_parts import read_large_lines

            return read_large_lines(file, reading)
        return read_json(file, reading)
    if not _is_large(file, reading):
        return read_delimited(file, reading)
    from rademacher.readers.tables.csv_parts import read_large_delimited

    return read_large_delimited(file, reading)


def _is_large(file: File, reading: FileOptions) -> bool:
    return file.size * min(reading.n_files, _MOST_SHARING) > SMALL_BYTES and forks.polars_is_safe()


def _has_record_lines(file: File) -> bool:
    with file.open() as stream:
        first, second = (stream.readline(2**24).strip() for _ in range(2))
    is_record = first.startswith(b"{") and first.endswith(b"}")
    return is_record and second[:1] in b"{" and len(first) + 2 < file.size


def is_parquet(file: File) -> bool:
    """A column of a CSV file could be named PAR1 too, but a binary file follows it with a control character."""
    start = file.read(0, 5)
    return start.startswith(PARQUET) and start[4:] < b" " and start[4:] not in b"\t\r\n"


def read_array(file: File) -> Array:
    """A .npy file, mapped into memory."""
    try:
        if isinstance(file.content, bytes):
            array = np.load(io.BytesIO(file.content), allow_pickle=False)
        else:
            array = np.load(file.content, mmap_mode="r", allow_pickle=False)
    except (ValueError, EOFError, OSError) as error:
        raise damaged(file.name, "an array of numbers", error) from None
    if array.ndim not in (1, 2) or not array.size:
        raise InputError(f"{file.name} must hold rows and columns; its shape is {array.shape}.")
    return array
