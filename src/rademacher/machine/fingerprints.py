"""Digests that tell whether a candidate or an example is the one that was scored before. Code is never read."""

import hashlib
import json
import os
import re
from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import fields, is_dataclass
from datetime import date, time, timedelta
from enum import Enum
from functools import partial
from numbers import Integral, Number, Real
from types import BuiltinMethodType, FunctionType, MethodType, ModuleType
from typing import Any
from uuid import UUID

_DEEPEST = 24
_LARGEST_FORMER_FILE = 2**16  # journals of version 1 knew a larger one by its size
_VALUES = (Number, date, time, timedelta, UUID, re.Pattern, os.PathLike)


def fingerprint(value: Any) -> str:
    """A digest of a value's content that is the same in every process. Order counts in lists, not in dicts or sets."""
    return _digest(value, _content)


def lasting_fingerprint(value: Any) -> str:
    """Plain data, records and files by their content, and other objects by name, since their caches change."""
    return _digest(value, _lasting)


def former_fingerprint(value: Any) -> str | None:
    """As in a journal of version 1, or None if the value holds objects, whose code went into that digest."""
    try:
        return _digest(value, _former)
    except NotImplementedError:
        return None


def _digest(value: Any, content: Callable[[Any], Any]) -> str:
    return hashlib.sha256(_spelled(value, (), content).encode()).hexdigest()[:32]


def _spelled(value: Any, inside: tuple[int, ...], content: Callable[[Any], Any]) -> str:
    if value is None or isinstance(value, str):
        return json.dumps(value)
    if isinstance(value, Integral | Real):
        return repr(int(value) if isinstance(value, Integral) else float(value))
    if isinstance(value, bytes | bytearray):
        return hashlib.sha256(value).hexdigest()
    if id(value) in inside or len(inside) > _DEEPEST:
        return "..."
    spell = partial(_spelled, inside=(*inside, id(value)), content=content)
    if isinstance(value, Mapping):
        return "{" + ",".join(sorted(f"{spell(key)}:{spell(item)}" for key, item in value.items())) + "}"
    if isinstance(value, set | frozenset):
        return "{" + ",".join(sorted(map(spell, value))) + "}"
    if isinstance(value, list | tuple | range):
        return "[" + ",".join(map(spell, value)) + "]"
    return spell(content(value))


def _content(value: Any) -> Any:
    """An object is its state. A function is its name and the values bound to it."""
    if isinstance(value, ModuleType):
        return value.__name__
    if isinstance(value, FunctionType):
        return [value.__qualname__, value.__defaults__, value.__kwdefaults__, _cells(value)]
    if isinstance(value, type):
        return [value.__name__, {}]
    if isinstance(value, Enum):
        return [type(value), value.name]
    if isinstance(value, re.Pattern):
        return [value.pattern, value.flags]
    if isinstance(value, BuiltinMethodType | MethodType):
        return [value.__name__, value.__self__]
    if isinstance(value, os.PathLike):
        if not os.path.isfile(value):
            return [os.fspath(value), None]
        with open(value, "rb") as file:
            return [os.fspath(value), hashlib.file_digest(file, "sha256").hexdigest()]
    if isinstance(value, partial):
        return [value.func, value.args, value.keywords]
    for method in ("tolist", "to_list", "to_dicts", "to_dict", "tobytes"):  # arrays, frames and images
        if hasattr(type(value), method):
            cells, labels = getattr(value, method)(), getattr(value, "index", None)
            return [cells, labels.tolist()] if labels is not None and hasattr(labels, "tolist") else cells
    try:
        state = value.__getstate__()
    except TypeError:  # a file or a socket
        return type(value).__name__
    return [[type(value).__name__, {}], re.sub(r" at 0x\w+", "", repr(value)) if state is None else state]


def _lasting(value: Any) -> Any:
    if isinstance(value, type | FunctionType | MethodType):
        return value.__name__
    if _is_data(value) or isinstance(value, Enum | partial | BuiltinMethodType):
        return _content(value)
    if is_dataclass(value):  # a counter is declared with compare=False
        return [
            type(value),
            {own.name: getattr(value, own.name, None) for own in fields(value) if own.compare},
        ]
    if names := getattr(type(value), "model_fields", None):
        return [type(value), {name: getattr(value, name, None) for name in names}]
    return type(value).__name__


def _former(value: Any) -> Any:
    if isinstance(value, os.PathLike) and os.path.isfile(value):
        with open(value, "rb") as file:
            size = os.path.getsize(value)
            return [os.fspath(value), file.read() if 0 < size <= _LARGEST_FORMER_FILE else size]
    if not _is_data(value):
        raise NotImplementedError
    return _content(value)


def _is_data(value: Any) -> bool:
    return isinstance(value, _VALUES) or hasattr(type(value), "shape") or hasattr(type(value), "tobytes")


def _cells(function: FunctionType) -> list[Any]:
    found = []
    for cell in function.__closure__ or ():
        with suppress(ValueError):  # it is not set yet
            found.append(cell.cell_contents)
    return found
