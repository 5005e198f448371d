"""What a comparison rests on, in words."""

from rademacher.data.score_table import ScoreTable
from rademacher.questions.compare.contest import Contest
from rademacher.wording import counted, listed

_MOST_REASONS = 4


def premises(contest: Contest, source: ScoreTable, range_is_declared: bool) -> tuple[str, ...]:
    """What must be true for a bound to hold."""
    return _scores(contest, range_is_declared), _rows(contest, source), _selection(contest)


def population(contest: Contest, source: ScoreTable) -> str:
    """What the bounds are about."""
    if contest.unit == "group" and source.grouping:
        name = source.grouping.name
        return "new groups" if name is None else f"new groups (new values of {name!r})"
    if source.category and contest.unit == "row":
        return f"new rows from these {source.category.codes.count:,} groups (the values of {source.category.name!r})"
    return "later rows" if contest.unit == "block" else "new rows"


def handling(contest: Contest, source: ScoreTable) -> tuple[str, ...]:
    """What was done with the input."""
    taken = counted(contest.width, "candidate")
    if contest.width <= 5:
        taken += f" ({listed(source.names, 5)})"
    if not source.ignored:
        return f"Compared {taken}; nothing was left out.", *source.notes
    reasons = [f"{name} ({reason})" for name, reason in source.ignored.items()]
    return f"Compared {taken}. Not candidates: {listed(reasons, _MOST_REASONS)}.", *source.notes


def why_no_proof(contest: Contest, source: ScoreTable, time_series: bool, sharpe: bool) -> str | None:
    if source.why_dependent:
        return f"{source.why_dependent.rstrip('.')}. Scores on fresh, independent rows would give one."
    if time_series and not sharpe:
        remedy = "" if contest.scale.bounded else " and declare a --range"
        return (
            "the rows are a time series, so they are not independent. "
            f"If their order does not matter, pass --no-time-series (time_series=False){remedy}."
        )
    if sharpe:
        return "a Sharpe ratio has no range, and one rare loss could move it any distance."
    if not contest.scale.bounded and contest.scale.lower_is_better:
        return (
            "a loss has no known ceiling, and one rare loss could move the mean any distance. "
            "If it cannot leave some range, declare it with --range LOW HIGH (score_range=)."
        )
    if not contest.scale.bounded:
        return (
            "the scores have no known range, and one rare score could move their mean any distance. "
            "If they cannot leave some range, declare it with --range LOW HIGH (score_range=)."
        )
    return None


def _scores(contest: Contest, range_is_declared: bool) -> str:
    direction = "Lower" if contest.scale.lower_is_better else "Higher"
    if contest.scale.limits is None:
        return f"{direction} is better. Scores are unbounded, and rare extremes are no worse than those seen."
    low, high = contest.scale.limits
    claim = "can only be 0 or 1" if contest.binary else f"lie in [{low:g}, {high:g}]"
    if not range_is_declared:
        claim += ", judging by the data. For a wider range, pass --range (score_range=)"
    else:
        claim += ", judging by the data" if contest.binary else ", the declared range"
    return f"{direction} is better. Scores {claim}."


def _rows(contest: Contest, source: ScoreTable) -> str:
    units = counted(contest.units.n, contest.unit)
    if contest.unit == "block":
        return (
            f"The rows are a stationary time series, cut into {units} of about "
            f"{counted(round(contest.rows.n / contest.units.n), 'row')} that are nearly independent."
        )
    independent = "independent" if contest.independent else "nearly independent"
    if contest.unit == "row":
        return f"The rows are {independent} draws from the population that you care about."
    sentence = (
        f"The {units} are {independent}; rows within one need not be. Bounds are about the per-example mean "
        "over new groups like these, of the same sizes."
    )
    if contest.effective_units < 0.8 * contest.units.n:
        sentence += f" Their unequal sizes make them worth {contest.effective_units:.1f} equal groups."
    return sentence


def _selection(contest: Contest) -> str:
    unlisted = contest.n_tried - contest.width
    tried = (
        f"{contest.n_tried:,} candidates were tried, and none of the {unlisted:,} unlisted beat the winner."
        if unlisted
        else "No other candidate was tried; else pass --tried (n_tried=)."
    )
    return f"{tried} None was trained or tuned on these rows; if any was, score the finalists on fresh rows."
