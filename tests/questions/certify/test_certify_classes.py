import json
import math
import sys

import numpy as np
import pandas as pd
import polars as pl
import pytest
from scipy import stats
from sklearn.datasets import load_breast_cancer, load_iris

from rademacher import InputError, certify, classes


@pytest.fixture(scope="module")
def cancer():
    return load_breast_cancer(return_X_y=True)


def test_stumps_on_breast_cancer(cancer):
    found = certify(classes.Stumps(), *cancer)
    assert found.errors == np.count_nonzero(found.model.predict(cancer[0]) != cancer[1]) == 44
    assert found.proved.value == pytest.approx(stats.beta.isf(0.05 / (2 + 2 * 30 * 569), 45, 568 - 44))
    assert found.proved.value <= 0.15
    assert found.rademacher.complexity == pytest.approx(0.123, abs=0.002)
    assert found.rademacher.value == pytest.approx(
        44 / 569 + found.rademacher.complexity + math.sqrt(2 * (1 + 1 / 64) * math.log(20) / 569)
    )
    assert found.theorem_3 == pytest.approx(0.371, abs=0.002)
    assert found.beats_guessing
    assert "at most 0.143 (proved, 95% confidence)" in str(found)


def test_trees_of_depth_two_on_breast_cancer(cancer):
    found = certify(classes.Trees(depth=2), *cancer)
    assert found.errors == 22
    assert found.proved.value == pytest.approx(stats.beta.isf(0.05 / (16 * (30 * 569) ** 3), 23, 566 - 22))
    assert found.proved.value <= 0.155


def test_a_choice_among_classes_goes_by_the_bound_and_is_paid_for(cancer):
    found = certify([classes.Intervals, classes.Stumps()], *cancer, n_draws=64)
    assert [each.chosen for each in found.candidates] == [False, True]
    assert found.proved.value == pytest.approx(
        certify(classes.Stumps(), *cancer, confidence=0.975).proved.value
    )
    assert (
        certify(classes.Union(classes.Intervals(), classes.Stumps()), *cancer, n_draws=64).proved
        == found.proved
    )
    assert found.to_frame()["chosen"].to_list() == [False, True]


@pytest.mark.parametrize("frame", [pd.DataFrame, pl.DataFrame])
def test_the_rule_predicts_the_users_own_labels(frame):
    X = frame({"noise": [3, 1, 2, 0], "size": [1, 2, 8, 9]})
    found = certify(classes.Stumps(), X, ["small", "small", "large", "large"])
    assert found.model.predict(frame({"size": [0, 20], "noise": [0, 0]})).tolist() == ["small", "large"]
    assert found.model.predict([[0, 20]]).tolist() == ["large"]


def test_three_labels_have_a_proof_but_no_rademacher_bound():
    found = certify(classes.Trees(depth=2), *load_iris(return_X_y=True))
    assert (found.errors, found.rademacher, found.beats_guessing) == (6, None, True)
    assert "needs two labels" in str(found)


@pytest.mark.parametrize("kind", [classes.Stumps(), classes.AllFunctions()])
def test_noise_is_no_better_than_guessing(kind):
    rng = np.random.default_rng(0)
    for _ in range(20):
        found = certify(kind, rng.random((40, 50)), rng.integers(2, size=40), n_draws=64)
        assert found.training_error < 0.35
        assert min(found.proved.value, found.rademacher.value) >= 0.5
    assert "no better than guessing" in str(found)


def test_listed_functions_get_the_exact_binomial_bound():
    X = np.arange(100.0)
    functions = [lambda values, cut=cut: values[:, 0] > cut for cut in (10, 47, 90)]
    found = certify(classes.Finite(functions), X, X > 49)
    assert found.proved.value == pytest.approx(stats.beta.isf(0.05 / 3, 3, 98))


def test_an_exact_optimiser_gets_the_rademacher_bound():
    def best_constant(X, signs):
        return np.full(len(X), 1 if signs.sum() > 0 else -1)

    X, y = np.zeros(400), np.arange(400) < 40
    found = certify(classes.Custom(best_constant, exact=True, binary=True), X, y)
    assert found.errors == 40
    assert found.rademacher.complexity == pytest.approx(math.sqrt(2 / math.pi / 400), rel=0.15)
    assert found.proved.value == found.rademacher.value
    with pytest.raises(InputError, match="understates"):
        certify(classes.Custom(best_constant, binary=True), X, y)


@pytest.mark.parametrize(
    ("subject", "reason"),
    [
        (classes.L2Ball(), "fit scikit-learn's"),
        (classes.Slices(), "depend on the rows"),
        ([], "empty"),
        ("stumps", "got a str"),
    ],
)
def test_refusals(subject, reason):
    with pytest.raises(InputError, match=reason):
        certify(subject, [1, 2], [0, 1])


def test_a_measurement_is_not_a_label(cancer):
    with pytest.raises(InputError, match="give a column of classes"):
        certify(classes.Stumps(), cancer[0], cancer[0][:, 0])


def test_the_result_does_not_depend_on_threads(cancer):
    assert certify(classes.Stumps(), *cancer, n_jobs=1) == certify(classes.Stumps(), *cancer, n_jobs=2)


def test_command(run, tmp_path):
    path, page = tmp_path / "data.csv", tmp_path / "page.html"
    path.write_text(
        "id,size,kind\n" + "".join(f"r{i},{i * 7 % 100},{'ab'[i * 7 % 100 > 49]}\n" for i in range(100))
    )
    outcome = run("certify", path, "--target", "kind", "--class", "stumps", "--json", "--html", page)
    found = json.loads(outcome.stdout)
    assert found["rule"] == ["if size <= 49: a", "if size > 49: b"]
    assert found["proved"]["value"] == pytest.approx(1 - (0.05 / 202) ** (1 / 99))
    assert "size &lt;= 49" in page.read_text()
    assert (
        "pays for that choice"
        in run("certify", path, "--target", "kind", "--class", "stumps", "--class", "trees").stdout
    )
    assert run("certify", path, "--target", "absent").exit_code == 2
    assert run("certify", path, "--target", "kind", "--depth", 2).exit_code == 2


def test_the_command_refuses_two_spellings_of_a_label(run):
    outcome = run("certify", "-", "--target", "y", stdin="x,y\n1.5,cat\n2.5,Cat\n3.5,dog\n")
    assert (outcome.exit_code, "'Cat' and 'cat'" in outcome.stderr) == (2, True)


def test_a_class_needs_no_scikit_learn(monkeypatch):
    for name in [name for name in sys.modules if name.partition(".")[0] == "sklearn"]:
        monkeypatch.setitem(sys.modules, name, None)
    assert certify(classes.Thresholds(), [1, 2, 3], ["no", "no", "yes"]).errors == 0
