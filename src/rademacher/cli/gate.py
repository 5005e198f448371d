"""`rademacher gate`."""

import click

from rademacher.cli.answering import Answer, Request, answering
from rademacher.cli.help import GroupedCommand
from rademacher.cli.options import (
    averaging_options,
    confidence_option,
    draw_options,
    layout_options,
    time_option,
)


@click.command(
    cls=GroupedCommand,
    common="--id --target --group --markdown",
    short_help="Fail CI unless a changed model meets your rules.",
)
@click.argument("files", nargs=-1, required=True, metavar="OLD NEW")
@click.option(
    "--rule", "rules", multiple=True, required=True, metavar="TEXT", help="A rule; give one or more."
)
@click.option(
    "--by", metavar="COLUMN", help="Also fail if a rule is shown to be broken on any of these tasks."
)
@click.option("--allow-open", is_flag=True, default=None, help="Fail only on what is shown to be broken.")
@click.option(
    "--evidence",
    type=click.Choice(["proved", "calibrated", "usual"]),
    help="The kind of bound that decides.  [default: proved, where that is of use]",
)
@click.option("--baseline", metavar="NAME", help="If the files hold both sides: the old one.")
@click.option("--challenger", metavar="NAME", help="And the new one.")
@click.option(
    "--range-of",
    "ranges",
    type=(str, float, float),
    multiple=True,
    metavar="NAME LOW HIGH",
    help="The possible scores of one measure.",
)
@click.option(
    "--tried", "--n-tried", "n_tried", type=int, metavar="N", help="Challengers tried on these rows."
)
@averaging_options
@time_option
@confidence_option
@layout_options
@draw_options
@answering
def gate(request: Request) -> Answer:
    """Check the results NEW against the results OLD, and exit with 1 unless every rule is shown to hold.

    Each is a table with a row for each example, an evaluation log, or a folder. A rule names a column, a
    metric of the logs, or with --target a metric of predictions.

    \b
    Examples:
      rademacher gate main.csv pr.csv --rule "correct >= baseline - 0.03"
      rademacher gate main.csv pr.csv --by task \\
        --rule "correct >= baseline - 0.01" --rule "refused <= 0.02" \\
        --rule "latency <= baseline * 1.1" --rule "p95(latency) <= 2"
    """
    from rademacher.questions.gate.call import gate as check

    names, reading = request.taken("baseline", "challenger"), request.reading()
    if len(names) == 1 or (not names and len(request.files) != 2):
        raise click.UsageError(
            "Give two files or folders, OLD and NEW, or name both --baseline and --challenger."
        )
    ranges = request.take("ranges", ())
    if len({name for name, *_ in ranges}) < len(ranges):
        raise click.UsageError("--range-of names one measure twice. Give it once.")
    old, new = names.values() if names else request.files
    table = list(request.files) if names else None
    result = check(
        old, new, table=table, ranges={name: ends for name, *ends in ranges}, **request.options, **reading
    )
    return Answer(result, has_passed=result.passed)
