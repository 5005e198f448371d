"""The finalists of an adaptive search, judged on rows that the search never saw."""

from collections.abc import Hashable, Mapping, Sequence
from typing import Any, Literal

import numpy as np

from rademacher.data.options import Rng, seed_from
from rademacher.errors import InputError, import_extra
from rademacher.machine.progress import Progress
from rademacher.results.search import Confirmation


def confirm(
    finalists: Any,
    X: Any,
    y: Any,
    *,
    scoring: Any = None,
    groups: Any = None,
    time_series: bool | None = None,
    score_range: Sequence[float] | Literal["unbounded"] | None = None,
    baseline: Hashable | None = None,
    n_tried: int | None = None,
    confidence: float = 0.95,
    n_draws: int = 2000,
    rng: Rng = None,
    n_jobs: int | None = None,
) -> Confirmation:
    """Score finished models on fresh rows and `compare` them. Only the finalists count, however many were tried.

    Args:
        finalists: Fitted estimators or functions of `X`: a dict by name, a list, or just one. With a
            `scoring` function they can be anything that it takes, such as prompts. None is fitted or changed.
        X, y: Rows that played no part in training, tuning or shortlisting.
        scoring: A scorer that is a mean over rows, or a function of (finalist, X, y) that returns a score for
            each row. By default accuracy or negative squared error. Higher is better.
        score_range: The lowest and highest score that a row can get, where the scorer does not fix them.
        n_tried: How many finalists were scored on these rows in all, earlier calls included.

    The other arguments are those of `compare`.
    """
    import_extra("sklearn", "sklearn")
    from rademacher.models import samples
    from rademacher.models.examples import ModelData
    from rademacher.models.learners import declared_traits, reporting_failure
    from rademacher.models.scorers import default_scoring, row_scorer
    from rademacher.models.targets import shared_task
    from rademacher.questions.model_scores import check_options, compared

    models = _by_name(finalists)
    data = ModelData.of(X, y, groups, time_series, fits=[], held_out=True)
    X, y, n = data.X, data.y, len(data.y)
    tasks = (declared_traits(model)[0] for model in models.values())
    n_classes = max(len(getattr(model, "classes_", ())) for model in models.values())
    scorer = row_scorer(scoring or default_scoring(shared_task(tasks, y, n)), y, n_classes)
    options: dict[str, Any] = {"score_range": score_range, "baseline": baseline, "n_tried": n_tried}
    options |= {"time_series": data.times is not None, "rng": seed_from(rng)}
    options |= {"confidence": confidence, "n_draws": n_draws, "n_jobs": n_jobs}
    check_options(list(models), scorer, **options)

    scores = np.empty((len(models), n))
    with Progress("Finalists", len(models)) as progress:
        for position, (name, model) in enumerate(models.items()):
            with reporting_failure(f"Scoring the finalist {name!r}"):
                scores[position] = scorer(model, samples.protected(_known_columns(X, model)), y)
            progress.advance()
    comparison = compared(
        scores.T,
        list(models),
        scorer,
        grouping=data.grouping,
        times=data.times,
        dependence=None if data.times is not None else data.dependence,
        notes=data.notes,
        **options,
    )
    return Confirmation(
        **comparison,
        scoring=scorer.name,
        best_estimator=models[comparison["winner"]],
        row_scores=dict(zip(models, scores, strict=True)),
    )


def _known_columns(X: Any, model: Any) -> Any:
    """Ids and groups may stand beside the columns that the model was fitted to."""
    known = list(getattr(model, "feature_names_in_", ()))
    return X[known] if known and set(known) < set(getattr(X, "columns", ())) else X


def _by_name(finalists: Any) -> dict[Hashable, Any]:
    if isinstance(finalists, list | tuple):
        finalists = dict(enumerate(finalists))
    elif not isinstance(finalists, Mapping):
        finalists = {getattr(finalists, "__name__", type(finalists).__name__): finalists}
    if not finalists:
        raise InputError("There are no finalists. Pass a dict of fitted models by name.")
    return dict(finalists)
