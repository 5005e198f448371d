"""A baseline's missing scores are no gain for anyone."""

import numpy as np
import pandas as pd
import pytest

from rademacher import InputError, compare

OPTIONS = {"baseline": "old", "missing": "worst"}


@pytest.fixture
def table():
    """The new model is worse on the 200 shared questions, and the baseline never saw the other 100."""
    row = np.arange(300)
    old = np.where(row < 200, row % 10 < 8, np.nan)
    return pd.DataFrame(
        {"id": row, "old": old, "new": np.where((row % 50 == 1) & (row < 200), np.nan, row % 20 < 15)}
    )


def figures(result):
    own, gain = result.challenger, result.baseline
    numbers = [own.score, own.gain, own.proved, own.calibrated, own.calibrated_high, gain.proved, gain.score]
    return result.n, result.could_be_best, [each and round(float(each), 9) for each in numbers]


@pytest.mark.parametrize("shape", ["wide", "long", "predictions", "weighted", "suite"])
def test_the_answer_is_that_of_the_rows_which_the_baseline_has(table, shape):
    def answer(rows):
        if shape == "long":
            return compare(rows.melt("id", var_name="model", value_name="correct").dropna(), **OPTIONS)
        column, values, option = {
            "wide": ("note", "a", "exclude"),
            "predictions": ("label", 1 - (rows.id == 7), "y"),
            "weighted": ("w", 1 + rows.id % 3, "sample_weight"),
            "suite": ("task", rows.id % 2, "by"),
        }[shape]
        return compare(rows.assign(**{column: values}), **OPTIONS, **{option: column})

    result, shared = answer(table), answer(table[:200])
    assert figures(result) == figures(shared)
    assert (result.n, result.winner, result.challenger.gain < 0) == (200, "old", True)
    assert "leaves out the 100 examples on which 'old'" in " ".join(result.caveats)
    for task in result.by or ():
        assert figures(result.by[task]) == figures(shared.by[task])


def test_the_other_candidates_gaps_still_count_against_them(table):
    result = compare(table, **OPTIONS)
    assert result.challenger.score == pytest.approx(table.new[:200].fillna(0).mean())
    assert compare(table, baseline="new", missing="worst").n == 296
    assert compare(table, missing="worst").n == 300


def test_repeats_that_the_baseline_lacks_are_no_failures():
    rows = [
        (k, model, trial, k % 4 > 0)
        for k in range(200)
        for model in ("old", "new")
        for trial in range(2 if model == "old" and k < 80 else 4)
    ]
    result = compare(pd.DataFrame(rows, columns=["id", "model", "trial", "correct"]), **OPTIONS)
    assert (result.n, result.challenger.gain) == (200, 0)


def test_the_winner_passes_no_gate_on_part_of_its_rows(table, run, tmp_path):
    table.assign(third=1 * (table.id < 200)).to_csv(path := tmp_path / "t.csv", index=False)
    outcome = run("compare", path, "--baseline", "old", "--missing", "worst", "--require-score", 0.9)
    assert outcome.exit_code == 1


def test_a_baseline_without_scores_is_refused():
    with pytest.raises(InputError, match="no complete score"):
        compare(np.c_[np.full(50, np.nan), np.arange(50) % 2], baseline=0, missing="worst")
