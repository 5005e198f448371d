"""The mathematics of a race, against slow twins and exact enumeration."""

from itertools import permutations
from math import prod, sqrt

import numpy as np
import pytest

from rademacher.bounds import duels, racing


def naive_stakes(n):
    return [0.8] + [0.8 / 2**k for k in range(1, 30) if 0.8 / 2**k >= 2 / sqrt(n)]


def naive_odds(predictions, weights, order):
    left, found = list(range(len(weights))), []
    most = max((1 - p) / w for p, w in zip(predictions, weights, strict=True))
    for row in order:
        mass = sum(weights[r] for r in left)
        found.append((predictions[row], weights[row] / mass, sum(predictions[r] for r in left), most * mass))
        left.remove(row)
    return racing.Odds(*np.array(found).T)


def naive_rejects(n, odds, scores, delta, total):
    if sum(scores) + n - len(scores) <= total:
        return True
    wealth, seen = dict.fromkeys(naive_stakes(n), 1.0), 0.0
    for p, q, predicted, reach, x in zip(*odds, scores, strict=True):
        estimate, most = seen + predicted + (x - p) / q, seen + predicted + reach
        wealth = {c: w * (1 - c + c * (most - estimate) / (most - total)) for c, w in wealth.items()}
        seen += x
        if sum(wealth.values()) / len(wealth) >= 1 / delta:
            return True
    return False


@pytest.mark.parametrize("n", [1, 6, 24, 25, 100, 101, 500, 10**5])
def test_stakes(n):
    assert racing.stakes(n).tolist() == naive_stakes(n)


@pytest.mark.parametrize("seed", range(6))
def test_the_ceiling_is_the_least_total_that_the_twin_rejects(seed):
    rng, n = np.random.default_rng(seed), 200
    column, predictions = rng.random(n) ** 2, rng.uniform(0.02, 0.98, n)
    column = column.round() if seed % 2 else column
    rows, odds = racing.draw(predictions, np.sqrt(1 - predictions), 60, rng)
    np.testing.assert_allclose(odds, naive_odds(predictions, np.sqrt(1 - predictions), rows))
    state = racing.init(n, 0.05)
    for part in (slice(0, 7), slice(7, 60)):
        state = racing.update(state, racing.Odds(*(each[part] for each in odds)), column[rows[part]])
    assert naive_rejects(n, odds, column[rows], 0.05, state.upper)
    assert not naive_rejects(n, odds, column[rows], 0.05, state.upper - 0.005)


def test_a_pinned_ceiling():
    """Ten zeros at even odds, with n = 20: the wealth at τ is Π (0.2 + 0.8(21 − k)/(21 − k − τ))."""
    odds = naive_odds(np.full(20, 0.5), np.ones(20), range(10))
    upper = racing.update(racing.init(20, 0.05), odds, np.zeros(10)).upper
    assert prod(0.2 + 0.8 * left / (left - upper) for left in range(11, 21)) == pytest.approx(20, rel=2e-3)


def test_rows_are_drawn_with_the_recorded_chances():
    rng, weights = np.random.default_rng(0), np.array([1.0, 2, 5])
    draws = [racing.draw(np.full(3, 0.5), weights, 2, rng) for _ in range(4000)]
    for pair, chance in {tuple(rows): odds.chance.prod() for rows, odds in draws}.items():
        assert np.mean([tuple(rows) == pair for rows, _ in draws]) == pytest.approx(chance, abs=0.025)


@pytest.mark.parametrize("delta", [0.2, 0.5])
def test_the_ceiling_fails_at_most_delta_over_every_order(delta):
    column, predictions = np.array([1, 1, 1, 0, 0.0]), np.array([0.1, 0.9, 0.9, 0.6, 0.1])
    weights, failing = np.sqrt(1 - predictions), 0.0
    for order in permutations(range(5)):
        odds = naive_odds(predictions, weights, order)
        state = racing.update(racing.init(5, delta), odds, column[list(order)][:2])
        failing += odds.chance.prod() * (state.upper < 3)
    assert (delta < 0.5 or failing > 0) and failing <= delta  # noqa: PT018


def test_duels_agree_with_their_twin():
    n, means = 200, [0.8, 0.78, 0.6, 0.4, 0.1]
    table = (np.random.default_rng(1).random((n, 5)) < means) * 1.0
    state, last = duels.init(n, 5, 0.05), dict.fromkeys(range(5), n)

    def wealth(payoffs):
        return np.mean([prod(1 + c * y for y in payoffs) for c in naive_stakes(n)])

    def duel(i, j, t):
        return wealth((table[:, i] - table[:, j])[: min(t, last[i], last[j])])

    for t in range(10, n + 1, 10):
        state = duels.update(state, table[t - 10 : t, state.alive])
        alive = [j for j in last if last[j] == n]
        beaten = [j for j in alive if np.mean([duel(i, j, t) for i in last if i != j]) >= 40]
        last |= dict.fromkeys(beaten, t)
        assert state.alive.tolist() == [j for j in alive if j not in beaten]
    assert state.alive.tolist() == [0, 1]

    def peak(payoffs):
        return max(wealth(payoffs[:t]) for t in range(n + 1))

    own, rival = table[:, state.leader], table[:, 1 - state.leader]
    assert peak((1 + own - rival) / (1 - duels.gap(state)) - 1) == pytest.approx(2 * 4 / 0.05, rel=1e-3)
    assert peak(own / duels.floor(state) - 1) == pytest.approx(5 / 0.05, rel=1e-3)
