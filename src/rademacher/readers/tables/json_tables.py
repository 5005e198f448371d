"""JSON Lines, and JSON as pandas and others write tables."""

import json
import re
from collections.abc import Iterator
from typing import Any

import numpy as np

from rademacher.errors import InputError
from rademacher.inputs.tabular.adapters import from_mapping, from_records
from rademacher.inputs.tabular.columns import Columns, Source
from rademacher.readers.tables.files import File, as_text
from rademacher.readers.tables.options import Reading

_GAP = re.compile(r"[\s,]*")


def read_json(file: File, reading: Reading) -> Columns:
    text = as_text(file.whole(), file.name, reading.encoding)
    try:
        lines, documents = zip(*_documents(text, file.name), strict=True) if text.strip() else ((), ())
        if not documents:
            raise InputError(f"{file.name} is empty.")
        if len(documents) == 1 and not _is_one_record(documents[0]):
            return _from_document(documents[0], file.name, reading)
        source = Source(file=file.name, unit="line", numbers=np.array(lines), decimal=reading.decimal)
        return _from_rows(list(documents), source)
    except RecursionError:
        raise InputError(f"{file.name} is nested too deeply to be a table.") from None


def _documents(text: str, name: str) -> Iterator[tuple[int, Any]]:
    """Each JSON value in the text, with the line on which it starts."""
    decode, skip = json.JSONDecoder().raw_decode, _GAP.match
    previous, position, line = 0, skip(text).end(), 1  # type: ignore[union-attr]
    while position < len(text):
        line += text.count("\n", previous, position)
        previous = position
        try:
            document, position = decode(text, position)
        except ValueError as error:
            problem = (
                f"Line {error.lineno} of {name} is not valid JSON: {error.msg}"
                if isinstance(error, json.JSONDecodeError)
                else f"Line {line} of {name} holds a number that is too long"
            )
            raise InputError(f"{problem}. Correct or delete it.") from None
        yield line, document
        position = skip(text, position).end()  # type: ignore[union-attr]


def _is_one_record(document: Any) -> bool:
    return isinstance(document, dict) and not any(
        isinstance(value, dict | list) for value in document.values()
    )


def _from_document(document: Any, name: str, reading: Reading) -> Columns:
    def source(height: int) -> Source:
        return Source(file=name, unit="record", numbers=range(1, height + 1), decimal=reading.decimal)

    if isinstance(document, list):
        return _from_rows(document, source(len(document)))
    if not isinstance(document, dict):
        raise InputError(f"{name} holds no table. Give a list of records, one for each example.")
    if all(isinstance(document.get(key), list) for key in ("columns", "data")):  # pandas' orient="split"
        ids = document.get("index") or range(len(document["data"]))
        rows = [
            {"": own, **dict(zip(map(str, document["columns"]), row, strict=False))}
            for own, row in zip(ids, document["data"], strict=False)
        ]
        return _from_rows(rows, source(len(rows)))
    lists = {key: value for key, value in document.items() if isinstance(value, list)}
    tables = [value for value in lists.values() if value and isinstance(value[0], dict)]
    if len(tables) == 1:
        return _from_rows(tables[0], source(len(tables[0])))
    if not tables and (lists or all(isinstance(value, dict) for value in document.values())):
        return from_mapping(lists or document, source(sum(map(len, (lists or document).values()))))
    raise InputError(
        f"{name} is neither one table nor a known evaluation log. Give a list of records, one for each example."
    )


def _from_rows(rows: list[Any], source: Source) -> Columns:
    for index, row in enumerate(rows):
        if isinstance(row, list):
            rows[index] = dict(enumerate(row))
        elif not isinstance(row, dict):
            raise InputError(
                f'The value in {source.where(index)} is not a record such as {{"id": 1, "score": 0.5}}.'
            )
        elif dict in map(type, row.values()):
            rows[index] = dict(_flat(row, ""))
    return from_records(rows, source)


def _flat(record: dict[str, Any], prefix: str) -> Iterator[tuple[str, Any]]:
    for key, value in record.items():
        if isinstance(value, dict):
            yield from _flat(value, f"{prefix}{key}.")
        else:
            yield prefix + key, value
