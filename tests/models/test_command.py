import json
import sys

import numpy as np
import polars as pl
import pytest
from sklearn.tree import DecisionTreeClassifier

from rademacher import probe
from rademacher.cli.answering import Request
from rademacher.cli.model_names import MODELS, parse_values
from rademacher.data.column import as_columns
from rademacher.models.encoding import prepared


@pytest.fixture
def table(tmp_path, data):
    X, y = data
    lines = [f"r{i},{a!r},{b!r},{c!r},{['no', 'yes'][y[i]]}" for i, (a, b, c, _) in enumerate(X.tolist())]
    path = tmp_path / "table.csv"
    path.write_text("\n".join(["id,a,b,c,y", *lines]))
    return path


def as_json(run, *arguments):
    outcome = run("probe", *arguments, "--draws", 2, "--json")
    assert outcome.exit_code == 0, outcome.stderr
    return json.loads(outcome.stdout)


def test_the_command_equals_the_call(run, table, data):
    found = as_json(run, table, "--target", "y", "--model", "decision_tree", "--set", "max_depth=2")
    expected = probe(DecisionTreeClassifier(max_depth=2), data[0][:, :3], data[1], n_draws=2)
    assert (tuple(found["draws"]), found["status"]) == (expected.draws, "diagnostic")
    assert found["cross_validated_gap"] == expected.cross_validated_gap


@pytest.mark.parametrize("name", MODELS)
def test_every_name_builds_an_estimator_for_its_tasks(name):
    kind = MODELS[name]
    for task in [task for task in ("classification", "regression") if getattr(kind, task)]:
        assert kind.build(Request({"task": task}), None).__sklearn_tags__().estimator_type[:7] == task[:7]


def test_a_numeric_target_is_regressed_and_text_is_encoded(run, table):
    found = as_json(run, table, "--target", "a", "--model", "linear", "--cv", 0, "--exclude", "c")
    assert (found["model"], found["cross_validated_gap"]) == ("LinearRegression", None)
    assert "each category of y" in found["notes"][0]


def test_missing_features_are_filled_and_noted(run, tmp_path):
    (tmp_path / "t.csv").write_text("a,b,y\n" + "1,x,0\n,,1\n3,z,1\n2,x,0\n" * 5)
    found = as_json(run, tmp_path / "t.csv", "--target", "y", "--model", "svm")
    assert found["training_error"] == 0
    assert "missing values of a" in found["notes"][0]


def test_curves(run, table):
    start = table, "--target", "y", "--model", "knn", "--cv", 0
    curve = as_json(run, *start, "--vary", "n_neighbors=1,9")
    assert [point["memorises"] for point in curve["points"]] == [True, False]
    assert as_json(run, *start, "--sizes", "30,0.5")["values"] == [30, 60]


def test_values_are_literals_or_text():
    assert parse_values("1,0.5,None,(5,5)") == [1, 0.5, None, (5, 5)]
    assert parse_values("rbf, none,3,print(1)") == ["rbf", None, 3, "print(1)"]


def test_ctrl_c_prints_the_result_so_far(run, table, monkeypatch):
    fits = iter(range(4))

    def predict(self, X):
        if next(fits, None) is None:
            raise KeyboardInterrupt
        return np.full(len(X), "no")

    monkeypatch.setattr(DecisionTreeClassifier, "predict", predict)
    outcome = run("probe", table, "--target", "y", "--model", "tree", "--cv", 0)
    assert outcome.exit_code == 130
    assert "interrupted after 3 draws" in outcome.stdout


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["--model", "oak"], "logistic"),
        (["--model", "tree", "--set", "depth=3"], "max_depth"),
        (["--model", "tree", "--set", "max_depth"], "NAME=VALUE"),
        (["--model", "tree", "--set", "max_depth=-3"], "failed"),
        (["--model", "lasso"], "needs numbers"),
        (["--model", "logistic", "--task", "regression"], "cannot do regression"),
        (["--model", "tree", "--feature", "id"], "No column is left"),
        (["--model", "tree", "--exclude", "z"], "'z'"),
        (["--model", "tree", "--vary", "max_depth=1,2", "--sizes", "auto"], "one thing"),
    ],
)
def test_bad_input_exits_with_2(run, table, arguments, message):
    outcome = run("probe", table, "--target", "y", *arguments)
    assert outcome.exit_code == 2
    assert message in outcome.stderr


@pytest.mark.parametrize(("module", "extra"), [("sklearn", "sklearn"), ("distributed", "dask")])
def test_a_missing_extra_is_named(run, table, monkeypatch, module, extra):
    for name in [name for name in sys.modules if name.startswith("rademacher.models")]:
        if module == "sklearn":
            monkeypatch.delitem(sys.modules, name)
    monkeypatch.setitem(sys.modules, module, None)
    outcome = run("probe", table, "--target", "y", "--model", "tree", "--scheduler", "unused")
    assert outcome.exit_code == 2
    assert f"rademacher[{extra}]" in outcome.stderr


def test_a_respelled_label_is_refused(run, table):
    table.write_text(table.read_text().replace("yes", "Yes", 1))
    outcome = run("probe", table, "--target", "y", "--model", "tree")
    assert outcome.exit_code == 2
    assert "look like one label" in outcome.stderr


def test_columns_are_chosen_by_lists_and_patterns(run, table):
    common = (table, "--label", "y", "--model", "knn")
    draws = as_json(run, *common, "--features", "a")["draws"]
    assert draws == as_json(run, *common, "--exclude", "b,c*")["draws"] != as_json(run, *common)["draws"]


def test_flags_and_texts_become_numbers():
    frame = pl.DataFrame(
        {"x": [1, None, 3, 8], "flag": [True, None, False, False], "text": ["b", "a", None, "a"]}
    )
    expected = [[1, 1, 0, 0, 1], [3, 0, 0, 1, 0], [3, 0, 1, 0, 0], [8, 0, 0, 1, 0]]
    assert prepared(as_columns(frame), scaled=False)[0].tolist() == expected
