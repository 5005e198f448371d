"""`rademacher plan`."""

from decimal import Decimal

import click

from rademacher.cli.answering import FILE_OPTIONS, SCORE_OPTIONS, Answer, Request, answering
from rademacher.cli.class_names import classifier_choice, named_class
from rademacher.cli.help import GroupedCommand
from rademacher.cli.options import confidence_option, range_option, score_options


def _count(text: str) -> int:
    """A whole number, which may be written as 1e6."""
    try:
        number = Decimal(text)
        if number.adjusted() < 1000 and number == int(number):
            return int(number)
    except (ArithmeticError, ValueError):
        pass
    raise click.BadParameter(f"give a whole number such as 5000 or 1e6; got {text!r}.")


@click.command(cls=GroupedCommand, common="--n --range")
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
@range_option("Scores lie in this range.  [default: they are 0 or 1]")
@click.option("--pilot", multiple=True, metavar="FILE", help="A table of scores; the same as PILOT.")
@click.option("--gap", type=float, metavar="G", help="With a pilot: the true gap to detect, such as 0.02.")
@click.option(
    "--tolerance", type=float, metavar="T", help="With a pilot of two runs: size a gate at this loss."
)
@click.option("--power", type=float, metavar="P", help="The chance of detecting it.  [default: 0.8]")
@click.option("--baseline", metavar="NAME", help="The leader's rival in the pilot.  [default: the runner-up]")
@click.option("--lower-is-better/--higher-is-better", default=None, help="The pilot holds losses.")
@click.option("--metric", metavar="NAME", help="Evaluation logs: the metric.")
@confidence_option
@score_options
@answering
def plan(request: Request) -> Answer:
    """How many examples, how wide a margin, how many candidates.

    \b
    rademacher plan --margin 0.02 --n-candidates 100
    rademacher plan --n 500 --class stumps --n-features 30
    rademacher plan --n 500 --margin 0.05
    rademacher plan pilot.csv --gap 0.02
    rademacher plan run1.csv run2.csv --tolerance 0.02
    """
    from rademacher.questions.plan import plan

    options = request.options
    if request.files:
        options["pilot"] = request.scores()
    elif len(options.get("candidates", ())) == 1 and "n_candidates" not in options:
        # There are no names to list, so --candidates gives their number.
        options["n_candidates"] = click.INT(request.take("candidates")[0], ctx=click.get_current_context())
    request.refuse((*FILE_OPTIONS, *SCORE_OPTIONS), "says how to read a pilot file, and none is given")
    if "class_name" in options:
        options["function_class"] = named_class(request.take("class_name"), depth=request.take("depth"))
    request.refuse(["depth"], "needs --class trees")
    return Answer(plan(**options))
