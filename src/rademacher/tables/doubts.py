"""A doubt that changes the answer is asked; one that does not is passed over."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from typing import TypeVar

from rademacher.data.asking import Doubt
from rademacher.data.score_table import ScoreTable
from rademacher.errors import InputError
from rademacher.tables.sources import as_score_table

Answer = TypeVar("Answer")


def settled(
    table: ScoreTable, answer: Callable[[ScoreTable], Answer], gist: Callable[[Answer], object]
) -> tuple[Answer, list[tuple[Doubt, Answer]]]:
    """The answer, and those of the other readings, if they all have its gist."""
    ask_grave(table)
    own, others = answer(table), []
    for doubt in table.doubts:
        for other in _other_answers(table, doubt, answer):
            if gist(other) != gist(own):
                raise doubt.question()
            others.append((doubt, other))
    return own, others


def ask_grave(table: ScoreTable) -> ScoreTable:
    for doubt in table.doubts:
        if doubt.grave:
            raise doubt.question()
    return table


def _other_answers(
    table: ScoreTable, doubt: Doubt, answer: Callable[[ScoreTable], Answer]
) -> Iterator[Answer]:
    """A reading that gives no answer is no rival, unless only its gaps stand in the way."""
    for reading in doubt.readings[1:]:
        with suppress(InputError):
            yield answer(
                as_score_table(table, missing=table.origin[1].missing or "drop", **reading.options or {})
            )
