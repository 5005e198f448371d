"""The result of `audit` with `by`."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, fields
from typing import Any

from rademacher.reports.document import Chart, IntervalChart, Report, Table
from rademacher.reports.numbers import decimals_for
from rademacher.results.audit import AMONG, beside_all_rows
from rademacher.results.base import Bound, Result, result
from rademacher.wording import counted, listed, percent

_SCREEN_GROUPS, _SCREEN_GAPS = 20, 6


@dataclass(frozen=True, kw_only=True)
class GroupRate:
    """One rate in one group, and its gap from the largest group.

    Attributes:
        by: The column that makes the groups.
        group: The group's name.
        measure: The rate's name, such as "false negative rate".
        size: The number of rows that the rate is a share of.
        rate: The rate on these rows, or None if `size` is 0.
        at_least: The lower bound on the rate on new examples.
        at_most: The upper bound on that rate.
        reference: The largest group.
        gap: The rate less that of `reference`. It is None for `reference` itself, and if either has no rate.
        gap_at_least: The lower bound on that gap on new examples.
        gap_at_most: The upper bound on that gap.
    """

    by: str
    group: str
    measure: str
    size: int
    rate: float | None
    at_least: Bound
    at_most: Bound
    reference: str
    gap: float | None
    gap_at_least: Bound | None
    gap_at_most: Bound | None


@dataclass(frozen=True, kw_only=True)
class Gap:
    """How much worse one group is than another. Worse means more errors, or a lower precision.

    Attributes:
        by: The column that makes the groups.
        measure: The rate's name.
        group: The group that is worse if the gap is above 0.
        other: The group that it is set against.
        gap: The gap on these rows.
        at_least: The lower bound on the gap on new examples.
        at_most: The upper bound on that gap.
    """

    by: str
    measure: str
    group: str
    other: str
    gap: float
    at_least: Bound
    at_most: Bound


@dataclass(frozen=True, kw_only=True)
class RateSpread:
    """The highest rate less the lowest, among the groups that have the rate.

    Attributes:
        by: The column that makes the groups.
        measure: The rate's name.
        gap: The spread on these rows.
        at_least: The lower bound on the spread on new examples.
        at_most: The upper bound on the spread. Quote it to show that the groups are alike.
    """

    by: str
    measure: str
    gap: float
    at_least: Bound
    at_most: Bound


@result
class GroupAudit(Result):
    """What `audit` returns with `by`: each group's rates, and the gaps between groups.

    All its bounds hold together. Those of `one_row_each` are a separate claim.

    Attributes:
        rates: A `GroupRate` for each column, measure and group. Its `rate` is a share of `size` rows, with the
            bounds `at_least` and `at_most`. Its `gap` from the `reference` group has the bounds `gap_at_least` and
            `gap_at_most`.
        gaps: How much worse each group is than each other. Past 12 groups, each is set only against the largest,
            and against the one that it is most surely worse than.
        worse: The gaps shown to be above 0, with the highest lower bound first.
        spreads: The widest gap for each column and measure. Each of these three kinds of gap has the bounds
            `at_least` and `at_most`.
        by: The columns that make the groups.
        n: The number of rows used.
        confidence: The chance that all the bounds hold together.
        seed: The seed that picks the rows of `one_row_each`.
        notes: What was done to the data, in sentences.
        one_row_each: If individuals have several rows, the proved audit of one row from each. It is None if they do
            not, or if no proof holds.
    """

    rates: tuple[GroupRate, ...]
    gaps: tuple[Gap, ...]
    worse: tuple[Gap, ...]
    spreads: tuple[RateSpread, ...]
    by: tuple[str, ...]
    n: int
    confidence: float
    seed: int
    notes: tuple[str, ...]
    one_row_each: "GroupAudit | None" = None

    def columns(self) -> Mapping[str, Sequence[Any]]:
        table = {field.name: [getattr(row, field.name) for row in self.rates] for field in fields(GroupRate)}
        plain = {
            name: [c.value if isinstance(c, Bound) else c for c in cells] for name, cells in table.items()
        }
        return plain | {"status": [row.at_least.status for row in self.rates]}

    def report(self) -> Report:
        blocks, beside = self._blocks(), self.one_row_each._blocks() if self.one_row_each else {}
        return Report(
            title=f"Audit by {listed(self.by)}",
            verdict=[*self._findings(blocks), *self._empty_groups(blocks), *self.notes, *self._proof()],
            tables=[
                *(_rates_table(rows, beside.get(key)) for key, rows in blocks.items()),
                *self._gap_tables(),
            ],
            charts=[self._chart(rows) for rows in blocks.values() if any(row.size for row in rows)],
            assumptions=self.rates[0].at_least.assumes,
        )

    def _blocks(self) -> dict[tuple[str, str], list[GroupRate]]:
        blocks: dict[tuple[str, str], list[GroupRate]] = {}
        for row in self.rates:
            blocks.setdefault((row.by, row.measure), []).append(row)
        return blocks

    def _proof(self) -> list[str]:
        if self.one_row_each is None:
            return []
        return [
            beside_all_rows(self.one_row_each.n, self.one_row_each._findings(self.one_row_each._blocks())[0])
        ]

    @property
    def _shown(self) -> str:
        return "proved" if self.rates[0].at_least.status == "proved" else "shown to be"

    def _findings(self, blocks: Mapping[tuple[str, str], list[GroupRate]]) -> list[str]:
        sure = (
            f"{self.rates[0].at_least.status}, {percent(self.confidence)} confidence, for all bounds together"
        )
        if not self.spreads:
            return [f"There is only one group, of {counted(self.n, 'row')}, and so no gap ({sure})."]
        sentences = []
        if self.worse:
            first = self.worse[0]
            rows, decimals = {row.group: row for row in blocks[first.by, first.measure]}, _decimals([first])
            here, there = rows[first.group], rows[first.other]
            sentences.append(
                f"The {first.measure} is {'lower' if first.measure == 'precision' else 'higher'} where {first.by} is "
                f"{first.group} than where it is {first.other}, by {first.at_least.phrase(decimals)} on new "
                f"examples ({sure}). Here it is {here.rate:.{decimals}f} on "
                f"{counted(here.size, AMONG.get(first.measure, 'row'))}, against {there.rate:.{decimals}f} on "
                f"{there.size:,}."
            )
        else:
            sentences.append(
                f"No group is {self._shown} worse than another, on {counted(self.n, 'row')} ({sure})."
            )
        for by in self.by:
            spreads = [spread for spread in self.spreads if spread.by == by]
            if (unequal := [s.measure for s in spreads if s.at_least > 0]) and len(self.spreads) > 1:
                sentences.append(f"By {by}, groups are {self._shown} unequal in {listed(unequal, 4)}.")
            if open_ := [
                f"{s.at_most.figure(_decimals([s]))} in {s.measure}" for s in spreads if s.at_least <= 0
            ]:
                sentences.append(f"By {by}, the rows still allow a gap of up to {listed(open_, 4)}.")
        return sentences

    def _empty_groups(self, blocks: Mapping[tuple[str, str], list[GroupRate]]) -> list[str]:
        return [
            f"Nothing is known of the {measure} where {by} is {listed(empty)}: there is no "
            f"{AMONG.get(measure, 'row')} to judge by."
            for (by, measure), rows in blocks.items()
            if (empty := [row.group for row in rows if not row.size])
        ]

    def _gap_tables(self) -> list[Table]:
        def pairs(title: str, gaps: Sequence[Gap], screen_rows: int) -> Table:
            return Table(
                title=title,
                header=("By", "Measure", "Worse", "Better", "Gap", "On new examples"),
                rows=[(gap.by, gap.measure, gap.group, gap.other, *_gap_cells(gap)) for gap in gaps],
                align="llllrr",
                screen_rows=screen_rows,
            )

        spreads = Table(
            title="The widest gap between any two groups",
            header=("By", "Measure", "Gap", "On new examples"),
            rows=[(spread.by, spread.measure, *_gap_cells(spread)) for spread in self.spreads],
            align="llrr",
            screen_rows=0,
        )
        unsettled = [gap for gap in self.gaps if gap.at_least <= 0]
        worse = pairs(f"Gaps {self._shown} above 0", self.worse, _SCREEN_GAPS)
        return [table for table in (worse, spreads, pairs("Other gaps", unsettled, 0)) if table.rows]

    def _chart(self, rows: list[GroupRate]) -> Chart:
        by, measure, rows = rows[0].by, rows[0].measure, [row for row in rows if row.size]
        worse = {gap.group for gap in self.worse if (gap.by, gap.measure) == (by, measure)}
        rows = _clearest_first(rows)
        return IntervalChart(
            title=f"{measure.capitalize()} by {by}, with bounds that hold together",
            x_label=measure.capitalize(),
            labels=[row.group for row in rows],
            values=[row.rate or 0.0 for row in rows],
            lows=[row.at_least.value for row in rows],
            highs=[row.at_most.value for row in rows],
            marked=[row.group in worse for row in rows],
            marked_label=f"{self._shown.capitalize()} worse than another group",
            unmarked_label=f"Not {self._shown} worse",
        )


def _clearest_first(rows: list[GroupRate]) -> list[GroupRate]:
    """Only where some would be cut off: a few groups keep their own order."""
    if len(rows) <= _SCREEN_GROUPS:
        return rows
    return sorted(
        rows, key=lambda row: row.at_most.value if row.measure == "precision" else -row.at_least.value
    )


def _decimals(rows: Sequence[GroupRate | Gap | RateSpread]) -> int:
    return max(decimals_for(row.at_most.value - row.at_least.value) for row in rows)


def _interval(low: Bound, high: Bound, decimals: int) -> str:
    return f"{low.figure(decimals)} to {high.figure(decimals)}"


def _gap_cells(gap: Gap | RateSpread) -> tuple[str, str]:
    decimals = _decimals([gap])
    return f"{gap.gap:.{decimals}f}", _interval(gap.at_least, gap.at_most, decimals)


def _rates_table(rows: list[GroupRate], beside: list[GroupRate] | None) -> Table:
    first, decimals = rows[0], _decimals(rows)
    among = f", among {AMONG[first.measure]}s" if first.measure in AMONG else ""
    proved = {row.group: [_interval(row.at_least, row.at_most, decimals)] for row in beside or ()}
    return Table(
        title=f"{first.measure.capitalize()} by {first.by}{among}; gaps are from {first.reference}",
        header=(
            "Group",
            "Rows",
            "Here",
            "On new examples",
            "Gap",
            "On new examples",
            *(["Proved, one row each"] if proved else []),
        ),
        rows=[
            (
                row.group,
                f"{row.size:,}",
                "none" if row.rate is None else f"{row.rate:.{decimals}f}",
                _interval(row.at_least, row.at_most, decimals),
                *(
                    ("", "")
                    if row.gap_at_least is None or row.gap_at_most is None
                    else (f"{row.gap:+z.{decimals}f}", _interval(row.gap_at_least, row.gap_at_most, decimals))
                ),
                *proved.get(row.group, ()),
            )
            for row in _clearest_first(rows)
        ],
        align="lrrrrrr" if proved else "lrrrrr",
        screen_rows=_SCREEN_GROUPS,
    )
