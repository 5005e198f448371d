import json

import mpmath
import numpy as np
import pandas as pd
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

from rademacher import InputError, threshold
from rademacher.bounds.precision_walk import proved_spans, starts
from rademacher.bounds.rate_bands import band_lower, band_upper
from rademacher.questions.threshold.ranking import Ranking


def examples(n=2000, seed=0, separation=2.5):
    rng = np.random.default_rng(seed)
    y = rng.random(n) < 0.4
    return rng.normal(size=n) + separation * y, y


def slow_walk(scores, y, target, delta):
    """The scores that pass as thresholds, testing every one in turn."""
    descending, passed, level = np.sort(scores)[::-1], set(), 0.0
    ranks, shares = starts(len(scores), target, delta)

    def passes(flagged):
        return level > 0 and stats.binom.sf(y[flagged].sum() - 1, flagged.sum(), target) <= level

    for score in np.unique(scores)[::-1]:
        level += shares[descending[ranks] == score].sum()
        if passes(scores > score) and passes(scores >= score):
            passed.add(score)
        else:
            level = 0.0
    return passed


@given(st.integers(0, 999), st.sampled_from([0, 1, 9]), st.integers(2, 400), st.sampled_from([0.5, 0.8, 0.9]))
def test_the_walk_agrees_with_testing_every_threshold(seed, decimals, n, target):
    scores, y = examples(n, seed)
    scores = scores.round(decimals)
    y = y ^ (np.abs(scores - 3) < 0.2)  # a dip, so that precision is not monotone
    spans = proved_spans(Ranking(scores, y), target, 0.05)
    assert {s for s in scores if any(low <= s <= high for low, high in spans)} == slow_walk(
        scores, y, target, 0.05
    )


def test_the_starts_share_the_failure_probability():
    ranks, shares = starts(1000, 0.9, 0.05)
    assert ranks.tolist() == [42, 84, 168, 336, 672, 999]
    assert shares.sum() == pytest.approx(1 / 21)


def test_the_band_is_pinned():
    n, count, delta = 1000, 30, mpmath.mpf("0.05")
    bets = [mpmath.mpf(2) ** (k + 1) / n for k in range(15)]
    roots = [bet / (((1 + bet) ** n * 30 / delta) ** (mpmath.mpf(1) / count) - 1) for bet in bets]
    assert band_lower(count, n, 0.05) == pytest.approx(float(max(roots)), rel=1e-12)
    assert band_lower(500, n, 0.05) == pytest.approx(0.5 - 0.04294694, abs=1e-8)
    assert (band_lower(0, n, 0.05), band_upper(n, n, 0.05)) == (0, 1)


def test_the_band_holds_at_every_order_statistic():
    uniforms = np.sort(np.random.default_rng(0).random((4000, 200)))
    assert (uniforms < band_lower(np.arange(1, 201), 200, 0.1)).any(axis=1).mean() <= 0.1


def test_recall_is_the_exact_order_statistic():
    scores = np.arange(200.0)
    result = threshold(scores, scores >= 100, min_recall=0.9)
    assert result.value == 104  # P(Bin(100, 0.9) ≥ 96) = 0.024, and ≥ 95 is 0.058
    assert result.recall.value == pytest.approx(stats.beta.ppf(0.05, 96, 5))


def test_the_false_positive_rate_is_the_exact_order_statistic():
    scores = np.arange(200.0)
    result = threshold(scores, scores >= 100, max_false_positive_rate=0.1)
    assert result.value == 96
    assert result.false_positive_rate.value == pytest.approx(stats.beta.ppf(0.95, 5, 96))


def test_a_threshold_clears_a_whole_tie():
    scores, y = np.repeat([0, 1, 2], 100), np.r_[np.zeros(150), np.ones(150)]
    assert threshold(scores, y, max_false_positive_rate=0.1).value == 2
    assert threshold(scores, y, min_recall=0.9).value == 1
    assert threshold(scores, y, min_precision=0.9).value == 2


@pytest.mark.parametrize("dtype", [np.float32, np.float64])
def test_a_threshold_just_above_a_score_excludes_it_in_the_scores_own_type(dtype):
    scores, y = np.repeat([0.1, 0.7], 300).astype(dtype), np.repeat([0, 1], 300)
    result = threshold(scores, y, min_precision=0.9)
    assert result.closest.rule == "score > 0.1"
    assert ((scores >= result.value) == y).all()
    assert (result.predict(scores) == y).all()


def test_wrong_top_scores_do_not_stop_the_search():
    scores, y = examples(5000, separation=4)
    y[np.argsort(scores)[-30:]] = False
    assert threshold(scores, y, min_precision=0.9).recall.value > 0.9


def test_a_precision_just_short_is_seldom_certified():
    rng = np.random.default_rng(0)
    met = [threshold(rng.random(300), rng.random(300) < 0.799, min_precision=0.8).met for _ in range(300)]
    assert np.mean(met) <= 0.05


def test_several_targets_share_the_failure_probability():
    scores, y = examples()
    both = threshold(scores, y, min_recall=0.5, max_false_positive_rate=0.1)
    assert both.value == threshold(scores, y, max_false_positive_rate=0.1, confidence=0.975).value
    assert both.recall.value >= 0.5
    assert not threshold(scores, y, min_recall=0.99, min_precision=0.99).met


def test_too_few_examples_say_what_can_be_proved_and_how_many_it_takes():
    scores = np.arange(40.0)
    result = threshold(scores, scores >= 20, min_recall=0.95)
    assert (result.value, result.recall, result.met) == (None, None, False)
    assert result.closest.recall.value == pytest.approx(0.05 ** (1 / 20))
    assert result.more_examples == pytest.approx(2 * 59 - 40, abs=3)
    assert "more examples" in str(result)
    with pytest.raises(InputError, match="No threshold"):
        result.predict(scores)


def test_useless_scores_are_not_promised_more_examples():
    result = threshold(*examples(separation=0), min_precision=0.95)
    assert result.more_examples is None
    assert result.closest.precision.value < 0.45


def test_with_no_target_all_bounds_come_from_the_bands():
    result = threshold(*examples())
    assert 0.9 < result.value < 1.6
    assert len(result.closest.from_bands) == 6


def test_the_form_and_order_of_the_input_do_not_matter():
    scores, y = examples()
    expected = threshold(scores, y, min_precision=0.9).to_json()
    words = np.where(y, "spam", "ham")
    for result in (
        threshold(scores[::-1].tolist(), y[::-1].tolist(), min_precision=0.9),
        threshold(pd.Series(scores), pd.Series(np.where(y, "Yes", "No")), min_precision=0.9),
        threshold(pl.Series(scores), pl.Series(words), positive="spam", min_precision=0.9),
        threshold("s", "y", data=pd.DataFrame({"s": scores, "y": 2 * y - 1}), min_precision=0.9),
    ):
        assert result.to_json() == expected


def test_repeated_ids_count_once():
    scores, y = examples(60)
    frame = pd.concat([pd.DataFrame({"id": range(60), "s": scores, "y": y})] * 50)
    assert threshold("s", "y", data=frame, min_precision=0.95).one_row_each.n == 60
    assert threshold(frame["s"], frame["y"], groups=frame["id"]).one_row_each.n == 60
    assert threshold("s", "y", data=frame, groups=False).n == 3000


@pytest.mark.parametrize("y", [[1], [0], [1, 1, 1], [0, 1, 0]])
@pytest.mark.parametrize(
    "target", ["min_precision", "min_recall", "max_false_positive_rate", "min_negative_predictive_value"]
)
def test_degenerate_samples_prove_nothing(y, target):
    result = threshold([0.5] * len(y), y, **{target: 0.01 if target.startswith("max") else 0.99})
    assert not result.met
    assert "No threshold" in result.to_html()


@pytest.mark.parametrize(
    ("scores", "y", "options", "message"),
    [
        ([0.1, np.nan], [0, 1], {}, "missing value in row 1"),
        ([0.1, np.inf], [0, 1], {}, "infinite"),
        ([0.1, "high"], [0, 1], {}, "not a number"),
        ([0.1, 0.2], [0, None], {}, "missing value in row 1"),
        ([0.1, 0.2], [0, 1, 1], {}, "3 values for 2 rows"),
        ([0.1, 0.2], [1, 2], {}, "Name the positive one"),
        ([0.1, 0.2], ["a", "b"], {"positive": "c"}, "Name one of them"),
        ([[0.1, 0.9], [0.2, 0.8]], [0, 1], {}, "2 columns"),
        ([], [], {}, "empty"),
        ([0.1, 0.2], [0, 1], {"min_precision": 90}, "below 1"),
    ],
)
def test_bad_input_is_named(scores, y, options, message):
    with pytest.raises(InputError, match=message):
        threshold(scores, y, **options)


def test_the_roc_band_encloses_the_curve():
    (curve, _), _ = (chart.curves for chart in threshold(*examples(), min_recall=0.9).report().charts)
    truth = stats.norm.sf(stats.norm.isf(curve.xs) - 2.5)
    assert (np.array(curve.lows) <= truth).all()
    assert (truth <= np.array(curve.highs)).all()
    assert np.median(np.subtract(curve.highs, curve.lows)) < 0.2


def test_the_command(run, tmp_path):
    scores, y = examples()
    path, page = tmp_path / "scores.csv", tmp_path / "report.html"
    pl.DataFrame({"score": scores, "label": y.astype(int)}).write_csv(path)
    outcome = run("threshold", path, "--min-precision", 0.9, "--json", "--html", page)
    assert json.loads(outcome.stdout)["value"] == threshold(scores, y, min_precision=0.9).value
    assert "ROC curve" in page.read_text()
    assert run("threshold", path, "--min-precision", 0.9999).exit_code == 0
    assert run("threshold", path, "--min-precision", 0.9999, "--require").exit_code == 1
    assert run("threshold", path, "--score", "absent").exit_code == 2


@pytest.mark.parametrize(("label", "slip"), [("cat", "Cat"), ("cat", "cat."), ("y", "Y")])
def test_a_respelled_positive_is_not_taken_for_a_negative(label, slip):
    with pytest.raises(InputError, match="look like one label"):
        threshold([0.9, 0.2, 0.1], [label, slip, "dog"], positive=label, min_recall=0.5)


def test_all_the_columns_of_predict_proba_are_refused_with_the_remedy():
    scores, y = examples(50)
    with pytest.raises(InputError, match=r"\[:, 1\]"):
        threshold(np.c_[-scores, scores], y, min_recall=0.5)


def test_scores_that_run_backwards_are_pointed_out():
    scores, y = examples()
    assert "negate the scores" in threshold(-scores, y, min_precision=0.9).notes[0]
    assert threshold(scores, y, min_precision=0.9).notes == threshold(0 * scores, y).notes == ()


def test_the_labels_that_count_as_negative_are_listed_if_there_are_several():
    result = threshold([0.9, 0.2, 0.1], ["cat", "cta", "dog"], positive="cat")
    assert (result.n_positive, result.notes) == (1, ("All these labels count as negative: 'cta', 'dog'.",))


def test_sensitivity_and_specificity_are_recall_and_the_false_positive_rate():
    scores, y = examples()
    clinical = threshold(scores, y, min_sensitivity=0.7, min_specificity=0.9)
    usual = threshold(scores, y, min_recall=0.7, max_false_positive_rate=0.1)
    assert clinical.value == usual.value
    assert clinical.sensitivity.value == clinical.recall.value == usual.sensitivity.value >= 0.7
    assert clinical.specificity.value == pytest.approx(1 - usual.false_positive_rate.value)
    with pytest.raises(InputError, match="same rate"):
        threshold(scores, y, min_specificity=0.9, max_false_positive_rate=0.1)


@pytest.mark.parametrize("dtype", [np.float64, np.float32, np.uint8])
@pytest.mark.parametrize("level", [0.95, 0.9999])
def test_negative_predictive_value_is_the_precision_of_the_other_class(dtype, level):
    scores, y = examples()
    scores = (10 * scores + 50).astype(dtype)
    ours = threshold(scores, y, min_negative_predictive_value=level)
    mirror = threshold(-scores.astype(float), ~y, min_precision=level)
    assert ours.met == mirror.met == (level == 0.95)
    assert ((scores < ours.closest.value) == (-scores.astype(float) >= mirror.closest.value)).all()
    assert ours.closest.negative_predictive_value.value == mirror.closest.precision.value


def test_the_band_of_negative_predictive_value_is_pinned():
    scores = np.arange(200.0)
    result = threshold(scores, scores >= 100)
    share, right = stats.beta.isf(0.001, 101, 100), band_lower(100, 100, 0.02)
    expected = (1 - share) * right / ((1 - share) * right + share * (1 - right))
    assert result.negative_predictive_value.value == pytest.approx(expected)


@pytest.mark.parametrize("dtype", [np.float64, np.float32])
@pytest.mark.parametrize("level", [0.9, 0.9999])
@pytest.mark.parametrize("rate", ["precision", "sensitivity", "specificity", "negative_predictive_value"])
def test_the_printed_rule_is_short_and_exact(dtype, level, rate):
    scores, y = examples()
    scores = scores.astype(dtype)
    point = threshold(scores, y, **{f"min_{rate}": level}).closest
    _, operator, number = point.rule.split()
    lowest = np.nextafter(dtype(number), dtype(np.inf)) if operator == ">" else dtype(number)
    assert lowest == point.value
    assert len(number.partition(".")[2]) <= 5
    assert point.observed["recall"] == (scores[y] >= lowest).mean()


def test_a_short_rule_stays_among_the_proved_thresholds():
    scores, y = examples()
    positives = np.sort(scores[y])
    proved = positives[-int(stats.binom.isf(0.05, len(positives), 0.9)) - 1]
    assert scores[scores < proved].max() < threshold(scores, y, min_recall=0.9).value <= proved


def test_the_price_follows_the_rule():
    scores, y = examples()
    result = threshold(scores, y, min_precision=0.95)
    assert (
        result.report()
        .verdict[1]
        .startswith(f"The price: it misses {(y & ~result.predict(scores)).sum()} of")
    )
    result = threshold(scores, y, min_sensitivity=0.95)
    assert (
        result.report().verdict[1].startswith(f"The price: it flags {(~y & result.predict(scores)).sum()} of")
    )
