"""The options by which `certify`, `audit` and `threshold` learn which rows are related."""

from typing import TYPE_CHECKING, Any

import click

from rademacher.cli.options import combined

if TYPE_CHECKING:
    import polars

group_options = combined(
    click.option(
        "--group",
        "--id",
        "group",
        metavar="COLUMN",
        help="Rows that share its value are related; one of each is used.",
    ),
    click.option("--independent", is_flag=True, help="Use every row, even where an id repeats."),
)


def pop_groups(frame: "polars.DataFrame", options: dict[str, Any]) -> str | bool | None:
    """Take the values of `group_options` out of `options`, as the `groups` of the Python call."""
    from rademacher.readers.frames import pick_column

    group, independent = options.pop("group"), options.pop("independent")
    if group is not None and independent:
        raise click.UsageError("--group says that rows are related, and --independent that they are not.")
    if group is not None:
        return pick_column(frame, group, "--group").name
    return False if independent else None
