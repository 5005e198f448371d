"""A `Comparison` in words, tables and charts."""

from math import inf
from statistics import fmean
from typing import TYPE_CHECKING

from rademacher.data.asking import spelled
from rademacher.data.names import quoted
from rademacher.layout.layout import Layout
from rademacher.reports.document import Chart, Histogram, IntervalChart, Marker, Report, Table
from rademacher.reports.numbers import decimals_for, rounded_down, rounded_up
from rademacher.results.backtest_report import with_backtest
from rademacher.results.base import Bound
from rademacher.results.comparison_parts import (
    challenger_verdict,
    flips_table,
    leaderboards_table,
    tasks_table,
)
from rademacher.wording import counted, listed, percent

if TYPE_CHECKING:
    from rademacher.results.comparison import Candidate, Comparison, Gain

_SCREEN_ROWS = 8
_TOO_WIDE = 0.25  # a margin, as a share of the range
_FEW_UNITS = 10
_MOST_NAMED, _LONGEST_LIST = 6, 60  # candidates, and characters


def comparison_report(result: "Comparison") -> Report:
    leading = result.proved or result.calibrated
    decimals = decimals_for(abs(result.score - leading.value) if leading else 0)
    own = result.challenger
    verdict = [
        _read_as(result),
        *(challenger_verdict(result, own, decimals) if own else ()),
        _answer(result, decimals),
    ]
    if (wider := result.new_groups) and (wider.proved or wider.calibrated):
        verdict.append(
            f"On new groups it is {_both(wider.proved, wider.calibrated, decimals)}, as the scores cluster. "
            f"If that is your question, pass {spelled(groups=wider.column)}."
        )
    verdict += [
        *result.caveats,
        *_against_trivial(result, decimals),
        *_backwards(result),
        _luck(result, decimals),
    ]
    if len(result.candidates) > 1:
        verdict.append(_best_set(result))
    if result.baseline and not (own and len(result.candidates) == 2):
        verdict += _gain(result, result.baseline, decimals)
    verdict += _statuses(result, decimals)
    report = Report(
        title="How much of the best score is luck?",
        verdict=[*verdict, _complexity(result, decimals)],
        tables=[
            _bounds_table(result, decimals),
            _ranking(result, decimals),
            *([flips_table(own)] if own else ()),
            *([tasks_table(result, decimals), leaderboards_table(result, decimals)] if result.by else ()),
        ],
        charts=_charts(result, decimals),
        assumptions=[each for each in result.assumptions if each not in result.caveats],
    )
    return with_backtest(report, result, result.backtest) if result.backtest else report


def _read_as(result: "Comparison") -> str:
    """No rule catches every misread table, so the reader must see the reading first."""
    layout, names = result.layout or Layout(), [candidate.name for candidate in result.candidates]
    source = f" from {quoted(layout.candidate_column)}" if layout.candidate_column else ""
    if result.metric == "sharpe":
        scored = "by their Sharpe ratio"
    else:
        scored = f"by {result.measure}" if result.measure else "by their mean score"
    texts = [repr(name) if ", " in str(name) else name for name in names[:_MOST_NAMED]] + names[_MOST_NAMED:]
    shown = listed(texts, _MOST_NAMED if len(names) <= _MOST_NAMED else 3)
    if any(isinstance(name, str) for name in names) and (
        len(names) <= _MOST_NAMED or len(shown) <= _LONGEST_LIST
    ):
        source += f" ({shown})"
    better = "lower" if result.lower_is_better else "higher"
    return f"Read {counted(len(names), 'candidate')}{source}, ranked {scored}; {better} is better."


def _answer(result: "Comparison", decimals: int) -> str:
    """One sentence: who won, with what score, and what holds on new data."""
    opening, bound = f"{_finding(result)}{_winner(result, decimals)}", result.proved or result.calibrated
    if bound is None:
        few = f"one {result.unit} is too little for a bound"
        return f"{opening}, but {few if result.n_units == 1 else 'scores that never vary give no bound'}."
    whose = "its" if len(result.co_winners) == 1 else "each one's"
    claim = f"{whose} true {result.metric_title} on {result.population} is {bound.phrase(decimals)}"
    return f"{opening}, and with {percent(result.confidence)} confidence {claim} ({bound.status})."


def _finding(result: "Comparison") -> str:
    """What to say first, where the bound shows next to nothing."""
    bound, limits = result.proved or result.calibrated, result.score_range
    if bound is None:
        return f"Too few {result.unit}s to tell: " if result.n_units == 1 else ""
    are_returns = result.metric == "sharpe" or (
        result.metric == "mean" and result.unit == "block" and not limits and not result.lower_is_better
    )
    if are_returns and bound.value <= 0 and result.score > -abs(result.score - bound.value):
        return "No edge is shown: "
    tightest = result.calibrated or bound
    is_wide = (
        abs(result.score - tightest.value) >= _TOO_WIDE * (limits[1] - limits[0])
        if limits
        else result.n_units < _FEW_UNITS
    )
    is_open = len(result.could_be_best) == len(result.candidates)
    return f"Too few {'group' if result.unit == 'group' else 'row'}s to tell: " if is_wide and is_open else ""


def _winner(result: "Comparison", decimals: int) -> str:
    names = [name if isinstance(name, str) else f"Candidate {name}" for name in result.co_winners]
    rows, score = counted(result.n, "row"), f"{result.score:z.{decimals}f}"
    measured = _measured(result)
    if result.periods_per_year:
        score += f" (annualised at {result.periods_per_year:.6g} rows a year)"
    best = "lower" if result.lower_is_better else "higher"
    if result.n_tried == 1:
        return f"{names[0]}, the only candidate, scores {score} on {rows} ({measured}; {best} is better)"
    picked = f"{names[0]} has" if len(names) == 1 else f"{listed(names)} tie for"
    return (
        f"{picked} the {best[:-1]}st {measured} of {counted(result.n_tried, 'candidate')} on {rows}, {score}"
    )


def _measured(result: "Comparison") -> str:
    measure = result.measure
    if result.metric_title != "score":
        return result.metric_title
    return "score" if measure is None or measure.lower() == "score" else f"score ({measure})"


def _statuses(result: "Comparison", decimals: int) -> list[str]:
    """What the labels mean, beside the figure that each one is about."""
    proved, calibrated = result.proved, result.calibrated
    if proved is None:
        meaning = " Approximate figures rest on large-sample reasoning." * bool(calibrated)
        return [f"There is no proved bound: {result.why_no_proof}{meaning}"]
    if calibrated is None:
        return []
    way = "checked by simulation" if calibrated.status == "calibrated" else "by large-sample reasoning"
    meaning = f"{calibrated.status.capitalize()} means {way}, with no proof"
    if calibrated.figure(decimals) != proved.figure(decimals):
        return [f"{meaning}. The {calibrated.status} bound is tighter: {calibrated.phrase(decimals)}."]
    return [f"{meaning}."] if "(calibrated)" in _luck(result, decimals) else []


def _both(proved: Bound | None, calibrated: Bound | None, decimals: int) -> str:
    """The calibrated bound is left out if it adds nothing."""
    if proved and calibrated and proved.figure(decimals) == calibrated.figure(decimals):
        calibrated = None
    return ", or ".join(
        f"{bound.phrase(decimals)} ({bound.status})" for bound in (proved, calibrated) if bound
    )


def _against_trivial(result: "Comparison", decimals: int) -> list[str]:
    bound = result.proved or result.calibrated
    trivial = result.trivial_score
    sign = -1 if result.lower_is_better else 1
    if trivial is None or (bound and sign * (bound - trivial) > 0):
        return []
    verdict = "is no better" if sign * (result.score - trivial) <= 1e-12 else "is not shown to be better"
    constant = "the commonest label" if result.judges_labels else "one value"
    return [f"The winner {verdict} than always predicting {constant}, which scores {trivial:z.{decimals}f}."]


def _backwards(result: "Comparison") -> list[str]:
    names = [each.name for each in result.candidates if _interval(each)[1] < 0.5 and result.metric == "auc"]
    advice = (
        f"The positives have the lower values of {listed(names)}. Negated, each would have 1 less its AUC."
    )
    return [advice] * bool(names)


def _luck(result: "Comparison", decimals: int) -> str:
    luck = f"{result.luck:.{decimals}f}"
    if not float(luck):
        return "Picking the best added no luck to speak of."
    return (
        f"About {luck} of the {result.metric_title} is the luck of being picked: "
        f"expect {result.adjusted_score:z.{decimals}f} on new data ({result.luck_status})."
    )


def _best_set(result: "Comparison") -> str:
    kept, total = len(result.could_be_best), len(result.candidates)
    if kept == 1:
        return f"No other candidate in the table is better ({result.could_be_best_status}), though one may be as good."
    share = f"Any of the {total:,}" if kept == total else f"{kept:,} of the {total:,}"
    share = "Either" if kept == total == 2 else share
    return f"{share} could really be the best ({result.could_be_best_status})."


def _gain(result: "Comparison", gain: "Gain", decimals: int) -> list[str]:
    if result.co_winners == (gain.name,):
        return [f"The baseline, {gain.name}, is itself the winner: nothing gains on it."]
    observed = f"The winner gains {gain.gain:.{decimals}f} over the baseline {gain.name} ({gain.score:z.{decimals}f})"
    leading = gain.proved or gain.calibrated
    if leading is None:
        return [f"{observed}."]
    is_better = leading.value > 0
    if is_better:
        verdict = "it is really better"
    elif gain.calibrated and gain.calibrated.value > 0:
        verdict = "it is probably better, but that is not proved"
    else:
        verdict = "no edge is shown"
    shown = (gain.proved, gain.calibrated) if "probably" in verdict else (leading, None)
    bounds = _both(*shown, decimals)
    sentences = [f"{observed}. Allowing for the picking, the true gain is {bounds}: {verdict}."]
    if is_better and gain.name in result.could_be_best:
        sentences.append(
            "The baseline still counts among those that could be best, because that list uses a more cautious "
            "test. For these two candidates, go by the gain."
        )
    elif not is_better and gain.name not in result.could_be_best:
        sentences.append(
            "Yet the baseline cannot be the best. That is no contradiction: showing that some candidate "
            "beats it takes less evidence than bounding the gain of this one."
        )
    return sentences


def _complexity(result: "Comparison", decimals: int) -> str:
    if result.complexity is None:
        return (
            "Averages cannot show how alike the candidates are. A score for each example would give paired tests, "
            "narrower ranks, a tighter bound, and a truer figure for luck, which is likely less."
        )
    return (
        f"The table's Rademacher complexity is {result.complexity:.{decimals}f}: "
        "the best average score that any candidate reaches when a coin flip signs each row."
    )


def _bounds_table(result: "Comparison", decimals: int) -> Table:
    score, gain = f"True {result.metric_title}", "True gain"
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


def _interval(candidate: "Candidate") -> tuple[float, float]:
    """The proved interval if there is one."""
    for low, high in ((candidate.low, candidate.high), (candidate.calibrated_low, candidate.calibrated_high)):
        if low is not None and high is not None:
            return low, high
    return -inf, inf


def _intervals_title(result: "Comparison") -> str:
    status = "proved" if result.proved else "approximate"
    return f"{percent(result.confidence)} intervals for all candidates at once ({status})"


def _ranking(result: "Comparison", decimals: int) -> Table:
    def row(candidate: "Candidate") -> list[str]:
        low, high = _interval(candidate)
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
        title=f"Ranking, with {_intervals_title(result)}",
        header=[
            "Rank",
            "Candidate",
            "Sharpe"
            if result.metric == "sharpe"
            else result.metric_title[0].upper() + result.metric_title[1:],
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


def _charts(result: "Comparison", decimals: int) -> list[Chart]:
    scores = [candidate.score for candidate in result.candidates]
    lows, highs = zip(*map(_interval, result.candidates), strict=True)
    leading = result.proved or result.calibrated
    markers = [Marker(label=f"Winner: {leading.phrase(decimals)}", value=leading.value)] if leading else []
    if result.baseline:
        markers.append(
            Marker(label=f"Baseline: {result.baseline.score:z.{decimals}f}", value=result.baseline.score)
        )
    intervals = IntervalChart(
        title=_intervals_title(result),
        x_label=f"{result.metric_title} ({'lower' if result.lower_is_better else 'higher'} is better)",
        labels=[str(candidate.name) for candidate in result.candidates],
        values=scores,
        lows=lows,
        highs=highs,
        marked=[candidate.could_be_best for candidate in result.candidates],
        marked_label=f"could be the best ({result.could_be_best_status})",
        unmarked_label="beaten by another",
        markers=markers,
    )
    if len(scores) == 1:
        return [intervals]
    if not result.leads_by_chance:
        return [intervals, ranks_chart(result)]
    lead = abs(result.score - fmean(scores))
    chance = Histogram(
        title="The winner against coin flips",
        x_label="lead of the best over the average candidate, if all were equally good",
        values=result.leads_by_chance,
        markers=[Marker(label=f"The winner's lead: {lead:.{decimals}f}", value=lead)],
    )
    return [intervals, chance, ranks_chart(result)]


def ranks_chart(result: "Comparison") -> IntervalChart:
    candidates = result.candidates
    return IntervalChart(
        title=(
            f"True ranks, for all candidates at once with {percent(result.confidence)} confidence "
            f"({result.ranks_status})"
        ),
        x_label="rank (1 is best)",
        labels=[str(each.name) for each in candidates],
        values=[each.rank for each in candidates],
        lows=[each.best_rank for each in candidates],
        highs=[each.worst_rank for each in candidates],
        marked=[each.best_rank == 1 for each in candidates],
        marked_label="nobody is shown to beat it",
        unmarked_label="beaten by another",
    )
