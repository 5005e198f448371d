"""`probe` along a hyperparameter, or along the number of rows."""

import time
from collections.abc import Iterable
from dataclasses import replace
from numbers import Real
from typing import Any, Literal

import numpy as np

from rademacher.data.options import Rng, seed_from, whole_number
from rademacher.errors import InputError, import_extra
from rademacher.machine.progress import Progress
from rademacher.results.probe import Probe
from rademacher.results.probe_curve import ProbeCurve

_DEFAULT_SHARES = (1 / 16, 1 / 8, 1 / 4, 1 / 2, 1)
_LEAST_DEFAULT_SIZE = 20
_ROWS_A_CLASS = 5


def probe_curve(
    estimator: Any,
    X: Any,
    y: Any,
    *,
    parameter: str | None = None,
    values: Iterable[Any] | None = None,
    sizes: Iterable[float] | None = None,
    task: Literal["classification", "regression"] | None = None,
    cv: Any = 5,
    groups: Any = None,
    n_draws: int | None = None,
    precision: float | None = None,
    time_budget: float | None = None,
    rng: Rng = None,
    n_jobs: int | None = None,
) -> ProbeCurve:
    """Show how a model's capacity to overfit changes with one of its settings, or with the number of rows.

    Each point of the curve is a call of `probe`. Ctrl-C returns the points so far.

    Args:
        estimator: A scikit-learn estimator or a training function, as in `probe`.
        X: The features, in any form that the model takes.
        y: The class or number of each row.
        parameter: The setting to vary: a name that `set_params` takes, such as "svc__C", or a keyword of the
            function. Without it, the curve is over `sizes`.
        values: The values of `parameter`. All get the same coin flips and folds.
        sizes: Numbers of rows, or shares of them up to 1.0. The default is all rows, halved up to four times. Each
            sample contains the smaller ones, and keeps the mix of classes.
        task: "classification" or "regression". By default the estimator or `y` shows which.
        cv: A number of folds, a share to hold out, or a splitter. The default is 5, and None skips
            cross-validation.
        groups: A column's name or a label for each row, as in `probe`. A group stays within one fold.
        n_draws: The exact number of draws at each point, or the most if `precision` is given too.
        precision: The standard error at which each point stops. Without it or `n_draws`, the aim is 0.01.
        time_budget: The seconds for the whole curve. By default there is no limit.
        rng: A seed or a NumPy generator. The default is the seed 0.
        n_jobs: The number of worker processes. By default all cores are used, if the work repays starting them.

    Returns:
        A `ProbeCurve`, with a `Probe` for each value or size.

    Raises:
        InputError: If `parameter` comes without `values` or with `sizes`, if the input is unusable, or if a fit
            fails.
        Question: As in `probe`.

    Examples:
        >>> import rademacher
        >>> from sklearn.datasets import load_breast_cancer
        >>> from sklearn.tree import DecisionTreeClassifier as Tree
        >>> X, y = load_breast_cancer(return_X_y=True)
        >>> curve = rademacher.probe_curve(Tree(), X, y, parameter="max_depth", values=[1, 3], n_draws=4)
        >>> len(curve.to_frame())
        2
    """
    import_extra("sklearn", "sklearn")
    from rademacher.models.probing import Probing, StoppingRule, Subject
    from rademacher.models.splits import mixed_order
    from rademacher.models.workers import Workers

    if (parameter is None) != (values is None) or (parameter is not None and sizes is not None):
        raise InputError("Give parameter together with values, or else sizes: a curve varies one thing.")
    rule = StoppingRule.checked(n_draws, precision, time_budget)
    whole = Subject.checked(estimator, X, y, task, groups, seed_from(rng))
    if parameter is None:
        settings = _sizes(sizes, whole.rows.n, whole.target.n_classes or 1)
        order = mixed_order(whole.target.strata, whole.seed)
        subjects: Iterable[Subject] = (whole.subset(np.sort(order[:size])) for size in settings)
    else:
        settings = _listed(values, "values")
        subjects = [replace(whole, learner=whole.learner.with_parameters({parameter: v})) for v in settings]

    points: list[Probe] = []
    deadline = time.monotonic() + rule.seconds
    with Workers(n_jobs) as workers, Progress("Refits", len(settings)) as progress:
        try:
            for setting, subject in zip(settings, subjects, strict=True):
                points_left = len(settings) - len(points)
                seconds = max(deadline - time.monotonic(), 1e-9) / points_left
                workers.fits_to_follow = (
                    (points_left - 1) * rule.draws_needed(0.0) if time_budget is None else 0
                )
                try:
                    probing = Probing(subject, cv, replace(rule, seconds=seconds), progress.advance)
                    points.append(probing.run(workers))
                except InputError as error:
                    raise type(error)(f"At {parameter or 'n'}={setting!r}: {error}") from error
                if points[-1].interrupted:
                    break
        except KeyboardInterrupt:
            if not points:
                raise
    return ProbeCurve(
        model=whole.learner.name if parameter else points[0].model,
        parameter=parameter,
        values=tuple(settings[: len(points)]),
        points=tuple(points),
        interrupted=len(points) < len(settings) or points[-1].interrupted,
        notes=points[0].notes,
    )


def _listed(values: Any, name: str) -> list[Any]:
    items = list(values) if isinstance(values, Iterable) and not isinstance(values, str) else []
    if not items:
        raise InputError(f"{name} must be a list with at least one entry; got {values!r}.")
    return [item.item() if isinstance(item, np.generic) else item for item in items]


def _sizes(sizes: Iterable[float] | None, n: int, n_classes: int) -> list[int]:
    if sizes is None:
        least = min(n, max(_LEAST_DEFAULT_SIZE, _ROWS_A_CLASS * n_classes))
        return [round(share * n) for share in _DEFAULT_SHARES if round(share * n) >= least]
    counts = [round(size * n) if _is_share(size) else size for size in _listed(sizes, "sizes")]
    return sorted({whole_number(count, "Each of sizes, in rows,", max(2, n_classes), n) for count in counts})


def _is_share(size: Any) -> bool:
    return isinstance(size, Real) and 0 < float(size) <= 1
