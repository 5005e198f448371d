"""Each peer, called as the speed benchmarks call it, gives the answer that we give.

Run `python -m pytest benchmarks/test_peers.py`, with the extra `benchmarks`.
"""

from functools import partial

import numpy as np
import pytest
from sklearn.datasets import load_breast_cancer

import rademacher
from benchmarks import plane_peers, slice_peers
from benchmarks.speed import certify, classes, compare, metrics
from rademacher.data.features import as_features
from rademacher.signs import GivenSigns


@pytest.fixture
def rng():
    return np.random.default_rng(0)


def best_sums(kind, X, count):
    return kind.on(as_features(X)).best_sums(GivenSigns(classes.signs_for(len(X), count)))


@pytest.mark.parametrize(
    "peer",
    [compare.arch_set, partial(compare.arch_set, block_size=10), compare.bankai_set, compare.honestboard_set],
)
def test_peers_keep_the_candidates_that_could_be_best(peer, rng):
    table = rng.random((2000, 8)) * 0.8
    table += np.tile([0.4, 0.5], 4) - table.mean(axis=0) + rng.random(8) / 1000 + 0.02
    assert peer(table, 500) == set(rademacher.compare(table).could_be_best) == {1, 3, 5, 7}


@pytest.mark.parametrize("edge", [0.0, 0.25])
def test_spa_finds_an_edge_just_where_we_do(edge, rng):
    returns = rng.normal(size=(2000, 10)) + edge * (np.arange(10) == 4)
    ours = rademacher.compare(returns, metric="sharpe", periods_per_year=252, baseline=0).backtest.p_value
    assert (compare.arch_spa(returns, 500) < 0.05) == (ours < 0.05) == (edge > 0)


def test_the_presorted_bootstrap_has_our_auc_and_margin(rng):
    y = rng.random(5000) < 0.3
    scores = rng.normal(size=len(y)) + y
    resampled, ours = (
        metrics.presorted_bootstrap(y, scores, 1000)(),
        rademacher.compare(scores[:, None], y=y, metric="auc"),
    )
    assert resampled.mean() == pytest.approx(ours.score, abs=1e-3)
    assert ours.score - np.quantile(resampled, 0.05) == pytest.approx(ours.score - ours.calibrated, rel=0.25)


def test_numpy_searches_find_our_maxima(rng):
    X, kinds = rng.random((60, 2)), rademacher.classes
    signs = classes.signs_for(len(X), 20)
    assert np.array_equal(classes.cumulative_sums(X, 20), best_sums(kinds.Stumps(), X, 20))
    assert np.array_equal(plane_peers.half_spaces(X, signs), best_sums(kinds.HalfSpaces(), X, 20))
    assert np.array_equal(plane_peers.rectangles(X, signs), best_sums(kinds.Rectangles(), X, 20))


def test_pycontree_finds_our_best_trees_and_scikit_learn_nearly_our_stumps():
    X, kinds = load_breast_cancer().data, rademacher.classes
    trees, stumps = ((1 + best_sums(kind, X, 4) / len(X)) / 2 for kind in (kinds.Trees(), kinds.Stumps()))
    assert classes.refit(classes.contree, X, 4)() == pytest.approx(trees)
    shortfalls = stumps - classes.refit(classes.sklearn_stump, X, 4)()  # it minimises impurity, not errors
    assert -1e-12 <= shortfalls.min() <= shortfalls.max() < 0.06


def test_scipy_searches_find_our_sample_sizes_and_bound(rng):
    assert certify.exact_n_by_hand(0.05, 0.05 * 0.05 / 100) == pytest.approx(
        rademacher.plan(margin=0.05, n_candidates=100).n, rel=0.04
    )
    pilot = rng.random((500, 2)) < 0.8
    # Ours is a little larger: it allows for the pilot's error, and for the dips in the test's power.
    assert 1 <= rademacher.plan(pilot=pilot, gap=0.02).n / certify.mcnemar_n_by_hand(pilot, 0.02) < 1.1
    assert (certify.hypergeometric_by_hand(100, 1000, 0.025e-20) - 100) / 16_000 == pytest.approx(
        rademacher.bounds.hypergeometric_bound(100, 1000, n_functions=10**20), abs=1e-4
    )


def test_slice_finders_lead_with_our_slice(rng):
    frame = slice_peers.categorical_frame(rng, 50_000, 5)
    inside, errors = slice_peers.planted(rng, frame)
    assert rademacher.audit(frame, errors, depth=2, min_size=500).worse[0].size == inside.sum()
    # At the alpha of 0.95 that is timed, sliceline searches the same slices but prunes this one away.
    assert list(slice_peers.sliceline(frame, errors, 2, 500, alpha=0.99)[0]) == [1, 2, None, None, None]
    found = slice_peers.divexplorer(frame, errors, 500)
    assert found.loc[found["error_t"].idxmax(), "itemset"] == {"c0=1", "c1=2"}


def test_fairlearn_has_our_rates(rng):
    y, guesses, groups = slice_peers.grouped_predictions(rng, 2000)
    theirs = slice_peers.fairlearn(y, guesses, groups)
    rates = rademacher.audit(None, y=y, predictions=guesses, by=groups).rates
    assert [row.rate for row in rates] == pytest.approx([theirs.loc[row.group, row.measure] for row in rates])
    assert len(rates) == theirs.size


@pytest.mark.parametrize("risk", ["precision", "recall"])
def test_mapie_picks_a_threshold_near_ours(risk, rng):
    scores, y = slice_peers.scored_examples(rng, 100_000)
    ours = rademacher.threshold(scores, y, **{f"min_{risk}": 0.9}).value
    assert slice_peers.mapie(scores, y, risk, 0.9) == pytest.approx(ours, abs=0.03)
