"""Each kind of table that users bring gets the right answer, or a question whose advice leads to it."""

import json

import numpy as np
import pandas as pd
import polars as pl
import pytest
from sklearn.model_selection import GridSearchCV
from sklearn.neighbors import KNeighborsClassifier

from rademacher import InputError, audit, compare, compare_search, read_scores
from rademacher.data.asking import Question, flags

N = 240


@pytest.fixture
def rng():
    return np.random.default_rng(7)


@pytest.fixture
def save(tmp_path):
    def write(columns, name="table.csv"):
        path = tmp_path / name
        path.parent.mkdir(exist_ok=True)
        pd.DataFrame(columns).to_csv(path, index=False)
        return path

    return write


def ids(n=N, stem="case"):
    return [f"{stem}-{k:03}" for k in range(n)]


def hits(rng, rate, n=N):
    """Exactly that share of ones, in a random order."""
    return rng.permutation(np.arange(n) < round(rate * n)).astype(int)


def rivals(rng, n=N):
    return {"heron": hits(rng, 0.6, n), "osprey": hits(rng, 0.8, n), "wren": hits(rng, 0.5, n)}


def long_form(wide, candidate="model", score="correct"):
    frame = pd.DataFrame(wide)
    return frame.melt(frame.columns[0], var_name=candidate, value_name=score)


def by_individual(rng, count=12, rows=20):
    """The name of each row's individual, and scores that are the same within each."""
    scores = {name: values.repeat(rows) for name, values in rivals(rng, count).items()}
    return np.repeat(ids(count, "p"), rows), scores


def advice(call, *arguments, **options):
    """The options of each reading in the question that the call asks."""
    with pytest.raises(Question) as asked:
        call(*arguments, **options)
    return [reading.options for reading in asked.value.readings]


def assert_osprey_wins(result, n=N):
    assert (result.winner, result.n, result.n_tried) == ("osprey", n, 3)
    assert result.score == pytest.approx(0.8)
    assert 0.5 < result.proved.value < 0.8


class TestPredictions:
    @pytest.mark.parametrize("label", ["ground_truth", "actual", "Diagnose"])
    @pytest.mark.parametrize("classes", [2, 4])
    def test_the_advice_ranks_them_by_accuracy(self, label, classes, rng, save, run):
        truth = rng.integers(classes, size=N)
        guesses = {
            name: np.where(hits(rng, rate), truth, (truth + rng.integers(1, classes, N)) % classes)
            for name, rate in {"heron": 0.8, "osprey": 0.95, "wren": 0.85}.items()
        }
        path = save({"id": ids(), label: truth, **guesses})
        assert {"y": label} in advice(compare, read_scores(path))
        result = json.loads(run("compare", path, *flags(y=label), "--json").stdout)
        assert (result["winner"], result["score"]) == ("osprey", pytest.approx(0.95))

    def test_classes_in_words_need_no_question(self, rng):
        truth = rng.choice(["oak", "elm", "ash"], N)
        guesses = {
            name: np.where(right, truth, np.where(truth == "oak", "elm", "oak"))
            for name, right in rivals(rng).items()
        }
        assert_osprey_wins(compare({"id": ids(), "true_class": truth, **guesses}))

    def test_probabilities_are_not_ranked_by_their_size(self, rng):
        truth = hits(rng, 0.4)
        table = {
            "relapsed": truth,
            "sharp": 0.4 * truth + 0.6 * rng.random(N),
            "bold": rng.uniform(0.8, 1, N),
        }
        assert compare(table, **advice(compare, table)[0]).winner == "sharp"

    def test_forecasts_are_not_ranked_by_their_size(self, rng):
        truth = rng.normal(50, 10, N)
        table = {"observed": truth, "close": truth + rng.normal(0, 1, N), "biased": truth + 9}
        assert compare(table, **advice(compare, table)[0]).winner == "close"

    def test_a_label_beside_correctness_is_asked_about(self, rng):
        table = {"label": hits(rng, 0.5), **rivals(rng)}
        assert advice(compare, table)[:2] == [{"y": "label"}, {"exclude": "label"}]
        assert_osprey_wins(compare(table, exclude="label"))


class TestLosses:
    @pytest.mark.parametrize("name", ["val_loss", "abs_error", "mse", "cer", "perplexity"])
    def test_a_long_table_of_losses_is_minimised(self, name, rng):
        wide = {"id": ids(), "tight": rng.uniform(0, 0.4, N), "loose": rng.uniform(0.3, 0.9, N)}
        result = compare(long_form(wide, score=name))
        assert (result.winner, result.lower_is_better, result.proved) == ("tight", True, None)
        assert result.score == pytest.approx(wide["tight"].mean())

    def test_columns_named_as_losses_are_proved_only_within_a_declared_range(self, rng):
        table = {"id": ids(), "mae_spline": rng.uniform(0, 0.4, N), "mae_line": rng.uniform(0.3, 0.9, N)}
        assert compare(table).proved is None
        result = compare(table, score_range=(0, 1))
        assert "spline" in result.winner
        assert table["mae_spline"].mean() < result.proved.value < 0.3

    def test_zero_one_losses_keep_their_proof(self, rng):
        result = compare(long_form({"id": ids(), **rivals(rng)}, score="loss"))
        assert (result.winner, result.score, result.proved.side) == ("wren", 0.5, "upper")

    def test_a_higher_loss_fails_the_gate(self, rng, save, run):
        wide = {"id": ids(), "live": rng.uniform(0, 1, N), "next": rng.uniform(1, 2, N)}
        path = save(long_form(wide, score="log_loss"))
        assert run("compare", path, "--baseline", "live", "--require-gain", 0).exit_code == 1


class TestSeries:
    @pytest.mark.parametrize("start", [1, 25_000])
    def test_the_advice_turns_levels_into_returns(self, start, rng):
        returns = rng.normal([0, 0.003], 0.01, (500, 2))
        days = pd.bdate_range("2021-03-01", periods=500)
        levels = pd.DataFrame(start * np.cumprod(1 + returns, axis=0), days, ["carry", "breakout"])
        options = {"metric": "sharpe", "periods_per_year": 252}
        assert {"prices": True} in advice(compare, levels, **options)
        result, best = compare(levels, prices=True, **options), returns[1:, 1]
        assert (result.winner, result.n) == ("breakout", 499)
        assert result.score == pytest.approx(np.sqrt(252) * best.mean() / best.std(ddof=1), rel=0.01)

    def test_returns_get_no_question(self, rng):
        days = pd.bdate_range("2021-03-01", periods=500)
        returns = pd.DataFrame(rng.normal([0, 0.003], 0.01, (500, 2)), days, ["carry", "breakout"])
        assert compare(returns, metric="sharpe").winner == "breakout"

    def test_dated_rows_are_proved_only_if_declared_independent(self, rng, save):
        table = read_scores(save({"Stichtag": pd.date_range("2022-01-01", periods=N), **rivals(rng)}))
        assert compare(table).proved is None
        assert_osprey_wins(compare(table, time_series=False))

    def test_a_bad_month_is_no_proved_slice(self, rng, save, run):
        wrong = ((np.arange(N) // 30 == 3) | (rng.random(N) < 0.05)).astype(int)
        days = pd.date_range("2022-01-01", periods=N)
        path = save({"logged_on": days, "humidity": np.sin(np.arange(N) / 70), "wrong": wrong})
        gate = ("audit", path, "--loss", "wrong", "--fail-if-worse")
        assert run(*gate).exit_code == 0
        assert run(*gate, "--no-time-series").exit_code == 1


class TestRelatedRows:
    @pytest.mark.parametrize("name", ["participant_id", "speaker", "PatientID", "user_id"])
    def test_individuals_count_once(self, name, rng):
        who, scores = by_individual(rng)
        result = compare({"id": ids(), name: who, **scores})
        assert (result.winner, result.n_units) == ("osprey", 12)
        assert result.proved.value < 0.55

    def test_an_unknown_column_by_which_scores_cluster_is_asked_about(self, rng):
        who, scores = by_individual(rng, 60, 4)
        table = {"id": ids(), "hive": who, **scores}
        assert {"groups": "hive"} in advice(compare, table)
        grouped, independent = compare(table, groups="hive"), compare(table, groups=False)
        assert (grouped.n_units, independent.n_units) == (60, N)
        assert grouped.proved.value < independent.proved.value

    def test_a_few_categories_are_part_of_the_population(self, rng):
        topic = np.repeat(["algebra", "botany", "civics", "drama", "ethics", "french"], 40)
        ease = np.repeat(np.linspace(0.2, 0.8, 6), 40)
        scores = {"heron": rng.random(N) < ease, "osprey": rng.random(N) < ease + 0.2}
        result = compare({"id": ids(), "topic": topic, **scores})
        assert (result.n_units, result.new_groups.column, result.new_groups.n) == (N, "topic", 6)
        assert result.new_groups.proved.value < result.proved.value

    def test_ids_that_start_again_in_each_benchmark_are_different_examples(self, rng):
        table = {"benchmark": np.repeat(["arc", "boolq", "copa"], 80), "idx": np.tile(range(80), 3)}
        table |= rivals(rng)
        assert_osprey_wins(compare(table, **advice(compare, table)[0]))
        assert_osprey_wins(compare(table, category="benchmark"))

    def test_a_search_cannot_score_by_recognising_individuals(self, rng):
        who = np.arange(40).repeat(6)
        X = pd.DataFrame(rng.normal(size=(40, 3))[who], columns=["pulse", "height", "weight"])
        search = GridSearchCV(KNeighborsClassifier(), {"n_neighbors": [1, 3]})
        order = rng.permutation(N)
        X, y = X.assign(participant_id=who).iloc[order], hits(rng, 0.5, 40)[who][order]
        result = compare_search(search, X, y, n_jobs=1, **advice(compare_search, search, X, y)[1])
        assert result.score < 0.75

    def test_one_individual_is_no_proved_slice(self, rng):
        who = np.arange(12).repeat(20)
        X = pd.DataFrame({"speaker_id": who, "pitch": rng.normal(size=12)[who]})
        wrong = (who == 4).astype(int)
        assert not audit(X, wrong).worse
        assert audit(X[["pitch"]], wrong, groups=False).worse

    def test_a_counter_in_a_sorted_file_is_no_feature(self, rng, save, run):
        path = save({"lfd_nr": range(1, N + 1), "width": rng.random(N), "sick": np.arange(N) >= N // 2})
        result = json.loads(run("certify", path, "--target", "sick", "--json").stdout)
        assert result["proved"]["value"] > 0.45


class TestSplits:
    @pytest.mark.parametrize(
        ("name", "seen", "unseen"),
        [("partition", "training", "holdout"), ("Menge", "Train", "Test"), ("is_train", 1, 0)],
    )
    def test_the_advice_leaves_out_training_rows(self, name, seen, unseen, rng):
        held = pd.DataFrame({name: unseen, **rivals(rng)})
        fitted = pd.DataFrame({name: seen, **rivals(rng, 600)}).assign(wren=1)
        table = pd.concat([fitted, held], ignore_index=True)
        assert_osprey_wins(compare(table, **advice(compare, table)[0]))

    @pytest.mark.parametrize("form", ["Fold{}.Rep1", "cv_{}", "Resample0{}"])
    def test_folds_get_no_proof(self, form, rng):
        scores = {"heron": rng.uniform(0.6, 0.7, 8), "osprey": rng.uniform(0.8, 0.9, 8)}
        result = compare({"part": [form.format(k + 1) for k in range(8)], **scores})
        assert (result.winner, result.n, result.proved) == ("osprey", 8, None)

    @pytest.mark.parametrize(("folds", "factor"), [(10, 1.53), (50, 1.9)])
    def test_out_of_fold_scores_get_wider_bounds(self, folds, factor, rng):
        scores = {"heron": rng.random(50) < 0.6, "osprey": rng.random(50) < 0.9}
        plain, result = compare(scores), compare({"fold": np.arange(50) % folds, **scores})
        margins = [each.score - each.calibrated.value for each in (plain, result)]
        assert margins[1] == pytest.approx(factor * margins[0], rel=0.02)


class TestRowsThatAreCandidates:
    def test_a_grid_search_is_read_by_its_folds(self, rng, save):
        X = rng.normal(size=(80, 2))
        search = GridSearchCV(KNeighborsClassifier(), {"n_neighbors": [1, 7, 55]}, cv=4).fit(X, X[:, 0] > 0.3)
        result = compare(read_scores(save(search.cv_results_)))
        assert (result.n, result.n_tried, result.proved) == (4, 3, None)
        assert result.winner == f"n_neighbors={search.best_params_['n_neighbors']}"
        assert result.score == pytest.approx(search.best_score_)

    @pytest.mark.parametrize(
        ("counter", "score", "setting", "tool"),
        [
            ("number", "values_0", "params_dropout", "Optuna"),
            ("trial_id", "mean_accuracy", "time_total_s", "Ray Tune"),
            ("param_gamma", "mean_test_f1", "std_test_f1", "averages"),
        ],
    )
    def test_the_trials_of_a_tuner_are_refused(self, counter, score, setting, tool, rng):
        with pytest.raises(InputError, match=tool):
            compare({counter: range(30), score: rng.random(30), setting: rng.random(30)})

    def test_a_leaderboard_is_refused(self, rng):
        score = rng.uniform(0.5, 0.9, 9)
        with pytest.raises(InputError, match="is an average"):
            compare(
                {"Team": ids(9, "team"), "Accuracy": score, "CI low": score - 0.03, "CI high": score + 0.03}
            )

    def test_the_advice_transposes_a_row_for_each_model(self, rng, save):
        path = save(pd.DataFrame(rivals(rng), ids()).T.rename_axis("system").reset_index())
        with pytest.raises(InputError, match="transpose=True"):
            compare(read_scores(path))
        assert_osprey_wins(compare(read_scores(path, transpose=True)))

    def test_a_dict_for_each_candidate_is_joined_by_key(self, rng):
        series = {name: pd.Series(values, ids()) for name, values in rivals(rng).items()}
        shuffled = {name: values.sample(frac=1, random_state=rng) for name, values in series.items()}
        expected = compare(pd.DataFrame(series), baseline="heron").baseline.proved.value
        for table in (shuffled, {name: values.to_dict() for name, values in shuffled.items()}):
            result = compare(table, baseline="heron")
            assert_osprey_wins(result)
            assert result.baseline.proved.value == pytest.approx(expected)


class TestSummaryRows:
    @pytest.mark.parametrize("label", ["Yhteensä", "合計", None])
    @pytest.mark.parametrize("statistic", ["sum", "mean"])
    def test_a_last_row_is_known_by_its_numbers(self, label, statistic, rng, save):
        body = pd.DataFrame(rivals(rng, 40), ids(40), dtype=float)
        body.loc[label or ""] = body.agg(statistic)
        result = compare(read_scores(save(body.rename_axis("task").reset_index())))
        assert_osprey_wins(result, 40)
        assert any("summary row" in caveat for caveat in result.caveats)

    def test_a_first_row_too(self, rng):
        scores = {name: [values.sum(), *values] for name, values in rivals(rng, 40).items()}
        assert_osprey_wins(compare({"task": ["Razem", *ids(40)], **scores}), 40)

    def test_an_example_named_like_a_statistic_is_kept(self, rng):
        assert_osprey_wins(compare({"function": [*ids(39), "median"], **rivals(rng, 40)}), 40)


class TestOtherColumns:
    @pytest.mark.parametrize(
        ("name", "values"),
        [
            ("sample_weight", np.ones(N)),
            ("n_chars", np.arange(N) * 37 % 900 + 50),
            ("elapsed_s", np.arange(N) * 37 % 900 / 7),
            ("Zeile", np.arange(N) + 1),
        ],
    )
    def test_metadata_never_wins(self, name, values, rng):
        table = {"id": ids(), name: values, **rivals(rng)}
        try:
            result = compare(table)
        except Question as question:
            result = compare(
                table, **next(r.options for r in question.readings if "exclude" in (r.options or {}))
            )
        assert_osprey_wins(result)

    def test_points_beside_fractions_are_asked_about(self, rng):
        table = {"heron": rng.uniform(20, 60, N), "osprey": rng.uniform(0.7, 1, N), "wren": rng.random(N)}
        table["id"] = ids()
        assert {"exclude": "heron"} in advice(compare, table)
        assert compare(table, exclude="heron").winner == "osprey"

    @pytest.mark.parametrize("name", ["top_p=0.9", "seed-ensemble"])
    def test_a_doubtful_name_does_not_drop_the_winner(self, name, rng):
        table = pd.DataFrame(rivals(rng)).rename(columns={"osprey": name})
        assert compare(table).winner == name

    def test_the_advice_keeps_a_winner_named_like_a_flag(self, rng):
        table = pd.DataFrame(rivals(rng)).rename(columns={"osprey": "IS-Net"})
        assert {"include": "IS-Net"} in advice(compare, table)
        assert compare(table, include="IS-Net").winner == "IS-Net"

    def test_an_attribute_of_the_example_does_not_split_the_candidates(self, rng):
        table = long_form({"id": ids(), **rivals(rng)}).assign(locale=["pt", "sv", "ko"] * N)
        assert_osprey_wins(compare(table))

    def test_a_flag_for_failed_calls_is_not_the_score(self, rng):
        table = long_form({"id": ids(), **rivals(rng)}, score="exact_match").assign(
            error=hits(rng, 0.05, 3 * N)
        )
        assert_osprey_wins(compare(table, **advice(compare, table)[0]))

    def test_settings_beside_the_tables_are_skipped(self, rng, save, tmp_path):
        for name, values in rivals(rng).items():
            save({"id": ids(), "passed": values}, f"{name}/scores.csv")
            (tmp_path / name / "args.json").write_text(json.dumps({"lr": 0.9, "epochs": 3}))
        assert_osprey_wins(compare(read_scores(tmp_path)))


ORDINARY = {
    "bare": lambda rng, wide: wide.drop(columns="id"),
    "numbered": lambda rng, wide: wide.assign(id=range(1, N + 1)),
    "booleans": lambda rng, wide: wide.astype(dict.fromkeys(wide.columns[1:], bool)),
    "words": lambda rng, wide: wide.astype(str).replace({"0": "fail", "1": "pass"}),
    "sorted by score": lambda rng, wide: wide.sort_values(["osprey", "heron"]),
    "question text": lambda rng, wide: wide.assign(prompt=[f"What is {k}, doubled?" for k in range(N)]),
    "reference text": lambda rng, wide: wide.assign(answer=rng.choice(list("ABCD"), N)),
    "categories": lambda rng, wide: wide.assign(difficulty=rng.choice(["easy", "medium", "hard"], N)),
    "idle words": lambda rng, wide: wide.assign(shelf=rng.choice(["top", "middle", "bottom"], N)),
    "only test rows": lambda rng, wide: wide.assign(split="test"),
    "an empty column": lambda rng, wide: wide.assign(notes=None),
    "one row an individual": lambda rng, wide: wide.rename(columns={"id": "patient_id"}),
    "long": lambda rng, wide: long_form(wide),
    "long, shuffled": lambda rng, wide: long_form(wide).sample(frac=1, random_state=rng),
    "long, with costs": lambda rng, wide: long_form(wide).assign(
        latency_ms=rng.integers(80, 900, 3 * N), cost_usd=rng.random(3 * N) / 50
    ),
    "long, with repeats": lambda rng, wide: pd.concat([long_form(wide).assign(trial=k) for k in range(3)]),
}


@pytest.mark.parametrize("kind", ORDINARY)
def test_an_ordinary_table_gets_no_question(kind, rng, save):
    table = ORDINARY[kind](rng, pd.DataFrame({"id": ids(), **rivals(rng)}))
    assert_osprey_wins(compare(read_scores(save(table))))


@pytest.mark.parametrize("seed", range(5))
@pytest.mark.parametrize("kind", ["right or wrong", "partial credit", "ratings"])
def test_candidates_that_find_the_same_examples_hard_get_no_question(kind, seed):
    rng = np.random.default_rng(seed)
    skill = rng.normal(size=(N, 1)) + rng.normal([0, 0.3, 0.6, 1], 0.5, (N, 4))
    scores = {
        "right or wrong": (skill > 0).astype(int),
        "partial credit": 1 / (1 + np.exp(-skill)),
        "ratings": np.clip(np.round(skill + 3), 1, 5),
    }[kind]
    told = {"score_range": (1, 5)} if kind == "ratings" else {}
    result = compare(pd.DataFrame(scores, columns=["wren", "heron", "kite", "osprey"]), **told)
    assert (result.winner, result.n_tried, result.score) == ("osprey", 4, pytest.approx(scores[:, 3].mean()))


@pytest.mark.parametrize(("share", "lazy"), [(0.15, {}), (0.5, {"always": np.ones(600, int)})])
def test_weak_predictions_of_a_label_under_any_name_get_a_question(share, lazy):
    rng = np.random.default_rng(1)
    label = (rng.random(600) < share).astype(int)
    guesses = {
        f"m{k}": np.where(rng.random(600) < right, label, 1 - label)
        for k, right in enumerate((0.85, 0.8, 0.75))
    }
    assert any(each.get("y") == "fraud" for each in advice(compare, {"fraud": label, **guesses, **lazy}))


def test_a_training_curve_gets_no_proof():
    curves = {"epoch": range(1, 41), "small": np.linspace(0.5, 0.99, 40), "large": np.linspace(0.5, 0.8, 40)}
    assert compare(curves, **advice(compare, curves)[0]).proved is None


def test_undated_equity_curves_get_a_question():
    curves = 100 * np.cumprod(1 + np.random.default_rng(0).normal(0, 0.01, (300, 3)), axis=0)
    with pytest.raises(Question, match="price"):
        compare(curves)


def test_prices_keep_their_categories_as_returns():
    drift = np.repeat([0.02, -0.02, 0.01, -0.01], N // 4)[:, None]
    levels = 100 * np.cumprod(1 + drift + np.random.default_rng(0).normal(0, 0.001, (N, 2)), axis=0)
    table = {"region": np.repeat(list("nesw"), N // 4), "oak": levels[:, 0], "elm": levels[:, 1]}
    result = compare(table, prices=True, time_series=False, lower_is_better=False)
    assert (result.n, result.new_groups.n) == (N - 1, 4)
    returns = pd.DataFrame(levels[1:] / levels[:-1] - 1)
    grouped = compare(returns, groups=table["region"][1:], score_range="unbounded", lower_is_better=False)
    assert result.new_groups.calibrated.value == pytest.approx(grouped.calibrated.value, rel=1e-9)


def test_a_constant_under_any_name_does_not_win_over_a_weak_field(rng, save):
    path = save({"case": ids(), "paino": 1, "heron": hits(rng, 0.5), "osprey": hits(rng, 0.6)})
    assert {"exclude": "paino"} in advice(lambda: compare(read_scores(path)))
    assert compare(read_scores(path, exclude="paino")).winner == "osprey"


def test_a_perfect_candidate_in_a_strong_field_or_named_as_one_gets_no_question(rng):
    strong = {"kite": [1] * N, "heron": hits(rng, 0.5), "osprey": hits(rng, 0.9)}
    alike = {"new": [1] * N, "old": hits(rng, 0.5), "osprey": hits(rng, 0.6)}
    assert [compare(table).winner for table in (strong, alike)] == ["kite", "new"]


def test_two_unnamed_columns_that_cross_the_examples_are_asked_about(rng):
    parts = [long_form({"nr": ids(), **rivals(rng)}, "malli", "tulos").assign(kieli=k) for k in ("fi", "sv")]
    table = pd.concat(parts, ignore_index=True)
    assert any(each.get("candidate_column") == ["malli"] for each in advice(compare, table))
    result = compare(table, candidate_column="malli", exclude="kieli", lower_is_better=False)
    assert (result.winner, result.n, result.score) == ("osprey", N, pytest.approx(0.8))


def test_dated_trials_with_settings_of_several_scales_are_no_examples(rng):
    trials = {"nro": range(30), "arvo": rng.uniform(0.8, 0.9, 30), "alku": pd.date_range("2026", periods=30)}
    trials |= {"vauhti": rng.uniform(0.01, 0.3, 30), "puita": rng.integers(150, 900, 30)}
    with pytest.raises(Question, match="may be something else"):
        compare(pd.DataFrame(trials))


class TestWhatTheRowsSaySurvivesEveryRoute:
    @staticmethod
    def long_predictions(rng, **more):
        truth = hits(rng, 0.5)
        wide = {"id": ids(), "y": truth, **more, "heron": truth + 2 * rng.random(N), "wren": rng.random(N)}
        return pd.DataFrame(wide).melt(["id", "y", *more], var_name="model", value_name="prediction")

    def test_a_long_table_of_predictions_in_folds_gets_no_proof(self, rng):
        assert compare(self.long_predictions(rng), y="y", metric="auc").proved
        assert not compare(self.long_predictions(rng, fold=np.arange(N) % 5), y="y", metric="auc").proved

    def test_training_rows_in_a_long_table_of_predictions_are_asked_about(self, rng):
        table = self.long_predictions(rng, split=["train", "test"] * (N // 2))
        assert {"where": "split=test"} in advice(compare, table, y="y", metric="auc")
        assert compare(table, y="y", metric="auc", where="split=test").n == N // 2

    @pytest.mark.parametrize("options", [{"by": "fold"}, {"groups": "fold"}, {"where": "fold=0,1,2"}])
    def test_folds_that_an_option_names_get_no_proof(self, options, rng):
        assert not compare({"id": ids(), "fold": np.arange(N) % 5, **rivals(rng)}, **options).proved

    def test_one_fold_alone_keeps_its_proof(self, rng):
        assert compare({"id": ids(), "fold": np.arange(N) % 2, **rivals(rng)}, where="fold=1").proved

    @pytest.mark.parametrize("options", [{"groups": "fold"}, {"where": "fold=0,1,2"}])
    def test_an_audit_sees_such_folds_too(self, options, rng):
        table = {"fold": np.arange(N) % 24, "size": rng.random(N), "correct": hits(rng, 0.7)}
        assert "cross-validation" in str(audit(table, correct="correct", **options))

    @pytest.mark.parametrize("option", ["by", "groups"])
    def test_training_rows_that_an_option_names_are_asked_about(self, option, rng):
        table = {"id": ids(), "split": ["train", "test"] * (N // 2), **rivals(rng)}
        *_, everything = advice(compare, table, **{option: "split"})
        assert compare(table, **{option: "split"}, **everything).n == N

    def test_part_of_a_table_is_still_asked_about(self, rng, save):
        table = read_scores(save({"id": ids(), "split": ["train", "test"] * (N // 2), **rivals(rng)}))
        assert {"where": "split=test"} in advice(lambda: table.take(slice(100)))

    @pytest.mark.parametrize("name", ["time", "start_time"])
    def test_dates_named_as_a_time_count_in_a_long_table(self, name, rng):
        wide = pd.DataFrame({"id": ids(), name: pd.date_range("2024-01-01", periods=N), **rivals(rng)})
        table = wide.melt(["id", name], var_name="model", value_name="correct")
        assert not compare(table).proved
        assert compare(
            table.assign(**{name: pd.date_range("2024-01-01", periods=3 * N)})
        ).proved  # of each run

    @pytest.mark.parametrize("owner", ["heron", "wren"])
    def test_individuals_that_only_one_file_names_are_groups(self, owner, rng, save):
        patients, scores = by_individual(rng)
        files = [
            save(
                {"id": ids(), "correct": own} | ({"patient": patients} if name == owner else {}),
                f"{name}.csv",
            )
            for name, own in scores.items()
        ]
        assert read_scores(files).groups.tolist() == patients.tolist()


def test_percentages_in_a_leaderboard_follow_the_declared_range():
    board = {"model": ["heron", "wren"], "accuracy": ["85%", "80%"]}
    points, fractions = compare(board, n=500, score_range=(0, 100)), compare(board, n=500)
    assert (points.score, points.proved.value) == pytest.approx((85, 100 * fractions.proved.value))


def test_a_name_that_only_contains_that_of_a_fold_is_no_search(rng):
    assert (
        compare({"my_split0_test_run": hits(rng, 0.6), "osprey": hits(rng, 0.8)}, include="my*").winner
        == "osprey"
    )


def test_text_that_is_included_as_a_candidate_is_refused(rng):
    with pytest.raises(InputError, match="not a number"):
        compare({"heron": rng.random(N), "remark": ids()}, include="remark")


@pytest.mark.parametrize("library", [pd, pl])
def test_one_column_shows_the_decimal_mark_of_the_others(library):
    frame = library.DataFrame({"heron": ["1.234", "2.000"] * 5, "wren": ["1.234,5", "900,5"] * 5})
    assert compare(frame, candidates=["heron"], lower_is_better=False).score == 1617


@pytest.mark.parametrize("metric", ["auc", "brier"])
def test_labels_that_are_merged_as_negative_are_mentioned(metric, rng):
    table = {"y": rng.choice(["cat", "dog", "eel"], N), "heron": rng.random(N), "wren": rng.random(N)}
    assert "counts as negative" in " ".join(compare(table, y="y", metric=metric, positive="cat").caveats)


def verdicts_beside(rng, verdict, other, values):
    table = long_form({"case": ids(), "prod": hits(rng, 0.85), "cheap": hits(rng, 0.6)}, score=verdict)
    return table.assign(**{verdict: np.where(table[verdict], "PASS", "FAIL"), other: values})


@pytest.mark.parametrize("verdict", ["status", "outcome", "label"])
@pytest.mark.parametrize("other", ["cost_usd", "latency_ms", "confidence"])
def test_passes_and_fails_are_the_score_beside_a_cost(verdict, other, rng):
    found = compare(verdicts_beside(rng, verdict, other, rng.random(2 * N) + np.repeat([1, 0], N)))
    assert (found.winner, found.score) == ("prod", 0.85)


def test_passes_and_fails_beside_an_unknown_number_get_a_question(rng):
    with pytest.raises(Question, match="status or hops"):
        compare(verdicts_beside(rng, "status", "hops", rng.integers(4, size=2 * N)))


def test_passes_and_fails_in_a_file_for_each_model_are_not_passed_over(rng, save):
    table = verdicts_beside(rng, "status", "cost_usd", rng.random(2 * N))
    files = [save(own.drop(columns="model"), f"{name}.csv") for name, own in table.groupby("model")]
    assert compare(read_scores(files)).winner == "prod"


@pytest.mark.parametrize(
    ("columns", "options", "cause"),
    [
        ({"mean_test_score": [0.7, 0.6]}, {}, "cross-validation"),
        ({"CV accuracy": [0.7, 0.6]}, {}, "cross-validation"),
        ({"Sensitivity": [0.9, 0.8]}, {}, "some of the examples"),
        ({"AUC (95% CI)": ["0.81 (0.74-0.88)", "0.78 (0.70-0.86)"]}, {}, "no mean"),
        ({"a": [30, 50.0], "b": [61, 72.5], "Overall": [45.5, 61.2]}, {"score_column": "Overall"}, "2 times"),
        ({"number": [0, 1], "value": [0.7, 0.6], "params_c": [3, 2]}, {"score_column": "value"}, "Optuna"),
    ],
)
def test_averages_that_are_less_sure_than_n_says_are_refused(columns, options, cause):
    with pytest.raises(InputError, match=cause):
        compare({"model": ["heron", "wren"], **columns}, n=200, **options)


def test_a_rate_among_the_positives_is_bounded_by_their_number():
    board = {"test": ["heron", "wren"], "sensitivity (95% CI)": ["0.90 (0.68-0.99)", "0.80 (0.56-0.94)"]}
    found = compare(board | {"events": [20, 20]}, n="events")
    assert found.proved.value == compare({"accuracy": [0.9, 0.8]}, n=20).proved.value


def test_gaps_on_the_hard_rows_are_not_kept(rng):
    ease = rng.random(600)
    scores = (rng.random((600, 4)) < ease[:, None]).astype(float)
    scattered, crashed = scores.copy(), scores.copy()
    scattered[rng.random(600) < 0.2, 3] = crashed[ease < 0.2, 3] = np.nan
    assert compare(scattered, missing="keep").proved.value < 0.5
    with pytest.raises(InputError, match=r"score lower on the \d+ rows that 3 lacks"):
        compare(crashed, missing="keep")
    scattered[::2, 3] = np.nan
    with pytest.raises(InputError, match="too many for --missing keep"):
        compare(scattered, missing="keep")


def test_serial_numbers_that_recur_are_no_predictions(rng):
    serials, labels = rng.choice(900_000, 60, replace=False) + 100_000, hits(rng, 0.4, 60)
    table = {"NHI": serials, "ill": labels, "heron": rng.normal(size=60), "wren": rng.normal(size=60)}
    table = pd.DataFrame(table).loc[np.tile(np.arange(60), 4)].reset_index(drop=True)
    assert {"groups": "NHI"} in advice(compare, table, y="ill", metric="auc", candidates=["heron", "wren"])
    assert {"candidates": ["heron", "wren"], "groups": "NHI"} in advice(compare, table, y="ill", metric="auc")


@pytest.mark.parametrize("code", [999, -999, 9999])
def test_a_code_for_a_missing_value_is_no_score(code, rng):
    table = {
        "id": ids(),
        "heron": 10 * rng.random(N),
        "wren": np.where(hits(rng, 0.05), code, 10 * rng.random(N)),
    }
    with pytest.raises(InputError, match=f"{code} stands apart"):
        compare(table, candidates="heron,wren")
    assert compare(table, score_range=(-999, 9999), lower_is_better=False).winner == (
        "wren" if code > 0 else "heron"
    )


def test_wins_ties_and_losses_are_scores():
    assert compare({"heron": ["win", "tie"] * 20, "wren": ["Loss", "Win"] * 20}).score == 0.75


@pytest.mark.parametrize("options", [{}, {"id_column": ["patient", "visit"]}])
@pytest.mark.parametrize("is_long", [False, True])
def test_a_patient_who_is_part_of_the_id_is_a_group(options, is_long, rng):
    scores = {name: np.repeat(own, 8) for name, own in rivals(rng, 30).items()}
    table = pd.DataFrame(
        {"patient": np.repeat(np.arange(30), 8), "visit": np.tile(np.arange(8), 30)} | scores
    )
    expected = compare(scores, groups=table["patient"].to_numpy()).proved.value
    table = table.melt(["patient", "visit"], var_name="model", value_name="correct") if is_long else table
    assert compare(table, **options).proved.value == pytest.approx(expected)


def test_patients_who_are_numbered_afresh_at_each_site_are_not_grouped_across_sites(rng, save):
    table = {"site": np.repeat(["east", "west"], N // 2), "patient": np.tile(np.arange(N // 2), 2)}
    assert read_scores(save(table | rivals(rng)), id_column=["site", "patient"]).groups is None


def test_an_outage_of_the_baseline_is_no_gain(rng):
    table = long_form({"case": ids(), "old": hits(rng, 0.9), "new": hits(rng, 0.8)})
    table["status"] = np.where((table.index >= N // 2) & (table.index < N), "error", "ok")
    table.loc[table["status"] == "error", "correct"] = 0
    with pytest.raises(Question, match="50% of one candidate's rows as errors"):
        compare(table, baseline="old")
    assert compare(table, exclude="status").winner == "new"


def test_the_only_negative_value_of_a_marker_is_a_code(rng):
    table = {"ill": hits(rng, 0.4), "wbc": rng.gamma(4, 2, N), "crp": rng.gamma(2, 40, N)}
    table["crp"][:40] = -9
    with pytest.raises(InputError, match="-9 stands apart"):
        compare(table, y="ill", metric="auc", candidates=["wbc", "crp"])
    assert (
        compare({"heron": rng.integers(-1, 2, N), "wren": rng.integers(0, 2, N)}, score_range=(-1, 1)).winner
        == "wren"
    )


def test_a_mean_of_benchmarks_is_bounded_once_its_n_is_vouched_for():
    board = {"model": ["heron", "wren"], "a": [30, 50.0], "b": [61, 72.5], "Overall": [45.5, 61.2]}
    found = compare(board, n=1000, score_column="Overall", exclude="a,b", lower_is_better=False)
    assert (found.winner, found.proved.method) == ("wren", "Bentkus's bound at δ/N")


def test_an_abstention_among_many_classes_is_a_wrong_label():
    truth = np.arange(N) % 20
    table = {"y": truth, "heron": np.where(np.arange(N) < 24, -1, truth), "wren": truth // 2}
    assert compare(table, y="y").score == 0.9


def alike_in_eights(rng):
    return {name: np.repeat(own, 8) for name, own in rivals(rng, 40).items()}


def test_a_patient_in_the_ids_of_several_files_is_a_group(rng, save):
    visits = {"patient": np.repeat(np.arange(40), 8), "visit": np.tile(np.arange(8), 40)}
    files = [save(visits | {"correct": own}, f"{name}.csv") for name, own in alike_in_eights(rng).items()]
    assert len(set(read_scores(files, id_column=list(visits)).groups)) == 40


def test_an_id_of_several_numbers_gets_a_question_about_its_groups(rng):
    parts = {"pmid": np.repeat(rng.choice(10**7, 40), 8), "sent": np.tile(np.arange(8), 40)}
    table = parts | alike_in_eights(rng)
    with pytest.raises(Question, match="Which rows belong together") as asked:
        compare(table, id_column=list(parts))
    units = [compare(table, id_column=list(parts), **each.options).n_units for each in asked.value.readings]
    assert units == [40, 8, 320]


GAMES = [f"{first}{second}" for first in "abcdefgh" for second in "aeiou"]


@pytest.mark.parametrize("other", [np.arange(8), list("stuvwxyz")], ids=["numbers", "words"])
def test_an_id_with_a_part_in_words_gets_the_same_question(rng, other):
    parts = {"game": np.repeat(GAMES, 8), "sitting": np.tile(other, 40)}
    table = parts | alike_in_eights(rng)
    with pytest.raises(Question, match="Which rows belong together") as asked:
        compare(table, id_column=list(parts))
    assert compare(table, id_column=list(parts), **asked.value.readings[0].options).n_units == 40


def test_words_that_recur_in_each_category_do_not_start_anew(rng):
    parts = {"word": np.repeat(GAMES, 8), "language": np.tile(list("stuvwxyz"), 40)}
    with pytest.raises(Question, match="Which rows belong together"):
        compare(parts | alike_in_eights(rng), id_column=list(parts))


def test_a_category_in_the_id_limits_the_claim(rng):
    parts = {"task": np.repeat(GAMES, 8), "run": np.tile(np.arange(8), 40)}
    result = compare(parts | alike_in_eights(rng), id_column=list(parts))
    assert "new rows from these 40 values of 'task'" in " ".join(str(result).split())


def test_an_id_of_factors_with_few_words_limits_the_claim(rng):
    parts = {"accent": np.repeat(GAMES[:10], 8), "sitting": np.tile(list("stuvwxyz"), 10)}
    table = parts | {name: scores[:80] for name, scores in alike_in_eights(rng).items()}
    assert "new rows from these 10 values of 'accent'" in " ".join(
        str(compare(table, id_column=list(parts))).split()
    )


def test_a_row_for_each_seed_says_nothing_of_new_data(rng):
    result = compare({"seed": np.arange(8), "heron": rng.random(8), "wren": rng.random(8)}, id_column="seed")
    assert "bounds are about new runs" in " ".join(str(result).split())


def dealt_to_two(**columns):
    return {"model": np.repeat(["heron", "wren"], N)} | {
        name: np.tile(own, 2) for name, own in columns.items()
    }


def test_a_column_that_every_candidate_has_alike_is_not_offered_as_the_score(rng):
    table = dealt_to_two(id=np.repeat(ids(N // 3), 3), turn=np.tile([1, 2, 3], N // 3))
    with pytest.raises(Question) as asked:
        compare(table | {"stars": rng.integers(1, 6, 2 * N)})
    assert {each.options.get("score_column") for each in asked.value.readings if each.options} == {"stars"}


@pytest.mark.parametrize(
    "narrowed", [{"where": "model=wren"}, {"candidates": ["wren"]}, {"exclude": "heron"}]
)
def test_rivals_that_are_left_out_of_a_long_table_are_counted_in_the_answer(rng, narrowed):
    table = dealt_to_two(id=ids(), topic=np.tile(["law", "art"], N // 2)) | {"correct": hits(rng, 0.7, 2 * N)}
    assert "The table holds 2 candidates" in str(compare(table, **narrowed))
    assert "The table holds" not in str(compare(table, where="topic=law"))


def test_an_id_of_three_columns_is_offered(rng):
    parts = dict(zip(("crop", "field", "lag"), np.indices((5, 6, 8)).reshape(3, N), strict=True))
    with pytest.raises(Question) as asked:
        compare(dealt_to_two(**parts) | {"correct": hits(rng, 0.7, 2 * N)})
    assert asked.value.readings[0].options["id_column"] == list(parts)


def test_a_third_outcome_among_passes_and_failures_is_asked_about(rng):
    status = rng.permutation(np.repeat(["resolved", "unresolved", "empty_patch"], [N, N - 20, 20]))
    table = dealt_to_two(instance_id=ids()) | {"status": status}
    table["model_name_or_path"] = table.pop("model")
    with pytest.raises(Question, match="'empty_patch', which is neither") as asked:
        compare(table)
    result = compare(table, **asked.value.readings[0].options)
    assert sum(each.score for each in result.candidates) == pytest.approx(1)


def test_kfold_is_a_fold_only_if_it_holds_whole_numbers(rng):
    table = {"id": ids(), "heron": rng.random(N), "wren": rng.random(N)}
    assert compare(table | {"kfold": np.arange(N) % 5}).proved is None
    with pytest.raises(Question):
        compare(table | {"kfold": rng.random(N)})


def test_ids_that_start_anew_in_each_group_get_a_question(rng):
    table = {"video": np.repeat(ids(40, "clip"), 8), "frame": np.tile(np.arange(8), 40)} | alike_in_eights(
        rng
    )
    with pytest.raises(Question, match="second group") as asked:
        compare(table, id_column="frame", groups="video")
    (reading,) = asked.value.readings
    assert compare(table, groups="video", **reading.options).n_units == 40


@pytest.mark.parametrize("name", ["id", "question_id", "patient_id", "clinic", "fold", "topic"])
@pytest.mark.parametrize("is_long", [False, True])
def test_leaving_rows_out_with_where_is_the_same_as_deleting_them(name, is_long, rng):
    table = pd.DataFrame({name: np.repeat(ids(40), 8)} | alike_in_eights(rng))
    if is_long:
        table = table.melt(name, var_name="model", value_name="correct")

    def outcome(table, **options):
        try:
            result = compare(table, **options)
        except Question as question:
            return [blank.text for blank in question.blanks]
        return result.n_units, result.proved

    rest = table[table[name] != "case-003"].reset_index(drop=True)
    assert outcome(table, where=f"{name}!=case-003") == outcome(rest)


@pytest.mark.parametrize(
    ("name", "values"),
    [
        ("id", np.arange(320) // 8),
        ("question", np.repeat(ids(40, "What is the answer to riddle "), 8)),
        ("path", [f"p{100 + k // 8}_{k % 8:03}.wav" for k in range(320)]),
    ],
)
def test_excluding_a_column_does_not_make_its_copies_independent(name, values, rng):
    table = {name: values} | alike_in_eights(rng)
    assert compare(table, exclude=name).n_units == 40
    assert compare(table, exclude=name, groups=False).n_units == 320


def test_only_a_list_of_its_values_settles_a_column_of_splits(rng):
    table = {"split": np.repeat(["train", "val", "test"], N // 3), "wren": hits(rng, 0.8)}
    for told in ({"exclude": "split"}, {"where": "split!=val"}):
        with pytest.raises(Question, match="training rows"):
            compare(table, candidates=["wren"], **told)
    assert compare(table, candidates=["wren"], where="split=val,test").n == 160
    with pytest.raises(Question, match="training rows"):
        audit(table | {"size": rng.random(N)}, "wren", where="split!=val")


def test_a_board_of_tasks_asks_about_what_describes_its_models(rng):
    tasks = {name: rng.uniform(40, 80, 4).round(1) for name in ("ARC", "MMLU", "GSM8K", "code generation")}
    board = {
        "model": list("abcd"),
        "#Params (B)": [7, 13, 7.2, 40],
        "Average": [50.1, 55.7, 60.9, 58],
    } | tasks
    told = {"transpose": True, "lower_is_better": False}
    for where in ((), "id!=Average"):
        with pytest.raises(Question, match="#Params"):
            compare(board, where=where, **told)
    result = compare(board, where="id!=Average,#Params (B)", **told)
    assert any("mean over" in each and "'code generation'" in each for each in result.caveats)


@pytest.mark.parametrize("ending", [lambda k: f"aug{k}.png", lambda k: "abcdefgh"[k] * 3])
def test_individuals_within_ids_are_found_by_every_call(ending, rng):
    names = [f"val/{stem:07x}0_{ending(k)}" for stem in rng.choice(16**7, 40) for k in range(8)]
    scores = alike_in_eights(rng)
    assert compare({"path": names} | scores).proved == compare(scores, groups=np.arange(320) // 8).proved
    losses = pd.DataFrame({"path": names, "size": rng.random(320), "loss": scores["wren"]})
    assert audit(losses, "loss").n == 40


def test_a_small_count_beside_fractions_is_doubted(rng):
    with pytest.raises(Question, match="'stage' may be something else"):
        compare({"stage": rng.permutation(N) % 3, "heron": rng.random(N), "wren": rng.random(N)})


@pytest.mark.parametrize("truth", ["gold", "dx"])
def test_classes_in_words_beside_a_lone_number_get_a_question(truth, rng):
    labels = rng.choice(["oak", "elm", "ash"], N)
    guesses = {name: np.where(right, labels, "yew") for name, right in rivals(rng).items()}
    table = {"stars": hits(rng, 0.9), truth: labels, **guesses}
    table["fastText"] = table.pop("wren")
    assert advice(compare, table)[0] == {"y": truth}
    assert_osprey_wins(compare(table, y=truth, exclude="stars"))


def test_columns_that_share_the_name_of_a_measure_are_offered_together(rng):
    table = {
        "id": ids(),
        "rows": rng.integers(900, size=N),
        "slow_ms": rng.uniform(5, 9, N),
        "fast_ms": rng.random(N),
    }
    assert advice(compare, table)[0] == {"candidates": ["slow_ms", "fast_ms"]}
    assert compare(table, candidates=["slow_ms", "fast_ms"]).winner == "fast_ms"


def test_serial_numbers_are_asked_about_beside_a_score_that_was_told(rng):
    table = {"id": ids(), "mrn": rng.choice(rng.choice(10**6, 30), N), "years": rng.integers(20, 80, N)}
    assert [
        each
        for each in advice(compare, table | rivals(rng), candidates="heron,osprey,wren")
        if "groups" in each
    ] == [{"groups": "mrn"}]


@pytest.mark.parametrize("target", ["key", "survived"])
@pytest.mark.parametrize("classes", [(0, 1), ("no", "yes")])
def test_the_labels_may_be_in_a_file_of_their_own(target, classes, rng, save):
    truth = hits(rng, 0.4)
    files = [save({"id": ids(), "survived": np.take(classes, truth)}, "key.csv")]
    for name, right in rivals(rng).items():
        own = {
            "id": ids(),
            "survived" if target == "key" else "guess": np.take(classes, np.where(right, truth, 1 - truth)),
        }
        files.append(save(pd.DataFrame(own).sample(frac=1, random_state=rng), f"{name}.csv"))
    assert_osprey_wins(compare(read_scores(files, y=target)))


def test_a_candidate_spelled_in_two_ways_is_named_as_the_cause(rng):
    table = long_form({"id": ids(), **rivals(rng)})
    table.loc[3, "model"] = "Heron"
    with pytest.raises(Question, match="'heron' and 'Heron' look like one name"):
        compare(table)


def test_signed_errors_are_not_minimised(rng):
    table = {"id": ids(), "cold_error": rng.normal(-3, 1, N), "good_error": rng.normal(0, 1, N)}
    assert advice(compare, table) == [{}, {"lower_is_better": True}, {"lower_is_better": False}]


def test_a_constant_is_not_the_score_for_want_of_another(rng):
    table = long_form({"id": ids(), "cheap": rng.random(N), "dear": 1 + rng.random(N)}, score="cost_usd")
    assert advice(compare, table.assign(http=200))[0] == {"score_column": "cost_usd"}


def test_scores_beside_labels_under_any_name_are_offered_as_predictions(rng):
    table = {
        "id": ids(),
        "amount": 90 * rng.random(N),
        "is_fraud": hits(rng, 0.3),
        "knn_score": rng.random(N),
        "tree_score": rng.random(N),
    }
    assert {"y": "is_fraud", "candidates": ["knn_score", "tree_score"], "metric": "auc"} in [
        {name: each[name] for name in ("y", "candidates", "metric") if name in each}
        for each in advice(compare, table)
    ]


def test_the_owner_of_averages_that_cannot_be_bounded_is_told_so():
    with pytest.raises(Question, match="'f1' is no mean"):
        compare({"tagger": ["heron", "wren", "kite"], "f1": [0.82, 0.87, 0.79]})


def test_a_file_of_labels_is_offered_and_may_be_named_by_its_path(rng, save, tmp_path):
    truth = hits(rng, 0.4)
    columns = {"key": truth} | {
        name: np.where(right, truth, 1 - truth) for name, right in rivals(rng).items()
    }
    key, *files = (save({"id": ids(), "survived": own}, f"{name}.csv") for name, own in columns.items())
    assert {"y": "key"} in advice(compare, read_scores(key, *files))
    assert_osprey_wins(compare(read_scores(files, y=str(key))))
    for name, own in columns.items():
        np.save(tmp_path / f"{name}.npy", own)
    assert_osprey_wins(compare(read_scores(sorted(tmp_path.glob("*.npy")), y="key")))


def test_averages_that_are_told_to_be_accuracies_count_passes():
    board = {"heron": 0.8, "wren": 0.7}
    assert compare(board, n=500, metric="accuracy").proved > compare(board, n=500).proved


def test_a_column_of_weights_is_asked_about_and_can_be_applied(rng):
    table = {"id": ids(), "weight": rng.integers(2, 9, N), **rivals(rng)}
    assert advice(compare, table) == [{"sample_weight": "weight"}, {"exclude": "weight"}]
    expected = np.average(table["osprey"], weights=table["weight"])
    assert compare(table, sample_weight="weight").score == pytest.approx(expected)


def test_the_arms_of_a_trial_are_not_pooled_unasked(rng):
    table = {
        "subject_id": ids(),
        "arm": rng.permutation(["low", "high", "placebo"] * 80),
        "cured": hits(rng, 0.4),
    }
    table["site"] = rng.choice(["north", "south"], N)
    with pytest.raises(Question, match="A/B test") as asked:
        compare(table)
    assert "id_column='site'" not in str(asked.value)
    assert compare(table, category="arm").score == pytest.approx(0.4)


@pytest.mark.parametrize("who", ["subject", "patient"])
def test_the_sessions_of_one_person_belong_together(who, rng):
    rows = [(f"sub-{k:02}", visit, model) for k in range(14) for visit in (1, 2, 3) for model in "ab"]
    table = pd.DataFrame(rows, columns=[who, "session", "model"]).assign(accuracy=rng.uniform(0.5, 0.9, 84))
    result = compare(table, id_column=[who, "session"])
    if result.proved is None:
        assert "category='session'" in result.why_no_proof
        result = compare(table, id_column=[who, "session"], category="session")
    assert (result.n_units, result.proved.status) == (14, "proved")


def test_ids_that_start_anew_may_be_those_of_documents(rng):
    articles = np.repeat(["Alps", "Bach", "Cork", "Dune", "Elm", "Fern"], 40)
    table = {"article": articles, "id": np.tile(np.arange(40), 6)} | rivals(rng)
    whole = {"id_column": ["article", "id"], "groups": "article"}
    assert whole in advice(compare, table)
    assert compare(table, **whole).n_units == 6


def test_the_epochs_of_a_run_are_not_averaged_unasked():
    table = {"epoch": range(1, 31), "val_acc": np.linspace(0.5, 0.9, 30).round(3)}
    with pytest.raises(Question, match=r"steps of a run[\s\S]*n=____"):
        compare(table, score_column="val_acc")
    assert compare(table, n=2000).score == 0.9
    assert compare(table, id_column="epoch").score == pytest.approx(0.7)


def test_a_mean_over_seeds_is_no_count_of_passes():
    table = {"method": ["old", "new"], "accuracy": ["76.1 ± 0.5", "78.5 ± 0.4"]}
    result = compare(table, n=10_000)
    assert "Bentkus" in result.proved.method
    assert "not about training again" in " ".join(str(result).split())
    assert compare(table | {"accuracy": [76.1, 78.5]}, n=10_000).proved > result.proved


def test_a_crashed_run_does_not_hide_its_column_from_the_question():
    table = {"name": ["a", "b", "c"], "accuracy": [0.9, None, 0.8], "win_rate": [0.2, 0.3, 0.4]}
    assert {"score_column": "accuracy", "missing": "drop"} in advice(compare, table, n=500)


def test_dropping_gaps_is_offered_with_its_cost(rng):
    table = pd.DataFrame({"id": ids()} | rivals(rng)).astype({"heron": float, "wren": float})
    table.loc[:49, "heron"] = table.loc[40:59, "wren"] = np.nan
    with pytest.raises(Question, match=r"have any:\s+60 of 240"):
        compare(table)


def test_one_refused_choice_does_not_sink_the_whole_question(rng):
    sweep = pd.DataFrame(
        [(days, z) for days in (10, 20, 40, 60) for z in (1.5, 2.5, 3.5)], columns=["days", "z"]
    )
    with pytest.raises(Question, match=r"Give\s+the\s+candidates'\s+returns"):
        compare(sweep.assign(sharpe=rng.normal(0.4, 0.5, 12)), score_column="sharpe")


def test_nested_fields_keep_their_meaning(rng):
    table = long_form({"id": ids()} | rivals(rng), "agent.name", "result.resolved")
    assert_osprey_wins(compare(table))
