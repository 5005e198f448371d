"""`compare` on groups and time series."""

import numpy as np
import pandas as pd
import pytest
from scipy import signal

from rademacher import InputError, compare, read_scores


def daily(values, **columns):
    return (
        pd.DataFrame(values, index=pd.bdate_range("2020-01-01", periods=len(values)))
        .rename(columns=str)
        .assign(**columns)
    )


def test_copying_rows_within_groups_buys_nothing():
    scores = np.random.default_rng(0).beta(3, 1, (80, 4))
    plain = compare(scores)
    copied = compare(np.repeat(scores, 5, axis=0), groups=np.repeat(np.arange(80), 5))
    assert (copied.n, copied.n_units, copied.unit) == (400, 80, "group")
    assert copied.proved.value == pytest.approx(plain.proved.value)
    assert copied.luck == pytest.approx(plain.luck, abs=1e-5)
    assert copied.calibrated.value == pytest.approx(plain.calibrated.value, abs=0.02)


def test_few_unequal_groups_stay_honest_and_useful(real_data):
    result = compare(read_scores(real_data / "tables" / "swebench_verified.csv"), groups="group")
    assert (result.score, result.n_units) == (pytest.approx(0.792), 12)
    assert result.proved.value < 0.2 < 0.45 < result.calibrated.value < 0.7
    assert result.calibrated.status == result.could_be_best_status == "approximate"
    assert "new groups" in " ".join(result.assumptions)


def test_many_unequal_groups_get_a_proved_set():
    rng = np.random.default_rng(0)
    groups = rng.integers(300, size=1200)
    result = compare(rng.random((1200, 3)) < [0.8, 0.79, 0.5], groups=groups, baseline=2)
    assert (set(result.could_be_best), result.could_be_best_status) == ({0, 1}, "proved")
    assert 0.7 < result.proved.value < result.score
    assert 0.1 < result.baseline.proved.value < result.baseline.gain


def test_one_group_gives_no_estimate():
    result = compare(np.eye(6), groups=["a"] * 6)
    assert (result.calibrated, len(result.could_be_best)) == (None, 6)
    assert result.proved.value < 0.01


def test_dates_make_a_time_series_in_any_order():
    frame = daily(np.random.default_rng(0).random((400, 3)))
    result = compare(frame)
    assert (result.proved, result.unit, result.calibrated.status) == (None, "block", "approximate")
    assert compare(frame.sample(frac=1, random_state=0)).calibrated.value == pytest.approx(
        result.calibrated.value
    )
    assert compare(frame, time_series=False).proved is not None


def test_persistent_series_get_longer_blocks_and_wider_bounds():
    series = signal.lfilter([1], [1, -0.95], np.random.default_rng(0).normal(size=(3000, 3)), axis=0)
    blocked, naive = compare(series, time_series=True), compare(series, time_series=False)
    assert blocked.n_units < 25
    assert blocked.score - blocked.calibrated.value > 4 * (naive.score - naive.calibrated.value)


def test_sharpe_ratio_and_its_standard_error():
    returns = np.random.default_rng(0).normal(0.1, 1, (2520, 1))
    result = compare(daily(returns, cash=0.0), metric="sharpe", baseline="cash")
    assert result.score == pytest.approx(returns.mean() / returns.std(ddof=1) * np.sqrt(252))
    assert (result.periods_per_year, result.baseline.score, result.proved) == (252, 0, None)
    assert result.score - result.calibrated.value == pytest.approx(1.7 / np.sqrt(10), rel=0.25)


def test_sharpe_ratio_needs_a_frequency_and_some_risk():
    returns = np.random.default_rng(0).normal(size=(50, 2))
    with pytest.raises(InputError, match="periods-per-year"):
        compare(returns, metric="sharpe")
    with pytest.raises(InputError, match=r"'bills'.*infinite"):
        compare(daily(returns, bills=0.01), metric="sharpe")


def test_day_numbers_and_elapsed_times_make_a_time_series():
    frame = daily(np.random.default_rng(0).random((100, 2)))
    expected = compare(frame).calibrated.value
    numbered = frame.assign(day=range(100)).sample(frac=1, random_state=0).reset_index(drop=True)
    for timed in (numbered, frame.set_index(frame.index - frame.index[0])):
        assert compare(timed).calibrated.value == pytest.approx(expected)
        assert compare(timed, time_series=False).proved is not None
