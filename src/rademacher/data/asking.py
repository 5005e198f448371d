"""Questions about data that can be read in several ways, with the option that picks each way."""

import shlex
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from rademacher.errors import InputError

_FLAGS = {"id_column": "id", "groups": "group", "score_range": "range", "loss_range": "range", "y": "target"}
_SWITCHED_OFF = {
    "groups": "independent",
    "time_series": "no-time-series",
    "lower_is_better": "higher-is-better",
    "prices": "returns",
}


@dataclass(frozen=True)
class Reading:
    """One way to take the data. Without `options`, the data itself has to change."""

    meaning: str
    options: Mapping[str, Any] | None = None

    def __str__(self) -> str:
        return f"{self.meaning}: pass {spelled(**self.options)}." if self.options else f"{self.meaning}."


class Question(InputError):
    """The data can be read in several ways that give different answers."""

    def __init__(self, doubt: str, *readings: Reading) -> None:
        super().__init__(doubt, *readings)
        self.readings = readings

    def __str__(self) -> str:
        return "\n- ".join(map(str, self.args))


@dataclass(frozen=True)
class Doubt:
    """The first reading is the one in force. The others are tried, unless the doubt is `grave`."""

    text: str
    readings: Sequence[Reading]
    grave: bool = False

    def question(self) -> Question:
        return Question(self.text, *self.readings)


def flags(**options: Any) -> list[str]:
    """Keyword arguments as the words of a command."""
    words = []
    for keyword, value in options.items():
        flag = "--" + _FLAGS.get(keyword, keyword).replace("_", "-")
        if isinstance(value, bool):
            words.append(flag if value else f"--{_SWITCHED_OFF[keyword]}")
        elif isinstance(value, tuple):
            words += [flag, *map(str, value)]
        else:
            for each in value if isinstance(value, list) else [value]:
                words += [flag, str(each)]
    return words


def spelled(**options: Any) -> str:
    """Options as the command and the Python call each take them, ready to paste."""
    keywords = ", ".join(f"{keyword}={value!r}" for keyword, value in options.items())
    return f"{shlex.join(flags(**options))} ({keywords})"
