"""The rows of a learner's certificate: as the learner takes them, in time order, and with no copies."""

from dataclasses import replace
from typing import Any

import numpy as np

from rademacher.arrays import Array
from rademacher.bounds.binomial import clopper_pearson_upper
from rademacher.data.adapters import as_frame
from rademacher.data.asking import Question, Reading
from rademacher.data.column import column_at, frame_of
from rademacher.data.frame import Frame
from rademacher.data.grouping import names_a_column, rows_where
from rademacher.data.labels import as_labels
from rademacher.data.names import position_of
from rademacher.data.options import Names
from rademacher.errors import InputError
from rademacher.models.copies import as_numbers, row_keys, sign_of_copies
from rademacher.models.encoding import cells_of, with_encoder
from rademacher.models.provers.training_set import twin_notes
from rademacher.models.rows import Rows, model_rows, related
from rademacher.models.samples import indexable, take
from rademacher.tables.examples import Examples, not_features

_NOT_CHANCE = 1e-4


def learner_rows(
    learner: Any, X: Any, y: Any, choice: tuple[Names, Names], where: Any, groups: Any, time_series: Any
) -> tuple[Any, Rows, tuple[bool, ...] | None]:
    """The learner and its rows. For a file, the learner gets steps that encode it, and last come its text columns.

    `choice` is the features wanted and those excluded.
    """
    is_table = hasattr(X, "shape") and as_frame(X) is not None
    if not (is_table or isinstance(X, Frame)) and (any(choice) or where or isinstance(y, str)):
        raise InputError("features, exclude, where and a name for y need a pandas or polars data frame as X.")
    examples = Examples(X if is_table or isinstance(X, Frame) else None, where)
    target, texts = y if isinstance(y, str) else getattr(y, "name", None), None
    spent = [examples.frame.names[k] for k in rows_where(frame_of(X), where)[2]] if where else []
    if isinstance(y, str) or where:
        labels = as_labels(column := examples.column(y, "y"), examples.frame.height)
        spent += [column.name] * isinstance(y, str)
        y = np.array(labels.classes)[labels.codes]
    if isinstance(X, Frame):
        examples.relate(labels.codes, groups, time_series, held_out=False)
        if examples.units.crossing:
            raise InputError(f"Rows that share {examples.units.crossing[0].name!r} lie in different groups.")
        positions, left_out = examples.attributes(*choice, for_model=True)
        columns = [column_at(examples.frame, k) for k in positions]
        (X, texts), names = cells_of(columns), tuple(column.name for column in columns)
        data = related(X, y, examples)
        learner, notes = with_encoder(learner, texts), not_features(left_out)
    else:
        if examples.rows is not None:
            if not (groups is None or groups is False or names_a_column(groups)):
                groups = examples.column(groups, "groups").values
            X = take(X, examples.rows)
        if spent:
            X = take(X, np.flatnonzero([name not in spent for name in X.columns]), axis=1)
        data = model_rows(X, y, groups, time_series, fits=not any(choice))
        X, notes = data.X, []
        if any(choice):
            wanted = {examples.frame.names[k] for k in examples.attributes(*choice)[0]}
            X = take(X, np.flatnonzero([name in wanted for name in X.columns]), axis=1)
        names = tuple(getattr(X, "columns", ()))
    y, grouping = data.y, data.grouping and replace(data.grouping, name=None)
    if data.times is not None and grouping is None and (data.times[1:] < data.times[:-1]).any():
        order = np.argsort(data.times, kind="stable")
        X, y = take(X, order), take(y, order)
    said = (*examples.frame.source.caveats, *notes, *data.notes)
    return learner, Rows(X, y, grouping, None, data.dependence, names=names, target=target, notes=said), texts


def inspected(rows: Rows, codes: Array, *, may_hold_copies: bool) -> list[str]:
    """Notes on copies of the labels. Copies of rows are a question, as a split would part them."""
    if may_hold_copies:
        _ask_about_copies(sign_of_copies(rows.X, rows.groups))
    return twin_notes(as_numbers(rows.X), rows.names, codes, rows.target)


def fresh_rows(
    rows: Rows, texts: tuple[bool, ...] | None, unlabelled: Any, groups: Any, time_series: Any
) -> Any:
    """`unlabelled` with the columns of X, if it can be an independent sample that no fit has seen."""
    frame = as_frame(unlabelled) if hasattr(unlabelled, "shape") or isinstance(unlabelled, Frame) else None
    examples = Examples(frame)
    if frame is not None:
        outcome = np.arange(frame.height) % 2
        examples.relate(outcome, False if groups is False else None, time_series, held_out=False, asks=False)
    if rows.grouping or rows.dependence or examples.units.groups or examples.dependence:
        raise InputError(
            "The proof from unlabelled rows needs independent rows, and these are in groups or in time. Pass one "
            "row of each group, or time_series=False if their order does not matter; or leave unlabelled out."
        )
    if frame is not None and rows.names:
        positions = [position_of(name, frame.names, "unlabelled") for name in rows.names]
        if texts is None:
            unlabelled = unlabelled[list(rows.names)]
        else:
            unlabelled = cells_of([column_at(frame, k) for k in positions], texts)[0]
    unlabelled = indexable(unlabelled, "unlabelled")
    if getattr(unlabelled, "shape", (0,))[1:] != getattr(rows.X, "shape", (0,))[1:]:
        raise InputError("unlabelled must have the columns of X, in the same kind of table or array.")
    own, new = row_keys(rows.X), row_keys(unlabelled)
    counts = np.unique(own, return_counts=True)[1]
    seen = int(np.isin(new, own).sum())
    expected = clopper_pearson_upper(counts[counts > 1].sum(), len(own), _NOT_CHANCE)
    if 1 - clopper_pearson_upper(len(new) - seen, len(new), _NOT_CHANCE) > expected:
        raise InputError(
            f"{seen:,} of the unlabelled rows are in X too. Pass only rows that no fit will see."
        )
    if groups is not False:
        _ask_about_copies(sign_of_copies(unlabelled, None, "unlabelled rows"))
    return unlabelled


def _ask_about_copies(sign: str | None) -> None:
    if sign:
        raise Question(
            f"Only {sign}, which is fewer than chance explains, and a copy of a row is no new evidence.",
            Reading("If they are copies, as after oversampling or a join, keep one of each"),
            Reading("If every row is an independent draw", {"groups": False}),
        )
