"""JSON members of a zip archive, deflate or zstd, read within the limit on size."""

import copy
import json
import sys
import zipfile
import zlib
from pathlib import Path
from typing import Any

from rademacher.errors import InputError
from rademacher.readers.logs import files

if sys.version_info >= (3, 14):
    from compression import zstd
else:
    from backports import zstd

MAX_MEMBER_BYTES = 2**29  # decompressed: the summaries of some 300,000 samples
_ZIP_ZSTD = 93


def read_members(path: Path, *names: str) -> dict[str, Any]:
    """Those of the named members that the archive has."""
    with files.understood(path):
        try:
            with zipfile.ZipFile(path) as archive:
                present = set(names).intersection(archive.namelist())
                return {name: json.loads(_unpacked(archive, archive.getinfo(name))) for name in present}
        except (zipfile.BadZipFile, zlib.error, zstd.ZstdError, EOFError, RuntimeError) as error:
            raise InputError(f"{path} is damaged or still being written ({error}). Copy it again.") from None


def _unpacked(archive: zipfile.ZipFile, member: zipfile.ZipInfo) -> bytes:
    """Never more than the member's stated size, which may be false."""
    place = f"{member.filename} in {archive.filename}"
    files.refuse_oversize(f"{place}, decompressed,", member.file_size, MAX_MEMBER_BYTES)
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
