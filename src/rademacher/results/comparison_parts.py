"""The challenger and the tasks of a `Comparison`, in words and tables."""

from typing import TYPE_CHECKING

from rademacher.reports.document import Table
from rademacher.wording import counted, listed, percent

if TYPE_CHECKING:
    from rademacher.results.comparison import Challenger, Comparison

_SCREEN_TASKS = 12


def challenger_verdict(result: "Comparison", own: "Challenger", decimals: int) -> list[str]:
    opening = f"The challenger {own.name} scores {own.score:z.{decimals}f}"
    opening += f" ({result.measure})" if result.measure and result.measure.lower() != "score" else ""
    if own.gain is None or result.baseline is None:
        bound = own.score_proved or own.score_calibrated
        return [
            opening
            + (
                f", and its true {result.metric_title} is {bound.phrase(decimals)} ({bound.status})."
                if bound
                else "."
            )
        ]
    opening += f" against {result.baseline.score:z.{decimals}f} for the baseline {result.baseline.name}"
    low, high = own.proved or own.calibrated, own.proved_high or own.calibrated_high
    if low is None or high is None:
        return [f"{opening}, and the difference varies too little for a bound."]
    finding = (
        "it is really better" if low > 0 else "it is really worse" if high < 0 else "no difference is shown"
    )
    sentences = [
        f"{opening}: {finding}. Its true gain is {low.phrase(decimals)} and {high.phrase(decimals)} "
        f"({low.status}, each with {percent(result.confidence)} confidence)."
    ]
    if own.usual is not None and own.usual_high is not None:
        sentences.append(
            f"The usual paired bounds, which are approximate, are {own.usual.figure(decimals)} and "
            f"{own.usual_high.figure(decimals)}."
        )
    if own.n_wins is not None:
        sentences.append(f"It does better on {counted(own.n_wins, 'example')} and worse on {own.n_losses:,}.")
    if own.more_rows:
        sentences.append(f"If the gap stays as it is, about {own.more_rows:,} more rows would settle it.")
    return sentences


def flips_table(own: "Challenger") -> Table:
    rows = [[way, listed(ids, 10)] for way, ids in (("better", own.wins), ("worse", own.losses)) if ids]
    return Table(
        title=f"Examples on which {own.name} differs from the baseline",
        header=["Does", "Examples"],
        rows=rows,
        align="ll",
    )


def tasks_table(result: "Comparison", decimals: int) -> Table:
    def row(task: object, own: "Comparison") -> list[str]:
        bound = own.proved or own.calibrated
        shown = f"{bound.phrase(decimals)} ({bound.status})" if bound else ""
        kept = f"{len(own.could_be_best):,} of {len(own.candidates):,}"
        return [str(task), f"{own.n:,}", listed(own.co_winners, 1), f"{own.score:z.{decimals}f}", shown, kept]

    return Table(
        title=f"By task, each with its own {percent(result.confidence)} confidence",
        header=["Task", "Rows", "Winner", "Score", "True score", "Could be best"],
        rows=[row(task, own) for task, own in (result.by or {}).items()],
        align="lrlrlr",
        screen_rows=_SCREEN_TASKS,
    )


def leaderboards_table(result: "Comparison", decimals: int) -> Table:
    rows = [
        [
            str(task),
            str(each.rank),
            str(each.name),
            f"{each.score:z.{decimals}f}",
            f"{each.best_rank} to {each.worst_rank}",
        ]
        for task, own in (result.by or {}).items()
        for each in own.candidates
    ]
    header = ["Task", "Rank", "Candidate", "Score", "True rank"]
    return Table(title="Each task's leaderboard", header=header, rows=rows, align="lrlrr", screen_rows=0)
