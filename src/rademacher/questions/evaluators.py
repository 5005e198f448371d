"""What `race` and `Holdout` ask of the user's `evaluate`, and of what it returns."""

import math
from typing import Any

from rademacher.arrays import Floats
from rademacher.data.asking import Question, Reading
from rademacher.data.blocks import ArrayBlocks
from rademacher.data.score_table import ScoreTable
from rademacher.errors import InputError
from rademacher.layout.naming import names_a_loss


def check_evaluate(evaluate: Any, lower_is_better: bool | None) -> None:
    if not callable(evaluate):
        raise InputError(f"evaluate must be a function of a candidate and an example; got {evaluate!r}.")
    if lower_is_better is None and names_a_loss(name := getattr(evaluate, "__name__", "")):
        raise direction_question(f"evaluate is named {name!r}, like a loss.")


def direction_question(doubt: str) -> Question:
    return Question(
        f"{doubt} Say which way is better.",
        Reading("If evaluate returns a loss", {"lower_is_better": True}),
        Reading("If it returns a score, of which more is better", {"lower_is_better": False}),
    )


def as_score(value: Any) -> float:
    """NaN for what is no number."""
    try:
        return math.nan if isinstance(value, str | bytes) else float(value)
    except (TypeError, ValueError, OverflowError):
        return math.nan


def scores_wander(scores: Floats) -> bool:
    """Whether `compare` would take these scores, in the order of their examples, for a time series."""
    return ScoreTable(rows=ArrayBlocks(scores[:, None]), names=("scores",)).in_time(may_wander=True)
