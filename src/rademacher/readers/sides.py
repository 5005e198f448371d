"""The sides of a gate as one open table. The files are read once, whatever is asked of them."""

import os
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from functools import cache, partial
from operator import call
from pathlib import Path
from typing import Any, cast

from rademacher.data.adapters import as_frame
from rademacher.data.frame import Frame
from rademacher.data.grouping import names_a_column
from rademacher.data.options import several
from rademacher.data.score_table import ScoreTable
from rademacher.errors import InputError
from rademacher.layout.layout import Layout
from rademacher.layout.naming import names_an_id
from rademacher.readers.files import listed_sources
from rademacher.readers.scores import open_scores
from rademacher.readers.sources import (
    FOR_TABLES,
    holds_a_log,
    read_frames,
    split_options,
    table_files,
    titles_of,
)
from rademacher.readers.tables.options import FileOptions
from rademacher.tables.exports import run_export
from rademacher.tables.frames import Frames
from rademacher.tables.joined import StackedFrame
from rademacher.tables.sources import OpenTable, opened

ROLES = ("baseline", "challenger")  # the names of the two candidates, where each side has its own source
Tables = Callable[[str], list[OpenTable]]  # those that a measure could mean, the likeliest first


def is_path(source: Any) -> bool:
    return isinstance(source, str | os.PathLike)


def open_one(source: Any, options: Mapping[str, Any]) -> Tables:
    """A table or logs that hold both sides. `options` are those of `read_scores`."""
    paths = source if isinstance(source, list | tuple) and all(map(is_path, source)) else [source]
    if not all(map(is_path, paths)):
        told = Layout.told(**options)
        return partial(_meanings, opened(source, told.without("y positive score_column")), told)
    if any(map(holds_a_log, listed_sources(paths))):
        from rademacher.readers.logs import read_logs

        return _of_logs(partial(read_logs, listed_sources(paths)), *split_options(options))
    build, told = open_scores(paths, **options).origin
    return partial(_meanings, OpenTable(build, told.without("y positive score_column")), told)


def open_two(sources: Sequence[Any], options: Mapping[str, Any]) -> Tables:
    told, for_logs, how = split_options(options)
    told.refuse("candidate_column candidates transpose", "two sides that each have their own source")
    paths = [listed_sources([source]) if is_path(source) else [] for source in sources]
    if any(holds_a_log(path) for own in paths for path in own):
        from rademacher.readers.logs import read_sides

        return _of_logs(partial(read_sides, dict(zip(ROLES, paths, strict=True))), told, for_logs, how)
    if given := [name for name, value in for_logs.items() if value is not None]:
        raise InputError(f"--{given[0]} applies to evaluation logs, and these sides are tables.")
    how.text_names = (*told.id_column, *filter(names_a_column, several(told.groups)[:8]))
    frames = [_frame(source, own, how, told) for source, own in zip(sources, paths, strict=True)]
    if told.y is None and all(
        own and run_export(frame.names) for frame, own in zip(frames, paths, strict=True)
    ):
        from rademacher.readers.logs.run_tables import runs_table

        return lambda measure: [OpenTable(partial(runs_table, ROLES, frames), replace(told, metric=measure))]
    stack = StackedFrame(frames, ROLES, told.date_order)
    sided = replace(told.without("y positive score_column"), candidate_column=(stack.names[-1],))
    return partial(_meanings, OpenTable(Frames([stack]), sided), told)


def _of_logs(read: Callable[..., Any], told: Layout, wanted: Mapping[str, Any], how: FileOptions) -> Tables:
    how.refuse(FOR_TABLES, "evaluation logs")
    once = cache(call)
    return lambda measure: [OpenTable(read(metric=measure, once=once, **wanted).table, told)]


def _frame(source: Any, paths: list[Any], how: FileOptions, told: Layout) -> Frame:
    if paths:
        files = table_files(paths)[0]
        frames = read_frames(files, how)
    elif isinstance(source, ScoreTable | OpenTable):
        raise InputError(
            "Give each side as a path or a data frame, or give two names and read_scores' table as table=."
        )
    else:
        frames = [as_frame(source) or cast(Frame, as_frame({"score": source}))]
    for frame in frames:
        frame.refuse_if_empty()
    if not frames[1:]:
        return frames[0]
    parts = StackedFrame(frames, [""] * len(frames), told.date_order)
    ids = [k for k, name in enumerate(parts.names) if name in told.id_column or names_an_id(name)]
    # If ids recur, the files may be tasks, samples or runs. Their names are then kept, to be asked about.
    return (
        parts
        if ids and parts.key(ids[:1]).are_unique
        else StackedFrame(frames, titles_of(files), told.date_order)
    )


def _meanings(table: OpenTable, told: Layout, measure: str) -> list[OpenTable]:
    """A metric of predictions, a column, a value in a column of metrics, or the scores of a wide table."""
    readings: list[dict[str, Any]] = [{"score_column": measure}, {"metric": measure}]
    if told.y is not None:
        from rademacher.metrics import table_metric  # slow to import

        if metric := table_metric(measure):
            positive = None if metric.takes in ("labels", "numbers") else told.positive
            readings = [
                {"y": told.y, "metric": measure, "positive": positive, "score_column": told.score_column}
            ]
    elif told.score_column is not None:
        raise InputError(
            "The rules name the scores. --score-column (score_column=) is for predictions, with --target."
        )
    else:
        readings += [{}] if measure == "score" else []
        readings = [each | {"positive": told.positive} for each in readings]
    return [opened(table, Layout.told(**each)) for each in readings]


def names_of(sources: Sequence[Any]) -> Sequence[str]:
    """The shortest names that tell two paths apart."""
    if all(map(is_path, sources)):
        for name in (lambda path: Path(path).absolute().name.partition(".")[0], os.fspath):
            if len({*map(name, sources)} - {"", "-"}) == 2:
                return list(map(name, sources))
    return ROLES
