"""The truth and each candidate's predictions, in the form that a metric takes."""

from collections.abc import Hashable
from dataclasses import replace

import numpy as np

from rademacher.arrays import Array, Booleans, Floats
from rademacher.data.asking import Question, Reading, dropping
from rademacher.data.blocks import ArrayBlocks
from rademacher.data.cells import ERRORS
from rademacher.data.codes import Codes, are_unique
from rademacher.data.column import Column, column_at, single_frame
from rademacher.data.frame import ArrayFrame, Frame
from rademacher.data.grouping import Grouping
from rademacher.data.labels import positive_code, refuse_foreign_predictions, shared_labels
from rademacher.data.names import quoted
from rademacher.data.score_table import Judging, ScoreTable
from rademacher.errors import InputError
from rademacher.layout.roles import Roles
from rademacher.layout.scores import DIRECTIONS
from rademacher.tables import missing
from rademacher.tables.assembly import Items
from rademacher.tables.probabilities import Chances

_LIMITS = {"probabilities": (0.0, 1.0), "numbers": (-1e14, 1e14)}
_FOR_SCORES = "for probabilities or numbers, choose a metric such as --metric auc, brier or rmse (metric=)"


def with_column(frame: Frame, given: object, option: str) -> tuple[Frame, Hashable]:
    """The frame with the labels or the weights as its last column, and that column's name."""
    labels, frame = single_frame(given, option), frame.whole()
    what, other_name = ("labels", "y_true") if option == "y" else ("weights", "row_weight")
    if labels.height != frame.height:
        raise InputError(
            f"{option} has {labels.height:,} {what}, and the table has {frame.height:,} rows. Give one a row."
        )
    name = next(name for name in (option, other_name, f"the {what}") if name not in frame.names)
    arrays = [*map(frame.values, range(len(frame.names))), labels.values(len(labels.names) - 1)]
    return ArrayFrame([*frame.names, name], arrays, frame.source), name


class Predicted:
    """`truth` and `guesses` have every row. `gaps` marks the cells where either is missing."""

    gaps: Booleans

    def __init__(self, roles: Roles, chances: Chances | None = None) -> None:
        self.metric, self._roles = (metric := roles.metric), roles
        if metric.takes in ("labels", "numbers", "chances", "anything"):
            roles.told.refuse("positive", metric.title)
        self._frame, self._positive = (frame := roles.frame.whole()), roles.told.positive
        self.caveats: list[str] = []
        self._chances = chances
        self._target, self._columns = roles.target[0], roles.scores
        is_number = roles.survey.is_number
        # A user's function gets sentences and the like as they are.
        are_free = metric.takes == "anything" and not any(
            is_number(k) and not roles.survey.is_empty(k) for k in self._columns
        )
        if are_free and not is_number(self._target):  # of such a truth, only the gaps are read
            truth = Column("", -_are_absent(frame.values(self._target)).astype(int), ("",))
        else:
            truth = column_at(frame, self._target)
        are_numbers = all(frame.numeric[k] for k in self._columns)
        takes = "labels" if metric.takes == "anything" and not are_numbers else metric.takes
        takes_labels = takes in ("labels", "yes or no")
        if chances or takes == "chances":
            cells, self.gaps = self._rows_of(chances)
        elif are_free:
            cells = np.column_stack([frame.values(k) for k in self._columns])
            self.gaps = _are_absent(cells)
        elif are_numbers or not takes_labels:
            cells = frame.scores(self._columns)
            self.gaps = cells != cells if cells.dtype.kind == "f" else np.zeros((len(cells), 1), bool)
        else:
            cells = None
            self.gaps = np.column_stack([column_at(frame, k).missing() for k in self._columns])
        self.gaps = self.gaps | truth.missing()[:, None]
        self.is_whole = not self.gaps.any()
        for k in () if self.is_whole else np.flatnonzero(self.gaps.all(axis=0))[:1]:
            raise InputError(
                f"{frame.quoted([self._columns[k]])} has no row with both a prediction and a label. "
                "Leave it out with --exclude."
            )
        if cells is not None and (chances or are_free):
            own = frame.values(self._target) if truth.levels else truth.values
            self.truth, self.guesses = chances.truth if chances and takes == "chances" else own, cells
        else:
            self.truth, self.guesses = (
                self._labels(truth, cells) if takes_labels else self._numbers(truth, cells)
            )
        if metric.acts_as_loss and not (
            roles.lower_is_better or roles.told.lower_is_better is False or chances
        ):
            whole = ~self.gaps.any(axis=1)
            if metric.acts_as_loss(self.truth[whole], self.guesses[whole]):
                raise Question(
                    f"{metric.title} rises when the predictions are shuffled, as a loss does.", *DIRECTIONS
                )

    def _rows_of(self, chances: Chances | None) -> tuple[Array, Booleans]:
        """Each prediction as its row in the matrix of all the models' probabilities, and the gaps."""
        names, n = self._frame.names_at(self._columns), self._frame.height
        single = [name for name in names if not chances or name not in chances.models]
        if single or not chances:
            raise InputError(
                f"Here {self.metric.title} needs a probability for every label, in columns that sum to 1, and "
                f"{quoted(single[:1])} is a single column. Give all its probabilities, or leave it out with --exclude."
            )
        rows = np.arange(n)[:, None] + n * np.array(list(map(chances.models.index, names)))
        return rows, np.isnan(chances.matrix.sum(axis=1))[rows]

    def _labels(self, truth: Column, cells: Array | None) -> tuple[Array, Array]:
        """A missing cell gets some label, which `gaps` marks as void."""
        known = np.flatnonzero(~truth.missing())
        labels, (codes,) = shared_labels([truth.take(known)])
        if cells is not None and self.is_whole and self._frame.numeric[self._target] and len(labels) == 2:
            first, second = (self._frame.values(self._target)[(codes == code).argmax()] for code in (0, 1))
            guesses = cells == second
            if np.count_nonzero(guesses) + np.count_nonzero(cells == first) == cells.size:
                return self._as_taken(labels, codes, guesses.view(np.int8))
        columns = [truth, *(column_at(self._frame, k) for k in self._columns)]
        present = [np.flatnonzero(~column.missing()) for column in columns]
        labels, coded = shared_labels(
            [column.take(rows) for column, rows in zip(columns, present, strict=True)]
        )
        table = np.full((len(truth), len(columns)), coded[0][0], np.int32, order="F")
        for k, (rows, own) in enumerate(zip(present, coded, strict=True)):
            table[rows, k] = own
            if k:
                used, pair = np.unique(np.r_[coded[0], own], return_inverse=True)
                refuse_foreign_predictions(
                    [labels[code] for code in used], pair[: len(known)], pair[len(known) :], _FOR_SCORES
                )
        return self._as_taken(labels, table[:, 0], table[:, 1:])

    def _as_taken(self, labels: list[str], truth: Array, guesses: Array) -> tuple[Array, Array]:
        if self.metric.takes == "anything":
            return np.array(labels)[truth], np.array(labels)[guesses]
        if self.metric.takes == "labels":
            return truth, guesses
        is_yes, is_true = self._positives(labels, truth), np.bincount(truth, minlength=len(labels)) > 0
        # A crash or an abstention is no right "no". Among many labels, an unseen one may just be rare.
        is_void = ~is_true & (np.isin(np.char.lower(labels), list(ERRORS)) | (is_true.sum() == 2))
        if is_void.any():
            self.gaps, self.is_whole = self.gaps | is_void[guesses], False
            self.caveats.append(
                f"A prediction of {quoted(np.array(labels)[is_void].tolist())} counts as missing."
            )
        return is_yes.view(np.int8), (guesses == truth[is_yes.argmax()]).view(np.int8)

    def _positives(self, labels: list[str], truth: Array) -> Booleans:
        name, present = self._frame.quoted([self._target]), [labels[code] for code in np.unique(truth)]
        code = positive_code(present, self._positive)
        if code is None:
            raise InputError(
                f"{name} holds the labels {quoted(present)}, and {self.metric.title} needs to know the positive "
                "one. Name it with --positive (positive=), or choose a metric for several labels, such as f1_macro."
            )
        if len(present) > 2:
            self.caveats.append(
                f"Every label but {present[code]!r} counts as negative. To leave rows out, use --where."
            )
        if len(present) < 2:
            raise InputError(
                f"{name} holds only the label {present[0]!r}, and {self.metric.title} needs both kinds."
            )
        return np.asarray(truth == labels.index(present[code]))

    def _numbers(self, truth: Column, cells: Array | None) -> tuple[Array, Array]:
        assert cells is not None
        takes = self.metric.takes
        low, high = _LIMITS.get(takes, (-1e300, 1e300))
        if (strays := (cells < low) | (cells > high)).any():
            row, k = np.argwhere(strays)[0]
            raise InputError(
                f"The prediction in {self._frame.place(row, self._columns[k])} is {cells[row, k]:g}, and "
                f"{self.metric.title} needs one from {low:g} to {high:g}. Divide percentages by 100, "
                "or leave out that column with --exclude."
            )
        if takes == "anything":
            return self._frame.values(self._target) if truth.levels else truth.values, cells
        if takes == "numbers":
            values = self._frame.scores([self._target])[:, 0]
            return values.astype(np.float64), cells.astype(np.float64, copy=False)
        known = np.flatnonzero(~truth.missing())
        labels, (codes,) = shared_labels([truth.take(known)])
        is_yes = np.zeros(len(truth), bool)
        is_yes[known] = self._positives(labels, codes)
        return is_yes, cells if takes == "rankings" else cells.astype(np.float64, copy=False)

    def cells(self) -> ArrayBlocks:
        """Each prediction's score, if the metric is a mean; otherwise the predictions."""
        if self.metric.by_row is None:
            return ArrayBlocks(self.guesses)
        scores = self.metric.by_row(self.truth[:, None], self.guesses)
        return ArrayBlocks(scores if self.is_whole else np.where(self.gaps, np.nan, scores))

    def target(self, truth: Array | None = None) -> Judging:
        known = self.truth[~self.gaps.all(axis=1)] if truth is None else truth
        return Judging(self.metric, float(self.metric.trivial(known)) if self.metric.trivial else None, truth)

    def items(self, ids: Codes | None, whose: Codes | None) -> Items:
        """For a metric that is no mean."""
        roles, truth, guesses, gaps, rows = self._roles, self.truth, self.guesses, self.gaps, None
        names, caveats = roles.survey.names(self._columns), []
        if whose and ids:
            kept = replace(roles.told, exclude=roles.dropped).kept(names := whose.levels.tolist())
            guesses, gaps = (cells[:, kept] for cells in self._widened(ids, whose))
            names, rows, truth = [names[k] for k in kept], ids.first_rows, truth[ids.first_rows]
        has_gap = gaps.any(axis=1)
        if has_gap.any():
            rows = np.arange(len(truth)) if rows is None else rows
            if (is_empty := gaps.all(axis=0)).any():
                lacking = f"{names[is_empty.argmax()]!r} has no row with both a prediction and a label."
                raise InputError(" ".join([lacking, *self.caveats, "Run it again, or leave it out."]))
            if roles.told.missing != "drop":
                row, k = np.argwhere(gaps)[0]
                raise Question(
                    f"The prediction of {names[k]!r} or its label is missing at {self._frame.source.where(rows[row])}, "
                    f"and {self.metric.title} needs both. "
                    + " ".join([*self.caveats, "Fill in what is missing, or leave it out."]),
                    Reading(dropping(int(has_gap.sum()), len(truth)), {"missing": "drop"}),
                    Reading(
                        "A mean over rows, such as accuracy or brier, can also keep each candidate's own rows"
                    ),
                )
            caveats.append(missing.dropped_note(int(has_gap.sum()), len(truth), "row"))
            rows, truth, guesses = rows[~has_gap], truth[~has_gap], guesses[~has_gap]
        table = ScoreTable(
            rows=ArrayBlocks(guesses),
            names=tuple(names),
            caveats=tuple(caveats),
            has_uneven_gaps=bool(has_gap.any()) and (len(names) == 1 or not gaps[has_gap].all()),
            target=self.target(truth),
        )
        if self._chances:
            matrix, codes = self._chances.matrix, self._chances.truth
            return Items(
                table, rows, outcome=lambda: matrix[guesses, codes[guesses % len(codes)]].mean(axis=1)
            )
        return Items(table, rows, outcome=lambda: _misses(truth, guesses))

    def _widened(self, ids: Codes, whose: Codes) -> tuple[Array, Booleans]:
        """The predictions of a long table and their gaps, with a column for each candidate."""
        if not are_unique([ids, whose], len(ids)):
            raise InputError(
                "In a long table of predictions, each id needs one row for each candidate. Check --id."
            )
        shape = ids.count, whose.count
        guesses, gaps = np.zeros(shape, self.guesses.dtype), np.ones(shape, bool)
        guesses[ids.codes, whose.codes], gaps[ids.codes, whose.codes] = self.guesses[:, 0], self.gaps[:, 0]
        return guesses, gaps

    def grouped(self, table: ScoreTable) -> ScoreTable:
        """Predictions that share an id cannot be averaged, so they are a group."""
        if table.examples is None or table.examples.are_unique or table.grouping:
            return table
        return replace(
            table, grouping=Grouping(self._roles.survey.labels[self._roles.ids[0]], table.examples)
        )


def _are_absent(cells: Array) -> Booleans:
    """Even an empty sentence is a prediction."""
    are_absent = [cell is None or (isinstance(cell, float) and cell != cell) for cell in cells.flat]
    return np.reshape(are_absent, cells.shape)


def _misses(truth: Array, guesses: Array) -> Floats:
    """How badly each row is predicted, by which to tell whether rows cluster."""
    some = guesses[:, :: 1 + guesses.shape[1] // 16]
    if some.dtype.kind != "f" or truth.dtype.kind not in "biuf":
        return np.asarray((some != truth[:, None]).mean(axis=1))
    return np.asarray(np.abs(some - truth[:, None]).mean(axis=1))
