"""What a model answers on fixed rows, behind scikit-learn's interface whatever kind of model it is."""

import json
from collections.abc import Callable
from typing import Any

import numpy as np
from sklearn.utils import Tags, TargetTags

from rademacher.arrays import Array, Integers
from rademacher.data.adapters import is_instance
from rademacher.errors import InputError
from rademacher.models.learners import declared_traits
from rademacher.models.samples import row_count, take
from rademacher.wording import listed

_METHODS = ("predict", "predict_proba", "decision_function")


class Replay:
    """Stands in for the model, and takes positions of rows in place of X. The model answers only once.

    A function or a native booster has a single output. With `has_classes`, that may be probabilities.
    """

    classes_: Array

    def __init__(self, model: Any, X: Any, y: Any, *, has_classes: bool, methods: tuple[str, ...]) -> None:
        self._model, self._X = model, X
        self._offered: tuple[str, ...] = _METHODS
        self._answers: dict[str, Any] = {}
        self._derives_labels = self.gave_derived_labels = False
        if hasattr(model, "classes_"):
            self.classes_ = model.classes_
        elif not (declared_traits(model)[0] or any(hasattr(model, name) for name in _METHODS[1:])):
            self._model, self._answers["predict"] = None, _output(model, X)
            if has_classes and np.size(y) == row_count(X):
                self._read_scores(self._answers["predict"], np.asarray(y).ravel())
        if methods:
            self._offered = tuple(name for name in methods if hasattr(self, name))[:1]

    def _read_scores(self, output: Array, y: Array) -> None:
        """One column is about the greater of two labels, and several are in the labels' order."""
        width = 2 if output.ndim == 1 else output.shape[-1]
        classes = np.unique(y)
        if len(classes) < width and set(classes.tolist()) <= set(range(width)):
            classes = np.arange(width)
        if output.dtype.kind not in "biuf" or len(classes) != width or not np.isfinite(output).all():
            return
        self.classes_, scores = classes, output if output.dtype.kind == "f" else output.astype(np.float64)
        table = np.column_stack([1 - scores, scores]) if output.ndim == 1 else scores
        are_chances = table.min() >= 0 and np.allclose(table.sum(axis=1), 1, atol=1e-3)
        if are_chances:
            self._answers["predict_proba"] = table
        if output.ndim == 1 or width > 2:
            self._answers["decision_function"] = scores
        elif not are_chances:
            self._answers["decision_function"] = scores[:, 1] - scores[:, 0]
        if output.ndim > 1 or (are_chances and (scores % 1).any()):
            self._answers["predict"], self._derives_labels = classes[table.argmax(axis=1)], True

    def first_alike(self, y: Array) -> Integers:
        """For each row, the first with the same `y` and the same answers so far. No scorer can tell them apart."""
        parts = [y, *self._answers.values()]
        if not all(isinstance(part, np.ndarray) for part in parts):
            return np.arange(len(y))
        firsts: dict[tuple[bytes, ...], int] = {}
        keys = (tuple(part[row : row + 1].tobytes() for part in parts) for row in range(len(y)))
        return np.array([firsts.setdefault(key, row) for row, key in enumerate(keys)])

    def __sklearn_tags__(self) -> Tags:
        kind = "classifier" if hasattr(self, "classes_") else "regressor"
        return Tags(estimator_type=kind, target_tags=TargetTags(required=False))

    def __getattr__(self, name: str) -> Callable[[Array], Any]:
        if (
            name not in _METHODS
            or name not in self._offered
            or not (name in self._answers or hasattr(self._model, name))
        ):
            raise AttributeError(f"The model has no {name}.")

        def answer(rows: Array) -> Any:
            if name not in self._answers:
                self._answers[name] = getattr(self._model, name)(self._X)
            self.gave_derived_labels |= self._derives_labels and name == "predict"
            whole = self._answers[name]
            if isinstance(whole, list) and np.ndim(whole[0]) == 2:  # a table for each output
                return [table[rows] for table in whole]
            if row_count(whole) != row_count(self._X):
                raise InputError(f"It gave {row_count(whole):,} predictions for {row_count(self._X):,} rows.")
            return take(whole, rows)

        answer.__name__ = name  # by which scikit-learn tells what it was given
        return answer


def _output(model: Any, X: Any) -> Array:
    if is_instance(model, "xgboost", "Booster"):
        from xgboost import DMatrix

        X = DMatrix(X, enable_categorical=True)
    if not callable(predict := getattr(model, "predict", model)):
        raise InputError(
            f"A {type(model).__name__} cannot predict. Pass a fitted model or a function of X, or give a scoring "
            "function of (finalist, X, y)."
        )
    output = np.atleast_1d(predict(X))
    return output[:, 0] if output.shape[1:] == (1,) else output


def known_columns(X: Any, model: Any) -> Any:
    """Ids and groups may stand beside the columns that the model was fitted to."""
    if is_instance(model, "lightgbm", "Booster"):
        known = model.feature_name()
    elif is_instance(model, "xgboost", "Booster"):
        known = model.feature_names or []
    else:
        known = list(getattr(model, "feature_names_in_", ()))
    columns = list(getattr(X, "columns", ()))
    # LightGBM stores "mean radius" as "mean_radius", and then predicts by position.
    own = {spell(str(name)): name for spell in (lambda text: text.replace(" ", "_"), str) for name in columns}
    if known and set(known) <= set(own):
        return X[[own[name] for name in known]]
    if len(known) == len(columns) and any(own.get(a, b) != b for a, b in zip(known, columns, strict=True)):
        raise InputError(
            f"It was fitted to {listed([repr(str(name)) for name in known if name not in own])}, which X lacks, "
            "and its other columns have moved. Give X the columns that it was fitted to."
        )
    return X


def at_best_iteration(model: Any) -> Any:
    """An XGBoost booster keeps the trees after its best iteration, and unlike the estimators predicts with them."""
    if not is_instance(model, "xgboost", "Booster") or (best := model.attr("best_iteration")) is None:
        return model
    kind = json.loads(model.save_config())["learner"]["gradient_booster"]["name"]
    if kind == "gblinear" or int(best) + 1 >= model.num_boosted_rounds():
        return model
    cut = model[: int(best) + 1]
    cut.set_attr(**model.attributes())
    return cut


def predictions(model: Any, X: Any, y: Any) -> tuple[Array, Array]:
    """The truth and the predictions, both with a column for each output."""
    truth, predicted = np.asarray(y).reshape(row_count(X), -1), np.asarray(model.predict(X))
    if predicted.size != truth.size:
        raise InputError(f"Its predictions have the shape {predicted.shape}, and y has {np.shape(y)}.")
    return truth, predicted.reshape(truth.shape)


def predicted_labels(model: Any, X: Any, y: Any) -> tuple[Array, Array]:
    truth, predicted = predictions(model, X, y)
    fractions = predicted.dtype.kind == "f" and (predicted != np.round(predicted)).any()
    if fractions or isinstance(truth.flat[0], str) != isinstance(predicted.flat[0], str):
        raise InputError(
            f"The scorer needs labels like those of y, such as {truth.item(0)!r}, or their probabilities, and it "
            f"predicts {predicted.item(0)!r}."
        )
    return truth, predicted


def class_scores(model: Any, X: Any) -> Array:
    """A column for each class, higher where it is likelier. Like scikit-learn, it prefers decision values."""
    if not any(hasattr(model, name) for name in _METHODS[1:]):
        raise InputError("The scorer needs probabilities or decision values, and the model gives neither.")
    scores = np.asarray((getattr(model, "decision_function", None) or model.predict_proba)(X))
    scores = np.column_stack([-scores, scores]) if scores.size == len(scores) else scores
    if hasattr(model, "classes_") and scores.shape[1] != len(model.classes_):
        raise InputError(
            f"It gives {scores.shape[1]} decision values a row for {len(model.classes_)} classes."
        )
    return scores
