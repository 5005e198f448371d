"""An append-only JSON Lines file that survives a kill at any point."""

import json
import os
import sys
import time
from collections.abc import Mapping
from contextlib import suppress
from itertools import islice, takewhile
from typing import Any, Self
from weakref import WeakSet

from rademacher.errors import InputError
from rademacher.wording import listed

VERSION = 2
_MARK = "rademacher journal"
_SYNC_SECONDS = 1.0
_ELSEWHERE = "It was left as it is. Give the journal another path."
_OPEN_FILES: WeakSet[Any] = WeakSet()

if hasattr(os, "register_at_fork"):  # a forked worker shares the lock, and may outlive a run that is killed
    os.register_at_fork(after_in_child=lambda: [file.close() for file in _OPEN_FILES])


def read_journal(path: Any, most: int | None = None) -> list[dict[str, Any]]:
    """The header and the entries, without a lock or a change; nothing if the file is no journal."""
    if not (isinstance(path, str | os.PathLike) and os.path.isfile(path)):
        return []
    with suppress(OSError), open(path, "rb") as file:
        header = _parsed(file.readline(1 << 26))
        if header and _is_header(header):
            return [header, *takewhile(bool, map(_parsed, islice(file, most)))]  # type: ignore[list-item]
    return []


def former_identity(path: Any) -> dict[str, Any] | None:
    """That of a journal of version 1, which had other digests and another default seed."""
    lines = read_journal(path, 0)
    return lines[0]["identity"] if lines and lines[0].get("version") == 1 else None


class Journal:
    """Opens or creates the file, and holds its lock until `close`. `entries` are those of earlier runs.

    `identity` is JSON data that says whose journal it is. A refusal names the keys that differ, and changes nothing.
    """

    def __init__(self, path: str | os.PathLike[str], kind: str, identity: Mapping[str, Any]) -> None:
        if not isinstance(path, str | os.PathLike):
            raise InputError(f"journal must be the path of a file; got {path!r}.")
        self.path, self.is_new = os.path.abspath(path), False
        if os.path.exists(self.path) and not os.path.isfile(self.path):
            raise InputError(f"The journal {self.path} is not a plain file. Give the path of a file.")
        try:
            self._file = open(self.path, "a+b", buffering=0)  # noqa: SIM115
        except OSError as error:
            raise InputError(f"Cannot open the journal {self.path}: {error.strerror}.") from None
        self._synced = -_SYNC_SECONDS
        _OPEN_FILES.add(self._file)
        try:
            self._lock()
            self.entries = self._recover(
                {"format": _MARK, "version": VERSION, "kind": kind, "identity": dict(identity)}
            )
        except BaseException:
            self._file.close()
            raise

    def append(self, entry: Mapping[str, Any], *, sync: bool = False) -> None:
        """On return the entry outlives the process. With `sync`, or after a second's quiet, a power cut too."""
        if self._file.closed:
            raise InputError(f"The journal {self.path} is closed. Run again to resume from it.")
        line = _line(entry)
        try:
            while line:
                line = line[self._file.write(line) :]
            if sync or time.monotonic() - self._synced >= _SYNC_SECONDS:
                os.fsync(self._file.fileno())
                self._synced = time.monotonic()
        except OSError as error:
            self._file.close()  # a further line would join the torn one
            raise InputError(
                f"Cannot write to the journal {self.path}: {error.strerror}. Mend that, and run again to resume."
            ) from None

    def close(self) -> None:
        if not self._file.closed:
            with self._file:
                os.fsync(self._file.fileno())
                if sys.platform != "win32":  # at once, though a new child has yet to close its copy
                    import fcntl

                    fcntl.flock(self._file, fcntl.LOCK_UN)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def _lock(self) -> None:
        """The system frees the lock when its holder dies."""
        try:
            if sys.platform == "win32":
                import msvcrt

                self._file.seek(0)
                msvcrt.locking(self._file.fileno(), msvcrt.LK_NBLCK, 1)
            else:
                import fcntl

                fcntl.flock(self._file, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except OSError:
            raise InputError(
                f"The journal {self.path} is in use. Wait for the run that has it, or close that run."
            ) from None

    def _recover(self, header: dict[str, Any]) -> list[dict[str, Any]]:
        self._file.seek(0)
        first = self._file.readline(1 << 26)
        if not first.endswith(b"\n") and _line(header).startswith(first):  # new, or killed in its header
            self._file.truncate(0)
            self.append(header, sync=True)
            self.is_new = True
            return []
        self._check(_parsed(first), json.loads(_line(header)))
        *lines, torn = self._file.readall().split(b"\n")
        entries = []
        for number, line in enumerate(lines, 2):
            if (entry := _parsed(line)) is None:
                raise InputError(f"Line {number} of the journal {self.path} is damaged. {_ELSEWHERE}")
            entries.append(entry)
        if torn and _parsed(torn) is not None:  # only its newline is missing
            self._file.write(b"\n")
            entries.append(json.loads(torn))
        elif torn:
            self._file.truncate(self._file.tell() - len(torn))
        return entries

    def _check(self, found: dict[str, Any] | None, header: dict[str, Any]) -> None:
        if found is None or not _is_header(found):
            raise InputError(f"{self.path} is not a journal. {_ELSEWHERE}")
        if found.get("version") not in range(1, VERSION + 1):
            raise InputError(
                f"The journal {self.path} has format version {found.get('version')}, and this rademacher reads "
                f"up to version {VERSION}. Upgrade rademacher to resume it."
            )
        if found.get("kind") != header["kind"]:
            raise InputError(
                f"{self.path} is the journal of a {found.get('kind')}, not of a {header['kind']}. {_ELSEWHERE}"
            )
        theirs, ours = found["identity"], header["identity"]
        if differing := [key for key in ours | theirs if theirs.get(key) != ours.get(key)]:
            raise InputError(
                f"{self.path} is the journal of another {header['kind']}: it differs in {listed(differing, 9)}. "
                f"{_ELSEWHERE}"
            )
        self._file.seek(-1, os.SEEK_CUR)
        if self._file.read(1) != b"\n":
            self._file.write(b"\n")


def _is_header(line: dict[str, Any]) -> bool:
    return line.get("format") == _MARK and isinstance(line.get("identity"), dict)


def _line(entry: Mapping[str, Any]) -> bytes:
    return json.dumps(entry, separators=(",", ":"), allow_nan=False).encode() + b"\n"


def _parsed(line: bytes) -> dict[str, Any] | None:
    try:
        entry = json.loads(line)
    except (ValueError, RecursionError):
        return None
    return entry if isinstance(entry, dict) else None
