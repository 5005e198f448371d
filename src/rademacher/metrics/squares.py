"""RMSE and R², which are smooth functions of mean squares."""

import numpy as np

from rademacher.errors import InputError
from rademacher.evidence.measured import Measured, table_of_effects
from rademacher.evidence.unbounded import ShortfallNoise
from rademacher.metrics.base import Metric, Predictions


def _rmse(sample: Predictions) -> Measured:
    squares = (sample.guesses - sample.truth[:, None]) ** 2
    roots = np.sqrt(squares.mean(axis=0))
    return Measured(table_of_effects(roots, (squares - roots**2) / np.where(roots > 0, 2 * roots, 1)))


def _r2(sample: Predictions) -> Measured:
    if not np.ptp(sample.truth):
        raise InputError("The true values are all equal, so R² is not defined. Use --metric rmse or mae.")
    squares, spread = (sample.guesses - sample.truth[:, None]) ** 2, (sample.truth - sample.truth.mean()) ** 2
    unexplained = squares.mean(axis=0) / spread.mean()
    return Measured(
        table_of_effects(1 - unexplained, (np.outer(spread, unexplained) - squares) / spread.mean()),
        unbounded_noise=ShortfallNoise,
    )


METRICS = [
    Metric(name="rmse", title="RMSE", takes="numbers", lower_is_better=True, measure=_rmse, trivial=np.std),
    Metric(name="r2", title="R²", takes="numbers", measure=_r2, trivial=lambda _: 0.0),
]
