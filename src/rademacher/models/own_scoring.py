"""The scorer that a search or an estimator brings with it."""

from collections.abc import Iterable, Mapping
from functools import partial, update_wrapper
from typing import Any

from sklearn.linear_model import GammaRegressor, LogisticRegressionCV, PoissonRegressor, TweedieRegressor
from sklearn.pipeline import Pipeline

from rademacher.errors import InputError
from rademacher.models.learners import declared_traits
from rademacher.models.scorers import is_made_scorer


def own_score(model: Any, X: Any, y: Any, **params: Any) -> Any:
    return model.score(X, y, **params)


def deciding_scorer(search: Any, named: Any = None) -> Any:
    """`named` may be a key of the search's scorers, or another scorer. None means the usual one of the task."""
    scoring = search.scoring
    if named is not None:
        is_key = isinstance(scoring, Mapping) and isinstance(named, str) and named in scoring
        return scoring[named] if is_key else named
    if scoring is None:
        return own_scoring([search.estimator])
    if not isinstance(scoring, Mapping | list | tuple | set):
        if callable(scoring) and isinstance(search.refit, str) and not is_made_scorer(scoring):
            return update_wrapper(partial(_one_of_several, scoring, search.refit), scoring)
        return scoring
    if isinstance(search.refit, str) and search.refit in scoring:
        return scoring[search.refit] if isinstance(scoring, Mapping) else search.refit
    raise InputError(
        "The search has several scorers. Name the one that decides, in its refit or as scoring=."
    )


def _one_of_several(scorer: Any, key: str, /, *arguments: Any, **params: Any) -> Any:
    scores = scorer(*arguments, **params)
    return scores[key] if isinstance(scores, Mapping) else scores


def own_scoring(models: Iterable[Any]) -> Any:
    """What all the models' `score` methods compute, unless that is accuracy or R², or they differ."""
    (kind, scoring), *others = map(_own, models)
    return scoring if all(other == kind for other, _ in others) else None


def _own(model: Any) -> tuple[Any, Any]:
    """Something that is equal for models whose scores are alike, and the scorer."""
    while isinstance(model, Pipeline):
        model = model[-1]
    if hasattr(model, "best_estimator_") and hasattr(model, "scoring") and hasattr(model, "refit"):
        if model.scoring is None:
            return _own(model.best_estimator_)
        return model.scoring, deciding_scorer(model)
    if isinstance(model, LogisticRegressionCV) and model.scoring not in (None, "warn"):
        return model.scoring, model.scoring
    method = getattr(type(model), "score", None)  # None also where the grid supplies the last step
    is_usual = getattr(method, "__module__", "").startswith("sklearn.") and declared_traits(model)[0]
    if isinstance(model, PoissonRegressor | GammaRegressor | TweedieRegressor):  # each by its own deviance
        return (type(model), getattr(model, "power", None)), own_score
    return (None, None) if method is None or is_usual else (method, own_score)
