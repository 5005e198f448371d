"""What a module says about the tool whose logs it reads."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from rademacher.readers.logs.choices import Choices
from rademacher.readers.logs.records import LogScores


@dataclass(frozen=True, kw_only=True)
class Tool:
    name: str
    options: tuple[str, ...]  # the fields of `Choices` that apply
    recognises: Callable[[Path, str], bool]  # from a file's path and its opening text
    read: Callable[[list[Path], Choices], LogScores]
