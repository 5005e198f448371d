"""Which fitted scikit-learn models have a proof, and why the others do not."""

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
HOLD_OUT = "score it on rows that it never saw, and pass those 0/1 scores to compare"
_ACCEPTED = (
    "certify takes a class such as classes.Stumps(), a fitted scikit-learn decision tree, linear classifier "
    "or SVM, or a list of these"
)


def admit(model: Any) -> None:
    """Raise `InputError` unless the model has a proof. A subclass may predict otherwise, so it has none."""
    if isinstance(model, type):
        raise InputError(f"Pass a fitted model, such as {model.__name__}().fit(X, y), and not its type.")
    name = type(model).__name__
    is_known = name in TREES | SUPPORT_VECTOR_MACHINES | _LINEAR
    if not (is_known and type(model).__module__.startswith("sklearn.")):
        raise InputError(_refusal(model, name))
    if not hasattr(model, "classes_"):
        raise InputError(f"This {name} is not fitted. Call fit(X, y) first, or pass it to probe.")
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
            "To try several values, pass the fitted models in a list."
        )
    if declared_gamma(model) != model._gamma:  # the value that it predicts with
        raise InputError("This SVM's gamma was changed after it was fitted. Refit it.")


def _refusal(model: Any, name: str) -> str:
    if hasattr(model, "steps"):
        return (
            "A pipeline fitted on these rows cannot be certified: its earlier steps learn from the rows too, "
            "and no bound here pays for that. Fit those steps on other rows, then pass pipeline[-1] with "
            "pipeline[:-1].transform(X). If they only standardise the columns, the same rows will do for a "
            "tree, and for a linear model, which then gets its counting bound and no margin bound."
        )
    if hasattr(model, "param_grid") or hasattr(model, "param_distributions"):
        return (
            "A search is not a model that can be certified. If it tuned a tree or a linear model, pass "
            "search.best_estimator_: its bound holds whatever the settings. If it tuned a kernel, pass a list "
            "of one fitted SVM for each kernel. For the search's own scores, use compare_search."
        )
    if hasattr(model, "n_estimators") or type(model).__module__.startswith("sklearn.ensemble"):
        return (
            f"A {name} cannot be certified on its training rows: a forest or other ensemble can fit almost any "
            f"labels, so its training error proves nothing. Certify a single tree, or {HOLD_OUT}."
        )
    if hasattr(model, "predict"):
        return f"There is no proof here for a {name}: {_ACCEPTED}. For any other model, {HOLD_OUT}."
    return f"{_ACCEPTED}; got a {name}."
