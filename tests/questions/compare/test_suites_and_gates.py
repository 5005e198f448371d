"""Challengers, suites, ranks, leaderboards, pass@k and judges."""

import json
import pickle
from itertools import combinations, permutations

import numpy as np
import pandas as pd
import pytest
from scipy import stats

from rademacher import InputError, Question, bounds, compare, read_scores


def coins(n, rates, seed=0):
    return (np.random.default_rng(seed).random((n, len(rates))) < rates).astype(int)


@pytest.fixture
def save(tmp_path):
    def write(table):
        pd.DataFrame(table).to_csv(path := tmp_path / "table.csv", index=False)
        return path

    return write


def paired(wins, losses, n):
    new, old = np.repeat([[1, 0], [0, 1], [1, 1]], [wins, losses, n - wins - losses], axis=0).T
    return {"id": [f"q{k}" for k in range(n)], "old": old, "new": new}


class TestChallenger:
    def test_it_pays_for_no_picking_and_shows_what_flipped(self):
        table = paired(30, 17, 500) | {"other": coins(500, [0.99])[:, 0]}
        own = compare(table, baseline="old", challenger="new").challenger
        assert (own.name, own.gain, own.n_wins, own.losses[0]) == ("new", pytest.approx(0.026), 30, "q30")
        assert own.proved.value == pytest.approx(0.001534, abs=2e-6)
        assert own.proved_high.value == pytest.approx(
            -bounds.gaffke_lower(table["old"] - table["new"], worst=-1)
        )
        assert own.score_proved.value == pytest.approx(stats.beta.ppf(0.05, 483, 18))
        assert compare(table, baseline="old", challenger="new", n_tried=10).challenger.proved < 0

    def test_a_loss_is_a_gain_when_lower(self):
        table = paired(30, 17, 500)
        own = compare(table, baseline="old", lower_is_better=True).challenger
        assert (own.gain, own.n_wins, own.score_proved.side) == (pytest.approx(-0.026), 17, "upper")
        assert own.proved_high < 0

    def test_the_rows_that_it_asks_for_would_settle_it(self):
        more = compare(paired(12, 8, 400), baseline="old").challenger.more_rows
        times = round((400 + more) / 400 + 0.5)
        assert compare(paired(12 * times, 8 * times, 400 * times), baseline="old").challenger.proved > 0
        assert compare(paired(6 * times, 4 * times, 200 * times), baseline="old").challenger.proved < 0

    @pytest.mark.parametrize(
        ("wins", "losses", "gate", "code"),
        [
            (0, 1400, ["--require-score", 0.75], 1),
            (20, 20, ["--require-gain", -0.01], 0),
            (10, 30, ["--require-gain", -0.01], 1),
            (20, 26, ["--fail-if-worse"], 0),
            (10, 30, ["--fail-if-worse"], 1),
        ],
    )
    def test_gates_judge_it(self, wins, losses, gate, code, save, run):
        outcome = run("compare", save(paired(wins, losses, 2000)), "--baseline", "old", *gate)
        assert outcome.exit_code == code
        assert "the challenger new" in outcome.stderr

    @pytest.mark.parametrize(
        "gate", [["--require-score", 0.5], ["--require-gain", -0.1], ["--fail-if-worse"]]
    )
    def test_a_gate_does_not_judge_the_baseline(self, gate, save, run):
        path = save(dict(zip(("old", "a", "b"), coins(300, [0.9, 0.3, 0.3]).T, strict=True)))
        outcome = run("compare", path, "--baseline", "old", *gate)
        assert (outcome.exit_code, "--challenger" in outcome.stderr) == (2, True)

    @pytest.mark.parametrize("policy", ["drop", "keep"])
    @pytest.mark.parametrize("is_long", [False, True])
    def test_no_gate_passes_on_rows_that_one_side_lacks(self, policy, is_long, save, run):
        table = pd.DataFrame(paired(100, 100, 1000))
        table["new"] = table.new.where(table.new == 1)
        path = save(table.melt("id", var_name="model", value_name="score") if is_long else table)
        options = ["compare", path, "--baseline", "old", "--require-gain", 0, "--missing"]
        outcome = run(*options, policy)
        assert (outcome.exit_code, "--missing worst" in outcome.stderr) == (1, True)
        assert "at least -0.0" in run(*options, "worst").stderr

    def test_markdown_has_the_gate_and_no_live_markup(self, save, run):
        table = paired(30, 5, 300)
        table["@all <b>|*x*"] = table.pop("new")
        options = "--baseline", "old", "--require-gain", 0, "--markdown", "--details"
        text = run("compare", save(table), *options).stdout
        assert "**Gate passed" in text
        assert "| Rank | Candidate |" in text
        assert "@all" not in text
        assert r"\<b\>\|\*x\*" in text


class TestSuites:
    def test_candidates_that_were_stopped_after_one_task_are_paid_for(self):
        scores, task = coins(220, [0.5] * 30).astype(float), np.repeat(["cheap", "dear"], [200, 20])
        scores[200:, np.argsort(scores[:200].sum(axis=0))[:-2]] = np.nan
        for tried in (None, 90):
            result = compare(scores, by=task, n_tried=tried)
            passed = round(220 * result.score)
            assert result.n_tried == (tried or 30)
            assert result.proved.value == pytest.approx(
                stats.beta.ppf(0.05 / result.n_tried, passed, 221 - passed)
            )

    @pytest.fixture
    def suite(self):
        parts = [coins(40, [0.9, 0.3, 0.5]), coins(400, [0.6, 0.75, 0.5], 1), coins(60, [0.9, 0.5, 0.5], 2)]
        table = pd.DataFrame(np.vstack(parts), columns=["broad", "narrow", "weak"])
        return table.assign(task=np.repeat(["art", "law", "maths"], [40, 400, 60]), id=range(500))

    def test_each_task_and_both_averages(self, suite):
        pooled, macro = (compare(suite, by="task", average=way) for way in ("pooled", "macro"))
        assert (pooled.winner, macro.winner) == ("narrow", "broad")
        assert macro.score == pytest.approx(suite.groupby("task").broad.mean().mean())
        assert macro.score - 0.15 < macro.proved < macro.calibrated < macro.score
        assert pooled.proved.value == compare(suite.iloc[:, :3]).proved.value
        law = compare(suite[suite.task == "law"].iloc[:, :3], n_draws=512)
        assert macro.by["law"].proved.value == law.proved.value
        assert "these 3 tasks (each counting equally)" in macro.population
        assert json.loads(macro.to_json())["by"]["art"]["winner"] == "broad"
        assert pickle.loads(pickle.dumps(pooled)) == pooled
        assert macro.to_frame()["task"].to_list()[2:4] == [None, "art"]

    def test_ids_may_start_anew_in_each_task(self, suite, save, run):
        long = suite.assign(id=suite.groupby("task").cumcount()).melt(
            ["task", "id"], var_name="model", value_name="score"
        )
        found = json.loads(run("compare", save(long), "--by", "task", "--average", "macro", "--json").stdout)
        assert (found["n"], found["proved"]["value"]) == (
            500,
            compare(suite, by="task", average="macro").proved.value,
        )

    @pytest.mark.parametrize("missing", ["refuse", "worst"])
    def test_attendance_wins_nothing(self, suite, missing):
        suite["star"] = np.where(suite.task == "law", np.nan, 1)
        result = compare(suite, by="task", missing=missing, include="star")
        assert [each.name for each in result.candidates] == ["narrow", "broad", "weak"]
        assert (result.by["art"].winner, len(result.by["law"].candidates)) == ("star", 3)
        assert {("star", "narrow"), ("narrow", "weak")} <= set(result.pairs())
        with pytest.raises(Question, match="by='task'"):
            compare(suite, missing="worst", include="star")

    def test_a_challenger_that_skipped_a_task_is_not_replaced_by_the_baseline(self, suite, save, run):
        table = suite[["id", "task", "broad"]].assign(new=suite.weak.where(suite.task != "art"))
        outcome = run("compare", save(table), "--by", "task", "--baseline", "broad", "--require-score", 0.5)
        assert (outcome.exit_code, "did not run art" in outcome.stderr) == (2, True)

    def test_pairs_on_shared_rows_count_gaps_as_the_policy_says(self, suite):
        suite["shy"] = np.where((suite.task == "art") | (suite.weak == 0), np.nan, 1)
        options = {"by": "task", "missing": "worst", "include": "shy"}
        assert ("narrow", "shy") in set(compare(suite, **options).pairs())
        assert compare(suite, **options, average="macro").shared_pairs == ()

    def test_one_task_within_0_and_1_does_not_make_a_range(self, suite):
        suite["weak"] *= np.where(suite.task == "law", 7, 1)
        assert compare(suite, by="task", include="weak", lower_is_better=False).by["art"].proved is None

    def test_scattered_gaps_follow_the_policy(self, suite):
        suite = suite.astype({"weak": float})
        suite.loc[3, "weak"] = np.nan
        with pytest.raises(InputError, match="is missing"):
            compare(suite, by="task")
        dropped = compare(suite, by="task", missing="drop", average="macro")
        assert (dropped.n, dropped.by["art"].n, dropped.has_uneven_gaps) == (499, 39, True)


class TestRanks:
    def test_they_are_those_of_every_pair_tested_by_mcnemar(self):
        scores = coins(300, np.linspace(0.4, 0.9, 12))
        expected = set()
        for i, j in permutations(range(12), 2):
            wins, losses = (scores[:, i] > scores[:, j]).sum(), (scores[:, i] < scores[:, j]).sum()
            expected |= {(i, j)} if stats.binom.sf(wins - 1, wins + losses, 0.5) <= 0.05 / 132 else set()
        result = compare(scores)
        assert set(result.pairs()) == expected
        for each in result.candidates:
            above, below = (sum(pair[side] == each.name for pair in expected) for side in (1, 0))
            assert (each.best_rank, each.worst_rank) == (1 + above, 12 - below)

    def test_swe_bench(self, real_data):
        candidates = compare(read_scores(real_data / "tables" / "swebench_verified.csv")).candidates
        assert (candidates[0].best_rank, candidates[0].worst_rank) <= (1, 21)
        assert np.mean([each.worst_rank - each.best_rank for each in candidates]) <= 37

    def test_a_very_wide_table_goes_by_its_intervals(self):
        result = compare(coins(200, [0.95] * 2 + [0.3] * 2100), n_draws=64)
        assert (result.candidates[0].worst_rank, result.candidates[-1].best_rank, len(result.pairs())) == (
            2,
            3,
            4200,
        )

    def test_the_command_gives_pairs_in_every_form(self, save, run, tmp_path):
        options = ["compare", save(paired(60, 5, 300)), "--pairs"]
        assert json.loads(run(*options, "--json", "--html", tmp_path / "p.html").stdout)["pairs"] == [
            ["new", "old"]
        ]
        assert run(*options, "--csv", "-").stdout.split() == ["better,worse", "new,old"]
        assert "True ranks" in (tmp_path / "p.html").read_text("utf-8")


class TestLeaderboards:
    def test_averages_prove_less_than_their_rows_do(self, real_data):
        rows = compare(read_scores(real_data / "tables" / "swebench_verified.csv"))
        result = compare({each.name: round(each.score, 3) for each in rows.candidates}, n=500)
        assert 0.7 < result.proved.value < rows.proved.value
        assert result.candidates[0].worst_rank > rows.candidates[0].worst_rank
        assert "A score for each example would" in " ".join(result.report().verdict)

    @pytest.mark.parametrize(
        "scores", [["81.5%", "70.0%"], ["**81.5**", "70.0 (63-76)"], [0.815, 0.7], [81.5, 70.0]]
    )
    def test_as_people_save_them(self, scores, save, run):
        path = save({"rank": [1, 2], "model": ["a", "b"], "accuracy": scores, "items": [200, 200]})
        found = json.loads(run("compare", path, "--n", "items", "--json").stdout)
        expected = 1 - bounds.clear_winner_upper([37, 60], 200)
        assert (found["winner"], found["proved"]["value"] / found["score"]) == (
            "a",
            pytest.approx(expected / 0.815),
        )

    def test_sizes_are_matched_by_name(self):
        assert compare(pd.Series({"a": 0.9, "b": 0.7}), n=pd.Series({"b": 10_000, "a": 20})).n == 20

    def test_counts_out_of_different_totals_get_no_shared_range(self):
        table = {"model": ["a", "b"], "correct": [82, 85], "total": [90, 200]}
        with pytest.raises(Question, match="divide each"):
            compare(table, n="total")
        with pytest.raises(InputError, match="Divide each"):
            compare(table, n="total", score_range=(0, 90))

    def test_a_rounded_average_counts_as_the_worst_that_rounds_so(self):
        assert compare({"model": ["a"], "accuracy": [0.87]}, n=10_000).proved.value == pytest.approx(
            stats.beta.ppf(0.05, 8650, 1351)
        )

    def test_averages_that_are_no_counts_are_not_taken_for_them(self):
        assert "Bentkus" in compare({"model": ["a"], "accuracy": [0.7123]}, n=50).proved.method

    @pytest.mark.parametrize(
        ("column", "values", "message"),
        [
            ("auc", [0.9, 0.8], "no mean"),
            ("solved", [60, 40], "percentages"),
            ("% solved", [0.9, 0.6], "percentages"),
            ("loss", [0.3, 0.2], "score_range"),
        ],
    )
    def test_what_counts_cannot_bound(self, column, values, message):
        with pytest.raises(InputError, match=message):
            compare({"model": ["a", "b"], column: values}, n=300)


class TestPassAtK:
    def test_repeats_and_counts_give_the_share_of_sets_with_a_success(self):
        tries = coins(30 * 6, [0.2, 0.4]).reshape(30, 6, 2)
        expected = np.mean([tries[:, some, 1].any(axis=1) for some in combinations(range(6), 3)])
        wide = pd.DataFrame(tries.reshape(-1, 2), columns=["a", "b"]).assign(id=np.repeat(range(30), 6))
        counts = pd.DataFrame(tries.sum(axis=1), columns=["a", "b"])
        results = [
            compare(wide, pass_at=3),
            compare(wide.melt("id", var_name="model", value_name="passed"), pass_at=3),
            compare(counts, pass_at=3, attempts=6),
            compare(counts.assign(tries=6), pass_at=3, attempts="tries"),
        ]
        assert [(each.score, each.n, each.measure) for each in results] == [
            (pytest.approx(expected), 30, "pass@3")
        ] * 4
        assert all(each.proved for each in results)
        with pytest.raises(InputError, match="at least 7 attempts"):
            compare(wide, pass_at=7)


@pytest.mark.parametrize("options", [{}, {"pass_at": 1}])
def test_attempts_that_stop_at_the_first_success_are_refused(options):
    rows = [{"id": k, "passed": int(turn == k % 7)} for k in range(70) for turn in range(min(k % 7 + 1, 5))]
    with pytest.raises(InputError, match="first success"):
        compare(rows, **options)


class TestJudges:
    @pytest.fixture
    def table(self):
        rng = np.random.default_rng(0)
        truth = rng.random(4000) < 0.7
        lenient = truth | (rng.random(4000) < 0.17)
        return pd.DataFrame(
            {"id": range(4000), "judge": 1 * lenient, "people": np.where(np.arange(4000) % 10, np.nan, truth)}
        )

    def test_people_correct_a_lenient_judge(self, table, save, run):
        result, alone = compare(table, human="people"), compare(table.people.dropna())
        assert compare(table.judge).proved > 0.7 > result.proved
        assert result.score - result.proved < 0.7 * (alone.score - alone.proved)
        assert (result.winner, result.score_range) == ("judge", (0, 1))
        assert (
            compare(table.judge.to_numpy(), human=table.people.to_numpy()).proved.value == result.proved.value
        )
        assert (
            json.loads(run("compare", save(table), "--human", "people", "--json").stdout)["score"]
            == result.score
        )

    def test_labels_on_the_judges_failures_alone_are_refused(self, table):
        with pytest.raises(InputError, match="no random sample"):
            compare(table.assign(people=table.people.where(table.judge == 0)), human="people")

    def test_several_candidates_wide_or_long(self, table):
        other = table.assign(judge=1 - table.judge, people=1 - table.people)
        long = pd.concat([other.assign(model="b"), table.assign(model="a")], ignore_index=True)
        wide = {"b": other.judge, "a": table.judge, "b_people": other.people, "a_people": table.people}
        first = compare(long, human="people", lower_is_better=False)
        second = compare(wide, candidates=["b", "a"], human=["b_people", "a_people"])
        assert first.candidates == second.candidates
        assert first.could_be_best == ("a",)
        with pytest.raises(InputError, match="a column for each candidate"):
            compare(wide, candidates=["b", "a"], human="a_people")


class TestLooks:
    def test_planned_looks_share_the_budget(self, save, run):
        scores = coins(300, [0.8, 0.7])
        result = compare(scores, looks=5)
        assert (result.proved.value, result.confidence) == (
            pytest.approx(compare(scores, confidence=0.99).proved.value),
            0.95,
        )
        assert (
            json.loads(
                run("compare", save({"a": scores[:, 0], "b": scores[:, 1]}), "--looks", 5, "--json").stdout
            )["looks"]
            == 5
        )
        assert any("fixed beforehand" in premise for premise in compare(scores).proved.assumes)

    def test_any_number_of_looks_is_a_mixture_of_fixed_stakes(self):
        scores = coins(300, [0.8, 0.7])
        result = compare(scores, looks="any")
        wealth = [
            np.prod(1 - stake + stake * scores[:, 0] / result.proved.value)
            for stake in 0.8 * 0.5 ** np.arange(12)
        ]
        assert np.mean(wealth) == pytest.approx(2 / 0.05, rel=1e-4)
        assert (result.calibrated, result.rademacher) == (None, None)
        assert result.luck >= 0
        with pytest.raises(InputError, match="number of looks"):
            compare(scores * 3.5, looks="any")


@pytest.mark.parametrize("top", [1, 0.5])
def test_a_macro_average_says_if_it_rests_on_scores_of_0_or_1(top):
    scores = (np.arange(60) % 3 > 0) * top
    proved = compare(scores, by=np.arange(60) % 2, average="macro", time_series=False, n_draws=2).proved
    assert ("0 or 1" in " ".join(proved.assumes)) == ("Clopper" in proved.method) == (top == 1)


def test_a_task_that_dropping_gaps_would_empty_is_named():
    scores = np.random.default_rng(0).random((22, 2))
    scores[0, 0] = scores[1, 1] = np.nan
    with pytest.raises(InputError, match="no row of small"):
        compare(scores, by=["small"] * 2 + ["large"] * 20, missing="drop")
