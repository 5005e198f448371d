"""What every tool's logs are read into. Plain Python, since polars hangs in a forked process."""

import hashlib
import math
import re
from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from rademacher.arrays import Array
from rademacher.data.asking import Doubt, Reading
from rademacher.data.names import Hint, hint, word_in, words
from rademacher.data.options import Range
from rademacher.data.score_table import ScoreTable
from rademacher.errors import InputError
from rademacher.readers.logs.selection import Wanted
from rademacher.tables.choices import LayoutChoices
from rademacher.tables.guess.measure import names_a_loss
from rademacher.tables.records import Records
from rademacher.wording import inert

_LONGEST_ATTRIBUTE = 200
_MOST_ATTRIBUTES = 50
_LONGEST_ID = 80
_FAULTS = re.compile(
    r"\b(noise sensitivity|harmful(ness)?|malicious(ness)?|bias(ed)?|nsfw|nudity|watermark|blacked out|leakage|lpips"
    r"|copyright|bits per byte|distance|value difference|common prefix length|mer)\b"
)


@dataclass(frozen=True, kw_only=True, eq=False)
class LogScores:
    """A score is NaN if it errored or is unscored. The direction and range are None unless the tool says."""

    records: Records
    excused: Records | None = None  # with failed repeats treated as by the tool, unless --missing says how
    lower_is_better: bool | None = None
    score_range: Range | None = None
    direction_doubt: str | None = None  # asked, unless the user gives the direction

    def table(self, choices: LayoutChoices, n_jobs: int) -> ScoreTable:
        choices.refuse(
            "id_column candidate_column score_column include y positive n human attempts where date_order",
            "evaluation logs",
        )
        lower = (
            names_a_loss(self.records.context.measure) or None
            if self.lower_is_better is None
            else self.lower_is_better
        )
        records = self.excused if self.excused and choices.missing is None else self.records
        if self.direction_doubt and choices.lower_is_better is None:
            readings = [
                Reading("If higher is better", {"lower_is_better": False}),
                Reading("If lower is better", {"lower_is_better": True}),
            ]
            doubts = [Doubt(self.direction_doubt, readings, grave=True)]
            records, lower = replace(records, context=replace(records.context, doubts=doubts)), None
        by = "task" if records.context.average == "macro" and choices.group_column is None else None
        table = records.table(
            choices.over(LayoutChoices(score_range=self.score_range, lower_is_better=lower, by=by)), n_jobs
        )
        return replace(table, has_uneven_gaps=True) if records is self.excused else table

    def noting(self, note: str) -> "LogScores":
        def noted(records: Records) -> Records:
            return replace(records, context=replace(records.context, notes=(*records.context.notes, note)))

        return replace(self, records=noted(self.records), excused=self.excused and noted(self.excused))


@dataclass(frozen=True, kw_only=True)
class Tool:
    name: str
    options: tuple[str, ...]  # the fields of `Wanted` that apply
    recognises: Callable[[Path, str], bool]  # from a file's path and its opening text
    read: Callable[[list[Path], Wanted], LogScores]


@dataclass(frozen=True, kw_only=True, eq=False)
class TaskRows:
    """One run's rows on one task. A row's content is digests of what it asks, if the log says."""

    task: str = ""
    ids: Sequence[str] | Array
    scores: Sequence[float | None] | Array
    contents: Sequence[tuple[Hashable, ...] | None] = ()
    questions: Mapping[str, Hashable] = field(
        default_factory=dict
    )  # by id, where another task words it otherwise
    attributes: Mapping[str, Sequence[str | None]] = field(default_factory=dict)


@dataclass(frozen=True, kw_only=True, eq=False)
class LoggedRun:
    """One model's scores from one invocation of a tool."""

    model: str
    origin: str  # a path that no other run has
    tasks: Sequence[TaskRows]
    started: str = ""
    is_partial: bool = False  # the logs hold other tasks than those of this run
    settings: Mapping[str, Any] = field(default_factory=dict)  # of the model: runs that differ never merge
    details: Mapping[str, Any] = field(default_factory=dict)  # of the task: only for telling names apart


def text_of(value: Any) -> str:
    text = str(value)
    return text if text.isprintable() else inert(text)


def id_text(value: Any) -> str:
    return str(int(value)) if isinstance(value, float) and value.is_integer() else text_of(value)


def short_id(text: str) -> str:
    if len(text) <= _LONGEST_ID:
        return text
    return f"{text[: _LONGEST_ID // 2]}... {hashlib.sha256(text.encode()).hexdigest()[:16]}"


def is_loss(metric: str) -> bool:
    """By its name, for tools that do not say. The accuracy of finding errors is no loss."""
    name = _FAULTS.sub("loss", " ".join(words(metric)))
    return names_a_loss(name) and not hint(word_in(name, Hint.LOSS | Hint.GAIN)) & Hint.GAIN


def judged(measure: str, is_judged: bool, *, is_partly: bool = False) -> str:
    """A bound on a judge's score says nothing of what people would give."""
    return f"{measure}, {'partly ' * is_partly}as a model judged it" if is_judged else measure


def attributes_of(records: Sequence[Mapping[str, Any]]) -> dict[str, list[str | None]]:
    """The short scalar fields of each row's metadata, as columns that --group can name."""
    names = [
        name for name in dict.fromkeys(name for record in records for name in record) if name.isprintable()
    ]
    columns = {
        name: [_attribute(record.get(name)) for record in records] for name in names[:_MOST_ATTRIBUTES]
    }
    return {name: values for name, values in columns.items() if any(values) and name != "task"}


def _attribute(value: Any) -> str | None:
    is_short = len(value) <= _LONGEST_ATTRIBUTE if isinstance(value, str) else isinstance(value, int | float)
    return text_of(value) if is_short else None


def mean_of(scores: Iterable[float | None]) -> float:
    known = [score for score in scores if score is not None and score == score]
    return sum(known) / len(known) if known else math.nan


def agree(theirs: Any, ours: float) -> bool:
    return isinstance(theirs, int | float) and math.isclose(theirs, ours, rel_tol=1e-6, abs_tol=1e-9)


def check_headline(
    place: object, metric: str, *, figure: Any, ours: float, count: Any, our_count: int
) -> None:
    """The rows must give the tool's own figure and count. None stands for one that the log does not state."""
    if isinstance(count, int | float) and count != our_count:
        raise InputError(
            f"{place} reports {count:,.0f} examples, and its rows hold {our_count:,}"
            + (f" ({metric}: {figure:.6g} against {ours:.6g})" if isinstance(figure, int | float) else "")
            + ". It may have been cut short or edited; use the original, or run it again."
        )
    if isinstance(figure, int | float) and figure == figure and not agree(figure, ours):
        raise not_a_mean(
            metric, f"{place} reports {figure:.6g}, and its {our_count:,} rows average {ours:.6g}"
        )


def not_a_mean(metric: str, reason: str) -> InputError:
    return InputError(
        f"{metric!r} is not a mean over rows: {reason}. The bounds hold only for a mean of one score a row, "
        "so choose a metric such as accuracy."
    )
