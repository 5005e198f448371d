"""A question on the command line: its screen, and on a terminal, asking for each blank in place."""

import shlex
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

import click

from rademacher.data.asking import BLANK, COLLECTING, Blank, Question, Reading, added, as_flags, flags
from rademacher.wording import inert


class Asking:
    """`words` are what follows the name of the command."""

    def __init__(self, command: click.Command, words: Sequence[str]) -> None:
        self._command, self._words = command, list(words)
        self._options = {
            flag: own for own in command.params for flag in own.opts + own.secondary_opts if flag[0] == "-"
        }

    def refuse_repeats(self) -> None:
        """The last would win in silence."""
        counts = Counter(option for option, _ in self._parts() if option and not option.multiple)
        if repeated := [option.opts[0] for option, count in counts.items() if count > 1]:
            raise click.UsageError(f"{repeated[0]} is given twice. Give it once.")

    def screen(self, question: Question) -> str:
        question.blanks = self._offered(question.blanks)
        readings = [reading for blank in question.blanks for reading in blank.readings]
        if not any(reading.options for reading in readings):
            return str(question)
        always = [
            set.intersection(*(set(r.options) for r in b.readings if r.options))
            for b in question.blanks
            if any(r.options for r in b.readings)
        ]
        replaced = {
            name: value for r in readings for name, value in r.options.items() if name in set().union(*always)
        }
        return question.screen(as_flags, self.line(self._without(replaced)))

    def answered(self, question: Question) -> list[str] | None:
        """The words of the finished command, or None if the data have to change first."""
        options: dict[str, Any] = {}
        click.echo("\n".join(question.column_lines()), err=True)
        pending = self._offered(question.blanks)
        while pending:
            reading = _chosen(pending.pop(0))
            if not reading.options:
                return None
            options = added(options, {name: _filled(name, value) for name, value in reading.options.items()})
            pending = [*self._offered(reading.then), *pending]
        return [*self._without(options), *flags(**options)]

    def line(self, words: Sequence[str]) -> str:
        return shlex.join(["rademacher", str(self._command.name), *words])

    def _offered(self, blanks: Sequence[Blank]) -> list[Blank]:
        """Without the readings that need an option which this command lacks."""

        def is_possible(reading: Reading) -> bool:
            return all(flags(**{name: value})[0] in self._options for name, value in reading.options.items())

        return [
            replace(blank, readings=list(filter(is_possible, blank.readings)) or blank.readings)
            for blank in blanks
        ]

    def _parts(self) -> list[tuple[Any, list[str]]]:
        """Each option with its words, and None with any other word."""
        parts, words = [], list(self._words)
        while words:
            option: Any = self._options.get(words[0].partition("=")[0])
            count = 1 if option is None or option.is_flag else option.nargs + ("=" not in words[0])
            count = len(words) if words[0] == "--" else count
            parts.append((option, words[:count]))
            del words[:count]
        return parts

    def _without(self, options: Mapping[str, Any]) -> list[str]:
        """The user's words, but for the options that these replace."""
        replaced = [self._options.get(flags(**{k: v})[0]) for k, v in options.items() if k not in COLLECTING]
        return [
            word
            for option, words in self._parts()
            if option is None or option not in replaced
            for word in words
        ]


def _chosen(blank: Blank) -> Reading:
    click.echo(inert(blank.text), err=True)
    for number, reading in enumerate(blank.readings, 1):
        option = f"{as_flags(**reading.options)}: " if reading.options else ""
        click.echo(inert(f"  {number}. {option}{reading.meaning}."), err=True)
    number = click.prompt("Number", type=click.IntRange(1, len(blank.readings)), err=True)
    click.echo(err=True)
    return blank.readings[number - 1]


def _filled(name: str, value: Any) -> Any:
    """With what only the user knows typed in."""
    if isinstance(value, tuple) and BLANK in value:
        return tuple(
            click.prompt(f"The {end} possible score", type=float, err=True) for end in ("least", "greatest")
        )
    if isinstance(value, str) and BLANK in value:
        return value.replace(BLANK, click.prompt(inert(as_flags(**{name: value})), err=True))
    return value
