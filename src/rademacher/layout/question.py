"""One question about the whole table: its first blank, and those that each answer would bring."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from functools import partial
from typing import Any

from rademacher.data.asking import BLANK, Blank, Question, Reading, added
from rademacher.errors import InputError

Attempt = Callable[[Mapping[str, Any]], object]
_MOST_ATTEMPTS, _CELLS_TRIED = 120, 20_000_000
_STAND_INS = {"n": 10**6}  # for values that only the user knows


def completed(question: Question, attempt: Attempt) -> Question:
    """Try the choices with `attempt`: drop those that are refused, and gather what the rest leave open."""
    trials = _Trials(attempt, min(_MOST_ATTEMPTS, 2 + _CELLS_TRIED // max(question.n_cells, 1)))
    question.blanks = trials.checked(question.blanks, {})
    return question


class _Trials:
    def __init__(self, attempt: Attempt, budget: int) -> None:
        self._attempt, self._left = attempt, budget

    def checked(self, blanks: Sequence[Blank], so_far: Mapping[str, Any]) -> list[Blank]:
        """The blank with the most choices leads. If all are refused, the fault may lie with another's first choice."""
        refusals = []
        for turn in sorted(range(len(blanks)), key=lambda k: -len(blanks[k].readings)):
            try:
                return self._led_by(blanks[turn], [*blanks[:turn], *blanks[turn + 1 :]], so_far)
            except InputError as error:
                refusals.append(error)
        raise refusals[0]

    def _led_by(self, first: Blank, rest: list[Blank], so_far: Mapping[str, Any]) -> list[Blank]:
        """Each choice of `first` is tried with the first choice of the others, before any is followed further."""
        is_opening = not so_far
        for blank in rest:
            so_far = added(so_far, next((r.options for r in blank.readings if not r.needs_value), {}))
        readings, later, why_not, refusal = [], [], list[Reading](), None
        for reading, follow in [(reading, self._tried(reading, so_far)) for reading in first.readings]:
            try:
                then = follow()
            except InputError as error:
                # Without a word on why not, the owner of a table of averages would settle for a wrong choice.
                is_board = (
                    "score_column" in reading.options
                    if "n" in so_far
                    else "n" in reading.options and is_opening
                )
                if is_board and not why_not:
                    why_not.append(Reading(f"If the rows are candidates: {str(error).rstrip('.')}"))
                refusal = refusal or error
                continue
            known = {blank.text for blank in rest}
            readings.append(
                replace(reading, then=tuple(each for each in then or () if each.text not in known))
            )
            later += [] if then is None else [readings[-1].then]
        if refusal and not any(reading.options for reading in readings):
            raise refusal
        if is_opening and any("n" in reading.options for reading in readings):
            why_not = []
        later = later if self._left > 0 else []  # some were not tried
        shared = [each for each in (later[0] if later else ()) if all(each in own for own in later)]
        readings = [replace(r, then=tuple(each for each in r.then if each not in shared)) for r in readings]
        return [replace(first, readings=readings + why_not), *rest, *shared]

    def _tried(self, reading: Reading, so_far: Mapping[str, Any]) -> Callable[[], list[Blank] | None]:
        """A call that gives what the reading leaves open, raises its refusal, or gives None if it was not tried."""
        options = {k: _STAND_INS.get(k, BLANK) if v == BLANK else v for k, v in reading.options.items()}
        if self._left <= 0 or not options or Reading("", options).needs_value:
            return lambda: None
        self._left -= 1
        try:
            self._attempt(options := added(so_far, options))
        except InputError as error:
            return partial(self._followed, error, options)
        return list

    def _followed(self, error: InputError, options: Mapping[str, Any]) -> list[Blank]:
        if isinstance(error, Question):
            return self.checked(error.blanks, options)
        raise error
