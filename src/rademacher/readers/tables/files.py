"""The bytes of a file, of standard input or of a compressed file, and their text."""

import io
import os
import sys
import zipfile
from dataclasses import dataclass
from importlib import import_module
from pathlib import Path
from typing import IO, Any

from rademacher.errors import InputError

MAX_HELD_BYTES = 2**30  # of anything that cannot be streamed
_ZSTD = "compression.zstd" if sys.version_info >= (3, 14) else "backports.zstd"
_COMPRESSIONS = {
    b"\x1f\x8b": "gzip",
    **{b"BZh%d1AY" % level: "bz2" for level in range(1, 10)},
    b"\xfd7zXZ\x00": "lzma",
    b"\x28\xb5\x2f\xfd": _ZSTD,
}
COMPRESSED_SUFFIXES = (".gz", ".bz2", ".xz", ".zst", ".zip")
ZIP = b"PK\x03\x04"


@dataclass(frozen=True)
class File:
    name: str  # for messages
    content: Path | bytes

    @property
    def size(self) -> int:
        return len(self.content) if isinstance(self.content, bytes) else self.content.stat().st_size

    @property
    def plain_name(self) -> Path:
        """The name without the suffix of a compression."""
        path = Path(self.name)
        return path.with_suffix("") if path.suffix.lower() in COMPRESSED_SUFFIXES else path

    def open(self) -> IO[bytes]:
        return io.BytesIO(self.content) if isinstance(self.content, bytes) else self.content.open("rb")

    def read(self, start: int, size: int) -> bytes:
        with self.open() as stream:
            stream.seek(start)
            return stream.read(size)

    def whole(self) -> bytes:
        refuse_if_over_limit(self.size, self.name)
        return self.read(0, self.size)


def open_file(source: Any) -> File:
    """`source` is a path, "-" for standard input, or an open file."""
    try:
        return _unpacked(_located(source))
    except FileNotFoundError:
        advice = " Download it first." if "://" in str(source) else ""
        raise InputError(f"There is no file {source}.{advice}") from None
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


def _unpacked(file: File) -> File:
    start = file.read(0, 8)
    module = next((module for magic, module in _COMPRESSIONS.items() if start.startswith(magic)), None)
    try:
        if module is not None:
            with file.open() as packed, import_module(module).open(packed) as stream:
                return _held(file.name, stream)
        if start.startswith(ZIP) and file.name.lower().endswith(".zip"):
            return _only_member(file)
    except InputError:
        raise
    except Exception as error:  # each decompressor has errors of its own
        raise damaged(file, "a compressed file", error) from None
    return file


def _only_member(file: File) -> File:
    with file.open() as packed, zipfile.ZipFile(packed) as archive:
        members = [m for m in archive.infolist() if not m.is_dir() and not m.filename.startswith("__MACOSX")]
        if len(members) != 1:
            raise InputError(
                f"{file.name} holds {len(members)} files. Unpack it, and give the folder or one file."
            )
        refuse_if_over_limit(members[0].file_size, file.name)
        with archive.open(members[0]) as stream:
            return _held(f"{file.name}/{members[0].filename}", stream)


def refuse_if_over_limit(size: int, name: str) -> None:
    if size > MAX_HELD_BYTES:
        raise InputError(
            f"{name} holds more than {MAX_HELD_BYTES / 2**30:g} GiB once unpacked, the limit for input that is "
            "read into memory. Save it as a Parquet or a plain UTF-8 CSV file, which are streamed."
        )


def damaged(file: File, kind: str, error: BaseException) -> InputError:
    reason = str(error).strip().split("\n")[0][:200]
    return InputError(
        f"Cannot read {file.name} as {kind}: {reason}. It may be cut short or damaged; save it again."
    )


def as_text(data: bytes, name: str, encoding: str | None) -> str:
    if encoding is not None:
        try:
            return data.decode(encoding).removeprefix("\ufeff")
        except UnicodeError as error:
            raise InputError(f"{name} is not {encoding} text: {error}.") from None
    from charset_normalizer import from_bytes

    # Any mix of symbols is welcome in a table, so no reading is rejected for looking untidy.
    reading = from_bytes(data, cp_isolation=["utf_8", "utf_16", "cp1252"], threshold=100.0).best()
    text = None if reading is None else str(reading)
    if text is not None and 0 < text.count("\0") < len(text) / 100 and "\1" not in text:
        line = text.count("\n", 0, text.index("\0")) + 1
        raise InputError(f"Line {line} of {name} holds a NUL character, as a damaged file does. Remove it.")
    if text is None or "\0" in text:
        raise InputError(
            f"{name} is not a table in UTF-8, UTF-16 or Windows-1252 text, nor a workbook or a Parquet file. "
            "Save it as one of those, or name its encoding with --encoding (encoding=)."
        )
    return text
