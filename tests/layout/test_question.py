"""One question shows the columns, offers only what works, and on a terminal is answered in place."""

import json
import os
import shlex
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest

from rademacher import Layout, Question, compare, read_scores
from rademacher.data.asking import flags

BOARD = {"Model": ["logistic", "tree", "forest"], "Accuracy": [0.79, 0.74, 0.83], "AUC": [0.84, 0.76, 0.81]}


def seeds(**more):
    rng = np.random.default_rng(0)
    rows = [(f"q{k}", method, seed) for k in range(60) for method in ("old", "new") for seed in range(3)]
    table = pd.DataFrame(rows, columns=["id", "method", "seed"])
    return table.assign(
        correct=(rng.random(len(table)) < np.where(table.method == "new", 0.9, 0.5)) * 1, **more
    )


def forecasts():
    rng = np.random.default_rng(0)
    truth = rng.normal(50, 9, 80)
    return {"y_true": truth, "rf_pred": truth + rng.normal(size=80), "lin_pred": truth + rng.normal(5, 1, 80)}


def with_gaps():
    table = seeds().query("seed == 0").drop(columns="seed")
    return table[3:].rename(columns={"correct": "refused"}).reset_index(drop=True)


@pytest.fixture
def save(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def write(table):
        pd.DataFrame(table).to_csv("t.csv", index=False)
        return "t.csv"

    return write


def asked(table, **options):
    with pytest.raises(Question) as caught:
        compare(table, **options)
    return caught.value


def test_the_screen_shows_the_columns_the_users_command_and_the_choices(save, run):
    outcome = run("compare", save(seeds()), "--baseline", "old")
    lines = [" ".join(line.split()) for line in outcome.stderr.splitlines()]
    assert (outcome.exit_code, outcome.stdout) == (2, "")
    assert {"method the candidate old, new", "seed ? 0, 1, 2"} <= set(lines)
    assert "rademacher compare t.csv --baseline old ____" in lines
    assert "--runs seed Each value is a separate training run." in lines


@pytest.mark.parametrize("table", [seeds(), forecasts(), with_gaps(), seeds(hive=np.arange(360) // 12)])
def test_every_reading_answers_the_whole_question_in_python_and_as_options(table, save, run):
    readings = [each for each in asked(table).readings if each.options]
    assert len(readings) > 1
    for reading in readings:
        result = compare(table, **reading.options, n_draws=8)
        found = json.loads(
            run("compare", save(table), *flags(**reading.options), "--draws", 8, "--json").stdout
        )
        assert found["score"] == pytest.approx(result.score)


def test_two_open_things_are_two_blanks(save, run):
    assert "t.csv ____ --missing ____" in run("compare", save(with_gaps())).stderr


def test_what_would_be_refused_is_not_offered():
    screen = str(asked(BOARD, n=500))
    assert "score_column='Accuracy'" in screen
    assert "score_column='AUC'" not in screen
    halves = {"id": range(40), "a": [1, 0] * 20, "b": [1, 1, 0, None] * 5 + [None] * 20}
    assert [each.options for each in asked(halves).readings] == [{"missing": "worst"}, {"missing": "drop"}]


def test_a_command_is_not_offered_an_option_that_it_lacks(save, run):
    assert "--runs" not in run("complexity", save(seeds())).stderr


def test_a_table_left_open_is_settled_by_a_later_call(save):
    table = read_scores(save(seeds()))
    with pytest.raises(Question, match="'seed'"):
        np.asarray(table)
    assert compare(table, runs="seed").winner == "new"


@pytest.mark.parametrize(
    ("table", "options"),
    [
        (seeds(), {"runs": "seed"}),
        (seeds(topic=np.arange(360) // 120), {"exclude": "seed"}),
        (forecasts(), {"y": "y_true", "metric": "rmse"}),
        (BOARD, {"n": 500, "score_column": "Accuracy"}),
        ({"patient": np.arange(40) // 4, "a": [1, 0] * 20, "b": [1, 1, 1, 0] * 10}, {}),
    ],
)
def test_the_layout_prints_options_that_read_the_table_alike(table, options, save, run):
    result = compare(read_scores(path := save(table), **options))
    assert isinstance(result.layout, Layout)
    again = json.loads(run("compare", path, *shlex.split(str(result.layout)), "--json").stdout)
    assert (again["candidates"], again["proved"]) == tuple(
        map(json.loads(result.to_json()).get, ("candidates", "proved"))
    )


def test_the_first_line_says_what_was_read():
    first = compare(seeds().rename(columns={"correct": "error"}), exclude="seed").report().verdict[0]
    assert first == "Read 2 candidates from 'method' (old and new), ranked by error; lower is better."


def test_an_option_given_twice_is_refused_unless_it_collects(save, run):
    path = save(seeds(note="fine"))
    assert "given twice" in run("compare", path, "--missing", "drop", "--missing=worst").stderr
    assert run("compare", path, "--exclude", "seed", "--exclude", "note").exit_code == 0


@pytest.mark.skipif(os.name != "posix", reason="needs a pseudo-terminal")
@pytest.mark.parametrize(
    ("table", "typed", "finished", "winner"),
    [
        (BOARD, "1\n500\n1\n", "--n 500 --score-column Accuracy", "forest"),
        (with_gaps(), "9\n2\n2\n", "--lower-is-better --missing drop", "old"),
    ],
)
def test_a_terminal_is_asked_in_place(table, typed, finished, winner, save):
    import pty

    ours, theirs = pty.openpty()
    line = [sys.executable, "-m", "rademacher", "compare", save(table), "--json"]
    os.write(ours, typed.encode())
    done = subprocess.run(line, stdin=theirs, stderr=theirs, stdout=subprocess.PIPE, timeout=60, check=True)
    shown = b""
    while finished.encode() not in shown:
        os.set_blocking(ours, False)
        shown += os.read(ours, 2**16)
    os.close(ours), os.close(theirs)
    assert f"rademacher compare t.csv --json {finished}" in shown.decode()
    assert json.loads(done.stdout)["winner"] == winner


def test_the_parts_of_one_case_can_be_told_as_a_group():
    table = seeds().rename(columns={"seed": "organ"}).replace({"organ": {0: "liver", 1: "lung", 2: "spleen"}})
    with pytest.raises(Question) as asked:
        compare(table)
    [parts] = [each for each in asked.value.readings if "part or a view" in each.meaning]
    result = compare(table, **parts.options)
    assert (result.n, result.n_units) == (180, 60)


def test_a_score_below_zero_that_is_named_like_a_cost_may_be_a_gain():
    table = seeds().query("seed == 0").drop(columns=["seed", "correct"])
    table["pnl_usd"] = np.random.default_rng(0).normal(size=120)
    with pytest.raises(Question) as asked:
        compare(table, score_column="pnl_usd")
    assert {"lower_is_better": False} in [each.options for each in asked.value.readings]


def test_unique_names_show_their_individuals_whatever_their_column_is_called():
    rng = np.random.default_rng(0)
    table = {"scan": [f"{10000 + k // 3}_view{k % 3}.dcm" for k in range(300)]}
    table |= {name: rng.random(300) < 0.7 for name in ("resnet", "vit")}
    assert compare(table).n_units == 100
