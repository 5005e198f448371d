"""Per-example scores from the logs of evaluation tools."""

from collections.abc import Sequence
from dataclasses import dataclass
from os import PathLike

import polars as pl

from rademacher.errors import InputError


@dataclass(frozen=True, kw_only=True, eq=False)
class LogScores:
    """`frame` has id (text), candidate (text), score (null if errored or unscored), then attributes (text).

    A repeated id within a candidate is a repeat of one item. Attributes are constant within an id.
    """

    frame: pl.DataFrame
    notes: tuple[str, ...] = ()
    lower_is_better: bool | None = None
    score_range: tuple[float, float] | None = None


def is_log(path: str | PathLike[str]) -> bool:
    """Whether this file is an evaluation log, or this folder holds some."""
    return False


def read_logs(
    paths: Sequence[str | PathLike[str]],
    *,
    metric: str | None = None,
    filter: str | None = None,
    scorer: str | None = None,
    task: str | None = None,
    instances: int | str | PathLike[str] | Sequence[str] | None = None,
) -> LogScores:
    """`instances` is SWE-bench's total (a number, or its digits), its ids, or a file that lists them."""
    raise InputError("Evaluation logs cannot be read yet.")
