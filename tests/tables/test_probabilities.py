"""What predict_proba returns, as arrays and as columns."""

from functools import partial

import numpy as np
import pandas as pd
import pytest
from sklearn import metrics as sk

from rademacher import InputError, compare, read_scores

RNG = np.random.default_rng(0)
Y = RNG.integers(4, size=200)
POOR = RNG.multinomial(20, RNG.dirichlet([2] * 4, 200)) / 20  # with ties
GOOD = 0.8 * RNG.dirichlet([2] * 4, 200) + 0.2 * np.eye(4)[Y]
ANIMALS = np.array(["big cat", "cow", "dog", "eel"])


def of_labels(metric):
    return lambda y, chances: metric(y, np.unique(y)[chances.argmax(axis=1)])


REFERENCES = {
    "log_loss": sk.log_loss,
    "brier": sk.brier_score_loss,
    "top_3_accuracy": partial(sk.top_k_accuracy_score, k=3),
    "top_k_accuracy": sk.top_k_accuracy_score,
    "auc": partial(sk.roc_auc_score, multi_class="ovr"),
    "accuracy": of_labels(sk.accuracy_score),
    "mcc": of_labels(sk.matthews_corrcoef),
}


def scores(table, **options):
    return {each.name: each.score for each in compare(table, n_draws=64, **options).candidates}


def named(chances, form):
    return pd.DataFrame(chances, columns=[form.format(label) for label in ANIMALS])


@pytest.mark.parametrize("y", [Y, ANIMALS[Y], 3 * Y + 2], ids=["codes", "words", "numbers"])
@pytest.mark.parametrize("metric", REFERENCES)
def test_values_are_scikit_learns(metric, y):
    models = {"good": GOOD, "poor": POOR}
    expected = {name: REFERENCES[metric](y, own) for name, own in models.items()}
    assert scores(models, y=y, metric=metric) == pytest.approx(expected)


def test_a_function_of_the_users_gets_the_whole_matrix():
    def chance_given(y, chances):
        return chances[np.arange(len(y)), np.searchsorted(ANIMALS, y)].mean()

    assert compare({"a": GOOD}, y=ANIMALS[Y], metric=chance_given).score == chance_given(ANIMALS[Y], GOOD)


@pytest.mark.parametrize("metric", ["log_loss", "auc", "f1_macro"])
def test_every_form_of_the_columns_gives_one_answer(metric, tmp_path):
    y = ANIMALS[Y]
    expected = pytest.approx(scores({"good": GOOD, "poor": POOR}, y=y, metric=metric))
    wide = pd.concat([named(GOOD, "good_{}"), named(POOR, "poor_{}")], axis=1)
    frames = {"good": named(GOOD, "{}").iloc[:, ::-1], "poor": named(POOR, "{}")}
    long = pd.concat(own.assign(model=name, id=range(200), y=y) for name, own in frames.items())
    long.to_csv(tmp_path / "long.csv", index=False)
    for table, options in (
        (wide, {"y": y}),
        (wide.iloc[:, [3, 7, 1, 5, 0, 4, 2, 6]], {"y": y}),
        (wide.assign(y=y), {"y": "y", "candidates": list(wide)}),
        (wide.assign(y=y), {"y": "y", "candidates": "good,poor"}),
        (pd.concat(frames, axis=1), {"y": y}),
        (frames, {"y": y}),
        ({"y": y, "good": GOOD.tolist(), "poor": POOR}, {"y": "y"}),
        (read_scores(tmp_path / "long.csv"), {"y": "y"}),
    ):
        assert scores(table, metric=metric, **options) == expected
    assert list(scores(wide, y=y, metric=metric, exclude="good")) == ["poor"]
    for table in (wide.assign(y=y), long):
        assert scores(table, **compare(table, y="y", metric=metric).layout.options) == expected


@pytest.mark.parametrize("metric", ["auc", "brier", "log_loss", "f1"])
def test_two_columns_are_one_model(metric):
    y, chance = Y == 0, GOOD[:, 0]
    single = compare(chance > 0.5 if metric == "f1" else chance, y=y, metric=metric)
    both = np.c_[1 - chance, chance]
    for table in (both, {"a": both}, {"p0": 1 - chance, "p1": chance}):
        found = compare(table, y=y, metric=metric)
        assert (len(found.candidates), found.score) == (1, pytest.approx(single.score))
        assert bool(found.proved) == bool(single.proved)
    if metric != "f1":
        assert compare(both, y=np.where(y, "yes!", "no!"), metric=metric).score == pytest.approx(single.score)


def test_one_label_against_the_rest_and_one_column_that_is_named():
    expected = pytest.approx(sk.roc_auc_score(Y == 2, GOOD[:, 2]))
    assert compare(GOOD, y=Y, metric="auc", positive=2).score == expected
    assert compare(named(GOOD, "p_{}"), y=Y == 2, metric="auc", candidates="p_dog").score == expected


def test_rows_that_are_picked_or_dropped_keep_their_probabilities():
    table = {"y": Y, "part": np.where(np.arange(200) % 3, "a", "b"), "good": GOOD.copy(), "poor": POOR}
    table["good"][1] = np.nan
    rows = (table["part"] == "a") & (np.arange(200) != 1)
    for metric in ("auc", "log_loss", "accuracy"):
        found = scores(table, y="y", metric=metric, where="part=a", missing="drop")
        assert found["poor"] == pytest.approx(REFERENCES[metric](Y[rows], POOR[rows]))


def test_a_probability_that_rounds_past_one_stays_with_its_model():
    chances = np.r_[[[1 + 1e-7, 0, 0, 0]], GOOD[1:]]
    assert list(scores({"a": chances}, y=Y)) == ["a"]


def test_models_keep_their_keys():
    assert set(scores({7: GOOD, "svm(C=1)": POOR}, y=Y, metric="log_loss", baseline=7)) == {7, "svm(C=1)"}


def test_numbers_that_are_text_are_in_the_order_of_text():
    y, chances = (np.arange(120) % 12).astype(str), RNG.dirichlet([1] * 12, 120)
    assert compare(chances, y=y, metric="log_loss").score == pytest.approx(sk.log_loss(y, chances))


def test_a_label_that_no_row_has():
    rows = Y > 0
    expected = pytest.approx(sk.log_loss(Y[rows], GOOD[rows], labels=range(4)))
    with pytest.raises(InputError, match="which column is whose"):
        compare({"a": GOOD[rows]}, y=Y[rows], metric="log_loss")
    frame = pd.DataFrame(GOOD[rows], columns=np.arange(4))
    assert compare({"a": frame}, y=Y[rows], metric="log_loss").score == expected


@pytest.mark.parametrize(
    ("table", "metric", "message"),
    [
        ({"a": 2 * GOOD}, "accuracy", "not probabilities"),
        ({"a": GOOD, "b": POOR[:, 0]}, "log_loss", "'b' is a single column"),
        ({"a": Y}, "top_2", "'a' is a single column"),
        (GOOD, "rmse", "cannot judge"),
        (GOOD, "top_4_accuracy", "always 1"),
        (np.r_[[[0.9] * 4], GOOD[1:]], "brier", "not in row 0"),
        (dict(zip("wxzq", GOOD.T, strict=True)), "brier", "which column is whose"),
    ],
)
def test_refusals(table, metric, message):
    with pytest.raises(InputError, match=message):
        compare(table, y=Y, metric=metric)
