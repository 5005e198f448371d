"""Files of scores: tables, folders of tables, and evaluation logs."""

import os
from collections.abc import Sequence
from dataclasses import fields, replace
from functools import partial
from typing import Any, cast

from rademacher.data.asking import Question
from rademacher.data.grouping import names_a_column
from rademacher.data.options import Names, several, thread_count
from rademacher.data.score_table import ScoreTable
from rademacher.errors import InputError
from rademacher.layout.layout import Layout
from rademacher.readers.files import listed_sources, plain_name, plain_suffix
from rademacher.readers.sources import (
    FOR_TABLES,
    holds_a_log,
    read_frames,
    split_options,
    table_files,
    titles_of,
)
from rademacher.readers.tables.formats import NUMPY, SUFFIXES, read_array
from rademacher.tables.exports import run_export
from rademacher.tables.frames import Frames
from rademacher.tables.sources import OpenTable, opened, remembered


def read_scores(
    source: Any,
    *more_sources: Any,
    id_column: Names = None,
    candidates: Names = None,
    include: Names = None,
    exclude: Names = None,
    y: str | None = None,
    positive: Any = None,
    sample_weight: Any = None,
    where: str | Sequence[str] | None = None,
    groups: Any = None,
    category: Names = None,
    fold: str | None = None,
    runs: str | None = None,
    candidate_column: Names = None,
    score_column: str | None = None,
    by: Any = None,
    n: Any = None,
    human: Any = None,
    pass_at: int | None = None,
    attempts: int | str | None = None,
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
    r"""Read each example's score for each candidate from files, ready for `compare` and `complexity`.

    Large CSV, JSON Lines, Parquet and .npy files are streamed, so they must stay in place while the table is used.
    A column's role is read from the table where that is plain. The options tell it where it is not.

    Args:
        source: The path of a table, an evaluation log or a folder. Or a list of paths, an open file, or "-" for
            standard input.
        *more_sources: Further paths. Their rows are matched by id, or by position if they have no ids.
        id_column: The column, or columns, that name the example. Rows that share an id are averaged.
        candidates: The candidates to keep, as names or as patterns such as "gpt*".
        include: Columns that are candidates too, whatever they look like.
        exclude: The columns, or the candidates of a long table, to leave out, as names or patterns.
        y: The column of true values. The candidates are then predictions, which `metric` judges.
        positive: The positive label of `y`, if it is not 1, True or "yes". Beside `score_column`, it is the word
            that means a pass.
        sample_weight: The column that says how much each row counts, or a weight for each row.
        where: The rows to use, such as "split=test". The default is all of them.
        groups: Which rows are related, as a column's name or a label for each row. By default a column such as
            patient_id gives the groups. False says that all rows are independent.
        category: A column, or several, whose values will be the same in new rows, such as a topic.
        fold: The column of cross-validation folds. They share training rows, so no bound is proved.
        runs: The column of separately trained runs of each method, such as seeds.
        candidate_column: The column, or columns, that say who was scored, in a table with a row for each score.
        score_column: The column that holds the score in such a table.
        by: The column of tasks, or a label for each row. Each task then gets its own ranking.
        n: For a table of averages with a row for each candidate, the number of examples behind each, or its column.
        human: The columns of people's scores on a random part of the rows, if the other scores are a model judge's.
        pass_at: The k of pass@k, which is the chance that one of k attempts succeeds.
        attempts: If the cells count successes, the number of attempts or its column.
        missing: What to do with a missing score. "drop" leaves its row out, "worst" counts it as the worst score,
            and "keep" scores each candidate on its own rows. The default, "refuse", leaves it for `compare` to ask
            about.
        score_range: The lowest and highest score possible.
        lower_is_better: Whether the scores are losses. By default their name or their values must show it.
        transpose: Whether the rows are candidates and the columns are examples. The default is False.
        date_order: "dmy" or "mdy", where dates such as 01/02/2024 leave it open.
        metric: With `y`, the metric that judges the predictions, which is accuracy by default. Otherwise, the
            metric to read from a log, or from a table with a column named `metric`.
        filter: Which filter of an lm-evaluation-harness log to read.
        scorer: Which scorer of an Inspect log to read.
        task: Which tasks of a log to read, by name or pattern.
        instances: For SWE-bench reports, the number of instances, or a file of their ids.
        n_jobs: The number of cores to use, which never changes the result. The default is all of them.
        **reading: `sheet`, `delimiter`, `decimal`, `encoding` and `header_row`. Each is detected unless you give
            it.

    Returns:
        A `ScoreTable`. If the meaning of the table is still open, `compare` can settle it with these same options.
        Any other use of such a table raises the `Question`.

    Raises:
        InputError: If a file is missing, unreadable or too large, or if an option does not fit it.

    Examples:
        >>> import io, rademacher
        >>> table = rademacher.read_scores(io.BytesIO(b"id,old,new\nq1,0,1\nq2,1,1\nq3,0,0\n"))
        >>> table.names, table.shape
        (('old', 'new'), (3, 2))
    """
    given = locals()
    told = {field.name: given.get(field.name) for field in fields(Layout)}
    sources = [*(source if isinstance(source, list | tuple) else [source]), *more_sources]
    table = open_scores(
        sources, **told, filter=filter, scorer=scorer, task=task, instances=instances, **reading
    )
    try:
        return remembered(*table.origin, thread_count(n_jobs))
    except Question:
        return cast(ScoreTable, table)


def open_scores(sources: Sequence[Any], **options: Any) -> OpenTable:
    """Read the files, and leave their meaning to the call that uses them. `options` are those of `read_scores`."""
    told, for_logs, how = split_options(options)
    sources = listed_sources(sources)
    if (
        sources
        and isinstance(told.y, str)
        and plain_suffix(told.y) in (*SUFFIXES, ".npy")
        and os.path.isfile(told.y)
    ):
        sources = listed_sources([told.y, *sources])  # the labels have a file of their own
    if not sources:
        raise InputError("No file was given.")
    if any(map(holds_a_log, sources)):
        from rademacher.readers.logs import read_logs

        how.refuse(FOR_TABLES, "evaluation logs")
        return OpenTable(read_logs(sources, metric=told.metric, **for_logs).table, told.without("metric"))
    if given := [name for name, value in for_logs.items() if value is not None]:
        raise InputError(f"--{given[0]} applies to evaluation logs, and {sources[0]} is not one.")
    files, notes = table_files(sources)
    if len(files) == 1 and files[0].read(0, len(NUMPY)) == NUMPY:
        how.refuse(FOR_TABLES, "a NumPy file")
        return opened(read_array(files[0]), told)
    how.text_names = (
        *told.id_column,
        *told.candidate_column,
        *filter(names_a_column, several(told.groups)[:8]),
    )
    frames = read_frames(files, how)
    frames[0].source = replace(frames[0].source, notes=(*frames[0].source.notes, *notes))
    titles = titles_of(files) if len(frames) > 1 else [plain_name(files[0].name).stem]
    if (
        told.y is None
        and not (len(frames) == 1 and told.candidates)
        and any(run_export(f.names) for f in frames)
    ):
        from rademacher.readers.logs.run_tables import runs_table

        return OpenTable(partial(runs_table, titles, frames), told)
    return OpenTable(Frames(frames, titles), told)
