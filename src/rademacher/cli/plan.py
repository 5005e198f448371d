"""`rademacher plan`."""

from decimal import Decimal
from pathlib import Path
from typing import Any

import click

from rademacher.cli.class_names import classifier_choice, named_class
from rademacher.cli.options import confidence_option, given
from rademacher.cli.output import Output, output_options
from rademacher.cli.reading import pop_reading, reading_options, score_options


def _count(text: str) -> int:
    """A whole number, which may be written as 1e6."""
    try:
        number = Decimal(text)
        if number.adjusted() < 1000 and number == int(number):
            return int(number)
    except (ArithmeticError, ValueError):
        pass
    raise click.BadParameter(f"give a whole number such as 5000 or 1e6; got {text!r}.")


@click.command()
@click.argument("files", nargs=-1, metavar="[PILOT]...")
@click.option("--n", "-n", "n", type=_count, metavar="N", help="Number of examples.")
@click.option("--margin", type=float, metavar="M", help="From the winner's score to its bound, such as 0.02.")
@click.option(
    "--n-candidates", type=_count, metavar="K", help="Number of candidates.  [default: 1, or the pilot's]"
)
@click.option(
    "--vc-dimension", "--vc", type=int, metavar="D", help="Plan for any class of this VC dimension."
)
@click.option("--class", "class_name", type=classifier_choice, help="Plan for certify with this class.")
@click.option("--depth", type=int, metavar="D", help="Of trees.  [default: 2]")
@click.option("--n-features", "--features", "n_features", type=int, metavar="D", help="With --class.")
@click.option(
    "--error-rate", type=float, metavar="E", help="The most that the winner will err.  [default: any]"
)
@click.option(
    "--range",
    "--score-range",
    "score_range",
    type=float,
    nargs=2,
    metavar="LOW HIGH",
    help="Scores lie in this range.  [default: they are 0 or 1]",
)
@click.option("--pilot", multiple=True, metavar="FILE", help="A table of scores; the same as PILOT.")
@click.option("--gap", type=float, metavar="G", help="With a pilot: the true gap to detect, such as 0.02.")
@click.option("--power", type=float, metavar="P", help="The chance of detecting it.  [default: 0.8]")
@click.option("--baseline", metavar="NAME", help="The leader's rival in the pilot.  [default: the runner-up]")
@click.option("--lower-is-better", is_flag=True, default=None, help="The pilot holds losses.")
@click.option("--metric", metavar="NAME", help="Evaluation logs: the metric.")
@confidence_option
@score_options
@reading_options
@output_options
def plan(
    files: tuple[str, ...],
    pilot: tuple[str, ...],
    class_name: str | None,
    depth: int | None,
    as_json: bool,
    html: Path | None,
    csv: Path | None,
    **options: Any,
) -> None:
    """How many examples, how wide a margin, how many candidates.

    \b
    rademacher plan --margin 0.02 --n-candidates 100
    rademacher plan --n 500 --class stumps --n-features 30
    rademacher plan --n 500 --margin 0.05
    rademacher plan pilot.csv --gap 0.02
    """
    from rademacher.questions.plan import plan

    files += pilot
    output = Output(as_json, html, csv, inputs=files)
    reading = pop_reading(options) | given({"metric": options.pop("metric")})
    if files:
        from rademacher.readers.scores import read_scores

        meaning = given({name: options.pop(name) for name in ("score_range", "lower_is_better")})
        options["pilot"] = read_scores(files, **meaning, **reading)
    else:
        _count_candidates(reading, options)
    if class_name is not None:
        options["function_class"] = named_class(class_name, depth=depth)
    elif depth is not None:
        raise click.UsageError("--depth needs --class trees.")
    output.show(plan(**given(options)))


def _count_candidates(reading: dict[str, Any], options: dict[str, Any]) -> None:
    """Without a pilot there are no names, so `--candidates 100` can only be a count."""
    names = reading.get("candidates", ())
    if len(names) == 1 and options["n_candidates"] is None:
        options["n_candidates"] = click.INT(reading.pop("candidates")[0], ctx=click.get_current_context())
    for parameter in click.get_current_context().command.params:
        if parameter.name in reading:
            raise click.UsageError(f"{parameter.opts[0]} says how to read a pilot file, and none is given.")
