import datetime
from decimal import Decimal

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from scipy import sparse

from rademacher import InputError
from rademacher.data.features import as_features
from rademacher.data.labels import as_labels

COLUMNS = {"a": [1, 2], "b": [True, False], "c": [Decimal("0.5"), Decimal("1.5")]}
VALUES = [[1, 1, 0.5], [2, 0, 1.5]]


@pytest.mark.parametrize("make", [pd.DataFrame, pl.DataFrame, pl.LazyFrame, pa.table, dict])
def test_frames_keep_their_names(make):
    features = as_features(make(COLUMNS))
    assert (features.values.tolist(), features.names, features.named) == (VALUES, ("a", "b", "c"), True)


@pytest.mark.parametrize("make", [list, np.array, np.float32, sparse.csr_array, pd.DataFrame])
def test_arrays_are_named_by_position(make):
    features = as_features(make(VALUES))
    assert (features.values.tolist(), features.names, features.named) == (VALUES, (0, 1, 2), False)


@pytest.mark.parametrize(
    "column", [[3, 4], range(3, 5), np.uint8([3, 4]), pd.Series([3, 4]), pl.Series([3, 4])]
)
def test_one_dimension_is_one_feature(column):
    assert as_features(column).values.tolist() == [[3], [4]]


@pytest.mark.parametrize(
    ("X", "message"),
    [
        ([[1, 2], [3, np.nan]], "missing value in row 1 .* column 1"),
        ([1, None], "missing value in row 1"),
        (np.ma.array([1, 2], mask=[0, 1]), "missing value in row 1"),
        (pd.DataFrame({"a": pd.array([True, None], "boolean")}), "missing value in row 1 .* 'a'"),
        (pl.DataFrame({"a": [1, None]}), "missing value in row 1 .* 'a'"),
        ([np.inf], "infinite value in row 0"),
        (pd.DataFrame({"a": [1, 2], "b": ["1", "x"]}), "'x', which is not a number, in row 1 .* 'b'"),
        (pl.DataFrame({"day": [datetime.date(2020, 1, 1)]}), "'day' holds dates"),
        (pl.DataFrame({"v": [[1, 2], [3, 4]]}, schema={"v": pl.Array(pl.Int64, 2)}), "'v' holds lists"),
        (pd.DataFrame([[1, 2]], columns=["a", "a"]), "same name"),
        ({"a": [1], "b": [1, 2]}, "differ in length"),
        ([[1], [1, 2]], "differ in length"),
        ([1j], "complex numbers"),
        ([], "at least one row"),
        (pl.DataFrame(), "at least one row"),
        (np.zeros((2, 2, 2)), "one row an example"),
        ("data.csv", "got a str"),
    ],
)
def test_bad_features(X, message):
    with pytest.raises(InputError, match=message):
        as_features(X)


@pytest.mark.parametrize("make", [list, np.array, pd.Series, pd.Categorical, pl.Series, pd.DataFrame])
@pytest.mark.parametrize("values", [["b", "a", "b"], [7, -1, 7], [True, False, True]])
def test_labels_are_sorted_python_values(make, values):
    labels = as_labels(make(values), 3)
    assert (labels.classes, labels.codes.tolist()) == ((values[1], values[0]), [1, 0, 1])
    assert type(labels.classes[0]) is type(values[0])


def test_mixed_labels_do_not_depend_on_row_order():
    assert as_labels([1, "a"], 2).classes == as_labels(["a", 1], 2).classes
    assert as_labels([1, "1", 2], 3).codes.tolist() == as_labels(["1", 1, 2], 3).codes.tolist() == [0, 0, 1]


@pytest.mark.parametrize(
    ("y", "message"),
    [
        (["a", None], "missing value in row 1"),
        (["a", np.nan], "missing value in row 1"),
        (["a", " "], "missing value in row 1"),
        (np.array([np.nan, 1]), "missing value in row 0"),
        (pd.Series(["a", pd.NA], dtype="string"), "missing value in row 1"),
        (pl.Series([1, None]), "missing value in row 1"),
        ([1, 2, 3], "3 values for 2 rows"),
        (np.eye(2), "one column"),
        (None, "one column"),
        ([[1], [1, 2]], "holds lists"),
    ],
)
def test_bad_labels(y, message):
    with pytest.raises(InputError, match=message):
        as_labels(y, 2)
