"""What `audit` is given, as one or more kinds of loss on the rows that count as evidence."""

from collections.abc import Callable, Hashable
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import numpy as np

from rademacher.arrays import Array, Booleans, Floats
from rademacher.bounds.clustered import BY_GROUP
from rademacher.bounds.method import Method
from rademacher.data.asking import Question, Reading
from rademacher.data.column import Column
from rademacher.data.labels import positive_code, refuse_foreign_predictions, shared_labels
from rademacher.data.names import pattern, quoted
from rademacher.data.options import Range
from rademacher.errors import InputError
from rademacher.layout.naming import names_a_gain, names_a_loss, names_labels
from rademacher.results.base import Bound
from rademacher.tables.examples import Draw, Examples


@dataclass(frozen=True, eq=False)
class Measure:
    """Losses scaled into [0, 1]. If `among` is given, only those rows count."""

    name: str
    losses: Floats
    limits: Range = (0.0, 1.0)
    among: Booleans | None = None

    def take(self, rows: Array) -> "Measure":
        return replace(self, losses=self.losses[rows], among=None if self.among is None else self.among[rows])

    def unscaled(self, losses: Any) -> Any:
        low, high = self.limits
        return low + (high - low) * losses


class AuditData:
    """`outcomes` holds those of losses, correct, y and predictions that were given."""

    def __init__(
        self, examples: Examples, outcomes: dict[str, Any], positive: Any, loss_range: Range | None, seed: int
    ) -> None:
        self.examples, self.seed = examples, seed
        self._given = given = {role: examples.column(source, role) for role, source in outcomes.items()}
        if "losses" in given and loss_range is None:
            source = outcomes["losses"]
            _ask_if_not_losses(
                given["losses"].name if isinstance(source, str) else getattr(source, "name", None)
            )
        self.measures, self.notes = _measures(given, positive, loss_range)

    def bounding(
        self, draw: Draw, over: str, proof: str, fixed: str, confidence: float
    ) -> Callable[..., Bound]:
        """From a value and its side to a bound. `fixed` says what was settled before the losses were seen."""
        binary, (low, high) = is_binary(draw.of(self.measures[0]).losses), self.measures[0].limits
        name = "Clopper-Pearson" if binary else "Gaffke's bound"
        values = f"is {low:g} or {high:g}" if binary else f"lies between {low:g} and {high:g}"
        held_out = f"The model was not fitted to these rows, and {fixed}."
        return partial(
            Bound.by,
            BY_GROUP if draw.is_pooled else Method(f"{name} over all {over}", proof),
            confidence=confidence,
            assumes=(*draw.assumes, held_out, f"Every loss {values}."),
            premises_hold=not self.examples.dependence,
        )

    def note_siblings(self, attributes: list[Column]) -> None:
        """Columns named as an outcome is but for a number, such as correct_v1 beside correct_v2."""
        stems = {pattern(column.name) for column in self._given.values()}
        if found := [each.name for each in attributes if pattern(each.name) in stems]:
            self.notes.append(
                f"Searched, though they look like other outcomes: {quoted(found)}. See exclude (--exclude)."
            )


def _ask_if_not_losses(name: Hashable | None) -> None:
    """Labels, or scores where higher is better, would be audited without complaint, and mean nothing."""
    if name is None or names_a_loss(name):
        return
    losses = Reading("If higher is worse, so that they are losses", {"loss_range": (0, 1)})
    if names_labels(name):
        labels = Reading(
            "If they are labels, give them with the model's predictions: --target and --prediction (y=, predictions=)"
        )
        raise Question(f"{name!r} was given as the losses, and is named like labels.", labels, losses)
    if names_a_gain(name):
        correct = Reading("If higher is better, give it as --correct (correct=) instead")
        raise Question(f"{name!r} was given as the losses, and is named like a score.", correct, losses)


def _measures(
    given: dict[str, Column], positive: Any, loss_range: Range | None
) -> tuple[list[Measure], list[str]]:
    if list(given) == ["y", "predictions"]:
        if loss_range is not None:
            raise InputError(
                "loss_range (--range) is for losses, and does not apply to labels and predictions."
            )
        return _from_labels(given["y"], given["predictions"], positive)
    if list(given) not in (["losses"], ["correct"]):
        raise InputError("Give one of these: losses, correct, or both y and predictions.")
    if positive is not None:
        raise InputError("positive (--positive) names a label, so it needs y and predictions.")
    (column,) = given.values()
    low, high = limits = loss_range or (0.0, 1.0)
    if "correct" in given and limits != (0, 1):
        raise InputError("correct runs from 0 to 1. For another range, give losses, where higher is worse.")
    scaled = (_bounded(column, loss_range) - low) / (high - low)
    if "losses" in given and loss_range is None and not is_binary(scaled):
        raise Question(
            f"A proof needs the largest possible loss, and those of {column.name!r} only happen to stay within 0 to 1.",
            Reading("If none can pass 1", {"loss_range": (0, 1)}),
            Reading("If some can, clip them to a limit and give that range"),
        )
    scaled = 1 - scaled if "correct" in given else scaled
    name = "error rate" if limits == (0, 1) and is_binary(scaled) else "mean loss"
    return [Measure(name, scaled, limits)], []


def _from_labels(y: Column, predictions: Column, positive: Any) -> tuple[list[Measure], list[str]]:
    labels, (truth, guess) = shared_labels([y, predictions])
    refuse_foreign_predictions(
        labels,
        truth,
        guess,
        "give each row's loss (--loss); for each group's AUC, use compare --metric auc --by",
    )
    measures = [Measure("error rate", (truth != guess).astype(np.float64))]
    code = positive_code(labels, positive)
    if code is None:
        remedy = f"For false positive and negative rates, name the positive label of {quoted(labels)}."
        return measures, [remedy] if len(labels) == 2 else []
    actual = truth == code
    wrong = (actual != (guess == code)).astype(np.float64)
    measures.append(Measure("false positive rate", wrong, among=~actual))
    measures.append(Measure("false negative rate", wrong, among=actual))
    return measures, []


def _bounded(column: Column, loss_range: Range | None) -> Floats:
    losses, (low, high) = column.numbers().astype(np.float64), loss_range or (0, 1)
    if (outside := (losses < low) | (losses > high)).any():
        raise column.fault(
            outside,
            f"{losses[outside][0]:g}, outside the range {low:g} to {high:g},",
            "Give the limits that no loss can pass as loss_range (--range), and clip a loss that has none",
        )
    return losses


def is_binary(losses: Floats) -> bool:
    return bool(((losses == 0) | (losses == 1)).all())
