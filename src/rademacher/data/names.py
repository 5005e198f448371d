"""Splitting names into words, and finding columns by name."""

import difflib
import re
import unicodedata
from collections.abc import Hashable, Sequence
from fnmatch import fnmatchcase
from typing import Any

from rademacher.errors import InputError

DIGITS = "0123456789"
_WORD = re.compile(r"[A-Z]?[a-z]+\d*|[A-Z]+(?![a-z])\d*|[^\W_]+|#")


def words(name: Hashable) -> list[str]:
    text = str(name)
    if not text.isascii():
        text = "".join(c for c in unicodedata.normalize("NFKD", text) if not unicodedata.combining(c))
    return [word.lower() for word in _WORD.findall(text)]


def pattern(text: object) -> str:
    """A name apart from its numbers."""
    return re.sub(r"\d+", "0", str(text))


def quoted(names: Sequence[Any], most: int = 4) -> str:
    shown = ", ".join(repr(str(name)[:60]) for name in names[:most])
    return shown if len(names) <= most else f"{shown} and {len(names) - most:,} more"


def position_of(name: Hashable, names: Sequence[Hashable], option: str, what: str = "column") -> int:
    """Where `name` is in `names`, allowing for letter case, spaces and a number given as text."""
    for form in (lambda text: text, str, words):
        wanted = form(name)
        found = [position for position, other in enumerate(names) if form(other) == wanted]
        if len(found) == 1:
            return found[0]
        if found:
            raise InputError(
                f"{option} names {name!r}, but {len(found)} {what}s go by that name. Rename them."
            )
    close = difflib.get_close_matches(str(name), [str(other) for other in names[:2000]], 1)
    advice = f"Did you mean {close[0]!r}?" if close else f"The {what}s are {quoted(names, 12)}."
    raise InputError(f"{option} names {name!r}, but there is no such {what}. {advice}")


def positions_of(wanted: Sequence[Any], names: Sequence[Hashable], option: str, what: str) -> list[int]:
    """As `position_of`, for several. An entry may also be a list with commas, or a pattern with * and ?."""
    exact = {name: position for position, name in enumerate(names if wanted else ())}
    found: list[int] = []
    for entry in wanted:
        is_list = entry not in exact and isinstance(entry, str)
        for name in [part.strip() for part in entry.split(",")] if is_list else [entry]:
            if name in exact:
                found.append(exact[name])
                continue
            matches = [k for k, other in enumerate(names) if fnmatchcase(str(other), str(name))]
            found += matches or [position_of(name, names, option, what)]
    return list(dict.fromkeys(found))
