"""A table with a row for each candidate, its average, and nothing about single examples but their number."""

import re
from collections.abc import Mapping
from typing import Any

import numpy as np

from rademacher.arrays import Floats
from rademacher.data import cells
from rademacher.data.adapters import as_frame, as_matrix, from_mapping
from rademacher.data.asking import Question, Reading
from rademacher.data.blocks import ArrayBlocks
from rademacher.data.codes import joined, objects
from rademacher.data.frame import ArrayFrame, Frame
from rademacher.data.names import Hint, position_of, positions_of, quoted, word_in, words
from rademacher.data.options import Range
from rademacher.data.score_table import ScoreTable
from rademacher.data.shapes import Shapes
from rademacher.data.splits import rows_where
from rademacher.errors import InputError
from rademacher.tables.choices import LayoutChoices, some_left
from rademacher.tables.guess.exports import refuse_exports
from rademacher.tables.guess.measure import names_a_loss
from rademacher.tables.percentages import score_blocks

_NO_MEANS = {
    "auc",
    "auroc",
    "f1",
    "bleu",
    "elo",
    "mcc",
    "precision",
    "rmse",
    "wer",
    "sharpe",
    "correlation",
    "r2",
    "median",
}
_NO_SCORES = {
    "rank",
    "place",
    "position",
    "stderr",
    "std",
    "se",
    "ci",
    "lower",
    "upper",
    "year",
    "params",
    "parameters",
}
_PARTIAL_RATES = {"sensitivity", "specificity", "recall", "ppv", "npv", "tpr", "fpr", "tnr", "fnr"}
_TOTALS = {"n", "total", "size", "sample", "samples", "examples", "rows", "patients", "num"}
_OVER_FOLDS = re.compile(r"^(mean|split\d+)_test_|(^|_)(cv|oof|kfold|folds?)\d*(_|$)")
_GRADED = {"mean", "avg", "average", "reward", "rating", "rouge", "similarity"}
_ERROR_BAR = re.compile(r"\s*(±|\+/-).*|[*_]|(?<=[\d%])\s*[(\[][\d.%]+ ?(-|–|,|to) ?[\d.%]+[)\]]")
_INTERVAL_IN_NAME = re.compile(r"(?i)(?<=\w)\s*[(\[]\d* ?%? ?CI[)\]]")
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


def leaderboard_table(frame: Frame, choices: LayoutChoices) -> ScoreTable:
    choices.refuse("id_column y positive date_order by human pass_at attempts include", "a table of averages")
    if choices.groups is not False:
        choices.refuse("groups", "a table of averages")
    frame.refuse_if_empty()
    refuse_exports(frame, are_averages=True)
    frame, _, tested = rows_where(_without_marks(frame.whole()), choices.where)
    size_column = [position_of(choices.n, frame.names, "--n")] if isinstance(choices.n, str) else []
    shapes = Shapes.of(frame, [k for k in range(len(frame.names)) if k not in size_column + tested])
    score = _score_column(frame, shapes, choices)
    _refuse_other_averages(frame, shapes, score, choices)
    text = [k for k in range(len(frame.names)) if k not in (*shapes.slots, *size_column, *tested)]
    names = _names(frame, text, choices)
    values = score_blocks(frame, [score], choices.score_range)[0].mapped(np.ravel).astype(np.float64)
    sizes = frame.scores(size_column)[:, 0].astype(float) if size_column else _sizes(choices.n, names, frame)
    kept = some_left(
        [k for k in choices.kept(names) if not (choices.missing == "drop" and np.isnan(values[k]))]
    )
    for k in kept:
        if not np.isfinite(values[k]):
            raise InputError(
                f"The average in {frame.place(k, score)} is missing or infinite. Correct it, or pass --missing drop."
            )
        if not 1 <= sizes[k] <= _MOST_EXAMPLES or sizes[k] % 1:
            raise InputError(
                f"n is the number of examples, so it must be whole and at least 1; for {names[k]!r} it is {sizes[k]:g}."
            )
    title = _INTERVAL_IN_NAME.sub("", frame.title(score))
    lower = names_a_loss(title) if choices.lower_is_better is None else choices.lower_is_better
    if choices.lower_is_better is None:
        _ask_if_ranked_otherwise(frame, shapes, values, lower)
    has_signs = not frame.numeric[score] and "%" in str(frame.values(score)[kept[0]])
    values, sizes = values[kept], sizes[kept]
    limits = choices.score_range or ((0.0, 1.0) if has_signs else _range(values, sizes, title, lower))
    _check_range(values, sizes, title, limits)
    is_share = limits[0] == 0 and limits[1] in (1, 100, sizes[0])
    return ScoreTable(
        rows=ArrayBlocks(values[None]),
        names=tuple(names[k] for k in kept),
        sizes=sizes,
        measure=title,
        lower_is_better=lower,
        score_range=limits,
        were_binary=is_share and not _GRADED.intersection(words(title)) and choices.groups is None,
        ignored={
            frame.title(k): "another column holds the averages"
            for k in shapes.slots
            if k != score and k not in frame.source.index
        },
        notes=frame.source.notes,
    )


def _without_marks(frame: Frame) -> Frame:
    """Leaders are printed in bold, and averages with their errors."""

    def plain(cell: Any) -> Any:
        bare = _ERROR_BAR.sub("", cell) if isinstance(cell, str) else cell
        return bare if bare != cell and cells.looks_numeric(bare) else cell

    arrays = [frame.values(k) for k in range(len(frame.names))]
    texts = {k: own.tolist() for k, own in enumerate(arrays) if not frame.numeric[k]}
    bare = {k: list(map(plain, own)) for k, own in texts.items()}
    arrays = [objects(bare[k]) if k in bare else own for k, own in enumerate(arrays)]
    return frame if bare == texts else ArrayFrame(frame.names, arrays, frame.source)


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


def _ask_if_ranked_otherwise(frame: Frame, shapes: Shapes, values: Floats, lower: bool) -> None:
    for position in (k for k in shapes.slots if str(frame.names[k]).lower() == "rank"):
        ranked = values[np.argsort(frame.scores([position])[:, 0], kind="stable")]
        steps = np.diff(-ranked if lower else ranked)
        if (steps >= 0).all() and steps.any():
            raise Question(
                f"Column {frame.names[position]!r} puts the {'highest' if lower else 'lowest'} average first.",
                Reading("If lower is better", {"lower_is_better": True}),
                Reading("If higher is", {"lower_is_better": False}),
            )


def _score_column(frame: Frame, shapes: Shapes, choices: LayoutChoices) -> int:
    if (named := choices.score_column or choices.metric) is not None:
        pool = [position_of(named, frame.names, "--score-column")]
    else:
        pool = [k for k in shapes.slots if _could_hold_averages(frame, shapes, k)]
        pool = [
            k for k in pool if not frame.hint(k) & Hint.MEASURE and "$" not in str(frame.names[k])
        ] or pool
        gains = [k for k in pool if word_in(frame.names[k], Hint.SCORE | Hint.GAIN)]
        if len(gains) == 1 and np.ptp([shapes.size(k) for k in pool]) > 100:
            pool = gains
    if not pool:
        raise InputError("No column holds averages. Name it with --score-column (score_column=).")
    if len(pool) > 1:
        readings = (
            Reading(f"To rank by {frame.names[k]!r}", {"score_column": frame.names[k]}) for k in pool[:12]
        )
        raise Question(
            f"Several columns could hold the averages: {frame.quoted(pool)}. With --n, each row is a candidate.",
            *readings,
        )
    return pool[0]


def _refuse_other_averages(frame: Frame, shapes: Shapes, score: int, choices: LayoutChoices) -> None:
    """Only a plain mean over n untouched examples is as sure as n says."""
    name, shown = str(frame.names[score]), frame.quoted([score])
    if _NO_MEANS.intersection(words(name)):
        raise InputError(
            f"{shown} is no mean of one score an example, so n cannot bound it. Give the "
            "predictions, with --target and --metric. If it is such a mean, rename it."
        )
    counts_all = not isinstance(choices.n, str) or _TOTALS.issuperset(words(choices.n))
    if _PARTIAL_RATES.intersection(words(name)) and "@" not in name and counts_all:
        raise InputError(
            f"{shown} is a share of some of the examples, such as the positives. Put their number in a column "
            "named for them, and pass that, as in --n positives."
        )
    if _OVER_FOLDS.search("_".join(words(name))):
        raise InputError(
            f"{shown} is from cross-validation, whose folds share training rows, so n cannot bound it. Give the "
            "score of each fold without --n, or use rademacher.compare_search. If it is from one held-out set, "
            "rename it."
        )
    tasks = [k for k in shapes.slots if k != score and _could_hold_averages(frame, shapes, k)]
    if len(tasks) > 1 and len(shapes) > 1 and score in shapes.slots and choices.groups is None:
        rounding = 0.06 if shapes.high[score] > 1 else 0.006
        if np.allclose(shapes.columns(tasks).mean(axis=1), shapes.column(score), 0, rounding):
            raise Question(
                f"{shown} is the mean of {frame.quoted(tasks)}. Unless those are equally large, it is less sure than "
                "their total number of examples says.",
                Reading(f"If n is at most {len(tasks)} times the size of the smallest", {"groups": False}),
                Reading("To rank by one of them, with its own n", {"score_column": frame.names[tasks[0]]}),
            )


def _could_hold_averages(frame: Frame, shapes: Shapes, k: int) -> bool:
    name = _INTERVAL_IN_NAME.sub("", str(frame.names[k]))
    is_misnamed = _NO_SCORES.intersection(words(name)) or frame.hint(k) & (Hint.COUNTER | Hint.DATE)
    return not (is_misnamed or np.isnan(shapes.low[k]) or shapes.counts(k) or k in frame.source.index)


def _names(frame: Frame, text: list[int], choices: LayoutChoices) -> list[Any]:
    stated = positions_of(choices.candidate_column, frame.names, "--candidate-column", "column")
    text = sorted(text, key=lambda k: not frame.hint(k) & Hint.CANDIDATE)
    if not (stated or text or frame.source.index):
        return list(range(frame.height))
    pool = text or list(frame.source.index)
    enough = (pool[:count] for count in range(1, len(pool) + 1) if frame.key(pool[:count]).are_unique)
    columns = stated or next(enough, pool[:1])
    names = joined([*map(frame.codes, columns)]) if columns[1:] else frame.filled(columns[0], "candidate")
    if not names.are_unique:
        twice = names.levels[names.sizes > 1].tolist()
        raise InputError(
            f"{quoted(twice)} has several rows. With --n, each candidate has one; pick them with --where."
        )
    return list(names.values().tolist())


def _range(values: Floats, sizes: Floats, title: str, lower: bool) -> Range:
    """Fractions, or percentages, where nothing else is likely."""
    says_percent, top = "%" in title or bool({"percent", "pct"}.intersection(words(title))), values.max()
    if (lower and not says_percent) or values.min() < 0 or (top > 100 and np.ptp(sizes) == 0):
        raise InputError(
            f"The averages of {title!r} run from {values.min():g} to {top:g}. Declare the possible "
            "scores of one example with --range LOW HIGH (score_range=); for counts of successes, that is 0 and n."
        )
    others = []
    could_count = not (values % 1).any() and (values <= sizes).all() and (sizes != 100).any()
    if top > 1 and not says_percent and could_count:
        out_of_n = Reading("If they count successes", {"score_range": (0, int(sizes[0]))})
        others.append(Reading("If they count successes, divide each by its n") if np.ptp(sizes) else out_of_n)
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
