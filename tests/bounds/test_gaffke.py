"""Gaffke's bound against pinned values, a slow exact twin, and exact enumeration of its level."""

from itertools import product

import numpy as np
import pytest
from scipy import special, stats

from rademacher import bounds
from rademacher.bounds import gaffke
from rademacher.bounds.betting import Stakes, betting_lower, moment_lower
from rademacher.errors import InputError

SHAPES = {
    "uniform": lambda rng, n: rng.random(n),
    "grades": lambda rng, n: rng.integers(0, 5, n) / 4,
    "tight": lambda rng, n: 0.9 + rng.normal(size=n) / (100 + n),
    "low outlier": lambda rng, n: np.r_[0.3, 0.9 + 1e-7 * rng.random(n - 1)],
    "high outlier": lambda rng, n: np.r_[1, 1e-5 * rng.random(n - 1)],
    "mostly worst": lambda rng, n: rng.random(n) * (rng.random(n) < 0.3),
    "two clusters": lambda rng, n: 0.99 * (rng.random(n) < 0.9) + 0.01 * rng.random(n),
    "many magnitudes": lambda rng, n: 10 ** (-30 * rng.random(n)),
}


def exact_tail(payoffs, worst):
    """The losses race the gains, one exponential at a time. Every term is positive, so nothing cancels."""
    payoffs = np.r_[worst, payoffs]
    losses, gains = -payoffs[payoffs < 0], payoffs[payoffs > 0]
    outlasts = np.r_[1.0, np.zeros(len(gains))]  # P(i losses outlast j gains), along i + j = total
    for total in range(2, len(losses) + len(gains) + 1):
        j = np.arange(max(1, total - len(losses)), min(len(gains), total - 1) + 1)
        loss, gain = losses[total - j - 1], gains[j - 1]
        outlasts[j] = loss / (loss + gain) * outlasts[j - 1] + gain / (loss + gain) * outlasts[j]
    return outlasts[-1]


@pytest.mark.parametrize(
    ("values", "counts", "worst", "delta", "expected"),
    [
        ([1, -1, 0], [30, 17, 453], -1, 0.05, 0.001534),
        ([1, -1, 0], [30, 17, 453], -1, 1e-6, -0.044088),
        ([0.25, 0.5, 1], [5, 10, 25], 0, 0.05, 0.679853),
        ([0.25, 0.5, 1], [5, 10, 25], 0, 1e-6, 0.500721),
    ],
)
def test_pinned_values(values, counts, worst, delta, expected):
    lower = bounds.gaffke_lower(np.repeat(values, counts), delta, worst=worst)
    assert lower == pytest.approx(expected, abs=1e-6)


def test_the_twin_is_the_dirichlet_tail():
    payoffs = np.array([0.9, -0.2, 0.4, 0.0, 0.4])
    sampled = np.random.default_rng(0).dirichlet(np.ones(6), 100_000) @ np.r_[-1, payoffs] <= 0
    assert exact_tail(payoffs, -1) == pytest.approx(sampled.mean(), abs=0.006)


@pytest.mark.parametrize("shape", SHAPES)
@pytest.mark.parametrize("n", [1, 2, 3, 12, 70, 400])
def test_just_below_the_exact_bound_and_never_below_the_bet(shape, n):
    scores = SHAPES[shape](np.random.default_rng(n), n)
    for delta in (0.99, 0.5, 0.05, 1e-6, 1e-100):
        lower, bet = gaffke.gaffke_lower(scores, delta), betting_lower(scores, delta)
        assert lower >= bet - 0.002 * abs(scores.mean() - bet)
        if scores.any():
            assert delta * 0.995 <= exact_tail(scores - lower, -lower) <= delta * (1 + 1e-12)


def test_coarse_runs_stay_on_the_safe_side():
    rng = np.random.default_rng(0)
    for shape, cuts, share in product(SHAPES.values(), (1, 2, 4), (0.3, 0.7, 0.95)):
        scores = shape(rng, 40)
        mean = share * scores.mean()
        tail = gaffke._tail(gaffke._Runs.of(np.r_[0, np.sort(scores)], cuts), mean, mean)
        assert tail.log >= np.log(exact_tail(scores - mean, -mean))


@pytest.mark.parametrize("delta", [0.9, 0.05, 1e-100])
def test_two_values_give_clopper_pearson(delta):
    for k, n in [(0, 1), (1, 1), (0, 9), (1, 50), (37, 50), (50, 50)]:
        scores, expected = np.arange(n) < k, bounds.clopper_pearson_lower(k, n, delta)
        assert bounds.gaffke_lower(scores, delta) == expected
        assert bounds.gaffke_lower(7.0 * scores, delta) == 7 * expected


def test_two_values_where_the_inverse_beta_function_fails():
    assert bounds.gaffke_lower([0, 0, 1, 1, 1], 1e-150) == pytest.approx(1e-151 ** (1 / 3), rel=1e-4, abs=0)
    scores = np.repeat([0.0, 1.0], [30, 270])
    lower = bounds.gaffke_lower(scores, 1e-300)
    assert 0.999e-300 <= exact_tail(scores - lower, -lower) <= 1e-300


@pytest.mark.parametrize("delta", [0.5, 0.05, 1e-100])
def test_a_hundred_million_rows(delta):
    values = np.array([0.0, 0.0, 1.0])
    for k in (3, 4e7, 1e8 - 3):
        runs = gaffke._Runs(np.array([1, 1e8 - k, k]), values, values, values)
        lower, _ = gaffke._solve(runs, delta, is_last=True)
        assert 0.98 * delta <= special.betainc(k, 1e8 - k + 1, lower) <= delta


@pytest.mark.parametrize("spread", [0.5, 0.05, 0.002])
def test_many_distinct_scores_lose_nothing_to_the_runs(spread):
    scores = 0.5 + spread * np.random.default_rng(0).random(4000)
    values = np.r_[0, scores]
    uncut, _ = gaffke._solve(gaffke._Runs(np.ones(len(values)), values, values, values), 1e-3, is_last=True)
    assert gaffke.gaffke_lower(scores, 1e-3) == pytest.approx(uncut, abs=1e-3 * (scores.mean() - uncut))


def test_a_million_rows_give_the_normal_width():
    scores = np.random.default_rng(0).random(10**6)
    margin = scores.mean() - bounds.gaffke_lower(scores)
    assert margin == pytest.approx(1.644854 * scores.std() / 1000, rel=0.003)


def test_order_scale_and_shift():
    scores = np.random.default_rng(0).random(500)
    lower = bounds.gaffke_lower(scores)
    assert bounds.gaffke_lower(scores[::-1]) == lower
    for scale in (1e-300, 1e300):
        assert bounds.gaffke_lower(scores * scale) / scale == pytest.approx(lower)
    assert bounds.gaffke_lower(scores + 5, worst=5) == pytest.approx(lower + 5)
    assert bounds.gaffke_lower([-3, -3], worst=-3) == -3
    assert bounds.gaffke_lower([0, 0.5, 1], 5e-324) <= 1e-160
    assert bounds.gaffke_lower([0, 1e-300, 1], 1e-300) <= 1e-290


@pytest.mark.parametrize("delta", [0.3, 0.05])
def test_two_point_designs_never_pass_the_level(delta):
    """Each group of rows has its own two values, and every row has mean 1."""
    rng, closest = np.random.default_rng(0), 0.0
    for sizes in [(1,), (2,), (5,), (20,), (1, 1), (1, 4), (3, 3), (1, 1, 1), (2, 2, 1)] * 6:
        lows = rng.random(len(sizes)) * (rng.random(len(sizes)) < 0.5)
        highs = 1 + rng.exponential(1 / sum(sizes) / delta, len(sizes))
        failures = 0.0
        for hits in map(np.array, product(*(range(size + 1) for size in sizes))):
            if gaffke.gaffke_lower(np.repeat(np.r_[highs, lows], np.r_[hits, sizes - hits]), delta) > 1:
                failures += stats.binom.pmf(hits, sizes, (1 - lows) / (highs - lows)).prod()
        closest = max(closest, failures)
    assert delta / 2 < closest <= delta


@pytest.mark.parametrize("n", [1, 3, 30, 150])
def test_tails_and_rejections_match_the_twin(n):
    rng = np.random.default_rng(n)
    payoffs = np.clip(rng.normal(np.linspace(-0.2, 0.6, 40), rng.random(40), (n, 40)), -1, 1)
    payoffs[:, ::2] = payoffs[:, ::2].round()
    payoffs = 2 * np.c_[payoffs, np.zeros(n), np.ones(n), -np.ones(n)]
    exact = np.array([exact_tail(column, -2) for column in payoffs.T])
    tails = np.array([gaffke.gaffke_tail(column, -2) for column in payoffs.T])
    assert (exact <= tails * (1 + 1e-12)).all()
    assert tails == pytest.approx(exact, rel=2e-3, abs=0)
    for level in (0.6, 0.3, 0.05, 1e-4, 1e-12, *1.01 * exact[exact < 0.3]):
        assert (gaffke.gaffke_rejects(payoffs, -2, level) == (exact <= level)).all()


@pytest.mark.parametrize("n", [1, 2, 10, 200, 5000])
@pytest.mark.parametrize("delta", [0.7, 0.05, 1e-8])
def test_the_floor_from_moments_lies_between_the_bet_and_the_bound(n, delta):
    rng = np.random.default_rng(n)
    columns = [shape(rng, n) for shape in SHAPES.values()]
    columns += [rng.random(n) < rate for rate in (0, 0.02, 0.5, 0.98, 1)]
    table = np.array(columns, float)
    means, variances = table.mean(axis=1), table.var(axis=1)
    floors = gaffke.gaffke_moment_lower(means, variances, n, delta)
    bets = moment_lower(Stakes(n), means, n * variances, 0.0, delta)
    assert (bets <= floors).all()
    assert (floors <= [gaffke.gaffke_lower(scores, delta) + 1e-12 for scores in table]).all()
    assert n < 200 or floors[0] > bets[0]


@pytest.mark.parametrize(
    "arguments",
    [
        {"scores": []},
        {"scores": [[0.5]]},
        {"scores": ["high"]},
        {"scores": [np.nan]},
        {"scores": [np.inf]},
        {"scores": [-0.1]},
        {"worst": 0.6},
        {"worst": -np.inf},
        {"worst": None},
        {"delta": 0},
        {"delta": 1},
    ],
)
def test_bad_input_is_refused(arguments):
    with pytest.raises(InputError):
        bounds.gaffke_lower(**{"scores": [0.5], **arguments})
