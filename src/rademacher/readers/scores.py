"""Files of scores."""

from typing import Any

from rademacher.inputs.scores import as_score_table
from rademacher.inputs.table import ScoreTable
from rademacher.readers.frames import read_frame


def read_scores(source: Any, *more_sources: Any, metric: str | None = None, **choices: Any) -> ScoreTable:
    return as_score_table(read_frame(source[0] if isinstance(source, list | tuple) else source), **choices)
