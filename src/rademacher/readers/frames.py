"""Any tabular file as a typed data frame, for the commands that take features, labels or losses."""

from collections import Counter
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import polars as pl

from rademacher.errors import InputError
from rademacher.inputs.tabular import cells
from rademacher.inputs.tabular.columns import Columns
from rademacher.inputs.tabular.labels import Labels
from rademacher.inputs.tabular.names import Hint, hint, position_of, positions_of, quoted
from rademacher.inputs.tabular.polars_columns import PolarsColumns
from rademacher.inputs.tabular.tabulate import refuse_if_empty
from rademacher.readers.tables.files import open_file
from rademacher.readers.tables.formats import read_columns
from rademacher.readers.tables.options import Reading

MAX_FRAME_CELLS = 500_000_000
_MOST_TYPOS = 0.1  # the share of cells; a column with more words than this is text
_LEAST_NUMBERS = 8  # distinct ones; a column with fewer may be categories such as 0, 1, 2 and 3+


def read_frame(source: Any, **reading: Any) -> pl.DataFrame:
    """Read a path, an open file or "-". Each column is Boolean, Int64, Float64 or text; missing cells are null.

    `reading` takes sheet, delimiter, decimal, encoding and header_row.
    """
    columns = read_columns(open_file(source), Reading(**reading))
    refuse_if_empty(columns)
    if columns.height * len(columns.names) > MAX_FRAME_CELLS:
        raise InputError(
            f"{columns.source.file} has {columns.height:,} rows and {len(columns.names):,} columns, and the limit "
            f"for this command is {MAX_FRAME_CELLS:,} cells. Use a random sample of the rows."
        )
    names = [f"Unnamed: {k}" if name == "" else str(name) for k, name in enumerate(columns.names)]
    if twice := [name for name, count in Counter(names).items() if count > 1]:
        raise InputError(f"Several columns of {columns.source.file} are named {quoted(twice)}. Rename them.")
    columns = columns.whole()
    return pl.DataFrame([_typed(columns, k).alias(name) for k, name in enumerate(names)])


def pick_column(frame: pl.DataFrame, name: str, option: str) -> pl.Series:
    """The column that `option` names, allowing for letter case and spaces."""
    return frame.to_series(position_of(name, frame.columns, option))


def split_features(
    frame: pl.DataFrame,
    targets: Mapping[str, str],
    *,
    id_column: str | None = None,
    features: Sequence[str] | None = None,
) -> tuple[pl.DataFrame, list[pl.Series], dict[str, str]]:
    """The features, the column for each of `targets` (option: name), and why each other column is left out."""
    picked = [pick_column(frame, name, option) for option, name in targets.items()]
    taken = {series.name for series in picked}
    ignored = {} if id_column is None else {pick_column(frame, id_column, "--id").name: "the id"}
    if features:
        chosen = [frame.columns[k] for k in positions_of(features, frame.columns, "--features", "column")]
        if clash := taken.intersection(chosen):
            raise InputError(f"{quoted(sorted(clash))} cannot be both a feature and what is predicted.")
    else:
        reasons = ((series.name, _why_no_feature(series)) for series in frame if series.name not in taken)
        ignored = {name: why for name, why in reasons if why} | ignored
        chosen = [name for name in frame.columns if name not in taken and name not in ignored]
    if not chosen:
        raise InputError(f"No column is left as a feature; the columns are {quoted(frame.columns, 12)}.")
    return frame[chosen], picked, ignored


def _why_no_feature(series: pl.Series) -> str | None:
    suggests = hint(series.name)
    if series.null_count() == len(series):
        return "empty"
    if suggests & Hint.ID or (suggests & Hint.UNNAMED and not series.dtype.is_float()):
        return "an id"
    may_be_id = series.dtype == pl.String or (
        series.dtype.is_integer() and suggests & (Hint.ROW_NUMBER | Hint.ID_SUFFIX)
    )
    return "an id" if may_be_id and series.n_unique() == len(series) > 2 else None


def _typed(columns: Columns, position: int) -> pl.Series:
    if isinstance(columns, PolarsColumns):
        series = columns.frame.to_series(position)
        if columns.numeric[position]:
            return _widened(series)
        if series.dtype.is_temporal():
            return series
        if series.dtype == pl.String and _is_wordy(series.head(200).unique().to_list(), columns.decimal):
            return series.str.strip_chars().replace("", None)
    elif (values := columns.values(position)).dtype.kind in "biufM":
        return _widened(pl.Series(values))
    labels = columns.labels(position)
    return _typed_levels(columns, position, labels).gather(labels.codes)


def _widened(series: pl.Series) -> pl.Series:
    if series.dtype.is_float() or series.dtype.is_decimal():
        series = series if series.dtype == pl.Float64 else series.cast(pl.Float64)
        return series.fill_nan(None) if np.isnan(float(series.sum())) else series
    return series.cast(pl.Int64) if series.dtype.is_integer() and series.dtype != pl.UInt64 else series


def _typed_levels(columns: Columns, position: int, labels: Labels) -> pl.Series:
    """The distinct values of a column whose cells are text, or of mixed kinds."""
    levels = labels.levels.tolist()
    if not _is_wordy(levels[:200], columns.decimal) and not any(map(_is_code, levels)):
        words = [str(level).lower() for level in levels]
        if any(word in cells.TRUTHS for word in words) and all(
            w in cells.TRUTHS or w in cells.BLANKS for w in words
        ):
            return pl.Series([None if word in cells.BLANKS else bool(cells.TRUTHS[word]) for word in words])
        numbers = [cells.number(level, columns.decimal) for level in levels]
        if None not in numbers and (values := _numbers(numbers)) is not None:
            return values
        _refuse_typos(columns, position, labels, numbers)
    return pl.Series([None if cells.is_blank(level) else _text(level) for level in levels], dtype=pl.String)


def _is_wordy(levels: list[Any], decimal: str | None) -> bool:
    return sum(cells.number(level, decimal) is None for level in levels) > 100


def _text(level: Any) -> str:
    """JSON can hold half an emoji, which polars cannot."""
    return str(level).encode(errors="replace").decode()


def _is_code(level: Any) -> bool:
    """Digits that a number would not keep, as in 007 or an id of twenty digits."""
    if isinstance(level, str):
        return level.isdigit() and (len(level) > 15 or (len(level) > 1 and level[0] == "0"))
    return isinstance(level, int) and abs(level) > 2**53


def _numbers(numbers: list[float | None]) -> pl.Series | None:
    values = np.array(numbers, dtype=float)
    present = values[~np.isnan(values)]
    if not len(present):
        return None
    series = pl.Series(values, nan_to_null=True)
    return (
        series.cast(pl.Int64)
        if np.abs(present).max() < 2**53 and (present == np.floor(present)).all()
        else series
    )


def _refuse_typos(columns: Columns, position: int, labels: Labels, numbers: list[float | None]) -> None:
    """One stray word would otherwise turn a measurement into hundreds of categories."""
    bad = [k for k, value in enumerate(numbers) if value is None]
    if not bad or hint(columns.names[position]) & (Hint.ID | Hint.ID_SUFFIX | Hint.ITEM | Hint.GROUP):
        return
    n_bad = np.bincount(labels.codes)[bad].sum()
    is_rare = n_bad <= max(1, _MOST_TYPOS * columns.height) and len(numbers) - len(bad) >= _LEAST_NUMBERS
    if is_rare or all(cells.is_number_with_some_mark(labels.levels[k]) for k in bad):
        raise columns.not_a_number(int(labels.first_rows()[bad[0]]), position, labels.levels[bad[0]])
