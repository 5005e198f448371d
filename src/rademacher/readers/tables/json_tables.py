"""JSON Lines, and JSON as pandas and others write tables."""

import json
import re
import sys
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from typing import Any

import numpy as np

from rademacher.data import cells
from rademacher.data.adapters import from_mapping, from_records
from rademacher.data.frame import Frame, Source
from rademacher.errors import InputError
from rademacher.layout.naming import is_known, names_a_score, names_an_id
from rademacher.readers.files import File, as_text
from rademacher.readers.json_files import LINES_SUFFIXES, broken
from rademacher.readers.tables.options import FileOptions

_LARGEST_SIDECAR = 2**16  # bytes
_FEWEST_SCORES = 8
_GAP = re.compile(r"[\s,]*")


def read_json(file: File, reading: FileOptions) -> Frame:
    lines, documents = documents_in(as_text(file.whole(), file.name, reading.encoding), file.name)
    if not documents:
        raise InputError(f"{file.name} is empty.")
    source = Source(file=file.name, unit="line", numbers=np.array(lines), decimal=reading.decimal)
    if len(documents) == 1 and (frame := _from_document(documents[0], replace(source, unit="record"))):
        return frame
    if len(documents) == 1 and not (file.suffix in LINES_SUFFIXES or _is_flat(documents[0])):
        raise InputError(
            f"{file.name} is neither one table nor a known evaluation log. Give a record for each example."
        )
    return from_rows(documents, source)


def is_sidecar(file: File) -> bool:
    """Whether a file is one JSON object of settings or totals."""
    if file.suffix != ".json" or file.size > _LARGEST_SIDECAR:
        return False
    documents = documents_in(as_text(file.whole(), file.name, None), file.name)[1]
    if len(documents) != 1 or not isinstance(documents[0], dict):
        return False
    with suppress(InputError):
        frame = _from_document(documents[0], Source())
        return frame is None or (
            frame.height < _FEWEST_SCORES and not any(name and names_an_id(name) for name in frame.names)
        )
    return True


def documents_in(text: str, name: str, line: int = 1) -> tuple[list[int], list[Any]]:
    """The line on which each JSON value in the text starts, and the values."""
    decode, lines, documents = json.JSONDecoder().raw_decode, [], []
    previous, position = 0, _GAP.match(text).end()  # type: ignore[union-attr]
    while position < len(text):
        line, previous = line + text.count("\n", previous, position), position
        try:
            document, position = decode(text, position)
        except json.JSONDecodeError as error:
            raise broken(name, line + text.count("\n", previous, error.pos), error.msg) from None
        except (ValueError, RecursionError):
            raise broken(name, line, "a number is too long, or the nesting too deep") from None
        lines.append(line)
        documents.append(document)
        position = _GAP.match(text, position).end()  # type: ignore[union-attr]
    return lines, documents


def _is_flat(document: Any) -> bool:
    return isinstance(document, dict) and {dict, list}.isdisjoint(map(type, document.values()))


def _from_document(document: Any, source: Source) -> Frame | None:
    """None if it is no table, or just one record."""
    source = replace(source, numbers=range(1, sys.maxsize))
    if not isinstance(document, dict):
        return from_rows(document, source) if isinstance(document, list) else None
    if all(isinstance(document.get(key), list) for key in ("columns", "data")):  # pandas' orient="split"
        names = ["", *map(str, document["columns"])]
        ids = document.get("index") or range(len(document["data"]))
        pairs = zip(ids, document["data"], strict=False)
        return from_rows([dict(zip(names, [own, *row], strict=False)) for own, row in pairs], source)
    lists = {key: value for key, value in document.items() if isinstance(value, list)}
    tables = [value for value in lists.values() if value and isinstance(value[0], dict)]
    if tables:
        return from_rows(tables[0], source) if len(tables) == 1 else None
    if lists:
        return from_mapping(lists, source)
    if _is_flat(document):  # a score for each id, unless the keys name fields
        are_scores = len(document) > 2 and all(cells.score(value) is not None for value in document.values())
        n_fields = sum(map(is_known, document))
        if not are_scores or 2 * n_fields >= len(document):
            return None
        return from_mapping({"id": [*document], "score": [*document.values()]}, source)
    if not all(isinstance(value, dict) for value in document.values()):
        return None
    if all(_are_records_by_id(value) for value in document.values()):
        rows = [
            {"model": who, "id": own, **record}
            for who, by_id in document.items()
            for own, record in by_id.items()
        ]
        return from_rows(rows, source)
    if _are_records_by_id(document):
        return from_rows([{"id": own, **record} for own, record in document.items()], source)
    return from_mapping(document, source)


def _are_records_by_id(document: dict[str, Any]) -> bool:
    """As against pandas' default layout, which has a column where this has a record."""
    if not document or not all(isinstance(value, dict) for value in document.values()):
        return False
    first = next(iter(document.values()))
    is_mixed = len(set(map(type, first.values())) - {int, type(None)}) > 1
    return len(first) < len(document) and (is_mixed or any(map(names_a_score, first)))


def from_rows(rows: list[Any], source: Source) -> Frame:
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
