"""What the user says about how a file is written."""

import codecs
from collections.abc import Hashable
from dataclasses import dataclass

from rademacher.data.options import whole_number
from rademacher.errors import InputError

_DELIMITER_NAMES = {"tab": "\t", "\\t": "\t", "space": " ", "comma": ",", "semicolon": ";", "pipe": "|"}


@dataclass(kw_only=True)
class FileOptions:
    """None leaves a setting to be detected."""

    sheet: str | int | None = None
    delimiter: str | None = None
    decimal: str | None = None
    encoding: str | None = None
    header_row: int | None = None  # counting from 1; 0 says that there is none
    text_names: tuple[Hashable, ...] = ()  # columns that must stay text, so that 1.1 and 1.10 are two ids
    is_held: bool = False  # the whole table will be needed in memory
    n_files: int = 1  # that are read in one job

    def __post_init__(self) -> None:
        if self.delimiter is not None:
            self.delimiter = _DELIMITER_NAMES.get(self.delimiter, self.delimiter)
            if len(self.delimiter) != 1 or self.delimiter in '"\r\n' or not self.delimiter.isascii():
                raise InputError(
                    f"The delimiter must be one character, or tab or space; got {self.delimiter!r}."
                )
        if self.decimal not in (None, ".", ","):
            raise InputError(f"The decimal mark must be . or , and not {self.decimal!r}.")
        if self.header_row is not None:
            self.header_row = whole_number(self.header_row, "The header row", 0, 10_000)
        try:
            codecs.lookup(self.encoding or "utf-8")
            b"\0\0\0\0".decode(self.encoding or "utf-8", "ignore")
        except (LookupError, UnicodeError):
            raise InputError(
                f"There is no text encoding {self.encoding!r}. Try utf-8, utf-16 or cp1252."
            ) from None

    def refuse(self, names: str, source: str) -> None:
        """An option that would do nothing is a misunderstanding."""
        for name in (name for name in names.split() if getattr(self, name) is not None):
            raise InputError(f"--{name.replace('_', '-')} ({name}=) does not apply to {source}.")
