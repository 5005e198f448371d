"""Paired proofs of the gain in F1, precision and ratios."""

import numpy as np
import pytest
from scipy import optimize, stats

from rademacher import compare
from rademacher.evidence.scale import UNIT, Scale
from rademacher.metrics import METRICS
from rademacher.metrics.base import Predictions

KINDS = np.indices((2, 2, 2)).reshape(3, -1).T  # the label, the new prediction and the old
PARTS = {"f1": lambda y, p: (2 * y * p, y + p), "precision": lambda y, p: (y * p, p)}


def challenger(counts, metric="f1"):
    y, new, old = np.repeat(KINDS, counts, axis=0).T
    return compare(np.c_[old, new], y=y, metric=metric, baseline=0, n_draws=64).challenger


@pytest.mark.parametrize(("metric", "trials"), [("f1", 360), ("precision", 270)])
def test_the_bound_is_a_quantile_of_randomly_weighted_rows(metric, trials):
    counts = np.array([640, 0, 0, 60, 65, 0, 25, 210])
    (a, d), (old_a, old_d) = (PARTS[metric](KINDS[:, 0], KINDS[:, k]) for k in (1, 2))
    weights = np.random.default_rng(0).gamma(np.r_[counts, 1], size=(100_000, 9))
    ends = stats.beta.ppf([0.0025, 0.9975], [210, 211], [trials - 209, trials - 210])

    def excess(gain, rate):
        payoffs = a - (rate + gain) * d - old_a + rate * old_d
        return np.quantile(weights @ np.r_[payoffs, payoffs.min()], 0.045)

    rates = 2 * ends / (1 + ends) if metric == "f1" else ends
    expected = min(optimize.brentq(excess, -0.1, 0.1, (rate,), 1e-6) for rate in rates)
    assert challenger(counts, metric).proved.value == pytest.approx(expected, abs=2e-4)
    assert expected > 0


def test_identical_predictions_lose_only_the_rows_that_did_not_show():
    found = challenger(2 * np.array([640, 0, 0, 60, 90, 0, 0, 210]))
    assert -0.005 < found.proved.value < -0.003
    assert found.proved_high.value == pytest.approx(-found.proved.value)


@pytest.mark.parametrize("metric", PARTS)
def test_a_model_that_flags_nothing_gets_a_bound(metric):
    for counts in ([9, 0, 0, 0, 3, 0, 0, 0], [9, 0, 0, 0, 0, 3, 0, 0], [9, 0, 0, 0, 0, 0, 3, 0]):
        found = challenger(counts, metric)
        assert -1 <= found.proved.value <= found.gain <= found.proved_high.value <= 1


@pytest.mark.parametrize("metric", PARTS)
def test_coverage_of_a_rate(metric):
    shares, rng = np.array([50, 2, 12, 6, 5, 3, 7, 15]) / 100, np.random.default_rng(0)
    new, old = (np.divide(*(np.array(PARTS[metric](KINDS[:, 0], KINDS[:, k])) @ shares)) for k in (1, 2))
    failures = 0
    for _ in range(60):
        rows = rng.choice(KINDS, 1000, p=shares)
        proofs = METRICS[metric].measure(Predictions(rows[:, 0], rows[:, 1:])).proofs(UNIT)
        failures += proofs.gain_floor(np.array([0]), 1, 0.3).merit > new - old
    assert 0 < failures <= 18


def test_a_ratio_is_paired_in_either_direction():
    errors, words = np.tile([2.0, 1.0], (200, 1)), np.full(200, 10.0)
    proofs = METRICS["ratio"].measure(Predictions(words, errors, (0, 10))).proofs
    # With equal payoffs w and a worst one of −h, the p-value is (h/(h + w))ⁿ.
    step = 0.05 ** (-1 / 200) - 1
    for lower_is_better in (False, True):
        floors = [
            proofs(Scale(lower_is_better, None)).gain_floor(np.array([k]), 1 - k, 0.05).merit for k in (0, 1)
        ]
        assert floors[lower_is_better] == pytest.approx((0.1 - step) / (1 + step), abs=1e-4)
        assert floors[not lower_is_better] == pytest.approx(-0.1 - step, abs=1e-4)
