"""Rows that count unequally."""

from functools import partial

import numpy as np
import pandas as pd
import pytest
from sklearn import metrics as sk

from rademacher import InputError, compare, complexity, read_scores
from rademacher.metrics import METRICS
from rademacher.metrics.base import Predictions
from rademacher.tables.sources import as_score_table
from tests.metrics.test_metrics import CASES, N, scores

RNG = np.random.default_rng(0)
WEIGHTS = RNG.gamma(2, 3, N) * (np.arange(N) % 20 != 7)
CELLS = RNG.random((N, 2)) < [0.6, 0.8]
EXPECTED = pytest.approx(np.average(CELLS, 0, WEIGHTS))
WEIGHTED = [case for case in CASES if case[0] != "spearman"]
pytestmark = pytest.mark.filterwarnings("ignore:y_pred contains classes")


def weighted(table, weights=WEIGHTS, **options):
    return compare(as_score_table(table, sample_weight=weights, **options), n_draws=64)


@pytest.fixture
def frame():
    return pd.DataFrame({"id": range(N), "a": CELLS[:, 0], "b": CELLS[:, 1], "weight": WEIGHTS})


@pytest.mark.parametrize(("name", "reference", "data"), WEIGHTED)
def test_values_are_those_of_the_reference(name, reference, data):
    y, guesses = data
    result = weighted(guesses, y=y, metric=name)
    assert scores(result) == pytest.approx([reference(y, own, sample_weight=WEIGHTS) for own in guesses.T])
    assert (result.proved, result.calibrated.status) == (None, "approximate")


@pytest.mark.parametrize(
    ("name", "reference", "data"),
    [each for each in WEIGHTED if each[0] in METRICS and METRICS[each[0]].measure],
)
def test_a_rows_effect_grows_with_its_weight(name, reference, data):
    (y, guesses), weights = data, (WEIGHTS + 1) / (WEIGHTS + 1).mean()
    truth = y == 1 if METRICS[name].takes == "rankings" else y
    effects = METRICS[name].measure(Predictions(truth, guesses, weights=weights)).effects
    before, after = (
        reference(y, guesses[:, 0], sample_weight=weights * (1 + step * (np.arange(N) == 2)))
        for step in (0, 1e-5)
    )
    assert effects.columns(np.array([0]))[2, 0] - before == pytest.approx(
        N * (after - before) / 1e-5, abs=2e-4
    )


def test_arrays_columns_files_and_long_tables_agree(frame, tmp_path):
    frame.to_csv(tmp_path / "t.csv", index=False)
    long = frame.melt(["id", "weight"], var_name="model", value_name="correct").sample(frac=1, random_state=0)
    by_index = frame.set_index(frame.id + 5)
    for result in (
        weighted(CELLS),
        weighted(frame, "weight"),
        weighted(long, "weight"),
        weighted(by_index[["a", "b"]], by_index.weight[::-1]),
        compare(read_scores(tmp_path / "t.csv", sample_weight="weight")),
    ):
        assert scores(result) == EXPECTED
        assert "no known ceiling" in result.why_no_proof


def test_tasks_and_dropped_rows_keep_their_weights(frame):
    task = weighted(frame, "weight", by=np.arange(N) % 2).by[1]
    assert scores(task) == pytest.approx(np.average(CELLS[1::2], 0, WEIGHTS[1::2]))
    frame["a"] = frame.a.astype(float).mask(frame.id == 0)
    with pytest.raises(InputError, match="1 score is missing"):
        weighted(frame, "weight")
    assert scores(weighted(frame, "weight", missing="drop")) == pytest.approx(
        np.average(CELLS[1:], 0, WEIGHTS[1:])
    )


def test_equal_weights_keep_the_proof_and_a_heavy_row_costs():
    assert weighted(CELLS, np.full(N, 3)).proved.value == compare(CELLS, n_draws=64).proved.value
    assert weighted(np.ones(N), np.r_[N, np.ones(N - 1)]).calibrated < 0.5


def test_coverage_where_a_rare_class_has_half_of_the_weight():
    rng, failures = np.random.default_rng(0), 0
    for _ in range(100):
        is_rare = (rng.random(200) < 0.05) | (np.arange(200) == 0)
        cells = rng.random((200, 3)) < np.where(is_rare, 0.7, 0.97)[:, None]
        failures += weighted(cells, np.where(is_rare, 19, 1)).calibrated > 0.835
    assert failures <= 9


def test_a_function_of_the_users_gets_the_weights():
    function = partial(sk.fbeta_score, beta=2)
    result = weighted(CELLS[:20, 1], WEIGHTS[:20], y=CELLS[:20, 0], metric=function)
    assert result.score == pytest.approx(function(*CELLS[:20].T, sample_weight=WEIGHTS[:20]))


def test_refusals(frame):
    for weights, message in (
        (-WEIGHTS, "negative"),
        (0 * WEIGHTS, "all 0"),
        (WEIGHTS[1:], "one a row"),
        (WEIGHTS * np.nan, "missing"),
    ):
        with pytest.raises(InputError, match=message):
            weighted(CELLS, weights)
    with pytest.raises(InputError, match="second weight"):
        weighted(pd.concat([frame, frame.assign(weight=1)]), "weight", id_column="id")
    with pytest.raises(InputError, match="row-weighted"):
        complexity(as_score_table(frame, sample_weight="weight"))
