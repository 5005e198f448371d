"""JSON from a file or from a member of a zip archive, within limits."""

import copy
import io
import json
import zipfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO, Any

from rademacher.errors import InputError
from rademacher.readers.files import reading, unpacked, zstd

MAX_DOCUMENT_BYTES = 2**31  # a JSON file, or a line of JSON Lines
MAX_MEMBER_BYTES = 2**29  # decompressed: the summaries of some 300,000 samples
LINES_SUFFIXES = (".jsonl", ".ndjson")
JSON_SUFFIXES = (".json", *LINES_SUFFIXES)
LOG_SUFFIXES = (*JSON_SUFFIXES, ".eval", ".parquet")
_OPENING_BYTES = 2**16
_ZIP_ZSTD = 93


@contextmanager
def understood(place: object) -> Iterator[None]:
    """Turn what a damaged or foreign file raises into a message that names it."""
    try:
        yield
    except InputError:
        raise
    except UnicodeError:
        raise InputError(f"{place} is not UTF-8 text, as the tool wrote it. Save it as UTF-8.") from None
    except json.JSONDecodeError as error:
        raise broken(place, error.lineno, error.msg) from None
    except (ArithmeticError, AttributeError, LookupError, RecursionError, TypeError, ValueError) as error:
        detail = f"it lacks the field {error}" if isinstance(error, KeyError) else str(error)
        raise InputError(
            f"{place} is not laid out as its tool writes it ({detail}). Use the original."
        ) from None


def broken(place: object, line: int, problem: str) -> InputError:
    return InputError(f"{place}, line {line}, is not valid JSON ({problem}). It may have been cut short.")


@contextmanager
def _opened(path: Path) -> Iterator[IO[bytes]]:
    with reading(path), understood(path), path.open("rb") as packed, unpacked(packed, path.name) as stream:
        yield stream


def opening_text(path: Path) -> str:
    """The start of a file that holds JSON objects; empty for any other."""
    with _opened(path) as stream:
        opening = stream.read(_OPENING_BYTES)
    text = opening.decode(json.detect_encoding(opening), "replace").lstrip()
    return text if text.lstrip("[ \t\r\n").startswith("{") else ""


def read_json(path: Path) -> Any:
    with _opened(path) as stream:
        content = bytearray()
        while part := stream.read(2**20):
            content += part
            _refuse_oversize(path, len(content), MAX_DOCUMENT_BYTES)
        return json.loads(content)


def read_lines(path: Path, parse: Callable[[str], Any] = json.loads) -> Iterator[Any]:
    with _opened(path) as stream:
        encoding = json.detect_encoding(stream.read(4))
        stream.seek(0)
        file = io.TextIOWrapper(stream, encoding)
        for number, line in enumerate(iter(lambda: file.readline(MAX_DOCUMENT_BYTES + 1), ""), 1):
            if len(line) > MAX_DOCUMENT_BYTES:
                _refuse_oversize(f"Line {number} of {path}", len(line), MAX_DOCUMENT_BYTES)
            try:
                if not line.isspace():
                    yield parse(line)
            except json.JSONDecodeError as error:
                raise broken(path, number, error.msg) from None


def read_members(path: Path, wanted: Callable[[str], bool]) -> Iterator[tuple[str, Any]]:
    """The name and the content of each wanted member of an archive."""
    with reading(path), understood(path), zipfile.ZipFile(path) as archive:
        for name in filter(wanted, dict.fromkeys(archive.namelist())):
            yield name, json.loads(_member_bytes(archive, archive.getinfo(name)))


def _member_bytes(archive: zipfile.ZipFile, member: zipfile.ZipInfo) -> bytes:
    """Never more than the member's stated size, which may be false."""
    place = f"{member.filename} in {archive.filename}"
    _refuse_oversize(f"{place}, decompressed,", member.file_size, MAX_MEMBER_BYTES)
    if member.compress_type in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
        with archive.open(member) as stream:
            return stream.read(member.file_size)
    if member.compress_type != _ZIP_ZSTD:
        raise InputError(f"{place} is compressed with neither deflate nor zstd. Use the original.")
    # Inspect splits a large member into several frames, and zipfile reads only the first.
    packed = copy.copy(member)
    packed.compress_type, packed.file_size = zipfile.ZIP_STORED, member.compress_size
    del packed.CRC
    with archive.open(packed) as stream, zstd.ZstdFile(stream) as frames:
        content = frames.read(member.file_size)
    if zlib.crc32(content) != member.CRC:
        raise zipfile.BadZipFile(f"bad checksum of {member.filename}")
    return content


def _refuse_oversize(place: object, size: int, limit: int) -> None:
    if size > limit:
        raise InputError(
            f"{place} is over the limit of {limit:,} bytes. Export its scores as a table of id, candidate and score."
        )
