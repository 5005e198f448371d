import json
import math

import numpy as np
import pandas as pd
import pytest
from scipy import stats

from rademacher import InputError, bounds, certify, classes, compare, plan
from rademacher.bounds.clear_winner import widest_level


def tied_table(errors, n, count):
    return np.repeat(np.arange(n)[:, None] >= errors, count, axis=1)


@pytest.mark.parametrize(
    ("n", "count", "level"),
    [
        (1, 1, 0.05),
        (7, 3, widest_level(3, 0.05)),
        (500, 1, 0.05),
        (500, 100, 0.05 * 0.05 / 100),
        (500, 40_000, 0.05 * 0.05 / 2**15),
        (500, 10**7, 0.9 * 0.05 / 10**7),
    ],
)
def test_the_margin_is_the_widest_over_all_scores(n, count, level):
    errors = np.arange(n)
    widest = (stats.beta.isf(level, errors + 1, n - errors) - errors / n).max()
    assert plan(n=n, n_candidates=count).margin == pytest.approx(widest, rel=1e-8)


@pytest.mark.parametrize(
    "setting",
    [
        {},
        {"n_candidates": 100},
        {"n_candidates": 100, "error_rate": 0.07},
        {"n_candidates": 10**60},
        {"n_candidates": 5, "score_range": (0, 2)},
        {"vc_dimension": 10},
        {"vc_dimension": 3, "error_rate": 0},
        {"function_class": classes.Trees(depth=2), "n_features": 30},
    ],
)
def test_n_is_the_least_that_gives_the_margin(setting):
    found = plan(margin=0.05, **setting)
    assert plan(n=found.n, **setting).margin == found.margin <= 0.05 < plan(n=found.n - 1, **setting).margin
    assert found.n <= found.textbook * (1.1 if setting.get("n_candidates") == 100 else 1)


@pytest.mark.parametrize("error_rate", [None, 0.013, 0.3])
def test_more_examples_never_widen_the_margin(error_rate):
    margins = [plan(n=n, n_candidates=20, error_rate=error_rate).margin for n in range(1, 120)]
    assert (np.diff(margins) <= 0).all()
    assert margins[0] > margins[50] > margins[-1]
    assert plan(n=2**24, n_candidates=20).margin > plan(n=2**24 + 1, n_candidates=20).margin


@pytest.mark.parametrize(("margin", "dimension"), [(0.6, 1), (0.3, 2)])
def test_a_vc_plan_holds_for_every_score_and_for_larger_samples(margin, dimension):
    least = plan(margin=margin, vc_dimension=dimension).n
    for n in range(least, least + 4):
        widest = max(bounds.hypergeometric_bound(k, n, vc_dimension=dimension) - k / n for k in range(n))
        assert 0.85 * margin < widest <= margin


@pytest.mark.parametrize(("n", "margin"), [(500, 0.08), (500, 0.039), (2000, 0.05), (500, 0.125)])
def test_the_afforded_count_is_the_largest(n, margin):
    count = plan(n=n, margin=margin).n_candidates
    assert plan(n=n, n_candidates=count).margin <= margin < plan(n=n, n_candidates=count + 1).margin


def test_too_few_and_very_many_examples():
    assert "out of reach" in str(few := plan(n=50, margin=0.05))
    assert few.n_candidates == 0
    assert "at least 1e100" in str(plan(n=10**12, margin=0.05))


def test_compare_delivers_the_planned_margin():
    planned = plan(margin=0.1, n_candidates=30)
    results = [compare(tied_table(k, planned.n, 30), n_draws=64) for k in range(0, planned.n, planned.n // 9)]
    assert 0.05 < max(found.score - found.proved.value for found in results) <= 0.1


@pytest.mark.parametrize(("n", "score_range"), [(99, None), (100, None), (400, None), (400, (0, 1))])
def test_the_margin_holds_even_if_the_replays_show_nothing(n, score_range, monkeypatch):
    monkeypatch.setattr("rademacher.bounds.replay.mean_lower", lambda values, delta: 0.0)
    rows = max(n, 100)
    found = [compare(tied_table(k, rows, 3), score_range=score_range) for k in range(rows // 3, rows // 2, 3)]
    widest = max(each.score - each.proved.value for each in found)
    assert 0.99 < widest / plan(n=n, n_candidates=3, score_range=score_range).margin <= 1


def test_compare_delivers_the_planned_margin_on_scores_in_a_range():
    planned = plan(margin=5, n_candidates=4, score_range=(0, 100))
    found = compare(100 * tied_table(planned.n // 2, planned.n, 4), score_range=(0, 100), n_draws=64)
    assert 3.5 < found.score - found.proved.value <= 5


def test_the_typical_figure_is_near_what_compare_gives_independent_candidates():
    rng, planned = np.random.default_rng(0), plan(margin=0.06, n_candidates=10)
    found = [compare(rng.random((planned.typical, 10)) < 0.5) for _ in range(9)]
    assert 0.057 < np.median([each.score - each.proved.value for each in found]) < 0.061
    assert plan(n=planned.typical, n_candidates=10).typical == pytest.approx(0.06, rel=0.01)
    assert plan(n=planned.typical, margin=0.06).typical == 10
    assert plan(n=500).typical is plan(n=500, vc_dimension=3).typical is None


def test_certify_delivers_the_planned_margin():
    kinds = [classes.Stumps(), classes.Thresholds()]
    n = plan(margin=0.1, function_class=kinds, n_features=3).n
    rng = np.random.default_rng(0)
    found = certify(kinds, rng.random((n, 3)), rng.integers(2, size=n), n_draws=64)
    assert 0.09 < found.proved.value - found.training_error <= 0.1


def paired_scores(rng, n, gap, disagreement):
    """Two 0/1 columns, the first better by `gap`."""
    cell = rng.random(n)
    return np.c_[cell >= (disagreement - gap) / 2, (cell < (disagreement - gap) / 2) | (cell >= disagreement)]


def test_a_pilot_plan_is_near_the_normal_formula():
    found = plan(pilot=paired_scores(np.random.default_rng(0), 50_000, 0, 0.2), gap=0.02)
    formula = (1.6449 * math.sqrt(0.2) + 0.8416 * math.sqrt(0.2 - 0.02**2)) ** 2 / 0.02**2
    assert formula < found.n < 1.1 * formula
    assert found.bound.status == "approximate"


@pytest.mark.parametrize("baseline", [None, 1])
def test_compare_detects_the_gap_as_often_as_planned(baseline):
    rng = np.random.default_rng(0)
    n = plan(pilot=paired_scores(rng, 20_000, 0.05, 0.3), gap=0.1, baseline=baseline).n
    results = [compare(paired_scores(rng, n, 0.1, 0.3), baseline=1, n_draws=64) for _ in range(300)]
    found = [each.baseline.proved.value > 0 if baseline else 1 not in each.could_be_best for each in results]
    assert 0.73 < np.mean(found) < 0.9


@pytest.mark.parametrize("scale", [None, 1, 50])
def test_the_detectable_gap_needs_as_many_examples_as_the_pilot_has(scale):
    rng = np.random.default_rng(0)
    pilot = paired_scores(rng, 1000, 0, 0.3) if scale is None else scale * rng.random((1000, 3))
    now = plan(pilot=pilot)
    assert now.gap == now.detectable_gap
    assert plan(pilot=pilot, gap=now.gap * 1.0001).n == pytest.approx(1000, abs=2)
    assert plan(pilot=pilot, n=4000).gap == pytest.approx(now.gap / 2, rel=0.05)


def test_the_pilot_pair_is_the_leader_and_its_rival():
    pilot = pd.DataFrame({"a": [1, 1, 1, 0], "b": [0, 0, 0, 0], "c": [1, 0, 0, 1]})
    assert plan(pilot=pilot, gap=0.1).pair == ("a", "c")
    assert plan(pilot=pilot, gap=0.1, lower_is_better=True).pair == ("b", "c")
    assert plan(pilot=pilot, gap=0.1, baseline="a").pair == ("c", "a")
    assert plan(pilot=pilot, gap=0.1, n_candidates=50).n > plan(pilot=pilot, gap=0.1).n
    assert "No gap is large enough" in str(plan(pilot=pilot))


@pytest.mark.parametrize(
    ("options", "reason"),
    [
        ({}, "Give n or margin"),
        ({"n": 10, "margin": 0.1, "n_candidates": 3}, "Give n or margin"),
        ({"n": 10, "vc_dimension": 2, "n_candidates": 3}, "Give n or margin"),
        ({"margin": 2}, "give 0.02"),
        ({"margin": math.nan}, "finite"),
        ({"n": 0}, "whole number"),
        ({"gap": 0.02}, "needs a pilot"),
        ({"n": 10, "n_features": 2}, "needs a function_class"),
        ({"n": 10, "function_class": classes.Stumps()}, "Give n_features"),
        ({"margin": 0.1, "function_class": classes.AllFunctions(), "n_features": 1}, "infinite"),
        ({"n": 10, "error_rate": 0.1, "score_range": (0, 5)}, "for 0/1 scores"),
        ({"pilot": np.eye(4), "margin": 0.1}, "does not go with a pilot"),
        ({"pilot": np.eye(4), "gap": 2}, "give 0.02"),
        ({"pilot": np.eye(4), "gap": 0.1, "n": 10}, "not both"),
        ({"pilot": np.eye(4), "baseline": "x"}, "no such candidate"),
        ({"pilot": np.ones((4, 1))}, "two candidates"),
        ({"pilot": np.full((4, 2), 0.5)}, "no noise"),
    ],
)
def test_refusals(options, reason):
    with pytest.raises(InputError, match=reason):
        plan(**options)


def test_command(run, tmp_path):
    def answer(*arguments):
        return json.loads(run("plan", *arguments, "--json").stdout)

    expected = plan(margin=0.02, n_candidates=100).n
    assert answer("--margin", 0.02, "--n-candidates", 100)["n"] == expected
    assert answer("--margin", 0.02, "--candidates", 100)["n"] == expected
    assert (
        answer("--n", 569, "--class", "stumps", "--n-features", 30)["bound"]["method"] == "compression bound"
    )
    scores, path = paired_scores(np.random.default_rng(0), 300, 0, 0.3), tmp_path / "pilot.csv"
    pd.DataFrame(scores.astype(int), columns=["a", "b"]).to_csv(path, index=False)
    assert (
        answer(path, "--gap", 0.05, "--html", tmp_path / "page.html")["n"] == plan(pilot=scores, gap=0.05).n
    )
    for arguments in [
        (),
        ("--n", 10, "--sheet", "x"),
        ("--n", 10, "--candidates", "a"),
        ("--n", 10, "--depth", 2),
    ]:
        assert run("plan", *arguments).exit_code == 2


def test_command_takes_counts_with_an_exponent(run):
    found = json.loads(run("plan", "--n", "1e6", "--n-candidates", "1e30", "--json").stdout)
    assert (found["n"], found["n_candidates"]) == (10**6, 10**30)
    assert run("plan", "--n", "1.5").exit_code == 2
