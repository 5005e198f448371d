"""Options that say how to read a file. Their values go straight to `read_frame` and `read_scores`."""

from typing import Any

import click

from rademacher.cli.options import combined

_READING = ("sheet", "delimiter", "decimal", "encoding", "header_row")
_SCORES: tuple[str, ...] = (
    "id_column",
    "candidates",
    "exclude",
    "groups",
    "candidate_column",
    "score_column",
    "missing",
)
_SCORES += ("transpose", "date_order", "filter", "scorer", "task", "instances")

reading_options = combined(
    click.option("--sheet", metavar="NAME", help="The sheet of a workbook."),
    click.option("--delimiter", metavar="CHAR", help="What separates cells.  [default: detected]"),
    click.option("--decimal", metavar="MARK", help="Decimal mark: . or ,  [default: detected]"),
    click.option("--encoding", metavar="NAME", help="Text encoding.  [default: detected]"),
    click.option(
        "--header-row", type=int, metavar="K", help="The row of column names; 0 if none.  [default: detected]"
    ),
)

score_options = combined(
    click.option(
        "--id", "id_column", multiple=True, metavar="COLUMN", help="Column that names the examples."
    ),
    click.option(
        "--candidates",
        "--candidate",
        multiple=True,
        metavar="NAMES",
        help="Candidates to compare: a,b,c or a pattern such as 'gpt*'.  [default: all]",
    ),
    click.option("--exclude", multiple=True, metavar="NAMES", help="Columns that are not candidates."),
    click.option(
        "--group", "--groups", "groups", metavar="COLUMN", help="Column whose rows are related, such as repo."
    ),
    click.option(
        "--candidate-column", multiple=True, metavar="COLUMN", help="Long table: column naming the candidate."
    ),
    click.option("--score-column", metavar="COLUMN", help="Long table or file per candidate: the scores."),
    click.option(
        "--missing",
        type=click.Choice(["refuse", "drop", "worst"]),
        help="Refuse missing scores, drop their rows, or count the worst score.  [default: refuse]",
    ),
    click.option("--transpose", is_flag=True, default=None, help="Rows are candidates, columns examples."),
    click.option("--date-order", type=click.Choice(["dmy", "mdy"]), help="How to read 01/02/2024."),
    click.option("--filter", metavar="NAME", help="Evaluation logs: the lm-evaluation-harness filter."),
    click.option("--scorer", metavar="NAME", help="Evaluation logs: the Inspect scorer."),
    click.option("--task", metavar="NAME", help="Evaluation logs: the task."),
    click.option("--instances", metavar="FILE|N", help="SWE-bench results: all the ids, or their number."),
)


def pop_reading(options: dict[str, Any]) -> dict[str, Any]:
    """Take the values of `reading_options` and `score_options` out of `options`; return those given."""
    values = {name: options.pop(name, None) for name in _READING + _SCORES}
    return {name: value for name, value in values.items() if value not in (None, ())}
