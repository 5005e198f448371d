"""What `race` and `Holdout` ask of the user's `evaluate`, and of what it returns."""

import math
from typing import Any

from rademacher.arrays import Floats
from rademacher.data import options
from rademacher.data.asking import Question, Reading
from rademacher.data.blocks import ArrayBlocks
from rademacher.data.score_table import ScoreTable
from rademacher.errors import InputError
from rademacher.layout.naming import names_a_loss
from rademacher.machine.fingerprints import fingerprint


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


def seed_for(rng: options.Rng, rows: Any, is_former: bool = False) -> int:
    """One default seed would pick the same positions in every file, and a sorted file would make them unfair."""
    return options.seed_from(rng) if rng is not None or is_former else int(fingerprint(rows)[:12], 16)


def checked_version(version: Any) -> str | None:
    if not isinstance(version, str | int | float | None):
        raise InputError(f"version must be text or a number, such as 'judge-2'; got {repr(version)[:60]}.")
    return None if version is None else str(version)


def as_score(value: Any) -> float:
    """NaN for what is no number."""
    try:
        return math.nan if isinstance(value, str | bytes) else float(value)
    except (TypeError, ValueError, OverflowError):
        return math.nan


def scores_wander(scores: Floats) -> bool:
    """Whether `compare` would take these scores, in the order of their examples, for a time series."""
    return ScoreTable(rows=ArrayBlocks(scores[:, None]), names=("scores",)).in_time(may_wander=True)
