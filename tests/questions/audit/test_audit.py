import json
import time

import mpmath
import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from scipy import stats

from rademacher import InputError, audit
from rademacher.bounds.binomial import chernoff_upper
from rademacher.bounds.slice_rates import beats_every_mean, log_fisher_p_value


def customers(n=20_000, seed=0, inside=0.3):
    rng = np.random.default_rng(seed)
    frame = pd.DataFrame({name: rng.random(n) for name in "abc"})
    frame["region"] = rng.choice(["north", "south", "east", "west"], n)
    frame["plan"] = rng.integers(4, size=n)
    planted = ((frame["region"] == "north") & (frame["a"] > 0.76)).to_numpy()
    return frame, rng.random(n) < np.where(planted, inside, 0.2), planted


def described(result):
    return [found.description for found in result.worse]


def test_fishers_test_agrees_with_scipy():
    assert np.exp(log_fisher_p_value(30, 80, 200, 1000)) == pytest.approx(
        stats.hypergeom.sf(29, 1000, 200, 80)
    )


def test_the_chernoff_bound_is_pinned():
    root = mpmath.findroot(
        lambda u: 100 * (0.2 * mpmath.log(0.2 / u) + 0.8 * mpmath.log(0.8 / (1 - u))) - 5, 0.35
    )
    (bound,) = chernoff_upper(np.array([0.2]), np.array([100]), np.exp([-5.0]))
    assert 0 <= bound - float(root) < 1e-6


def test_the_test_for_cut_slices_is_pinned():
    """30 errors in 50 rows against 70 in 350: its p-value, from the formula in the proof."""
    means, octaves = np.linspace(0.001, 0.999, 5000)[:, None], np.arange(-2, 9) / 2
    stakes, weights = np.r_[0, 2**octaves / 20], np.r_[0.5, 1 / (1 + (octaves - 2) ** 2 / 2.25)]
    wealth = (1 - stakes) ** 70 * (1 - stakes + stakes / (1 - means[:4000])) ** 280 @ weights / weights.sum()
    log_p = np.log((stats.binom.sf(29, 50, means[:4000, 0]) / wealth).max())
    inside, outside = (np.arange(50) < 30) * 1.0, (np.arange(350) < 70) * 1.0
    assert beats_every_mean(inside, outside, log_p + 0.01, binary=True)
    assert not beats_every_mean(inside, outside, log_p - 0.01, binary=True)
    assert 0 < log_p - log_fisher_p_value(30, 50, 100, 400) < 2
    assert not beats_every_mean(outside, inside, -1, binary=True)


def test_the_bounds_of_a_slice_are_pinned():
    result = audit({"g": ["a"] * 100 + ["b"] * 300}, [1] * 60 + [0] * 310 + [1] * 30, depth=1)
    (found,) = result.worse
    assert (found.description, found.size, found.rate, found.rest) == ("g = a", 100, 0.6, 0.1)
    assert found.at_least.value == pytest.approx(stats.beta.ppf(0.15 * 0.05 / 4, 60, 41))
    assert found.at_most.value == pytest.approx(stats.beta.isf(0.2 * 0.05 / 4, 61, 40))
    assert result.ceiling(100).value == pytest.approx(found.at_most.value)
    assert 0.1 < result.ceiling(200).value < 0.17
    assert result.overall == 90 / 400


@pytest.mark.parametrize("depth", [2, 3])
@pytest.mark.parametrize("inside", [0.3, 0.9])
def test_the_planted_slice_comes_first_and_alone(depth, inside):
    frame, losses, planted = customers(inside=inside)
    (found,) = audit(frame, losses, depth=depth).worse
    rows = found.contains(frame)
    assert {condition.column for condition in found.conditions} == {"a", "region"}
    assert (rows & planted).sum() > 0.75 * (rows | planted).sum()
    assert (found.size, found.rate) == (rows.sum(), pytest.approx(losses[rows].mean()))


def test_separate_slices_and_a_slice_within_a_slice_are_all_listed():
    frame, _, _ = customers()
    chance = (
        0.1 + 0.3 * (frame["region"] == "east") + 0.15 * ((frame["region"] == "east") & (frame["plan"] == 1))
    )
    chance += 0.2 * ((frame["region"] == "west") & (frame["plan"] == 2))
    losses = np.random.default_rng(1).random(len(frame)) < chance
    assert described(audit(frame, losses)) == [
        "region = east",
        "region = east and plan = 1",
        "region = west and plan = 2",
    ]
    assert "stops at 1" in str(audit(frame, losses, max_slices=1))


def test_missing_is_a_value_and_an_interval_is_a_slice():
    x = np.r_[np.arange(1000.0), np.full(200, np.nan)]
    assert described(audit({"x": x}, np.isnan(x))) == ["x is missing"]
    assert described(audit({"x": x}, (x >= 400) & (x < 600))) == ["x > 399 and x < 600"]


def test_dates_and_durations_are_cut_as_numbers_are():
    days = np.arange(1000) // 50
    dates = pd.Timestamp("2024-01-01") + pd.to_timedelta(days, unit="D")
    for column in (dates, dates.date, dates.tz_localize("UTC")):
        assert described(audit(pd.DataFrame({"day": column}), days > 14, time_series=False)) == [
            "day > 2024-01-15"
        ]
    assert described(audit({"wait": days.astype("timedelta64[m]")}, days > 14)) == ["wait > 0:14:00"]


def test_noise_is_seldom_reported():
    rng = np.random.default_rng(0)
    reports = [audit(rng.random((300, 3)), rng.random(300) < 0.3, n_draws=0).worse for _ in range(100)]
    assert sum(map(bool, reports)) <= 3


def test_shuffles_point_to_a_slice_that_the_proof_misses():
    x = np.arange(750.0)
    copies, losses = {f"x{k}": x for k in range(30)}, x % np.where(x < 225, 3, 5) < 1
    result = audit(copies, losses, depth=1, bins=10)
    assert (result.worse, result.n_draws) == ((), 199)
    assert 1 / 200 <= result.p_value <= 0.02
    assert [(found.description, found.status) for found in result.suspected] == [("x0 < 225", "calibrated")]
    assert audit(copies, losses, depth=1, bins=10, n_draws=0).p_value is None


def test_bounded_losses_keep_their_units():
    frame, _, planted = customers(4000)
    losses = 10 + np.random.default_rng(1).beta(8, np.where(planted, 20, 30)) * 100
    result = audit(frame, losses, loss_range=(10, 110))
    found = result.worse[0]
    assert {condition.column for condition in found.conditions} == {"a", "region"}
    assert 33 < found.at_least.value < found.rate < found.at_most.value <= result.ceiling(found.size).value
    assert result.overall == pytest.approx(losses.mean())


def test_labels_and_predictions_give_all_three_rates():
    frame, wrong, planted = customers(8000, inside=0.6)
    y = np.arange(8000) % 2 == 0
    wrong = np.where(y, wrong, np.arange(8000) % 10 == 1)
    result = audit(frame.assign(truth=y, guess=(y ^ wrong).astype(int)), y="truth", predictions="guess")
    assert result.overall == wrong.mean()
    assert (result.false_positives.n, result.false_positives.worse) == (4000, ())
    assert result.false_negatives.worse[0].contains(frame)[planted].mean() > 0.8
    alone = audit(frame[y], wrong[y], confidence=1 - 0.05 / 3)
    assert result.false_negatives.worse[0].at_least.value == pytest.approx(alone.worse[0].at_least.value)
    assert set(result.to_frame()["measure"]) == {"error rate", "false negative rate"}


def test_an_absent_class_keeps_its_share_of_the_failure_probability():
    wrong = np.arange(300) % 4 == 0
    result = audit(np.arange(300), y=np.ones(300), predictions=~wrong)
    alone = audit(np.arange(300), wrong, confidence=1 - 0.05 / 3)
    assert result.false_positives is None
    assert result.overall_at_most.value == pytest.approx(alone.overall_at_most.value)


def test_a_shortened_cut_is_declared():
    x = np.random.default_rng(0).random(500)
    assert "printed short" in str(audit(x, x > 0.7))
    assert "printed short" not in str(audit(x.round(2), x > 0.7))


def test_only_proved_slices_are_folded_into_a_proved_one():
    frame, losses, _ = customers(inside=0.5)
    assert audit(frame, losses, n_draws=49).worse == audit(frame, losses, n_draws=0).worse


def test_the_form_and_order_of_the_input_and_the_threads_do_not_matter():
    frame, losses, _ = customers(3000, inside=0.7)
    frame.loc[::9, ["b", "region"]] = None
    expected = audit(frame, losses, depth=3, n_jobs=1).to_json()
    for X in (pl.from_pandas(frame), pa.table(frame), frame.astype({"region": "category", "b": "Float64"})):
        assert audit(X, losses.tolist(), depth=3, n_jobs=2).to_json() == expected
    assert audit(frame[::-1], correct=~losses[::-1], depth=3).to_json() == expected
    assert audit(frame.to_numpy(), losses, depth=3).worse[0].description.endswith("x3 = north")


@pytest.mark.parametrize("name", ["id", "question_id", "PatientID", "order_id", "question"])
def test_repeated_ids_give_no_false_slice(name):
    frame, losses, _ = customers(300, inside=0.2)
    repeated = pd.concat([frame.assign(**{name: np.arange(300)})] * 30)
    losses = np.tile(losses, 30)
    for result in (audit(repeated, losses), audit(repeated.set_index(name), losses)):
        assert (result.n, result.worse) == (300, ())
        assert name not in result.columns_searched
    assert audit(repeated, losses, groups=False).worse


def test_an_id_is_no_feature_but_a_small_code_is():
    losses = np.arange(1000) >= 800  # a file sorted by its losses
    result = audit(
        {"id": np.arange(1000), "store_id": np.arange(1000) % 5, "paid": np.arange(1000) % 2}, losses
    )
    assert (result.n, result.worse, result.columns_searched) == (1000, (), ("store_id", "paid"))
    assert described(audit({"task_id": np.arange(1000) // 200}, losses, groups=False)) == ["task_id = 4"]


@pytest.mark.parametrize(
    ("X", "losses"), [([[1]], [1]), ([7] * 50, [0, 1] * 25), (range(50), [0] * 50), (range(50), [0.5] * 50)]
)
def test_degenerate_samples_report_nothing(X, losses):
    result = audit(X, losses, loss_range=(0, 1), n_draws=5)
    assert result.worse == result.suspected == ()
    assert "no slice is proved worse" in result.to_html()


def test_a_search_too_large_is_refused_at_once_with_its_size():
    X, started = np.random.default_rng(0).random((2000, 100)), time.process_time()
    with pytest.raises(InputError, match=r"A search of [\d,]{15,} slices"):
        audit(X, np.arange(2000) % 2, depth=4)
    assert time.process_time() - started < 2


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({}, "Give one of these"),
        ({"y": [0, 1, 1]}, "Give one of these"),
        ({"losses": [0, 1]}, "2 values for 3 rows"),
        ({"losses": [0, 1, None]}, "missing value in row 2"),
        ({"losses": [0, 2.5, 1]}, "loss_range"),
        ({"losses": "absent"}, "no such column"),
        ({"losses": "x"}, "No column is left"),
        ({"y": [0, 1, 1], "predictions": [0.2, 0.7, 0.9]}, "not scores"),
        ({"y": [0, 1, 1], "predictions": ["cat", "dog", "dog"]}, "not among the true labels"),
        ({"losses": [0, 1, 1], "depth": 0}, "depth"),
        ({"losses": [0, 1, 1], "features": ["z"]}, "no such column"),
    ],
)
def test_bad_input_is_named(options, message):
    with pytest.raises(InputError, match=message):
        audit({"x": [0, 1, 0]}, **options)


def test_the_command(run, tmp_path):
    frame, losses, _ = customers(3000, inside=0.7)
    path, page = tmp_path / "errors.csv", tmp_path / "report.html"
    frame.assign(wrong=losses.astype(int)).to_csv(path, index=False)
    outcome = run("audit", path, "--loss", "wrong", "--json", "--html", page)
    assert [found["description"] for found in json.loads(outcome.stdout)["worse"]] == described(
        audit(frame, losses)
    )
    assert "region = north" in page.read_text()
    assert run("audit", path, "--loss", "wrong", "--fail-if-worse").exit_code == 1
    assert run("audit", path, "--loss", "wrong", "--fail-if-worse", "--exclude", "a,reg*").exit_code == 0
    assert run("audit", path).exit_code == 2


def test_compas(run, real_data):
    path = real_data / "tables" / "compas_slices.csv"
    outcome = run("audit", path, "--correct", "decile_ge_5", "--exclude", "decile*", "--json")
    assert json.loads(outcome.stdout)["worse"][0]["description"] == "priors = 4_plus and label = 0"
    assert "look like other outcomes" in " ".join(
        run("audit", path, "--correct", "decile_ge_5").stdout.split()
    )


@pytest.mark.parametrize(
    ("y", "predictions", "message"),
    [
        (["cat", "cat", "cat", "dog"], ["cat", "cat", "Cat", "dog"], "look like one label"),
        ([1, 1, 0, 0], [1.0, 0.9, 0.0, 0.0], "hold '0.9'"),  # a forest's probabilities
        ([1, 1, 1, -1], [1, 1, 1, 0], "predictions are '1', '0'"),
    ],
)
def test_right_predictions_in_another_form_are_not_counted_as_errors(y, predictions, message):
    with pytest.raises(InputError, match=message):
        audit(np.arange(4), y=y, predictions=predictions)


@pytest.mark.parametrize(
    ("y", "predictions"),
    [
        (["cat", "cat", "dog", "dog"], ["cat", "unsure", "dog", "dog"]),
        ([0, 0, 0, 0], [0, 0, 0, 1]),
        (list("aAbB"), list("aAbC")),
    ],
)
def test_a_prediction_that_no_row_has_as_its_label_is_an_error(y, predictions):
    assert audit(np.arange(4), y=y, predictions=predictions).overall == 0.25


def test_too_few_rows_for_any_slice_is_said_plainly():
    result = audit(np.eye(3), [0, 1, 0])
    assert str(result).startswith("There is nothing to search")
    assert "'x0', 'x1' and 'x2'" in result.notes[0]
