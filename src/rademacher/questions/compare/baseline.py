"""A baseline that was never given some examples must not be beaten on them."""

from dataclasses import replace
from operator import itemgetter

import numpy as np

from rademacher.data.blocks import ArrayBlocks
from rademacher.data.score_table import ScoreTable
from rademacher.errors import InputError
from rademacher.questions.compare.scoring import Settings, held
from rademacher.tables.sources import as_score_table
from rademacher.wording import counted


def without_filled_baseline(source: ScoreTable, settings: Settings) -> ScoreTable:
    """The rows on which the baseline has a score, and its own scores on them. The others' gaps stay filled."""
    if not source.n_filled or (position := source.named_position(settings.baseline)) is None:
        return source
    column = itemgetter((slice(None), position))
    own = as_score_table(source, missing="keep", n_jobs=settings.draws.n_jobs).rows.mapped(column)
    if np.allclose(own, source.rows.mapped(column), rtol=1e-12, atol=0):
        return source
    name, rows = source.names[position], np.flatnonzero(own == own)
    if not len(rows):
        raise InputError(f"The baseline {name!r} has no complete score. Score it, or name another baseline.")
    cells = held(source, "A baseline with gaps").copy()
    cells[:, position] = own
    n_left_out = len(own) - len(rows)
    caveat = "The baseline's gaps are not counted as failures, as it may never have been given them. " + (
        f"Every figure leaves out the {counted(n_left_out, 'example')} on which {name!r} lacks a score."
        if n_left_out
        else f"{name!r} gets the average of the repeats that it has."
    )
    caveat += " If it did fail there, write the worst score in those places."
    # A gate on a named challenger reads the rows anew. One on the winner would miss its failures in these.
    has_challenger = settings.challenger is not None or source.shape[1] == 2
    return replace(
        replace(source, rows=ArrayBlocks(cells)).take(rows),
        human=None if source.human is None else source.human[rows],
        has_uneven_gaps=source.has_uneven_gaps or (n_left_out > 0 and not has_challenger),
        notes=(*source.notes, caveat),
        caveats=(*source.caveats, caveat),
    )
