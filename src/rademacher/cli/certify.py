"""`rademacher certify`."""

import click

from rademacher.cli.answering import Answer, Request, answering
from rademacher.cli.class_names import classifier_choice, named_class
from rademacher.cli.options import confidence_option, draw_options, feature_options, row_options, time_option


@click.command()
@click.argument("file")
@click.option("--target", required=True, metavar="COLUMN", help="The column of labels.")
@click.option(
    "--class",
    "class_names",
    type=classifier_choice,
    multiple=True,
    default=["stumps"],
    help="The class to search. Repeat it to pick among several by the bound.  [default: stumps]",
)
@click.option("--depth", type=int, metavar="D", help="Of trees: 1 or 2.  [default: 2]")
@row_options("--id")
@time_option
@feature_options
@confidence_option
@draw_options
@answering
def certify(request: Request) -> Answer:
    """Fit a readable rule to all the rows, and prove a bound on its true error.

    \b
    rademacher certify data.csv --target y --class stumps
    rademacher certify data.csv --target y --class stumps --class trees
    """
    from rademacher.questions.certify import certify

    names = dict.fromkeys(request.take("class_names"))
    if "trees" not in names:
        request.refuse(["depth"], "needs --class trees")
    kinds = [named_class(name, **request.taken("depth") if name == "trees" else {}) for name in names]
    return Answer(certify(kinds, request.frame(), request.take("target"), **request.options))
