"""The table engine against plain matrix arithmetic."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from rademacher import InputError, compare
from rademacher.data.blocks import ArrayBlocks
from rademacher.data.score_table import ScoreTable
from rademacher.draws.sources import RandomSigns
from rademacher.signs import pack_lanes
from rademacher.sums import bits, load, lookup, real_lookup, scan


def table_of(scores, **known):
    return load(ScoreTable(rows=ArrayBlocks(scores), names=tuple(range(scores.shape[1])), **known), n_jobs=2)


def compiled_overlaps(flags, lanes):
    words = pack_lanes(lanes)
    counts = np.zeros((flags.shape[1], 64 * words.shape[1]), np.int32)
    lookup.add_overlaps(bits.pack_rows(flags), words, counts)
    return counts[:, : lanes.shape[1]]


@given(st.integers(1, 400), st.integers(1, 9), st.integers(1, 200), st.sampled_from([0.05, 0.5, 1.0]))
def test_kernel_counts_overlaps(n, width, count, density):
    rng = np.random.default_rng(n)
    flags, lanes = rng.random((n, width)) < density, rng.random((n, count)) < density
    assert np.array_equal(compiled_overlaps(flags, lanes), flags.T.astype(int) @ lanes)


def test_kernel_counters_do_not_overflow():
    assert (compiled_overlaps(np.ones((140_000, 2), bool), np.ones((140_000, 128), bool)) == 140_000).all()


def test_kernel_crosses_column_tiles():
    rng = np.random.default_rng(0)
    flags, lanes = rng.random((70, 2100)) < 0.5, rng.random((70, 3)) < 0.5
    assert np.array_equal(compiled_overlaps(flags, lanes), flags.T.astype(int) @ lanes)


@given(st.integers(1, 300), st.integers(1, 40), st.integers(1, 200), st.sampled_from("CF"))
def test_kernel_sums_real_columns(n, width, count, order):
    cells = np.asarray(np.random.default_rng(n).normal(size=(n, width)), np.float32, order=order)
    signs, sums = RandomSigns(n, 0, count, seed=width), np.full((width, count), np.nan, np.float32)
    real_lookup.signed_sums(cells, signs.words(), sums)
    assert np.allclose(sums, cells.T @ signs.dense(float), atol=1e-4, rtol=0)


def test_the_real_kernel_is_chosen_by_size_alone_and_ignores_the_threads():
    scores = np.random.default_rng(0).random((5000, 40))
    assert (table_of(scores).uses_blas, table_of(scores[:300]).uses_blas) == (False, True)
    assert compare(scores, n_jobs=1).to_json() == compare(scores, n_jobs=2).to_json()


def test_small_tables_count_alike_without_the_compiler(monkeypatch):
    monkeypatch.setattr(lookup, "add_overlaps", None)
    rng = np.random.default_rng(0)
    flags, lanes = rng.random((4200, 5)) < 0.5, rng.random((4200, 70)) < 0.5
    counts = bits.overlaps(bits.pack_rows(flags), pack_lanes(lanes), compiled=False)
    assert np.array_equal(counts[:, :70], flags.T.astype(int) @ lanes)


@pytest.mark.parametrize("order", "CF")
@pytest.mark.parametrize("binary", [True, False])
@pytest.mark.parametrize(("n", "width"), [(1, 1), (13, 20), (40_001, 3), (70, 4200)])
def test_table_matches_plain_arithmetic(n, width, binary, order):
    rng = np.random.default_rng(1)
    scores = np.asarray(
        rng.integers(2, size=(n, width)) if binary else rng.normal(5, 1, (n, width)), order=order
    )
    table, signs = table_of(scores), RandomSigns(n, 64, 70, seed=3)
    flips, residuals = signs.dense(float), scores - scores.mean(axis=0)
    close = {"abs": 1e-4 * np.sqrt(n), "rel": 1e-5}
    sums, balances = table.sign_sums(signs)
    assert table.binary == binary
    assert np.allclose(sums, residuals.T @ flips, atol=close["abs"])
    assert np.array_equal(balances, flips.sum(axis=0))
    plain = scores.T @ flips
    assert table.best_sums(signs) == pytest.approx(plain.max(axis=0), **close)
    assert table.steadied_best_sums(signs) == pytest.approx(plain.max(axis=0) - plain.mean(axis=0), **close)
    assert table.spreads == pytest.approx((residuals**2).sum(axis=0))
    differences = residuals - residuals[:, -1:]
    spreads = table.difference_spreads(np.array([width - 1]), np.arange(width))
    assert spreads[0] == pytest.approx((differences**2).sum(axis=0), abs=1e-6)
    squares = table.square_sums(signs, np.full(width, 0.5), width - 1)
    assert np.allclose(squares, (differences.T / 2) ** 2 @ flips, atol=close["abs"])
    units = np.arange(n) * 7 % min(n, 5)
    totals = [scores[units == unit].sum(axis=0) for unit in range(min(n, 5))]
    assert np.allclose(table.unit_totals(units, min(n, 5)), totals)


def test_a_late_fraction_makes_the_table_real(monkeypatch):
    monkeypatch.setattr(scan, "block_rows", lambda _: 64)
    scores = np.random.default_rng(0).integers(2, size=(500, 2)).astype(float)
    scores[300, 1] = 0.5
    table = table_of(scores)
    assert not table.binary
    assert table.means == pytest.approx(scores.mean(axis=0))
    assert table.spreads == pytest.approx(500 * scores.var(axis=0))


def test_a_large_offset_costs_no_precision():
    noise = np.random.default_rng(0).normal(size=(3000, 4))
    signs = RandomSigns(3000, 0, 64, seed=0)
    expected = table_of(noise).steadied_best_sums(signs)
    assert table_of(noise + 1e9).steadied_best_sums(signs) == pytest.approx(expected, abs=1e-2)


def test_oversized_tables_are_refused_unread():
    with pytest.raises(InputError, match="limits"):
        table_of(np.broadcast_to(0.5, (10**6, 10**5)))
