"""Which columns hold scores.

A column of numbers does, unless it counts the rows, or its name and its values both say otherwise. Where only
one of them does, the column is doubtful, and both readings are tried.
"""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np

from rademacher.arrays import Array
from rademacher.data.clustering import correlation
from rademacher.data.frame import Frame
from rademacher.data.names import Hint, words
from rademacher.data.options import Range
from rademacher.data.shapes import Shapes

_FAR, _APART = 3, 1.5  # times the largest score of the other columns
_BEYOND_POINTS = 100
_MANY_ROWS = 8  # fewer whole numbers than this often differ by chance
_LONG_COUNT = 12  # scores do not rise on this many rows in a row
_MOST_ODD = 64  # columns examined one by one; a table has no more that are not candidates
_FEW_GRADES = 5
# Of the others' scores; where they reach the top this often, one candidate may always do so.
_PERFECT_SHARE = 0.05
_MORE_THAN_TYPOS = 0.1  # of the rows
_WEAK_FIELD = 0.75  # beside several candidates that do no better, a perfect one is a surprise
_CANDIDATE_LIKE = re.compile(r"(?i)\d|base|old|new|current|control|default|prod|orig|model|ours|^.$")
_ANSWERS = {"yes", "no", "y", "n", "ja", "nein", "oui", "non", "sí"}
_ROWS_TO_TELL, _RELATED = 20, 0.3
_SUGGESTIVE = ~(Hint.OUTCOME | Hint.REMARK | Hint.METRIC)
_NUMBERING, OTHER_SCALE = "it numbers the rows", "it is on another scale than the scores"
_REASONS = {
    Hint.PREDICTION: "its name says that it is a prediction",
    Hint.LABEL | Hint.TRUTH: "its name says that it is a label",
    Hint.ID | Hint.COUNTER: "an id",
    Hint.REPEAT: "it says which run or fold a row is from",
    Hint.DATE: "a date or time",
    Hint.ITEM | Hint.ID_SUFFIX: "an id",
}


@dataclass
class Roles:
    """Positions of columns. Every column that was looked at is in `scores` or in `reasons`."""

    shapes: Shapes
    scores: list[int] = field(default_factory=list)
    reasons: dict[int, str] = field(default_factory=dict)  # why each other column holds no scores
    text: list[int] = field(default_factory=list)
    counters: list[int] = field(default_factory=list)  # whole numbers that only their values mark as ids
    doubtful: dict[int, str] = field(default_factory=dict)  # taken or left out, but it could go the other way

    def leave_out(self, position: int, why: str) -> None:
        if position in self.scores:
            self.scores.remove(position)
        self.reasons[position] = why
        self.doubtful.pop(position, None)

    @property
    def set_apart(self) -> list[int]:
        """The columns that were left out for their scale."""
        return [k for k, why in self.reasons.items() if why == OTHER_SCALE]

    def take_as_id(self, position: int) -> None:
        self.leave_out(position, _NUMBERING)
        self.counters.append(position)


def find_roles(
    frame: Frame,
    positions: Sequence[int],
    chosen: list[int],
    declared: Range | None,
    known_id: int | None = None,
) -> Roles:
    """Sort the columns at `positions`, by their names and their first rows. `chosen` are known scores."""
    known = set(chosen[:_MOST_ODD])
    shapes = Shapes.of(frame, sorted({*positions, *known}))
    numeric, roles = list(shapes.slots), Roles(shapes)
    roles.text = sorted(set(positions).difference(numeric))
    hints = {k: frame.hints[k] for k in numeric if k in frame.hints and k not in known}
    why = {k: "the index" for k in numeric[:_MOST_ODD] if k in frame.source.index}
    why |= {k: reason for k in hints if k not in why and (reason := _by_name(frame, shapes, k))}
    left = [k for k in numeric if k not in why]
    suspects = [
        k for k in hints if k not in why and hints[k] & (_SUGGESTIVE if shapes.whole[k] else Hint.MEASURE)
    ]
    plain = sorted(set(left).difference(suspects))
    counters = [k for k in _counters(shapes, plain, declared) if k not in known]
    counters += [k for k in left if k == known_id and k not in counters]
    peers = [k for k in plain if k not in counters]
    odd = {
        k: reason for k in suspects if (reason := _by_name_and_values(hints[k], shapes, k, peers, declared))
    }
    outcomes = [k for k in why if hints.get(k, 0) & (Hint.LABEL | Hint.FLAG) and why[k] != "empty"]
    kept = [k for k in left if k not in odd] or outcomes  # a lone status or outcome is the score
    kept = kept or [k for k in left if odd[k] == OTHER_SCALE]  # to be refused as out of range
    why |= odd
    roles.scores = [k for k in kept if k not in known]
    roles.reasons = dict.fromkeys(roles.text, "text") | {k: why[k] for k in sorted(why.keys() - kept)}
    for k in counters:
        roles.take_as_id(k)
    if peers:
        for k in sorted(hints.keys() - counters):
            if _is_doubtful(hints[k], shapes, k, peers, is_kept=k not in why):
                roles.doubtful[k] = "its name suggests that it is no score"
        _set_apart_by_spelling(frame, roles)
        if not declared:
            _set_apart_by_scale(roles, [k for k in peers if k not in roles.reasons], known)
    _examine_the_leader(frame, roles)
    return roles


def _by_name(frame: Frame, shapes: Shapes, k: int) -> str | None:
    suggests = frame.hint(k)
    if np.isnan(shapes.low[k]) and suggests & ~(Hint.SCORE | Hint.CANDIDATE | Hint.VARIANT | Hint.ID_SUFFIX):
        return "empty"
    if suggests & Hint.UNNAMED:
        is_leading = all(frame.hint(earlier) & Hint.UNNAMED for earlier in range(k))
        return "the index" if is_leading or (shapes.rises(k) and not shapes.binary[k]) else None
    if suggests & (Hint.ID | Hint.TRUTH | Hint.PREDICTION):
        return _described(suggests)
    if not shapes.whole[k] or not suggests & (Hint.CERTAIN | Hint.FLAG):  # a stock index has returns
        return None
    is_odd_id = suggests & (Hint.ROW_NUMBER | Hint.ITEM) and shapes.binary[k] and not shapes.rises(k)
    return None if is_odd_id else _described(suggests)


def _described(suggests: Hint) -> str:
    return next((why for flags, why in _REASONS.items() if suggests & flags), "it describes the examples")


def _by_name_and_values(
    suggests: Hint, shapes: Shapes, k: int, peers: list[int], declared: Range | None
) -> str | None:
    is_measure = bool(suggests & Hint.MEASURE)
    is_numbering = shapes.counts(k) or (len(shapes) >= _MANY_ROWS and shapes.rises(k))
    if is_numbering and suggests & ~(Hint.MEASURE | Hint.LABEL | Hint.LOSS):
        return _described(suggests)
    if not peers:
        is_beyond = declared and not is_measure and shapes.often_exceeds(k, max(map(abs, declared)))
        return OTHER_SCALE if is_beyond else None
    if is_measure and shapes.low[k] == shapes.high[k] and len(shapes) > 1:
        return "it is constant"
    if shapes.binary[k]:
        return None
    usual = 1 if shapes.in_unit_range(peers) else _FAR * shapes.reach(peers)
    if shapes.often_exceeds(k, max(map(abs, declared)) if declared else usual):
        return OTHER_SCALE
    is_finer = shapes.binary[peers].all() or (shapes.whole[peers].all() and not shapes.whole[k])
    return OTHER_SCALE if is_measure and (is_finer or _lies_apart(shapes, k, peers)) else None


def _lies_apart(shapes: Shapes, k: int, peers: list[int]) -> bool:
    """Whether a column's usual size is one that its peers hardly reach."""
    sizes = np.abs(shapes.columns(peers[:_MOST_ODD]))
    sizes, own = sizes[sizes == sizes], shapes.size(k)
    return len(shapes) >= _MANY_ROWS and min(np.mean(sizes <= own), np.mean(sizes >= own)) < 0.05


def _is_doubtful(suggests: Hint, shapes: Shapes, k: int, peers: list[int], *, is_kept: bool) -> bool:
    """Whether the name alone speaks against a column."""
    if is_kept:
        return bool(suggests & (Hint.MEASURE | Hint.CATEGORY))
    is_id = suggests & (Hint.ID | Hint.COUNTER) or shapes.counts(k)
    if is_id or not shapes.low[k] < shapes.high[k]:
        return False
    is_finer = shapes.whole[peers].all() and not shapes.whole[k] and shapes.n_distinct(k) > _FEW_GRADES
    reach = max(1, shapes.reach(peers))
    return not is_finer and not shapes.often_exceeds(k, reach) and shapes.high[k] <= _APART * reach


def _counters(shapes: Shapes, plain: list[int], declared: Range | None) -> list[int]:
    """Ids under ordinary names: they number the rows, and stand apart from the other columns."""
    height = len(shapes)
    whole = [k for k in plain if shapes.whole[k] and not shapes.binary[k]]
    largest = sorted(whole, key=lambda k: -shapes.high[k])[:_MOST_ODD]
    counting = {k for k in {*whole[:1], *largest} if shapes.counts(k) or (height > 2 and shapes.rises(k))}
    leading = [k for k in whole[:1] if k == 0 and height >= _MANY_ROWS and shapes.never_repeats(k)]
    peers = [k for k in plain if k not in counting and k not in leading]
    if not peers:
        return []
    reach = max(map(abs, declared)) if declared else shapes.reach(peers)

    def is_id(k: int) -> bool:
        if not declared and height >= _LONG_COUNT and shapes.rises(k):
            return True
        if shapes.counts(k):
            return shapes.often_exceeds(k, reach) or bool(declared and shapes.high[k] > reach + 1)
        return shapes.often_exceeds(k, (_FAR if height >= _MANY_ROWS else _FAR**3) * reach)

    return sorted(filter(is_id, {*counting, *leading}))


def _set_apart_by_spelling(frame: Frame, roles: Roles) -> None:
    """Candidates are written alike, so a yes or no beside several numbers is more likely about the example."""
    if len(roles.scores) > _MOST_ODD:
        return
    answers = [k for k in roles.scores if str(frame.sample.values(k)[0]).strip().lower() in _ANSWERS]
    for position in answers if 2 * len(answers) < len(roles.scores) else ():
        roles.leave_out(position, "it holds yes or no, unlike the other columns")
        roles.doubtful[position] = roles.reasons[position]


def _set_apart_by_scale(roles: Roles, peers: list[int], known: set[int]) -> None:
    """Where the columns fall into two scales, those of the smaller camp are doubtful."""
    shapes = roles.shapes
    reaches = np.fmax(np.abs(shapes.low[peers]), np.abs(shapes.high[peers]))
    if len(peers) < 2 or not np.fmax.reduce(reaches) > 1:
        return
    order = np.array(peers)[np.argsort(reaches)].tolist()
    below = np.maximum(np.sort(reaches), 1)
    cuts = range(1, len(order))
    for cut in sorted({*cuts[: _MOST_ODD - 1], *cuts[-_MOST_ODD:]}):
        small, large = order[:cut], order[cut:]
        limit = below[cut - 1] * (1 if below[cut - 1] == 1 else _APART)
        if below[cut] > limit and all(shapes.size(k) > limit for k in large[:_MOST_ODD]):
            for k in (k for k in (large if len(large) <= len(small) else small) if k not in known):
                if limit == 1 < shapes.size(k) and _is_no_rival(shapes, k, small):
                    roles.leave_out(k, OTHER_SCALE)
                    continue
                if shapes.binary[k] and len(small) < len(large):
                    roles.leave_out(k, OTHER_SCALE)
                roles.doubtful[k] = f"it holds values such as {shapes.size(k):g}, unlike the others"
            return


def _is_no_rival(shapes: Shapes, k: int, fractions: list[int]) -> bool:
    """Whether a column cannot be a score like the fractions, written in points."""
    if shapes.size(k) > _BEYOND_POINTS:
        return len(fractions) > 1 or len(shapes) >= _ROWS_TO_TELL
    own, theirs = shapes.column(k), shapes.columns(fractions[:_MOST_ODD])
    if shapes.binary[fractions].all():
        is_graded_otherwise = shapes.n_distinct(k) > 2
    else:
        is_coarse = shapes.n_distinct(k) <= _BEYOND_POINTS / 10 + 1 < len(np.unique(theirs)) / 2
        is_graded_otherwise = shapes.whole[k] and is_coarse
    is_telling = len(shapes) >= _ROWS_TO_TELL and is_graded_otherwise
    return is_telling and correlation(own, theirs.mean(axis=1)) < _RELATED


def _examine_the_leader(frame: Frame, roles: Roles) -> None:
    """The column with the highest total is no candidate if it sums the others, and doubtful if unlike them."""
    columns = sorted({*roles.scores[:_MOST_ODD], *roles.scores[-_MOST_ODD:]})
    table = roles.shapes.columns(columns)
    table = table[np.isfinite(table).all(axis=1)]
    if len(columns) < 2 or len(table) < 4:
        return
    top = int(table.sum(axis=0).argmax())
    position, own, others = columns[top], table[:, top], np.delete(table, top, axis=1)
    if not np.ptp(own):
        reaching = (others == own[0]).mean(axis=0)
        is_far = reaching.mean() < _PERFECT_SHARE and (others % 1).any()
        if len(reaching) > 1 and reaching.max() <= _WEAK_FIELD:
            is_far |= not is_named_as_candidate(frame, position, roles.scores)
        if own[0] and np.ptp(others) and is_far:
            roles.doubtful[position] = "it is constant, and the others are not"
    elif others.shape[1] > 1 and np.allclose(others.sum(axis=1), own) and (own > others.max(axis=1)).any():
        roles.leave_out(position, "it is the sum of the other columns")
    elif others.max() <= 1 and not (own % 1).any() and np.mean(own > 1) > _MORE_THAN_TYPOS:
        roles.doubtful.setdefault(position, "it holds whole numbers beyond 1, unlike the others")
    elif (own == others.max(axis=1)).all() and (own[:, None] > others).sum(axis=0).min() >= _MANY_ROWS:
        roles.doubtful[position] = "in every row it equals the best of the others"
    elif others.shape[1] > 1 and table.min() >= 0 and _stands_alone(own, others):
        roles.doubtful[position] = "the others find the same rows hard, and it does not"


def is_named_as_candidate(frame: Frame, position: int, scores: list[int]) -> bool:
    """Whether the name is like a candidate's, or shares a word with that of another column of scores."""
    rest = {word for k in scores[:_MOST_ODD] if k != position for word in words(frame.names[k])}
    name = frame.names[position]
    return bool(_CANDIDATE_LIKE.search(str(name)) or rest.intersection(words(name)))


def _stands_alone(own: Array, others: Array) -> bool:
    among = correlation(others[:, ::2].mean(axis=1), others[:, 1::2].mean(axis=1))
    noise = 2 / np.sqrt(len(own))
    return among > _RELATED + noise and correlation(own, others.mean(axis=1)) < min(noise, among / 4)
