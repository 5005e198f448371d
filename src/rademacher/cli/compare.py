"""`rademacher compare`."""

import math
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from rademacher.cli.options import confidence_option, draw_options, given
from rademacher.cli.output import Output, output_options
from rademacher.cli.reading import pop_reading, reading_options, score_options
from rademacher.errors import InputError

if TYPE_CHECKING:
    from rademacher.results.base import Bound

GATE_FAILED = 1


@click.command(short_help="How much of the best score in a table is luck.")
@click.argument("files", nargs=-1, required=True)
@click.option("--baseline", metavar="NAME", help="Bound the winner's gain over this candidate.")
@click.option(
    "--tried", "--n-tried", "n_tried", type=int, metavar="N", help="Candidates tried in all, listed or not."
)
@click.option("--lower-is-better/--higher-is-better", default=None, help="Direction.  [default: higher]")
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
    "--time-series/--no-time-series", default=None, help="Rows are in time order.  [default: if dated]"
)
@click.option(
    "--metric", metavar="NAME", help="sharpe, for returns; or which metric of a log.  [default: mean]"
)
@click.option(
    "--periods-per-year", type=float, metavar="P", help="For --metric sharpe.  [default: from dates]"
)
@click.option("--require-score", type=float, metavar="X", help="Exit 1 unless the winner's bound reaches X.")
@click.option(
    "--require-gain", type=float, metavar="X", help="Exit 1 unless the bound on its gain exceeds X."
)
@confidence_option
@output_options
@score_options
@reading_options
@draw_options
def compare(
    files: tuple[str, ...],
    as_json: bool,
    html: Path | None,
    csv: Path | None,
    unbounded: bool,
    require_score: float | None,
    require_gain: float | None,
    **options: Any,
) -> None:
    """Say how much of the best score is luck, and bound the winner's true score.

    FILES hold a score for each example and candidate: tables (CSV, TSV, xlsx, Parquet, JSON Lines),
    evaluation logs, folders of either, or - for standard input.
    """
    from rademacher import compare as compare_scores
    from rademacher import read_scores

    output = Output(as_json, html, csv, inputs=files)
    if require_gain is not None and options["baseline"] is None:
        raise InputError("--require-gain needs --baseline, the candidate to gain over.")
    if not all(math.isfinite(needed or 0) for needed in (require_score, require_gain)):
        raise InputError("--require-score and --require-gain take finite numbers.")
    if (require_gain or 0) < 0:
        raise InputError(
            "--require-gain cannot be negative: the gain is the winner's, so a baseline that beats every other "
            "candidate would pass. To guard one model against regression, use --candidates NAME --require-score X."
        )
    if unbounded and options["score_range"]:
        raise InputError("Pass --range or --unbounded, not both.")
    reading = pop_reading(options) | {
        name: options[name] for name in ("score_range", "lower_is_better", "n_jobs")
    }
    if options["metric"] not in ("mean", "sharpe"):
        reading["metric"] = options.pop("metric")
    if unbounded:
        options["score_range"] = "unbounded"

    result = compare_scores(read_scores(list(files), **given(reading)), **given(options))
    low, high = result.score_range or (-math.inf, math.inf)
    if require_score is not None and not low <= require_score <= high:
        raise InputError(
            f"--require-score {require_score:g} is outside the range of the scores, [{low:g}, {high:g}]."
        )
    output.show(result)
    verdicts = []
    if require_score is not None:
        verdicts.append(_gate("score", result.proved or result.calibrated, require_score, strict=False))
    if require_gain is not None and result.baseline:
        verdicts.append(
            _gate("gain", result.baseline.proved or result.baseline.calibrated, require_gain, strict=True)
        )
    if not all(verdicts):
        click.get_current_context().exit(GATE_FAILED)


def _gate(quantity: str, bound: "Bound | None", needed: float, *, strict: bool) -> bool:
    """Say on standard error whether the bound clears what is needed."""
    if bound is None:
        click.echo(f"Gate failed: the {quantity} has no bound.", err=True)
        return False
    room = bound.value - needed if bound.side == "lower" else needed - bound.value
    passed = room > 0 if strict else room >= 0
    shown = f"the true {quantity} is shown to be {bound.phrase(4)} ({bound.status})"
    click.echo(f"Gate {'passed' if passed else 'failed'}: {shown}, and the gate is at {needed:g}.", err=True)
    return passed
