"""Which reader a file needs, by its first bytes."""

import io
import re
from collections.abc import Hashable

import numpy as np

from rademacher.arrays import Array
from rademacher.errors import InputError
from rademacher.inputs.tabular.adapters import from_mapping
from rademacher.inputs.tabular.columns import Columns
from rademacher.inputs.tabular.summaries import without_summaries
from rademacher.readers.tables.delimited import read_delimited
from rademacher.readers.tables.files import ZIP, File, damaged
from rademacher.readers.tables.json_tables import read_json
from rademacher.readers.tables.options import Reading

TEXT_SUFFIXES = (".csv", ".tsv", ".tab")
JSON_SUFFIXES = (".json", ".jsonl", ".ndjson")
SUFFIXES = (
    *TEXT_SUFFIXES,
    *JSON_SUFFIXES,
    ".parquet",
    ".pq",
    ".feather",
    ".arrow",
    ".xlsx",
    ".xlsm",
    ".xls",
    ".ods",
)
PARQUET, NUMPY = b"PAR1", b"\x93NUMPY"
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


def read_columns(file: File, reading: Reading, text_names: tuple[Hashable, ...] = ()) -> Columns:
    columns = _read(file, reading, text_names)
    return columns if columns.is_streamed else without_summaries(columns)


def _read(file: File, reading: Reading, text_names: tuple[Hashable, ...]) -> Columns:
    start = file.read(0, 256)
    for magic, what in _NOT_TABLES.items():
        if start.lstrip().lower().startswith(magic.lower()):
            raise InputError(f"{file.name} is {what}.")
    if start.startswith((ZIP, _OLD_WORKBOOK)):
        from rademacher.readers.tables.workbook import read_workbook

        return read_workbook(file, reading)
    if reading.sheet is not None:
        raise InputError(f"--sheet applies to workbooks, and {file.name} is not one.")
    if start.startswith(NUMPY):
        matrix = read_array(file)
        return from_mapping(dict(enumerate(matrix.reshape(len(matrix), -1).T)))
    if is_parquet(file) or start.startswith(b"ARROW1\0"):
        from rademacher.readers.tables.parquet import read_arrow, read_parquet

        return read_parquet([file]) if start.startswith(PARQUET) else read_arrow(file)
    if file.plain_name.suffix.lower() in JSON_SUFFIXES or _JSON_START.match(start.replace(b"\0", b"")):
        return read_json(file, reading)
    return read_delimited(file, reading, text_names)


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
        raise damaged(file, "an array of numbers", error) from None
    if array.ndim not in (1, 2) or not array.size:
        raise InputError(f"{file.name} must hold rows and columns; its shape is {array.shape}.")
    return array
