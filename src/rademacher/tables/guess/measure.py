"""What the scores measure, and which way is better."""

from collections.abc import Hashable, Sequence
from pathlib import PurePath

import numpy as np

from rademacher.arrays import Floats
from rademacher.data.asking import Doubt, Reading
from rademacher.data.frame import Frame
from rademacher.data.names import Hint, hint, quoted, word_in, words
from rademacher.tables.guess.roles import Roles

_MOST_NAMED = 200  # columns; a wider table has no mixed measures to find
_ROWS_FOR_SKEW = 50
_NEGATIONS = {"neg", "negative", "no", "free", "reduction", "saved"}
_TIMES = {"time", "ms", "seconds", "sec", "dauer", "tiempo"}
_DIRECTIONS = [
    Reading("If higher is better", {"lower_is_better": False}),
    Reading("If lower is better", {"lower_is_better": True}),
]


def names_a_loss(name: Hashable) -> bool:
    """scikit-learn negates its losses, and says so."""
    parts = words(name)
    if _NEGATIONS.intersection(parts) and "likelihood" not in parts:
        return False
    return bool(word_in(name, Hint.LOSS) or (hint(name) & Hint.MEASURE and _TIMES.intersection(parts)))


def _measure_word(name: Hashable) -> str | None:
    return (word_in(name, Hint.LOSS) or "time" if names_a_loss(name) else None) or word_in(name, Hint.GAIN)


def of_candidates(
    frame: Frame, roles: Roles, scores: list[int], are_listed: bool
) -> tuple[str | None, list[Doubt]]:
    """The measure that the names of a wide table's columns share. Columns that name unlike measures are no rivals."""
    named = {k: _measure_word(frame.names[k]) for k in scores[:_MOST_NAMED]}
    kinds = list(dict.fromkeys(named.values()))
    unnamed = [k for k in named if not (named[k] or word_in(frame.names[k], Hint.SCORE))]
    if are_listed or len(scores) > _MOST_NAMED:
        return kinds[0] if len(kinds) == 1 else None, []
    if unnamed and _is_family(frame, [k for k in named if k not in unnamed]):
        for k in unnamed:
            is_plausible = k not in roles.doubtful
            roles.leave_out(k, "the other columns are named as scores, and it is not")
            roles.doubtful |= {k: roles.reasons[k]} if is_plausible else {}
        return of_candidates(frame, roles, [k for k in scores if k not in unnamed], are_listed)
    if len(kinds) == 1:
        return kinds[0], []
    if unnamed:
        # A loss may be how a candidate was trained, as in focal_loss. Its values then resemble the others'.
        for k in (k for k in named if names_a_loss(frame.names[k])):
            is_bare = frame.hint(k) == Hint.LOSS
            if is_bare:
                roles.leave_out(k, "it is a loss, unlike the other columns")
            if is_bare or not roles.shapes.binary[list(roles.shapes.slots)].all():
                roles.doubtful[k] = "it is named as a loss, and the others are not"
        return None, []
    members = {kind: [frame.names[k] for k in named if named[k] == kind] for kind in kinds}
    readings = [Reading(f"To compare by {kind or 'score'}", {"candidates": members[kind]}) for kind in kinds]
    text = (
        f"The columns {frame.quoted(named)} hold unlike measures, which cannot be ranked against each other."
    )
    return None, [Doubt(text, readings[:6], grave=True)]


def _is_family(frame: Frame, columns: list[int]) -> bool:
    """Whether several columns start or end with one word for a score, as dice_a and dice_b do."""
    parts = [words(frame.names[k]) for k in columns]
    ends = [{own[0], own[-1]} for own in parts if len(own) > 1]
    shared = set.intersection(*ends) if len(ends) == len(columns) > 1 else set()
    return any(hint(word) & Hint.OUTCOME for word in shared - {"loss"})


def direction(
    frame: Frame, first: Floats, names: Sequence[Hashable], title: str | None
) -> tuple[bool | None, list[Doubt]]:
    """Whether lower is better, if something says so. `first` are the first rows of the scores, and `names` theirs."""
    names, binary = names[:_MOST_NAMED], bool(np.isin(first[first == first], (0, 1)).all())
    file = words(PurePath(frame.source.file or "").name.partition(".")[0])
    score_words = {word_in(name, Hint.SCORE) for name in names} - {None}
    if all(map(names_a_loss, names)):
        if not (binary and len(names) > 1 and all("loss" in words(name) for name in names)):
            return True, []
        sign = f"The columns {quoted(names)} are named as losses, and hold only 0 and 1"  # as models are trained?
    elif _are_ranks(first) or all("rank" in words(name) for name in names):
        sign = "The scores look like ranks, where 1 may be the best"
    elif score_words - {"value", "score"} or any(word_in(name, Hint.GAIN) for name in names):
        return None, []
    elif file and names_a_loss(file[-1] if binary else "_".join(file)):
        sign = f"The name of {frame.source.file} suggests losses, and the columns do not say"
    elif not binary and not score_words and _look_like_errors(first, title is not None):
        sign = "Nothing says which way is better, and the scores look like errors: mostly small, and sometimes large"
    else:
        return None, []
    return None, [Doubt(f"{sign}.", _DIRECTIONS, grave=True)]


def _are_ranks(first: Floats) -> bool:
    return min(first.shape) > 2 and bool((np.sort(first, axis=1) == np.arange(1, first.shape[1] + 1)).all())


def _look_like_errors(first: Floats, has_own_name: bool) -> bool:
    """Scores from 0 to 1 under the names of candidates get the benefit of the doubt."""
    values = first[np.isfinite(first).all(axis=1)]
    if len(values) < _ROWS_FOR_SKEW or not values.size or values.min() < 0:
        return False
    if not has_own_name and values.max() <= 1:
        return False
    centred = values - values.mean(axis=0)
    skews = (centred**3).mean(axis=0) / np.maximum(centred.std(axis=0) ** 3, 1e-300)
    are_fine = len(np.unique(values[:, 0])) > len(values) / 4
    return bool(np.median(skews) > (0.5 if has_own_name else 1) and are_fine)
