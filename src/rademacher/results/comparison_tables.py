"""The tables of a `Comparison`."""

from rademacher.reports.document import Table
from rademacher.reports.numbers import rounded_down, rounded_up
from rademacher.results.comparison_figures import Candidate, Challenger, ComparisonFigures
from rademacher.results.comparison_sentences import interval, intervals_title, noun, task_noun
from rademacher.wording import listed, percent

_TOP, _SCREEN_ROWS, _SCREEN_TASKS = 5, 8, 12


def top_table(result: ComparisonFigures, decimals: int) -> Table:
    rows = [
        [str(each.rank), str(each.name), f"{each.score:z.{decimals}f}", "yes" if each.could_be_best else "no"]
        for each in result.candidates
    ]
    header = ["Rank", "Candidate", _heading(noun(result)), "Could be best"]
    return Table(title="", header=header, rows=rows, align="rlrl", screen_rows=_TOP)


def _heading(word: str) -> str:
    return "Sharpe" if word == "Sharpe ratio" else word[:1].upper() + word[1:]


def bounds_table(result: ComparisonFigures, decimals: int) -> Table:
    score, gain = f"True {noun(result)}", "True gain"
    bounds = [(score, result.proved), (score, result.calibrated), (score, result.rademacher)]
    if result.baseline:
        bounds += [(gain, result.baseline.proved), (gain, result.baseline.calibrated)]
    return Table(
        title=f"Bounds on the winner, each with {percent(result.confidence)} confidence",
        header=["Quantity", "Bound", "Status", "Method"],
        rows=[[name, bound.phrase(decimals), bound.status, bound.method] for name, bound in bounds if bound],
        align="lrll",
        screen_rows=0,
    )


def ranking_table(result: ComparisonFigures, decimals: int) -> Table:
    def row(candidate: Candidate) -> list[str]:
        low, high = interval(candidate)
        figures = f"{candidate.score:z.{decimals}f}", rounded_down(low, decimals), rounded_up(high, decimals)
        return [
            str(candidate.rank),
            str(candidate.name),
            *figures,
            "yes" if candidate.could_be_best else "no",
            f"{candidate.best_rank:,} to {candidate.worst_rank:,}",
            "" if candidate.behind_at_most is None else rounded_up(candidate.behind_at_most, decimals),
        ]

    return Table(
        title=f"Ranking, with {intervals_title(result)}",
        header=[
            "Rank",
            "Candidate",
            _heading(noun(result)),
            "Low",
            "High",
            "Could be best",
            "True rank" + " (approximate)" * (bool(result.proved) and result.ranks_status != "proved"),
            "Behind at most",
        ],
        rows=list(map(row, result.candidates)),
        align="rlrrrlrr",
        screen_rows=_SCREEN_ROWS,
    )


def flips_table(own: Challenger) -> Table:
    rows = [[way, listed(ids, 10)] for way, ids in (("better", own.wins), ("worse", own.losses)) if ids]
    return Table(
        title=f"Examples on which {own.name} differs from the baseline",
        header=["Does", "Examples"],
        rows=rows,
        align="ll",
    )


def tasks_table(result: ComparisonFigures, decimals: int) -> Table:
    def row(task: object, own: ComparisonFigures) -> list[str]:
        bound = own.proved or own.calibrated
        shown = f"{bound.phrase(decimals)} ({bound.status})" if bound else ""
        kept = f"{len(own.could_be_best):,} of {len(own.candidates):,}"
        return [str(task), f"{own.n:,}", listed(own.co_winners, 1), f"{own.score:z.{decimals}f}", shown, kept]

    return Table(
        title=f"By {task_noun(result)}, each with its own {percent(result.confidence)} confidence",
        header=[
            _heading(task_noun(result)),
            "Rows",
            "Winner",
            _heading(noun(result)),
            f"True {noun(result)}",
            "Could be best",
        ],
        rows=[row(task, own) for task, own in (result.by or {}).items()],
        align="lrlrlr",
        screen_rows=_SCREEN_TASKS,
    )


def challenger_tasks_table(result: ComparisonFigures, decimals: int) -> Table:
    def row(task: object, board: ComparisonFigures, own: Challenger) -> list[str]:
        if own.gain is None:
            bound = own.score_proved or own.score_calibrated
            found = f"{bound.phrase(decimals)} ({bound.status})" if bound else ""
        else:
            low, high = own.proved or own.calibrated, own.proved_high or own.calibrated_high
            found = (
                f"{low.figure(decimals)} to {high.figure(decimals)} ({low.status})" if low and high else ""
            )
        figure = own.score if own.gain is None else own.gain
        return [str(task), f"{board.n:,}", f"{figure:z.{decimals}f}", found]

    measured = "gain" if result.baseline else noun(result)
    return Table(
        title=f"The challenger by {task_noun(result)}, each end with its own {percent(result.confidence)} confidence",
        header=[_heading(task_noun(result)), "Rows", _heading(measured), f"True {measured}"],
        rows=[
            row(task, board, board.challenger)
            for task, board in (result.by or {}).items()
            if board.challenger
        ],
        align="lrrl",
        screen_rows=_SCREEN_TASKS,
    )


def leaderboards_table(result: ComparisonFigures, decimals: int) -> Table:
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
    header = [_heading(task_noun(result)), "Rank", "Candidate", _heading(noun(result)), "True rank"]
    return Table(
        title=f"Each {task_noun(result)}'s leaderboard",
        header=header,
        rows=rows,
        align="lrlrr",
        screen_rows=0,
    )
