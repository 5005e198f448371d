import math

import mpmath
import numpy as np
import pandas as pd
import pytest
from scipy import stats

from rademacher import InputError, classes, complexity, distributional_complexity, uniform_deviation
from rademacher.bounds.expected_complexity import expected_complexity_interval
from rademacher.data.features import as_features


def uniform(rng, n):
    return rng.random(n)


def test_the_interval_solves_its_two_tail_bounds():
    noise, tail = mpmath.sqrt(2 * mpmath.log(400) / (569 * 2000)), mpmath.log(2 / 0.045) / 569
    low = mpmath.findroot(lambda r: r + mpmath.sqrt(2 * tail * r) + 2 * tail / 3 + noise - 0.123, 0.1)
    high = mpmath.findroot(lambda r: r - mpmath.sqrt(2 * tail * r) - noise - 0.123, 0.2)
    assert expected_complexity_interval(0.123, 569, 2000, 0.05) == pytest.approx((float(low), float(high)))
    assert expected_complexity_interval(0.5, 1, 2, 0.05) == (0, 1)


@pytest.mark.parametrize("absolute", [False, True])
def test_a_sampler_recovers_the_known_complexity(absolute):
    # On distinct points, the complexity of thresholds depends on their number alone.
    truth = complexity(classes.Thresholds, range(12), absolute=absolute).value
    found = distributional_complexity(classes.Thresholds, uniform, 12, absolute=absolute)
    assert abs(found.value - truth) < 4 * found.standard_error < 0.01
    assert truth - 0.06 < found.proved_lower.value < truth < found.proved.value < truth + 0.06
    assert f"and {found.proved.figure()} (proved)" in " ".join(found.report().verdict)


def test_one_sample_covers_where_the_complexity_varies_most():
    n, rate = 400, 0.01
    kind = classes.Finite([lambda X: 1000 + X, lambda X: 1000 - X], value_range=(999, 1001))
    walks = [np.abs(2 * np.arange(k + 1) - k) @ stats.binom.pmf(np.arange(k + 1), k, 0.5) for k in range(40)]
    truth = stats.binom.pmf(np.arange(40), n, rate) @ walks / n
    for ones in range(12):
        found = distributional_complexity(kind, np.arange(n) < ones)
        assert found.proved_lower.value <= truth <= found.proved.value < 0.05


def test_no_interval_without_a_range_or_an_exact_maximum():
    for kind, reason in (
        (classes.L2Ball(), "no known range"),
        (classes.Custom(lambda X, s: s), "not declared"),
    ):
        found = distributional_complexity(kind, np.arange(20))
        assert (found.proved, found.proved_lower) == (None, None)
        assert reason in found.why_unproved
        assert "<svg" in found.to_html()


def test_deviations_of_cuts_match_a_list_of_their_members():
    """A die with unequal faces has atoms, ties and values that the sample misses."""
    faces, masses = np.arange(6), np.array([0.1, 0.3, 0.05, 0.25, 0.2, 0.1])
    cdf = stats.rv_discrete(values=(faces, masses)).cdf
    above = [faces > t for t in range(-1, 6)]
    members = {
        classes.Thresholds(): (above, cdf),
        classes.Trees(depth=1): (above + [~a for a in above], cdf),
        classes.Intervals(): ([a & ~b for a in above for b in above], cdf),
        classes.AllFunctions(): ([m >> faces & 1 for m in range(64)], lambda X: masses[X[:, 0].astype(int)]),
    }
    for seed in range(10):
        sample = np.random.default_rng(seed).choice(faces, 9, p=masses)
        for kind, (masks, known) in members.items():
            gaps = np.where(masks, 1, -1) @ (np.bincount(sample, minlength=6) / 9 - masses)
            assert kind.deviations(as_features(sample), known) == pytest.approx((gaps.max(), -gaps.min()))


def test_deviations_of_lists_balls_and_unions():
    features = as_features([[1, 0], [5, -8]])
    listed = classes.Finite([lambda X: X[:, 0], lambda X: X[:, 1]])
    assert listed.deviations(features, [1, 1]) == (2, 5)
    assert classes.L1Ball(2).deviations(features, 0) == (8, 8)
    assert classes.Union(listed, classes.L2Ball).deviations(features, [[-4, -4], 0]) == (7, 5)


def test_thresholds_follow_kolmogorov_and_stay_under_twice_the_complexity():
    found = uniform_deviation(classes.Thresholds, uniform, 100, means=lambda X: X, absolute=True)
    assert found.value == pytest.approx(2 * stats.kstwo.mean(100), abs=4 * found.standard_error)
    assert found.value < 2 * found.complexity
    assert "holds here" in repr(found)
    assert found.to_frame().height == 200


def test_all_functions_need_the_factor_two():
    found = uniform_deviation(classes.AllFunctions, uniform, 30, means=np.zeros_like, n_samples=5)
    assert (found.value, found.complexity) == (pytest.approx(2), 1)


def test_wrong_means_are_pointed_out():
    assert "breaks" in repr(uniform_deviation(classes.L2Ball, uniform, 100, means=math.pi, n_samples=20))


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: distributional_complexity(classes.Stumps, uniform), "rows in each sample"),
        (lambda: distributional_complexity(classes.Stumps, [1, 2], 9), "for a sampler"),
        (lambda: distributional_complexity(classes.Stumps, lambda rng, n: [1], 9), "asked for 9 rows"),
        (lambda: distributional_complexity(classes.Stumps, uniform, 9, n_samples=10**9), "hours"),
        (lambda: uniform_deviation(classes.Stumps, [1, 2], 2, means=0), "fresh samples"),
        (lambda: uniform_deviation(classes.Stumps, uniform, 9, means=0.5), "must be a function"),
        (lambda: uniform_deviation(classes.Stumps, uniform, 9, means=lambda X: X + 1), "from 0 to 1"),
        (lambda: uniform_deviation(classes.L1Ball, uniform, 9, means=[1, 2]), "each feature"),
        (lambda: uniform_deviation(classes.Trees, uniform, 9, means=0), "no closed form"),
    ],
)
def test_bad_input(call, message):
    with pytest.raises(InputError, match=message):
        call()


@pytest.mark.parametrize("sampler", [lambda n: np.ones(n), lambda n, rng: rng.random(n)])
def test_a_sampler_with_other_arguments_is_told_how_it_is_called(sampler):
    with pytest.raises(InputError, match=r"called as sampler\(rng, n\)"):
        distributional_complexity(classes.Stumps(), sampler, 10)


def test_a_sample_of_related_rows_gets_no_interval():
    X = pd.DataFrame({"x": np.random.default_rng(0).random(60)})
    assert distributional_complexity(classes.Stumps, X).proved.status == "proved"
    for related, reason in (
        (X.assign(patient_id=np.arange(60) // 6), "patient_id"),
        (X.set_index(pd.date_range("2024-01-01", periods=60)), "in time"),
    ):
        found = distributional_complexity(classes.Stumps, related)
        assert found.proved is None
        assert reason in found.why_unproved
