"""The candidates and the settings of a search, read without running or changing it."""

from collections import Counter
from collections.abc import Hashable, Mapping
from contextlib import suppress
from copy import deepcopy
from dataclasses import dataclass
from typing import Any

import numpy as np
from joblib import effective_n_jobs
from sklearn.model_selection import GridSearchCV, ParameterGrid, ParameterSampler, RandomizedSearchCV
from sklearn.pipeline import Pipeline

from rademacher.errors import InputError
from rademacher.models.learners import EstimatorLearner, Task, declared_traits, refuse_frozen_parts

MAX_CANDIDATES = 100_000
_TO_CONFIRM = "Run it on part of the rows, and pass its finalists and the other rows to rademacher.confirm."


@dataclass(frozen=True)
class Entry:
    """A candidate. It is built where it is fitted, so that bad settings count as its failure."""

    name: Hashable
    base: EstimatorLearner
    parameters: Mapping[str, Any]

    def learner(self) -> EstimatorLearner:
        return self.base.with_parameters(self.parameters) if self.parameters else self.base


@dataclass(frozen=True)
class Search:
    entries: list[Entry]
    cv: Any = None
    scoring: Any = None  # None for the usual score of the task
    refit: bool = True
    n_jobs: int | None = None
    stops_at_failure: bool = False
    notes: tuple[str, ...] = ()

    def tasks(self) -> set[Task | None]:
        """A pipeline whose last step is left to the grid declares its task only once that is set."""
        tasks = {entry.base.task for entry in self.entries}
        if tasks == {None}:
            with suppress(InputError):
                return {self.entries[0].learner().task}
        return tasks


def read_search(search: Any, scoring: Any, seed: int) -> Search:
    """`scoring`, unless None, replaces that of the search."""
    if isinstance(search, Mapping):
        if not search:
            raise InputError("The dict of estimators is empty.")
        refuse_frozen_parts(dict(search))
        return Search(
            [Entry(name, EstimatorLearner(model), {}) for name, model in search.items()], None, scoring
        )
    settings = _settings(search, seed)
    refuse_frozen_parts([search.estimator, settings])
    base = EstimatorLearner(search.estimator)
    notes = ("The search's own refit rule was not used: the winner has the highest score.",)
    return Search(
        [Entry(name, base, each) for name, each in zip(_names(settings), settings, strict=True)],
        cv=search.cv,
        scoring=_deciding_scorer(search) if scoring is None else scoring,
        refit=bool(search.refit),
        n_jobs=effective_n_jobs(search.n_jobs) if (search.n_jobs or 0) < -1 else search.n_jobs,
        stops_at_failure=search.error_score == "raise",
        notes=notes if callable(search.refit) else (),
    )


def _settings(search: Any, seed: int) -> list[dict[str, Any]]:
    # A subclass that replaces either method may choose candidates by their scores.
    methods = [getattr(type(search), name, None) for name in ("_run_search", "fit")]
    try:
        if methods == [GridSearchCV._run_search, GridSearchCV.fit]:
            return _all_of(ParameterGrid(search.param_grid))
        if methods == [RandomizedSearchCV._run_search, RandomizedSearchCV.fit]:
            if search.random_state is None and hasattr(search, "cv_results_"):
                return list(search.cv_results_["params"])  # no seed would draw these again
            state = seed % 2**32 if search.random_state is None else deepcopy(search.random_state)
            return _all_of(ParameterSampler(search.param_distributions, search.n_iter, random_state=state))
    except (TypeError, ValueError) as error:
        raise InputError(f"The search's candidates cannot be listed. {error}") from error
    kind = type(search).__name__
    if "Search" in kind or kind == "Study":
        raise InputError(
            f"A {kind} chooses what to try next from the scores so far, so no bound on the rows that it "
            f"searched is valid. {_TO_CONFIRM}"
        )
    raise InputError(
        f"Pass a GridSearchCV, a RandomizedSearchCV or a dict of estimators by name; got a {kind}."
    )


def _all_of(settings: Any) -> list[dict[str, Any]]:
    if not 0 < len(settings) <= MAX_CANDIDATES:
        raise InputError(f"There are {len(settings):,}, and there must be from 1 to {MAX_CANDIDATES:,}.")
    return list(settings)


def _deciding_scorer(search: Any) -> Any:
    scoring = search.scoring
    if scoring is None:
        model = search.estimator
        while isinstance(model, Pipeline):
            model = model[-1]
        method = getattr(type(model), "score", None)
        if method is None:  # the grid supplies the last step
            return None
        standard = getattr(method, "__module__", "").startswith("sklearn.") and declared_traits(model)[0]
        return None if standard else own_score
    if not isinstance(scoring, Mapping | list | tuple | set):
        return scoring
    if isinstance(search.refit, str) and search.refit in scoring:
        return scoring[search.refit] if isinstance(scoring, Mapping) else search.refit
    raise InputError(
        "The search has several scorers. Name the one that decides, in its refit or as scoring=."
    )


def own_score(model: Any, X: Any, y: Any) -> Any:
    return model.score(X, y)


def _names(settings: list[dict[str, Any]]) -> list[str]:
    """Such as 'C=10, gamma=0.01'. A name that would repeat gets a number."""
    seen: Counter[str] = Counter()
    names = []
    for parameters in settings:
        name = ", ".join(f"{key}={_spelled(value)}" for key, value in parameters.items()) or "defaults"
        seen[name] += 1
        names.append(name if seen[name] == 1 else f"{name} #{seen[name]}")
    return names


def _spelled(value: Any) -> str:
    if isinstance(value, float | np.floating):
        return f"{value:.4g}"
    return " ".join(str(getattr(value, "__name__", value)).split())
