"""The examples on which a challenger and its baseline differ."""

from dataclasses import replace
from operator import itemgetter
from typing import Any

import numpy as np

from rademacher.data.score_table import ScoreTable
from rademacher.results.comparison_figures import Challenger

_MOST_LISTED = 1000


def with_flips(challenger: Challenger, source: ScoreTable, own: int, baseline: int) -> Challenger:
    return replace(challenger, **flips(source, own, baseline))


def flips(source: ScoreTable, own: int, baseline: int) -> dict[str, Any]:
    """The largest differences come first. A row without an id is named by its position, from 0."""
    pair = source.rows.mapped(itemgetter((slice(None), [own, baseline]))).astype(np.float64)
    gains = (pair[:, 0] - pair[:, 1]) * (-1 if source.lower_is_better else 1)
    counts, listed = [], []
    for lead in (gains, -gains):
        rows = np.flatnonzero(lead > 0)
        counts.append(len(rows))
        rows = rows[np.argsort(-lead[rows], kind="stable")[:_MOST_LISTED]]
        listed.append(
            tuple(
                (
                    rows if source.examples is None else source.examples.levels[source.examples.codes[rows]]
                ).tolist()
            )
        )
    return {"n_wins": counts[0], "n_losses": counts[1], "wins": listed[0], "losses": listed[1]}
