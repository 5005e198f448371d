"""Scores that a race need not pay for: those of a table, of an earlier race, or of its journal."""

from collections import Counter
from collections.abc import Hashable, Mapping, Sequence
from dataclasses import dataclass, field
from os import PathLike
from typing import Any

import numpy as np

from rademacher.data.adapters import is_instance
from rademacher.data.items import plain_fields
from rademacher.data.options import Range
from rademacher.data.score_table import ScoreTable
from rademacher.errors import InputError
from rademacher.evidence.scale import Scale
from rademacher.machine.journal import read_journal
from rademacher.questions.calling import Cell
from rademacher.questions.race.entrants import Relations
from rademacher.results.race import RaceResult
from rademacher.tables.sources import as_score_table

Columns = list[dict[int, float]]  # for each candidate, its scores by row


@dataclass(frozen=True)
class Known:
    """In the user's units, and by the positions of this race."""

    scores: dict[Cell, float] = field(default_factory=dict)  # of its own candidates
    repeats: dict[Cell, float] = field(default_factory=dict)
    columns: Columns = field(default_factory=list)  # of all the old candidates, to predict from
    n_left_out: int = 0  # old candidates that those in this race may have been picked from, under any name
    relations: Relations = field(default_factory=Relations)
    score_range: Range | None = None  # if one was declared for them

    @classmethod
    def of(
        cls, known: Any, roster: Mapping[str, Any], examples: list[Any], source: Any, scale: Scale
    ) -> "Known":
        if known is None:
            return cls()
        if isinstance(known, RaceResult | str | PathLike):
            found = _of_race(known.entries if isinstance(known, RaceResult) else read_journal(known), roster)
        else:
            found = _of_table(known, roster, examples, source, scale)
        if not any(found.columns):
            raise InputError("known has no score for any of these examples. Give the same examples as then.")
        return found


def _of_race(entries: Sequence[Mapping[str, Any]], roster: Mapping[str, Any]) -> Known:
    """A candidate is the same if its name and its content are, and an example if its content is."""
    old = next((entry["roster"] for entry in entries if "roster" in entry), None)
    if old is None:
        raise InputError(
            "known must be a table, a race's result, or the journal of a race. Read a file of scores with "
            "read_scores. For a journal of version 1, resume its race and pass the result."
        )
    is_same = old["version"] == roster["version"]
    rows, ours = (_matches(old[key], roster[key]) for key in ("examples", "candidates"))
    columns: Columns = [{} for _ in old["candidates"]]
    scores: dict[Cell, Any] = {}
    repeats: dict[Cell, Any] = {}
    for entry in entries:
        candidate, row = entry.get("repeat") or (entry.get("candidate", -1), entry.get("row", -1))
        if row not in rows or "failed" in entry:
            continue
        if "score" in entry:
            columns[candidate][rows[row]] = entry["score"]
        if is_same and candidate in ours:
            (scores if "score" in entry else repeats)[ours[candidate], rows[row]] = entry.get(
                "score", entry.get("again")
            )
    repeats = {cell: score for cell, score in repeats.items() if cell in scores}
    relations = Relations(**old.get("relations", {}))
    relations = relations._replace(groups=_moved(relations.groups, rows, len(roster["examples"])))
    return Known(
        scores, repeats, columns, old["left out"] + len(columns) - len(ours), relations, old.get("range")
    )


def _of_table(known: Any, roster: Mapping[str, Any], examples: list[Any], source: Any, scale: Scale) -> Known:
    """A column is a candidate's if it has its name. An array's columns have none."""
    headers = known if isinstance(known, Mapping) else getattr(known, "columns", ())
    vouched = [name for name in headers if isinstance(name, str) and name in roster["names"]]
    table = as_score_table(known, lower_is_better=scale.lower_is_better, include=vouched or None)
    if table.sizes is not None or table.runs is not None or (table.target and table.target.truth is not None):
        raise InputError(
            "known must hold a plain score for each example, with no averages, runs, weights or predictions."
        )
    if table.n_filled:
        raise InputError("known has gaps that were filled with the worst score. Read it with missing='keep'.")
    cells, ids = np.asarray(table), table.ids
    is_indexed = _is_pandas(known) and len(known) == len(cells)
    if ids is None and is_indexed and (_is_pandas(source) or known.index.tolist() != list(range(len(cells)))):
        ids = known.index.tolist()
    rows = _rows_by_id(ids, len(cells), examples, source)
    old, new = np.array(list(rows), int), np.array(list(rows.values()), int)
    columns = [dict(zip(new[x == x].tolist(), x[x == x].tolist(), strict=True)) for x in cells[old].T]
    is_bare = table.names == tuple(range(len(columns))) and not hasattr(known, "keys")
    ours = {} if is_bare else _matches(list(map(str, table.names)), roster["names"])
    scores = {(ours[k], row): score for k in ours for row, score in columns[k].items()}
    relations = _relations(table, rows, len(examples))
    return Known(scores, {}, columns, len(columns) - len(ours), relations, table.score_range)


def _relations(table: ScoreTable, rows: Mapping[int, int], n: int) -> Relations:
    """All that `compare` would allow for."""
    told = table.origin[1].time_series
    is_in_time = table.in_time(may_wander=False) if told is None else told
    found = Relations(dependence=table.dependence or ("the rows are in time" if is_in_time else None))
    if groups := table.grouping:
        name = None if groups.name is None else str(groups.name)
        return found._replace(groups=_moved(groups.numbered().tolist(), rows, n), name=name)
    if parts := table.tasks or table.category:
        return found._replace(
            population=f"new rows from these {parts.codes.count:,} values of {parts.name or 'by'}"
        )
    return found


def _moved(groups: list[int] | None, rows: Mapping[int, int], n: int) -> list[int] | None:
    """From the old rows to the examples."""
    if groups is None:
        return None
    found = {new: groups[old] for old, new in rows.items()}
    return [found.get(row, -1) for row in range(n)]


def _rows_by_id(ids: Any, count: int, examples: list[Any], source: Any) -> dict[int, int]:
    """From the table's rows to the examples, which hold their ids in a field or an index, or are their ids."""
    by_position = dict(enumerate(range(count)))
    if ids is None:
        if count != len(examples):
            raise InputError(
                f"known has {count:,} rows and no ids, for {len(examples):,} examples. Add an id column."
            )
        return by_position
    records = list(map(plain_fields, examples))
    fields: dict[Hashable, Any] = {name: [each.get(name) for each in records] for name in records[0]}
    texts = [list(map(str, values)) for values in (fields or {None: examples}).values()]
    has_index = _is_pandas(source) and source.index.tolist() != list(range(len(examples)))
    if has_index:
        texts.append(list(map(str, source.index)))
    wanted = list(map(str, ids))
    joins = [_matches(wanted, each) for each in texts if len(set(each)) == len(each)]
    best = max(joins, key=len, default={})
    if 2 * len(best) < min(count, len(examples)):  # a few numbers may match by chance
        best = (
            _matches(wanted, list(map(str, range(len(examples)))))
            if _is_pandas(source) and not has_index
            else {}
        )
    elif any(len(each) == len(best) and each != best for each in joins):
        raise InputError(
            "Several fields of the examples hold the ids of known, in different orders. Keep one."
        )
    if not best and not (isinstance(source, range) and source == range(count)):
        raise InputError(
            f"Few examples have an id of known, such as {wanted[0][:60]!r}. Give each its id as a field."
        )
    return best or by_position


def _is_pandas(table: Any) -> bool:
    return is_instance(table, "pandas", "DataFrame", "Series")


def _matches(old: Sequence[str], new: Sequence[str]) -> dict[int, int]:
    """From old positions to new. Of several that are equal, the first matches the first, and so on."""

    def numbered(keys: Sequence[str]) -> dict[tuple[str, int], int]:
        seen: Counter[str] = Counter()
        found = {}
        for position, key in enumerate(keys):
            seen[key] += 1
            found[key, seen[key]] = position
        return found

    ours = numbered(new)
    return {position: ours[key] for key, position in numbered(old).items() if key in ours}
