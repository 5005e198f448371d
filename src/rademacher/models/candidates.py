"""The candidates and the settings of a search, read without running or changing it."""

from collections import Counter
from collections.abc import Hashable, Mapping
from contextlib import suppress
from copy import deepcopy
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from joblib import effective_n_jobs
from sklearn.model_selection import GridSearchCV, ParameterGrid, ParameterSampler, RandomizedSearchCV

from rademacher.errors import InputError
from rademacher.models.learners import EstimatorLearner, Task, refuse_frozen_parts
from rademacher.models.own_scoring import deciding_scorer, own_scoring

MAX_CANDIDATES = 100_000
_TO_CONFIRM = "Run it on part of the rows, and pass its finalists and the other rows to rademacher.confirm."


@dataclass(frozen=True)
class Entry:
    """A candidate. It is built where it is fitted, so that bad settings count as its failure."""

    name: Hashable
    base: EstimatorLearner
    parameters: Mapping[str, Any]
    fit_params: Mapping[str, Any] = field(default_factory=dict)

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
    other_scorers: tuple[Any, ...] = ()  # which do not decide, but may ask for metadata

    def bases(self) -> list[EstimatorLearner]:
        return list({id(entry.base): entry.base for entry in self.entries}.values())

    def tasks(self) -> set[Task | None]:
        """A pipeline whose last step is left to the grid declares its task only once that is set."""
        tasks = {entry.base.task for entry in self.entries}
        if tasks == {None}:
            with suppress(InputError):
                return {self.entries[0].learner().task}
        return tasks


def read_search(search: Any, scoring: Any, seed: int) -> Search:
    """`scoring`, unless None, replaces that of the search."""
    if not isinstance(search, Mapping) and not _is_search(search):
        if not (hasattr(search, "fit") or hasattr(search, "predict")):
            raise InputError(
                "Pass a GridSearchCV, a RandomizedSearchCV, an estimator or a dict of estimators by name; "
                f"got a {type(search).__name__}."
            )
        search = {type(search).__name__: search}
    if isinstance(search, Mapping):
        if not search:
            raise InputError("The dict of estimators is empty.")
        refuse_frozen_parts(dict(search))
        entries = [Entry(name, EstimatorLearner(model), {}) for name, model in search.items()]
        return Search(entries, None, own_scoring(search.values()) if scoring is None else scoring)
    settings = _settings(search, seed)
    refuse_frozen_parts([search.estimator, settings])
    base = EstimatorLearner(search.estimator)
    notes = ("The search's own refit rule was not used: the winner has the highest score.",)
    return Search(
        [Entry(name, base, each) for name, each in zip(_names(settings), settings, strict=True)],
        cv=search.cv,
        scoring=deciding_scorer(search, scoring),
        refit=bool(search.refit),
        n_jobs=effective_n_jobs(search.n_jobs) if (search.n_jobs or 0) < -1 else search.n_jobs,
        stops_at_failure=search.error_score == "raise",
        notes=notes if callable(search.refit) else (),
        other_scorers=tuple(search.scoring.values()) if isinstance(search.scoring, Mapping) else (),
    )


def _is_search(search: Any) -> bool:
    kind = type(search).__name__
    return isinstance(search, GridSearchCV | RandomizedSearchCV) or "Search" in kind or kind == "Study"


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
    raise InputError(
        f"A {type(search).__name__} chooses what to try next from the scores so far, so no bound on the rows "
        f"that it searched is valid. {_TO_CONFIRM}"
    )


def _all_of(settings: Any) -> list[dict[str, Any]]:
    if not 0 < len(settings) <= MAX_CANDIDATES:
        raise InputError(f"There are {len(settings):,}, and there must be from 1 to {MAX_CANDIDATES:,}.")
    return list(settings)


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
