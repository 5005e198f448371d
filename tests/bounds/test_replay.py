"""The replay bound: its core step by exact enumeration, its parts against slow twins, and its coverage."""

from collections import Counter
from itertools import product

import dask.array as da
import numpy as np
import pytest
from scipy import stats

from rademacher import compare, read_scores
from rademacher.bounds import replay
from rademacher.bounds.clear_winner import clear_winner_upper
from rademacher.evidence import replays
from rademacher.evidence.replay_kernel import compiled_subsets
from rademacher.sums.binary import BinaryTable
from rademacher.sums.subsets import random_subsets


def proved(scores, **options):
    return compare(scores, n_jobs=1, **options).proved.value


def unpacked(subsets, n):
    return np.unpackbits(subsets.view(np.uint8), axis=1, count=n, bitorder="little").astype(bool)


def pair_shares(h, k, f):
    """Ours on k successes and f failures, by the numbers of each that the one rival gets right."""
    x, z = np.indices((k + 1, f + 1)).reshape(2, -1)
    errors = np.c_[np.full(len(x), f), k + f - x - z]
    differing = (k - x + z)[:, None] * (np.arange(2) != errors.argmin(axis=1)[:, None])
    found = replay.shares(errors, differing, h, 0, np.full(len(x), h - k - f), np.ones(2, bool))
    return found.reshape(k + 1, f + 1)


def chance_of_luck(mean, rival, is_broken, n=32, delta=0.3):
    """Over δ times our expected share. The `rival` has one rate on our successes and one on our failures."""
    h, total = replay.replay_rows(n), 0.0

    def rights(size, rate):
        return stats.binom.pmf(np.arange(size + 1), size, rate)

    def drawn(size, count):
        return np.nan_to_num(stats.hypergeom.pmf(np.arange(count + 1), size, np.c_[: size + 1], count))

    least = int(stats.binom.isf(delta, n, mean)) + 1
    for passed in range(least, n + 1):
        pile, mix = (passed, rights(h, passed / n)) if is_broken else (least, rights(h, mean))
        share = np.zeros((pile + 1, n - passed + 1))
        for k in range(min(h, pile) + 1):
            f = min(h - k, n - passed)
            failures = drawn(n - passed, f) if passed < n else np.ones((1, 1))
            share += mix[k] * drawn(pile, k) @ pair_shares(h, k, f) @ failures.T
        is_lucky = stats.binom.sf(passed - 1, n, mean) <= delta * share
        total += rights(n, mean)[passed] * rights(pile, rival[0]) @ is_lucky @ rights(n - passed, rival[1])
    fresh = (rights(k, rival[0]) @ pair_shares(h, k, h - k) @ rights(h - k, rival[1]) for k in range(h + 1))
    return total / (delta * (rights(h, mean) @ list(fresh)))


def test_nobody_is_lucky_more_often_than_its_share_allows(monkeypatch):
    monkeypatch.setattr(
        replay, "_few_errors", lambda _: 1
    )  # so that a dozen rows reach every branch of the rule
    designs = list(product([0.6, 0.8], [(0.6, 0.6), (0.9, 0.9), (0.95, 0.3)]))
    assert 0.6 < max(chance_of_luck(*design, is_broken=False) for design in designs) <= 1
    assert max(chance_of_luck(*design, is_broken=True) for design in designs) > 1.2


def test_pinned_shares_and_mean():
    kinds = ["11110", "11111", "10110", "01000", "11010", "00000", "00100"]
    wrong = np.repeat([[mark == "0" for mark in kind] for kind in kinds], [30, 20, 6, 2, 12, 13, 2], axis=0)
    near = replay.weights(wrong.sum(axis=0), (wrong != wrong[:, :1]).sum(axis=0), 85)
    assert near / near.sum() == pytest.approx([0.489590, 0.020201, 0.000619, 0.489590, 0], abs=1e-6)
    assert replay.mean_lower(np.arange(100) / 100, 0.00025) == pytest.approx(0.377761, abs=1e-6)


def test_pinned_bounds_from_a_separate_program(monkeypatch):
    """That program had no screening, and gave its part of δ to the shares."""
    monkeypatch.setattr(replay, "_SHARED", 0.94)
    monkeypatch.setattr(replay, "_few_errors", lambda _: 12)
    monkeypatch.setattr(replay, "_contenders", lambda errors, *_: np.ones(len(errors), bool))
    column = np.arange(120) < 84
    assert proved(np.c_[(column,) * 30]) == pytest.approx(0.56459, abs=1e-4)
    assert proved(np.c_[column, np.zeros((120, 29))]) == pytest.approx(0.61285, abs=6e-4)


def test_contenders_match_the_definition():
    errors, n = np.r_[30, 60:260:2].astype(float), 400
    risk = stats.beta.isf(0.0025 / 101, (most := stats.binom.isf(0.00025, n, 0.1)) + 1, n - most)
    count = max(s for s in range(1, 102) if (stats.binom.sf(errors - 1, n, risk) > 0.00025 / s).sum() >= s)
    assert 1 < count < 101
    assert (replay._contenders(errors, n, 0.9, 0.05) == (np.arange(101) < count)).all()


def test_tied_leaders_are_equally_likely():
    picks = replay.leaders(np.tile([3, 5, 3, 3], (3000, 1)), np.random.default_rng(0))
    assert np.bincount(picks) == pytest.approx([1000, 0, 1000, 1000], abs=90)


@pytest.mark.parametrize("size", [1, 3, 5])
def test_subsets_are_uniform(size):
    piles = np.array([69, 2, 64, 7, 30, 31]), np.array([0, 65, 9])
    sizes = np.full(9000, size), np.ones(9000, int)
    rows = unpacked(random_subsets(70, piles, sizes, np.random.default_rng(0)), 70)
    assert (rows[:, piles[0]].sum(axis=1) == size).all()
    assert (rows.sum(axis=1) == size + 1).all()
    counts = list(Counter(map(bytes, rows)).values())
    assert len(counts) == (60 if size == 3 else 18)
    assert stats.chisquare(counts).pvalue > 0.001


@pytest.mark.parametrize("flipped", [False, True])
@pytest.mark.parametrize("rate", [0.7, 0.98])
@pytest.mark.parametrize("count", [60, 80])  # of replays, which decides how their ones are counted
def test_replays_match_a_plain_loop(count, rate, flipped, monkeypatch):
    monkeypatch.setattr(replays, "worth_compiling", lambda *_: False)
    seen, rng, h = {}, np.random.default_rng(0), 112
    for name in ("random_subsets", "leaders"):

        def recorded(*arguments, name=name, function=getattr(replays, name)):  # noqa: B008
            seen[name] = function(*arguments)
            return seen[name].copy()

        monkeypatch.setattr(replays, name, lambda *arguments, call=recorded: call(*arguments).copy())
    right = rng.random((300, 9)) < rate - np.arange(9) / 40
    contenders, taken = np.arange(9) != 2, rng.binomial(h, rate - 0.05, count)
    found = replays.Replays(BinaryTable.of(right ^ flipped), np.arange(9), 0, flipped, rng)(
        190, taken, contenders
    )
    subsets = unpacked(seen["random_subsets"], 300)
    assert subsets[:, right[:, 0]].any(axis=0).sum() == 190
    for rows, leader, k, share in zip(subsets, seen["leaders"], taken, found, strict=True):
        wrong = ~right[rows]
        e, d = wrong.sum(axis=0), (wrong != wrong[:, [leader]]).sum(axis=0)
        assert (len(wrong) - e[0], e[leader]) == (k, e.min())
        if len(wrong) < h:
            assert e[0] == (~right[:, 0]).sum()
            assert share == pytest.approx((h - k <= 12) / (e[contenders] <= 2 * (h - k) + 12).sum())
            continue
        near = np.array(e <= max(12, e.min()), float)
        for i in np.flatnonzero((near == 0) & (e <= 2 * e.min() + 12)):
            a = (e[i] + e.min()) / 2
            near[i] = np.exp(-((e[i] - e.min()) ** 2) / (d[i] / 3 + d[i] ** 3 / (a * (1 - a / h)) ** 2))
        assert share == pytest.approx(near[0] / near[contenders].sum(), rel=1e-4, abs=1e-12)


def test_the_bound_knows_neither_the_order_of_columns_nor_the_direction_nor_the_chunks():
    scores = np.random.default_rng(0).random((300, 12)) < 0.8
    bound = proved(scores)
    assert proved(scores[:, np.argsort(scores.sum(axis=0))]) == bound
    assert proved(da.from_array(scores, chunks=70)) == bound
    assert 1 - proved(~scores, lower_is_better=True) == pytest.approx(bound, abs=0.002)


def test_real_tables(real_data):
    assert proved(read_scores(real_data / "tables" / "swebench_verified.csv")) >= 0.738
    assert proved(read_scores("examples/digits_sweep.csv")) >= 0.908


def test_a_barely_clear_winner_on_few_rows_pays_for_no_rivals():
    scores = np.random.default_rng(0).random((100, 50)) < [0.95] + [0.2] * 49
    errors = 100 - scores.sum(axis=0)
    margin = clear_winner_upper(errors, 100, 0.05) - errors[0] / 100
    assert scores[:, 0].mean() - proved(scores) < 1.05 * margin


def test_coverage_on_sorted_ties_at_a_large_delta():
    rng, misses = np.random.default_rng(0), 0
    for _ in range(150):
        scores = rng.random((150, 6)) < 0.6
        scores = scores[np.argsort(scores.sum(axis=1))][:, np.argsort(-scores.sum(axis=0))]
        misses += proved(scores, confidence=0.7, n_draws=2) > 0.6
    assert 15 <= misses <= 57  # 45 are allowed on average


@pytest.mark.parametrize("n", [1, 2, 64, 100, 777])
def test_the_compiled_subsets_are_the_same_subsets(n):
    rng = np.random.default_rng(n)
    piles = np.split(rng.permutation(n), [2 * n // 3])
    sizes = [rng.integers(len(pile) + 1, size=300) for pile in piles]
    first, second = np.random.default_rng(1), np.random.default_rng(1)
    assert (compiled_subsets(n, piles, sizes, first) == random_subsets(n, piles, sizes, second)).all()
    assert first.bit_generator.state == second.bit_generator.state
