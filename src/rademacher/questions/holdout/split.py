"""Which examples are sealed. Related rows and copies stay on one side."""

from numbers import Real
from typing import Any

import numpy as np

from rademacher.arrays import Array, Floats, Integers
from rademacher.data import options
from rademacher.data.adapters import is_instance
from rademacher.data.asking import Question, Reading
from rademacher.data.codes import factorize
from rademacher.data.grouping import HARMLESS_COPIES, Grouping
from rademacher.data.items import copies_among, joined_groups, listed_items, table_of_fields
from rademacher.errors import InputError
from rademacher.machine.fingerprints import fingerprint, former_fingerprint
from rademacher.questions.evaluators import scores_wander, seed_for
from rademacher.tables.examples import Examples
from rademacher.wording import counted

_COPIES = (
    "Copies of an example count as one group. The bounds hold if each was drawn once and written down several "
    "times, and not if common examples recur by chance."
)
_RESTART = "The search saw related rows, so start again on fresh ones"
_STAY = "The split stays, and a journal keeps the scores"


class SealedSplit:
    search: Integers  # positions in `rows`
    sealed: Integers
    seed: int
    identity: dict[str, Any]  # for the journal
    grouping: Grouping | None  # this and the rest describe the sealed rows
    times: Array | None
    dependence: str | None
    caveats: tuple[str, ...]
    _may_hide_groups: bool
    _may_hide_time: bool

    def __init__(
        self,
        examples: Any,
        share: float,
        rng: options.Rng,
        groups: Any,
        copies: str | None,
        time_series: bool | None,
        where: Any,
        former: dict[str, Any] | None,
    ) -> None:
        """`former` is the identity in a journal of version 1, whose split stays."""
        if isinstance(share, bool) or not isinstance(share, Real) or not 0 < share <= 1:
            raise InputError(f"sealed must be a share above 0 and at most 1, such as 0.5; got {share!r}.")
        if copies not in (None, "pool", "split"):
            raise InputError(f"copies must be 'pool' or 'split'; got {copies!r}.")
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
        same = copies_among([self.rows[row] for row in kept], prints, units.serials)
        related = [each.numbered() for each in (units.groups, *units.crossing) if each]
        apart = joined_groups([np.arange(len(kept)), *related])
        labels = joined_groups([same, *related])
        n_joined = int(apart.max() - labels.max())
        if former is None:
            if copies is None and groups is not False and n_joined > HARMLESS_COPIES * (apart.max() + 1):
                raise _copies_question(
                    len(kept) - int(same.max()) - 1, {"copies": "split"} if related else {"groups": False}
                )
            if copies == "split" or (copies is None and groups is False):
                labels, n_joined = apart, 0
        self.seed = seed_for(rng, prints, former is not None)
        is_sealed = np.isin(labels, _chosen(labels, share, self.seed, units.times))
        self.search, self.sealed = kept[~is_sealed], kept[is_sealed]
        self.identity = {"examples": fingerprint(prints), "sealed rows": fingerprint(self.sealed)}
        if former is not None:
            old = [former_fingerprint(self.rows[row]) for row in kept]
            self.identity["examples"] = fingerprint(old) if all(old) else former.get("examples")

        codes, name = factorize(labels[is_sealed]), units.groups.name if units.groups else None
        self.grouping = None if codes.are_unique else Grouping(name, codes, is_declared=True)
        self.times = None if units.times is None else units.times[is_sealed]
        self.dependence = table.dependence if self.times is None else None
        self.caveats = (*table.frame.source.caveats, *([_COPIES] if n_joined else []))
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


def _copies_question(count: int, by_row: dict[str, Any]) -> Question:
    return Question(
        f"Copies of earlier examples make up {counted(count, 'row')}, which decides how to split them.",
        Reading("If examples recur by chance, as in a log of real traffic, and will go on recurring", by_row),
        Reading("If each was drawn once and written down several times", {"copies": "pool"}),
    )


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
