"""Finding log files, and reading JSON from them within limits."""

import io
import json
import os
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from rademacher.errors import InputError

MAX_DOCUMENT_BYTES = 2**31  # a JSON file, or a line of JSON Lines
MAX_LINES_BYTES = 2**35  # a JSON Lines file, which is read a line at a time
LINES_SUFFIXES = (".jsonl", ".ndjson")
_SUFFIXES = (".json", ".eval", *LINES_SUFFIXES)
_OPENING_BYTES = 2**16


def files_in(path: str | os.PathLike[str]) -> Iterator[Path]:
    """The file itself, or the files at any depth of a folder that are named like logs."""
    if os.path.isfile(path):
        yield Path(path)
    visited = set()
    for folder, folders, names in os.walk(path, followlinks=True):
        if (place := os.path.realpath(folder)) in visited:
            folders.clear()
            continue
        visited.add(place)
        folders[:] = sorted(name for name in folders if name[0] != "." and name != "node_modules")
        files = (
            Path(folder, name)
            for name in sorted(names)
            if name[0] != "." and name.lower().endswith(_SUFFIXES)
        )
        yield from filter(Path.is_file, files)


def opening_text(path: Path) -> str:
    """The start of a file that holds JSON objects; empty for any other."""
    with understood(path), path.open("rb") as file:
        opening = file.read(_OPENING_BYTES)
    text = opening.decode(json.detect_encoding(opening), "replace").lstrip()
    return text if text.startswith("{") else ""


@contextmanager
def understood(place: object) -> Iterator[None]:
    """Turn what a damaged or foreign file raises into a message that names it."""
    try:
        yield
    except InputError:
        raise
    except OSError as error:
        raise InputError(f"Cannot read {place}: {error.strerror or error}.") from None
    except UnicodeError:
        raise InputError(f"{place} is not UTF-8 text, as the tool wrote it. Save it as UTF-8.") from None
    except json.JSONDecodeError as error:
        raise _broken(place, error.lineno, error) from None
    except (ArithmeticError, AttributeError, LookupError, RecursionError, TypeError, ValueError) as error:
        detail = f"it lacks the field {error}" if isinstance(error, KeyError) else str(error)
        raise InputError(
            f"{place} is not laid out as its tool writes it ({detail}). Use the original."
        ) from None


def read_json(path: Path) -> Any:
    with understood(path):
        refuse_oversize(path, path.stat().st_size, MAX_DOCUMENT_BYTES)
        return json.loads(path.read_bytes())


def read_lines(path: Path, parse: Callable[[str], Any] = json.loads) -> Iterator[Any]:
    with understood(path), path.open("rb") as binary:
        refuse_oversize(path, path.stat().st_size, MAX_LINES_BYTES)
        file = io.TextIOWrapper(binary, json.detect_encoding(binary.peek(4)[:4]))
        for number, line in enumerate(iter(lambda: file.readline(MAX_DOCUMENT_BYTES + 1), ""), 1):
            if len(line) > MAX_DOCUMENT_BYTES:
                refuse_oversize(f"Line {number} of {path}", len(line), MAX_DOCUMENT_BYTES)
            try:
                if not line.isspace():
                    yield parse(line)
            except json.JSONDecodeError as error:
                raise _broken(path, number, error) from None


def refuse_oversize(place: object, size: int, limit: int) -> None:
    if size > limit:
        raise InputError(
            f"{place} has {size:,} bytes, over the limit of {limit:,}. "
            "Export its scores as a table of id, candidate and score."
        )


def _broken(place: object, line: int, error: json.JSONDecodeError) -> InputError:
    return InputError(
        f"{place}, line {line}, is not valid JSON ({error.msg}). If the run was cut short, run it again."
    )
