import numpy as np
import pandas as pd
import pytest

from rademacher import InputError
from rademacher.data.cells import decimal_mark, score
from rademacher.tables.sources import as_score_table


@pytest.mark.parametrize(
    ("text", "mark", "value"),
    [
        ("12.5%", None, 0.125),
        ("12,5 %", None, 0.125),
        ("0,125", None, 0.125),
        ("1.234", None, 1.234),
        ("1.234", ",", 1234),
        ("1,234", ".", 1234),
        ("1,234", None, None),
        ("1.234,5", None, 1234.5),
        ("1\u202f234,5", None, 1234.5),
        ("1'234.5", None, 1234.5),
        ("($1,234.50)", None, -1234.5),
        ("−3", None, -3),
        ("3.5-", None, -3.5),
        ("1,5E-3", ",", 0.0015),
        ("０．５", None, 0.5),
        ("0.5", ",", None),
        ("1_2", None, None),
        ("1-2", None, None),
        ("1 2", None, None),
        ("✔️", None, 1),
        ("Failed", None, 0),
    ],
)
def test_a_cell_as_a_score(text, mark, value):
    assert score(text, mark) == value


def test_one_clear_number_settles_the_decimal_mark():
    assert [decimal_mark(["1,234", other]) for other in ("0,5", "0.5", "7", "31.01.2024")] == [
        ",",
        ".",
        None,
        None,
    ]


def dated(ids, name="id", **options):
    return as_score_table(
        {name: list(ids), "a": np.linspace(-1, 1, len(ids))}, lower_is_better=False, **options
    )


DAYS = pd.bdate_range("2023-12-20", periods=30)
SPELLINGS = (
    "%Y-%m-%d|%Y/%m/%d|%Y%m%d|%d/%m/%Y|%m/%d/%Y|%m/%d/%y|%d.%m.%Y|%d-%m-%Y|%d %b %Y|%d-%b-%y|%B %d, %Y"
)


@pytest.mark.parametrize(
    "ids",
    [
        *(DAYS.strftime(spelling) for spelling in SPELLINGS.split("|")),
        DAYS.strftime("%Y-%m-%dT01:00:00+01:00"),
        DAYS.strftime("%m/%d/%Y 12:00 AM"),
        DAYS.strftime("%a, %d %b %Y 00:00:00 GMT"),
        DAYS.strftime("%Y%m%d").astype(int),
        (DAYS - pd.Timestamp("1899-12-30")).days,
        DAYS.date,
        DAYS,
    ],
    ids=lambda ids: str(ids[0]),
)
def test_dates_however_they_are_spelled(ids):
    np.testing.assert_array_equal(dated(ids).dates, DAYS.to_numpy())


@pytest.mark.parametrize("index", [DAYS, DAYS.tz_localize("UTC"), DAYS.to_period("D")])
def test_a_pandas_index_of_dates(index):
    np.testing.assert_array_equal(as_score_table(pd.Series(np.ones(30), index)).dates, DAYS.to_numpy())


@pytest.mark.parametrize(
    ("name", "ids", "last"),
    [
        ("id", ["2023-11", "2023-12", "2024-01"], "2024-01-01"),
        ("id", ["2023Q3", "2023Q4"], "2023-10-01"),
        ("id", ["Nov 2023", "Dez 2023"], "2023-12-01"),
        ("year", [2019, 2020, 2021], "2021-01-01"),
        ("timestamp", [1704067200, 1704153600], "2024-01-02"),
        ("date", pd.date_range("2020-01-01", periods=15, freq="MS").strftime("%d/%m/%Y"), "2021-03-01"),
    ],
)
def test_coarser_and_numeric_dates(name, ids, last):
    assert dated(ids, name).dates[-1] == np.datetime64(last)


@pytest.mark.parametrize(
    "ids",
    [
        range(45000, 45030),
        range(2000, 2030),
        ["1.2.10", "1.2.11"],
        [f"2024-{k}" for k in range(1, 31)],
        ["2024-I-1", "2024-I-2"],
    ],
)
def test_ids_that_are_no_dates(ids):
    assert dated(ids).dates is None


def test_the_order_of_day_and_month_is_never_guessed():
    ids = ["01/02/2024", "02/02/2024", "03/02/2024"]
    with pytest.raises(InputError, match="--date-order"):
        dated(ids)
    assert dated(ids, date_order="dmy").dates[2] == np.datetime64("2024-02-03")
    assert dated(ids, date_order="mdy").dates[2] == np.datetime64("2024-03-02")


def test_a_typo_does_not_turn_a_time_series_into_independent_rows():
    with pytest.raises(InputError, match=r"row 0 .*'2023-13-20' among dates"):
        dated(["2023-13-20", *DAYS.strftime("%Y-%m-%d")[1:]])


def test_dates_beside_ids_and_in_a_panel():
    both = as_score_table({"id": list("abc"), "a": [1, 0, 1], "date": DAYS[:3]})
    assert (list(both.ids), both.dates[0]) == (list("abc"), DAYS[0])
    panel = as_score_table(
        {"ticker": ["x", "y"] * 30, "date": DAYS.repeat(2), "a": np.arange(60) / 70, "b": [0] * 60}
    )
    assert (panel.shape, len(set(panel.dates))) == ((60, 2), 30)
    assert as_score_table({"id": list("abc"), "a": [1, 0, 1], "date": [DAYS[0]] * 3}).dates is None


def test_numbered_days_are_not_independent():
    assert dated(range(1, 30), "day").times is not None
