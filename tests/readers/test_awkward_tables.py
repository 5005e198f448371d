"""Names and values that could be taken two ways: each is read rightly, or refused with the remedy."""

from contextlib import suppress

import numpy as np
import pandas as pd
import pytest

from rademacher import InputError, Question, compare, read_scores
from rademacher.tables.sources import as_score_table


def draw(kind, shape, seed=0):
    rng = np.random.default_rng(seed)
    if kind == "real":
        return rng.random(shape)
    return rng.integers(*{"bits": (0, 2), "ratings": (1, 6), "points": (0, 11)}[kind], shape)


def pair(kind, n):
    return dict(zip("ab", draw(kind, (2, n)), strict=True))


@pytest.mark.parametrize(
    "name", ["task_id", "problem", "question", "prompt_id", "index", "", "user_id", "zork"]
)
@pytest.mark.parametrize("ids", [range(10), list("abcdefghij")], ids=["numbers", "text"])
@pytest.mark.parametrize("other", [{}, {"sample": [*range(20)] * 10}, {"id": range(200)}])
def test_ten_examples_never_count_as_two_hundred(name, ids, other):
    scores = {key: np.repeat(own, 20) for key, own in pair("bits", 10).items()}
    with suppress(Question):
        assert compare(other | {name: np.repeat(ids, 20)} | scores).n_units <= 10


@pytest.mark.parametrize("name", ["variant", "approach", "prompt"])
def test_candidates_are_never_pooled(name):
    runs = {name: ["A"] * 20 + ["B"] * 20, "score": draw("bits", 40)}
    with pytest.raises(InputError, match=f"exclude=.?'{name}'"):
        as_score_table(runs)
    assert as_score_table(runs, exclude=name).shape == (40, 1)
    assert as_score_table(runs, id_column=name).shape == (2, 1)


@pytest.mark.parametrize("word", ["correct", "pass", "passed", "success", "resolved", "solved"])
def test_a_verdict_as_a_heading_is_no_score(word, save, cells, any_size):
    paths = [save(f"{word}\n0\n0\n1\n", "a.csv"), save(f"{word}\nfalse\nfalse\ntrue\n", "b.csv")]
    assert cells(read_scores(paths[0])).tolist() == [[0], [0], [1]]
    assert cells(read_scores(paths)).tolist() == [[0, 0], [0, 0], [1, 1]]


@pytest.mark.parametrize(
    "header", ["42,123,7,2024", "0.1,0.01,0.001,0.5", "0.000001,0.0001,0.01", "0.001,0.01,0.1"]
)
@pytest.mark.parametrize("form", ["%.3f", None])
def test_numbers_as_headings(header, form, save):
    frame = pd.DataFrame(draw("real", (20, header.count(",") + 1)), columns=header.split(","))
    table = read_scores(save(frame.to_csv(index=False, float_format=form)))
    assert (table.names, table.shape[0]) == (tuple(frame), 20)
    if form is None:
        assert read_scores(save(frame.to_csv(index=False, header=False))).shape == frame.shape


def test_percentages_follow_the_range(save, cells, any_size):
    path = save("id,a,b\nq1,7%,60%\nq2,100%,0%\n")
    assert "50% is 0.5" in read_scores(path).notes[0]
    assert cells(read_scores(path, score_range=(0, 100))).tolist() == [[7, 60], [100, 0]]
    assert compare(read_scores(path), score_range=(0, 100)).score == 53.5
    files = [save("id,a\nq1,7%\nq2,100%\n", "a.csv"), save("id,b\nq1,60%\nq2,0%\n", "b.csv")]
    assert compare(read_scores(files), score_range=(0, 100)).score == 53.5
    path = save("id,a,b\nq1,50%,60\nq2,70%,80\n")
    with pytest.raises(InputError, match="score_range="):
        compare(read_scores(path))
    assert cells(read_scores(path, score_range=(0, 100))).tolist() == [[50, 60], [70, 80]]


@pytest.mark.parametrize(
    "scores",
    [
        *(
            pd.DataFrame(draw("bits", (3, 40)), [f"{stem}{k}" for k in "123"])
            for stem in ("m", "cand_", "prompt_")
        ),
        {"prompt": ["v1", "v2", "v3"], "mean_score": [0.8, 0.9, 0.7], "n": [100] * 3},
        {"name": list("ABC"), "score": [0.8, 0.9, 0.7]},
        {"lr": [0.1, 0.01, 0.001], "accuracy": [0.8, 0.9, 0.7]},
        {"param_C": [1, 10], "mean_test_score": [0.8, 0.9], "std_test_score": [0.01, 0.02]},
    ],
)
def test_rows_that_are_candidates_are_refused(scores):
    with pytest.raises(InputError, match="a candidate") as refusal:
        as_score_table(scores)
    assert "--id ''" not in str(refusal.value)


@pytest.mark.parametrize(
    ("index", "stem"),
    [
        (pd.Index(range(5), name="id"), "q"),
        (pd.Index(list("vwxyz"), name="id"), "q"),
        (pd.RangeIndex(5), "q"),
        (pd.Index(["iris", "wine", "digits", "cancer"], name="dataset"), "s"),
    ],
)
def test_a_short_wide_table_is_not_transposed(index, stem):
    frame = pd.DataFrame(draw("bits", (len(index), 20)), index).add_prefix(stem)
    assert as_score_table(frame).shape == frame.shape


def test_short_files_are_joined_by_their_numbers(save, cells):
    table = read_scores(save("q,score\n1,1\n2,0\n3,0\n", "a.csv"), save("q,score\n3,0\n2,0\n1,1\n", "b.csv"))
    with pytest.raises(Question, match=r"id_column=.'q'."):
        compare(table)
    assert cells(as_score_table(table, id_column="q")).tolist() == [[1, 1], [0, 0], [0, 0]]


@pytest.mark.parametrize(
    "folds",
    [
        {"": [f"fold{k}" for k in range(6)]},
        {"split": range(6)},
        {"repeat": [1, 1, 1, 2, 2, 2], "fold": [0, 1, 2] * 2},
    ],
)
def test_folds_get_no_proved_bound(folds):
    assert compare(folds | pair("real", 6)).proved is None


def test_an_empty_row_follows_the_policy(save, cells, any_size):
    path = save("a,b\n1,0\n,\n1,1\n")
    assert cells(read_scores(path, missing="worst")).tolist() == [[1, 0], [0, 0], [1, 1]]
    assert compare(read_scores(path), missing="drop").n == 2
    with pytest.raises(InputError, match=r"(line|row) 3 .* missing"):
        compare(read_scores(path))


def test_one_column_with_decimal_commas(save, cells, any_size):
    assert cells(read_scores(save("a\n0,1\n0,7\n"))).tolist() == [[0.1], [0.7]]


def test_messages_name_what_the_user_has():
    runs = {"question": [1, 2, 1, 2], "prompt": list("AABB"), "label": [1, 0, 1, 1]}
    with pytest.raises(InputError, match="score_column='label'"):
        as_score_table(runs)
    assert as_score_table(
        runs, score_column="label", candidate_column="prompt", lower_is_better=False
    ).names == ("A", "B")
    with pytest.raises(InputError, match="example 'y', candidate 3"):
        compare({"id": list("xyx"), "model": [2, 2, 3], "score": [1, 0, 1]})
