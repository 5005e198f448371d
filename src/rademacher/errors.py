"""The errors that a user is meant to read."""

from importlib import import_module
from types import ModuleType


class InputError(ValueError):
    """The input cannot be used. The message names the place and the remedy."""


class MissingExtraError(ImportError):
    """An optional dependency is absent. The message names the extra that installs it."""


def import_extra(module: str, extra: str) -> ModuleType:
    """Import an optional dependency, or say which extra provides it."""
    try:
        return import_module(module)
    except ModuleNotFoundError as error:
        raise MissingExtraError(
            f"This needs {module.partition('.')[0]}, which comes with the extra rademacher[{extra}]. "
            f'In a clone of the project, run: pip install ".[{extra}]"'
        ) from error
