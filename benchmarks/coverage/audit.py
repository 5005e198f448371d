"""Coverage of `audit`. Samples are drawn from a large fixed population, so every true rate is exact."""

from dataclasses import dataclass

import numpy as np

import rademacher
from benchmarks.harness import Tally, print_tallies
from rademacher.classes.slices.space import Grid, SliceSpace
from rademacher.data.column import as_columns
from rademacher.questions.audit.slice_bounds import SliceBounds

POPULATION = 20_000


@dataclass(frozen=True)
class Setting:
    name: str
    n: int
    columns: dict
    chances: np.ndarray  # each member's expected loss
    depth: int = 2
    size: float = 1.0  # of a loss, which is otherwise 0
    repeats: int = 1

    def draw(self, rng):
        members = rng.integers(POPULATION, size=self.n)
        X = {name: values[members] for name, values in self.columns.items()}
        losses = self.size * (rng.random(self.n) < self.chances[members] / self.size)
        if self.repeats > 1:
            X["id"] = np.arange(self.n)
        return {name: values.repeat(self.repeats) for name, values in X.items()}, losses.repeat(self.repeats)

    def truth(self, conditions):
        attributes = {attribute.name: attribute for attribute in as_columns(self.columns)}
        return self.chances[np.logical_and.reduce([c.holds(attributes[c.column]) for c in conditions])].mean()


def settings():
    rng = np.random.default_rng(0)
    numbers = {name: rng.random(POPULATION) for name in "abc"}
    codes = {name: rng.integers(4, size=POPULATION) for name in "abcd"}
    mixed = {
        "a": numbers["a"].round(1),
        "b": np.where(codes["b"] == 0, np.nan, numbers["b"]),
        "c": codes["c"],
    }
    flat = np.full(POPULATION, 0.2)
    yield Setting("noise, categories", 2000, codes, flat)
    yield Setting("noise, numbers", 1000, numbers, flat)
    yield Setting("noise, ties and missing cells, depth 3", 300, mixed, flat, depth=3)
    yield Setting("noise, one column, rare errors", 2000, {"a": numbers["a"]}, flat / 20, depth=1)
    yield Setting("noise, losses of 0 or 0.9", 500, mixed, flat, size=0.9)
    yield Setting("noise, every row five times under one id", 400, codes, flat, repeats=5)
    stripes = (numbers["a"] * 50 % 1 < 0.3).astype(float)
    yield Setting("errors fixed by the cut column", 300, {"a": numbers["a"]}, stripes, depth=1)
    yield Setting("one much better slice", 1000, mixed, np.where(codes["c"] == 0, 0.0, 0.3))
    yield Setting(
        "one worse slice", 1000, mixed, np.where((codes["c"] == 0) & (numbers["a"] > 0.5), 0.5, 0.2)
    )


def claims_hold(setting, result):
    overall = setting.chances.mean()
    truths = [setting.truth(found.conditions) for found in result.worse]
    worse = all(truth > overall + 1e-12 for truth in truths)
    bounded = all(s.at_least.value <= t <= s.at_most.value for s, t in zip(result.worse, truths, strict=True))
    return worse, worse and bounded and overall <= result.overall_at_most.value


def every_slice_holds(setting, X, losses, result):
    """At depth 1: the bounds of all the searched slices, listed or not, and the ceilings over them."""
    space = SliceSpace(as_columns(X), Grid(depth=1, bins=20, min_size=10), len(X))
    bounds = SliceBounds(space, losses, 0.05)
    for chosen in (((0, option),) for option in range(len(space.axes[0].options))):
        rows, truth = space.rows(chosen), setting.truth(space.conditions(chosen))
        if (
            not bounds.lower(chosen, rows)
            <= truth
            <= min(bounds.upper(chosen, rows), result.ceiling(rows.sum()).value)
        ):
            return False
    return True


def tallies(effort=1.0):
    for index, setting in enumerate(settings()):
        rng, records = np.random.default_rng(index + 1), {}
        runs = max(20, round((2000 if setting.depth == 1 or index == 0 else 500) * effort))
        is_noise = np.ptp(setting.chances) == 0
        for run in range(runs):
            X, losses = setting.draw(rng)
            result = rademacher.audit(
                X, losses, depth=setting.depth, n_draws=None if is_noise else 0, rng=run, loss_range=(0, 1)
            )
            worse, together = claims_hold(setting, result)
            outcomes = {("worse", "proved"): worse, ("all bounds together", "proved"): together}
            if is_noise:
                outcomes["worse or suspected", "calibrated"] = not (result.worse or result.suspected)
                outcomes["ceilings", "proved"] = result.ceilings[-1].at_most.value >= setting.chances[0]
            if setting.depth == 1:
                outcomes["every searched slice", "proved"] = every_slice_holds(setting, X, losses, result)
            for key, held in outcomes.items():
                records[key] = records.get(key, 0) + held
        for (figure, status), held in records.items():
            yield Tally(f"audit: {figure}", status, f"{setting.name}, n = {setting.n}", held, runs)
    rng, runs = np.random.default_rng(0), max(20, round(2000 * effort))
    p_values = [
        rademacher.audit(rng.integers(3, size=(200, 3)), rng.random(200) < 0.3, n_draws=19, rng=run).p_value
        for run in range(runs)
    ]
    yield Tally(
        "audit: p-value above 0.05", "proved", "noise, 19 shuffles", np.greater(p_values, 0.05).sum(), runs
    )


if __name__ == "__main__":
    print_tallies(tallies())
