"""Which columns are candidates, and what becomes of repeats and missing cells."""

import subprocess
import sys
from dataclasses import replace

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest

from rademacher import InputError, compare, read_scores
from rademacher.tables.sources import as_score_table

A, B = [1, 0, 1, 1, 0, 1, 1, 1, 0, 1], [0, 0, 1, 0, 1, 1, 0, 1, 0, 0]
WIDE = {"id": list(range(10)), "a": A, "b": B}
RUNS = pd.DataFrame({"id": ["x", "y", "x", "y", "z"], "a": [1, 0, 0, None, 1], "b": [1, 1, 1, 0, 0]})
LONG = pd.DataFrame(WIDE).melt("id", var_name="model", value_name="score")


@pytest.mark.parametrize(
    "scores",
    [
        WIDE,
        pd.DataFrame(WIDE),
        pd.DataFrame(WIDE).set_index("id"),
        pd.DataFrame(WIDE).astype({"a": bool, "b": "UInt8"}),
        pd.DataFrame(WIDE).astype({"a": "category", "b": str}),
        pd.DataFrame(WIDE).convert_dtypes(dtype_backend="pyarrow"),
        pd.DataFrame(WIDE).to_dict("records"),
        pd.DataFrame(WIDE).to_records(index=False),
        pd.DataFrame({"a": A, "b": B}).to_dict(),
        {"a": pd.Series(A), "b": pd.Series(B)[::-1]},
        pl.DataFrame(WIDE).cast({"a": pl.Boolean, "b": pl.Decimal(3, 1)}),
        pl.DataFrame(WIDE).cast({"a": pl.Boolean, "id": pl.String}).lazy(),
        pa.table(WIDE),
        LONG,
        LONG.set_index(["model", "id"]),
        pl.DataFrame(LONG.to_dict("list")).cast({"model": pl.Categorical}),
        LONG.assign(latency=np.arange(20) * 0.37, response=[f"text {k}" for k in range(20)]),
        LONG.rename(columns={"id": "question_id"}).assign(id=range(20)),
    ],
    ids=lambda scores: type(scores).__name__,
)
def test_every_container_gives_the_same_table(scores, cells):
    table = as_score_table(scores)
    assert table.names == ("a", "b")
    assert cells(table).T.tolist() == [A, B]


@pytest.mark.parametrize("dtype", [bool, np.uint8, np.float32, np.float64])
def test_a_plain_array_is_not_copied(dtype):
    array = np.ones((5, 3), dtype)
    table = as_score_table(array)
    assert table.names == (0, 1, 2)
    assert np.shares_memory(table.rows.array, array)


@pytest.mark.parametrize("kind", [pl.Boolean, pl.Int8, pl.UInt64, pl.Float32, pl.Decimal(3, 1), pl.String])
def test_a_polars_null_is_missing(kind, cells):
    frame = pl.DataFrame({"a": [1, None], "b": [0, 1]}).cast({"a": kind, "b": pl.Int8})
    np.testing.assert_array_equal(cells(as_score_table(frame)), [[1, 0], [np.nan, 1]])


def test_other_arrays(cells):
    assert as_score_table(A).shape == (10, 1)
    np.testing.assert_array_equal(cells(as_score_table(np.ma.array([1, 2], mask=[0, 1]))), [[1], [np.nan]])
    np.testing.assert_array_equal(cells(as_score_table([[1, None, pd.NA]])), [[1, np.nan, np.nan]])
    assert cells(as_score_table(np.eye(3), candidates=[2, 0])).tolist() == [[0, 1], [0, 0], [1, 0]]
    assert as_score_table([["x", 1], ["x", 0]], id_column=0).shape == (1, 1)


@pytest.mark.parametrize(
    ("scores", "message"),
    [
        ([], "empty"),
        (pd.DataFrame({"a": []}), "empty"),
        ({}, "empty"),
        (np.ones((2, 2, 2)), "one row an example"),
        ([[1, 0], [1]], "Row 1 "),
        ({"a": [1, 0], "b": [1]}, "'b' has 1 rows"),
        ({"a": 0.8, "b": 0.9}, "averages"),
        (pd.Series({"gpt-4": 0.8, "claude": 0.9}), "is an average"),
        (np.ones((2, 2), complex), "real numbers"),
        ("scores.csv", "read_scores"),
        (None, "got a NoneType"),
        (WIDE | {"b": [*B[:9], "l"]}, "row 9 .*'b' holds 'l'"),
        (WIDE | {"b": [*B[:3], *["crash"] * 7]}, "holds 'crash'"),
        (pd.DataFrame(np.eye(3, 50), ["forest", "svm", "knn"]), "transpose=True"),
        ({"name": ["forest", "svm"], "accuracy": [0.8, 0.9], "f1": [0.7, 0.8]}, "is an average"),
        (LONG.drop(columns="id"), "No column is named as the example"),
        (LONG.rename(columns={"score": "acc"}).assign(f1=[0.5, 1] * 10, em=A + A), "score_column"),
    ],
)
def test_what_is_refused(scores, message):
    with pytest.raises(InputError, match=message):
        as_score_table(scores)


@pytest.mark.parametrize(
    ("name", "values"),
    [
        ("Unnamed: 0", range(10)),
        ("index", range(10)),
        ("QuestionID", [7, 3, 99, 12, 5, 6, 41, 8, 1, 0]),
        ("took", pd.to_timedelta(range(10), "s")),
        ("fold", [0, 1] * 5),
        ("prompt_tokens", [300, 20, 51, 8, 20, 77, 9, 41, 12, 6]),
        ("notes", [None] * 10),
        ("degree", ["M", "F"] * 5),
        ("answer", ["4", "12", "x", "7", "9", "1/2", "3", "3", "8", "0"]),
    ],
)
def test_ids_and_attributes_are_no_candidates(name, values):
    table = as_score_table({name: list(values), "a": A, "b": B})
    assert (table.names, table.shape[0], list(table.ignored)) == (("a", "b"), 10, [name])


@pytest.mark.parametrize(
    "name", ["llama_index", "index", "n", "prompt", "length", "mean", "label", "is_hard"]
)
def test_a_candidate_with_an_awkward_name_is_asked_about(name):
    with pytest.raises(InputError, match=f"include='{name}'"):
        as_score_table({name: A, "b": B})
    assert as_score_table({name: A, "b": B}, include=name).names == (name, "b")


def test_choosing_candidates():
    wide = WIDE | {"label": B, "a2": A}
    assert as_score_table(wide, candidates="label,a*").names == ("label", "a", "a2")
    assert as_score_table(wide, candidates=["b"]).ignored["a"] == "not among the candidates that you named"
    assert as_score_table(wide, exclude=["a*", "label"]).names == ("b",)
    assert as_score_table(LONG, candidates="b").names == as_score_table(LONG, exclude="a").names == ("b",)


@pytest.mark.parametrize("long", [False, True])
def test_repeats_are_averaged_after_the_missing_policy(long, cells):
    runs = RUNS.melt("id", var_name="model", value_name="score") if long else RUNS
    with pytest.raises(InputError, match="more rows than others"):
        as_score_table(runs)
    np.testing.assert_array_equal(cells(as_score_table(runs, id_column="id"))[:, 0], [0.5, np.nan, 1])
    assert cells(as_score_table(runs, missing="drop"))[:, 0].tolist() == [0.5, 0, 1]
    assert cells(as_score_table(runs, missing="worst"))[:, 0].tolist() == [0.5, 0, 1]
    table = as_score_table(runs, missing="worst", lower_is_better=True, score_range=(0, 4))
    assert cells(table)[:, 0].tolist() == [0.5, 2, 1]
    assert list(table.ids) == ["x", "y", "z"]
    assert "1 missing score as the worst possible, 4" in " ".join(table.notes)
    assert "Averaged" in " ".join(table.notes)


def test_averaging_hides_no_bad_score():
    runs = {"id": ["x", "x"], "a": [-0.5, 1.5]}
    with pytest.raises(InputError, match=r"row 0 .* is -0.5, outside"):
        as_score_table(runs, score_range=(0, 1))
    with pytest.raises(InputError, match="Declare the range"):
        as_score_table(runs)
    with pytest.raises(InputError, match=r"row 1 .* infinite"):
        as_score_table(runs | {"a": [0, np.inf]})


def test_an_average_stays_within_the_range(cells):
    assert cells(as_score_table({"id": ["x"] * 3, "a": [0.1] * 3}, score_range=(0, 0.1))).max() <= 0.1


def test_a_repeated_pandas_index_is_a_repeated_id():
    assert as_score_table(pd.concat([pd.DataFrame({"a": A})] * 3)).shape == (10, 1)


def test_folds_are_not_independent():
    assert "folds" in as_score_table({"fold": range(5), "a": [0.8, 0.9, 0.7, 0.8, 0.9]}).dependence
    assert "folds" in as_score_table({"fold": [0, 1] * 5, "a": A}).dependence


def test_absent_pairs_are_missing(cells):
    assert np.isnan(cells(as_score_table(LONG[1:]))).sum() == 1
    assert as_score_table(LONG[1:], missing="drop").shape == (9, 2)
    assert cells(as_score_table(LONG[1:], missing="worst")).sum() == sum(A[1:] + B)


def test_missing_policies_that_cannot_work():
    with pytest.raises(InputError, match="none would be left"):
        as_score_table([[1, np.nan], [np.nan, 1]], missing="drop")
    with pytest.raises(InputError, match="needs the range"):
        as_score_table([[7, np.nan]], missing="worst")


def test_groups_follow_the_rows_that_are_left():
    assert list(as_score_table(RUNS, groups=list("pqpqr"), missing="drop").groups) == list("pqr")
    assert list(as_score_table(RUNS[["a"]], groups=range(5), missing="drop").groups) == [0, 1, 2, 4]
    assert list(as_score_table(RUNS[["a"]].to_numpy(), groups=range(5), missing="drop").groups) == [
        0,
        1,
        2,
        4,
    ]
    assert as_score_table(RUNS, groups="id").shape == (5, 2)
    for groups, message in [
        (list("pqqqr"), "second group"),
        ([1, 2], "one label"),
        ([1, 2, 1, 2, None], "row 4"),
    ]:
        with pytest.raises(InputError, match=message):
            as_score_table(RUNS, groups=groups)


def test_choices_apply_to_a_table_that_was_already_read(save, cells):
    path = save(RUNS.assign(repo=list("pqpqr")).to_csv(index=False))
    table = read_scores(path, id_column="id")
    assert table.groups is None
    assert as_score_table(table) is table
    assert compare(table, groups="repo", missing="drop") == compare(
        read_scores(path, id_column="id", groups="repo", missing="drop")
    )
    assert list(as_score_table(table, groups=[1, 1, 2]).groups) == [1, 1, 2]
    assert as_score_table(replace(table, names=("x", "y")), missing="drop").names == ("x", "y")
    with pytest.raises(InputError, match="missing='worst'"):
        compare(table)


@pytest.mark.parametrize(
    ("name", "shape", "has_dates"),
    [
        ("swebench_verified", (500, 134), False),
        ("terminal_bench_2", (88, 83), False),
        ("compas_slices", (6172, 9), False),
        ("sp500_ma_rules", (4781, 65), True),
    ],
)
def test_real_tables(name, shape, has_dates, real_data, cells):
    path = real_data / "tables" / f"{name}.csv"
    table = read_scores(path, exclude="label" if name == "compas_slices" else None)
    assert (table.shape, table.dates is not None, table.groups) == (shape, has_dates, None)
    np.testing.assert_array_equal(cells(table), pd.read_csv(path)[list(table.names)])


def test_a_small_csv_loads_no_data_frame_library(save):
    code = "import sys, rademacher; rademacher.read_scores(sys.argv[1]); print(*sys.modules)"
    loaded = subprocess.run(
        [sys.executable, "-c", code, save("id,a\nq,1\n")], capture_output=True, text=True, check=True
    )
    assert not {"polars", "pandas", "narwhals", "clevercsv", "fastexcel"} & set(loaded.stdout.split())


@pytest.mark.parametrize(("last", "n"), [("z", 20_001), (" q7 ", 20_000), (None, 0), (" ", 0)])
def test_one_odd_id_among_very_many(last, n):
    frame = pl.DataFrame({"id": [*(f"q{k}" for k in range(20_000)), last], "a": np.ones(20_001)})
    if n:
        table = as_score_table(frame, id_column="id")
        assert (table.shape[0], table.ids[7]) == (n, "q7")
    else:
        with pytest.raises(InputError, match="no id in row 20000"):
            as_score_table(frame)
