"""`rademacher compare`."""

import math
from typing import TYPE_CHECKING

import click

from rademacher.cli.answering import Answer, Gate, Request, answering
from rademacher.cli.options import confidence_option, draw_options, score_options, time_option
from rademacher.errors import InputError

if TYPE_CHECKING:
    from rademacher.results.comparison import Comparison


@click.command(short_help="How much of the best score in a table is luck.")
@click.argument("files", nargs=-1, required=True)
@click.option("--baseline", metavar="NAME", help="Bound the winner's gain over this candidate.")
@click.option(
    "--tried", "--n-tried", "n_tried", type=int, metavar="N", help="Candidates tried in all, listed or not."
)
@click.option(
    "--lower-is-better/--higher-is-better",
    default=None,
    help="Direction.  [default: higher, unless named as a loss]",
)
@click.option(
    "--range",
    "--score-range",
    "score_range",
    nargs=2,
    type=float,
    metavar="LOW HIGH",
    help="The possible scores.",
)
@click.option("--unbounded", is_flag=True, help="The scores have no range, though these lie within [0, 1].")
@click.option(
    "--metric",
    metavar="NAME",
    help="With --target: auc, f1, rmse and more. sharpe, for returns. Or a log's metric.  [default: mean]",
)
@click.option(
    "--periods-per-year", type=float, metavar="P", help="For --metric sharpe.  [default: from dates]"
)
@click.option("--require-score", type=float, metavar="X", help="Exit 1 unless the winner's bound reaches X.")
@click.option(
    "--require-gain", type=float, metavar="X", help="Exit 1 unless the bound on its gain exceeds X."
)
@click.option(
    "--prices/--returns", default=None, help="Columns are prices or equity curves, or returns already."
)
@time_option
@confidence_option
@score_options
@draw_options
@answering
def compare(request: Request) -> Answer:
    """Say how much of the best score is luck, and bound the winner's true score.

    FILES hold a score for each example and candidate: tables (CSV, TSV, xlsx, Parquet, JSON Lines),
    evaluation logs, folders of either, or - for standard input.
    """
    from rademacher import compare as compare_scores

    options, needed = request.options, request.taken("require_score", "require_gain")
    if "require_gain" in needed and "baseline" not in options:
        raise InputError("--require-gain needs --baseline, the candidate to gain over.")
    if not all(map(math.isfinite, needed.values())):
        raise InputError("--require-score and --require-gain take finite numbers.")
    if needed.get("require_gain", 0) < 0:
        raise InputError(
            "--require-gain cannot be negative: the gain is the winner's, so a baseline that beats every other "
            "candidate would pass. To guard one model against regression, use --candidates NAME --require-score X."
        )
    own = request.taken("metric") if options.get("metric") in ("mean", "sharpe") else {}
    own |= {name: options[name] for name in ["lower_is_better"] if name in options}
    if request.take("unbounded"):
        request.refuse(["score_range"], "does not go with --unbounded")
        own["score_range"] = "unbounded"
    result = compare_scores(request.scores(), **options, **own)
    low, high = result.score_range or (-math.inf, math.inf)
    if not low <= needed.get("require_score", low) <= high:
        raise InputError(
            f"--require-score {needed['require_score']:g} is outside the range of the scores, [{low:g}, {high:g}]."
        )
    gates = _gates(result, needed)
    for doubt, other in result.other_readings:
        if [gate.passed for gate in _gates(other, needed)] != [gate.passed for gate in gates]:
            raise doubt.question()
    return Answer(result, gates)


def _gates(result: "Comparison", needed: dict[str, float]) -> list[Gate]:
    gates = []
    for option, level in needed.items():
        quantity = option.removeprefix("require_")
        subject = result.baseline if quantity == "gain" and result.baseline else result
        if (bound := subject.proved or subject.calibrated) is None:
            gates.append(Gate(False, f"the {quantity} has no bound"))
            continue
        room = bound.value - level if bound.side == "lower" else level - bound.value
        shown = f"the true {quantity} is shown to be {bound.phrase(4)} ({bound.status}), and the gate is at {level:g}"
        gates.append(Gate(room > 0 if quantity == "gain" else room >= 0, shown))
    return gates
