"""A backtest's figures, each against a slow and obvious twin."""

import json
from itertools import combinations

import numpy as np
import pandas as pd
import pytest
from scipy import stats

import rademacher
from rademacher.draws.sources import RandomSigns
from rademacher.selection.backtest import overfitting

SHARPE = {"metric": "sharpe", "periods_per_year": 252, "prices": False, "n_draws": 500}
MEAN = {"time_series": True, "prices": False, "n_draws": 500}
both = pytest.mark.parametrize("options", [SHARPE, MEAN], ids=["sharpe", "mean"])


def returns(n=400, width=6, edge=0.15, seed=0):
    noise = np.random.default_rng(seed).standard_t(6, (n, width))
    return (noise + edge * np.eye(width)[-1]) * np.linspace(0.01, 0.02, width)


def scores(table, options=SHARPE, axis=0):
    means, deviations = table.mean(axis), table.std(axis, ddof=1)
    return means / np.where(deviations > 0, deviations, 1) if options is SHARPE else means


@both
@pytest.mark.parametrize("more", [{}, {"baseline": 0}, {"n_tried": 50}, {"baseline": 0, "n_tried": 50}])
def test_the_p_value_is_where_the_bound_crosses_zero(options, more):
    def judged(table, delta):
        result = rademacher.compare(table, confidence=1 - delta, **options, **more)
        return result.backtest.p_value, (result.baseline or result).calibrated > 0

    crossings = 0
    for seed in range(8):
        table = returns(edge=0.2, seed=seed)
        p_value, is_shown = judged(table, 0.05)
        assert (p_value <= 0.05) == is_shown
        if 0.003 < p_value < 0.4:
            crossings += 1
            assert judged(table, 1.05 * p_value)[1]
            assert not judged(table, 0.95 * p_value)[1]
    assert crossings


def test_the_p_value_at_its_ends():
    def p_value(table, **more):
        return rademacher.compare(table, **SHARPE | more).backtest.p_value

    assert p_value(returns(edge=2)) == 1 / 501
    assert p_value(returns(edge=2), n_draws=5) <= 0.05  # as the bound, which is then Bonferroni's
    assert p_value(returns() - 0.01) == 1
    assert p_value(returns(edge=2), baseline=5) == 1
    assert p_value(returns(), n_tried=10**100) == 1
    assert p_value(np.c_[np.zeros(400), returns() - 0.01]) is None  # cash wins


@pytest.mark.parametrize("tried", [6, 1000])
def test_deflated_sharpe_ratio(tried):
    table, normal, gamma = returns(edge=0.25), stats.norm, 0.5772156649
    ratios = scores(table)
    best, winner = ratios.max(), table[:, ratios.argmax()]
    bar = (1 - gamma) * normal.ppf(1 - 1 / tried) + gamma * normal.ppf(1 - 1 / (tried * np.e))
    variance = 1 - stats.skew(winner) * best + (stats.kurtosis(winner, fisher=False) - 1) / 4 * best**2
    expected = normal.cdf((best - bar * ratios.std(ddof=1)) * np.sqrt(399 / variance))
    found = rademacher.compare(table, n_tried=tried, **SHARPE).backtest.deflated_sharpe_ratio
    assert found == pytest.approx(expected)


@both
def test_overfitting_probability(options):
    table = np.c_[returns(37, 4, 0.3), np.zeros(37)]
    parts, ways = table[5:].reshape(16, 2, 5), list(combinations(range(16), 8))
    picking, judging = (
        scores(parts[np.array(halves)].reshape(-1, 16, 5), options, axis=1) for halves in (ways, ways[::-1])
    )
    ranks = stats.rankdata(judging, axis=1)[np.arange(len(ways)), picking.argmax(axis=1)]
    found = rademacher.compare(table, **options).backtest.overfitting_probability
    assert found == pytest.approx(np.mean(ranks / 6 <= 0.5))


def test_a_wide_table_samples_the_halves(monkeypatch):
    table = returns(64, 1200)
    sampled = rademacher.compare(table, **MEAN).backtest.overfitting_probability
    monkeypatch.setattr(overfitting, "_FEWEST_PAIRS", 10**6)
    exact = rademacher.compare(table, **MEAN).backtest.overfitting_probability
    assert 0 < abs(sampled - exact) < 0.05


def test_anti_serum_haircut():
    table = returns()
    signs = np.random.default_rng(1).choice([-1, 1], (4000, 400))
    complexity = (signs @ (table / table.std(axis=0, ddof=1))).max(axis=1).mean() / 400
    haircut = (
        2 * complexity + 3 * np.sqrt(2 * np.log(2 / 0.1) / 400) + np.sqrt(2 * np.log(2 * 30 / 0.1) / 400)
    )
    found = rademacher.compare(table, n_tried=30, confidence=0.9, **SHARPE).backtest.anti_serum_haircut
    assert found == pytest.approx(haircut * np.sqrt(252), rel=0.01)


@pytest.mark.parametrize(
    ("options", "more"),
    [(SHARPE, {}), (MEAN, {}), (SHARPE, {"time_series": False}), (SHARPE, {"groups": np.arange(2101) % 50})],
)
def test_equity_curves(options, more):
    table = returns(2101)
    result = rademacher.compare(table, **options, **more)
    curves, rows = result.backtest.curves, np.array(result.backtest.curves.rows[1:]) - 1
    assert curves.winner == pytest.approx([0, *table[:, result.winner].cumsum()[rows]])
    count = min(result.n_units, 256)
    units = more.get("groups", np.arange(2101) * result.n_units // 2101) * count // result.n_units
    scaled = (
        table / table.std(axis=0, ddof=1) * table[:, result.winner].std(ddof=1)
        if options is SHARPE
        else table
    )
    flips = [
        (scaled - scaled.mean(axis=0)) * signs[units, None]
        for signs in RandomSigns(count, 0, 999, 0).dense().T
    ]
    best = sorted(
        (each[:, each.sum(axis=0).argmax()].cumsum()[rows] for each in flips), key=lambda each: each[-1]
    )
    assert (
        result.backtest.bootstrap_p_value == (1 + sum(each[-1] >= curves.winner[-1] for each in best)) / 1000
    )
    for drawn, rank in ((0, 50), (9, 499), (18, 948)):
        assert curves.coin_flips[drawn][1:] == pytest.approx(result.backtest.allowance * best[rank])


@both
@pytest.mark.parametrize("more", [{}, {"baseline": 0}, {"n_tried": 50}, {"confidence": 0.8}])
def test_the_winner_tops_the_curves_of_luck_just_when_an_edge_is_shown(options, more):
    shown = []
    for edge in np.linspace(0.05, 0.3, 12):
        result = rademacher.compare(returns(edge=edge, seed=1), **options, **more)
        curves = result.backtest.curves
        shown.append((result.baseline or result).calibrated > 0)
        assert (curves.winner[-1] > max(each[-1] for each in curves.coin_flips)) == shown[-1]
    assert 0 < sum(shown) < len(shown)


def test_the_chart_has_dates_and_the_baseline_and_the_verdict_explains_its_allowance():
    frame = pd.DataFrame(returns(), pd.bdate_range("2015-01-01", periods=400), list("abcdef"))
    result = rademacher.compare(frame, baseline="a", n_tried=500, **MEAN)
    [chart] = result.summary().slow_charts
    assert (chart.x_names[0], chart.x_names[-1]) == ("2015-01-01", "2016-07-13")
    assert (chart.curves[1].label, chart.curves[1].ys[-1]) == ("Baseline: a", pytest.approx(frame["a"].sum()))
    assert "rare losses, and the table lacks 494 strategies" in " ".join(result.report().verdict)


@pytest.mark.parametrize(("rate", "decimals", "n"), [(2e-4, 4, 300), (2e-4, 2, 300), (4e-5, 2, 20)])
def test_a_rounded_cash_curve_does_not_win(rate, decimals, n):
    growth = pd.DataFrame({"cash": rate, "trend": returns(n)[:, -1]}) + 1
    curves = (100 * growth.cumprod()).round(decimals)
    with pytest.raises(rademacher.Question, match="'cash' never falls") as caught:
        rademacher.compare(curves, **SHARPE | {"prices": True})
    assert (
        rademacher.compare(curves, **SHARPE | {"prices": True}, **caught.value.readings[0].options).winner
        == "trend"
    )
    if decimals == 4:
        with pytest.raises(rademacher.InputError, match="or nearly"):
            rademacher.compare(curves.pct_change()[1:], **SHARPE)


def test_rows_are_taken_in_time_order():
    frame = pd.DataFrame(returns(2100), pd.bdate_range("2015-01-01", periods=2100), list("abcdef"))
    ordered, *others = (
        rademacher.compare(each, **SHARPE).backtest
        for each in (frame, frame[::-1], frame.sample(frac=1, random_state=0))
    )
    for other in others:
        assert other.overfitting_probability == ordered.overfitting_probability
        assert np.allclose(other.curves.coin_flips, ordered.curves.coin_flips)


@pytest.mark.parametrize(
    ("table", "more"),
    [
        (returns(), {"time_series": False}),
        (returns(), {"lower_is_better": True}),
        (returns(), {"score_range": (-1, 1)}),
        (-(returns() ** 2), {}),
    ],
)
def test_other_scores_are_no_backtest(table, more):
    assert rademacher.compare(table, **MEAN | more).backtest is None


@pytest.mark.parametrize("table", [returns(2, 2), returns(5, 1), np.zeros((40, 2)), returns(40)[:, [0, 0]]])
@pytest.mark.parametrize("more", [{}, {"baseline": 0}, {"n_tried": 9}])
def test_tiny_and_flat_tables_still_report(table, more):
    assert "nan" not in rademacher.compare(table, **SHARPE, **more).to_html().split("</style>")[1]


def test_the_reports():
    result = rademacher.compare(returns(), baseline=0, **SHARPE)
    assert "any real edge over the baseline" in str(result)
    assert result.details().count("diagnostic  ") == 4
    assert result.to_html().count('stroke-width="0.6"') == 19 + 1  # and the legend's
    figures = json.loads(result.to_json())["backtest"]
    assert figures["p_value"] == result.backtest.p_value
    assert "curves" not in figures
