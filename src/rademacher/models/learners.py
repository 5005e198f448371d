"""Estimators and plain functions behind one interface: fit on some rows, predict others."""

import copy
import inspect
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from typing import Any, Literal

import numpy as np
from sklearn.base import clone
from sklearn.utils import get_tags

from rademacher.arrays import Array
from rademacher.errors import InputError
from rademacher.models.samples import private_copy, protected, take

Task = Literal["classification", "regression"]

_TASKS: dict[str | None, Task] = {"classifier": "classification", "regressor": "regression"}
_LONGEST_TITLE = 80
_FUNCTION_FORMS = (
    "A function is f(X, y), which returns a fitted model, a function that predicts, or its predictions "
    "for X; or f(X_train, y_train, X_test), which returns predictions for X_test."
)


class FitError(InputError):
    """The user's model raised an error, which is this one's cause."""


@contextmanager
def reporting_failure(what: str, but: type[Exception] | tuple[()] = ()) -> Iterator[None]:
    try:
        yield
    except but:
        raise
    except Exception as error:
        raise FitError(f"{what} failed. {described(error)}") from error


def described(error: Exception) -> str:
    return (str(error) if isinstance(error, InputError) else f"{type(error).__name__}: {error}").strip()


def fit_seed(seed: int, *key: int) -> int:
    """A seed for one fit, small enough for every library."""
    return int(np.random.SeedSequence(seed, spawn_key=key).generate_state(1)[0] >> 2)


def declared_traits(estimator: Any) -> tuple[Task | None, bool]:
    """The estimator's task if it names one, and whether it takes similarities between rows."""
    try:
        tags = get_tags(estimator)
    except AttributeError:  # not built on scikit-learn's base class
        return None, False
    return _TASKS.get(tags.estimator_type), tags.input_tags.pairwise


class Learner(ABC):
    name: str
    task: Task | None = None  # None if the learner does not say
    pairwise: bool = False  # True if X holds similarities between rows

    def title(self) -> str:
        return self.name

    @abstractmethod
    def fit_predict(self, X: Any, y: Array, X_test: Any, seed: int) -> Any:
        """Predictions for `X_test`, or for `X` if that is None. None if it cannot predict new rows."""

    @abstractmethod
    def with_parameters(self, parameters: Mapping[str, Any]) -> "Learner":
        """A copy with other settings."""

    def rows(self, X: Any, rows: Array, train: Array) -> Any:
        """Some rows of `X`, as a model that is fitted on the rows `train` expects them."""
        return take(take(X, rows), train, axis=1) if self.pairwise else take(X, rows)


class EstimatorLearner(Learner):
    """Anything with `fit` and `predict`. The user's object is copied once and never touched again."""

    def __init__(self, estimator: Any, parameters: Mapping[str, Any] | None = None) -> None:
        if isinstance(estimator, type):
            raise InputError(f"Pass an estimator, not its class: {estimator.__name__}().")
        if not hasattr(estimator, "fit") or _is_frozen(estimator):
            raise InputError(
                f"A {type(estimator).__name__} cannot be refitted. Pass an estimator that has a fit method; "
                "to score models that are already fitted, use confirm."
            )
        self.name = type(estimator).__name__
        self.template = clone(estimator, safe=False)
        if parameters:
            try:
                self.template.set_params(**clone(dict(parameters), safe=False))
            except (ValueError, AttributeError) as error:
                raise InputError(f"{self.name} does not take {dict(parameters)}. {error}") from None
        self._parts = list({id(part): part for part in _parts(self.template)}.values())
        self.task, self.pairwise = declared_traits(self.template)

    def title(self) -> str:
        """With its settings, if they are few."""
        text = " ".join(repr(self.template).split()).removesuffix("()")
        return text if len(text) <= _LONGEST_TITLE and "<" not in text else self.name

    def with_parameters(self, parameters: Mapping[str, Any]) -> "EstimatorLearner":
        return EstimatorLearner(self.template, parameters)

    def unfitted(self, seed: int, *, one_thread: bool = True) -> Any:
        """A new copy, in which every `random_state` that the user left unset is fixed."""
        estimator, parts = copy.deepcopy((self.template, self._parts))
        for index, part in enumerate(parts):
            if vars(part).get("random_state", 0) is None:
                part.random_state = seed + index
            if one_thread and _takes_every_core(part):
                part.n_jobs = 1
        return estimator

    def fit_predict(self, X: Any, y: Array, X_test: Any, seed: int) -> Any:
        estimator = self.unfitted(seed)
        estimator.fit(protected(X), y.copy())
        return estimator.predict(protected(X) if X_test is None else X_test)


def _parts(value: Any) -> Iterator[Any]:
    """The estimators and splitters inside `value`, at any depth."""
    if isinstance(value, list | tuple | dict):
        for item in value.values() if isinstance(value, dict) else value:
            yield from _parts(item)
    elif not isinstance(value, type) and hasattr(value, "__dict__"):
        if hasattr(value, "fit") or hasattr(value, "get_n_splits"):
            yield value
        if hasattr(value, "get_params"):
            yield from _parts(value.get_params(deep=False))


def _is_frozen(estimator: Any) -> bool:
    return type(estimator).__name__ == "FrozenEstimator"


def refuse_frozen_parts(candidates: Any) -> None:
    """Cloning leaves such a part fitted, perhaps on the very rows that are to score it."""
    if any(map(_is_frozen, _parts(candidates))):
        raise InputError(
            "A candidate holds a FrozenEstimator, which may have been fitted on the validation rows. Unfreeze "
            "it; or fit the candidates yourself and use confirm on rows that no part of them has seen."
        )


def _takes_every_core(part: Any) -> bool:
    """To XGBoost and LightGBM, n_jobs=None means all cores, in every worker at once."""
    return vars(part).get("n_jobs", 1) in (None, -1) and not type(part).__module__.startswith("sklearn.")


class FunctionLearner(Learner):
    """A plain function. If it has a parameter `seed`, every fit gets its own."""

    def __init__(self, function: Callable[..., Any], parameters: Mapping[str, Any] | None = None) -> None:
        self.name = getattr(function, "__name__", "<lambda>").replace("<lambda>", "The function")
        self._function, self._parameters = function, dict(parameters or {})
        signature = inspect.signature(function)
        self._takes_seed = "seed" in signature.parameters and "seed" not in self._parameters
        keywords = self._parameters | ({"seed": 0} if self._takes_seed else {})
        problems = {count: _binding_problem(signature, count, keywords) for count in (2, 3)}
        if all(problems.values()):
            raise InputError(f"{self.name} cannot be called: {problems[2]}. {_FUNCTION_FORMS}")
        self._takes_test_rows = bool(problems[2])

    def with_parameters(self, parameters: Mapping[str, Any]) -> "FunctionLearner":
        return FunctionLearner(self._function, self._parameters | dict(parameters))

    def fit_predict(self, X: Any, y: Array, X_test: Any, seed: int) -> Any:
        keywords = self._parameters | ({"seed": seed} if self._takes_seed else {})
        test = private_copy(X) if X_test is None else X_test
        arguments = (private_copy(X), y.copy(), test)
        returned = self._function(*arguments[: 2 + self._takes_test_rows], **keywords)
        if returned is None:
            raise InputError(f"{self.name} returned None. {_FUNCTION_FORMS}")
        predict = getattr(returned, "predict", returned)
        if callable(predict):
            return predict(test)
        return returned if self._takes_test_rows or X_test is None else None


def _binding_problem(signature: inspect.Signature, count: int, keywords: Mapping[str, Any]) -> str | None:
    try:
        signature.bind(*[None] * count, **keywords)
    except TypeError as error:
        return str(error)
    return None


def as_learner(model: Any) -> Learner:
    if hasattr(model, "fit"):
        return EstimatorLearner(model)
    if callable(model):
        return FunctionLearner(model)
    raise InputError(
        f"The estimator must have fit and predict methods, or be a function; got a {type(model).__name__}. "
        + _FUNCTION_FORMS
    )
