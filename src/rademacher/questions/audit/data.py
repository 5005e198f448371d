"""What `audit` is given, as columns to slice by and one or more kinds of loss."""

import re
from collections.abc import Hashable, Iterable, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from rademacher.arrays import Array, Booleans, Floats
from rademacher.errors import InputError
from rademacher.inputs.attributes import Attribute, as_attributes, check_length, columns_of, take_column
from rademacher.inputs.options import Range
from rademacher.inputs.outcomes import bounded_losses, coded_labels, positive_code
from rademacher.inputs.tabular.names import positions_of, quoted
from rademacher.inputs.units import Units, find_units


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
    attributes: list[Attribute]
    offered: int  # columns before the ids were set aside, which depends on their values
    measures: list[Measure]
    units: Units
    notes: list[str]


def audit_data(
    X: Any,
    outcomes: dict[str, Any],
    *,
    positive: Any,
    loss_range: Range | None,
    features: Sequence[Hashable] | None,
    exclude: Sequence[Hashable],
    groups: Any,
    seed: int,
) -> AuditData:
    """`outcomes` holds those of losses, correct, y and predictions that were given."""
    columns = columns_of(X)
    wanted = _named(columns, list(columns) if features is None else features, "features")
    wanted -= _named(columns, exclude, "exclude")
    given = {role: take_column(columns, source, role) for role, source in outcomes.items()}
    measures, notes = _measures(given, positive, loss_range)
    n = len(measures[0].losses)
    offered = sum(name in wanted for name in columns)
    units = find_units(X, columns, groups, n, seed)
    if not (kept := {name: column for name, column in columns.items() if name in wanted}):
        raise InputError("No column is left to slice by. Give at least one besides the ids and the losses.")
    attributes = as_attributes(kept)
    for column in given.values():
        check_length(column, len(attributes[0]))
    if units.rows is not None:
        attributes = [attribute.take(units.rows) for attribute in attributes]
        measures = [measure.take(units.rows) for measure in measures]
    if features is None and (siblings := _siblings(given.values(), attributes)):
        notes.append(
            f"Searched, though they look like other outcomes: {quoted(siblings)}. See exclude (--exclude)."
        )
    return AuditData(attributes, offered, measures, units, notes)


def _named(columns: dict[Hashable, Any], wanted: Sequence[Hashable], option: str) -> set[Hashable]:
    names = list(columns)
    found = positions_of([wanted] if isinstance(wanted, str) else list(wanted), names, option, "column")
    return {names[position] for position in found}


def _siblings(outcomes: Iterable[Attribute], attributes: list[Attribute]) -> list[Hashable]:
    """Columns named as an outcome is but for a number, such as correct_v1 beside correct_v2."""
    stems = {re.sub(r"\d+", "0", str(column.name)) for column in outcomes}
    return [column.name for column in attributes if re.sub(r"\d+", "0", str(column.name)) in stems]


def _measures(
    given: dict[str, Attribute], positive: Any, loss_range: Range | None
) -> tuple[list[Measure], list[str]]:
    if list(given) == ["y", "predictions"]:
        check_length(given["predictions"], len(given["y"]))
        return _from_labels(given["y"], given["predictions"], positive)
    if list(given) not in (["losses"], ["correct"]):
        raise InputError("Give one of these: losses, correct, or both y and predictions.")
    (column,) = given.values()
    low, high = limits = loss_range or (0.0, 1.0)
    if "correct" in given and limits != (0, 1):
        raise InputError("correct runs from 0 to 1. For another range, give losses, where higher is worse.")
    scaled = (bounded_losses(column, loss_range) - low) / (high - low)
    scaled = 1 - scaled if "correct" in given else scaled
    name = "error rate" if limits == (0, 1) and is_binary(scaled) else "mean loss"
    return [Measure(name, scaled, limits)], []


def _from_labels(y: Attribute, predictions: Attribute, positive: Any) -> tuple[list[Measure], list[str]]:
    labels, (truth, guess) = coded_labels([y, predictions])
    _refuse_foreign_predictions(labels, truth, guess)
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


def _refuse_foreign_predictions(labels: list[str], truth: Array, guess: Array) -> None:
    """Scores, or labels in another code, would count as errors. A rare class or an abstention may."""
    is_true, is_guessed = (np.bincount(codes, minlength=len(labels)) > 0 for codes in (truth, guess))
    foreign = [labels[code] for code in np.flatnonzero(~is_true)]
    fractions = [label for label in labels if re.fullmatch(r"-?\d*\.\d+", label)]
    scored = bool(fractions) and set(fractions) <= set(foreign)
    recoded = len(labels) == 3 and is_true.sum() == is_guessed.sum() == 2  # as with ±1 against 0 and 1
    if scored or recoded or (len(labels) > 2 and np.mean(is_true[guess]) < 0.5):
        example = (fractions if scored else foreign)[0]
        raise InputError(
            f"The predictions hold {example!r:.40}, which is not among the true labels. Give "
            "predicted labels, not scores, spelled as the true ones are; or give each row's loss (--loss)."
        )


def is_binary(losses: Floats) -> bool:
    return bool(((losses == 0) | (losses == 1)).all())
