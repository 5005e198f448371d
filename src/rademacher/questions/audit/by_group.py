"""Every group's rates, and the gaps between them, with bounds that hold together."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial
from itertools import combinations
from typing import Any

import numpy as np

from rademacher.arrays import Floats, Integers
from rademacher.bounds.binomial import clopper_pearson_lower, clopper_pearson_upper
from rademacher.bounds.clustered import Moments
from rademacher.bounds.gaffke import gaffke_lower
from rademacher.bounds.group_gaps import corner_levels, least_gaps
from rademacher.data.asking import Question, Reading
from rademacher.data.options import failure_probability
from rademacher.questions.audit.data import AuditData, Measure, is_binary
from rademacher.questions.audit.partitions import Partition, crossed, partitions
from rademacher.results.base import Bound
from rademacher.results.group_audit import Gap, GroupAudit, GroupRate, RateSpread
from rademacher.tables.examples import Draw, Examples

_ALL_PAIRS = 12  # groups; with more, each is set against the largest
_FIXED = "the groups and any cut points were fixed beforehand"


def _ask_about_relations(examples: Examples, names: list[str]) -> None:
    """A column of `by` is known to be a category, but it may still hold dates or folds."""
    if blanks := [blank for blank in examples.unknown_columns() if str(blank.column) not in names]:
        raise Question.of(*blanks)
    if (related := examples.units.groups) and str(related.name) in names:
        raise Question(
            f"Rows that share a value of {related.name!r} count as related, which leaves one row in each group.",
            Reading("If the rates are for new, independent rows of these same values", {"groups": False}),
            Reading("Otherwise give --by (by=) a column that sorts them into kinds"),
        )


def audit_groups(data: AuditData, by: Any, cross: bool, confidence: float) -> GroupAudit:
    parts = partitions(data.examples, by)
    _ask_about_relations(data.examples, [part.name for part in parts])
    parts = [crossed(parts)] if cross else parts
    draw = data.examples.draw(
        data.measures[0].losses, data.seed, (part.codes for part in parts), is_beside=True
    )
    drawn = _audit(data, parts, draw, confidence)
    if draw.groups is None:
        return drawn
    pooled = _audit(data, parts, data.examples.pooled(draw), confidence)
    return replace(pooled, one_row_each=drawn if drawn.rates[0].at_least.status == "proved" else None)


def _audit(data: AuditData, parts: list[Partition], draw: Draw, confidence: float) -> GroupAudit:
    parts, measures = list(map(draw.of, parts)), list(map(draw.of, data.measures))
    if (actual := measures[-1].among) is not None:
        is_right = measures[-1].losses == 0
        measures = [*measures, Measure("precision", 1 - measures[-1].losses, among=actual == is_right)]
    caveats = [caveat for part in parts for caveat in part.caveats]
    bound = data.bounding(draw, "groups and gaps", "group_rates.md#rates-and-gaps", _FIXED, confidence)
    bound = partial(bound, premises_hold=False) if caveats else bound
    share = failure_probability(confidence) / (len(parts) * len(measures))
    units = draw.groups if draw.is_pooled else None
    tables = [_Table(part, measure, units, share, bound) for part in parts for measure in measures]
    gaps = [gap for table in tables for gap in table.gaps()]
    return GroupAudit(
        rates=tuple(rate for table in tables for rate in table.rates()),
        gaps=tuple(gaps),
        worse=tuple(sorted((gap for gap in gaps if gap.at_least > 0), key=lambda gap: -gap.at_least.value)),
        spreads=tuple(table.spread() for table in tables if len(table.present) > 1),
        by=tuple(part.name for part in parts),
        n=len(measures[0].losses),
        confidence=confidence,
        seed=data.seed,
        notes=(*data.examples.caveats, *caveats, *draw.notes, *data.notes),
    )


class _Table:
    """One measure in the groups of one partition. `units` numbers the related rows, if there are any."""

    def __init__(
        self,
        part: Partition,
        measure: Measure,
        units: Integers | None,
        delta: float,
        bound: Callable[..., Bound],
    ) -> None:
        self.part, self.measure, self.bound = part, measure, bound
        among = slice(None) if measure.among is None else measure.among
        codes, values = part.codes[among], measure.losses[among]
        self.sizes = np.bincount(codes, minlength=len(part.labels))
        self.present: list[int] = np.flatnonzero(self.sizes).tolist()
        self.largest = int(np.bincount(part.codes).argmax())
        totals = np.bincount(codes, values, len(part.labels))
        levels = np.array(corner_levels(max(1, len(self.present)), delta))
        if units is not None:
            moments = _moments(values, codes, units[among], len(part.labels))
            lows, highs = moments.lower(levels), moments.upper(levels)
        elif is_binary(measure.losses):
            lows = clopper_pearson_lower(totals[:, None], self.sizes[:, None], levels)
            highs = clopper_pearson_upper(totals[:, None], self.sizes[:, None], levels)
        else:
            lows, highs = _gaffke(values, codes, self.sizes, levels)
        means = totals / np.where(self.sizes, self.sizes, np.nan)
        self.means, self.lows, self.highs = map(measure.unscaled, (means, lows, highs))
        self.least = least_gaps(self.lows, self.highs)
        self.sign = -1 if measure.name == "precision" else 1  # which way is worse

    def rates(self) -> Iterator[GroupRate]:
        for k, label in enumerate(self.part.labels):
            is_compared = k != self.largest and self.sizes[k] and self.sizes[self.largest]
            yield GroupRate(
                by=self.part.name,
                group=label,
                measure=self.measure.name,
                size=int(self.sizes[k]),
                rate=float(self.means[k]) if self.sizes[k] else None,
                at_least=self.bound(self.lows[k, 0], "lower"),
                at_most=self.bound(self.highs[k, 0], "upper"),
                reference=self.part.labels[self.largest],
                gap=float(self.means[k] - self.means[self.largest]) if is_compared else None,
                gap_at_least=self.bound(self.least[k, self.largest], "lower") if is_compared else None,
                gap_at_most=self.bound(-self.least[self.largest, k], "upper") if is_compared else None,
            )

    def gaps(self) -> Iterator[Gap]:
        """Of many groups: each against the largest, and against the one that it most surely trails."""
        least = self.least if self.sign > 0 else self.least.T
        pairs = set(combinations(self.present, 2))
        if len(self.present) > _ALL_PAIRS:
            chosen = {(k, self.largest) for k in self.present}
            chosen |= {(k, int(least[k].argmax())) for k in self.present if least[k].max() > 0}
            pairs &= {(min(pair), max(pair)) for pair in chosen}
        for pair in sorted(pairs):
            worse, better = sorted(pair, key=lambda k: (-self.sign * self.means[k], k))
            yield Gap(
                by=self.part.name,
                measure=self.measure.name,
                group=self.part.labels[worse],
                other=self.part.labels[better],
                gap=float(abs(self.means[worse] - self.means[better])),
                at_least=self.bound(least[worse, better], "lower"),
                at_most=self.bound(-least[better, worse], "upper"),
            )

    def spread(self) -> RateSpread:
        least = self.least[np.ix_(self.present, self.present)][~np.eye(len(self.present), dtype=bool)]
        return RateSpread(
            by=self.part.name,
            measure=self.measure.name,
            gap=float(np.ptp(self.means[self.present])),
            at_least=self.bound(max(0, least.max()), "lower"),
            at_most=self.bound(-least.min(), "upper"),
        )


def _moments(losses: Floats, codes: Integers, units: Integers, count: int) -> Moments:
    """A column with an entry for each group."""
    cells, places = np.unique(units * count + codes, return_inverse=True)
    hits, misses = np.bincount(places, losses), np.bincount(places, 1 - losses)
    terms = (hits, misses, hits * hits, misses * misses, hits * misses)
    return Moments(*(np.bincount(cells % count, term, count).astype(float)[:, None] for term in terms))


def _gaffke(losses: Floats, codes: Integers, sizes: Integers, levels: Floats) -> tuple[Floats, Floats]:
    groups = np.split(losses[np.argsort(codes.astype(np.uint8), kind="stable")], sizes.cumsum()[:-1])

    def lower(scores: Floats) -> list[float]:
        return [gaffke_lower(scores, level) if len(scores) else 0.0 for level in levels]

    return np.array([lower(own) for own in groups]), 1 - np.array([lower(1 - own) for own in groups])
