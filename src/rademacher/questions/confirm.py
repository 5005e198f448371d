"""The finalists of an adaptive search, judged on rows that the search never saw."""

from collections.abc import Hashable, Mapping, Sequence
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING, Any, Literal

import numpy as np

from rademacher.arrays import Floats
from rademacher.data.options import Rng, seed_from
from rademacher.errors import InputError, import_extra
from rademacher.machine.progress import Progress
from rademacher.questions.finalists import AdaptiveSearchError, refuse_adaptive_search
from rademacher.results.search import Confirmation
from rademacher.wording import listed

if TYPE_CHECKING:
    from rademacher.models.judging.base import Judge


def confirm(
    finalists: Any,
    X: Any,
    y: Any,
    *,
    scoring: Any = None,
    metric: Any = None,
    positive: Any = None,
    sample_weight: Any = None,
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
    """Score finished models on fresh rows, and bound the true score of the best.

    The bound allows only for the finalists, however many models the search tried before them.

    Args:
        finalists: A dict of models by name, a list of them, or just one. Each is a fitted estimator, an XGBoost or
            LightGBM booster, or a function of `X` that returns predictions or probabilities. With a `scoring`
            function they can be anything that it takes, such as prompts. None is fitted or changed. Probabilities
            are one column for the greater of two labels, or a column for each label in sorted order. A scorer of
            labels takes the likeliest.
        X: The features of rows that played no part in training, tuning or shortlisting. A finalist gets the columns
            that it was fitted to, by name, or else all of them.
        y: The label or value of each of those rows.
        scoring: A scikit-learn scorer or its name. Or a function of (finalist, X, y) that returns one score, or a
            score for each row. Higher is better. The default is the finalists' own, or else accuracy or negative
            squared error.
        metric: In place of `scoring`, a name such as "auc" or a function of (y, predictions), as in `compare`. A
            loss is negated.
        positive: The positive label, if it is not 1, True or "yes".
        sample_weight: Each row's weight in the score. The bounds are then approximate.
        groups: Which rows are related, as a column's name or a label for each row. By default a column such as
            patient_id gives the groups, and the bounds are about new groups. False says that all rows are
            independent.
        time_series: Whether the rows are in time order. By default they are if they have dates. The bounds are then
            approximate.
        score_range: The lowest and highest score that a row can get, or "unbounded". A proof needs the range,
            unless the scorer fixes it. If the score is no mean over rows, this is the range of its value.
        baseline: The name of the finalist over which to bound the winner's gain.
        n_tried: How many finalists were scored on these rows in all, earlier calls included. By default it is those
            of this call.
        confidence: The chance that each bound holds. The default is 0.95.
        n_draws: The number of random draws behind the luck and the calibrated bounds. The default is 2,000.
        rng: A seed or a NumPy generator. The default is the seed 0.
        n_jobs: The number of cores to use, which never changes the result. The default is all of them.

    Returns:
        A `Confirmation`: what `compare` returns, with the winning finalist as `best_estimator`. An XGBoost booster
        that stopped early is cut at its best iteration.

    Raises:
        InputError: If a finalist cannot be scored, or if a study is passed in place of fitted models.
        Question: If the rows may be related or include training rows, and no option settles that.

    Examples:
        >>> import rademacher
        >>> from sklearn.datasets import load_breast_cancer
        >>> from sklearn.tree import DecisionTreeClassifier as Tree
        >>> X, y = load_breast_cancer(return_X_y=True)
        >>> finalists = {depth: Tree(max_depth=depth).fit(X[::2], y[::2]) for depth in (1, 3)}
        >>> rademacher.confirm(finalists, X[1::2], y[1::2]).proved > 0.8
        True
    """
    import_extra("sklearn", "sklearn")
    from rademacher.models import judging
    from rademacher.models.learners import declared_traits
    from rademacher.models.own_scoring import own_scoring
    from rademacher.models.responses import at_best_iteration
    from rademacher.models.rows import heeding_copies, model_rows
    from rademacher.models.scorers import default_scoring, either, read_scorer
    from rademacher.questions.model_scores import check_options, compared

    given = _by_name(finalists)
    models = {name: at_best_iteration(model) for name, model in given.items()}
    data = heeding_copies(model_rows(X, y, groups, time_series, fits=False, held_out=True), groups)
    X, y, n = data.X, data.y, data.n
    tasks = (declared_traits(model)[0] for model in models.values())
    n_classes = max(len(getattr(model, "classes_", ())) for model in models.values())
    scoring = either(scoring, metric) or own_scoring(models.values()) or default_scoring(tasks, y)
    scorer = read_scorer(scoring, y, positive, n_classes).within(score_range)
    data, seed = replace(data, params=judging.with_weights({}, sample_weight, scorer, n)), seed_from(rng)
    options: dict[str, Any] = {"baseline": baseline, "n_tried": n_tried, "rng": seed}
    options |= {"confidence": confidence, "n_draws": n_draws, "n_jobs": n_jobs}
    check_options(list(models), scorer, **options)

    judge, (cells, caveats) = judging.judged(
        scorer, data, [np.arange(n)], seed, partial(_findings, models, X, y)
    )
    if cut := [name for name in models if models[name] is not given[name]]:
        caveats.append(
            f"The trees after the best iteration of {listed(cut)} are left out, also in best_estimator."
        )
    data = replace(data, caveats=(*data.caveats, *caveats))
    comparison = compared(judge.table(cells, list(models)), judge, data, **options)
    return Confirmation(**comparison, best_estimator=models[comparison["winner"]])


def _findings(models: dict[Hashable, Any], X: Any, y: Any, judge: "Judge") -> tuple[Floats, list[str]]:
    """The judge's cells, and what was done to get them."""
    from rademacher.models.learners import reporting_failure
    from rademacher.models.responses import Replay, known_columns
    from rademacher.models.samples import protected
    from rademacher.models.scorers import ScorerError

    cells, derived = np.empty((len(models), judge.n_cells)), []
    with Progress("Finalists", len(models)) as progress:
        for position, (name, model) in enumerate(models.items()):
            with reporting_failure(f"Scoring the finalist {name!r}", but=ScorerError):
                seen, rows = judge.scorer.view(model, protected(known_columns(X, model)), y)
                cells[position] = judge.findings(seen, rows, y, 0)
            if isinstance(seen, Replay) and seen.gave_derived_labels:
                derived.append(name)
            progress.advance()
    return cells.T, [f"The likeliest label counts as the prediction of {listed(derived)}."] if derived else []


def _by_name(finalists: Any) -> dict[Hashable, Any]:
    try:
        refuse_adaptive_search(finalists)
    except AdaptiveSearchError as error:
        error.args = (
            f"confirm takes fitted models, and this {type(finalists).__name__} holds only their settings. Its best "
            f"are {listed(list(error.finalists))}, which this error's `finalists` gives by name. Fit each to the "
            "rows that the search used, and pass rows that it never saw:\n\n"
            "    models = {name: Model(**params).fit(X_search, y_search) for name, params in error.finalists.items()}\n"
            "    rademacher.confirm(models, X_fresh, y_fresh)",
        )
        raise
    if isinstance(finalists, list | tuple):
        finalists = dict(enumerate(finalists))
    elif not isinstance(finalists, Mapping):
        finalists = {getattr(finalists, "__name__", type(finalists).__name__): finalists}
    if not finalists:
        raise InputError("There are no finalists. Pass a dict of fitted models by name.")
    return dict(finalists)
