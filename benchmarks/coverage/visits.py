"""Coverage of `threshold` and `audit` with `by` on every row of repeated visits, against exact true rates."""

from dataclasses import dataclass

import numpy as np
from scipy.special import ndtr

import rademacher
from benchmarks.coverage.audit_by import all_hold
from benchmarks.coverage.threshold import bands_hold, holds
from benchmarks.harness import Tally, print_tallies


@dataclass(frozen=True)
class Clinic:
    """A patient is ill or not. Scores are standard normal, and higher by `shift` for the ill."""

    name: str
    patients: int
    ill: float
    shift: float
    own: float  # the share of a score's variance that is the patient's
    visits: float  # on average
    ill_visits: float  # the same for the ill

    def draw(self, rng):
        is_ill = rng.random(self.patients) < self.ill
        patient = np.arange(self.patients).repeat(
            rng.geometric(1 / np.where(is_ill, self.ill_visits, self.visits))
        )
        noise = np.sqrt(self.own) * rng.normal(size=self.patients)[patient]
        noise += np.sqrt(1 - self.own) * rng.normal(size=len(patient))
        return noise + self.shift * is_ill[patient], is_ill[patient], patient

    @property
    def positives(self):
        return self.ill * self.ill_visits / (self.ill * self.ill_visits + (1 - self.ill) * self.visits)

    def rates(self, thresholds):
        recall, alarms = ndtr(self.shift - np.asarray(thresholds)), ndtr(-np.asarray(thresholds))
        hits, false = self.positives * recall, (1 - self.positives) * alarms
        return {
            "precision": hits / (hits + false),
            "recall": recall,
            "sensitivity": recall,
            "false_positive_rate": alarms,
            "specificity": 1 - alarms,
            "negative_predictive_value": (1 - self.positives - false) / (1 - hits - false),
        }


CLINICS = [
    Clinic("300 patients, 6 visits", 300, 0.3, 2, 0.6, 6, 6),
    Clinic("the ill come more often", 300, 0.15, 2, 0.9, 3, 12),
    Clinic("60 patients, visits all alike", 60, 0.5, 3, 1, 8, 8),
    Clinic("1,500 patients, visits unrelated", 1500, 0.3, 2, 0, 2, 2),
    Clinic("precision just short everywhere", 1000, 0.7 - 1e-6, 0, 0.5, 4, 4),
]
TARGETS = {
    "min_recall": 0.8,
    "min_specificity": 0.8,
    "min_precision": 0.7,
    "min_negative_predictive_value": 0.9,
}


def outcomes(clinic, rng, confidence):
    scores, y, patient = clinic.draw(rng)
    options = {"groups": patient, "confidence": confidence}
    for option, level in TARGETS.items():
        result, rate = (
            rademacher.threshold(scores, y, **{option: level}, **options),
            option.removeprefix("min_"),
        )
        held = holds(getattr(result.closest, rate), clinic.rates(result.closest.value)[rate])
        yield f"threshold on visits: {rate} target", held or not result.met
        yield f"threshold on visits: closest {rate}", held or result.met
    yield "threshold on visits: bands", bands_hold(clinic, result)
    true = clinic.rates(1.0)
    errors = clinic.positives * (1 - true["recall"]) + (1 - clinic.positives) * true["false_positive_rate"]
    truths = {
        "error rate": errors,
        "false positive rate": true["false_positive_rate"],
        "false negative rate": 1 - true["recall"],
        "precision": true["precision"],
    }
    for kind, by in (("patient", patient % 3), ("visit", rng.integers(3, size=len(y)))):
        result = rademacher.audit(None, y=y, predictions=scores >= 1, by=by, **options)
        yield (
            f"audit of visits, by kind of {kind}",
            all_hold(result, {k: np.full(3, v) for k, v in truths.items()}),
        )


def tallies(effort=1.0, confidence=0.95):
    runs = max(10, round(400 * effort))
    for index, clinic in enumerate(CLINICS):
        rng = np.random.default_rng(index)
        found = [dict(outcomes(clinic, rng, confidence)) for _ in range(runs)]
        for figure in found[0]:
            held = sum(each[figure] for each in found)
            yield Tally(figure, "approximate", clinic.name, held, runs, nominal=confidence)


if __name__ == "__main__":
    print_tallies(tallies())
    print_tallies(tallies(confidence=0.7))
