"""`rademacher audit`."""

import click

from rademacher.cli.answering import Answer, Gate, Request, answering
from rademacher.cli.help import GroupedCommand
from rademacher.cli.options import confidence_option, draw_options, feature_options, row_options, time_option
from rademacher.errors import InputError
from rademacher.wording import listed

_OF_A_SEARCH = ("depth", "min_size", "bins", "max_slices", "n_draws", "features")


@click.command(
    cls=GroupedCommand,
    common="--target --fail-if-worse",
    short_help="Find the slices of the data where a model is proved to be worse.",
)
@click.argument("file")
@click.option("--loss", "--losses", "losses", metavar="COLUMN", help="The losses: 0/1, or within --range.")
@click.option("--correct", metavar="COLUMN", help="Instead: 1 where the model was right and 0 where wrong.")
@click.option("--target", "--label", "y", metavar="COLUMN", help="Instead: the true labels.")
@click.option("--prediction", "--predictions", "predictions", metavar="COLUMN", help="The predicted labels.")
@click.option("--positive", metavar="LABEL", help="The positive label, unless it is 1, true or yes.")
@click.option(
    "--by",
    multiple=True,
    metavar="COLUMNS",
    help="No search: every group's rates and gaps. age:30:50 cuts numbers.",
)
@click.option("--cross", is_flag=True, default=None, help="A group for each combination of the --by columns.")
@click.option("--depth", type=int, metavar="K", help="Most conditions in a slice.  [default: 2]")
@click.option("--min-size", type=int, metavar="M", help="Fewest rows in a slice.  [default: 10]")
@click.option("--bins", type=int, metavar="K", help="Quantiles at which numbers are cut.  [default: 20]")
@click.option("--max-slices", type=int, metavar="K", help="Most slices to list.  [default: 10]")
@click.option(
    "--range", "--loss-range", "loss_range", type=float, nargs=2, metavar="LOW HIGH", help="Limits of a loss."
)
@click.option("--fail-if-worse", is_flag=True, help="Exit with 1 if any slice or group is proved worse.")
@row_options("--id")
@time_option
@feature_options
@confidence_option
@draw_options
@answering
def audit(request: Request) -> Answer:
    """Find where a model is really worse, allowing for the search over slices.

    FILE has one row an example; - reads standard input. Say how the model did with --loss, with --correct,
    or with --target and --prediction. All other columns but ids are searched, unless --by names the groups
    to compare.

    \b
    Examples:
      rademacher audit examples/loans.csv --target defaulted --prediction predicted --exclude score
      rademacher audit examples/loans.csv --target defaulted --prediction predicted --by employment
    """
    from rademacher.questions.audit import audit as search

    outcomes = [name for name in ("losses", "correct", "y", "predictions") if name in request.options]
    if outcomes not in (["losses"], ["correct"], ["y", "predictions"]):
        raise click.UsageError("Give --loss COLUMN, or --correct COLUMN, or both --target and --prediction.")
    is_gated = request.take("fail_if_worse")
    if "by" in request.options:
        request.refuse(_OF_A_SEARCH, "is for a search of slices, and --by makes none")
        table = search(request.frame(), by=list(request.take("by")), **request.options)
        if is_gated and not table.spreads:
            raise InputError(
                f"{listed(table.by)} gives only one group, so --fail-if-worse has nothing to judge. "
                "Check that the column is filled in."
            )
        gaps = [f"the {gap.measure} is worse where {gap.by} is {gap.group}" for gap in table.worse]
        gate = Gate(not gaps, gaps[0] if gaps else "no group is shown to be worse")
        return Answer(table, [gate] * is_gated)
    result = search(request.frame(), **request.options)
    worse = [found.description for part in result.parts for found in part.worse]
    gate = Gate(
        not worse, f"the model is worse where {worse[0]}" if worse else "no slice is shown to be worse"
    )
    return Answer(result, [gate] * is_gated)
