"""Rows of totals or averages below a table."""

from dataclasses import replace
from typing import TypeVar, cast

from rademacher.errors import InputError
from rademacher.inputs.tabular import cells
from rademacher.inputs.tabular.columns import Columns
from rademacher.inputs.tabular.names import quoted, words

_TOTALS = {"total", "totals", "grand total", "overall", "gesamt", "summe"}
_STATISTICS = {"mean", "average", "avg", "mittelwert", "sum", "median", "std", "stdev", "sd", "min", "max"}
_STATISTICS |= {"count", "accuracy", "all", "score", "pass rate", "f1", "precision", "recall"}
_MOST_ROWS, _MOST_COLUMNS = 8, 200
Held = TypeVar("Held", bound=Columns)  # in memory, where a cut has the same type


def without_summaries(columns: Held) -> Held:
    """A totals row would count as an example, and could move the scores out of their range."""
    if all(columns.numeric):
        return columns
    height = columns.height
    tail = columns.cut(max(0, height - _MOST_ROWS), height)
    found: list[str] = []
    while len(found) < tail.height and (label := _summary_label(columns, tail, tail.height - 1 - len(found))):
        found.insert(0, label)
    if not found:
        return columns
    if len(found) == height:
        raise InputError(
            f"{columns.source.file or 'The table'} holds only averages or totals ({quoted(found)}). Luck cannot be "
            "told from those: export each example's score, one row an example."
        )
    body = columns.cut(0, height - len(found))
    note = f"Left out the summary {'row' if len(found) == 1 else 'rows'} {quoted(found)} below the table."
    body.source = replace(body.source, notes=(*body.source.notes, note))
    return cast(Held, body)


def _summary_label(columns: Columns, tail: Columns, row: int) -> str | None:
    texts = [k for k, is_number in enumerate(tail.numeric[:_MOST_COLUMNS]) if not is_number]
    position = next(
        (k for k in texts if isinstance(tail.values(k)[row], str) and tail.values(k)[row].strip()), None
    )
    if position is None:
        return None
    label = tail.values(position)[row]
    word = " ".join(words(label))
    if word not in _TOTALS | _STATISTICS or (columns.values(position) == label).sum() > 1:
        return None
    others = [tail.values(k)[row] for k in range(min(len(tail.names), _MOST_COLUMNS)) if k != position]
    scores = [cells.score(cell, columns.decimal) for cell in others]
    if None in scores:  # it has attributes, so it is an example
        return None
    is_task_named_so = word in _STATISTICS and all(value in (0, 1) or value != value for value in scores)
    return None if is_task_named_so else str(label)
