"""A file or folder as a list of things to evaluate. Nothing in it is ever run."""

from pathlib import Path
from typing import Any

from rademacher.errors import InputError
from rademacher.readers.files import as_text, open_file, plain_suffix, reading
from rademacher.readers.frames import read_frame
from rademacher.readers.json_files import read_json, read_lines


def read_items(source: str, **options: Any) -> list[Any] | dict[str, Any]:
    """Lines of a text file, values of JSON or JSON Lines, rows of a table as dicts, or a folder's texts by name."""
    path, suffix = Path(source), plain_suffix(source)
    if path.is_dir():
        files = sorted(file for file in path.iterdir() if file.is_file() and not file.name.startswith("."))
        return {file.name: _text(file, options.get("encoding")) for file in files}
    if suffix in (".txt", ""):
        lines = _text(source, options.get("encoding")).replace("\r\n", "\n").split("\n")
        return [line for line in lines if line.strip()]
    if suffix in (".jsonl", ".ndjson"):
        return list(read_lines(path))
    if suffix == ".json":
        if not isinstance(items := read_json(path), list | dict):
            raise InputError(f"{source} must hold a JSON list, or an object from names to values.")
        return items
    frame = read_frame(source, **{"header_row": 1} | options if suffix in (".csv", ".tsv") else options)
    columns = [frame.values(k) for k in range(len(frame.names))]
    cells = [(each.astype("M8[us]") if each.dtype.kind == "M" else each).tolist() for each in columns]
    return [dict(zip(frame.names, row, strict=True)) for row in zip(*cells, strict=True)]


def _text(source: str | Path, encoding: str | None) -> str:
    with reading(source), open_file(source).open() as stream:
        return as_text(stream.read(), str(source), encoding)
