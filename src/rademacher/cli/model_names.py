"""The scikit-learn estimators that `--model` offers, and how their settings are written."""

import ast
from typing import Any, NamedTuple

import click

from rademacher.cli.answering import Request
from rademacher.errors import InputError, import_extra

_TASKS = ("classification", "regression")

set_option = click.option(
    "--set", "--param", "settings", multiple=True, metavar="NAME=VALUE", help="A setting of the model."
)
task_option = click.option("--task", type=click.Choice(_TASKS), help="[default: from the target]")


class Model(NamedTuple):
    module: str
    classification: str | None
    regression: str | None
    scaled: bool = True  # whether it needs features of like size
    settings: tuple[tuple[str, Any], ...] = ()

    def build(self, request: Request, y: Any) -> Any:
        """The estimator, with the request's settings, for its task or else the one that `y` shows."""
        from rademacher.models.targets import as_target

        pairs = (split_setting(text, "--set") for text in request.take("settings", ()))
        settings = {key: _parse_value(value) for key, value in pairs}
        tasks = [task for task in _TASKS if getattr(self, task)]
        task = request.take("task") or (tasks[0] if len(tasks) == 1 else as_target(y, len(y), None).task)
        name = getattr(self, task)
        if name is None:
            raise InputError(
                f"{self.classification or self.regression} cannot do {task}. Pick another --model."
            )
        estimator = getattr(import_extra(f"sklearn.{self.module}", "sklearn"), name)()
        known = estimator.get_params()
        if unknown := [key for key in settings if key not in known]:
            raise InputError(f"{name} has no setting {unknown[0]!r}. It has: {', '.join(known)}.")
        return estimator.set_params(**{key: value for key, value in self.settings if key in known} | settings)


_TO_CONVERGENCE = (("max_iter", 1000),)
MODELS = {
    "linear": Model("linear_model", "LogisticRegression", "LinearRegression", settings=_TO_CONVERGENCE),
    "logistic": Model("linear_model", "LogisticRegression", None, settings=_TO_CONVERGENCE),
    "ridge": Model("linear_model", "RidgeClassifier", "Ridge"),
    "lasso": Model("linear_model", None, "Lasso"),
    "svm": Model("svm", "SVC", "SVR"),
    "linear-svm": Model("svm", "LinearSVC", "LinearSVR"),
    "knn": Model("neighbors", "KNeighborsClassifier", "KNeighborsRegressor"),
    "naive-bayes": Model("naive_bayes", "GaussianNB", None),
    "mlp": Model("neural_network", "MLPClassifier", "MLPRegressor"),
    "tree": Model("tree", "DecisionTreeClassifier", "DecisionTreeRegressor", scaled=False),
    "forest": Model("ensemble", "RandomForestClassifier", "RandomForestRegressor", scaled=False),
    "extra-trees": Model("ensemble", "ExtraTreesClassifier", "ExtraTreesRegressor", scaled=False),
    "boosting": Model("ensemble", "HistGradientBoostingClassifier", "HistGradientBoostingRegressor", False),
}
_ALIASES = {
    "logistic-regression": "logistic",
    "decision-tree": "tree",
    "random-forest": "forest",
    "gradient-boosting": "boosting",
    "neighbours": "knn",
    "neighbors": "knn",
}
_WORDS = {"none": None, "true": True, "false": False}


class ModelChoice(click.Choice):
    def __init__(self) -> None:
        super().__init__(MODELS)

    def convert(self, value: Any, param: click.Parameter | None, ctx: click.Context | None) -> Any:
        name = value.lower().replace("_", "-")
        return super().convert(_ALIASES.get(name, name), param, ctx)


def split_setting(text: str, option: str) -> tuple[str, str]:
    name, _, value = text.partition("=")
    if not (name.strip() and value.strip()):
        raise InputError(f"{option} takes NAME=VALUE, such as max_depth=3; got {text!r}.")
    return name.strip(), value


def _parse_value(text: str) -> Any:
    """A Python literal, or else the text itself."""
    text = text.strip()
    try:
        return ast.literal_eval(text)
    except (ValueError, SyntaxError):
        return _WORDS.get(text.lower(), text)


def parse_values(text: str) -> list[Any]:
    """Values between commas; one in brackets, such as (50,50), stays whole."""
    values = _parse_value(f"[{text}]")
    return values if isinstance(values, list) else [_parse_value(part) for part in text.split(",")]
