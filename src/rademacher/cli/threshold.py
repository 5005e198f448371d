"""`rademacher threshold`."""

from typing import TYPE_CHECKING

import click

from rademacher.cli.answering import Answer, Gate, Request, answering
from rademacher.cli.help import GroupedCommand
from rademacher.cli.options import confidence_option, row_options, time_option
from rademacher.data.asking import Question, Reading
from rademacher.data.names import position_of, quoted
from rademacher.errors import InputError

if TYPE_CHECKING:
    from rademacher.data.frame import Frame

_SCORES = ("score", "scores", "y_score", "probability", "prob", "proba", "y_prob")
_LABELS = ("label", "labels", "target", "y", "y_true", "truth")


@click.command(
    cls=GroupedCommand,
    common="--target --positive",
    short_help="Choose a decision threshold that is proved to meet a target.",
)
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
@click.option(
    "--min-sensitivity", type=float, metavar="S", help="The sensitivity to prove: recall by another name."
)
@click.option("--min-specificity", type=float, metavar="S", help="The specificity to prove.")
@click.option(
    "--min-negative-predictive-value",
    "--min-npv",
    type=float,
    metavar="V",
    help="The negative predictive value to prove.",
)
@click.option("--require", is_flag=True, help="Exit with 1 if the targets are not shown to be met.")
@row_options("--id")
@time_option
@click.option(
    "--seed", "rng", type=int, metavar="S", help="Picks each group's row for the proof.  [default: 0]"
)
@confidence_option
@answering
def threshold(request: Request) -> Answer:
    """Choose a decision threshold whose precision, sensitivity, specificity or other rate is proved on new data.

    FILE has one row an example, with a score and a true label; - reads standard input.

    \b
    Example:
      rademacher threshold examples/loans.csv --score score --target defaulted --min-precision 0.9
    """
    from rademacher.questions.threshold import threshold as choose

    frame, is_gated = request.frame(), request.take("require")
    score = request.take("score") or _usual(frame, _SCORES, "score")
    target = request.take("target") or _labels(frame, score)
    result = choose(score, target, data=frame, **request.options)
    gate = Gate(result.met, f"{'a' if result.met else 'no'} threshold is shown to meet the targets")
    return Answer(result, [gate] * is_gated)


def _usual(frame: "Frame", names: tuple[str, ...], option: str) -> str:
    """The one column that has one of the usual names."""
    found = [str(name) for name in frame.names if str(name).lower() in names]
    if len(found) != 1:
        raise InputError(
            f"Name the column of {names[1]} with --{option}. The columns are {quoted(frame.names, 12)}."
        )
    return found[0]


def _labels(frame: "Frame", score: str) -> str:
    """A column that the score decides is the model's own call, whatever its name."""
    from rademacher.data.column import column_at
    from rademacher.layout.naming import names_labels

    name = _usual(frame, _LABELS, "target")
    position, first = frame.names.index(name), frame.sample
    own = column_at(first, position).categorical().values
    order = column_at(first, position_of(score, frame.names, "--score")).numbers().argsort()
    is_decided = (own[order][1:] != own[order][:-1]).sum() == 1
    rivals = [k for k in range(len(frame.names)) if k != position and first.codes(k).count == 2]
    rivals = rivals if is_decided else [k for k in rivals if names_labels(frame.names[k])]
    if rivals:
        readings = [
            Reading(f"If it is {frame.names[k]!r}", {"target": frame.names[k]})
            for k in [position, *rivals[:6]]
        ]
        raise Question("Several columns could hold the true labels.", *readings)
    return name
