"""The tables in a folder."""

import os
import re
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from rademacher.errors import InputError
from rademacher.readers.tables.files import File
from rademacher.readers.tables.formats import SUFFIXES, is_parquet

_PART = re.compile(r"(?i)(part|chunk|shard|data)[-_.]?\d+.*|.*-\d+-of-\d+.*|\d{5,}\..*")


def tables_in(source: Any) -> list[Any]:
    """A folder's tables or, if it has none, those one level down. Anything else stands for itself."""
    if not isinstance(source, str | os.PathLike) or str(source) == "-" or not os.path.isdir(source):
        return [source]
    for pattern in ("*", "*/*"):
        if found := sorted(filter(_is_table, Path(source).glob(pattern)), key=_natural_order):
            return list(found)
    raise InputError(f"The folder {source} holds no table ({', '.join(SUFFIXES)}) and no evaluation log.")


def are_parts(files: Sequence[File]) -> bool:
    """Whether these are the pieces of one Parquet table, as Dask, Spark and Hugging Face write them."""
    paths = [Path(file.name) for file in files]
    in_one_folder = len(files) > 1 and len({path.parent for path in paths}) == 1
    return in_one_folder and all(_PART.fullmatch(path.name) for path in paths) and all(map(is_parquet, files))


def _is_table(path: Path) -> bool:
    is_hidden = path.name.startswith((".", "~$")) or path.parent.name == ".ipynb_checkpoints"
    return not is_hidden and path.is_file() and File(path.name, path).plain_name.suffix.lower() in SUFFIXES


def _natural_order(path: Path) -> list[str]:
    """part.2 comes before part.10."""
    return [re.sub(r"\d+", lambda digits: digits[0].zfill(20), part) for part in path.parts]
