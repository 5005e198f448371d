"""From models' answers on held-out rows to a table for `compare`. One way of scoring a file."""

import inspect
from collections.abc import Callable, Mapping
from typing import Any, TypeVar

from rademacher.arrays import Integers
from rademacher.errors import InputError
from rademacher.models.judging.base import Judge
from rademacher.models.judging.by_metric import ByMetric
from rademacher.models.judging.by_parts import ByParts
from rademacher.models.judging.by_row import ByRow, NotAMeanError
from rademacher.models.rows import Rows
from rademacher.models.samples import finite_numbers
from rademacher.models.scorers import Scorer, is_made_scorer

Found = TypeVar("Found")
_GIVEN_LABELS = ("auc", "recall", "specificity", "balanced_accuracy")


def holds_given_labels(scorer: Scorer, params: Mapping[str, Any]) -> bool:
    """Whether the true score and its proof do not depend on how common each label is."""
    if params or not scorer.metric:
        return False
    return scorer.metric.name in _GIVEN_LABELS and scorer.whole is not None  # else one label faces a mix


def with_weights(params: Mapping[str, Any], sample_weight: Any, scorer: Scorer, n: int) -> dict[str, Any]:
    """What the scorer gets beside the rows."""
    params = dict(params)
    if sample_weight is not None:
        if "sample_weight" in params:
            raise InputError(
                "The scorer gets weights from both fit_params and sample_weight. Give them once."
            )
        params["sample_weight"] = sample_weight
    if params.get("sample_weight") is None:
        return {name: value for name, value in params.items() if value is not None}
    weights = finite_numbers(params["sample_weight"], "The weights")
    if weights.shape != (n,) or weights.min() < 0 or not weights.any():
        raise InputError(f"The weights must be {n:,} numbers, one a row, at least 0 and not all 0.")
    if not _takes_weights(scorer.whole):
        raise InputError(
            f"The scorer {scorer.name!r} takes no sample_weight. Leave the weights out, or pass one that does."
        )
    return params | {"sample_weight": weights}


def _takes_weights(function: Any) -> bool:
    if function is None or is_made_scorer(function):
        return function is not None
    parameters = inspect.signature(function).parameters.values()
    return any(each.name == "sample_weight" or each.kind is each.VAR_KEYWORD for each in parameters)


def judged(
    scorer: Scorer, rows: Rows, tests: list[Integers], seed: int, run: Callable[[Judge], Found]
) -> tuple[Judge, Found]:
    """The user's own scorer counts as a mean until it shows that it is none, as a rule on the first model."""
    if not rows.params and (scorer.by_row or scorer.may_be_mean):
        try:
            judge: Judge = ByRow(scorer, rows, tests)
            return judge, run(judge)
        except NotAMeanError:
            pass
    is_known = scorer.metric and not rows.params
    judge = ByMetric(scorer, rows, tests) if is_known else ByParts(scorer, rows, tests, seed)
    return judge, run(judge)
