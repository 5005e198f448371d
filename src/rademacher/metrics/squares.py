"""RMSE and R², which are smooth functions of mean squares."""

import numpy as np

from rademacher.arrays import Floats, Integers
from rademacher.bounds.gaffke import gaffke_lower
from rademacher.bounds.method import Method
from rademacher.errors import InputError
from rademacher.evidence.measured import Measured, table_of_effects
from rademacher.evidence.unbounded import ShortfallNoise, loss_ceiling
from rademacher.evidence.unpaired import UnpairedProofs
from rademacher.metrics.base import Metric, Predictions

_METHOD = Method("Gaffke's bound on the squared errors", "metrics.md#rmse")
_DECLARE = (
    "a row's error has no known ceiling. If its size has one, declare it: --range 0 HIGH (score_range=)."
)


def _rmse(sample: Predictions) -> Measured:
    errors = np.abs(sample.guesses - sample.truth[:, None])
    roots = np.sqrt(sample.weighted(errors**2).mean(axis=0))
    effects = table_of_effects(
        roots, sample.weighted(errors**2 - roots**2) / np.where(roots > 0, 2 * roots, 1)
    )
    if not sample.score_range:
        return Measured(effects, why_no_proof=_DECLARE)
    least, most = sample.score_range
    if least or errors.max() > most:
        raise InputError(
            f"For RMSE, the range is that of the size of one row's error, so it must start at 0 and reach at least "
            f"{errors.max():g}. Correct --range (score_range=)."
        )

    def lows(chosen: Integers, level: float) -> Floats:
        return np.sqrt([gaffke_lower(errors[:, k] ** 2, level) for k in chosen])

    def highs(chosen: Integers, level: float) -> Floats:
        return np.array([loss_ceiling(errors[:, k], most, level, 2) for k in chosen])

    return Measured(
        effects,
        proofs=lambda scale: UnpairedProofs(lows, highs, len(roots), scale, _METHOD),
        premises=(f"No row's error can pass {most:g}, the declared range.",),
    )


def _r2(sample: Predictions) -> Measured:
    truth = sample.truth
    if not np.ptp(truth):
        raise InputError("The true values are all equal, so R² is not defined. Use --metric rmse or mae.")
    squares = sample.weighted((sample.guesses - truth[:, None]) ** 2)
    spread = sample.weighted((truth - sample.weighted(truth).mean()) ** 2)
    unexplained = squares.mean(axis=0) / spread.mean()
    return Measured(
        table_of_effects(1 - unexplained, (np.outer(spread, unexplained) - squares) / spread.mean()),
        why_no_proof="none is known for R². RMSE ranks alike, and has one if no row's error can pass some number.",
        unbounded_noise=ShortfallNoise,
    )


METRICS = [
    Metric(
        name="rmse",
        title="RMSE",
        takes="numbers",
        lower_is_better=True,
        takes_range=True,
        measure=_rmse,
        trivial=np.std,
    ),
    Metric(name="r2", title="R²", takes="numbers", measure=_r2, trivial=lambda _: 0.0),
]
