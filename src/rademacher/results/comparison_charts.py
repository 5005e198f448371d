"""The charts of a `Comparison`."""

from collections.abc import Iterator, Sequence
from statistics import fmean
from typing import Any

from rademacher.reports.document import Chart, Histogram, IntervalChart, Marker
from rademacher.results.backtest_report import backtest_chart
from rademacher.results.comparison_figures import Candidate, ComparisonFigures
from rademacher.results.comparison_sentences import in_each_task, interval, intervals_title, noun, task_noun
from rademacher.wording import percent

_ALL_SHOWN, _LEADERS = 25, 15


def main_chart(result: ComparisonFigures, decimals: int) -> Iterator[Chart]:
    """The one that answers the question. Like `all_charts`, it is worked out only when it is drawn."""
    if result.backtest:
        yield backtest_chart(result, result.backtest)
    elif result.by:
        yield _tasks_chart(result, decimals)
    else:
        yield _scores_chart(result, decimals, _LEADERS if len(result.candidates) > _ALL_SHOWN else None)


def all_charts(result: ComparisonFigures, decimals: int) -> Iterator[Chart]:
    if result.backtest:
        yield backtest_chart(result, result.backtest)
    if result.by:
        yield _tasks_chart(result, decimals)
    yield _scores_chart(result, decimals)
    if len(result.candidates) > 1:
        if result.leads_by_chance:
            yield _luck_chart(result, decimals)
        yield ranks_chart(result)


def _axis(result: ComparisonFigures) -> str:
    return f"{noun(result)} ({'lower' if result.lower_is_better else 'higher'} is better)"


def _rows(result: ComparisonFigures, candidates: Sequence[Candidate], where: str = "") -> dict[str, Any]:
    """Every chart marks a candidate by the same test."""
    return {
        "marked": [each.could_be_best for each in candidates],
        "marked_label": f"could be the best{where} ({result.could_be_best_status})",
        "unmarked_label": f"beaten by another{where}",
    }


def _scores_chart(result: ComparisonFigures, decimals: int, most: int | None = None) -> IntervalChart:
    shown, leading = result.candidates[:most], result.proved or result.calibrated
    markers = [Marker(label=f"Winner: {leading.phrase(decimals)}", value=leading.value)] if leading else []
    if base := result.baseline:
        markers.append(Marker(label=f"Baseline: {base.score:z.{decimals}f}", value=base.score))
    return IntervalChart(
        name="scores",
        title=intervals_title(result) + (f": the first {most} of {len(result.candidates):,}" if most else ""),
        x_label=_axis(result),
        labels=[str(each.name) for each in shown],
        values=[each.score for each in shown],
        lows=[interval(each)[0] for each in shown],
        highs=[interval(each)[1] for each in shown],
        markers=markers,
        **_rows(result, shown),
    )


def _tasks_chart(result: ComparisonFigures, decimals: int) -> IntervalChart:
    subject = result.challenger or result.candidates[0]
    found = in_each_task(result)
    shown, task = list(found.values()), task_noun(result)
    status = "proved" if all(each.low is not None for each in shown) else "approximate"
    return IntervalChart(
        name="by",
        title=f"{subject.name} by {task}, each with its own {percent(result.confidence)} interval ({status})",
        x_label=_axis(result),
        labels=list(found),
        values=[each.score for each in shown],
        lows=[interval(each)[0] for each in shown],
        highs=[interval(each)[1] for each in shown],
        markers=[Marker(label=f"Overall: {subject.score:z.{decimals}f}", value=subject.score)],
        **_rows(result, shown, " there"),
    )


def _luck_chart(result: ComparisonFigures, decimals: int) -> Histogram:
    lead = abs(result.score - fmean(each.score for each in result.candidates))
    return Histogram(
        name="luck",
        title="The winner against coin flips",
        x_label="lead of the best over the average candidate, if all were equally good",
        values=result.leads_by_chance,
        markers=[Marker(label=f"The winner's lead: {lead:.{decimals}f}", value=lead)],
    )


def ranks_chart(result: ComparisonFigures) -> IntervalChart:
    candidates = result.candidates
    return IntervalChart(
        name="ranks",
        is_whole=True,
        title=(
            f"True ranks, for all candidates at once with {percent(result.confidence)} confidence "
            f"({result.ranks_status})"
        ),
        x_label="rank (1 is best)",
        labels=[str(each.name) for each in candidates],
        values=[each.rank for each in candidates],
        lows=[each.best_rank for each in candidates],
        highs=[each.worst_rank for each in candidates],
        **_rows(result, candidates),
    )
