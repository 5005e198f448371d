"""A result as strict JSON, under the names of its fields."""

import dataclasses
import json
import math
from collections.abc import Mapping
from typing import Any

import numpy as np

SCHEMA_VERSION = 1
NOT_IN_JSON = {"json": False}  # metadata for a dataclass field


def to_plain(value: Any) -> Any:
    """Dicts, lists, text and finite numbers. NaN and infinity become None; other objects, their text."""
    if isinstance(value, np.generic | np.ndarray):
        value = value.tolist()
    if isinstance(value, float):
        return value if math.isfinite(value) else None
    if value is None or isinstance(value, str | int):
        return value
    if dataclasses.is_dataclass(value):
        fields = (field for field in dataclasses.fields(value) if field.metadata.get("json", True))
        return {field.name: to_plain(getattr(value, field.name)) for field in fields}
    if isinstance(value, Mapping):
        return {str(key): to_plain(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [to_plain(item) for item in value]
    return str(value)


def to_json(result: Any) -> str:
    return json.dumps({"schema_version": SCHEMA_VERSION, **to_plain(result)}, indent=2, allow_nan=False)
