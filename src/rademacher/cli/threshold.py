"""`rademacher threshold`."""

from pathlib import Path
from typing import Any

import click

from rademacher.cli.options import confidence_option, given
from rademacher.cli.output import Output, output_options
from rademacher.cli.reading import pop_reading, reading_options
from rademacher.cli.related_rows import group_options, pop_groups
from rademacher.errors import InputError

_SCORES = ("score", "scores", "y_score", "probability", "prob", "proba", "y_prob")
_LABELS = ("label", "labels", "target", "y", "y_true", "truth")


@click.command(short_help="Choose a decision threshold that is proved to meet a target.")
@click.argument("file")
@click.option(
    "--score", "--scores", metavar="COLUMN", help="The scores.  [default: score, or a name like it]"
)
@click.option("--target", "--label", metavar="COLUMN", help="The true labels.  [default: label, or the like]")
@click.option("--positive", metavar="LABEL", help="The positive label, unless it is 1, true or yes.")
@click.option("--min-precision", type=float, metavar="P", help="The precision to prove.")
@click.option("--min-recall", type=float, metavar="R", help="The recall to prove.")
@click.option(
    "--max-false-positive-rate",
    "--max-fpr",
    type=float,
    metavar="F",
    help="The false positive rate to prove.",
)
@click.option("--require", is_flag=True, help="Exit with 1 if the targets cannot be proved.")
@group_options
@click.option("--seed", "rng", type=int, metavar="S", help="Picks the row of each group.  [default: 0]")
@confidence_option
@reading_options
@output_options
def threshold(
    file: str,
    score: str | None,
    target: str | None,
    require: bool,
    as_json: bool,
    html: Path | None,
    csv: Path | None,
    **options: Any,
) -> None:
    """Choose a decision threshold whose precision, recall or false positive rate is proved on new data.

    FILE has one row an example, with a score and a true label; - reads standard input.

    \b
    Example:
      rademacher threshold examples/loans.csv --score score --target defaulted --min-precision 0.9
    """
    from rademacher.questions.threshold import threshold as choose
    from rademacher.readers.frames import pick_column, read_frame

    output = Output(as_json, html, csv, inputs=(file,))
    frame = read_frame(file, **pop_reading(options))
    score = pick_column(frame, score or _usual(frame.columns, _SCORES, "--score"), "--score").name
    target = pick_column(frame, target or _usual(frame.columns, _LABELS, "--target"), "--target").name
    groups = pop_groups(frame, options)
    result = choose(score, target, data=frame, groups=groups, **given(options))
    output.show(result)
    if require and not result.met:
        click.get_current_context().exit(1)


def _usual(columns: list[str], names: tuple[str, ...], flag: str) -> str:
    """The one column that has one of the usual names."""
    from rademacher.inputs.tabular.names import quoted

    found = [column for column in columns if column.strip().lower() in names]
    if len(found) != 1:
        raise InputError(f"Name the column of {names[1]} with {flag}. The columns are {quoted(columns, 12)}.")
    return found[0]
