"""What there is to say about a `Comparison`, a sentence or two at a time."""

from math import inf

from rademacher.data.asking import spelled
from rademacher.data.names import quoted
from rademacher.layout.layout import Layout
from rademacher.reports.numbers import decimals_for
from rademacher.results.base import Bound
from rademacher.results.comparison_figures import Candidate, Challenger, ComparisonFigures, Gain
from rademacher.wording import counted, listed, percent

_TOO_WIDE = 0.25  # a margin, as a share of the range
_FEW_UNITS = 10
_MOST_NAMED, _LONGEST_LIST = 6, 60  # candidates, and characters
_LONGEST_NOUN = 20
_NO_NOUNS = {"score", "value", "correct", "is_correct", "passed", "resolved", "success", "result"}


def noun(result: ComparisonFigures) -> str:
    """The user's own word for the score, where it is one that a sentence can carry."""
    measure = result.measure or "score"
    if result.metric_title != "score":
        return result.metric_title
    is_short = len(measure) <= _LONGEST_NOUN and "," not in measure and measure[:1].isalpha()
    return measure if is_short and measure.lower() not in _NO_NOUNS else "score"


def task_noun(result: ComparisonFigures) -> str:
    column = result.layout.by if result.layout else None
    return column if isinstance(column, str) else "task"


def decimals_of(result: ComparisonFigures) -> int:
    leading = result.proved or result.calibrated
    return decimals_for(abs(result.score - leading.value) if leading else 0)


def read_as(result: ComparisonFigures) -> str:
    """No rule catches every misread table, so the reader must see the reading first."""
    layout, names = result.layout or Layout(), [candidate.name for candidate in result.candidates]
    source = f" from {quoted(layout.candidate_column)}" if layout.candidate_column and not layout.n else ""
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


def answer(result: ComparisonFigures, decimals: int) -> str:
    """One sentence: who won, with what score, and what holds on new data."""
    opening, bound = f"{_finding(result)}{_winner(result, decimals)}", result.proved or result.calibrated
    if bound is None:
        few = f"one {result.unit} is too little for a bound"
        return f"{opening}, but {few if result.n_units == 1 else 'scores that never vary give no bound'}."
    whose = "its" if len(result.co_winners) == 1 else "each one's"
    claim = f"{whose} true {noun(result)} on {result.population} is {bound.phrase(decimals)}"
    return f"{opening}, and with {percent(result.confidence)} confidence {claim} ({bound.status})."


def _finding(result: ComparisonFigures) -> str:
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


def _winner(result: ComparisonFigures, decimals: int) -> str:
    names = [name if isinstance(name, str) else f"Candidate {name}" for name in result.co_winners]
    rows, score = counted(result.n, "row"), f"{result.score:z.{decimals}f}"
    measured = noun(result)
    if result.periods_per_year:
        score += f" (annualised at {result.periods_per_year:.6g} rows a year)"
    best = "lower" if result.lower_is_better else "higher"
    if result.n_tried == 1:
        return f"{names[0]}, the only candidate, {_has(result, score)} on {rows}"
    picked = f"{names[0]} has" if len(names) == 1 else f"{listed(names)} tie for"
    return (
        f"{picked} the {best[:-1]}st {measured} of {counted(result.n_tried, 'candidate')} on {rows}, {score}"
    )


def _has(result: ComparisonFigures, figure: str) -> str:
    return f"scores {figure}" if noun(result) == "score" else f"has {noun(result)} {figure}"


def new_groups(result: ComparisonFigures, decimals: int) -> list[str]:
    wider = result.new_groups
    if not wider or not (wider.proved or wider.calibrated):
        return []
    whose = "the winner's" if result.challenger else "it"
    return [
        f"On new groups {whose} is {_both(wider.proved, wider.calibrated, decimals)}, as the scores cluster. "
        f"If that is your question, pass {spelled(groups=wider.column)}."
    ]


def in_each_task(result: ComparisonFigures) -> dict[str, Candidate]:
    """The challenger, or else the winner, as each task's own leaderboard has it."""
    name = result.challenger.name if result.challenger else result.winner
    boards = (result.by or {}).items()
    return {str(task): each for task, board in boards for each in board.candidates if each.name == name}


def weakest_task(result: ComparisonFigures, decimals: int) -> list[str]:
    scores = {task: each.score for task, each in in_each_task(result).items()}
    order = sorted(scores, key=scores.__getitem__, reverse=result.lower_is_better)
    if len(set(scores.values())) < 2:
        return []
    worst, best = (f"{task} ({scores[task]:z.{decimals}f})" for task in (order[0], order[-1]))
    who = "The challenger" if result.challenger else "The overall winner"
    return [f"{who} does worst on {worst} and best on {best}; part of such a gap is chance."]


def no_proof(result: ComparisonFigures) -> list[str]:
    return [] if result.proved else [f"There is no proved bound: {result.why_no_proof}"]


def challenger_verdict(result: ComparisonFigures, own: Challenger, decimals: int) -> list[str]:
    opening = f"The challenger {own.name} {_has(result, f'{own.score:z.{decimals}f}')}"
    if own.gain is None or result.baseline is None:
        bound = own.score_proved or own.score_calibrated
        return [
            opening
            + (
                f", and its true {noun(result)} is {bound.phrase(decimals)} ({bound.status})."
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
        sentences.append(
            f"If the gap stays as it is, about {own.more_rows:,} more rows would show which is better."
        )
    return sentences


def statuses(result: ComparisonFigures, decimals: int) -> list[str]:
    """What the labels mean, beside the figure that each one is about."""
    proved, calibrated = result.proved, result.calibrated
    if proved is None:
        return (
            ["Approximate figures become accurate as the rows grow many, but have no proof."]
            if calibrated
            else []
        )
    if calibrated is None:
        return []
    way = "checked by simulation" if calibrated.status == "calibrated" else "by large-sample reasoning"
    meaning = f"{calibrated.status.capitalize()} means {way}, with no proof"
    if calibrated.figure(decimals) != proved.figure(decimals):
        return [f"{meaning}. The {calibrated.status} bound is tighter: {calibrated.phrase(decimals)}."]
    return [f"{meaning}."] if "(calibrated)" in luck(result, decimals) else []


def _both(proved: Bound | None, calibrated: Bound | None, decimals: int) -> str:
    """The calibrated bound is left out if it adds nothing."""
    if proved and calibrated and proved.figure(decimals) == calibrated.figure(decimals):
        calibrated = None
    return ", or ".join(
        f"{bound.phrase(decimals)} ({bound.status})" for bound in (proved, calibrated) if bound
    )


def against_trivial(result: ComparisonFigures, decimals: int) -> list[str]:
    bound = result.proved or result.calibrated
    trivial = result.trivial_score
    sign = -1 if result.lower_is_better else 1
    if trivial is None or (bound and sign * (bound - trivial) > 0):
        return []
    verdict = "is no better" if sign * (result.score - trivial) <= 1e-12 else "is not shown to be better"
    constant = "the commonest label" if result.judges_labels else "one value"
    return [f"The winner {verdict} than always predicting {constant}, which scores {trivial:z.{decimals}f}."]


def backwards(result: ComparisonFigures) -> list[str]:
    if result.metric != "auc":
        return []
    names = [each.name for each in result.candidates if each.score < 0.5 and interval(each)[1] < 0.5]
    advice = (
        f"The positives have the lower values of {listed(names)}. Negated, each would have 1 less its AUC."
    )
    return [advice] if names else []


def luck(result: ComparisonFigures, decimals: int) -> str:
    luck = f"{result.luck:.{decimals}f}"
    if not float(luck):
        return f"Little of the {noun(result)} seems to be the luck of being picked."
    return (
        f"About {luck} of the {noun(result)} is the luck of being picked: "
        f"expect {result.adjusted_score:z.{decimals}f} on new data ({result.luck_status})."
    )


def best_set(result: ComparisonFigures) -> str:
    kept, total = len(result.could_be_best), len(result.candidates)
    if kept == 1:
        return f"No other candidate in the table is better ({result.could_be_best_status}), though one may be as good."
    share = f"Any of the {total:,}" if kept == total else f"{kept:,} of the {total:,}"
    share = "Either" if kept == total == 2 else share
    return f"{share} could really be the best ({result.could_be_best_status})."


def gain_over_baseline(result: ComparisonFigures, gain: Gain, decimals: int) -> list[str]:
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


def complexity(result: ComparisonFigures, decimals: int) -> str:
    if result.complexity is None:
        return (
            "Averages cannot show how alike the candidates are. A score for each example would give paired tests, "
            "narrower ranks, a tighter bound, and a truer figure for luck, which is likely less."
        )
    return (
        f"The table's Rademacher complexity is {result.complexity:.{decimals}f}: "
        "the best average score that any candidate reaches when a coin flip signs each row."
    )


def interval(candidate: Candidate) -> tuple[float, float]:
    """The proved interval if there is one."""
    for low, high in ((candidate.low, candidate.high), (candidate.calibrated_low, candidate.calibrated_high)):
        if low is not None and high is not None:
            return low, high
    return -inf, inf


def intervals_title(result: ComparisonFigures) -> str:
    status = "proved" if result.proved else "approximate"
    return f"{percent(result.confidence)} intervals for all candidates at once ({status})"
