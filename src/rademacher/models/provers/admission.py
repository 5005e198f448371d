"""Which fitted scikit-learn models have a proof, and why the others do not."""

import inspect
import math
from typing import Any

from rademacher.errors import InputError

TREES = {"DecisionTreeClassifier", "ExtraTreeClassifier"}
SUPPORT_VECTOR_MACHINES = {"SVC", "NuSVC"}
_LINEAR = {
    "LinearDiscriminantAnalysis",
    "LinearSVC",
    "LogisticRegression",
    "LogisticRegressionCV",
    "PassiveAggressiveClassifier",
    "Perceptron",
    "RidgeClassifier",
    "RidgeClassifierCV",
    "SGDClassifier",
}
HOLD_OUT = "pass it unfitted, as sklearn.base.clone(model), for a certificate from held-out rows"
_ACCEPTED = (
    "certify takes any unfitted estimator; or a class such as classes.Stumps(), a fitted scikit-learn decision "
    "tree, linear classifier or SVM, or a list of these"
)


def is_learner(model: Any) -> bool:
    """Whether it is an estimator that is yet to be fitted, by scikit-learn's conventions."""
    if isinstance(model, type) or not hasattr(model, "fit"):
        return False
    if hasattr(model, "__sklearn_is_fitted__"):
        return not model.__sklearn_is_fitted__()
    settings = inspect.signature(type(model).__init__).parameters
    return not any(
        name.endswith("_") and not (name.startswith("__") or name in settings)
        for name in getattr(model, "__dict__", ())
    )


def admit(model: Any) -> None:
    """Raise `InputError` unless the model has a proof. A subclass may predict otherwise, so it has none."""
    if isinstance(model, type):
        raise InputError(f"Pass an estimator, such as {model.__name__}(), and not its type.")
    if is_learner(model):
        raise InputError(
            f"The {type(model).__name__} in the list is not fitted. Pass it alone; to choose among several "
            "learners, pass one GridSearchCV over them."
        )
    name = type(model).__name__
    is_known = name in TREES | SUPPORT_VECTOR_MACHINES | _LINEAR
    if not (is_known and type(model).__module__.startswith("sklearn.")):
        raise InputError(_refusal(model, name))
    if getattr(model, "n_outputs_", 1) != 1:
        raise InputError(f"This {name} predicts several outputs. Fit and certify one model for each.")
    if name in SUPPORT_VECTOR_MACHINES:
        _admit_kernel(model)


def declared_gamma(model: Any) -> float:
    return 1 / model.n_features_in_ if model.gamma == "auto" else float(model.gamma)


def _admit_kernel(model: Any) -> None:
    if len(model.intercept_) != math.comb(len(model.classes_), 2):
        raise InputError(
            "This SVM was fitted with no weight on one of its labels. Refit it with weight on each."
        )
    if model.kernel == "linear":
        return
    if model.kernel not in ("rbf", "poly") or (model.kernel == "poly" and model.coef0 < 0):
        raise InputError(
            "The margin bound needs a kernel that is known to be positive semi-definite: 'linear', 'rbf', or "
            f"'poly' with coef0 of at least 0. Refit with one of those, or {HOLD_OUT}."
        )
    if model.gamma == "scale":
        raise InputError(
            'This SVM has gamma="scale", which sets the kernel from the training rows, and the proof needs a '
            'kernel that was fixed before they were seen. Refit with a number for gamma, or gamma="auto". '
            f"To try several values, pass the fitted models in a list. Or {HOLD_OUT}."
        )
    if declared_gamma(model) != model._gamma:  # the value that it predicts with
        raise InputError("This SVM's gamma was changed after it was fitted. Refit it.")


def _refusal(model: Any, name: str) -> str:
    if hasattr(model, "steps"):
        return (
            "A pipeline fitted on these rows cannot be certified: its earlier steps learn from the rows too, "
            f"and no count pays for that. Instead, {HOLD_OUT}."
        )
    if hasattr(model, "param_grid") or hasattr(model, "param_distributions"):
        return (
            f"A fitted search cannot be certified. Instead, {HOLD_OUT}. If it tuned a tree or a linear model, "
            "search.best_estimator_ has a counting bound, whatever its settings."
        )
    if hasattr(model, "n_estimators") or type(model).__module__.startswith("sklearn.ensemble"):
        return (
            f"A {name} cannot be certified on its training rows: a forest or other ensemble can fit almost any "
            f"labels, so its training error proves nothing. Instead, {HOLD_OUT}."
        )
    if hasattr(model, "predict"):
        return f"There is no proof here for a {name}: {_ACCEPTED}. For any other model, {HOLD_OUT}."
    return f"{_ACCEPTED}; got a {name}."
