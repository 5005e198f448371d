"""Digests that tell whether a candidate, an example or a function is the one that was scored before."""

import hashlib
import json
import os
import re
from collections.abc import Iterator, Mapping
from contextlib import suppress
from functools import partial
from numbers import Integral, Real
from pathlib import Path
from types import BuiltinMethodType, CodeType, FunctionType, MethodType, ModuleType
from typing import Any

_DEEPEST = 24
_LARGEST_FILE = 2**16  # a larger one is known by its size


def fingerprint(value: Any) -> str:
    """A digest of a value's content that is the same in every process. Order counts in lists, not in dicts or sets."""
    return hashlib.sha256(_spelled(value, ()).encode()).hexdigest()[:32]


def _spelled(value: Any, inside: tuple[int, ...]) -> str:
    if value is None or isinstance(value, str):
        return json.dumps(value)
    if isinstance(value, Integral | Real):
        return repr(int(value) if isinstance(value, Integral) else float(value))
    if isinstance(value, bytes | bytearray):
        return hashlib.sha256(value).hexdigest()
    if id(value) in inside or len(inside) > _DEEPEST:
        return "..."
    spell = partial(_spelled, inside=(*inside, id(value)))
    if isinstance(value, Mapping):
        return "{" + ",".join(sorted(f"{spell(key)}:{spell(item)}" for key, item in value.items())) + "}"
    if isinstance(value, set | frozenset):
        return "{" + ",".join(sorted(map(spell, value))) + "}"
    if isinstance(value, list | tuple | range):
        return "[" + ",".join(map(spell, value)) + "]"
    return spell(_content(value))


def _content(value: Any) -> Any:
    """What identifies an object. A function is its code, the values bound to it, and the settings that it names."""
    if isinstance(value, ModuleType):
        return value.__name__
    if isinstance(value, type):
        return [value.__name__, _methods(value)]
    if isinstance(value, FunctionType):
        bound = [value.__defaults__, value.__kwdefaults__, _cells(value), _settings(value, (str, float))]
        return [value.__qualname__, value.__code__, *bound]
    if isinstance(value, re.Pattern):
        return [value.pattern, value.flags]
    if isinstance(value, BuiltinMethodType):
        return [value.__name__, value.__self__]
    if isinstance(value, CodeType):
        return [value.co_code, value.co_consts, value.co_names]
    if isinstance(value, os.PathLike):
        path = Path(value)
        size = path.stat().st_size if path.is_file() else None
        return [os.fspath(value), path.read_bytes() if size and size <= _LARGEST_FILE else size]
    if isinstance(value, MethodType):
        return [value.__func__, value.__self__]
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
    return [type(value), re.sub(r" at 0x\w+", "", repr(value)) if state is None else state]


def _methods(kind: type) -> dict[str, CodeType]:
    """Those of a class that was written in a script or a notebook, and so may be written again."""
    is_own = kind.__module__ == "__main__" or "<locals>" in kind.__qualname__
    return {
        name: each.__code__ for name, each in vars(kind).items() if is_own and isinstance(each, FunctionType)
    }


def _cells(function: FunctionType) -> list[Any]:
    found = []
    for cell in function.__closure__ or ():
        with suppress(ValueError):  # it is not set yet
            found.append(cell.cell_contents)
    return found


def _settings(function: FunctionType, kinds: tuple[type, ...]) -> dict[str, Any]:
    """The globals that it names: those of these kinds, and the functions of its own module."""

    def names(code: CodeType) -> Iterator[str]:
        yield from code.co_names
        for inner in code.co_consts:
            yield from names(inner) if isinstance(inner, CodeType) else ()

    scope = function.__globals__
    return {
        name: each
        for name in names(function.__code__)
        if isinstance(each := scope.get(name), kinds)
        or (isinstance(each, FunctionType) and each.__globals__ is scope)
    }


def evaluate_mark(evaluate: Any) -> str:
    """Its code and the texts bound to it, such as a model's name. Counters and caches change as it runs."""
    return fingerprint(_lasting(evaluate, ()))[:12]


def _lasting(value: Any, inside: tuple[int, ...]) -> Any:
    if isinstance(value, str) or id(value) in inside or len(inside) > _DEEPEST:
        return value if isinstance(value, str) else None
    if isinstance(value, partial):
        own, parts = None, [value.func, *value.args, *value.keywords.values()]
    elif isinstance(value, MethodType):
        own, parts = None, [value.__func__, *getattr(value.__self__, "__dict__", {}).values()]
    elif isinstance(value, FunctionType):
        defaults = [*(value.__defaults__ or ()), *(value.__kwdefaults__ or {}).values()]
        own, parts = value.__code__, [*defaults, *_cells(value), *_settings(value, (str,)).values()]
    elif hasattr(value, "__wrapped__"):
        own, parts = None, [value.__wrapped__]
    elif not inside and callable(value) and isinstance(value.__call__, MethodType):
        own, parts = None, [value.__call__]
    else:
        return None if inside else type(value).__name__
    return [own, list(filter(None, (_lasting(part, (*inside, id(value))) for part in parts)))]
