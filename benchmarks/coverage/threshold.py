"""Coverage of `threshold`, on sources whose true rates are known exactly."""

from dataclasses import dataclass, replace

import numpy as np

import rademacher
from benchmarks.harness import Tally, print_tallies

TARGET = 0.8
HAIR = 1e-6


@dataclass(frozen=True)
class Source:
    """Scores 0, 1, 2, ... have these masses and chances of a positive label. `spread` unties them."""

    name: str
    n: int
    masses: np.ndarray
    chances: np.ndarray
    spread: bool

    def draw(self, rng):
        atoms = rng.choice(len(self.masses), self.n, p=self.masses)
        return atoms + self.spread * rng.random(self.n), rng.random(self.n) < self.chances[atoms]

    def mirrored(self):
        """As hard for negative predictive value as this is for precision."""
        return replace(self, masses=self.masses[::-1], chances=1 - self.chances[::-1])

    def rates(self, thresholds):
        reach = np.arange(len(self.masses)) - np.asarray(thresholds)[..., None]
        flagged = self.masses * (np.clip(reach + 1, 0, 1) if self.spread else reach >= 0)
        hits, misses = flagged @ self.chances, flagged @ (1 - self.chances)
        positives = self.masses @ self.chances
        with np.errstate(invalid="ignore"):
            precision = hits / (hits + misses)
            passed = self.masses - flagged
            negative_predictive_value = passed @ (1 - self.chances) / passed.sum(axis=-1)
        return {
            "precision": precision,
            "recall": hits / positives,
            "false_positive_rate": misses / (1 - positives),
            "sensitivity": hits / positives,
            "specificity": 1 - misses / (1 - positives),
            "negative_predictive_value": negative_predictive_value,
        }


def sources():
    def even(name, n, chances, spread):
        return Source(name, n, np.full(len(chances), 1 / len(chances)), np.asarray(chances, float), spread)

    yield even("precision just short everywhere", 2000, [TARGET - HAIR], True)
    yield even("the same, 8 tied scores", 400, [TARGET - HAIR] * 8, False)
    yield even("precision dips to the target 20 times", 1000, [0.6 - HAIR, 1] * 20, True)
    yield even("the same, tied", 1000, [0.6 - HAIR, 1] * 20, False)
    yield even("the top scores are wrong, tied", 300, [0.2, *[TARGET - HAIR] * 4, *[1 - HAIR] * 4, 0], False)
    yield even("a clean top, then a cliff", 2000, [0] * 6 + [1] * 4, True)
    yield even("calibrated scores", 3000, np.linspace(0, 1, 50), True)
    yield even("few examples", 60, np.linspace(0.3, 1, 10), True)


def holds(bound, truth):
    """A threshold that flags nothing has no precision to be wrong about."""
    return not (truth < bound.value if bound.side == "lower" else truth > bound.value)


def bands_hold(source, result):
    point, curves = result.closest, result.curves
    truths, at_point = source.rates(curves.thresholds), source.rates(point.value)
    outside = [
        (truth < np.array(getattr(curves, rate).lows) - 1e-12)
        | (truth > np.array(getattr(curves, rate).highs) + 1e-12)
        for rate, truth in truths.items()
    ]
    return not np.any(outside) and all(
        holds(getattr(point, rate), at_point[rate]) for rate in point.from_bands
    )


def tallies(effort=1.0):
    runs = max(20, round(2000 * effort))
    for index, source in enumerate(sources()):
        rng, mirror_rng, records = np.random.default_rng(index), np.random.default_rng([index, 1]), {}
        for _ in range(runs):
            scores, y = source.draw(rng)
            asked = {"precision": {"min_precision": TARGET}}
            if index in (0, 1, 7):
                asked |= {
                    "recall": {"min_recall": 0.8},
                    "false_positive_rate": {"max_false_positive_rate": 0.2},
                    "specificity": {"min_specificity": 0.8},
                    "recall and precision": {"min_recall": 0.3, "min_precision": TARGET},
                }
            asked["negative predictive value"] = {"min_negative_predictive_value": TARGET}
            for name, targets in asked.items():
                is_mirrored = name == "negative predictive value"
                own = source.mirrored() if is_mirrored else source
                result = rademacher.threshold(
                    *(own.draw(mirror_rng) if is_mirrored else (scores, y)), **targets
                )
                point, truths = result.closest, own.rates(result.closest.value)
                held = all(holds(getattr(point, rate), truths[rate]) for rate in result.targets)
                width = max(abs(point.observed[rate] - getattr(point, rate).value) for rate in result.targets)
                records.setdefault(f"threshold: {name} target", []).append(
                    (held or not result.met, width if result.met else np.nan)
                )
                if name == "precision" or is_mirrored:
                    records.setdefault(f"threshold: closest {name}", []).append((held or result.met, np.nan))
                if name == "precision":
                    records.setdefault("threshold: bands", []).append((bands_hold(source, result), np.nan))
        for figure, outcomes in records.items():
            held, widths = np.transpose(outcomes)
            width = np.nanmean(widths) if np.isfinite(widths).any() else np.nan
            yield Tally(figure, "proved", f"{source.name}, n = {source.n}", held.sum(), runs, width)


if __name__ == "__main__":
    print_tallies(tallies())
