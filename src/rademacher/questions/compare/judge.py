"""A model's verdicts on every row, corrected by people's on a random few."""

from dataclasses import replace

import numpy as np

from rademacher.arrays import Booleans, Floats
from rademacher.data.blocks import ArrayBlocks
from rademacher.data.options import Range
from rademacher.data.score_table import ScoreTable, implied_range
from rademacher.draws.seeds import seed_with
from rademacher.errors import InputError
from rademacher.results.comparison import Comparison
from rademacher.tables.missing import Census

TRUST = 0.7  # the weight on the judge, which is fixed before any score is seen
_SURPRISE = 8  # nats
_PREMISE = (
    "The rows that people scored were chosen at random, and not by what the judge or a candidate did. "
    "The judge was not chosen, prompted or tuned with those rows; if it was, have people score fresh ones."
)


def corrected(source: ScoreTable, seed: int) -> tuple[ScoreTable, Range]:
    """A row for each one that people scored, whose true mean is theirs; and the range of the scores."""
    assert source.human is not None
    if source.grouping or source.times is not None or source.tasks or source.target:
        raise InputError(
            "--human needs scores on independent rows, with no groups, dates, tasks or --target."
        )
    judged, human = np.asarray(source), source.human
    censuses = [
        Census.of(ArrayBlocks(cells), source.score_range, source.place, 1) for cells in (judged, human)
    ]
    if censuses[0].n_missing:
        row, column = np.argwhere(np.isnan(judged))[0]
        raise InputError(
            f"The judge's score at {source.place(row, column)} is missing. Fill it in, or pass --missing worst."
        )
    ends = [end for census in censuses for end in census.limits]
    limits = source.score_range or implied_range(
        min(ends), max(ends), all(each.binary for each in censuses), source.lower_is_better
    )
    if limits is None:
        raise InputError(
            "--human needs the range that the judge and people score in. Declare it: --range LOW HIGH (score_range=)."
        )
    is_labelled = ~np.isnan(human).all(axis=1)
    labelled, others = np.flatnonzero(is_labelled), np.flatnonzero(~is_labelled)
    _refuse_if_not_random(judged, ~np.isnan(human), source)
    rng = np.random.default_rng(seed_with(seed, judged, human, is_labelled))
    hands = rng.permutation(len(labelled))[np.arange(len(others)) % len(labelled)]
    totals = np.zeros((len(labelled), judged.shape[1]))
    sizes = np.bincount(hands, minlength=len(labelled))[:, None]
    np.add.at(totals, hands, judged[rng.permutation(others)])
    cells = human[labelled] + TRUST * np.where(sizes > 0, totals / np.maximum(sizes, 1) - judged[labelled], 0)
    reach = TRUST * (limits[1] - limits[0]) * bool(len(others))
    caveat = (
        "The score is the one that people would give: theirs on these rows, steadied by the judge's "
        f"on {len(others):,} "
        f"more. The judge alone gives the leader {judged[:, _leader(cells, source)].mean():.3g}."
    )
    table = source.take(labelled)
    wider = limits[0] - reach, limits[1] + reach
    return replace(
        table,
        rows=ArrayBlocks(np.clip(cells, *wider)),
        score_range=wider,
        missing="keep",
        category=None,
        measure=None,
        range_premise=f"Scores lie in [{limits[0]:g}, {limits[1]:g}]. {_PREMISE}",
        notes=(*source.notes, caveat),
        caveats=(*source.caveats, caveat),
    ), limits


def _refuse_if_not_random(judged: Floats, is_labelled: Booleans, source: ScoreTable) -> None:
    """People often review just the rows that the judge failed, or was unsure of."""
    n, counts = len(judged), is_labelled.sum(axis=0)
    residuals = judged - judged.mean(axis=0)
    for moment in (residuals, residuals**2 - residuals.var(axis=0)):
        # Bernstein's inequality, which holds for sampling without replacement too.
        limit = (
            np.sqrt(2 * _SURPRISE * moment.var(axis=0) * np.minimum(counts, n - counts))
            + _SURPRISE * np.abs(moment).max(axis=0) * 2 / 3
        )
        for k in np.flatnonzero(np.abs(moment.sum(axis=0, where=is_labelled)) > limit + 1e-9)[:1]:
            raise InputError(
                f"The rows that people scored are no random sample: the judge's scores of {source.names[k]!r} on them "
                "are unlike those on the rest. Keep only the labels of rows that were drawn at random."
            )


def _leader(cells: Floats, source: ScoreTable) -> int:
    means = np.nansum(cells, axis=0) / np.maximum((cells == cells).sum(axis=0), 1)
    return int(means.argmin() if source.lower_is_better else means.argmax())


def within(result: Comparison, limits: Range) -> Comparison:
    """The corrected rows have a wider range than the truth does. Their complexity says nothing about it."""
    low, high = limits
    return replace(
        result.moved(
            lambda value, _: min(max(value, low), high),
            lambda gain, _: min(max(gain, low - high), high - low),
            proved=True,
        ),
        score_range=limits,
        rademacher=None,
    )
