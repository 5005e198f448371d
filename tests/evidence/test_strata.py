"""Macro-averages and balanced accuracy, where a few large parts are dealt into hands."""

import numpy as np
import pytest
from scipy import stats

from rademacher import compare
from rademacher.evidence import strata

TASKS = np.repeat([0, 1], [400, 600])
MACRO = {"by": TASKS, "average": "macro", "n_draws": 2}


def test_hands_of_0_and_a_half_give_half_of_clopper_pearson():
    """One task is all failed, so a hand scores half of its one row of the other, in every deal."""
    bound = compare(np.arange(1000) < 300, score_range=(0, 1), **MACRO).proved
    level = 0.05 * 11 / 21
    assert "dealt" in bound.method
    assert bound.value == pytest.approx(stats.beta.ppf(level, 300, 101) / 2, abs=2e-4)


def test_each_hand_is_a_macro_average_of_its_own_rows():
    """Each row in turn is the only success, which shows its weight in each hand."""
    tasks = np.repeat([0, 1], [3, 7])
    proofs = strata._dealt(np.eye(10), tasks, np.zeros(10), 0, strata.UNIT)
    weights = np.stack([proofs._hands(row, 5) for row in range(10)])  # (rows, deals, hands)
    assert ((weights > 0).sum(axis=2) == 1).all()
    for task in 0, 1:
        assert weights[tasks == task].sum(axis=0) == pytest.approx(np.full((5, 3), 0.5))


@pytest.mark.parametrize("rates", [(0.3, 0.9), (0.99, 0.97)])
def test_dealt_tasks_cover_when_each_is_sorted_by_score(rates):
    rng, misses = np.random.default_rng(0), 0
    for _ in range(120):
        scores = np.concatenate([np.sort(rng.random(n) < p) for n, p in zip((400, 600), rates, strict=True)])
        misses += compare(scores, confidence=0.7, **MACRO).proved.value > np.mean(rates)
    assert 5 <= misses <= 0.3 * 120


def test_dealing_narrows_a_gain_and_mirrors_for_losses(monkeypatch):
    scores = np.random.default_rng(0).random((1000, 2)) < [0.7, 0.75]
    options = MACRO | {"baseline": 0, "challenger": 1}
    dealt = compare(scores, **options).challenger
    mirrored = compare(5.0 * ~scores, lower_is_better=True, score_range=(0, 5), **options).challenger
    assert mirrored.proved.value == pytest.approx(5 * dealt.proved.value, abs=0.015)
    monkeypatch.setattr(strata, "_HANDS", 10**6)
    assert dealt.gain - dealt.proved < 0.8 * (dealt.gain - compare(scores, **options).challenger.proved)


def test_balanced_accuracy_is_dealt_from_400_rows_of_each_label():
    for n, is_dealt in (399, False), (400, True):
        y = np.repeat([0, 1], [n, 900])
        guesses = y ^ (np.random.default_rng(n).random(len(y)) < 0.2)
        assert ("dealt" in compare(guesses, y=y, metric="balanced_accuracy").proved.method) == is_dealt
