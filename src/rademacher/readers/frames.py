"""Any tabular file as a typed data frame."""

import sys
from collections.abc import Sequence
from typing import Any

import polars as pl

from rademacher.errors import InputError


def read_frame(source: Any, **options: Any) -> pl.DataFrame:
    return pl.read_csv(sys.stdin.buffer.read() if str(source) == "-" else source, infer_schema_length=None)


def pick_column(frame: pl.DataFrame, name: str, option: str) -> pl.Series:
    if name not in frame.columns:
        raise InputError(f"{option} names {name!r}, which is not a column.")
    return frame[name]


def split_features(
    frame: pl.DataFrame,
    targets: dict[str, str],
    *,
    id_column: str | None = None,
    features: Sequence[str] | None = None,
) -> tuple[pl.DataFrame, list[pl.Series], dict[str, str]]:
    picked = [pick_column(frame, name, option) for option, name in targets.items()]
    ignored = {name: "the id" for name in frame.columns if name == (id_column or "id")}
    return frame.select(features) if features else frame.drop(*targets.values(), *ignored), picked, ignored
