"""How much of the winner's score came from picking it."""

from dataclasses import replace
from functools import partial

import numpy as np
from scipy import special

from rademacher.arrays import Array
from rademacher.draws.batches import Draws
from rademacher.draws.sources import DrawnSigns, Quarters
from rademacher.evidence.base import Evidence

_FEWEST_SPLITS = 256
_DRAWS_A_SPLIT = 8


def estimated_luck(evidence: Evidence, n_tried: int, draws: Draws) -> float:
    """Unlisted candidates add what as many equal, independent ones would add to the expected maximum."""
    noise, luck = evidence.noise, 0.0
    if evidence.width > 1:
        splits = replace(draws, count=_FEWEST_SPLITS * -(-draws.count // (_DRAWS_A_SPLIT * _FEWEST_SPLITS)))
        drops = splits.run(partial(_drops, evidence), noise.residuals.units)
        drops = drops[~np.isnan(drops)]
        luck = drops.mean() if drops.size else evidence.gaps.mean()
    listed, tried = (-special.ndtri(0.625 / (count + 0.25)) for count in (evidence.width, n_tried))
    luck += (tried - listed) * noise.spreads.own.errors[evidence.winner]
    return float(min(luck, noise.residuals.merits[evidence.winner]) if evidence.scale.bounded else luck)


def _drops(evidence: Evidence, signs: DrawnSigns) -> Array:
    """Pick on three quarters of the units: how far the pick falls on the fourth, scaled to the whole sample.

    The overall winner's fall has a mean of 0, so taking it off leaves less noise. Ties are averaged.
    """
    kept, held_out, share = evidence.noise.leads_in_parts(Quarters(**vars(signs)), evidence.winner)
    top, rounding = kept.max(axis=0), evidence.noise.rounding(evidence.winner)
    tied = kept >= top - rounding
    drops = top - np.einsum("jb,jb->b", tied.astype(kept.dtype), held_out) / tied.sum(axis=0)
    return np.where(drops > rounding, drops, 0) * np.sqrt(share)
