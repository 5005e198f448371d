"""Files of scores: tables, folders of tables, and evaluation logs."""

import os
from collections.abc import Sequence
from dataclasses import replace
from glob import glob
from pathlib import Path
from typing import Any

from rademacher.errors import InputError
from rademacher.inputs.options import thread_count
from rademacher.inputs.scores import Names, table_of
from rademacher.inputs.table import ScoreTable
from rademacher.inputs.tabular.adapters import transposed
from rademacher.inputs.tabular.choices import Choices, checked_choices
from rademacher.inputs.tabular.columns import ArrayColumns, Columns, Source
from rademacher.inputs.tabular.tabulate import refuse_if_empty, tabulate
from rademacher.readers.tables.files import File, open_file
from rademacher.readers.tables.folders import are_parts, tables_in
from rademacher.readers.tables.formats import JSON_SUFFIXES, NUMPY, read_array, read_columns
from rademacher.readers.tables.options import Reading
from rademacher.readers.tables.several import as_records, join_files


def read_scores(
    source: Any,
    *more_sources: Any,
    id_column: Names = None,
    candidates: Names = None,
    exclude: Names = None,
    groups: Any = None,
    candidate_column: Names = None,
    score_column: str | None = None,
    missing: str = "refuse",
    score_range: Sequence[float] | None = None,
    lower_is_better: bool | None = None,
    transpose: bool = False,
    date_order: str | None = None,
    metric: str | None = None,
    filter: str | None = None,
    scorer: str | None = None,
    task: str | None = None,
    instances: Any = None,
    n_jobs: int | None = None,
    **reading: Any,
) -> ScoreTable:
    """Read each example's score for each candidate, ready for `compare` and `complexity`.

    Large CSV, Parquet and .npy files are streamed, so they must stay in place while the table is used.

    Args:
        source, more_sources: Paths of tables, logs or folders, a list of them, an open file, or "-".
        id_column: The column, or columns, that name the example. Rows that share an id are averaged.
        candidates, exclude: The candidates to keep or to leave out, as names or patterns.
        groups: The column whose rows are related, or one label a row.
        candidate_column, score_column: In a long table, who was scored and the score.
        missing: "refuse" leaves missing cells for `compare` to refuse; "drop" or "worst" settles them.
        score_range, lower_is_better: What the scores mean; "worst" needs both.
        transpose: The rows are candidates and the columns are examples.
        date_order: "dmy" or "mdy", where dates such as 01/02/2024 leave it open.
        metric, filter, scorer, task, instances: Which scores of an evaluation log to read.
        reading: sheet, delimiter, decimal, encoding and header_row, where they cannot be detected.
    """
    choices = checked_choices(
        id_column=id_column,
        candidates=candidates,
        exclude=exclude,
        groups=groups,
        candidate_column=candidate_column,
        score_column=score_column,
        metric=metric,
        missing=missing,
        score_range=score_range,
        lower_is_better=lower_is_better,
        date_order=date_order,
    )
    how, threads = Reading(**reading), thread_count(n_jobs)
    sources = _listed([*(source if isinstance(source, list | tuple) else [source]), *more_sources])
    for_logs = {"filter": filter, "scorer": scorer, "task": task, "instances": instances}
    if any(map(_is_log, sources)):
        return tabulate(*_from_logs(sources, choices, for_logs), threads)
    for name in (name for name, value in for_logs.items() if value is not None):
        raise InputError(f"--{name} applies to evaluation logs, and {sources[0]} is not one.")
    files = [open_file(path) for each in sources for path in tables_in(each)]
    if len(files) == 1 and files[0].read(0, len(NUMPY)) == NUMPY:
        array = read_array(files[0])
        return table_of(array.T if transpose else array, choices, threads)
    return tabulate(*_from_tables(files, how, choices, transpose), threads)


def _listed(sources: list[Any]) -> list[Any]:
    """Each source once. Patterns are expanded here for Python, and for shells that leave them."""
    found: dict[Any, Any] = {}
    for source in sources:
        if not isinstance(source, str | os.PathLike):
            found[id(source)] = source
            continue
        matches = [] if os.path.lexists(source) else sorted(glob(os.path.expanduser(source), recursive=True))
        for path in matches or [os.fspath(source)]:
            found.setdefault(os.path.realpath(path), path)
    if not found:
        raise InputError("No file was given.")
    return list(found.values())


def _is_log(source: Any) -> bool:
    if not isinstance(source, str | os.PathLike):
        return False
    path = Path(source)
    if not (path.is_dir() or (path.is_file() and path.suffix.lower() in (*JSON_SUFFIXES, ".eval"))):
        return False
    from rademacher.readers.logs import is_log

    return is_log(source)


def _from_logs(paths: list[Any], choices: Choices, for_logs: dict[str, Any]) -> tuple[Columns, Choices]:
    from rademacher.readers.logs import read_logs

    log = read_logs(paths, metric=choices.metric, **for_logs)
    source = Source(file="the logs", unit="record", notes=log.notes, is_assembled=True)
    columns = ArrayColumns(list(log.columns), list(log.columns.values()), source)
    stated = Choices(score_range=log.score_range, lower_is_better=log.lower_is_better)
    return columns, as_records(replace(choices, metric=None).over(stated))


def _from_tables(
    files: list[File], how: Reading, choices: Choices, transpose: bool
) -> tuple[Columns, Choices]:
    if are_parts(files):
        from rademacher.readers.tables.parquet import read_parquet

        tables = [read_parquet(files)]
    else:
        text_names = (*choices.id_column, *choices.candidate_column, choices.group_column)
        tables = [read_columns(file, how, text_names) for file in files]
    if transpose:
        for table in tables:
            refuse_if_empty(table)
            if table.is_streamed:
                raise InputError(
                    f"{table.source.file} is too large to transpose. Save it with a row for each example."
                )
        tables = [transposed(table) for table in tables]
    return (tables[0], choices) if len(tables) == 1 else join_files(files, tables, choices)
