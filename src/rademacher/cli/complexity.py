"""`rademacher complexity`."""

from dataclasses import replace
from typing import TYPE_CHECKING, Any

import click

from rademacher.cli.answering import (
    SCORE_OPTIONS,
    Answer,
    Request,
    answering,
)
from rademacher.cli.class_names import class_choice, named_class
from rademacher.cli.help import GroupedCommand
from rademacher.cli.options import (
    draw_options,
    score_options,
)
from rademacher.wording import counted, listed

if TYPE_CHECKING:
    from rademacher.data.frame import Frame

_CLASS_SETTINGS = ("depth", "radius", "kernel", "gamma")


@click.command(cls=GroupedCommand, common="--target")
@click.argument("files", nargs=-1, required=True)
@click.option(
    "--class", "class_name", type=class_choice, help="A class of functions; FILES is then features."
)
@click.option("--depth", type=int, metavar="D", help="Of trees or slices.  [default: 2]")
@click.option("--radius", type=float, metavar="R", help="Of a ball.  [default: 1]")
@click.option(
    "--kernel", type=click.Choice(["rbf", "poly", "linear"]), help="Of a kernel ball.  [default: rbf]"
)
@click.option("--gamma", type=float, metavar="G", help="Of a kernel.  [default: 1/features]")
@click.option("--absolute", is_flag=True, help="Take the absolute value inside the maximum.")
@click.option("--metric", metavar="NAME", help="Evaluation logs: the metric.")
@score_options
@draw_options
@answering
def complexity(request: Request) -> Answer:
    """How well a table's best column, or a class, fits coin flips.

    \b
    rademacher complexity scores.csv
    rademacher complexity data.csv --class stumps --target y
    """
    from rademacher.questions.complexity import complexity

    if (name := request.take("class_name")) is None:
        request.refuse(_CLASS_SETTINGS, "needs --class")
        return Answer(complexity(request.scores(), **request.options))
    kind = named_class(name, **request.taken(*_CLASS_SETTINGS))
    if len(request.files) > 1:
        raise click.UsageError("--class takes one file of features.")
    left_out = [name for names in request.taken("y", "exclude").values() for name in names]
    ids, where = request.take("id_column", ()), request.take("where")
    request.refuse(SCORE_OPTIONS, "is for tables of scores; it does not go with --class")
    X, notes = _features(request.frame(), where, [*left_out, *ids])
    if not left_out:
        notes.append("No column was taken for labels. If one holds them, leave it out with --target.")
    answer = complexity(kind, X, **request.options)
    return Answer(replace(answer, notes=(*answer.notes, *notes)))


def _features(frame: "Frame", where: Any, left_out: list[str]) -> tuple[list[Any], list[str]]:
    import numpy as np

    from rademacher.data.column import column_at
    from rademacher.tables.examples import Examples, not_features

    examples = Examples(frame, where)
    examples.relate(np.zeros(examples.frame.height), None, False, held_out=False, asks=False)
    positions, unasked = examples.attributes(exclude=left_out, for_model=True)
    names = [frame.names[k] for k in positions]
    return [column_at(examples.frame, k) for k in positions], [
        f"{counted(len(names), 'feature')}: {listed(names)}.",
        *not_features(unasked),
    ]
