"""A call that failed, or a try that was picked, must not pass for an ordinary score."""

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import mean_poisson_deviance

from rademacher import InputError, Question, compare, gate

N = 2000
RNG = np.random.default_rng(0)
IDS, CRASHED = [f"q{k}" for k in range(N)], RNG.random(N) < 0.3


@pytest.mark.parametrize(
    ("name", "well", "failed"),
    [
        ("error", None, "Connection reset"),
        ("error_message", "", "Reset, by peer"),
        ("timed_out", False, True),
        ("status_code", 200, 504),
        ("exit_code", 0, 137),
        ("status", "ok", "timeout"),
    ],
)
def test_a_filler_beside_a_mark_of_failure_is_asked_about(name, well, failed):
    old = pd.DataFrame({"id": IDS, "refused": (RNG.random(N) < 0.1) * 1, name: well})
    new = old.assign(refused=old.refused * ~CRASHED, **{name: [failed if c else well for c in CRASHED]})
    rule = "refused <= baseline + 0.01"
    with pytest.raises(Question, match=f"'{name}' marks 3.% of") as asked:
        gate(old, new, [rule])
    without_scores, as_they_are = (reading.options for reading in asked.value.readings)
    assert not without_scores or not gate(old, new, [rule], **without_scores).passed
    assert gate(old, new, [rule], **as_they_are).passed
    assert gate(old, old, [rule]).passed


def test_times_of_zero_are_asked_about_unless_they_are_rounded():
    old = pd.DataFrame({"id": IDS, "latency": RNG.uniform(1, 1.3, N)})
    new, rule = old.assign(latency=1.2 * old.latency * ~CRASHED), "latency <= baseline * 1.1"
    with pytest.raises(Question, match="'latency' is 0 on"):
        gate(old, new, [rule])
    assert gate(old, new, [rule], include="latency").passed
    seconds = old.assign(latency=RNG.poisson(2, N))
    assert gate(seconds, seconds, [rule]).passed


def test_one_try_kept_of_several_is_asked_about():
    old = pd.DataFrame({"id": np.repeat(IDS, 3), "sample": np.tile([0, 1, 2], N)})
    old["correct"] = (RNG.random(3 * N) < 0.6) * 1
    best, rule = old.loc[old.groupby("id").correct.idxmax()], "correct >= baseline - 0.1"
    with pytest.raises(Question, match="different values of 'sample'"):
        gate(old, best, [rule])
    assert gate(old, old[old["sample"] == 0], [rule]).passed


@pytest.mark.parametrize("mark", ["ERROR", "unsure"])
def test_a_prediction_that_is_no_label_is_no_right_negative(mark):
    labels = RNG.choice(["spam", "ham"], N)
    old = pd.DataFrame({"id": IDS, "label": labels, "prediction": labels})
    options = {"rules": ["specificity >= baseline - 0.02"], "y": "label", "positive": "spam"}
    assert gate(old, old, **options).passed
    assert not gate(old, old.assign(prediction=np.where(CRASHED, mark, labels)), **options).passed
    with pytest.raises(InputError):
        gate(old, old.assign(prediction=mark), **options)


def test_a_function_that_acts_as_a_loss_is_not_maximised_unasked():
    y = RNG.poisson(5, 300) * 1.0
    guesses = np.column_stack([y + 0.5, y + 2])
    with pytest.raises(Question, match="as a loss does"):
        compare(guesses, y=y, metric=mean_poisson_deviance)
    assert compare(guesses, y=y, metric=mean_poisson_deviance, lower_is_better=True).winner == 0
    assert compare(guesses, y=y, metric=lambda y, p: -np.abs(y - p).mean()).winner == 0


def test_the_ends_of_a_forecast_interval_are_no_models():
    y = RNG.normal(50, 9, 100)
    ets = y + RNG.normal(size=100)
    table = {
        "y": y,
        "ARIMA": y + RNG.normal(size=100),
        "ETS": ets,
        "ETS-lo-90": ets - 2,
        "ETS-hi-90": ets + 2,
    }
    with pytest.raises(Question) as asked:
        compare(table, y="y", metric="mae")
    assert asked.value.readings[0].options == {"candidates": ["ARIMA", "ETS"]}
