"""A table with a row for each candidate, its average, and nothing about single examples but their number."""

import re
from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import numpy as np

from rademacher.arrays import Floats
from rademacher.data import cells
from rademacher.data.adapters import as_frame, as_matrix, from_mapping
from rademacher.data.asking import BLANK, Question, Reading
from rademacher.data.blocks import ArrayBlocks
from rademacher.data.codes import joined, objects
from rademacher.data.frame import ArrayFrame, Frame
from rademacher.data.names import quoted, words
from rademacher.data.options import Range
from rademacher.data.score_table import ScoreTable
from rademacher.errors import InputError
from rademacher.layout.roles import Roles
from rademacher.tables.percentages import score_blocks

_COUNTED = {"accuracy", "acc", "correct", "passed", "resolved", "solved", "sensitivity", "specificity"}
# Any other word in a name may mean partial credit.
_NEUTRAL = {"test", "eval", "val", "rate", "percent", "pct", "top", "top1", "top5", "1", "5"}
_ERROR_BAR = re.compile(r"\s*(±|\+/-).*|[*_]|(?<=[\d%])\s*[(\[][\d.%]+ ?(-|–|,|to) ?[\d.%]+[)\]]")
_INTERVAL_IN_NAME = re.compile(r"(?i)(?<=\w)\s*[(\[]\d* ?%? ?CI[)\]]")
_SPREAD = (
    "An average with a ± is taken as a mean over training runs. The bounds are about those same runs, "
    "not about training again."
)
_MOST_EXAMPLES = 10**12


def averages_frame(scores: Any) -> Frame:
    """From a frame, a dict or a series of averages by name, or a list of them."""
    if isinstance(scores, Mapping) and all(np.ndim(value) == 0 for value in scores.values()):
        return from_mapping({"candidate": list(scores), "score": list(scores.values())})
    if (frame := as_frame(scores)) is not None:
        return frame
    values = np.asarray(as_matrix(scores, "scores"))
    if min(values.shape) > 1:
        raise InputError("With n, give one average for each candidate. A table of examples needs no n.")
    return from_mapping({"score": values.ravel()})


def leaderboard_table(roles: Roles) -> ScoreTable:
    frame, told, (score,) = roles.frame, roles.told, roles.scores
    names = _names(roles)
    values = score_blocks(roles.survey, [score], told.score_range)[0].mapped(np.ravel).astype(np.float64)
    sizes = frame.scores(roles.counts)[:, 0].astype(float) if roles.counts else _sizes(told.n, names, frame)
    kept = replace(told, exclude=roles.dropped).kept(names)
    kept = [k for k in kept if not (told.missing == "drop" and np.isnan(values[k]))] or kept
    for k in kept:
        if np.isnan(values[k]) and told.missing != "drop":
            unscored = Reading("Leave out the candidates without one", {"missing": "drop"})
            raise Question(f"The average in {frame.place(k, score)} is missing.", unscored)
        if not np.isfinite(values[k]):
            raise InputError(f"The average in {frame.place(k, score)} is missing or infinite. Correct it.")
        if not 1 <= sizes[k] <= _MOST_EXAMPLES or sizes[k] % 1:
            raise InputError(
                f"n is the number of examples, so it must be whole and at least 1; for {names[k]!r} it is {sizes[k]:g}."
            )
    title, lower = _INTERVAL_IN_NAME.sub("", str(roles.measure)), bool(roles.lower_is_better)
    has_signs = not frame.numeric[score] and "%" in str(frame.values(score)[kept[0]])
    values, sizes = values[kept], sizes[kept]
    limits = told.score_range or ((0.0, 1.0) if has_signs else _range(values, sizes, title, lower))
    _check_range(values, sizes, title, limits)
    named = set(words(title)) - _NEUTRAL
    has_spread = score in frame.source.with_spread  # a mean over runs gives an example partial credit
    is_counted = not has_spread and (told.metric == "accuracy" or (bool(named) and named <= _COUNTED))
    caveats = (*frame.source.caveats, _SPREAD) if has_spread else frame.source.caveats
    is_share = limits[0] == 0 and limits[1] in (1, 100, sizes[0])
    return ScoreTable(
        rows=ArrayBlocks(values[None]),
        names=tuple(names[k] for k in kept),
        sizes=sizes,
        measure=title if isinstance(roles.survey.labels[score], str) else "score",
        lower_is_better=lower,
        score_range=limits,
        were_binary=is_share and is_counted and told.groups is None and not roles.excluded,
        ignored=roles.ignored(),
        notes=(*frame.source.notes, *caveats),
        caveats=caveats,
        layout=roles.layout(),
    )


def without_marks(frame: Frame) -> Frame:
    """Leaders are printed in bold, and averages with their errors."""

    def plain(cell: Any) -> Any:
        bare = _ERROR_BAR.sub("", cell) if isinstance(cell, str) else cell
        return bare if bare != cell and cells.looks_numeric(bare) else cell

    arrays = [frame.values(k) for k in range(len(frame.names))]
    texts = {k: own.tolist() for k, own in enumerate(arrays) if not frame.numeric[k]}
    bare = {k: list(map(plain, own)) for k, own in texts.items()}
    arrays = [objects(bare[k]) if k in bare else own for k, own in enumerate(arrays)]
    spread = tuple(
        k for k, own in texts.items() if any("±" in str(cell) or "+/-" in str(cell) for cell in own)
    )
    return (
        frame if bare == texts else ArrayFrame(frame.names, arrays, replace(frame.source, with_spread=spread))
    )


def _sizes(n: Any, names: list[Any], frame: Frame) -> Floats:
    try:
        given = [n[name] for name in names] if hasattr(n, "keys") else n
        sizes = np.broadcast_to(np.asarray(given, np.float64), len(names))
    except (TypeError, ValueError, KeyError):
        raise InputError(
            f"n must be a number, a column's name, or one for each of {quoted(names)}."
        ) from None
    for k in (k for k, name in enumerate(frame.names) if str(name).lower() == "n"):
        if (frame.scores([k])[:, 0] < sizes).any():
            raise InputError(
                f"The table's own column {frame.names[k]!r} gives fewer examples than --n. Pass --n {frame.names[k]}."
            )
    return sizes


def _names(roles: Roles) -> list[Any]:
    frame, keys = roles.frame, roles.keys
    if not keys:
        return list(range(frame.height))
    names = joined(list(map(frame.codes, keys))) if keys[1:] else frame.filled(keys[0], "candidate")
    if not names.are_unique:
        twice = names.levels[names.sizes > 1].tolist()
        raise InputError(
            f"{quoted(twice)} has several rows. With --n, each candidate has one; pick them with --where."
        )
    return list(names.values().tolist())


def _range(values: Floats, sizes: Floats, title: str, lower: bool) -> Range:
    """Fractions, or percentages, where nothing else is likely."""
    says_percent, top = "%" in title or bool({"percent", "pct"}.intersection(words(title))), values.max()
    could_count = not (values % 1).any() and (values <= sizes).all() and (sizes != 100).any()
    others = []
    if top > 1 and not says_percent and could_count:
        out_of_n = Reading("If they count examples", {"score_range": (0, int(sizes[0]))})
        others.append(Reading("If they count examples, divide each by its n") if np.ptp(sizes) else out_of_n)
    if (lower and not says_percent) or values.min() < 0 or top > 100:
        raise Question(
            f"The averages of {title!r} run from {values.min():g} to {top:g}. A bound needs the possible scores.",
            Reading("The least and the most that one example can score", {"score_range": (BLANK, BLANK)}),
            *others,
        )
    if 1 < top <= 10 and not says_percent:
        others.append(Reading("If they are out of 10", {"score_range": (0, 10)}))
    if top <= 1 and says_percent:
        others.append(Reading("If they are fractions", {"score_range": (0, 1)}))
    if others:
        raise Question(
            f"The averages of {title!r} may or may not be percentages.",
            Reading("If they are", {"score_range": (0, 100)}),
            *others,
        )
    return 0.0, 1.0 if top <= 1 else 100.0


def _check_range(values: Floats, sizes: Floats, title: str, limits: Range) -> None:
    if not limits[0] <= values.min() <= values.max() <= limits[1]:
        raise InputError(
            f"The averages of {title!r} run from {values.min():g} to {values.max():g}, outside the range "
            f"{limits[0]:g} to {limits[1]:g}. Declare the possible scores of one example with --range LOW HIGH "
            "(score_range=)."
        )
    if np.ptp(sizes) and limits[1] in sizes and limits[1] not in (1, 100):
        raise InputError(
            "The candidates have different numbers of examples, so their counts share no range. Divide each by its n."
        )
