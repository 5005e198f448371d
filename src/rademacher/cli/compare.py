"""`rademacher compare`."""

from typing import Any

import click

from rademacher.cli.answering import Answer, Request, answering
from rademacher.cli.gates import GATES, check_gates, judged_gates
from rademacher.cli.help import GroupedCommand
from rademacher.cli.options import (
    averaging_options,
    confidence_option,
    draw_options,
    range_option,
    score_options,
    time_option,
)


@click.command(
    cls=GroupedCommand,
    common="--by --tried --lower-is-better --metric --candidates --target --group --candidate-column "
    "--score-column --html",
    short_help="How much of the best score in a table is luck.",
)
@click.argument("files", nargs=-1, required=True)
@click.option("--baseline", metavar="NAME", help="Bound the winner's gain over this candidate.")
@click.option("--challenger", metavar="NAME", help="The candidate that gates judge, named beforehand.")
@click.option("--by", metavar="COLUMN", help="Rank each task of a suite too.")
@click.option(
    "--n", metavar="N|COLUMN", help="Rows are candidates with their averages, over this many examples."
)
@click.option(
    "--human", multiple=True, metavar="COLUMNS", help="People's scores on some rows, to correct a judge's."
)
@click.option("--pass-at", type=int, metavar="K", help="Score pass@K, from repeats of each example.")
@click.option(
    "--attempts", metavar="N|COLUMN", help="With --pass-at: scores count successes in so many attempts."
)
@click.option("--looks", metavar="K|any", help="The table is still growing, and you will look this often.")
@click.option("--pairs", is_flag=True, default=None, help="Show who beats whom, in place of the ranking.")
@click.option(
    "--tried", "--n-tried", "n_tried", type=int, metavar="N", help="Candidates tried in all, listed or not."
)
@click.option(
    "--lower-is-better/--higher-is-better",
    default=None,
    help="Direction.  [default: by the name of the score]",
)
@range_option("The possible scores.")
@click.option("--unbounded", is_flag=True, help="The scores have no range, though these lie within [0, 1].")
@click.option(
    "--metric",
    metavar="NAME",
    help="With --target: auc, f1, rmse and more. sharpe, for returns. Or a log's metric.  [default: mean]",
)
@click.option(
    "--periods-per-year", type=float, metavar="P", help="For --metric sharpe.  [default: from dates]"
)
@click.option(
    "--require-score", type=float, metavar="X", help="Exit 1 unless the bound on the score reaches X."
)
@click.option(
    "--require-gain",
    type=float,
    metavar="X",
    help="Exit 1 unless the bound on the gain exceeds X, which may be negative.",
)
@click.option(
    "--fail-if-worse", is_flag=True, default=None, help="Exit 1 if the challenger is shown to be worse."
)
@click.option(
    "--prices/--returns", default=None, help="Columns are prices or equity curves, or returns already."
)
@averaging_options
@time_option
@confidence_option
@score_options
@draw_options
@answering
def compare(request: Request) -> Answer:
    """Say how much of the best score is luck, and bound the winner's true score.

    FILES hold a score for each example and candidate: tables (CSV, TSV, xlsx, Parquet, JSON Lines),
    evaluation logs, folders of either, or - for standard input.

    \b
    Examples:
      rademacher compare results.csv
      rademacher compare predictions.csv --target y_true --metric auc
    """
    from rademacher import compare as compare_scores

    options, needed = request.options, request.taken(*GATES)
    check_gates(needed, "baseline" in options)
    if options.get("looks", "").isdecimal():
        options["looks"] = int(options["looks"])
    shows_pairs = request.take("pairs")
    own = request.taken("metric") if options.get("metric") in ("mean", "sharpe") else {}
    own |= {name: options[name] for name in ["lower_is_better"] if name in options}
    if request.take("unbounded"):
        request.refuse(["score_range"], "does not go with --unbounded")
        own["score_range"] = "unbounded"
    scores = request.scores(**_meaning(request))
    result = compare_scores(scores, **options, **own)
    return Answer(result.pairs() if shows_pairs else result, judged_gates(result, needed, scores, options))


def _meaning(request: Request) -> dict[str, Any]:
    """The options for reading that only `compare` has. --n and --attempts take a number or a column."""
    taken = request.taken("by", "runs", "n", "human", "pass_at", "attempts", "sample_weight")
    return taken | {name: int(taken[name]) for name in ("n", "attempts") if taken.get(name, "").isdecimal()}
