"""A rule, from its text, and the outcome that bounds give it."""

import math
import re
from collections.abc import Callable
from dataclasses import dataclass

from rademacher.errors import InputError
from rademacher.results.base import Bound
from rademacher.results.gate import Outcome

EVIDENCE = ("proved", "calibrated", "usual")
_UNPAIRED = "docs/proofs/metrics.md#gains-without-pairing"
_LONGEST = 500
_NUMBER = r"(?:\d+\.?\d*|\.\d+)(?:e[-+]?\d+)?"
_RULE = re.compile(
    rf"""(?: (?: p(?P<percent>\d\d?(?:\.\d+)?) | (?P<median>median) ) \( (?P<inner>[^<>]+) \) | (?P<name>[^<>]+?) )
    \ ? (?P<sign>[<>]=?) \ ?
    (?: (?P<limit>[-+]?{_NUMBER})
      | (?: (?P<before>{_NUMBER}) \ ?\*\ ? )? baseline (?(before) | (?: \ ?\*\ ? (?P<after>{_NUMBER}) )? )
        (?: \ ? (?P<offset>[-+]\ ?{_NUMBER}) )? )""",
    re.VERBOSE | re.IGNORECASE,
)
_FORMS = (
    'Write it like "correct >= baseline - 0.01", "refused <= 0.02", "latency <= baseline * 1.1" or '
    '"p95(latency) <= 2".'
)


@dataclass(frozen=True, kw_only=True)
class Rule:
    """It holds if the challenger's true score, less `factor` times the baseline's, is on the good side of `limit`."""

    text: str
    measure: str
    lower_is_better: bool
    limit: float
    is_strict: bool = False
    factor: float = 0.0
    cut: float | None = None  # for a percentile, the score is the share of rows on the bad side of this

    @property
    def caps(self) -> bool:
        """Whether `limit` is the most that is allowed."""
        return self.lower_is_better or self.cut is not None

    @property
    def quantity(self) -> str:
        """A word for what `limit` is a limit on."""
        if not self.factor:
            return "new" if self.cut is None else "share"
        return "change" if self.factor == 1 else "excess"

    def room(self, value: float | Bound) -> float:
        """How far a value is on the good side."""
        return (self.limit - float(value)) * (1 if self.caps else -1)

    def outcome(self, worst: Bound | None, best: Bound | None) -> Outcome:
        """From the bounds on the pessimistic side and on the optimistic one."""
        if best is not None and self.room(best) < 0:
            return "failed"
        if worst is not None and (self.room(worst) > 0 if self.is_strict else self.room(worst) >= 0):
            return "passed"
        return "open"


def parsed(text: object) -> Rule:
    if not isinstance(text, str) or len(text) > _LONGEST:
        raise InputError(f"A rule is a short text; got {text!r:.60}. {_FORMS}")
    text = " ".join(text.split())
    if not (found := _RULE.fullmatch(text)):
        raise InputError(f"Cannot read the rule {text!r}. {_FORMS}")
    lower, is_strict = found["sign"][0] == "<", len(found["sign"]) == 1
    factor = 0.0 if found["limit"] else float(found["before"] or found["after"] or 1)
    limit, cut = float(found["limit"] or (found["offset"] or "0").replace(" ", "")), None
    if not math.isfinite(limit + factor) or not (factor or found["limit"]):
        raise InputError(f"The numbers in the rule {text!r} must be finite, and a factor must be above 0.")
    if found["inner"]:
        percent = float(found["percent"] or 50)
        if factor or not percent:
            raise InputError(
                f"A percentile must be above p0, and be compared with a number; got {text!r}. "
                'Take the number from the baseline, as in "p95(latency) <= 2".'
            )
        limit, cut = (100 - percent if lower else percent) / 100, limit
    measure = (found["inner"] or found["name"]).strip().strip("\"'`")
    return Rule(
        text=text,
        measure=measure,
        lower_is_better=lower,
        limit=limit,
        is_strict=is_strict,
        factor=factor,
        cut=cut,
    )


def preferred(
    proved: Bound | None, calibrated: Callable[[], Bound | None], gain_in: str | None
) -> Bound | None:
    """The bound that decides by default. `gain_in` is the metric, if the bounds are on a gain.

    The kind of score alone picks it. The proofs for a gain in AUC, and those that ignore the pairing, are far wider.
    """
    if proved is None or gain_in == "auc" or proved.proof == _UNPAIRED:
        return calibrated() or proved
    return proved
