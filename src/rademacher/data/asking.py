"""Questions about data that can be read in several ways, with the option that picks each way."""

import shlex
from collections import Counter
from collections.abc import Callable, Hashable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import groupby, islice
from textwrap import wrap
from typing import Any

from rademacher.data.names import quoted
from rademacher.errors import InputError
from rademacher.wording import counted, inert, listed

BLANK = "____"  # stands for a value that only the user knows
COLLECTING = ("exclude", "include", "where", "category", "groups")  # given twice, these add up
_FLAGS = {"id_column": "id", "groups": "group", "score_range": "range", "loss_range": "range", "y": "target"}
_SWITCHED_OFF = {
    "groups": "independent",
    "time_series": "no-time-series",
    "lower_is_better": "higher-is-better",
    "prices": "returns",
}
_LIKELY_CHOICES, _MOST_LATER = 2, 3
_MOST_NAMED = 24  # columns
_MOST_READINGS, _WIDTH, _WIDEST_OPTION = 256, 100, 44


@dataclass(frozen=True)
class Reading:
    """One way to take the data. Without `options`, the data itself has to change."""

    meaning: str
    options: Mapping[str, Any] = field(default_factory=dict)
    then: tuple["Blank", ...] = field(default=(), compare=False, repr=False)  # what this choice leaves open

    @property
    def needs_value(self) -> bool:
        return any(BLANK in str(value) for value in self.options.values())

    def __str__(self) -> str:
        return f"{self.meaning}: pass {spelled(**self.options)}." if self.options else f"{self.meaning}."


@dataclass(frozen=True)
class Blank:
    """One open thing. `column` is set where several columns may get the same words and choices."""

    text: str
    readings: Sequence[Reading]
    column: Hashable | None = None


class Question(InputError):
    """The data can be read in several ways that give different answers.

    `readings` lists those ways, each with its `meaning` and the `options` that answer the whole question.
    """

    def __init__(self, doubt: str, *readings: Reading) -> None:
        super().__init__(doubt, *readings)
        self.blanks: Sequence[Blank] = [Blank(doubt, readings)]
        self.columns: Sequence[tuple[str, str, str]] = ()  # of a table: the name, the role and some values
        self.n_cells = 0

    @classmethod
    def of(cls, *blanks: Blank) -> "Question":
        question = cls(blanks[0].text)
        question.blanks = blanks
        return question

    @property
    def readings(self) -> tuple[Reading, ...]:
        whole = islice(_whole_readings(self.blanks), _MOST_READINGS)
        return tuple(Reading(str(each).rstrip(".")) if each.needs_value else each for each in whole)

    def __str__(self) -> str:
        if len(self.blanks) == 1 and not self.columns and not any(r.then for r in self.blanks[0].readings):
            return "\n- ".join(map(str, (self.blanks[0].text, *self.blanks[0].readings)))
        return self.screen(keywords)

    def screen(self, spell: Callable[..., str], command: str | None = None) -> str:
        """The columns, the `command` with a gap for each blank, and the choices as `spell` writes them."""
        paragraphs = _alike([*self.blanks, *_likeliest_later(self.blanks)])
        numbers = {_key(blank): k for k, alike in enumerate(paragraphs, 1) for blank in alike}
        more = " Some choices lead to more." if len(paragraphs) > len(self.blanks) else ""
        lines = [
            f"The table leaves {counted(len(self.blanks), 'thing')} open.{more}",
            "",
            *self.column_lines(),
        ]
        if command is not None:
            lines += ["  " + " ".join([inert(command), *map(_gap, self.blanks)]), ""]
        for number, alike in enumerate(paragraphs, 1):
            blank = alike[0] if len(alike) == 1 else _for_any_column(alike)
            is_later = all(each is not alike[0] for each in self.blanks)
            label = f"{number}. " if len(paragraphs) > 1 else ""
            lines += _wrapped(("If a choice above sends you here: " if is_later else "") + blank.text, label)
            choices = [_choice(list(same), spell, numbers) for _, same in groupby(blank.readings, _kind)]
            width = max((len(option) for option, _ in choices if len(option) <= _WIDEST_OPTION), default=0)
            for option, meaning in choices:
                if len(option) > width:
                    lines.append(f"   {option}")
                lines += _wrapped(meaning, f"   {option if len(option) <= width else '':{width}}  ")
            lines.append("")
        return "\n".join(lines).rstrip()

    def column_lines(self) -> list[str]:
        rows = [list(map(inert, row)) for row in self.columns]
        widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
        lines = [
            f"  {name:{widths[0]}}  {role:{widths[1]}}  {values}".rstrip() for name, role, values in rows
        ]
        return [*lines, ""] if lines else []


def dropping(n_gaps: int, n: int) -> str:
    return f"The gaps are accidents, so leave out the examples that have any: {n_gaps:,} of {n:,}"


def gap_question(doubt: str, n_gaps: int, n: int, tried: str | None) -> Question:
    """`n_gaps` of the n examples have one. `tried` is a policy that does not settle them."""
    policies = {
        "worst": "A gap is a failure, and counts as the worst possible score",
        "drop": dropping(n_gaps, n),
        "keep": "The gaps are accidents, so score each candidate on the examples that it has",
    }
    readings = [Reading(meaning, {"missing": name}) for name, meaning in policies.items() if name != tried]
    return Question(f"{doubt} Fill in what is missing, or say what a gap means.", *readings)


def _wrapped(text: str, lead: str) -> list[str]:
    return wrap(
        inert(text), _WIDTH, initial_indent=lead, subsequent_indent=" " * len(lead), break_on_hyphens=False
    )


def _key(blank: Blank) -> str:
    """Blanks with the same choices are one, whatever their words."""
    return repr([reading.options for reading in blank.readings])


def _varying(reading: Reading) -> str | None:
    """The option by whose value readings with one meaning differ."""
    return "positive" if "positive" in reading.options else next(iter(reading.options), None)


def _kind(reading: Reading) -> object:
    return reading.meaning, {
        name: name == _varying(reading) or value for name, value in reading.options.items()
    }


def _choice(same: list[Reading], spell: Callable[..., str], numbers: Mapping[str, int]) -> tuple[str, str]:
    """The option and the words for readings of one kind."""
    options, meaning = dict(same[0].options), same[0].meaning
    if same[1:] and (name := _varying(same[0])):
        start = str(options[name]).partition("=")[0] + "=" if name == "where" else ""
        values = [each.options[name] for each in same]
        texts = [
            ",".join(map(str, own)) if isinstance(own, list) else str(own).removeprefix(start)
            for own in values
        ]
        options[name], meaning = (
            start + BLANK,
            f"{meaning}: {listed(list(map(shlex.quote, texts)), len(texts), 'or')}",
        )
    shown = [{numbers.get(_key(blank), 0) for blank in each.then} for each in same]
    if later := sorted(set().union(*shown) - {0}):
        meaning += f"; then see {listed(later, len(later))}"
    elif all(shown):
        meaning += "; more will be asked"
    return inert(spell(**options)), f"{meaning}."


def _likeliest_later(blanks: Sequence[Blank]) -> list[Blank]:
    """Those that the first choices bring, or most of them. The rest can wait until they are needed."""
    found = list(blanks)
    for blank in found:
        votes = Counter(_key(later) for reading in blank.readings for later in reading.then)
        kinds = [_kind(reading) for reading in blank.readings]
        for place, reading in enumerate(blank.readings):
            for later in reading.then:
                is_first = place < _LIKELY_CHOICES and kinds.count(kinds[place]) == 1
                is_likely = is_first or 2 * votes[_key(later)] >= len(blank.readings)
                is_new = all(_key(later) != _key(known) for known in found)
                if is_likely and is_new and len(_alike([*found[len(blanks) :], later])) <= _MOST_LATER:
                    found.append(later)
    return found[len(blanks) :]


def _alike(blanks: list[Blank]) -> list[list[Blank]]:
    def kind(blank: Blank) -> str:
        return _key(blank) + blank.text if blank.column is None else repr(_for_any_column([blank]).readings)

    return [list(alike) for _, alike in groupby(blanks, kind)]


def _for_any_column(alike: list[Blank]) -> Blank:
    def general(value: Any) -> str:
        return "COLUMN" if value == alike[0].column else f"COLUMN={BLANK}"

    readings = [
        replace(each, options={name: general(value) for name, value in each.options.items()})
        for each in alike[0].readings
    ]
    names = quoted([each.column for each in alike], _MOST_NAMED)
    return Blank(f"Say what each of these columns is, with one option for each: {names}.", readings)


def _gap(blank: Blank) -> str:
    """Its option with the value left out, if all its choices are values of one option."""
    choices = [flags(**reading.options) for reading in blank.readings if reading.options]
    is_one_option = choices[1:] and all(words[1:] and words[0] == choices[0][0] for words in choices)
    return f"{choices[0][0]} {BLANK}" if is_one_option else BLANK


def _whole_readings(blanks: Sequence[Blank]) -> Iterator[Reading]:
    first, *rest = blanks
    for reading in first.readings:
        if not (reading.options and (later := [*reading.then, *rest])):
            yield reading
            continue
        for other in _whole_readings(later):
            meaning = f"{reading.meaning}, and {other.meaning[:1].lower()}{other.meaning[1:]}"
            yield Reading(meaning, added(reading.options, other.options) if other.options else {})


def added(options: Mapping[str, Any], more: Mapping[str, Any]) -> dict[str, Any]:
    """Later options replace earlier ones, except those that collect."""
    merged = {**options, **more}
    for name in COLLECTING:
        both = [[own] if isinstance(own, str | int) else own for own in (options.get(name), more.get(name))]
        if all(isinstance(own, list | tuple) and all(type(v) in (str, int) for v in own) for own in both):
            names = list(dict.fromkeys([*both[0], *both[1]]))  # type: ignore[misc]
            merged[name] = names[0] if len(names) == 1 else names
    return merged


def flags(**options: Any) -> list[str]:
    """Keyword arguments as the words of a command."""
    words = []
    for keyword, value in options.items():
        flag = "--" + _FLAGS.get(keyword, keyword).replace("_", "-")
        if isinstance(value, bool):
            words.append(flag if value else f"--{_SWITCHED_OFF[keyword]}")
        elif keyword.endswith("_range") and isinstance(value, tuple):
            words += [flag, *(end if isinstance(end, str) else f"{end:.15g}" for end in value)]
        elif isinstance(value, list | tuple):
            is_listed = keyword in ("candidates", "include", "exclude") and "," not in "".join(
                map(str, value)
            )
            for each in [",".join(map(str, value))] if is_listed else value:
                words += [flag, str(each)]
        else:
            words += [flag, str(value)]
    return words


def as_flags(**options: Any) -> str:
    return shlex.join(flags(**options))


def keywords(**options: Any) -> str:
    return ", ".join(f"{name}={value!r}" for name, value in options.items()).replace(repr(BLANK), BLANK)


def spelled(**options: Any) -> str:
    """Options as the command and the Python call each take them, ready to paste."""
    return f"{as_flags(**options)} ({keywords(**options)})"
