"""Which examples are sealed. Related rows and copies stay on one side."""

from numbers import Real
from typing import Any

import numpy as np

from rademacher.arrays import Array, Floats, Integers
from rademacher.data.adapters import is_instance
from rademacher.data.asking import Question, Reading
from rademacher.data.codes import factorize
from rademacher.data.grouping import Grouping
from rademacher.data.items import copies_among, joined_groups, listed_items, table_of_fields
from rademacher.errors import InputError
from rademacher.machine.fingerprints import fingerprint
from rademacher.questions.evaluators import scores_wander
from rademacher.tables.examples import Examples

_COPIES = (
    "Copies of an example count as one group, so the bounds are about new examples, not repeats of these."
)
_RESTART = "The search saw related rows, so start again on fresh ones"
_STAY = "The split stays, and a journal keeps the scores"


class SealedSplit:
    search: Integers  # positions in `rows`
    sealed: Integers
    identity: dict[str, str]  # for the journal
    grouping: Grouping | None  # this and the rest describe the sealed rows
    times: Array | None
    dependence: str | None
    caveats: tuple[str, ...]
    _may_hide_groups: bool
    _may_hide_time: bool

    def __init__(
        self, examples: Any, share: float, seed: int, groups: Any, time_series: bool | None, where: Any
    ) -> None:
        if isinstance(share, bool) or not isinstance(share, Real) or not 0 < share <= 1:
            raise InputError(f"sealed must be a share above 0 and at most 1, such as 0.5; got {share!r}.")
        self._source: Any = examples
        self.rows: list[Any] = listed_items(examples, "examples")
        table = Examples(self._table(np.arange(len(self.rows))), where, beside=examples)
        kept: Integers = np.arange(len(self.rows)) if table.rows is None else table.rows
        table.relate(np.zeros(len(kept)), groups, time_series, held_out=True)
        units = table.units
        if units.times is not None and time_series is None:  # the split cannot be changed later
            raise Question(
                "The examples are dated, which decides the rows to seal.",
                Reading("To seal the latest, for approximate bounds on later rows", {"time_series": True}),
                Reading("If their order does not matter", {"time_series": False}),
            )
        prints = [fingerprint(self.rows[row]) for row in kept]
        copies = copies_among([self.rows[row] for row in kept], prints, units.serials)
        labels = joined_groups(
            [copies, *(each.numbered() for each in (units.groups, *units.crossing) if each)]
        )
        is_sealed = np.isin(labels, _chosen(labels, share, seed, units.times))
        self.search, self.sealed = kept[~is_sealed], kept[is_sealed]
        self.identity = {"examples": fingerprint(prints), "sealed rows": fingerprint(self.sealed)}

        codes, name = factorize(labels[is_sealed]), units.groups.name if units.groups else None
        self.grouping = None if codes.are_unique else Grouping(name, codes, is_declared=True)
        self.times = None if units.times is None else units.times[is_sealed]
        self.dependence = table.dependence if self.times is None else None
        self.caveats = (*table.frame.source.caveats, *[_COPIES] * bool(copies.max() + 1 < len(kept)))
        self._may_hide_groups = groups is None and units.groups is None and bool(table.frame.names)
        self._may_hide_time = groups is None and time_series is None and self.grouping is None

    def take(self, positions: Integers) -> Any:
        """Some examples, as an array or a data frame if they came as one, and else as a list."""
        if is_instance(self._source, "pandas", "DataFrame", "Series"):
            return self._source.iloc[positions]
        if isinstance(self._source, np.ndarray) or is_instance(self._source, "polars", "DataFrame", "Series"):
            return self._source[positions]
        return [self.rows[row] for row in positions]

    def ask_about_dependence(self, scores: Floats) -> None:
        """Individuals that no name gave away, and an order in time without dates, show only in the scores."""
        if self._may_hide_time and scores_wander(scores):
            raise Question(
                "The scores drift from one example to the next, as a time series does.",
                Reading(f"If the examples are in time order. {_RESTART}", {"time_series": True}),
                Reading(f"If their order does not matter. {_STAY}", {"time_series": False}),
            )
        if not self._may_hide_groups:
            return
        table = Examples(self._table(self.sealed))
        table.relate(scores, None, False, held_out=False, asks=False)
        if blanks := table.unknown_columns():
            new, same = blanks[0].readings
            raise Question(
                blanks[0].text,
                Reading(f"{new.meaning}. {_RESTART}", new.options),
                Reading(f"{same.meaning}. {_STAY}", same.options),
            )

    def _table(self, positions: Integers) -> Any:
        """The examples' named fields, in which ids, groups and dates are looked for."""
        return table_of_fields(self.take(positions))


def _chosen(labels: Integers, share: float, seed: int, times: Array | None) -> Integers:
    """The groups to seal: a random share of them, or those that begin latest."""
    count = int(labels.max()) + 1
    if share < 1 and count < 2:
        raise InputError(
            "The examples are all copies or one group, so they cannot be split. Add unrelated ones."
        )
    n_sealed = count if share == 1 else min(max(round(share * count), 1), count - 1)
    if times is None:
        return np.random.default_rng(seed).permutation(count)[:n_sealed]
    return factorize(labels[np.argsort(times, kind="stable")]).levels[-n_sealed:]
