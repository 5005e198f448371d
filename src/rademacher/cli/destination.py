"""A file that a command writes: checked before the work starts, and replaced in one step."""

import codecs
import os
import re
import shutil
import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

from rademacher.errors import InputError

_PAGE_SUFFIXES = (".html", ".htm")
_OWN_TABLE = re.compile(  # how each main table starts
    rb"(task,)?name,rank,score,could_be_best|better,worse\s|name,(training_error,proved|evaluations,could_be_best)"
    rb"|model,score,bound,status\s|subject,value,standard_error|n,(margin,textbook|power\s)|by,group,measure,size"
    rb"|rule,outcome,baseline|samples,questions\s|measure,description,status|threshold,precision,precision_low|(model,n|[^,\n]*),complexity,standard_error"
)


@dataclass(frozen=True)
class Destination:
    flag: str
    path: Path

    @property
    def target(self) -> Path:
        """Links are followed, so that writing keeps them."""
        return Path(os.path.realpath(self.path))

    @property
    def is_stream(self) -> bool:
        """A pipe or a device, which is written to and never replaced."""
        return self.path.exists() and not self.path.is_file()

    def check(self, inputs: Iterable[str | os.PathLike[str]]) -> None:
        with self._explained():
            with suppress(FileNotFoundError, NotADirectoryError):
                self.path.stat()  # from Python 3.14, is_dir and exists hide errors such as a name too long
            if self.path.is_dir():
                raise self._refusal("it is a folder. Give a file name")
            if self.path.exists() and not os.access(self.path, os.W_OK):
                raise self._refusal("it is read-only. Choose another path")
            if self.is_stream:
                return
            if self.path.exists():
                self._check_replaceable(inputs)
            if not self.target.parent.is_dir():
                raise self._refusal(
                    f"there is no folder {self.path.parent}. Create it or choose another path"
                )
            with self._draft():
                pass

    @contextmanager
    def writing(self, content: bytes) -> Iterator[None]:
        """Write a draft now, and put it in place if the block ends without an error."""
        with self._explained():
            if self.is_stream:
                yield
                self.path.write_bytes(content)
                return
            with self._draft() as draft:
                with draft.open("wb") as file:
                    if self.target.exists():
                        shutil.copymode(self.target, draft)
                    file.write(content)
                    file.flush()
                    os.fsync(file.fileno())
                yield
                draft.replace(self.target)

    def _check_replaceable(self, inputs: Iterable[str | os.PathLike[str]]) -> None:
        suffix = self.path.suffix.lower()
        for source in inputs:
            if _is_same_file(source, self.path):
                raise self._refusal("it is an input. Choose another path")
            if suffix not in _PAGE_SUFFIXES and Path(os.path.realpath(source)) in self.target.parents:
                raise self._refusal(f"it is a file in the input folder {source}. Choose a path outside it")
        # In `--csv a.csv b.csv c.csv` the output's name was forgotten, and a.csv is meant as an input.
        with self.path.open("rb") as file:
            opening = file.read(4096).removeprefix(codecs.BOM_UTF8).lstrip()
        is_page = self.flag == "--html" and (suffix in _PAGE_SUFFIXES or opening.startswith(b"<"))
        if opening and not is_page and not (self.flag == "--csv" and _OWN_TABLE.match(opening)):
            raise self._refusal(
                f"it holds other data. Give a new file's name after {self.flag}, or remove that one first"
            )

    @contextmanager
    def _draft(self) -> Iterator[Path]:
        draft = self.target.with_name(f".rademacher-{os.urandom(8).hex()}.tmp")
        draft.touch(exist_ok=False)
        try:
            yield draft
        finally:
            draft.unlink(missing_ok=True)

    @contextmanager
    def _explained(self) -> Iterator[None]:
        try:
            yield
        except OSError as error:
            raise self._refusal(f"{error.strerror or error}. Choose another path") from None

    def _refusal(self, reason: str) -> InputError:
        return InputError(f"{self.flag} cannot write {self.path}: {reason}.")


def _is_same_file(source: str | os.PathLike[str], path: Path) -> bool:
    with suppress(OSError):  # a missing input is for the reader to report
        return os.path.samestat(os.stat(sys.stdin.fileno() if str(source) == "-" else source), path.stat())
    return False
