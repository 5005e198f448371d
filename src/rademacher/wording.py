"""Small pieces of wording, and keeping users' text inert."""

import re
from collections.abc import Sequence

# Control characters, and the marks that reorder or break the text around them.
_ACTIVE = re.compile("[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff]")
_COMMAND = re.compile(r"(?<!\S):(?=:)")  # GitHub Actions obeys a line that starts with ::


def inert(text: str) -> str:
    """Spell out every character that a terminal or a CI log would act on."""
    spelled = _ACTIVE.sub(lambda match: match.group().encode("unicode_escape").decode(), text)
    return _COMMAND.sub(r"\\x3a", spelled)


def percent(confidence: float) -> str:
    return f"{confidence * 100:.12g}%"


def counted(count: int, noun: str, plural: str | None = None) -> str:
    return f"{count:,} {noun if count == 1 else plural or noun + 's'}"


def listed(items: Sequence[object], most: int = 3, last: str = "and") -> str:
    """'a, b and c', or 'a, b, c and 4 more'."""
    words = [str(item) for item in items[:most]]
    if len(items) > most:
        words.append(f"{len(items) - most:,} more")
    return f" {last} ".join(filter(None, [", ".join(words[:-1]), *words[-1:]]))
