"""The two sides' scores on one measure, with every gap settled so that it cannot help the challenger."""

from collections.abc import Callable, Hashable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from rademacher.arrays import Booleans, Floats
from rademacher.data.asking import Blank, Question, Reading
from rademacher.data.blocks import ArrayBlocks
from rademacher.data.score_table import ScoreTable
from rademacher.errors import InputError
from rademacher.questions.compare.prices import as_returns
from rademacher.questions.compare.scoring import Settings, held
from rademacher.questions.gate.rules import Rule
from rademacher.tables.missing import Census
from rademacher.tables.sources import answered, as_score_table, told_so_far
from rademacher.wording import counted


@dataclass(frozen=True)
class Sides:
    """`tables` gives the open tables that a measure could mean, the likeliest first."""

    tables: Callable[[str], Sequence[Any]]
    baseline: Hashable
    challenger: Hashable


@dataclass(frozen=True, kw_only=True, eq=False)
class Pair:
    """The baseline comes first, and may be left out if the rule does not name it."""

    table: ScoreTable  # every gap is a failure. It can show the rule broken.
    strict: ScoreTable  # the same, but the baseline's gaps are successes. It can show the rule to hold.
    baseline: float | None = None  # its score, if it is left out
    n_left_out: int = 0
    n_gaps: int = 0
    n_baseline_gaps: int = 0
    doubt: str | None = None  # why the rule cannot pass


def read(sides: Sides, rule: Rule, options: Mapping[str, Any], n_jobs: int) -> ScoreTable:
    """The table of these two candidates. Gaps stay in a table of means, and their rows leave any other."""
    refusals = []
    for source in sides.tables(rule.measure):
        try:
            table = _directed(source, rule, options, n_jobs)
        except Question as question:
            question.blanks = [_for_a_gate(blank, rule) for blank in question.blanks]
            raise
        except InputError as error:
            refusals.append(error)
            continue
        if refusals and table.origin[1].metric is None and table.measure is not None:
            continue  # "score" stands only for scores that have no name of their own
        names = [table.names[k] for k in _positions(table, sides)]
        return table if table.shape[1] == 2 else as_score_table(table, candidates=names, n_jobs=n_jobs)
    raise refusals[0]


def _for_a_gate(blank: Blank, rule: Rule) -> Blank:
    """Each measure has a range of its own."""
    how = f"pass --range-of {rule.measure} LOW HIGH (ranges=)"
    readings = [
        Reading(f"{each.meaning}: {how}") if "score_range" in each.options else each
        for each in blank.readings
    ]
    return replace(blank, readings=readings)


def _directed(source: Any, rule: Rule, options: Mapping[str, Any], n_jobs: int) -> ScoreTable:
    told, missing = told_so_far(source, options), "keep"
    if told.y is not None:
        from rademacher.metrics import as_metric  # slow to import

        metric = as_metric(told.metric or "accuracy")
        missing = "keep" if metric.by_row else "drop"
        if metric.lower_is_better not in (None, rule.lower_is_better):
            better = "Lower" if metric.lower_is_better else "Higher"
            raise InputError(f"{better} is better for {metric.title}. Turn the sign in {rule.text!r} round.")
    options = {**options, "missing": missing, "lower_is_better": rule.lower_is_better}
    return answered(source, options, n_jobs, lambda table: table)


def _positions(table: ScoreTable, sides: Sides) -> list[int]:
    found = [table.named_position(getattr(sides, role), role) or 0 for role in ("baseline", "challenger")]
    if found[0] == found[1]:
        raise InputError("The challenger and the baseline are one candidate. Name two.")
    return found


def paired(table: ScoreTable, sides: Sides, rule: Rule, settings: Settings) -> Pair | str:
    """Or why there is nothing to judge."""
    if table.sizes is not None or table.human is not None:
        raise InputError("A gate needs each side's own score on each example, and not averages.")
    order = _positions(table, sides)
    if not (table.target and table.target.metric.measure and table.target.truth is not None):
        return _of_means(table, order, rule, settings)
    if rule.cut is not None:
        raise InputError(f"The rule {rule.text!r} needs a score for each example, which this metric lacks.")
    gaps = _gaps_in_predictions(table, sides)
    is_left_out = gaps[:, 0] & bool(rule.factor)
    if not rule.factor and (gaps[:, 0] & ~gaps[:, 1]).any():
        table, order = as_score_table(table, candidates=[table.names[order[1]]]), [0]
    ordered = _with(table, np.asarray(table.rows.mapped(np.asarray))[:, order], order)
    n_gaps = int(np.count_nonzero(gaps[~is_left_out, 1]))
    return Pair(
        table=ordered,
        strict=ordered,
        n_left_out=int(np.count_nonzero(is_left_out)),
        n_gaps=n_gaps,
        doubt=f"the challenger lacks {counted(n_gaps, 'prediction')}" if n_gaps else None,
    )


def _gaps_in_predictions(table: ScoreTable, sides: Sides) -> Booleans:
    """On all the examples. Read as a mean of constants, the table keeps the rows that its own metric drops."""
    assert table.target is not None
    if table.missing != "drop" or not table.caveats:
        return np.zeros((0, 2), bool)
    constant = table.score_range[0] if table.score_range else 0.0
    metric = replace(table.target.metric, by_row=lambda _, guesses: np.full(guesses.shape, constant))
    whole = as_score_table(table, metric=metric, missing="keep")
    return np.isnan(np.asarray(whole)[:, _positions(whole, sides)])


def _of_means(source: ScoreTable, order: list[int], rule: Rule, settings: Settings) -> Pair | str:
    table = as_returns(source, settings.prices, sharpe=settings.metric == "sharpe")
    cells = held(table, "A gate")[:, order]
    gaps = np.isnan(cells)
    if gaps[:, 1].all() or (rule.factor and gaps[:, 0].all()):
        return f"the {'challenger' if gaps[:, 1].all() else 'baseline'} has no score"
    census = Census.of(table.rows, table.score_range, table.place, settings.draws.n_jobs)
    limits = None if settings.unbounded or settings.prices else table.limits(*census.limits, census.binary)
    if rule.cut is not None:
        cells, limits = np.where(gaps, np.nan, _past_cut(table, cells, rule)), (0.0, 1.0)
        table = replace(
            table, target=None, lower_is_better=True, range_premise="A percentile needs no range."
        )
    elif limits and not (table.score_range or table.target or settings.looks == "any"):
        claim = "can only be 0 or 1" if census.binary else "lie in [0, 1]"
        premise = f"Scores {claim}, judging by the data. For a wider range, pass --range-of (ranges=)."
        table = replace(table, range_premise=premise)
    kept = np.ones(len(cells), bool)
    if rule.factor and gaps[:, 0].any():
        kept = _given(source, source.names[order[0]], gaps[:, 0]) if limits else ~gaps[:, 0]
    n_left_out, n_gaps = int(np.count_nonzero(~kept)), int(np.count_nonzero(gaps[kept, 1]))
    doubt = "the two sides have uneven numbers of repeats" if table.has_uneven_gaps else None
    if limits is None and n_gaps:
        kept &= ~gaps[:, 1]
        doubt = f"the challenger lacks {counted(n_gaps, 'score')}, and without a range there is no worst one"
    if not (kept & ~gaps[:, 1]).any() and limits is None:
        return "the two sides have no scored example in common"
    table = replace(
        table if kept.all() else table.take(np.flatnonzero(kept)), score_range=limits, missing=None
    )
    best, worst = (limits if rule.caps else limits[::-1]) if limits else (np.nan, np.nan)
    cells, gaps, used = cells[kept], gaps[kept], slice(0 if rule.factor else 1, 2)
    failing = _with(table, np.where(gaps, worst, cells)[:, used], order[used])
    n_baseline_gaps = int(np.count_nonzero(gaps[:, 0])) if rule.factor else 0
    is_scored, target = ~gaps[:, 0], table.target
    weights = target.weights[is_scored] if target and target.weights is not None else None
    return Pair(
        table=failing,
        strict=_with(table, np.where(gaps, [best, worst], cells), order) if n_baseline_gaps else failing,
        baseline=None
        if rule.factor or gaps[:, 0].all()
        else float(np.average(cells[is_scored, 0], weights=weights)),
        n_left_out=n_left_out,
        n_gaps=n_gaps,
        n_baseline_gaps=n_baseline_gaps,
        doubt=doubt,
    )


def _with(table: ScoreTable, cells: Floats, columns: list[int]) -> ScoreTable:
    runs = None if table.runs is None else table.runs[:, columns]
    return replace(table, rows=ArrayBlocks(cells), names=tuple(table.names[k] for k in columns), runs=runs)


def _past_cut(table: ScoreTable, cells: Floats, rule: Rule) -> Booleans:
    if table.were_averaged:
        raise InputError(
            f"The rule {rule.text!r} is about single rows, and averaging the repeats would hide the extreme ones. "
            "Make each repeat an example in a group, as in --id question --id trial --group question."
        )
    if table.target and table.target.weights is not None:
        raise InputError(
            f"The rule {rule.text!r} counts rows, and takes no weights. Read the table without them."
        )
    assert rule.cut is not None
    excess = (cells - rule.cut) * (1 if rule.lower_is_better else -1)
    return excess >= 0 if rule.is_strict else excess > 0


def _given(table: ScoreTable, name: Hashable, gaps: Booleans) -> Booleans:
    """The examples that a candidate has a row for, scored or not. A wide table shows only those that were scored."""
    is_wide = table.layout is None or (
        table.layout.candidates and not table.layout.candidate_column and not table.measure
    )
    if is_wide or table.ids is None or len(gaps) != table.shape[0]:
        return ~gaps
    own = as_score_table(table, candidates=[name])
    if own.ids is None or own.shape[0] == np.count_nonzero(~gaps):
        return ~gaps
    known = set(own.ids.tolist())
    return ~gaps | np.array([each in known for each in table.ids.tolist()])
