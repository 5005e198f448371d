"""The same blocks, and so the same answer, however the rows arrive."""

import os

import dask
import dask.array as da
import dask.dataframe as dd
import numpy as np
import pandas as pd
import polars as pl
import pytest
from distributed import Client, LocalCluster
from hypothesis import given
from hypothesis import strategies as st

from rademacher import InputError, compare, read_scores
from rademacher.data.blocks import KeptBlocks, WindowedBlocks
from rademacher.tables.sources import as_score_table

BITS = np.random.default_rng(0).random((300, 4)) < [0.5, 0.6, 0.7, 0.8]
FRAME = pd.DataFrame(BITS.astype(int), columns=list("abcd")).assign(
    id=[f"q{k}" for k in range(300)], repo=[f"r{k % 20}" for k in range(300)]
)


def blocks(rows, step):
    return rows.fold(lambda start, block: [(start, block.ravel().tolist())], list.__add__, step, 2)


def plain_blocks(values, step):
    return [(start, values[start : start + step]) for start in range(0, len(values), step)]


@given(st.lists(st.integers(0, 12), min_size=1).filter(any), st.integers(1, 9), st.data())
def test_pieces_of_any_size_become_exact_blocks(heights, step, data):
    edges = np.cumsum([0, *heights]).tolist()
    values = np.arange(edges[-1])[:, None]
    rows = WindowedBlocks(edges, 1, lambda k: values[edges[k] : edges[k + 1]])
    assert blocks(rows, step) == plain_blocks(values.ravel().tolist(), step)
    keep = np.array(
        data.draw(st.lists(st.booleans(), min_size=len(values), max_size=len(values)).filter(any))
    )
    assert blocks(KeptBlocks(rows, keep), step) == plain_blocks(values[keep].ravel().tolist(), step)


@given(st.lists(st.integers(0, 12), min_size=1, max_size=9).filter(any), st.integers(1, 9))
def test_partitions_may_be_joined_as_a_tree(heights, step):
    values = da.from_array(np.arange(sum(heights)), chunks=(tuple(heights),))
    with dask.config.set(scheduler="synchronous"):
        assert blocks(as_score_table(values).rows, step) == plain_blocks(list(range(sum(heights))), step)


@pytest.mark.parametrize("held_bytes", [0, 10**9])
def test_streamed_files_give_the_answer_of_the_frame(held_bytes, tmp_path, monkeypatch):
    monkeypatch.setattr("rademacher.readers.tables.large_text.HELD_BYTES", held_bytes)
    for name, value in [
        ("parquet.STREAMED_CELLS", 0),
        ("parquet.PART_CELLS", 1),
        ("parquet._LEAST_PART_ROWS", 70),
    ]:
        monkeypatch.setattr(f"rademacher.readers.tables.{name}", value)
    for name, value in [
        ("formats.SMALL_BYTES", 0),
        ("csv_parts.STREAMED_BYTES", 0),
        ("large_text.PART_BYTES", 999),
    ]:
        monkeypatch.setattr(f"rademacher.readers.tables.{name}", value)
    frame = FRAME.assign(a=FRAME.a.where(FRAME.index % 50 != 7), b=FRAME.b.map(["fail", "pass"].__getitem__))
    frame.to_parquet(tmp_path / "scores.parquet", row_group_size=110)
    frame.to_csv(tmp_path / "scores.csv", index=False)
    (tmp_path / "parts").mkdir()
    for k in range(12):
        frame[25 * k : 25 * k + 25].to_parquet(tmp_path / "parts" / f"part.{k}.parquet", index=False)
    expected = compare(frame, groups="repo", missing="drop", n_draws=200)
    for name in ("scores.parquet", "scores.csv", "parts"):
        table = read_scores(tmp_path / name)
        assert isinstance(table.rows, WindowedBlocks)
        assert compare(table, groups="repo", missing="drop", n_draws=200) == expected
        assert compare(table, candidates=["d", "c"]).score == FRAME.d.mean()


def test_a_mapped_array_and_a_large_polars_frame(tmp_path, cells, monkeypatch):
    np.save(tmp_path / "bits.npy", BITS)
    np.testing.assert_array_equal(cells(as_score_table(np.load(tmp_path / "bits.npy", mmap_mode="r"))), BITS)
    changed = np.load(tmp_path / "bits.npy", mmap_mode="c")
    changed[:] = True
    assert cells(as_score_table(changed)).all()
    monkeypatch.setattr("rademacher.data.polars_frame._WINDOW_CELLS", 1)
    monkeypatch.setattr("rademacher.data.polars_frame._LEAST_WINDOW_ROWS", 70)
    np.testing.assert_array_equal(cells(as_score_table(pl.DataFrame(BITS))), BITS)


@pytest.fixture(scope="module")
def cluster():
    options = {"n_workers": 1, "threads_per_worker": 2, "host": "127.0.0.1", "dashboard_address": None}
    with (
        LocalCluster(**options, scheduler_kwargs={"dashboard_address": "127.0.0.1:0"}) as local,
        Client(local),
    ):
        yield


def test_dask_on_a_cluster(cluster):
    real = np.random.default_rng(1).random((300, 4))
    for array in (BITS, real):
        assert compare(da.from_array(array, chunks=(77, 3)), n_draws=200) == compare(array, n_draws=200)
    runs = pd.concat([FRAME, FRAME.assign(a=np.nan, b=1)[:40]], ignore_index=True)
    options = {"groups": "repo", "missing": "worst", "n_draws": 200}
    assert compare(dd.from_pandas(runs, npartitions=3), **options) == compare(runs, **options)

    rows = as_score_table(da.from_array(BITS, chunks=100)).rows
    assert os.getpid() not in rows.fold(lambda *_: {os.getpid()}, set.union, 64)
    typo = dd.from_pandas(FRAME.assign(a=[*"10" * 149, "1", "l"]), npartitions=2)
    with pytest.raises(InputError, match=r"row 299 .* holds 'l'"):
        compare(typo)


def test_the_index_of_a_dask_frame():
    with dask.config.set(scheduler="synchronous"):
        renumbered = dd.from_pandas(FRAME[["a", "b"]], npartitions=3).reset_index(drop=True)
        assert as_score_table(renumbered).shape == (300, 2)
        dated = FRAME[["a", "b"]].set_index(pd.date_range("2020-01-01", periods=300))
        assert as_score_table(dd.from_pandas(dated, npartitions=3)).dates[-1] == dated.index[-1]
