"""Labels and predictions in, the user's own metric out."""

import html
import json
from functools import partial

import numpy as np
import pandas as pd
import pytest
from scipy import special, stats
from sklearn import metrics as sk

from rademacher import InputError, compare, complexity, read_scores
from rademacher.bounds.gaffke import gaffke_lower, gaffke_tail
from rademacher.evidence.dealt import majority_lower
from rademacher.metrics import METRICS
from rademacher.metrics.base import Predictions

N = 150
RNG = np.random.default_rng(3)
LABELS = (RNG.random(N) < 0.3).astype(int)
CHANCES = np.round(1 / (1 + np.exp(-RNG.normal(size=(N, 3)) - np.outer(LABELS - 0.5, [1, 3, 2]))), 2)
CLASSES = RNG.integers(4, size=N)
GUESSED = np.where(RNG.random((N, 3)) < [0.5, 0.8, 0.6], CLASSES[:, None], RNG.integers(5, size=(N, 3)))
AMOUNTS = np.round(RNG.gamma(4, 3, N)) + 1
FORECASTS = np.round(AMOUNTS[:, None] + RNG.normal(size=(N, 3)) * [5, 2, 3])
ERRORS = RNG.binomial(AMOUNTS[:, None].astype(int), [0.3, 0.1, 0.2])
TWO, SEVERAL = (LABELS, (CHANCES > 0.5).astype(int)), (CLASSES, GUESSED)


def spearman(y, guess, sample_weight=None):
    if sample_weight is None:
        return stats.spearmanr(y, guess).statistic
    ranks = [(np.sign(each[:, None] - each) * sample_weight).sum(axis=1) for each in (y, guess)]
    spread = np.cov(ranks, aweights=sample_weight)
    return spread[0, 1] / np.sqrt(spread[0, 0] * spread[1, 1])


def ratio(y, guess, sample_weight=None):
    return np.average(guess, weights=sample_weight) / np.average(y, weights=sample_weight)


CASES = [
    ("accuracy", sk.accuracy_score, SEVERAL),
    ("f1_micro", partial(sk.f1_score, average="micro"), SEVERAL),
    ("balanced_accuracy", sk.balanced_accuracy_score, TWO),
    ("balanced_accuracy", sk.balanced_accuracy_score, SEVERAL),
    ("precision", sk.precision_score, TWO),
    ("recall", sk.recall_score, TWO),
    ("specificity", partial(sk.recall_score, pos_label=0), TWO),
    ("f1", sk.f1_score, TWO),
    ("f1_macro", partial(sk.f1_score, average="macro"), TWO),
    ("f1_macro", partial(sk.f1_score, average="macro"), SEVERAL),
    ("mcc", sk.matthews_corrcoef, TWO),
    ("mcc", sk.matthews_corrcoef, SEVERAL),
    ("cohen_kappa", sk.cohen_kappa_score, TWO),
    ("cohen_kappa", sk.cohen_kappa_score, SEVERAL),
    ("auc", sk.roc_auc_score, (LABELS, CHANCES)),
    ("average_precision", sk.average_precision_score, (LABELS, CHANCES)),
    ("brier", sk.brier_score_loss, (LABELS, CHANCES)),
    ("log_loss", sk.log_loss, (LABELS, CHANCES)),
    ("mae", sk.mean_absolute_error, (AMOUNTS, FORECASTS)),
    ("mse", sk.mean_squared_error, (AMOUNTS, FORECASTS)),
    ("rmse", sk.root_mean_squared_error, (AMOUNTS, FORECASTS)),
    ("r2", sk.r2_score, (AMOUNTS, FORECASTS)),
    ("spearman", spearman, (AMOUNTS, FORECASTS)),
    ("wer", ratio, (AMOUNTS, ERRORS)),
]
PROVED = {
    "accuracy",
    "f1_micro",
    "balanced_accuracy",
    "precision",
    "recall",
    "specificity",
    "f1",
    "auc",
    "brier",
}
pytestmark = pytest.mark.filterwarnings("ignore:y_pred contains classes")


def scores(result):
    return [each.score for each in sorted(result.candidates, key=lambda each: each.name)]


@pytest.mark.parametrize(("name", "reference", "data"), CASES)
def test_values_are_those_of_the_reference_and_every_figure_is_given(name, reference, data):
    y, guesses = data
    result = compare(guesses, y=y, metric=name, baseline=0, n_draws=128)
    assert scores(result) == pytest.approx([reference(y, column) for column in guesses.T], rel=1e-9)
    assert (result.winner, result.metric, bool(result.proved)) == (1, name, name in PROVED)
    assert bool(result.why_no_proof) != bool(result.proved)
    sign = -1 if result.lower_is_better else 1
    assert sign * result.calibrated < sign * result.adjusted_score <= sign * result.score
    assert result.baseline.calibrated < result.baseline.gain
    assert all(each.calibrated_low <= each.score <= each.calibrated_high for each in result.candidates)
    assert json.loads(result.to_json())["winner"] == 1
    assert html.escape(METRICS[name].title) in result.to_html()


@pytest.mark.parametrize(("name", "reference", "data"), [case for case in CASES if METRICS[case[0]].measure])
def test_a_rows_effect_is_the_derivative_in_its_weight(name, reference, data):
    y, guesses = data
    truth = y == 1 if METRICS[name].takes == "rankings" else y
    effects = METRICS[name].measure(Predictions(truth, guesses)).effects
    cells = effects.columns(np.arange(3)) - effects.means
    for row in (0, 1, int(y.argmax())):
        weights = 1 + 1e-5 * (np.arange(N) == row)
        rise = reference(y, guesses[:, 2], sample_weight=weights) - reference(y, guesses[:, 2])
        assert cells[row, 2] == pytest.approx(N * rise / 1e-5, abs=2e-4)
    assert effects.spreads == pytest.approx((cells**2).sum(axis=0), rel=1e-4)
    apart = effects.difference_spreads(np.array([0]), np.array([1]))
    assert apart == pytest.approx(((cells[:, 0] - cells[:, 1]) ** 2).sum(), rel=1e-4)


def test_the_bits_of_two_labels_give_the_sums_of_the_dense_table():
    from rademacher.draws.sources import RandomSigns

    effects, signs = METRICS["mcc"].measure(Predictions(*TWO)).effects, RandomSigns(N, 0, 70, 1)
    cells = (effects.columns(np.arange(3)) - effects.means)[np.argsort(LABELS, kind="stable")]
    assert effects.sign_sums(signs)[0] == pytest.approx(cells.T @ signs.dense(float), abs=1e-3)


def test_pinned_bounds():
    y, guess = np.repeat([[1, 1], [0, 1], [1, 0], [0, 0]], [30, 10, 5, 55], axis=0).T
    found = {
        name: compare(guess, y=y, metric=name).proved for name in ("precision", "recall", "specificity", "f1")
    }
    jaccard = stats.beta.ppf(0.05, 30, 16)
    expected = [stats.beta.ppf(0.05, *shape) for shape in ((30, 11), (30, 6), (55, 11))]
    assert list(map(float, found.values())) == pytest.approx([*expected, 2 * jaccard / (1 + jaccard)])
    # However the rows are dealt, 20 positives that beat every negative are 20 successes.
    assert compare(np.arange(100.0), y=np.arange(100) >= 80, metric="auc").proved.value == pytest.approx(
        (0.05 * 51 / 101) ** 0.05
    )


def test_the_balanced_bet_is_a_mixture_of_stakes():
    y, guess = np.repeat([[1, 1], [0, 1], [1, 0], [0, 0]], [30, 10, 5, 55], axis=0).T
    bound, shares = compare(guess, y=y, metric="balanced_accuracy").proved.value, np.where(y, 1, 35 / 65)
    wealth = [np.prod(1 + stake * shares * ((y == guess) / bound - 1)) for stake in (0.9, 0.45, 0.225)]
    assert np.mean(wealth) == pytest.approx(20, rel=1e-4)


def test_a_ratio_is_proved_once_its_cells_have_a_range():
    result = compare(ERRORS[:, 1], y=AMOUNTS, metric="wer", score_range=(0, 60))
    assert gaffke_tail(result.proved.value * AMOUNTS - ERRORS[:, 1], -60) == pytest.approx(0.05, rel=0.01)
    with pytest.raises(InputError, match="every cell"):
        compare(ERRORS, y=AMOUNTS, metric="wer", score_range=(0, 1))


def test_the_order_of_rows_and_columns_does_not_change_the_auc_bound():
    order = np.random.default_rng(0).permutation(N)
    first = compare(CHANCES, y=LABELS, metric="auc")
    assert compare(CHANCES[order, ::-1], y=LABELS[order], metric="roc_auc").proved.value == pytest.approx(
        first.proved.value
    )


def test_a_function_of_the_users():
    def f2(y, guess):
        return 5 * (y & guess).sum() / (4 * y.sum() + guess.sum())

    result = compare(TWO[1], y=LABELS, metric=f2, score_range=(0, 1))
    assert result.score == pytest.approx(sk.fbeta_score(LABELS, TWO[1][:, 1], beta=2))
    assert (result.metric, result.proved, result.calibrated.status) == ("f2", None, "approximate")
    assert 0.05 < result.score - result.calibrated < 0.2
    assert compare(CHANCES, y=LABELS, metric=sk.roc_auc_score).metric == "auc"
    assert compare(FORECASTS, y=AMOUNTS, metric=sk.median_absolute_error).winner == 1
    with pytest.raises(InputError, match="must give one number"):
        compare(CHANCES, y=LABELS, metric=np.subtract)


@pytest.fixture
def frame():
    return pd.DataFrame(
        {"id": [f"r{k}" for k in range(N)], "y_true": LABELS} | dict(zip("abc", CHANCES.T, strict=True))
    )


def test_the_command_and_its_gate(frame, tmp_path, run):
    frame.assign(y_true=np.where(LABELS, "sick", "well")).to_csv(path := tmp_path / "p.csv", index=False)
    options = ["compare", path, "--target", "y_true", "--metric", "auc"]
    assert "--positive" in run(*options).stderr
    options += ["--positive", "sick"]
    assert json.loads(run(*options, "--json").stdout)["score"] == pytest.approx(
        sk.roc_auc_score(LABELS, CHANCES[:, 1])
    )
    assert [run(*options, "--require-score", bar).exit_code for bar in (0.7, 0.99)] == [0, 1]
    with pytest.raises(InputError, match="score for each row"):
        complexity(read_scores(path, y="y_true", metric="auc", positive="sick"))


def test_labels_are_matched_by_index_and_margins_rank_like_chances(frame):
    expected = scores(compare(frame, y="y_true", metric="auc"))
    frame = frame.set_index("id")
    assert scores(compare(frame.drop(columns="y_true"), y=frame.y_true[::-1], metric="auc")) == expected
    margins = frame.assign(b=1000 * frame.b - 300)
    assert scores(compare(margins, y="y_true", metric="auc", include="b")) == expected


@pytest.mark.parametrize("column", ["patient_id", "id"])
def test_related_rows_get_no_proof_and_no_narrower_bound(frame, column):
    single = compare(frame, y="y_true", metric="auc")
    copies = pd.concat([frame] * 4, ignore_index=True).rename(columns={"id": column})
    result = compare(copies, y="y_true", metric="auc")
    assert (result.proved, result.unit, result.n_units) == (None, "group", N)
    assert result.calibrated <= single.calibrated + 0.005


def test_missing_predictions(frame):
    frame.loc[3, "a"] = np.nan
    with pytest.raises(InputError, match="of 'a' or its label is missing at row 3"):
        compare(frame, y="y_true", metric="auc")
    assert compare(frame, y="y_true", metric="auc", missing="drop").n == N - 1


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"metric": "banana"}, "no metric 'banana'"),
        ({"metric": "f1"}, "--metric auc"),
        ({"metric": "auc", "lower_is_better": True}, "Higher is better"),
        ({"metric": "r2", "score_range": (0, 1)}, "does not apply"),
        ({"metric": "rmse", "score_range": (0, 0.1)}, "one row's error"),
        ({"metric": "auc", "y": np.ones(N)}, "both kinds"),
        ({"metric": "auc", "y": LABELS[1:]}, "one a row"),
    ],
)
def test_refusals(options, message):
    with pytest.raises(InputError, match=message):
        compare(CHANCES, **{"y": LABELS} | options)


def test_a_winner_that_a_constant_matches_is_called_so():
    y = np.arange(200) < 10
    assert "no better than always predicting the commonest label" in " ".join(
        compare(np.zeros((200, 2)), y=y).report().verdict
    )
    assert "always predicting" not in str(compare(CHANCES, y=LABELS, metric="auc"))


def test_a_late_starter_keeps_the_others_rows():
    returns = np.random.default_rng(0).normal(0.002, 0.01, (2000, 3))
    returns[:1700, 2] = np.nan
    result = compare(returns, metric="sharpe", periods_per_year=252, missing="keep")
    assert scores(result) == pytest.approx(np.nanmean(returns, 0) / np.nanstd(returns, 0, ddof=1) * 252**0.5)
    widths = {each.name: each.calibrated_high - each.calibrated_low for each in result.candidates}
    assert result.n == 2000
    assert widths[2] > 2 * widths[0]


def test_gaps_are_kept_and_pairs_meet_on_shared_rows():
    cells = np.repeat([[1, 0], [0, 1], [1, 1], [1, np.nan], [np.nan, 0]], [30, 17, 453, 20, 9], axis=0)
    result = compare(cells, missing="keep", baseline=1)
    assert result.baseline.proved.value == pytest.approx(0.001534, abs=2e-6)
    assert result.proved.value == pytest.approx(stats.beta.ppf(0.025, 503, 18))
    assert "own rows" in result.caveats[0]


def test_columns_worked_out_from_the_labels_are_asked_about(frame):
    extras = {
        "virhe": LABELS - frame.b,
        "koodi": 2 * LABELS,
        "correct": LABELS ^ 1,
        "sample_weight": frame.a,
    }
    for name, values in extras.items():
        with pytest.raises(InputError, match=name):
            compare(frame.assign(**{name: values}), y="y_true", metric="auc")
    told = compare(
        frame.assign(**extras), y="y_true", metric="auc", candidates="a,b,c", exclude="koodi,sample_weight"
    )
    assert {each.name for each in told.candidates} == set("abc")


def test_a_model_that_abstains_stays_a_candidate():
    table = {"y_true": CLASSES, "shy": np.where(np.arange(N) < 25, -1, CLASSES), "bold": GUESSED[:, 0]}
    assert compare(table, y="y_true").winner == "shy"


def test_a_long_table_of_predictions_is_the_wide_one(frame):
    long = frame.melt(["id", "y_true"], var_name="model", value_name="proba")
    assert (
        compare(long, y="y_true", metric="auc").candidates
        == compare(frame, y="y_true", metric="auc").candidates
    )


def test_runs_stacked_without_ids_are_asked_about():
    table = {"seed": np.repeat(range(3), N), "y_true": np.tile(LABELS, 3), "pred": np.tile(TWO[1][:, 1], 3)}
    with pytest.raises(InputError, match="'seed' has 3 values"):
        compare(table, y="y_true", metric="f1")


def test_the_edges_of_a_ratio():
    perfect = compare({"a": [0] * 200}, y=[10] * 200, metric="wer", score_range=(0, 30))
    assert perfect.proved.value == pytest.approx(3 * (0.05 ** (-1 / 200) - 1), rel=1e-3)
    with pytest.raises(InputError, match="below 0"):
        compare(ERRORS, y=AMOUNTS, metric="ratio", score_range=(-5, 60))


def test_an_average_over_labels_is_about_those_that_showed():
    result = compare({"a": [0, 1, 1, 0] * 9 + [0]}, y=[0, 1, 0, 0] * 9 + [2], metric="balanced_accuracy")
    assert result.population == "new rows with these 3 labels"


def test_a_gap_does_not_win_a_proof_for_scores_that_wander():
    cells = 0.5 + np.cumsum(np.random.default_rng(0).normal(0, 0.005, (400, 3)), axis=0)
    cells[5, 1] = np.nan
    result = compare(cells, missing="keep")
    assert (result.proved, result.unit) == (None, "block")


def test_percentage_errors():
    found = scores(compare(FORECASTS, y=AMOUNTS, metric="neg_mean_absolute_percentage_error"))
    assert found == pytest.approx([sk.mean_absolute_percentage_error(AMOUNTS, own) for own in FORECASTS.T])
    result = compare([0, 3, -1, 2], y=[0, 1, 1, 2], metric="smape")
    assert (result.score, result.score_range, result.proved.status) == (0.75, (0, 2), "proved")
    with pytest.raises(InputError, match="0 on 1 row"):
        compare([0, 3], y=[0, 1], metric="mape")


@pytest.mark.parametrize("form", [" ".join, list], ids=["sentences", "tokens"])
def test_a_function_gets_any_predictions_as_they_are(form):
    def length(y, guesses):
        return sum(map(len, guesses)) / sum(map(len, y))

    y, full, short = (
        [form([f"w{k}", "Yes", "yes", "end"][: most - k % 2]) for k in range(40)] for most in (4, 3, 1)
    )
    result = compare({"y": y, "full": full, "short": short}, y="y", metric=length, candidates="full,short")
    assert scores(result) == [length(y, full), length(y, short)]
    silent = compare({"y": y, "a": full, "b": [form([])] * 40}, y="y", metric=length, candidates="a,b")
    assert scores(silent)[1] == 0


def test_a_constant_prediction_has_no_mcc_and_no_effects():
    effects = METRICS["mcc"].measure(Predictions(CLASSES, np.ones((N, 1), int))).effects
    assert (effects.means, effects.spreads) == (0, 0)


def test_the_seed_hardly_moves_the_auc_bound():
    bounds = [
        compare(CHANCES, y=LABELS, metric="auc", rng=seed, n_draws=64).proved.value for seed in range(10)
    ]
    assert 0 < np.ptp(bounds) < 0.01


def test_the_bound_of_many_deals_is_about_their_median():
    hands = np.random.default_rng(0).binomial(3, 0.8, (101, 60)) / 3
    median = np.median([gaffke_lower(deal, 0.05 * 51 / 101) for deal in hands])
    assert median - 0.003 < majority_lower(hands, 0.05) <= median


def test_kept_gaps_claim_only_the_rows_that_were_answered():
    rng = np.random.default_rng(0)
    cells = (rng.random((1000, 2)) < 0.6).astype(float)
    cells[(cells[:, 0] == 0) & (rng.random(1000) < 0.3), 0] = np.nan
    result = compare(cells, missing="keep")
    assert 0.6 < result.proved < 0.6 / 0.88
    assert result.population == "new rows that it answers"
    assert result.could_be_best_status == result.ranks_status == "approximate"


def test_log_loss_allows_for_a_wrong_label_that_did_not_show():
    y = np.arange(100) % 2
    chances = special.expit((2 * y - 1) * np.linspace(5, 7, 100))
    result = compare(chances, y=y, metric="log_loss")
    assert result.calibrated.value == pytest.approx(result.score + 6 * (1 - 0.05**0.01))


def test_log_loss_covers_with_rare_wrong_labels():
    rng, failures = np.random.default_rng(0), 0
    for _ in range(60):
        y = rng.random(100) < 0.5
        chances = special.expit((2 * y - 1) * rng.uniform(5, 7, 100))
        result = compare(chances, y=y ^ (rng.random(100) < 0.01), metric="log_loss", n_draws=64)
        failures += result.calibrated < 0.063
    assert failures <= 3


def test_rmse_says_what_a_range_would_prove_and_proves_it():
    y = np.arange(100.0)
    guesses = y + np.tile([1, -1], 50)
    proved = compare(guesses, y=y, metric="rmse", score_range=(0, 3)).proved.value
    assert proved == pytest.approx((9 - 8 * 0.05**0.01) ** 0.5)
    assert (
        f"pass 3, the proved ceiling would be {proved:.3g}."
        in compare(guesses, y=y, metric="rmse").why_no_proof
    )
