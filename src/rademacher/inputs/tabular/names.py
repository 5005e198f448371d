"""What a column's name suggests, and finding columns by name."""

import difflib
import re
import shlex
from collections.abc import Hashable, Sequence
from enum import IntFlag, auto
from fnmatch import fnmatchcase
from functools import lru_cache
from typing import Any

from rademacher.errors import InputError


class Hint(IntFlag):
    """What a name often means. The values in the column have the last word."""

    NONE = 0
    UNNAMED = auto()
    ROW_NUMBER = auto()
    ID = auto()  # certainly an id, such as question_id
    ID_SUFFIX = auto()  # ends like one, but so does llama_index
    ITEM = auto()  # the example itself, such as question
    REPEAT = auto()
    GROUP = auto()
    NAMESPACE = auto()  # a group within which examples are numbered afresh
    TRAIT = auto()
    DATE = auto()
    LABEL = auto()
    TRUTH = auto()  # a label, whatever its values
    MEASURE = auto()
    REMARK = auto()
    CANDIDATE = auto()
    VARIANT = auto()  # names the candidate in some tables and something else in others
    SCORE = auto()
    METRIC = auto()
    CERTAIN = auto()  # nobody calls a candidate so; any other name counts only if the values agree


_WORDS = {
    Hint.ROW_NUMBER: "index idx row rownum row_number rownames i n no nr num number #",
    Hint.ID: "id ids uid uuid guid qid pid rowid",
    Hint.ITEM: "question example ex item sample instance problem doc document task test test_case testcase case "
    "query prompt input text sentence image img file filename file_name path url key name record",
    Hint.REPEAT: "epoch seed random_seed trial repeat repetition rep replicate attempt rollout run iteration "
    "fold sample completion generation",
    Hint.GROUP: "group groups cluster repo repository project patient participant user customer speaker site "
    "hospital school family session batch domain topic language lang source split country region ticker "
    "symbol asset",
    Hint.TRAIT: "sex gender race ethnicity type level",
    Hint.NAMESPACE | Hint.GROUP: "task subtask subject benchmark dataset subset suite category group",
    Hint.DATE: "date dates datum fecha datetime timestamp time day week month quarter year period ds dt t",
    Hint.LABEL: "gold answer class outcome y status",
    Hint.TRUTH: "label labels target truth ground_truth y_true y_test true_label gold_label actual expected "
    "prediction predicted pred y_pred",
    Hint.MEASURE: "age year time weight sample_weight difficulty length len tokens latency duration seconds "
    "cost price total sum count rank temperature confidence probability prob logprob",
    Hint.REMARK: "note notes comment comments remark remarks description reason explanation error_message",
    Hint.CANDIDATE: "model candidate system agent method strategy algorithm estimator classifier submission "
    "config configuration checkpoint llm solver policy algo optimizer",
    Hint.VARIANT: "prompt template provider variant variable version run experiment arm rule params name",
    Hint.SCORE: "score value result correct is_correct correctness acc accuracy pass passed success resolved "
    "solved reward loss error return returns pnl grade rating exact_match em f1",
    Hint.METRIC: "metric measure scorer",
    Hint.CERTAIN: "index idx row rownum row_number rownames # question example ex item instance problem doc "
    "document task test_case testcase epoch seed random_seed trial repeat repetition replicate attempt fold "
    "group groups cluster repo repository patient participant subject site hospital school dataset category "
    "sex gender race ethnicity date dates datetime timestamp answer class outcome status",
}
_HINTS: dict[str, Hint] = {}
for _hint, _words in _WORDS.items():
    for _word in _words.split():
        _HINTS[_word] = _HINTS.get(_word, Hint.NONE) | _hint

_UNNAMED = re.compile(r"|Unnamed: \d+(\.\d+)?|level_\d|__index_level_\d+__|__null_dask_index__|\.\.\.1")
_WORD = re.compile(r"[A-Z]?[a-z]+\d*|[A-Z]+(?![a-z])\d*|[^\W_]+|#")
_ID_WORDS = {"id", "ids", "uid", "uuid", "idx"}
_ID_ENDINGS = _ID_WORDS | {"index", "no", "nr", "num", "number", "key", "hash", "code", "ref"}
_MEASURES = {*_WORDS[Hint.MEASURE].split(), "ms", "s", "sec", "usd", "words", "chars", "size", "steps"}
_KEPT_BY_ENDING = Hint.REPEAT | Hint.GROUP | Hint.NAMESPACE | Hint.CANDIDATE | Hint.VARIANT | Hint.METRIC


def words(name: Hashable) -> list[str]:
    return [word.lower() for word in _WORD.findall(str(name))]


@lru_cache(maxsize=4096)
def hint(name: Hashable) -> Hint:
    if not isinstance(name, str):
        return Hint.NONE
    if _UNNAMED.fullmatch(name):
        return Hint.UNNAMED
    if name[-1].isdigit() and len(name) > 2:  # most names in a very wide table
        return Hint.NONE
    parts = words(name)
    if len(parts) == 1 and parts[0] not in _HINTS and len(name) > 5 and parts[0].removesuffix("id") in _HINTS:
        parts = [parts[0].removesuffix("id"), "id"]  # two known words, as in userid
    whole = _HINTS.get("_".join(parts))
    if whole is not None or len(parts) < 2:
        return whole or Hint.NONE
    stem = _HINTS.get("_".join(parts[:-1]), Hint.NONE)
    if parts[-1] in _ID_ENDINGS:
        if stem & (Hint.ITEM | Hint.ROW_NUMBER):
            return Hint.ID | stem & (Hint.REPEAT | Hint.VARIANT | Hint.NAMESPACE)
        certainty = Hint.CERTAIN if parts[-1] in _ID_WORDS else stem & Hint.CERTAIN
        return Hint.ID_SUFFIX | certainty | stem & _KEPT_BY_ENDING
    if parts[-1] == "name":
        return stem & (_KEPT_BY_ENDING | Hint.ITEM)
    if parts[-1] in ("date", "timestamp", "at") or parts[0] == "date":
        return Hint.DATE
    return Hint.LABEL | Hint.CERTAIN if parts[0] in ("is", "has") else Hint.NONE


def names_a_measure(name: Hashable) -> bool:
    """Whether any word of the name suggests a size, a time or a cost, as in prompt_tokens."""
    parts = words(name)
    if len(parts) == 1:
        return bool(hint(name) & Hint.MEASURE)
    return parts[:1] in (["n"], ["num"]) or not _MEASURES.isdisjoint(parts)


def spelled(flag: str, keyword: str, value: object) -> str:
    """A remedy as the command and the Python call each spell it."""
    return f"--{flag} {shlex.quote(str(value))} ({keyword}={value!r})"


def quoted(names: Sequence[Any], most: int = 4) -> str:
    shown = ", ".join(repr(str(name)[:60]) for name in names[:most])
    return shown if len(names) <= most else f"{shown} and {len(names) - most:,} more"


def position_of(name: Hashable, names: Sequence[Hashable], option: str, what: str = "column") -> int:
    """Where `name` is in `names`, allowing for letter case, spaces and a number given as text."""
    for form in (lambda text: text, str, words):
        wanted = form(name)
        found = [position for position, other in enumerate(names) if form(other) == wanted]
        if len(found) == 1:
            return found[0]
        if found:
            raise InputError(
                f"{option} names {name!r}, but {len(found)} {what}s go by that name. Rename them."
            )
    close = difflib.get_close_matches(str(name), [str(other) for other in names[:2000]], 1)
    advice = f"Did you mean {close[0]!r}?" if close else f"The {what}s are {quoted(names, 12)}."
    raise InputError(f"{option} names {name!r}, but there is no such {what}. {advice}")


def positions_of(wanted: Sequence[Any], names: Sequence[Hashable], option: str, what: str) -> list[int]:
    """As `position_of`, for several. An entry may also be a list with commas, or a pattern with * and ?."""
    exact = {name: position for position, name in enumerate(names if wanted else ())}
    found: list[int] = []
    for entry in wanted:
        is_list = entry not in exact and isinstance(entry, str)
        for name in [part.strip() for part in entry.split(",")] if is_list else [entry]:
            if name in exact:
                found.append(exact[name])
                continue
            matches = [k for k, other in enumerate(names) if fnmatchcase(str(other), str(name))]
            found += matches or [position_of(name, names, option, what)]
    return list(dict.fromkeys(found))
