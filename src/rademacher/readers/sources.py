"""What the given paths stand for: logs, or the files of tables, with their frames and titles."""

import os
import re
from collections.abc import Mapping, Sequence
from dataclasses import fields, replace
from itertools import count
from pathlib import Path
from typing import Any

from rademacher.data.frame import Frame
from rademacher.errors import InputError
from rademacher.layout.layout import Layout
from rademacher.readers.files import File, files_in, open_file, plain_name, plain_suffix
from rademacher.readers.json_files import LOG_SUFFIXES
from rademacher.readers.tables.formats import SUFFIXES, is_parquet, read_table
from rademacher.readers.tables.json_tables import is_sidecar
from rademacher.readers.tables.options import FileOptions
from rademacher.wording import listed

_FOR_LOGS = ("filter", "scorer", "task", "instances")
FOR_TABLES = "sheet delimiter decimal encoding header_row"
_PART = re.compile(r"(?i)(part|chunk|shard|data)[-_.]?\d+.*|.*-\d+-of-\d+.*|\d{5,}\..*")


def split_options(options: Mapping[str, Any]) -> tuple[Layout, dict[str, Any], FileOptions]:
    """Those of `read_scores`: what the table means, what to take from logs, and how files are written."""
    left = dict(options)
    told = Layout.told(**{field.name: left.pop(field.name, None) for field in fields(Layout)})
    return told, {name: left.pop(name, None) for name in _FOR_LOGS}, FileOptions(**left)


def holds_a_log(source: Any) -> bool:
    is_path = isinstance(source, str | os.PathLike)
    if not (is_path and (os.path.isdir(source) or plain_suffix(source) in LOG_SUFFIXES)):
        return False
    from rademacher.readers.logs import is_log

    return is_log(source)


def table_files(sources: list[Any]) -> tuple[list[File], list[str]]:
    """A folder stands for the tables nearest its top, without the settings and summaries saved beside them."""
    files: list[File] = []
    skipped: list[File] = []
    for source in sources:
        if not isinstance(source, str | os.PathLike) or str(source) == "-" or not os.path.isdir(source):
            files.append(open_file(source))
            continue
        paths = sorted(files_in(source, SUFFIXES), key=_natural_order)
        found: list[File] = []
        for depth in sorted({len(path.parts) for path in paths}):
            for file in (open_file(path) for path in paths if len(path.parts) == depth):
                (skipped if is_sidecar(file) else found).append(file)
            if found:
                break
        if not found:
            raise InputError(
                f"The folder {source} holds no table ({', '.join(SUFFIXES)}) and no evaluation log."
            )
        files += found
    note = f"Skipped files that are no tables: {listed([file.name for file in skipped])}."
    return files, [note] if skipped else []


def _natural_order(path: Path) -> list[str]:
    """part.2 comes before part.10."""
    return [re.sub(r"\d+", lambda digits: digits[0].zfill(20), part) for part in path.parts]


def read_frames(files: list[File], how: FileOptions) -> list[Frame]:
    """The pieces of one Parquet table, as Dask, Spark and Hugging Face write them, make one frame."""
    paths = [Path(file.name) for file in files]
    are_siblings = len({path.parent for path in paths}) == 1 < len(paths)
    if not (are_siblings and all(_PART.fullmatch(p.name) for p in paths) and all(map(is_parquet, files))):
        return [read_table(file, replace(how, n_files=len(files))) for file in files]
    from rademacher.readers.tables.parquet import read_parquet

    return [read_parquet(files, how)]


def titles_of(files: Sequence[File]) -> list[str]:
    """The shortest endings of the paths that tell them apart, without what they all end in."""
    paths = [plain_name(file.name).absolute().with_suffix("").parts for file in files]
    if len(set(paths)) < len(paths):
        return [file.name for file in files]
    while len({path[-1] for path in paths}) == 1:
        paths = [path[:-1] or ("",) for path in paths]
    depth = next(k for k in count(1) if len({path[-k:] for path in paths}) == len(paths))
    return ["/".join(path[-depth:]) for path in paths]
