"""The evidence of a table whose column means are the scores."""

from rademacher.data.score_table import ScoreTable
from rademacher.evidence.anytime import AnytimeProofs
from rademacher.evidence.base import Evidence, Proofs
from rademacher.evidence.binary import BinaryNoise, BinaryProofs
from rademacher.evidence.bounded import BoundedNoise, BoundedProofs
from rademacher.evidence.noise import Noise
from rademacher.evidence.pooled import PooledNoise
from rademacher.evidence.residuals import Residuals
from rademacher.evidence.scale import Scale
from rademacher.evidence.unbounded import UnboundedNoise
from rademacher.evidence.units import pooled, units_premise, why_dependent
from rademacher.evidence.weighted import WeightedProofs
from rademacher.sums.base import SignedTable

_DECLARE = "declare it with --range LOW HIGH (score_range=)."


def of_means(
    source: ScoreTable, rows: SignedTable, scale: Scale, time_series: bool, at_any_size: bool = False
) -> Evidence:
    residuals = pooled(rows, source, scale, time_series)
    dependence = why_dependent(source, time_series, "" if scale.bounded else " and declare a --range")
    why_no_proof = dependence or (None if scale.bounded else why_no_range(scale))
    at_any_size = at_any_size and not why_no_proof and residuals.unit == "row" and not source.range_premise
    return Evidence(
        scale=scale,
        values=rows.means,
        gaps=residuals.gaps,
        n=rows.n,
        unit=residuals.unit,
        n_units=residuals.units.n,
        are_independent=not dependence,
        premises=(
            range_premise(source, scale, is_binary=residuals.are_binary),
            units_premise(residuals, not dependence),
        ),
        proofs=None if why_no_proof else AnytimeProofs(residuals) if at_any_size else proofs_for(residuals),
        holds_at_any_size=at_any_size,
        why_no_proof=why_no_proof,
        noise=noise_for(residuals),
    )


def proofs_for(residuals: Residuals) -> Proofs:
    if residuals.units.weights is not None:
        return WeightedProofs(residuals)
    return BinaryProofs(residuals) if residuals.are_binary else BoundedProofs(residuals)


def noise_for(residuals: Residuals) -> Noise:
    if not residuals.scale.bounded:
        return UnboundedNoise(residuals)
    if residuals.unit != "row":
        return PooledNoise(residuals)
    return BinaryNoise(residuals) if residuals.are_binary else BoundedNoise(residuals)


def why_no_range(scale: Scale) -> str:
    if scale.lower_is_better:
        return (
            "a loss has no known ceiling, and one rare loss could move the mean any distance. "
            f"If it cannot leave some range, {_DECLARE}"
        )
    return (
        "the scores have no known range, and one rare score could move their mean any distance. "
        f"If they cannot leave some range, {_DECLARE}"
    )


def range_premise(source: ScoreTable, scale: Scale, *, is_binary: bool = False) -> str:
    direction = "Lower" if scale.lower_is_better else "Higher"
    if source.range_premise or (
        source.target and (source.target.metric.limits or source.target.truth is not None)
    ):
        return f"{direction} is better. {source.range_premise or ''}".strip()
    if scale.limits is None:
        return f"{direction} is better. Scores are unbounded, and rare extremes are no worse than those seen."
    low, high = scale.limits
    claim = "can only be 0 or 1" if is_binary else f"lie in [{low:g}, {high:g}]"
    if source.score_range is None:
        claim += ", judging by the data. For a wider range, pass --range (score_range=)"
    else:
        claim += ", judging by the data" if is_binary else ", the declared range"
    return f"{direction} is better. Scores {claim}."
