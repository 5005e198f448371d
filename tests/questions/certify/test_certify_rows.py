"""Ids, copies of the labels and copies of rows must not slip into a certificate."""

import json

import numpy as np
import pandas as pd
import pytest
from click.testing import CliRunner
from sklearn.svm import SVC
from sklearn.tree import DecisionTreeClassifier

from rademacher import InputError, certify, classes
from rademacher.cli.certify import certify as certify_command
from rademacher.cli.complexity import complexity as complexity_command

STUMPS = classes.Stumps()


@pytest.fixture
def noise():
    """Features that say nothing about labels which are sorted, as in many files."""
    X = pd.DataFrame(np.random.default_rng(0).normal(size=(120, 3)), columns=["a", "b", "c"])
    return X, pd.Series(np.arange(120) // 60, name="sick")


def tree(X, y):
    return DecisionTreeClassifier(max_depth=2, random_state=0).fit(X, y)


@pytest.mark.parametrize("name", ["id", "patient_id", "Unnamed: 0"])
def test_an_id_is_no_feature(noise, name):
    X, y = noise
    with_id = X.assign(**{name: np.arange(120)})
    found = certify(STUMPS, with_id, y)
    assert found.proved == certify(STUMPS, X, y).proved
    assert found.notes == (f"Not features: {name} (an id).",)
    assert certify(tree(X, y), with_id, y).proved == certify(tree(X, y), X, y).proved
    with pytest.raises(InputError, match="Refit it without that column"):
        certify(tree(with_id, y), with_id, y)
    with pytest.raises(InputError, match="would shift the columns"):
        certify(classes.Finite([lambda X: X[:, 0] > 0]), with_id, y)
    with pytest.raises(InputError, match="No column is left"):
        certify(STUMPS, with_id, y, features=[name])


def test_an_array_has_no_names_to_pick_by(noise):
    X, y = noise
    with pytest.raises(InputError, match="For an array"):
        certify(STUMPS, X.to_numpy(), y, features=["a"])


def test_rows_that_share_an_id_count_once(noise):
    X, y = noise
    patients = np.arange(120) // 4
    found = certify(STUMPS, X.assign(patient_id=patients), y)
    assert found.n == 30
    assert "count equally" in " ".join(found.proved.assumes)
    assert certify(STUMPS, X.to_numpy(), y, groups=patients).proved.value == found.proved.value
    assert certify(tree(X, y), X, y, groups=patients).n == 30
    assert certify(STUMPS, X.assign(patient_id=patients), y, groups=False, features=["a"]).n == 120
    with pytest.raises(InputError, match="looks like an id"):
        certify(STUMPS, X.assign(patient_id=np.minimum(patients, 20)), y)


def test_a_scaler_is_noticed_when_rows_are_drawn(noise):
    X, y = noise
    X = X / X.std()
    with pytest.raises(InputError, match="a scaler was fitted"):
        certify(SVC(gamma=1).fit(X, y), X, y, groups=np.arange(120) // 4)


@pytest.mark.parametrize("kind", [STUMPS, classes.Trees(), classes.Intervals()])
def test_a_label_may_vanish_when_rows_are_drawn(kind):
    y = np.array(["a"] + ["b"] * 99)
    found = certify(kind, np.arange(100.0), y, groups=np.arange(100) // 50)
    assert (found.n, found.rule) == (2, ("always b",))


@pytest.mark.parametrize("name", ["sick", "sick_code", "target", "class_id"])
def test_a_copy_of_the_labels_is_refused(noise, name):
    X, y = noise
    with pytest.raises(InputError, match=f"{name!r} is a copy of the labels"):
        certify(STUMPS, X.assign(**{name: 5 - 2 * y}), y)


def test_a_perfect_feature_is_allowed_and_named(noise):
    X, y = noise
    found = certify(STUMPS, X.assign(fever=y), y)
    assert found.errors == 0
    assert "'fever' has one value for each label" in found.notes[0]


@pytest.mark.parametrize("fitted", [False, True])
def test_copied_rows_prove_no_more_than_the_originals(noise, fitted):
    X, y = noise
    model = tree(X, y) if fitted else STUMPS
    copies = pd.concat([X] * 20), pd.concat([y] * 20)
    once, found = certify(model, X, y), certify(model, *copies)
    assert (found.n, found.errors) == (2400, 20 * once.errors)
    assert (found.proved.value, found.rademacher.value) == (once.proved.value, once.rademacher.value)
    assert certify(model, *copies, groups=False).proved.value < 0.5 < found.proved.value


@pytest.mark.parametrize(("levels", "d"), [(2, 3), (2, 14), (5, 4), (30, 2), (100, 1), (1000, 2)])
def test_rows_that_are_equal_by_chance_are_not_copies(levels, d):
    X = np.random.default_rng(0).integers(levels, size=(2000, d))
    y = X.sum(axis=1) > d * levels / 2
    assert certify(STUMPS, X, y).notes == ()


def test_a_model_and_its_rows_need_not_both_have_names(noise):
    X, y = noise
    model = tree(X, y)
    assert certify(model, X.to_numpy(), y).proved == certify(tree(X.to_numpy(), y), X, y).proved
    assert list(model.feature_names_in_) == ["a", "b", "c"]
    with pytest.raises(InputError, match="same columns in the same order"):
        certify(model, X[["b", "a", "c"]], y)


@pytest.fixture
def run(noise, tmp_path):
    X, y = noise
    path = tmp_path / "data.csv"
    X.assign(id=np.arange(120) // 2, colour="red", remarks="fine", sick=y).to_csv(path, index=False)

    def run(command, *options):
        arguments = [str(path), "--target", "sick", "--class", "stumps", "--exclude", "colour", "--json"]
        return json.loads(CliRunner().invoke(command, [*arguments, *options], catch_exceptions=False).stdout)

    return run


def test_the_commands_leave_out_what_is_no_feature(run):
    found = run(certify_command)
    assert (found["n"], found["n_features"]) == (60, 3)
    assert found["notes"][0] == "Not features: id (an id) and remarks (remarks)."
    assert run(certify_command, "--feature", "a")["n"] == 60
    assert run(certify_command, "--independent")["n"] == 120
    assert "3 features: a, b and c." in run(complexity_command)["notes"]
