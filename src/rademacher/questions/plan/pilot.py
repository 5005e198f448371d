"""Paired tests sized from a pilot table."""

import math
from collections.abc import Callable, Hashable
from dataclasses import dataclass
from functools import cache

import numpy as np
from scipy import special

from rademacher.arrays import Floats
from rademacher.bounds.binomial import clopper_pearson_upper
from rademacher.bounds.method import Method
from rademacher.bounds.power import gaffke_power, mcnemar_power, normal_power
from rademacher.bounds.search import first_reaching, rows_reaching
from rademacher.data.asking import spelled
from rademacher.data.score_table import ScoreTable
from rademacher.errors import InputError
from rademacher.results.base import Bound
from rademacher.results.plan import GatePlan, PairedPlan, curve_sizes
from rademacher.sums import load
from rademacher.sums.base import SignedTable

# A pilot can understate the noise, so the plan uses its upper limit at 80% confidence.
_NOISE_LEVEL = 0.2
_GAP_STEPS = 2**20
_MORE_SAMPLES = (1, 2, 4, 8)


@dataclass(frozen=True)
class _Test:
    power: Callable[[int, float], float]  # from n and the gap
    method: str
    width: float | None = None  # of the range of the scores
    disagreement: float | None = None

    @property
    def widest_gap(self) -> float:
        return math.inf if self.width is None else self.width


def paired_plan(
    table: ScoreTable,
    *,
    n: int | None,
    gap: float | None,
    n_candidates: int | None,
    baseline: Hashable | None,
    power: float,
    confidence: float,
) -> PairedPlan:
    scores = _loaded(table)
    pair, differences = _closest_pair(table, scores, baseline)
    count = n_candidates or table.shape[1]
    level = (1 - confidence) / max(count - 1, 1)
    limits = table.limits(scores.lowest, scores.highest, scores.binary)
    if scores.binary and limits == (0, 1):
        test = _on_binary_scores(differences, level)
    else:
        test = _on_real_scores(differences, limits and limits[1] - limits[0], level)
    if gap is not None and gap >= test.widest_gap:
        raise InputError(
            f"gap is in the units of the scores, and must be below {test.widest_gap:g}; got {gap:g}. "
            "For two points of accuracy, give 0.02."
        )
    goal = float(special.ndtri(power))

    def smallest_gap(rows: int) -> float | None:
        top = min(test.widest_gap, _ample_gap(test, rows, power, differences))
        step = first_reaching(
            lambda at: _probit(test.power(rows, top * at / _GAP_STEPS)), goal, 1, _GAP_STEPS
        )
        return top * step / _GAP_STEPS if test.power(rows, top * step / _GAP_STEPS) >= power else None

    now = smallest_gap(len(differences))
    if gap is None:
        n, solved_for = n or len(differences), "gap"
        gap = now if n == len(differences) else smallest_gap(n)
    else:
        wanted, solved_for = gap, "n"
        guess = 40 * float(differences.var() + gap * gap) / gap / gap
        n = rows_reaching(lambda rows: _probit(test.power(rows, wanted)), goal, guess)
    sizes = curve_sizes(n)
    assumes = (
        "The examples are independent, and the new ones are as noisy as the pilot's.",
        "The candidates are fixed before the new examples are seen.",
    )
    return PairedPlan(
        solved_for=solved_for,
        n=n,
        gap=gap,
        bound=None
        if gap is None
        else Bound.by(Method(test.method), gap, "upper", confidence=confidence, assumes=assumes),
        detectable_gap=now,
        pilot_n=len(differences),
        pair=pair,
        n_candidates=count,
        disagreement=test.disagreement,
        power=power,
        confidence=confidence,
        textbook=_textbook(test.width, level, power, n, gap if solved_for == "n" else None),
        sizes=sizes,
        powers=() if gap is None else tuple(test.power(size, gap) for size in sizes),
        notes=table.notes,
    )


def gate_plan(
    table: ScoreTable, *, tolerance: float, baseline: Hashable | None, power: float, confidence: float
) -> GatePlan:
    """Two runs of one model differ by sampling alone, so k times the samples leave a kth of the variance."""
    scores, level = _loaded(table), 1 - confidence
    pair, differences = _closest_pair(table, scores, baseline)
    limits = table.limits(scores.lowest, scores.highest, scores.binary)
    width = limits[1] - limits[0] if limits else None
    if width is not None and tolerance >= width:
        raise InputError(
            f"tolerance is in the units of the scores, and must be below {width:g}; got {tolerance:g}. "
            "For two points of accuracy, give 0.02."
        )
    seen, count = float(np.mean(differences**2)), len(differences)
    if scores.binary:
        variance = float(clopper_pearson_upper(np.count_nonzero(differences), count, _NOISE_LEVEL))
    elif seen or width:
        variance = seen - special.ndtri(_NOISE_LEVEL) * float(np.std(differences**2)) / math.sqrt(count)
    else:
        raise InputError("The pilot's two runs are the same on every row, so it shows no noise to plan for.")

    def chance(n: int, variance: float) -> float:
        if width is None:
            return normal_power(n, tolerance, math.sqrt(variance), level)
        return gaffke_power(n, tolerance / width, max(math.sqrt(variance) / width, 1e-9), 0.0, level)

    def needed(variance: float) -> int:
        guess = 40 * (variance / tolerance + (width or 0)) / tolerance
        return rows_reaching(lambda n: _probit(chance(n, variance)), float(special.ndtri(power)), guess)

    questions = tuple(needed(variance / times) for times in _MORE_SAMPLES)
    return GatePlan(
        n=questions[0],
        tolerance=tolerance,
        samples=_MORE_SAMPLES,
        questions=questions,
        pilot_n=count,
        pilot_power=chance(count, seen),
        pair=pair,
        method="paired t test" if width is None else "Gaffke's paired test",
        power=power,
        confidence=confidence,
        notes=table.notes,
    )


def _loaded(table: ScoreTable) -> SignedTable:
    if min(table.shape) < 2:
        raise InputError(f"A pilot needs at least two rows and two candidates; its shape is {table.shape}.")
    scores = load(table)
    is_grouped = table.grouping and not table.grouping.codes.are_unique
    if is_grouped or table.in_time(may_wander=not scores.binary) or table.dependence:
        raise InputError(
            "The pilot's rows are grouped or dated, so they may depend on each other, and a plan counts independent "
            "examples. Pass one row for each independent unit, such as each group's mean. If the rows are "
            f"independent, pass {spelled(groups=False)}."
        )
    return scores


def _closest_pair(
    table: ScoreTable, scores: SignedTable, baseline: Hashable | None
) -> tuple[tuple[Hashable, ...], Floats]:
    """The leader and the runner-up or baseline, and their differences."""
    order = np.argsort(scores.means if table.lower_is_better else -scores.means, kind="stable")
    second = order[1] if baseline is None else table.named_position(baseline) or 0
    first = order[order != second][0]
    columns = scores.columns(np.array([first, second]))
    return (table.names[first], table.names[second]), columns[:, 0] - columns[:, 1]


def _on_binary_scores(differences: Floats, level: float) -> _Test:
    """`compare` rules a candidate out by McNemar's test, which also decides whether it proves a gain above 0."""
    differing = np.count_nonzero(differences)
    rate = float(clopper_pearson_upper(differing, len(differences), _NOISE_LEVEL))

    @cache  # the searches and the curve meet at the same points
    def power(n: int, gap: float) -> float:
        return mcnemar_power(n, gap, max(rate, gap), level)

    return _Test(power, "exact McNemar test", 1.0, differing / len(differences))


def _on_real_scores(differences: Floats, width: float | None, level: float) -> _Test:
    if np.ptp(differences) == 0:
        raise InputError(
            "The two candidates differ by the same amount on every row of the pilot, so it shows no noise to "
            "plan for. Use a larger pilot, or name another candidate as baseline."
        )
    freedom = len(differences) - 1
    noise = (differences - differences.mean()) * math.sqrt(
        (freedom + 1) / special.chdtri(freedom, 1 - _NOISE_LEVEL)
    )
    deviation = float(noise.std())
    if width is None:
        return _Test(lambda n, gap: normal_power(n, gap, deviation, level), "paired t test")
    skew = float((noise**3).mean()) / deviation**3
    return _Test(
        lambda n, gap: gaffke_power(n, gap / width, deviation / width, skew, level),
        "Gaffke's paired test",
        width,
    )


def _ample_gap(test: _Test, n: int, power: float, differences: Floats) -> float:
    """A gap that n rows detect, or one past the widest if there is none."""
    gap = max(float(differences.std()), (test.width or 0) / n) / math.sqrt(n)
    while gap < test.widest_gap and test.power(n, gap) < power:
        gap *= 2
    return gap


def _probit(power: float) -> float:
    """A scale on which power is nearly a straight line, for the search."""
    return float(special.ndtri(min(power, 1.0)))


def _textbook(width: float | None, level: float, power: float, n: int, gap: float | None) -> float | None:
    """By Hoeffding's inequality: the examples for `gap`, or without one, the gap that n examples detect."""
    if width is None:
        return None
    reach = width * math.sqrt(2) * (math.sqrt(-math.log(level)) + math.sqrt(-math.log1p(-power)))
    return reach / math.sqrt(n) if gap is None else math.ceil((reach / gap) ** 2)
