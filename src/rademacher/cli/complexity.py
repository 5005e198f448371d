"""`rademacher complexity`."""

from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from rademacher.cli.class_names import class_choice, named_class
from rademacher.cli.options import draw_options, given
from rademacher.cli.output import Output, output_options
from rademacher.cli.reading import pop_reading, reading_options, score_options

if TYPE_CHECKING:
    from rademacher.classes.base import FunctionClass
    from rademacher.results.complexity import Complexity

_CLASS_SETTINGS = ("depth", "radius", "kernel", "gamma")
_FOR_FEATURE_FILES = {"sheet", "delimiter", "decimal", "encoding", "header_row", "id_column", "exclude"}


@click.command()
@click.argument("files", nargs=-1, required=True)
@click.option(
    "--class", "class_name", type=class_choice, help="A class of functions; FILES is then features."
)
@click.option("--target", multiple=True, metavar="COLUMN", help="With --class: a column to leave out.")
@click.option("--depth", type=int, metavar="D", help="Of trees or slices.  [default: 2]")
@click.option("--radius", type=float, metavar="R", help="Of a ball.  [default: 1]")
@click.option(
    "--kernel", type=click.Choice(["rbf", "poly", "linear"]), help="Of a kernel ball.  [default: rbf]"
)
@click.option("--gamma", type=float, metavar="G", help="Of a kernel.  [default: 1/features]")
@click.option("--absolute", is_flag=True, help="Take the absolute value inside the maximum.")
@click.option("--metric", metavar="NAME", help="Evaluation logs: the metric.")
@score_options
@reading_options
@draw_options
@output_options
def complexity(
    files: tuple[str, ...],
    class_name: str | None,
    target: tuple[str, ...],
    as_json: bool,
    html: Path | None,
    csv: Path | None,
    **options: Any,
) -> None:
    """How well a table's best column, or a class, fits coin flips.

    \b
    rademacher complexity scores.csv
    rademacher complexity data.csv --class stumps --target y
    """
    output = Output(as_json, html, csv, inputs=files)
    reading = pop_reading(options) | given({"metric": options.pop("metric")})
    settings = given({name: options.pop(name) for name in _CLASS_SETTINGS})
    if class_name is None:
        if target or settings:
            raise click.UsageError(f"--{next(iter(settings), 'target')} needs --class.")
        output.show(_of_table(files, reading, given(options)))
    else:
        output.show(_of_class(named_class(class_name, **settings), files, target, reading, given(options)))


def _of_table(files: tuple[str, ...], reading: dict[str, Any], options: dict[str, Any]) -> "Complexity":
    from rademacher.questions.complexity import complexity
    from rademacher.readers.scores import read_scores

    return complexity(read_scores(files, n_jobs=options.get("n_jobs"), **reading), **options)


def _of_class(
    kind: "FunctionClass",
    files: tuple[str, ...],
    targets: tuple[str, ...],
    reading: dict[str, Any],
    options: dict[str, Any],
) -> "Complexity":
    from rademacher.cli.feature_columns import feature_columns
    from rademacher.questions.complexity import complexity
    from rademacher.readers.frames import read_frame
    from rademacher.reports.text import counted, listed

    if len(files) > 1 or len(reading.get("id_column", ())) > 1:
        raise click.UsageError("--class takes one file of features, with at most one --id.")
    for parameter in click.get_current_context().command.params:
        if parameter.name in reading.keys() - _FOR_FEATURE_FILES:
            raise click.UsageError(
                f"{parameter.opts[0]} is for tables of scores; it does not go with --class."
            )
    (id_column,) = reading.pop("id_column", (None,))
    exclude = reading.pop("exclude", ())
    frame = read_frame(files[0], **reading)
    names, left_out = feature_columns(frame, targets, exclude, id_column=id_column)
    notes = [f"{counted(len(names), 'feature')}: {listed(names)}.", *left_out]
    if not (targets or exclude):
        notes.append("No column was taken for labels. If one holds them, leave it out with --target.")
    answer = complexity(kind, frame[names], **options)
    return replace(answer, notes=(*answer.notes, *notes))
