"""Methods that were each trained several times."""

import numpy as np
import pandas as pd
import pytest
from scipy import stats

from rademacher import InputError, compare

ROWS = 200


def trained(rng, runs=3):
    rates = rng.normal(0.75, 0.06, (2, runs, 1))
    old, new = (rng.random((2, runs, ROWS)) < rates).reshape(2, -1) * 1
    return pd.DataFrame(
        {"id": np.tile(range(ROWS), runs), "seed": np.repeat(range(runs), ROWS), "old": old, "new": new}
    )


def test_the_gain_is_bounded_by_students_t_over_rows_and_runs():
    table = trained(np.random.default_rng(0))
    gains = (table.new - table.old).groupby(table.id).mean()
    parts = [gains.var() / ROWS, *(table.groupby("seed")[["old", "new"]].mean().var() / 3)]
    freedom = sum(parts) ** 2 / (np.square(parts) / [ROWS - 1, 2, 2]).sum()
    expected = gains.mean() - stats.t.ppf(0.95, freedom) * np.sqrt(sum(parts))
    long = table.melt(["id", "seed"], var_name="method", value_name="correct")
    for form in (table, long):
        result = compare(form, runs="seed", baseline="old")
        assert (result.n, result.proved, result.challenger.proved) == (ROWS, None, None)
        assert (result.challenger.calibrated.status, "new runs" in result.population) == ("approximate", True)
        assert result.challenger.calibrated.value == pytest.approx(expected)


def test_equal_methods_are_rarely_called_better():
    rng, told = np.random.default_rng(1), {"baseline": "old", "n_draws": 8, "n_jobs": 1}
    tables = [trained(rng) for _ in range(150)]
    assert (
        np.mean([compare(table, runs="seed", **told).challenger.calibrated > 0 for table in tables]) <= 0.07
    )
    assert np.mean([compare(table, exclude="seed", **told).challenger.proved > 0 for table in tables]) > 0.12


def test_a_run_that_skipped_examples_is_refused():
    with pytest.raises(InputError, match="every run on every example"):
        compare(trained(np.random.default_rng(0))[5:], runs="seed", id_column="id")


@pytest.mark.parametrize("metric", ["mae", "smape"])
def test_one_large_error_needs_no_range(metric):
    rng = np.random.default_rng(0)
    truth = np.tile(rng.uniform(0.3, 0.4, 60), 3)
    table = {"id": np.tile(np.arange(60), 3), "seed": np.repeat([1, 2, 3], 60), "y": truth}
    table |= {name: truth + rng.normal(0, 0.03, 180) for name in ("rf_pred", "nn_pred")}
    table["rf_pred"][0] = 1.9
    result = compare(table, y="y", metric=metric, runs="seed", candidates=["rf_pred", "nn_pred"])
    assert result.calibrated.status == "approximate"
