"""Where a command's result goes."""

import shutil
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

import click

from rademacher.cli.options import combined

if TYPE_CHECKING:
    from rademacher.results.base import Result

output_options = combined(
    click.option("--json", "as_json", is_flag=True, help="Print the result as JSON."),
    click.option("--html", type=click.Path(path_type=Path), help="Also write a self-contained report page."),
    click.option("--csv", type=click.Path(path_type=Path), help="Also write the main table."),
)


@dataclass(frozen=True)
class Output:
    """Make one before the work starts, so that a path that cannot be written is refused at once."""

    as_json: bool
    html: Path | None
    csv: Path | None
    inputs: tuple[str, ...] = ()  # paths that must not be overwritten

    def show(self, result: "Result") -> None:
        from rademacher.reports.terminal import DEFAULT_WIDTH, to_text

        width = min(shutil.get_terminal_size((DEFAULT_WIDTH, 0)).columns, 120)
        click.echo(result.to_json() if self.as_json else to_text(result.report(), width))
