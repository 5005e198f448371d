"""`compare` on independent rows."""

import json
from dataclasses import FrozenInstanceError
from itertools import product

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

from rademacher import InputError, compare, read_scores
from rademacher.bounds.gaffke import gaffke_lower, gaffke_tail


def coins(n, rates, seed=0):
    return (np.random.default_rng(seed).random((n, len(rates))) < rates).astype(int)


def graded(n, width, seed=0):
    return np.random.default_rng(seed).beta(np.linspace(1, 3, width), 1, (n, width))


def test_swe_bench(real_data):
    result = compare(read_scores(real_data / "tables" / "swebench_verified.csv"))
    assert (result.n, len(result.candidates), len(result.co_winners), result.score) == (500, 134, 2, 0.792)
    assert 0.738 <= result.proved.value < 0.743 < result.calibrated.value < 0.752
    assert (result.proved.status, result.calibrated.status) == ("proved", "calibrated")
    assert len(result.could_be_best) == 17
    assert result.luck == pytest.approx(0.015, abs=0.004)
    assert result.rademacher.complexity == pytest.approx(0.042, abs=0.001)
    assert result.rademacher.value == pytest.approx(0.598, abs=0.003)
    assert len(str(result).splitlines()) <= 33


def test_a_twin_of_the_winner_stays_in_the_set():
    scores = coins(400, [0.9, 0.5, 0.5])
    result = compare(np.column_stack([scores, scores[:, 0]]))
    assert result.co_winners == result.could_be_best == (0, 3)


@pytest.mark.parametrize("column", [coins(50, [0.7]), graded(50, 1), graded(50, 1) * 40])
def test_identical_columns_have_no_luck(column):
    result = compare(np.tile(column, 6), baseline=2)
    assert result.luck == pytest.approx(0, abs=1e-9)
    assert result.complexity == pytest.approx(0, abs=1e-6)
    assert result.co_winners == result.could_be_best == tuple(range(6))
    assert result.baseline.gain == 0
    assert result.baseline.calibrated.value <= 0 if result.score_range else result.baseline.calibrated is None


def test_a_copy_of_the_baseline_shows_no_gain():
    scores = coins(300, [0.8, 0.5])
    gain = compare(np.column_stack([scores, scores[:, 0]]), baseline=2).baseline
    assert -0.03 < gain.proved.value <= gain.calibrated.value < gain.gain == 0


def test_constant_columns():
    result = compare(np.tile([0.0, 1.0, 0.5], (40, 1)))
    assert (result.winner, result.luck, result.could_be_best) == (1, 0, (1,))
    assert result.proved.value == pytest.approx((0.05 / 3) ** (1 / 40))


def test_float32_scores_may_touch_the_ends_of_the_range():
    assert 0.1 <= compare(np.float32([0.1, 0.3] * 20), score_range=(0.1, 0.3)).proved.value < 0.2


def test_all_wrong_is_bounded_at_zero():
    assert compare(np.zeros((150, 2))).calibrated.value == 0


def test_ten_out_of_ten_gets_a_real_interval():
    result = compare(np.ones(10))
    assert result.proved.value == result.calibrated.value == pytest.approx(0.05**0.1)
    assert (result.candidates[0].low, result.candidates[0].high) == (pytest.approx(0.025**0.1), 1)


@pytest.mark.parametrize("scores", [[[1]], [[0, 1, 1]], [[0.2, 0.9]], [[3.0, -7.0]], [[3.0], [5.0]]])
def test_tiny_tables_report_in_every_form(scores):
    result = compare(scores, baseline=0)
    assert json.loads(result.to_json())["n"] == len(scores)
    assert "nan" not in str(result)
    assert len(result.could_be_best) == len(scores[0]) == len(result.to_frame())


@pytest.mark.parametrize("dtype", [bool, np.uint8, np.uint64, np.int8, np.float16, np.float32])
def test_every_type_gives_the_same_result(dtype):
    scores = coins(300, [0.7, 0.72, 0.5])
    options = {"baseline": 2, "lower_is_better": True}
    assert compare(scores.astype(dtype), **options) == compare(scores, **options)


@pytest.mark.parametrize("dtype", [np.uint8, np.float32])
def test_narrow_types_do_not_wrap(dtype):
    scores = np.random.default_rng(0).integers(0, 250, (200, 3))
    narrow, wide = (
        compare(table, score_range=(0, 255), baseline=1) for table in (scores.astype(dtype), scores)
    )
    assert narrow.to_json() == wide.to_json()


@given(st.integers(0, 1000), st.booleans())
def test_order_changes_no_proved_figure(seed, binary):
    rng = np.random.default_rng(seed)
    scores = coins(60, np.linspace(0.3, 0.9, 8), seed) if binary else np.round(graded(60, 8, seed) * 4) / 4
    frame = pd.DataFrame(scores, columns=list("abcdefgh"))
    shuffled = frame.iloc[rng.permutation(60), rng.permutation(8)].reset_index(drop=True)
    first, second = (compare(table, baseline="a", n_draws=64) for table in (frame, shuffled))
    assert (first.proved.value, first.baseline.proved.value) == (
        second.proved.value,
        second.baseline.proved.value,
    )
    assert set(first.could_be_best) == set(second.could_be_best)
    lows = [{candidate.name: candidate.low for candidate in result.candidates} for result in (first, second)]
    assert lows[0] == pytest.approx(lows[1], abs=1e-7)


def test_the_set_is_every_pair_tested_by_mcnemar():
    scores = coins(150, np.linspace(0.55, 0.8, 30))

    def beats(first, second):
        wins, losses = (first > second).sum(), (first < second).sum()
        return stats.binom.sf(wins - 1, wins + losses, 0.5) <= 0.05 / 29

    expected = {j for j in range(30) if not any(beats(rival, scores[:, j]) for rival in scores.T)}
    assert 1 < len(expected) < 30
    assert set(compare(scores).could_be_best) == expected


def test_the_set_is_every_pair_tested_by_gaffke():
    scores = graded(300, 30)
    tails = [min(gaffke_tail(rival - scores[:, j], -1) for rival in scores.T) for j in range(30)]
    assert set(compare(scores).could_be_best) == {j for j in range(30) if tails[j] > 0.05 / 29}


def test_bounded_scores_get_gaffkes_bound_at_the_shared_level():
    scores = graded(200, 5)
    result = compare(scores, baseline=0, n_tried=50)
    best = scores[:, result.winner]
    assert result.proved.value == pytest.approx(gaffke_lower(best, 0.05 / 50))
    assert result.baseline.proved.value == pytest.approx(
        2 * gaffke_lower((1 + best - scores[:, 0]) / 2, 0.05 / 49) - 1
    )
    assert result.rademacher is None


@pytest.mark.parametrize("binary", [True, False])
def test_luck_is_the_fall_from_three_quarters_to_the_fourth(binary):
    scores = coins(8, [0.6] * 4, seed=3) if binary else graded(8, 4)
    falls, chances = [], []
    for held_out in map(np.array, list(product([False, True], repeat=8))[1:-1]):
        picking, scoring = scores[~held_out].mean(axis=0), scores[held_out].mean(axis=0)
        fall = (picking - scoring)[np.isclose(picking, picking.max())].mean()
        falls.append(fall * np.sqrt(1 - held_out.mean()))
        chances.append(3.0 ** -held_out.sum())
    assert compare(scores, n_draws=200_000).luck == pytest.approx(
        np.average(falls, weights=chances), abs=0.004
    )


def test_a_real_winner_is_not_charged_for_the_field():
    scores = np.random.default_rng(0).normal(size=(400, 300))
    scores[:, 7] += 6 / 20 - scores[:, 7].mean()
    result = compare(scores)
    assert (result.winner, result.luck_status) == (7, "approximate")
    assert result.luck < 0.3 / 20


def test_thirty_wins_and_seventeen_losses_prove_a_gain():
    scores = np.repeat([[1, 0], [0, 1], [1, 1]], [30, 17, 453], axis=0)
    assert compare(scores, baseline=1).baseline.proved.value == pytest.approx(0.001534, abs=2e-6)


def test_direction_and_range_only_change_the_units():
    scores = graded(200, 6)
    plain, mirrored = (
        compare(scores, baseline=0),
        compare(110 - 100 * scores, baseline=0, lower_is_better=True, score_range=(10, 110)),
    )
    assert (mirrored.winner, mirrored.could_be_best, mirrored.proved.side) == (
        plain.winner,
        plain.could_be_best,
        "upper",
    )
    assert mirrored.proved.value == pytest.approx(110 - 100 * plain.proved.value)
    assert mirrored.baseline.proved.value == pytest.approx(100 * plain.baseline.proved.value)
    assert mirrored.candidates[0].high == pytest.approx(110 - 100 * plain.candidates[0].low)
    assert mirrored.adjusted_score == pytest.approx(110 - 100 * plain.adjusted_score, abs=0.05)


def test_unlisted_candidates_cost_something_everywhere():
    scores = coins(300, [0.8, 0.7, 0.6])
    few, many = compare(scores, baseline=2), compare(scores, baseline=2, n_tried=1000)
    assert many.proved.value < few.proved.value
    assert many.calibrated.value < few.calibrated.value
    assert many.baseline.calibrated.value < few.baseline.calibrated.value
    assert many.luck > few.luck + 0.02
    assert 0 < compare(scores, n_tried=2**63).proved.value < many.proved.value


def test_unbounded_scores_get_no_proof_and_the_reason():
    scores = np.random.default_rng(0).normal(size=(400, 1))
    result = compare(scores)
    assert (result.proved, result.rademacher, result.calibrated.status) == (None, None, "approximate")
    assert "--range" in result.why_no_proof
    assert result.score - result.calibrated.value == pytest.approx(1.645 * stats.sem(scores[:, 0]), rel=0.1)
    assert compare(graded(50, 2), score_range="unbounded").proved is None


def test_a_diverged_candidate_does_not_widen_the_winner():
    losses = np.random.default_rng(0).exponential(size=(500, 4))
    alone = compare(losses, lower_is_better=True)
    beside = compare(np.column_stack([losses, 1e12 * losses[:, 0] ** 6]), lower_is_better=True)
    assert beside.calibrated.value == pytest.approx(alone.calibrated.value, abs=0.02)
    assert beside.luck == pytest.approx(alone.luck, abs=0.002)


@pytest.mark.parametrize("scores", [coins(3000, [0.7] * 200), graded(3000, 20)])
def test_threads_change_nothing_and_the_seed_is_recorded(scores):
    assert compare(scores, n_jobs=1) == compare(scores, n_jobs=3)
    drawn = compare(scores, rng=np.random.default_rng(5))
    assert drawn == compare(scores, rng=drawn.seed) != compare(scores)


@pytest.mark.parametrize("wins", range(3, 14))
def test_a_gain_is_proved_just_when_the_baseline_is_ruled_out(wins):
    result = compare(np.repeat([[1, 0], [0, 1], [0, 0]], [wins, 2, 190], axis=0), baseline=1)
    assert (result.baseline.proved > 0) == (result.could_be_best == (0,))


def test_the_verdict_leads_with_one_bound_and_explains_its_words():
    result = compare(coins(99, [0.95, 0.6, 0.6]), baseline=1)
    read, first, *rest = result.report().verdict
    assert read == "Read 3 candidates, ranked by their mean score; higher is better."
    assert first.count("at least") == 1
    assert first.endswith(f"{result.proved.phrase()} (proved).")
    assert rest[1].startswith("No other candidate in the table is better (proved)")
    assert rest[-2].startswith("Calibrated means")
    assert "coin flip" in rest[-1]
    assert any("baseline was named before" in premise for premise in result.baseline.proved.assumes)


def test_a_verdict_says_when_nothing_is_shown():
    def answer(*arguments, **options):
        return compare(*arguments, **options).report().verdict[1]

    noise = np.random.default_rng(0).normal(size=(500, 20))
    assert answer(noise, metric="sharpe", periods_per_year=252).startswith("No edge is shown")
    assert not answer(noise + 0.5, metric="sharpe", periods_per_year=252).startswith("No edge")
    assert answer(coins(8, [0.7] * 4)).startswith("Too few rows to tell")
    assert not answer(coins(800, [0.7] * 4)).startswith("Too few")


def test_results_are_frozen():
    with pytest.raises(FrozenInstanceError):
        compare([1, 0]).score = 1


@pytest.mark.parametrize(
    ("cell", "options", "words"),
    [
        (np.nan, {}, "missing"),
        (np.inf, {}, "finite"),
        (1.5, {"score_range": (0, 1)}, "outside the declared range"),
    ],
)
def test_a_bad_cell_is_named(cell, options, words):
    scores = np.ones((5, 3))
    scores[3, 2] = cell
    with pytest.raises(InputError, match=rf"row 3.*column 2.*{words}"):
        compare(scores, **options)


@pytest.mark.parametrize("shape", [(0, 3), (3, 0), (0,)])
def test_an_empty_table_is_refused(shape):
    with pytest.raises(InputError, match="empty"):
        compare(np.zeros(shape))


@pytest.mark.parametrize(
    "options",
    [
        {"baseline": "z"},
        {"n_tried": 1},
        {"confidence": 95},
        {"n_draws": 0},
        {"score_range": (1, 0)},
        {"score_range": "wide"},
        {"score_range": (0, 1e300)},
        {"rng": -1},
        {"n_jobs": 0},
        {"lower_is_better": "yes"},
        {"metric": "median"},
        {"periods_per_year": 12},
    ],
)
def test_a_bad_option_is_named(options):
    with pytest.raises(InputError, match=next(iter(options)).replace("_", ".")):
        compare(coins(5, [0.5, 0.5]), **options)
