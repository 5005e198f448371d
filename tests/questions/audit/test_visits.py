"""Repeated visits: every row gives the answer, and one row of each patient the proof."""

import numpy as np
import pandas as pd
import pytest
from scipy import stats

from rademacher import audit, threshold
from rademacher.questions.threshold.grouped import GroupedBands


def clinic(seed):
    """The ill come more often and score 2 higher. Most of a score's unit variance is the patient's."""
    rng = np.random.default_rng(seed)
    is_ill = rng.random(300) < 0.2
    patient = np.arange(300).repeat(rng.geometric(np.where(is_ill, 0.1, 0.3)))
    noise = 0.8 * rng.normal(size=300)[patient] + 0.6 * rng.normal(size=len(patient))
    return noise + 2 * is_ill[patient], is_ill[patient], patient


SCORES, ILL, PATIENT = clinic(0)


def obvious_lower(hits, rows, patient, level, ratio=1):
    hits, rows = (np.bincount(patient, each) for each in (hits & rows, rows))
    misses = rows - hits
    if not hits.any():
        return 0
    unseen = max(max(1, ratio) * (rows @ rows) / rows.sum(), misses @ misses / max(1, misses.sum()))
    hits, rows = np.r_[hits, 0], np.r_[rows, unseen]
    rate = hits.sum() / rows.sum()
    effective = rate * (1 - rate) / (((hits - rate * rows) ** 2).sum() / rows.sum() ** 2)
    return stats.beta.ppf(level, rate * effective, (1 - rate) * effective)


def test_the_running_sums_give_each_thresholds_own_bound():
    scores, ill, patient = SCORES.round(1), ILL ^ (np.arange(len(ILL)) % 7 == 0), PATIENT
    cuts, sizes = np.array([9, 2.5, 1.0, -0.3, -9]), np.bincount(patient)[patient]
    curves, ratio = GroupedBands(scores, ill, patient, 0.05).at(cuts), sizes[ill].mean() / sizes[~ill].mean()
    for k, flagged in enumerate(scores >= cuts[:, None]):
        assert curves.recall.lows[k] == pytest.approx(obvious_lower(flagged, ill, patient, 0.0005))
        assert curves.false_positive_rate.highs[k] == pytest.approx(
            1 - obvious_lower(~flagged, ~ill, patient, 0.0005)
        )
        assert curves.precision.lows[k] == pytest.approx(
            obvious_lower(ill, flagged, patient, 0.0005, 1 / ratio)
        )
        assert curves.negative_predictive_value.lows[k] == pytest.approx(
            obvious_lower(~ill, ~flagged, patient, 0.0005, ratio)
        )


def test_visits_that_are_copies_give_clopper_and_pearsons_bounds_on_the_patients():
    rng = np.random.default_rng(0)
    once = pd.DataFrame({"patient_id": range(200), "s": rng.random(200), "kind": np.arange(200) % 3})
    once["y"], once["call"] = rng.random(200) < once["s"], once["s"] > 0.5
    tables = (once, pd.concat([once] * 4))
    exact, found = (audit(each, y="y", predictions="call", by="kind").to_frame() for each in tables)
    for name in ("rate", "at_least", "at_most"):
        assert found[name].to_list() == pytest.approx(exact[name].to_list())
    for target in ({"min_recall": 0.8}, {"max_false_positive_rate": 0.2}, {"min_recall": 0.999}):
        exact, found = (threshold("s", "y", data=each, **target) for each in tables)
        assert (found.met, found.closest.observed) == (exact.met, exact.closest.observed)


def test_the_answer_takes_every_row_whatever_the_seed_and_the_proof_stands_beside_it():
    table = pd.DataFrame(
        {"patient_id": PATIENT, "s": SCORES, "y": ILL, "call": SCORES > 1, "kind": PATIENT % 2}
    )
    first, *others = (threshold("s", "y", data=table, min_sensitivity=0.8, rng=seed) for seed in range(4))
    assert all(other.value == first.value for other in others)
    assert first.closest.observed["recall"] == np.mean(SCORES[ILL] >= first.value)
    assert (first.n, first.recall.status) == (len(table), "approximate")
    assert (first.one_row_each.n, first.one_row_each.recall.status) == (300, "proved")
    assert first.one_row_each.closest.rule in " ".join(first.report().verdict)
    rates = audit(table, y="y", predictions="call", by="kind")
    assert rates.rates[0].rate == pytest.approx(np.mean((table["call"] != ILL)[PATIENT % 2 == 0]))
    assert [each.rates[0].at_most.status for each in (rates, rates.one_row_each)] == ["approximate", "proved"]
    assert "Proved, one row each" in rates.to_html()
    assert threshold("s", "y", data=table, time_series=True).one_row_each is None


@pytest.mark.parametrize("y", [[1, 1, 1, 1], [0, 0, 0, 0], [0, 1, 0, 1]])
@pytest.mark.parametrize(
    "target", ["min_recall", "min_precision", "min_negative_predictive_value", "max_false_positive_rate"]
)
def test_two_patients_show_nothing(y, target):
    result = threshold([1, 1, 2, 3], y, groups=[0, 0, 1, 1], **{target: 0.1 if "max" in target else 0.9})
    assert not result.met
    assert "nan" not in result.to_html().split("</style>")[1]


def test_the_recall_holds_as_often_as_stated_and_would_not_with_visits_taken_as_independent():
    held = np.zeros(2)
    for seed in range(100):
        scores, ill, patient = clinic(seed)
        found = (
            threshold(scores, ill, groups=each, min_recall=0.8, confidence=0.9) for each in (patient, False)
        )
        held += [stats.norm.cdf(2 - each.value) >= 0.8 for each in found]
    assert held[0] >= 85 > 75 > held[1]
