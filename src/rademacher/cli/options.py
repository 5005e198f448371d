"""Options that several commands share, named as the Python calls name them."""

from collections.abc import Callable
from typing import Any

import click

Decorator = Callable[[Callable[..., Any]], Callable[..., Any]]


def combined(*options: Decorator) -> Decorator:
    def decorate(command: Callable[..., Any]) -> Callable[..., Any]:
        for option in reversed(options):
            command = option(command)
        return command

    return decorate


confidence_option = click.option(
    "--confidence", type=float, metavar="C", help="How often a bound must hold.  [default: 0.95]"
)

draw_options = combined(
    click.option("--draws", "--n-draws", "n_draws", type=int, metavar="B", help="Number of random draws."),
    click.option("--seed", "rng", type=int, metavar="S", help="Seed of the draws.  [default: 0]"),
    click.option("--jobs", "--n-jobs", "n_jobs", type=int, metavar="K", help="Cores to use.  [default: all]"),
)

file_options = combined(
    click.option("--sheet", metavar="NAME", help="The sheet of a workbook."),
    click.option("--delimiter", metavar="CHAR", help="What separates cells.  [default: detected]"),
    click.option("--decimal", metavar="MARK", help="Decimal mark: . or ,  [default: detected]"),
    click.option("--encoding", metavar="NAME", help="Text encoding.  [default: detected]"),
    click.option(
        "--header-row", type=int, metavar="K", help="The row of column names; 0 if none.  [default: detected]"
    ),
)

time_option = click.option(
    "--time-series/--no-time-series", default=None, help="Rows are in time order.  [default: if dated]"
)

averaging_options = combined(
    click.option(
        "--average", type=click.Choice(["pooled", "macro"]), help="With --by: rows count equally, or tasks."
    ),
    click.option("--sample-weight", metavar="COLUMN", help="Column that says how much each row counts."),
    click.option("--runs", metavar="COLUMN", help="Column of separately trained runs, such as seeds."),
)

feature_options = combined(
    click.option(
        "--features", "--feature", multiple=True, metavar="NAMES", help="Columns to use: a,b,c or 'age*'."
    ),
    click.option("--exclude", multiple=True, metavar="NAMES", help="Columns not to use."),
)


def range_option(meaning: str) -> Decorator:
    return click.option(
        "--range", "--score-range", "score_range", nargs=2, type=float, metavar="LOW HIGH", help=meaning
    )


def row_options(*group_aliases: str, collects: bool = False) -> Decorator:
    return combined(
        click.option(
            "--where", multiple=True, metavar="COLUMN=VALUES", help="Use only these rows, as in split=test."
        ),
        click.option(
            "--group",
            "--groups",
            *group_aliases,
            "groups",
            multiple=collects,
            metavar="COLUMN",
            help="Column whose rows are related, such as patient.",
        ),
        click.option(
            "--independent",
            is_flag=True,
            help="Every row is an independent draw, whatever the columns suggest.",
        ),
    )


layout_options = combined(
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
    click.option("--include", multiple=True, metavar="NAMES", help="Columns that are candidates too."),
    click.option("--exclude", multiple=True, metavar="NAMES", help="Columns that are not candidates."),
    click.option(
        "--target",
        "y",
        multiple=True,
        metavar="COLUMN",
        help="The true labels or values, if the others are predictions.",
    ),
    click.option(
        "--positive",
        metavar="LABEL",
        help="The positive label of --target, or the word for a pass in --score-column.",
    ),
    row_options(collects=True),
    click.option(
        "--category", multiple=True, metavar="COLUMN", help="Column whose values new rows will have too."
    ),
    click.option("--fold", metavar="COLUMN", help="Column of cross-validation folds."),
    click.option(
        "--candidate-column", multiple=True, metavar="COLUMN", help="Long table: column naming the candidate."
    ),
    click.option("--score-column", metavar="COLUMN", help="Long table or file per candidate: the scores."),
    click.option("--transpose", is_flag=True, default=None, help="Rows are candidates, columns examples."),
    click.option("--date-order", type=click.Choice(["dmy", "mdy"]), help="How to read 01/02/2024."),
    click.option("--filter", metavar="NAME", help="Evaluation logs: the lm-evaluation-harness filter."),
    click.option("--scorer", metavar="NAME", help="Evaluation logs: the Inspect scorer."),
    click.option("--task", metavar="NAME", help="Evaluation logs: the task."),
    click.option("--instances", metavar="FILE|N", help="SWE-bench results: all the ids, or their number."),
)
score_options = combined(
    layout_options,
    click.option(
        "--missing",
        type=click.Choice(["refuse", "drop", "worst", "keep"]),
        help="Refuse missing scores, drop their rows, count the worst score, or keep the rest.  [default: refuse]",
    ),
)
