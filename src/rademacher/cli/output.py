"""Where a command's result goes."""

import os
import shutil
import sys
from collections.abc import Sequence
from contextlib import ExitStack
from dataclasses import dataclass
from glob import glob
from pathlib import Path
from typing import TYPE_CHECKING

import click

from rademacher.cli.destination import Destination
from rademacher.cli.options import combined
from rademacher.errors import InputError

if TYPE_CHECKING:
    from rademacher.reports.document import Report
    from rademacher.results.base import Result

_STANDARD_OUTPUT = (Path("-"), Path("/dev/stdout"))
_WIDEST = 120
_FILE = click.Path(path_type=Path, readable=False)

output_options = combined(
    click.option("--details", is_flag=True, help="Print the full report, with all that was assumed."),
    click.option("--json", "as_json", is_flag=True, help="Print the result as JSON."),
    click.option("--markdown", is_flag=True, help="Print the report as Markdown, for a pull request."),
    click.option("--html", type=_FILE, metavar="FILE", help="Also write a self-contained report page."),
    click.option("--csv", type=_FILE, metavar="FILE", help="Also write the main table; - prints only that."),
)


@dataclass(frozen=True)
class Output:
    """Make one before the work starts, so that a path that cannot be written is refused at once."""

    as_json: bool
    html: Path | None
    csv: Path | None
    inputs: tuple[str, ...] = ()  # paths that must not be overwritten
    markdown: bool = False
    details: bool = False

    def __post_init__(self) -> None:
        if self.as_json + self.markdown + len(self._printed()) > 1:
            raise InputError("Only one of --json, --markdown, --html - and --csv - can have standard output.")
        files = self._files()
        for file in files:
            file.check(self._sources())
        if len({file.target for file in files}) < len(files):
            raise InputError(f"--html and --csv both name {self.html}. Give each its own file.")

    def show(self, result: "Result", headlines: Sequence[str] = ()) -> None:
        """Write the files, all or none, and then print."""
        with ExitStack() as drafts:
            for file in self._files():
                drafts.enter_context(file.writing(_content(file.flag, result)))
        if printed := self._printed():
            click.echo(_content(printed[0], result), nl=False)
        elif self.markdown:
            click.echo(result.to_markdown(headlines, details=self.details).encode(), nl=False)
        elif self.as_json:
            click.echo(result.to_json())
        else:
            click.echo(_for_terminal(result.report() if self.details else result.summary()))

    def show_refusal(self, title: str, reason: str) -> None:
        """A pull request must not be left without a word, or with that of an earlier run."""
        from rademacher.reports.document import Report
        from rademacher.reports.markdown import to_markdown

        lines = [line.strip() for line in reason.split("\n") if line.strip()]
        click.echo(to_markdown(Report(title=title, verdict=lines)).encode(), nl=False)

    def _asked(self) -> list[Destination]:
        return [
            Destination(flag, path) for flag, path in (("--html", self.html), ("--csv", self.csv)) if path
        ]

    def _files(self) -> list[Destination]:
        return [asked for asked in self._asked() if asked.path not in _STANDARD_OUTPUT]

    def _printed(self) -> list[str]:
        return [asked.flag for asked in self._asked() if asked.path in _STANDARD_OUTPUT]

    def _sources(self) -> list[str]:
        """All that the readers will open: the inputs, and what they match as patterns."""
        matches = (
            path for source in self.inputs for path in glob(os.path.expanduser(source), recursive=True)
        )
        return [*self.inputs, *matches]


def _content(flag: str, result: "Result") -> bytes:
    from rademacher.reports.as_csv import to_csv

    if flag == "--html":
        return result.to_html().encode()
    text = to_csv(result.columns())
    return text.encode("ascii" if text.isascii() else "utf-8-sig")  # without the mark, Excel misreads UTF-8


def _for_terminal(report: "Report") -> str:
    """The report, with an escape such as \\u03b4 for each character that the terminal lacks."""
    from rademacher.reports.terminal import DEFAULT_WIDTH, to_text

    width = min(shutil.get_terminal_size((DEFAULT_WIDTH, 0)).columns, _WIDEST)
    encoding = getattr(sys.stdout, "encoding", None) or "utf-8"
    return to_text(report, width).encode(encoding, "backslashreplace").decode(encoding)
