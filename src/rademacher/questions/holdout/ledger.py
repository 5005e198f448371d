"""What the sealed rows have been spent on. Each use is written down before its first evaluation."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from os import PathLike
from pathlib import Path
from typing import Any

from rademacher.errors import InputError
from rademacher.machine.journal import Journal

_FRESH = "Other candidates need fresh rows."


class SpendingLedger:
    """The journal is read anew and locked for each use, so that two holdouts on it cannot both spend."""

    def __init__(self, path: str | PathLike[str] | None, identity: Mapping[str, Any]) -> None:
        self._path = Path(path).absolute() if isinstance(path, str | PathLike) else path
        self._identity = identity
        self._journal: Journal | None = None
        self._entries: list[dict[str, Any]] = []
        with self._opened():  # the split is fixed before the search sees a row
            self.facts: dict[str, Any] = {
                "journal": self._journal and self._journal.path,
                "journal_is_new": bool(self._journal and self._journal.is_new),
            }

    def first_terms(self) -> dict[str, Any]:
        with self._opened():
            return self._entries[0]["terms"] if self._entries else {}

    @contextmanager
    def spending(self, use: str, terms: Mapping[str, Any]) -> Iterator[None]:
        """The first use and its terms bind all later ones."""
        with self._opened():
            if not self._entries:
                self.write({"use": use, "terms": terms})
            first = self._entries[0]
            if first["use"] != use:
                raise InputError(f"The sealed rows were already spent by {first['use']}. {_FRESH}")
            if changed := [name for name in terms if first["terms"].get(name) != terms[name]]:
                raise InputError(
                    f"The sealed rows were already spent by {use}, and this call differs in {' and '.join(changed)}. "
                    f"Repeat the first call to resume it or to see its result. {_FRESH}"
                )
            yield

    def having(self, key: str) -> list[dict[str, Any]]:
        return [entry for entry in self._entries if key in entry]

    def write(self, entry: dict[str, Any], *, sync: bool = True) -> None:
        if self._journal:
            self._journal.append(entry, sync=sync)
        self._entries.append(entry)

    @contextmanager
    def _opened(self) -> Iterator[None]:
        if self._path is None:
            yield
            return
        with Journal(self._path, "holdout", self._identity) as journal:
            if len(journal.entries) < len(self._entries):
                raise InputError(
                    f"The journal {self._path} has lost its record of the sealed rows. Restore it."
                )
            self._journal, self._entries = journal, journal.entries
            try:
                yield
            finally:
                self._journal = None
