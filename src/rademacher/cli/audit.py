"""`rademacher audit`."""

from pathlib import Path
from typing import Any

import click

from rademacher.cli.options import confidence_option, draw_options, given
from rademacher.cli.output import Output, output_options
from rademacher.cli.reading import pop_reading, reading_options
from rademacher.cli.related_rows import group_options, pop_groups

_OUTCOMES = {"losses": "--loss", "correct": "--correct", "y": "--target", "predictions": "--prediction"}


@click.command(short_help="Find the slices of the data where a model is proved to be worse.")
@click.argument("file")
@click.option("--loss", "--losses", "losses", metavar="COLUMN", help="The losses: 0/1, or within --range.")
@click.option("--correct", metavar="COLUMN", help="Instead: 1 where the model was right and 0 where wrong.")
@click.option("--target", "--label", "y", metavar="COLUMN", help="Instead: the true labels.")
@click.option("--prediction", "--predictions", "predictions", metavar="COLUMN", help="The predicted labels.")
@click.option("--positive", metavar="LABEL", help="The positive label, unless it is 1, true or yes.")
@click.option("--features", multiple=True, metavar="NAMES", help="Columns to slice by: a,b,c or 'age*'.")
@click.option("--exclude", multiple=True, metavar="NAMES", help="Columns not to slice by.")
@click.option("--depth", type=int, metavar="K", help="Most conditions in a slice.  [default: 2]")
@click.option("--min-size", type=int, metavar="M", help="Fewest rows in a slice.  [default: 10]")
@click.option("--bins", type=int, metavar="K", help="Quantiles at which numbers are cut.  [default: 20]")
@click.option("--max-slices", type=int, metavar="K", help="Most slices to list.  [default: 10]")
@click.option(
    "--range", "--loss-range", "loss_range", type=float, nargs=2, metavar="LOW HIGH", help="Limits of a loss."
)
@click.option("--fail-if-worse", is_flag=True, help="Exit with 1 if any slice is proved worse.")
@group_options
@confidence_option
@draw_options
@reading_options
@output_options
def audit(
    file: str,
    features: tuple[str, ...],
    exclude: tuple[str, ...],
    fail_if_worse: bool,
    as_json: bool,
    html: Path | None,
    csv: Path | None,
    **options: Any,
) -> None:
    """Find where a model is really worse, allowing for the search over slices.

    FILE has one row an example; - reads standard input. Say how the model did with --loss, with --correct,
    or with --target and --prediction. All other columns but ids are searched.

    \b
    Example:
      rademacher audit examples/loans.csv --target defaulted --prediction predicted --exclude score
    """
    from rademacher.questions.audit import audit as search
    from rademacher.readers.frames import pick_column, read_frame

    if [name for name in _OUTCOMES if options[name] is not None] not in (
        ["losses"],
        ["correct"],
        ["y", "predictions"],
    ):
        raise click.UsageError("Give --loss COLUMN, or --correct COLUMN, or both --target and --prediction.")
    output = Output(as_json, html, csv, inputs=(file,))
    frame = read_frame(file, **pop_reading(options))
    for name, flag in _OUTCOMES.items():
        if options[name] is not None:
            options[name] = pick_column(frame, options[name], flag).name
    groups = pop_groups(frame, options)
    result = search(frame, features=features or None, exclude=exclude, groups=groups, **given(options))
    output.show(result)
    if fail_if_worse and any(part.worse for part in result.parts):
        click.get_current_context().exit(1)
