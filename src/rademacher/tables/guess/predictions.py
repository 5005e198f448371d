"""Labels beside predictions. Read as scores, the model that most often says 1 would win."""

from dataclasses import dataclass, field

import numpy as np

from rademacher.arrays import Booleans, Floats
from rademacher.data.asking import Doubt, Reading
from rademacher.data.clustering import correlation
from rademacher.data.frame import Frame
from rademacher.data.labels import spelling
from rademacher.data.names import Hint, word_in
from rademacher.errors import InputError
from rademacher.tables.guess.roles import Roles

_MOST_EXAMINED = 64  # columns
_SURE = 2.5  # standard errors
_TRACKING = 0.3  # a correlation


@dataclass
class Predictions:
    target: int | None = None
    columns: list[int] = field(default_factory=list)
    doubts: list[Doubt] = field(default_factory=list)


def find_predictions(
    frame: Frame, roles: Roles, target: int | None, chosen: list[int], used: list[int]
) -> Predictions:
    """`target` and `chosen` are the user's. `used` are the ids and the columns that name candidates."""
    named = frame.hinted(roles.reasons, Hint.PREDICTION)
    pool = [k for k in sorted({*roles.scores, *roles.text, *named}) if k not in used]
    if target is not None:
        columns = chosen or [k for k in pool if _holds_labels_of(frame, k, target)] or roles.scores or named
        if not columns:
            raise InputError(
                f"No column holds the labels of {frame.quoted([target])}. Name the predictions with --candidates."
            )
        return Predictions(target, columns)
    if chosen:
        return Predictions()
    labels = [
        k
        for k in frame.hinted(sorted({*roles.reasons, *roles.scores}), Hint.TRUTH | Hint.LABEL)
        if k not in used
    ]
    if all(len(str(frame.names[k])) == 1 for k in roles.scores):  # x, y and z
        labels = [k for k in labels if k not in roles.scores or named]
    scores = [k for k in roles.scores[:_MOST_EXAMINED] if k not in used and not _says_correct(frame, k)]
    for label in sorted(labels, key=lambda k: not frame.hint(k) & Hint.TRUTH) or _unnamed_labels(
        roles, scores, named
    ):
        others = [k for k in scores if k != label]
        if set(roles.scores) <= {label, *used}:
            if columns := [k for k in pool if k != label and _holds_labels_of(frame, k, label)]:
                return (
                    Predictions(label, columns) if label in labels else _doubted(frame, label, columns, True)
                )
            if label in roles.scores and named:
                return _doubted(frame, label, named, False)
        elif others and label in roles.shapes.positions:
            truth, guesses = _numbers(roles, [label])[:, 0], _numbers(roles, others)
            are_labels = all(_holds_labels_of(frame, k, label) for k in others)
            if _could_be_predictions(truth, guesses, are_labels):
                return _doubted(frame, label, others, are_labels)
    return Predictions()


def _says_correct(frame: Frame, position: int) -> bool:
    return word_in(frame.names[position], Hint.SCORE | Hint.GAIN | Hint.LOSS) not in (
        None,
        "score",
        "value",
        "result",
        "rating",
        "grade",
    )


def _unnamed_labels(roles: Roles, scores: list[int], named: list[int]) -> list[int]:
    """The one column beside predictions, or the one column of 0 and 1 beside probabilities."""
    shapes = roles.shapes
    ks = [shapes.positions.index(k) for k in scores]
    binary = [position for position, k in zip(scores, ks, strict=True) if shapes.binary[k]]
    if named and len(scores) == 1:
        return scores
    are_fine = all(
        shapes.binary[k] or len(np.unique(shapes.column(k))) > min(20, len(shapes) / 2) for k in ks
    )
    return binary if len(binary) == 1 < len(scores) and shapes.in_unit_range(ks).all() and are_fine else []


def _numbers(roles: Roles, positions: list[int]) -> Floats:
    return roles.shapes.matrix[:, [roles.shapes.positions.index(k) for k in positions]].astype(float)


def _holds_labels_of(frame: Frame, position: int, label: int) -> bool:
    """Whether most of a column's cells are among the values of the label, of which there are not too many."""
    own, truth = frame.sample.codes(position), frame.sample.codes(label)
    known = {spelling(level) for level in truth.levels.tolist()}
    if any("." in level and level.replace(".", "").lstrip("-").isdigit() for level in known):
        return False
    is_known = np.array(
        [code == own.blank or spelling(level) in known for code, level in enumerate(own.levels.tolist())]
    )
    is_number = frame.sample.numeric[position] or frame.sample.plain_numbers(position) is not None
    n_filled = own.count - (own.blank is not None)
    return bool(n_filled and own.sizes[is_known].sum() >= (0.9 if is_number else 0.3) * len(own))


def _could_be_predictions(truth: Floats, guesses: Floats, are_labels: bool) -> bool:
    complete = np.isfinite(truth) & np.isfinite(guesses).all(axis=1)
    truth, guesses = truth[complete], guesses[complete]
    if len(truth) < 2 or not np.ptp(truth):
        return False
    is_binary, are_binary = (bool(np.isin(values, (0, 1)).all()) for values in (truth, guesses))
    if is_binary and are_binary:
        return not _say_who_was_right(truth == 1, guesses)
    if are_binary:
        return False
    least = max(_TRACKING, min(0.8, _SURE / np.sqrt(len(truth))))
    return bool(
        max(correlation(truth, guess) for guess in guesses.T) > least
        or (are_labels and len(np.unique(guesses)) > 2)
    )


def _say_who_was_right(is_positive: Booleans, columns: Floats) -> bool:
    """Whether 0/1 columns make sense only as correctness: all beat chance as that, and not all as predictions."""
    on_positives, on_negatives = columns[is_positive].mean(axis=0), columns[~is_positive].mean(axis=0)
    error = _SURE * np.sqrt(0.25 / np.count_nonzero(is_positive) + 0.25 / np.count_nonzero(~is_positive))
    as_correctness, as_predictions = on_positives + on_negatives - 1, on_positives - on_negatives
    if (as_predictions < -error).any():
        return bool((as_correctness > error).all())
    # Few errors against the label are what a good model shows; columns that ignore it are not predictions of it.
    return bool((as_predictions < error).all() and (error < 0.35 or (as_correctness > error).all()))


def _doubted(frame: Frame, label: int, columns: list[int], are_labels: bool) -> Predictions:
    name = frame.names[label]
    readings = [
        Reading("If they are predictions, to be ranked by accuracy", {"y": name})
        if are_labels
        else Reading("If they are predictions, give each example's loss or score in their place"),
        Reading("If they are scores already", {"exclude": name}),
    ]
    if not frame.hint(label) & Hint.TRUTH:
        readings.append(Reading(f"If {name!r} is a candidate like them", {"include": name}))
    text = (
        f"Column {name!r} looks like the true labels, and {frame.quoted(columns)} could be predictions of it."
    )
    return Predictions(doubts=[Doubt(text, readings, grave=True)])
