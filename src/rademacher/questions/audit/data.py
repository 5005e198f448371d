"""What `audit` is given, as columns to slice by and one or more kinds of loss."""

import re
from collections.abc import Hashable, Iterable, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from rademacher.arrays import Array, Booleans, Floats
from rademacher.data.asking import Question, Reading
from rademacher.data.column import Column, column_at
from rademacher.data.examples import Draw, Examples
from rademacher.data.labels import positive_code, refuse_foreign_predictions, shared_labels
from rademacher.data.names import Hint, hint, quoted, word_in
from rademacher.data.options import Range
from rademacher.errors import InputError


@dataclass(frozen=True, eq=False)
class Measure:
    """Losses scaled into [0, 1]. If `among` is given, only those rows count."""

    name: str
    losses: Floats
    limits: Range = (0.0, 1.0)
    among: Booleans | None = None

    def take(self, rows: Array) -> "Measure":
        return replace(self, losses=self.losses[rows], among=None if self.among is None else self.among[rows])


@dataclass(frozen=True, eq=False)
class AuditData:
    attributes: list[Column]
    offered: int  # columns before the ids were set aside, which depends on their values
    measures: list[Measure]
    draw: Draw
    ids: tuple[Hashable, ...]
    is_provable: bool
    notes: list[str]


@dataclass(frozen=True, eq=False)
class Outcomes:
    columns: list[Column]
    measures: list[Measure]
    notes: list[str]


def read_outcomes(
    examples: Examples, outcomes: dict[str, Any], positive: Any, loss_range: Range | None
) -> Outcomes:
    """`outcomes` holds those of losses, correct, y and predictions that were given."""
    given = {role: examples.column(source, role) for role, source in outcomes.items()}
    if "losses" in given and loss_range is None:
        source = outcomes["losses"]
        _ask_if_not_losses(given["losses"].name if isinstance(source, str) else getattr(source, "name", None))
    return Outcomes(list(given.values()), *_measures(given, positive, loss_range))


def audit_data(
    examples: Examples,
    outcomes: Outcomes,
    *,
    features: Sequence[Hashable] | None,
    exclude: Sequence[Hashable],
    groups: Any,
    time_series: bool | None,
    seed: int,
) -> AuditData:
    measures, notes = outcomes.measures, list(outcomes.notes)
    examples.relate(measures[0].losses, groups, time_series, held_out=True)
    positions, left_out = examples.attributes(features, exclude)
    attributes = [column_at(examples.frame, position) for position in positions]
    draw = examples.draw(measures[0].losses, seed)
    if draw.rows is not None:
        attributes = [attribute.take(draw.rows) for attribute in attributes]
        measures = [measure.take(draw.rows) for measure in measures]
    if features is None and (siblings := _siblings(outcomes.columns, attributes)):
        notes.append(
            f"Searched, though they look like other outcomes: {quoted(siblings)}. See exclude (--exclude)."
        )
    ids = tuple(name for name, why in left_out.items() if why == "an id")
    notes = [*examples.caveats, *draw.notes, *notes]
    return AuditData(
        attributes, len(positions) + len(left_out), measures, draw, ids, not examples.dependence, notes
    )


def _ask_if_not_losses(name: Hashable | None) -> None:
    """Labels, or scores where higher is better, would be audited without complaint, and mean nothing."""
    if name is None or word_in(name, Hint.LOSS):
        return
    losses = Reading("If higher is worse, so that they are losses", {"loss_range": (0, 1)})
    if hint(name) & (Hint.TRUTH | Hint.LABEL | Hint.PREDICTION):
        labels = Reading(
            "If they are labels, give them with the model's predictions: --target and --prediction (y=, predictions=)"
        )
        raise Question(f"{name!r} was given as the losses, and is named like labels.", labels, losses)
    if word_in(name, Hint.GAIN) or word_in(name, Hint.SCORE) in (
        "correct",
        "pass",
        "passed",
        "success",
        "resolved",
    ):
        correct = Reading("If higher is better, give it as --correct (correct=) instead")
        raise Question(f"{name!r} was given as the losses, and is named like a score.", correct, losses)


def _siblings(outcomes: Iterable[Column], attributes: list[Column]) -> list[Hashable]:
    """Columns named as an outcome is but for a number, such as correct_v1 beside correct_v2."""
    stems = {re.sub(r"\d+", "0", str(column.name)) for column in outcomes}
    return [column.name for column in attributes if re.sub(r"\d+", "0", str(column.name)) in stems]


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
    refuse_foreign_predictions(labels, truth, guess, "give each row's loss (--loss)")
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
