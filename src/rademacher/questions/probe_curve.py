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
    """Probe a model at each of the `values` of its `parameter`, or else on subsamples of several `sizes`.

    Args:
        parameter: A name that `set_params` takes, such as "svc__C", or a keyword of a function.
        values: The settings of `parameter`. All get the same coin flips and folds.
        sizes: Numbers of rows, or shares up to 1.0; by default all rows, halved up to four times.
            The subsamples are nested and keep the mix of classes.
        time_budget: Seconds for the whole curve.

    The other arguments are those of `probe`, and hold for each point. Ctrl-C returns the points so far.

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
