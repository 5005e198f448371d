"""The classes of functions that a command can name with --class."""

from typing import TYPE_CHECKING, Any

import click

if TYPE_CHECKING:
    from rademacher.classes.base import FunctionClass

_CLASSIFIERS = {
    "thresholds": "Thresholds",
    "intervals": "Intervals",
    "stumps": "Stumps",
    "trees": "Trees",
    "half-spaces": "HalfSpaces",
    "rectangles": "Rectangles",
    "all-functions": "AllFunctions",
}
_OTHERS = {"l1-ball": "L1Ball", "l2-ball": "L2Ball", "kernel-ball": "KernelBall", "slices": "Slices"}

classifier_choice = click.Choice(list(_CLASSIFIERS), case_sensitive=False)
class_choice = click.Choice([*_CLASSIFIERS, *_OTHERS], case_sensitive=False)


def named_class(name: str, **settings: Any) -> "FunctionClass":
    """The class for one of the choices. Settings that are None keep their defaults; 'trees' has depth 2."""
    from inspect import signature

    from rademacher import classes

    kind = getattr(classes, (_CLASSIFIERS | _OTHERS)[name])
    chosen = {setting: value for setting, value in settings.items() if value is not None}
    for setting in chosen:
        if setting not in signature(kind).parameters:
            raise click.UsageError(f"--{setting} does not apply to --class {name}.")
    return kind(**chosen)
