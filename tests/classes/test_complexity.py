import json
import math
import tracemalloc
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from rademacher import InputError, ScoreTable, classes, complexity
from rademacher.classes import kernel_ball
from rademacher.classes.order import FeatureOrder
from rademacher.data.blocks import ArrayBlocks
from rademacher.data.features import as_features
from rademacher.signs import GivenSigns

CANCER = Path(__file__).parents[2] / "examples" / "breast_cancer.csv"
X = np.random.default_rng(0).normal(size=(300, 4))


def test_a_small_table_by_hand():
    # The columns are the two unit vectors: the best is −1 for one of four sign vectors, and +1 otherwise.
    found = complexity(np.eye(2))
    assert (found.value, found.standard_error, found.exact, found.status) == (0.25, 0, True, "proved")
    assert (found.n_draws, found.seed, float(found)) == (4, None, 0.25)
    assert complexity(np.eye(2), absolute=True).value == 0.5


def test_one_function_has_complexity_only_with_the_absolute_value():
    assert complexity(np.ones((500, 1))).value == 0
    assert complexity(np.ones((10, 1)), absolute=True).value == math.comb(10, 5) / 2**10


@pytest.mark.parametrize("absolute", [False, True])
@pytest.mark.parametrize("table", [X[:14] > 0, X[:14] + 3, classes.L2Ball()], ids=["0/1", "real", "ball"])
def test_estimates_scatter_round_the_exact_value_by_their_standard_error(table, absolute):
    arguments = (table,) if isinstance(table, np.ndarray) else (table, X[:14])
    exact = complexity(*arguments, absolute=absolute)
    estimates = [complexity(*arguments, absolute=absolute, n_draws=256, rng=seed) for seed in range(60)]
    scores = [(found.value - exact.value) / found.standard_error for found in estimates]
    assert exact.exact
    assert abs(np.mean(scores)) < 0.45
    assert 0.7 < np.std(scores) < 1.3


def test_enough_draws_mean_enumeration():
    assert [complexity(X[:17] > 0, n_draws=n_draws).exact for n_draws in (None, 2**17)] == [False, True]
    assert [complexity(X[:5], n_draws=n_draws).exact for n_draws in (31, 32)] == [False, True]


def test_the_seed_is_fixed_and_recorded():
    assert complexity(X) == complexity(X, rng=0) != complexity(X, rng=1)
    drawn = complexity(X, rng=np.random.default_rng(5))
    assert complexity(X, rng=drawn.seed) == drawn


def test_a_frame_leaves_its_id_out():
    frame = pd.DataFrame(X, columns=["a", "b", "c", "fit"]).assign(id=np.arange(300))
    assert complexity(frame).value == pytest.approx(complexity(X).value)


def test_rows_of_a_group_share_a_sign():
    found = complexity(np.repeat(X[:8], 3, axis=0), groups=np.repeat(list("abcdefgh"), 3))
    assert (found.value, found.n) == (pytest.approx(complexity(X[:8]).value), 24)
    assert "8 groups share one sign" in " ".join(found.notes)


def test_dated_rows_are_said_to_give_no_bound():
    dates = np.arange(300).astype("datetime64[D]")
    table = ScoreTable(rows=ArrayBlocks(X), names=tuple("abcd"), times=dates)
    assert "gives no bound" in " ".join(complexity(table).notes)


def test_an_optimiser_that_is_not_exact_is_diagnostic():
    lazy = classes.Custom(lambda X, signs: np.full(len(X), signs[0]))
    for kind in (lazy, classes.Union(lazy, classes.Stumps)):
        found = complexity(kind, X[:5])
        assert (found.exact, found.exact_maximum, found.status) == (False, False, "diagnostic")
        assert "certifies" in repr(found)


def test_balls_across_blocks_and_far_from_one():
    signs = np.random.default_rng(1).choice([-1, 1], (5000, 9))
    for scale in (1e-100, 1e100):
        rows = scale * np.random.default_rng(2).normal(size=(5000, 3))
        for kind, norm in ((classes.L1Ball(), np.inf), (classes.L2Ball(), 2)):
            found = kind.on(as_features(rows)).best_sums(GivenSigns(signs))
            assert found / np.linalg.norm(rows.T @ signs, norm, axis=0) == pytest.approx(1, rel=1e-4)


@pytest.mark.parametrize("spread", [0, 1e9])
def test_kernel_tiles_add_up_to_the_gram_matrix(monkeypatch, spread):
    monkeypatch.setattr(kernel_ball, "_TILE", 128)
    rows = X + 1e6 + spread * (np.arange(300) % 2)[:, None]
    signs = np.random.default_rng(1).choice([-1, 1], (300, 9))
    gram = np.exp(-((rows[:, None] - rows) ** 2).sum(axis=2) / 4)
    found = classes.KernelBall().on(as_features(rows)).best_sums(GivenSigns(signs))
    assert found == pytest.approx(np.sqrt(np.diag(signs.T @ gram @ signs)), rel=1e-4)


def test_a_kernel_ball_never_holds_the_gram_matrix():
    rows = np.random.default_rng(0).normal(size=(6000, 5))
    tracemalloc.start()
    found = complexity(classes.KernelBall(), rows, n_draws=64)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 6000**2  # a quarter of the matrix in single precision
    assert 0.9 < found.value * math.sqrt(6000) <= 1


@pytest.mark.parametrize("kind", [classes.Trees(), classes.KernelBall()])
def test_hours_of_work_are_refused_with_the_estimate(kind):
    with pytest.raises(InputError, match=r"would take about [\d,.]+ hours"):
        complexity(kind, np.random.default_rng(0).normal(size=(20_000, 10)), n_draws=10_000_000, n_jobs=1)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: complexity(classes.Stumps()), "depends on the rows"),
        (lambda: complexity(X, classes.Stumps()), "first; got a ndarray and a Stumps"),
        (lambda: complexity(classes.Finite, X), "needs arguments"),
        (lambda: complexity(classes.Stumps, X, groups="g"), "no option 'groups'"),
        (lambda: complexity(type("Model", (), {"fit": print})(), X), "probe"),
        (lambda: complexity([[1.0, np.nan]]), "missing"),
        (lambda: complexity(X, n_draws=0), "n_draws"),
        (lambda: FeatureOrder.of(np.broadcast_to(0.0, (10**9, 1))), "take up to 50,000,000"),
        (lambda: classes.Trees(depth=3), "up to depth 2"),
        (lambda: classes.L1Ball(-1), "radius"),
        (lambda: classes.KernelBall(gamma="scale"), "fixed before"),
        (lambda: classes.KernelBall(kernel="sigmoid"), "kernel must be"),
        (lambda: complexity(classes.KernelBall(kernel=lambda A, B: -A @ B.T), X), "semi-definite"),
        (lambda: complexity(classes.KernelBall(kernel=lambda A, B: 1.0), X), "a by b"),
        (lambda: complexity(classes.KernelBall(kernel="poly", degree=99), 100 * X), "Scale the features"),
        (lambda: classes.Union(), "at least one"),
        (lambda: classes.Finite(X), "pass that table"),
        (lambda: classes.Custom(np.sign, exact="no"), "True or False"),
        (lambda: complexity(classes.Custom(lambda X, signs: 3.0), X), "each of 300 rows"),
        (lambda: complexity(classes.Finite({"f": lambda X: X[:, 0]}, value_range=(0, 1)), X), "'f' gave"),
        (lambda: complexity(classes.FiniteClassifiers([np.sign]), [-1, 0, 1]), "gave 0 in row 1"),
    ],
)
def test_bad_input(call, message):
    with pytest.raises(InputError, match=message):
        call()


def test_the_command_on_a_class(run, tmp_path):
    outcome = run("complexity", CANCER, "--class", "stumps", "--target", "diagnosis", "--json")
    fields = json.loads(outcome.stdout)
    assert fields["value"] == complexity(classes.Stumps, pd.read_csv(CANCER).drop(columns="diagnosis")).value
    assert (fields["exact"], fields["n"], "terms" in fields) == (False, 569, False)
    page = tmp_path / "page.html"
    outcome = run("complexity", CANCER, "--class=l2-ball", "--radius=2", "--target=diagnosis", "--html", page)
    assert "l2 norm at most 2" in outcome.stdout
    assert "<svg" in page.read_text()


def test_the_command_on_a_table(run, tmp_path):
    (tmp_path / "scores.csv").write_text("id,a,b\nfirst,1,0\nsecond,0,1\n")
    assert "on 2 rows is 0.5." in run("complexity", tmp_path / "scores.csv", "--absolute").stdout


def test_swebench(run, real_data):
    outcome = run("complexity", real_data / "tables" / "swebench_verified.csv", "--json")
    assert json.loads(outcome.stdout)["value"] == pytest.approx(0.042, abs=0.001)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["--depth", "2"], "--depth needs --class"),
        (["--class", "stumps", "--radius", "2"], "--radius does not apply"),
        (["--class", "stumps", "--missing", "drop"], "--missing is for tables"),
        (["--class", "stumps", "--target", "absent"], "absent"),
        (["--class", "stumps", CANCER], "one file"),
    ],
)
def test_the_command_refuses_options_that_do_not_fit(run, arguments, message):
    outcome = run("complexity", CANCER, *arguments)
    assert (outcome.exit_code, message in outcome.stderr) == (2, True)


def test_a_function_of_one_row_is_told_what_it_gets():
    with pytest.raises(InputError, match=r"all the rows at once, as an array of the shape \(3, 1\)"):
        complexity(classes.Finite([lambda x: 1 if x > 1 else -1]), [1, 2, 3])


def test_trees_too_large_for_the_cache_are_refused():
    X = np.random.default_rng(0).random((100_000, 70))  # about two hours on one core
    with pytest.raises(InputError, match="hours"):
        complexity(classes.Trees(), X, n_jobs=1)
