"""Does `compare` deliver what `plan` promises? Run `python -m benchmarks.coverage.plan`."""

import numpy as np

from benchmarks.harness import Tally, print_tallies
from rademacher import compare, plan

_FEW_DRAWS = 64  # the proved figures do not use them


def margin_tally(count, accuracy, runs):
    """Equal, independent candidates: the margin must hold, and so must the bound."""
    rng, planned = np.random.default_rng(0), plan(margin=0.08, n_candidates=count)
    found = [compare(rng.random((planned.n, count)) < accuracy, n_draws=_FEW_DRAWS) for _ in range(runs)]
    widths = np.array([each.score - each.proved.value for each in found])
    held = sum(each.score - planned.margin <= each.proved.value <= accuracy for each in found)
    setting = f"n={planned.n}, N={count}, accuracy {accuracy}"
    return Tally("plan.margin", "proved", setting, held, runs, float(widths.mean()))


def binary_pair(disagreement):
    def draw(rng, n, gap):
        cell, only_second = rng.random(n), (disagreement - gap) / 2
        return np.c_[cell >= only_second, (cell < only_second) | (cell >= disagreement)]

    return draw


def bounded_pair(rng, n, gap):
    return rng.beta(2, 5, (n, 2)) * 0.8 + [gap, 0]


def skewed_pair(rng, n, gap):
    return rng.lognormal(0, 0.7, (n, 2)) + np.array([gap, 0])


def power_tally(name, draw, pilot_n, gap, baseline, runs):
    """Each run plans from a pilot of its own, then collects that many rows."""
    rng, held, sizes = np.random.default_rng(0), 0, []
    for _ in range(runs):
        sizes.append(plan(pilot=draw(rng, pilot_n, gap), gap=gap, baseline=baseline).n)
        found = compare(draw(rng, sizes[-1], gap), baseline=baseline, n_draws=_FEW_DRAWS)
        held += 1 not in found.could_be_best if baseline is None else found.baseline.proved.value > 0
    setting = f"{name}, pilot of {pilot_n}, gap {gap}, median n={np.median(sizes):.0f}"
    return Tally(
        "plan.power", "approximate", setting + ", baseline" * bool(baseline), held, runs, nominal=0.8
    )


def tallies(effort=1.0):
    many, few = max(20, int(2000 * effort)), max(20, int(600 * effort))
    yield margin_tally(1, 0.5, many)
    yield margin_tally(100, 0.55, many)
    yield power_tally("disagreement 0.1", binary_pair(0.1), 50, 0.03, None, few)
    yield power_tally("disagreement 0.3", binary_pair(0.3), 5000, 0.03, None, few)
    yield power_tally("disagreement 0.3", binary_pair(0.3), 5000, 0.1, 1, few)
    yield power_tally("scores in [0, 1]", bounded_pair, 200, 0.02, None, few)
    yield power_tally("skewed, unbounded", skewed_pair, 200, 0.2, None, few)


if __name__ == "__main__":
    print_tallies(tallies())
