"""How much of the winner's score came from picking it."""

from dataclasses import replace
from functools import partial

import numpy as np
from scipy import special

from rademacher.arrays import Array, Floats
from rademacher.draws.batches import Draws
from rademacher.draws.sources import DrawnSigns, Quarters
from rademacher.evidence.base import Evidence
from rademacher.evidence.noise import Noise

_FEWEST_SPLITS = 256
_DRAWS_A_SPLIT = 8
_MOST_RIVALS = 10_000


def estimated_luck(evidence: Evidence, n_tried: int, draws: Draws) -> float:
    """Unlisted candidates add what as many equal, independent ones would add to the expected maximum."""
    noise, luck, winner = evidence.noise, 0.0, evidence.winner
    errors = noise.spreads.own.errors if noise else evidence.errors
    assert errors is not None
    if evidence.width > 1:
        splits = replace(draws, count=_FEWEST_SPLITS * -(-draws.count // (_DRAWS_A_SPLIT * _FEWEST_SPLITS)))
        drops = (
            splits.run(partial(_drops, noise), noise.residuals.units)
            if noise
            else _if_unrelated(evidence.gaps, errors, splits)
        )
        drops = drops[~np.isnan(drops)]
        luck = drops.mean() if drops.size else evidence.gaps.mean()
    listed, tried = (-special.ndtri(0.625 / (count + 0.25)) for count in (evidence.width, n_tried))
    luck += (tried - listed) * errors[winner]
    return float(min(luck, evidence.scale.merit(evidence.values[winner])) if evidence.scale.bounded else luck)


def _if_unrelated(gaps: Floats, errors: Floats, splits: Draws) -> Floats:
    """The same from standard errors alone. Candidates that are alike have less luck than this."""
    near = np.argsort(gaps, kind="stable")[:_MOST_RIVALS]
    noise = np.random.default_rng(splits.seed).standard_normal((splits.count, len(near))) * errors[near]
    noise = np.r_[noise, -noise]
    picked = (noise / np.sqrt(3) - gaps[near]).argmax(axis=1)
    return np.asarray(2 * (noise[np.arange(len(noise)), picked] - noise[:, 0]))


def _drops(noise: Noise, signs: DrawnSigns) -> Array:
    """Pick on three quarters of the units: how far the pick falls on the fourth, scaled to the whole sample.

    The overall winner's fall has a mean of 0, so taking it off leaves less noise. Ties are averaged.
    """
    kept, held_out, share = noise.leads_in_parts(Quarters(**vars(signs)), noise.residuals.winner)
    top, rounding = kept.max(axis=0), noise.rounding(noise.residuals.winner)
    tied = kept >= top - rounding
    drops = top - np.einsum("jb,jb->b", tied.astype(kept.dtype), held_out) / tied.sum(axis=0)
    return np.where(drops > rounding, drops, 0) * np.sqrt(share)
