"""Finding files, and their bytes and text, whether on disk, on standard input or compressed."""

import io
import lzma
import os
import sys
import zipfile
import zlib
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from glob import glob
from importlib import import_module
from pathlib import Path
from typing import IO, Any

from rademacher.errors import InputError

if sys.version_info >= (3, 14):
    from compression import zstd
else:
    from backports import zstd

MAX_HELD_BYTES = 2**30  # of anything that cannot be streamed
_COMPRESSIONS = {
    b"\x1f\x8b": "gzip",
    **{b"BZh%d1AY" % level: "bz2" for level in range(1, 10)},
    b"\xfd7zXZ\x00": "lzma",
    b"\x28\xb5\x2f\xfd": zstd.__name__,
}
_COMPRESSED_SUFFIXES = (".gz", ".bz2", ".xz", ".zst", ".zip")
_ENCODINGS = ("utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "cp1252")
ZIP = b"PK\x03\x04"


@dataclass(frozen=True)
class File:
    name: str  # for messages
    content: Path | bytes

    @property
    def size(self) -> int:
        return len(self.content) if isinstance(self.content, bytes) else self.content.stat().st_size

    @property
    def suffix(self) -> str:
        return plain_suffix(self.name)

    def open(self) -> IO[bytes]:
        return io.BytesIO(self.content) if isinstance(self.content, bytes) else self.content.open("rb")

    def read(self, start: int, size: int) -> bytes:
        with self.open() as stream:
            stream.seek(start)
            return stream.read(size)

    def whole(self) -> bytes:
        refuse_if_over_limit(self.size, self.name)
        return self.read(0, self.size)


def listed_sources(sources: Sequence[Any]) -> list[Any]:
    """Each source once. Patterns are expanded here for Python, and for shells that leave them."""
    found: dict[Any, Any] = {}
    for source in sources:
        if not isinstance(source, str | os.PathLike):
            found[id(source)] = source
            continue
        matches = [] if os.path.lexists(source) else sorted(glob(os.path.expanduser(source), recursive=True))
        for path in matches or [os.fspath(source)]:
            found.setdefault(os.path.realpath(path), path)
    return list(found.values())


def files_in(path: str | os.PathLike[str], suffixes: Sequence[str]) -> Iterator[Path]:
    """The file itself, or the files at any depth of a folder that have one of these suffixes."""
    if os.path.isfile(path):
        yield Path(path)
    visited = set()
    for folder, folders, names in os.walk(path, followlinks=True):
        is_new = (place := os.path.realpath(folder)) not in visited
        visited.add(place)
        folders[:] = sorted(name for name in folders if is_new and name[0] != "." and name != "node_modules")
        paths = (Path(folder, name) for name in sorted(names) if is_new and not name.startswith((".", "~$")))
        yield from (path for path in paths if plain_suffix(path) in suffixes and path.is_file())


def plain_name(name: str | Path) -> Path:
    """The name without the suffix of a compression."""
    path = name if isinstance(name, Path) else Path(name)
    return path.with_suffix("") if path.suffix.lower() in _COMPRESSED_SUFFIXES else path


def plain_suffix(name: str | Path) -> str:
    return plain_name(name).suffix.lower()


def open_file(source: Any) -> File:
    """`source` is a path, "-" for standard input, or an open file. What is compressed is unpacked in memory."""
    with reading(source):
        file = _located(source)
        with file.open() as packed, unpacked(packed, file.name) as stream:
            return file if stream is packed else _held(file.name, stream)


@contextmanager
def reading(source: Any) -> Iterator[None]:
    try:
        yield
    except FileNotFoundError:
        advice = " Download it first." if "://" in str(source) else ""
        raise InputError(f"There is no file {source}.{advice}") from None
    except (EOFError, RuntimeError, zipfile.BadZipFile, zlib.error, lzma.LZMAError, zstd.ZstdError) as error:
        raise damaged(source, "a compressed file", error) from None
    except OSError as error:
        raise InputError(f"Cannot read {source}: {error.strerror or error}.") from None


def _located(source: Any) -> File:
    if hasattr(source, "read"):
        return _held(str(getattr(source, "name", "the file")), source)
    if not isinstance(source, str | os.PathLike):
        raise InputError(
            f"Expected a path, got {type(source).__name__}. Pass a table in memory straight to the call."
        )
    if str(source) == "-":
        return _held("standard input", sys.stdin.buffer)
    path = Path(source).expanduser()
    if path.is_file():
        return File(str(source), path.absolute())
    with path.open("rb") as pipe:
        return _held(str(source), pipe)


def _held(name: str, stream: IO[Any]) -> File:
    held = io.BytesIO()
    while part := stream.read(2**24):
        held.write(part.encode() if isinstance(part, str) else part)
        refuse_if_over_limit(held.tell(), name)
    return File(name, held.getvalue())


def unpacked(packed: IO[bytes], name: str) -> IO[bytes]:
    """The stream itself, unless it is compressed."""
    start = packed.read(8)
    packed.seek(0)
    for magic, module in _COMPRESSIONS.items():
        if start.startswith(magic):
            return import_module(module).open(packed)
    if not (start.startswith(ZIP) and name.lower().endswith(".zip")):
        return packed
    archive = zipfile.ZipFile(packed)
    members = [m for m in archive.infolist() if not m.is_dir() and not m.filename.startswith("__MACOSX")]
    if len(members) != 1:
        raise InputError(f"{name} holds {len(members)} files. Unpack it, and give the folder or one file.")
    return archive.open(members[0])


def refuse_if_over_limit(size: int, name: str) -> None:
    if size > MAX_HELD_BYTES:
        raise InputError(
            f"{name} holds more than {MAX_HELD_BYTES / 2**30:g} GiB once unpacked, the limit for input that is "
            "read into memory. Save it as Parquet, or as plain UTF-8 CSV or JSON Lines, which are streamed."
        )


def damaged(name: object, kind: str, error: BaseException) -> InputError:
    reason = str(error).strip().split("\n")[0][:200]
    return InputError(
        f"Cannot read {name} as {kind}: {reason}. It may be cut short or damaged; save it again."
    )


def as_text(data: bytes, name: str, encoding: str | None) -> str:
    if encoding is not None:
        try:
            return data.decode(encoding).removeprefix("\ufeff")
        except UnicodeError as error:
            raise InputError(f"{name} is not {encoding} text: {error}.") from None
    if data.isascii() and b"\0" not in data:  # there is nothing to detect, and chardet takes 80 ms to load
        return data.decode()
    import chardet

    found = chardet.detect(data, include_encodings=_ENCODINGS, max_bytes=max(1, len(data)))["encoding"]
    try:
        text = None if found is None else data.decode(found).removeprefix("\ufeff")
    except UnicodeError:
        text = None
    if text is not None and 0 < text.count("\0") < len(text) / 100 and "\1" not in text:
        line = text.count("\n", 0, text.index("\0")) + 1
        raise InputError(f"Line {line} of {name} holds a NUL character, as a damaged file does. Remove it.")
    if text is None or "\0" in text:
        raise InputError(
            f"{name} is not a table in UTF-8, UTF-16 or Windows-1252 text, nor a workbook or a Parquet file. "
            "Save it as one of those, or name its encoding with --encoding (encoding=)."
        )
    return text
