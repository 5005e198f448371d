"""Rules, their outcomes, gaps, tasks, the sources of the two sides, and what is printed."""

import json
import shlex
import shutil
from pathlib import Path

import numpy as np
import pandas as pd
import polars as pl
import pytest
from scipy import stats

from rademacher import InputError, bounds, compare, gate, plan, read_scores
from rademacher.readers.logs import inspect_ai

ROOT = Path(__file__).parents[3]
LOGS = ROOT / "tests" / "readers" / "logs" / "fixtures"
NO_WORSE = "correct >= baseline - 0.01"
FOUR = [NO_WORSE, "refused <= 0.02", "latency <= baseline * 1.1", "p95(latency) <= 2"]
EXAMPLE = [ROOT / "examples" / name for name in ("main.csv", "pr.csv")]


def runs(wins, losses, n):
    new, old = np.repeat([[1, 0], [0, 1], [1, 1]], [wins, losses, n - wins - losses], axis=0).T
    return [pd.DataFrame({"id": [f"q{k}" for k in range(n)], "correct": own * 1.0}) for own in (old, new)]


def only(*arguments, **options):
    (rule,) = gate(*arguments, **options).rules
    return rule


class TestRules:
    @pytest.mark.parametrize(
        "text",
        [
            "correct = 1",
            "correct >= baseline - 1%",
            "correct >= baseline * 0",
            "correct >= 2 * baseline * 2",
            "correct >= 1e999",
            "correct >= __import__('os').getpid()",
            "0.5 <= correct <= 0.9",
            "p95(correct) <= baseline",
            "corect >= 0.5",
            "correct >= baseline - 1",
            "correct <= 2",
            3,
        ],
    )
    def test_a_rule_that_is_unclear_or_empty_is_refused(self, text):
        with pytest.raises(InputError):
            gate(*runs(5, 5, 100), [text])

    def test_a_gate_without_rules_is_refused(self):
        with pytest.raises(InputError, match="at least one rule"):
            gate(*runs(5, 5, 100), [])

    @pytest.mark.parametrize(
        ("wins", "losses", "outcome"), [(20, 20, "passed"), (15, 30, "open"), (10, 60, "failed")]
    )
    def test_three_outcomes_in_either_direction(self, wins, losses, outcome):
        sides = runs(wins, losses, 2000)
        rule = only(*sides, NO_WORSE)
        mirrored = only(
            *(each.assign(correct=1 - each.correct) for each in sides), "correct <= baseline + 0.01"
        )
        assert (rule.outcome, mirrored.outcome) == (outcome, outcome)
        assert rule.bound.value == pytest.approx(-mirrored.bound.value)
        assert rule.bound.value == pytest.approx(
            bounds.gaffke_lower(sides[1].correct - sides[0].correct, worst=-1)
        )
        assert gate(*sides, NO_WORSE).passed == (outcome == "passed")
        assert gate(*sides, NO_WORSE, allow_open=True).passed == (outcome != "failed")

    def test_each_form_against_scipy(self):
        old, new = map(pd.read_csv, EXAMPLE)
        _, refused, ratio, percentile = gate(old, new, FOUR).rules
        for rule, count in ((refused, new.refused.sum()), (percentile, (new.latency > 2).sum())):
            assert rule.bound.value == pytest.approx(stats.beta.ppf(0.95, count + 1, 1500 - count))
            assert rule.opposite.value == pytest.approx(stats.beta.ppf(0.05 / 4, count, 1501 - count))
        usual = stats.ttest_rel(new.latency, 1.1 * old.latency).confidence_interval(0.9)
        assert (ratio.usual_low.value, ratio.usual_high.value) == pytest.approx(tuple(usual))
        assert (ratio.baseline, ratio.bound.status) == (pytest.approx(old.latency.mean()), "approximate")
        proved = only(old, new, FOUR[2], ranges={"latency": (0, 10)}).bound
        assert proved.value == pytest.approx(
            -bounds.gaffke_lower(1.1 * old.latency - new.latency, worst=-11), abs=1e-5
        )
        low = only(old, new, "p5(latency) >= 0.2")
        assert (low.new, low.limit) == (pytest.approx((new.latency < 0.2).mean()), 0.05)

    def test_a_percentile_is_not_taken_of_averaged_repeats(self):
        side = pd.DataFrame(
            {"id": np.repeat(range(200), 2), "trial": [0, 1] * 200, "latency": [0.5, 3] * 200}
        )
        with pytest.raises(InputError, match="--group question"):
            gate(side, side, "p95(latency) <= 2")
        wide = side.assign(old=side.latency, new=side.latency).drop(columns="latency")
        with pytest.raises(InputError, match="--group question"):
            gate("old", "new", "p95(score) <= 2", table=wide, candidates=["old", "new"], id_column="id")
        assert (
            only(side, side, "p95(latency) <= 2", id_column=["id", "trial"], groups="id").outcome == "failed"
        )

    @pytest.mark.parametrize("kind", ["U", "T", object])
    def test_ids_may_be_any_kind_of_numpy_text(self, kind):
        frames = runs(30, 10, 3000)
        sides = [{"id": np.array(list(own.id), kind), "correct": own.correct.to_numpy()} for own in frames]
        assert only(*sides, NO_WORSE) == only(*frames, NO_WORSE)

    def test_the_kind_of_evidence_can_be_chosen(self):
        rng = np.random.default_rng(0)
        old = rng.uniform(0.7, 0.9, 60)
        sides = {"dice": old}, {"dice": old + rng.normal(0.02, 0.02, 60)}
        found = {
            kind: only(*sides, "dice > baseline", evidence=kind) for kind in (None, "calibrated", "usual")
        }
        assert [each.bound.status for each in found.values()] == ["proved", "calibrated", "approximate"]
        assert (found[None].outcome, found["usual"].outcome) == ("open", "passed")
        own = compare(np.c_[old, sides[1]["dice"]], baseline=0).challenger
        assert (own.usual.value, own.usual_high.value) == pytest.approx(
            tuple(stats.ttest_rel(sides[1]["dice"], old).confidence_interval(0.9))
        )
        assert not gate(*EXAMPLE, FOUR[2], evidence="proved", allow_open=True).passed

    def test_the_rows_that_it_asks_for_settle_it(self):
        more = only(*runs(0, 0, 60), "correct >= baseline - 0.02").more_rows
        assert 89 <= more <= 100
        assert gate(*runs(0, 0, 149), "correct >= baseline - 0.02").passed


class TestGaps:
    def test_new_questions_are_left_out_and_counted(self):
        old, new = runs(0, 30, 500)
        rule = only(old[:300], new, "correct > baseline")
        assert (rule.outcome, rule.n, rule.n_left_out) == ("failed", 300, 200)
        assert only(old[:300], new, "correct >= 0.5").n == 500

    def test_a_range_is_called_declared_only_if_it_was(self):
        scores = np.random.default_rng(0).random(100)
        for ranges, words in (None, "judging by the data"), ({"score": (0, 1)}, "the declared range"):
            assert words in only(scores, scores, "score >= 0.3", ranges=ranges).bound.assumes[0]

    def test_gaps_count_by_their_weights(self):
        old, new = (own.assign(w=1 + (own.index >= 450)) for own in runs(50, 0, 500))
        rule = only(old, new[:450], "correct >= 0.9", sample_weight="w")
        assert (rule.outcome, rule.n_gaps) == ("failed", 50)
        assert (rule.baseline, rule.new) == pytest.approx((500 / 550, 450 / 550))
        rule = only(old[:450], new, NO_WORSE, sample_weight="w")
        assert (rule.outcome, rule.n_left_out) == ("passed", 50)

    def test_the_challengers_gaps_are_failures(self):
        old, new = runs(0, 0, 500)
        for lacking in (new[:450], new.assign(correct=new.correct.where(new.index < 450))):
            rule = only(old, lacking, NO_WORSE)
            assert (rule.outcome, rule.new, rule.n_gaps) == ("failed", 0.9, 50)

    def test_the_baselines_errors_neither_pass_nor_fail_a_rule(self):
        old, new = runs(0, 50, 500)
        rule = only(old.assign(correct=old.correct.where(old.index >= 50)), new, NO_WORSE)
        assert (rule.outcome, rule.n_baseline_gaps, rule.bound < -0.1) == ("open", 50, True)

    @pytest.mark.parametrize("kept", [0, 1400])
    def test_a_rule_with_nothing_to_judge_never_passes(self, kept):
        old, new = map(pd.read_csv, EXAMPLE)
        new["latency"] = new.latency.where(new.index < kept)
        result = gate(old, new, FOUR[2], allow_open=True)
        assert (result.passed, result.rules[0].outcome) == (False, "open")
        assert "Cannot pass latency" in repr(result)

    def test_compare_gives_the_baseline_no_zeros_in_a_gate(self, run, tmp_path):
        old, new = runs(0, 10, 300)
        pd.DataFrame({"id": old.id, "old": old.correct[:200], "new": new.correct}).to_csv(
            tmp_path / "t.csv", index=False
        )
        outcome = run(
            "compare", tmp_path / "t.csv", "--baseline", "old", "--require-gain", 0, "--missing", "worst"
        )
        assert (outcome.exit_code, "leaves out 100 rows" in outcome.stderr) == (1, True)


class TestTasks:
    def test_one_broken_task_fails_a_whole_that_passes(self, run):
        assert gate(*EXAMPLE, NO_WORSE).passed
        rule = only(*EXAMPLE, NO_WORSE, by="task", allow_open=True)
        assert (rule.outcome, rule.broken_tasks) == ("failed", ["law"])
        assert rule.tasks[0].opposite.confidence == pytest.approx(1 - 0.05 / 2 / 5)
        words = ["--score-column", "correct", "--baseline", "main", "--by", "task", "--fail-if-worse"]
        outcome = run("compare", *EXAMPLE, *words)
        assert (outcome.exit_code, "worse on law" in outcome.stderr) == (1, True)

    def test_weights_count_in_both_commands(self, run, tmp_path):
        sides = [pd.read_csv(path).assign(w=lambda own: 1 + 8 * (own.task == "law")) for path in EXAMPLE]
        paths = [tmp_path / path.name for path in EXAMPLE]
        for side, path in zip(sides, paths, strict=True):
            side.to_csv(path, index=False)
        rule = only(*sides, NO_WORSE, sample_weight="w")
        assert rule.new == pytest.approx(np.average(sides[1].correct, weights=sides[1].w))
        assert run("gate", *paths, "--rule", NO_WORSE, "--sample-weight", "w").exit_code == 1
        words = ["--score-column", "correct", "--baseline", "main", "--sample-weight", "w"]
        assert run("compare", *paths, *words, "--fail-if-worse").exit_code == 1

    def test_both_promises_hold_where_a_doubled_level_would_show(self):
        rng, tasks = np.random.default_rng(0), np.array(list("abc") * 100)

        def sides(loss):
            return [
                {"task": tasks, "x": rng.random(300) < 0.7 - own, "z": rng.random(300)} for own in (0, loss)
            ]

        equal = [
            gate(*sides(0), ["x >= baseline", "z >= 0.5"], by="task", confidence=0.7) for _ in range(100)
        ]
        assert 0 < np.mean([any(rule.outcome == "failed" for rule in each.rules) for each in equal]) <= 0.3
        past = [gate(*sides(0.0501), "x >= baseline - 0.05", confidence=0.7).passed for _ in range(200)]
        assert 0.15 < np.mean(past) <= 0.33


class TestMetrics:
    @pytest.fixture
    def table(self):
        rng = np.random.default_rng(0)
        y, shared = rng.random(2000) < 0.3, rng.normal(size=2000)
        return pd.DataFrame(
            {"y": y, **{name: 1.5 * y + shared + rng.normal(0, 0.2, 2000) for name in ("a", "b")}}
        )

    def test_auc_is_judged_nearly_as_delong_would(self, table):
        rule = only("a", "b", "auc >= baseline - 0.01", table=table, y="y")
        hits = [
            np.subtract.outer(own[table.y].values, own[~table.y].values) > 0 for own in (table.b, table.a)
        ]
        gains = hits[0] * 1 - hits[1]
        theirs = gains.mean() - 1.645 * np.hypot(stats.sem(gains.mean(axis=0)), stats.sem(gains.mean(axis=1)))
        assert (rule.outcome, rule.bound.status) == ("passed", "calibrated")
        assert rule.usual_low.value == pytest.approx(theirs, abs=2e-5)
        assert theirs - 0.002 < rule.bound < theirs + 0.0005

    def test_rankings_that_agree_on_few_rows_do_not_pass(self, table):
        few = table[:200].assign(b=table.a)
        rule = only("a", "b", "auc >= baseline - 0.01", table=few, y="y")
        assert rule.outcome == "open"
        assert rule.bound.value == pytest.approx(-rule.new * (1 - 0.05 ** (1 / few.y.sum())), rel=0.2)

    @pytest.mark.parametrize("metric", ["f1", "recall", "auc", "mcc"])
    @pytest.mark.parametrize("is_wide", [True, False])
    def test_a_rule_without_a_baseline_is_about_all_the_challengers_rows(self, metric, is_wide):
        y, is_gap = np.arange(400) % 2, np.arange(400) >= 300
        right = np.where(np.arange(400) % 37, y, 1 - y)
        lacking, wrong = np.where(is_gap, np.nan, right), np.where(is_gap, 1 - y, right)
        alone, relative = f"{metric} >= 0.85", f"{metric} >= baseline - 0.2"

        def judged(old, new, rule):
            if is_wide:
                return only("a", "b", rule, table={"y": y, "a": old, "b": new}, y="y")
            return only(*({"id": np.arange(400), "y": y, "pred": own} for own in (old, new)), rule, y="y")

        assert judged(right, right, alone).outcome == "passed"
        rule = judged(lacking, lacking, alone)
        assert (rule.outcome, rule.n_gaps, rule.n_left_out) == ("open", 100, 0)
        rule = judged(lacking, wrong, alone)
        assert (rule.outcome, rule.n, rule.new) == ("failed", 400, judged(wrong, wrong, alone).new)
        rule = judged(lacking, lacking, relative)
        assert (rule.n, rule.n_gaps, rule.n_left_out) == (300, 0, 100)

    def test_predictions_in_two_files_beside_another_measure(self, table):
        old = pd.DataFrame(
            {
                "id": table.index,
                "label": table.y * 1,
                "prediction": (table.a > 0.75) * 1,
                "cost": table.b.abs(),
            }
        )
        worse = old.assign(prediction=old.prediction.where(old.index >= 150, 1 - old.label))
        rules = ["f1 >= baseline - 0.02", "recall >= 0.5", "f1 >= 0.98 * baseline", "cost <= baseline * 1.1"]
        assert gate(old, old, rules, y="label").passed
        assert [each.outcome for each in gate(old, worse, rules, y="label").rules] == [
            "failed",
            "passed",
            "failed",
            "passed",
        ]
        assert not gate(old, old[:1900], rules[0], y="label").passed
        assert only(old[:1900], old, rules[0], y="label").n_left_out == 100
        with pytest.raises(InputError, match="Higher is better"):
            gate(old, old, "f1 <= baseline", y="label")


class TestSides:
    def test_files_frames_folders_and_names_agree(self, tmp_path):
        old, new = map(pd.read_csv, EXAMPLE)
        for name, side in (("z", old), ("a", new)):
            (tmp_path / name).mkdir()
            for task, rows in side.groupby("task"):
                rows.to_json(tmp_path / name / f"{task}.jsonl", orient="records", lines=True)
        long = pd.concat([new.assign(model="pr"), old.assign(model="main"), old[:9].assign(model="other")])
        found = [
            gate(*EXAMPLE, FOUR),
            gate(old.set_index("id"), new.sample(frac=1, random_state=0).set_index("id"), FOUR),
            gate(*({name: np.array(list(own[name])) for name in own} for own in (old, new)), FOUR),
            gate(*map(pl.read_csv, EXAMPLE), FOUR),
            gate(tmp_path / "z", tmp_path / "a", FOUR),
            gate("main", "pr", FOUR, table=long.reset_index(drop=True)),
        ]
        for result in found:
            assert [each.usual_low.value for each in result.rules] == pytest.approx(
                [each.usual_low.value for each in found[0].rules]
            )
        wide = {"b": new.correct, "a": old.correct}
        for rule in (
            only("a", "b", "score >= baseline", table=wide),
            only(old.correct.values, new.correct.values, "score >= baseline"),
        ):
            assert rule.bound.value == found[0].rules[0].bound.value

    @pytest.mark.parametrize(
        ("first", "second", "measures"),
        [
            ("deepeval/strong.json", "deepeval/weak.json", ["success"]),
            ("helm/simple_mcqa_strong", "helm/simple_mcqa_weak/stats.json", ["exact_match"]),
            ("inspect/epochs/*.eval", "inspect/epochs/*.json", ["accuracy", "match", "latency", "tokens"]),
            ("langsmith/strong.csv", "langsmith/weak.csv", ["correct", "latency"]),
            ("lighteval/results/org/coin1", "lighteval/details/org/coin2", ["acc"]),
            ("lm-eval/coin/results*19.699808.json", "lm-eval/distilbert__distilgpt2", ["acc"]),
            ("swebench/org__strong.run1.json", "swebench/org__weak.run1.json", ["resolved"]),
        ],
    )
    def test_each_log_is_its_own_side(self, first, second, measures):
        rules = [f"{name} <= baseline" for name in measures]
        forth, back = gate(LOGS / first, LOGS / second, rules), gate(LOGS / second, LOGS / first, rules)
        assert forth.rules[0].change != 0
        for one, other in zip(forth.rules, back.rules, strict=True):
            assert (one.baseline, one.new) == pytest.approx((other.new, other.baseline))

    def test_a_log_is_parsed_once_for_all_rules(self, monkeypatch):
        parsed, unpack = [], inspect_ai._unpack
        monkeypatch.setattr(inspect_ai, "_unpack", lambda path: parsed.append(path) or unpack(path))
        gate(
            LOGS / "inspect/epochs/*.eval",
            LOGS / "inspect/epochs/*.json",
            ["accuracy >= 0.5", "latency <= 9"],
        )
        assert len(parsed) == 1

    def test_promptfoos_latency_is_in_seconds(self):
        path = LOGS / "promptfoo" / "results.json"
        results = json.loads(path.read_text("utf-8"))["results"]["results"]
        found = compare(read_scores(path, metric="latency", missing="drop"))
        assert found.lower_is_better
        assert 0 < found.score <= max(each["latencyMs"] for each in results) / 1000

    def test_a_side_with_several_runs_is_refused(self):
        with pytest.raises(InputError, match="must hold one run"):
            gate(LOGS / "lm-eval" / "distilbert__distilgpt2", LOGS / "lm-eval" / "coin", "acc >= 0.1")


class TestOutput:
    @pytest.fixture
    def words(self):
        return ["gate", *EXAMPLE, "--by", "task", *(word for rule in FOUR for word in ("--rule", rule))]

    def test_markdown_is_short_and_a_failure_reads_as_one(self, run, words):
        outcome = run(*words, "--markdown")
        shown, folded = outcome.stdout.split("<details>")
        assert (outcome.exit_code, shown.splitlines()[0]) == (1, "### Gate failed")
        assert len(shown.split()) <= 150
        assert "| law |" in folded

    def test_markdown_is_written_when_the_gate_cannot_be_judged(self, run, words):
        outcome = run(*words, "--rule", "@speed <= 1", "--markdown")
        assert (outcome.exit_code, outcome.stdout.splitlines()[0]) == (2, "### The gate could not be judged")
        assert "@speed" not in outcome.stdout

    def test_json_has_every_task(self, run, words):
        found = json.loads(run(*words, "--json").stdout)
        assert (found["passed"], [len(rule["tasks"]) for rule in found["rules"]]) == (False, [5] * 4)

    def test_a_failed_assertion_shows_the_table(self, capsys):
        with pytest.raises(AssertionError):
            assert gate(*EXAMPLE, FOUR, by="task")
        assert "p95(latency) <= 2" in capsys.readouterr().out

    def test_the_manuals_workflow_runs(self, run, tmp_path, monkeypatch):
        workflow = (ROOT / "docs" / "gates.md").read_text("utf-8").split("```yaml")[1].split("```")[0]
        command = workflow[workflow.index("rademacher gate") :].replace("\\\n", " ").partition(">> ")[0]
        (tmp_path / "evals").mkdir()
        shutil.copy(EXAMPLE[0], tmp_path / "evals" / "baseline.csv")
        monkeypatch.chdir(tmp_path)
        for source, code in zip(EXAMPLE, (0, 1), strict=True):
            shutil.copy(source, "results.csv")
            outcome = run(*shlex.split(command)[1:])
            assert (outcome.exit_code, outcome.stdout[:8]) == (code, "### Gate")


class TestBehindAtMost:
    @pytest.mark.parametrize("is_binary", [True, False])
    def test_it_is_just_above_the_largest_paired_bound(self, is_binary):
        rng = np.random.default_rng(0)
        scores = np.clip(rng.random((300, 1)) + rng.normal(0, 0.1, (300, 6)) + np.arange(6) / 50, 0, 1)
        scores = scores.round() if is_binary else scores
        for each in compare(scores).candidates:
            rivals = np.delete(scores, each.name, axis=1).T
            exact = max(-bounds.gaffke_lower(scores[:, each.name] - own, 0.01, worst=-1) for own in rivals)
            assert max(exact, 0) <= each.behind_at_most <= max(exact, 0) + (0.003 if is_binary else 0.015)

    @pytest.mark.parametrize("options", [{}, {"score_range": "unbounded"}, {"looks": "any"}])
    def test_all_hold_at_once(self, options):
        rng, truths = np.random.default_rng(1), np.array([0.7, 0.7, 0.69, 0.68, 0.6])
        results = (
            compare(rng.random((200, 5)) < truths, confidence=0.7, n_draws=32, **options) for _ in range(80)
        )
        misses = [
            any(0.7 - truths[each.name] > each.behind_at_most for each in own.candidates) for own in results
        ]
        assert np.mean(misses) <= 0.3

    @pytest.mark.parametrize("are_stopped", [True, False])
    def test_a_list_that_was_picked_by_score_pays_for_every_pair(self, are_stopped):
        scores = (np.random.default_rng(0).random((310, 40)) < 0.5) * 1.0
        scores = scores[:, np.argsort(scores[:300].sum(axis=0))]
        scores[300:, 1:-1] = np.nan
        if are_stopped:
            table = pd.DataFrame(scores).add_prefix("p").assign(task=["a"] * 300 + ["b"] * 10)
            result = compare(table, by="task", average="pooled", candidates=list(table)[:-1], n_draws=32)
        else:
            result = compare(scores[:, [0, -1]], n_tried=40, n_draws=32)
        exact = -bounds.gaffke_lower(scores[:, 0] - scores[:, -1], 0.05 / (40 * 39), worst=-1)
        assert exact <= result.candidates[1].behind_at_most <= exact + 0.003


def test_a_planned_gate_passes_an_unchanged_model():
    rng = np.random.default_rng(0)

    def sampled(n, samples):
        rates = np.where(rng.random(n) < 0.2, 0.5, 1.0)
        return {name: rng.binomial(samples, rates) / samples for name in ("old", "new")}

    planned = plan(pilot=sampled(2000, 1), tolerance=0.02)
    for samples, n in list(zip(planned.samples, planned.questions, strict=True))[::2]:
        passes = [
            gate("old", "new", "score >= baseline - 0.02", table=sampled(n, samples)).passed
            for _ in range(100)
        ]
        assert 0.7 <= np.mean(passes) <= 0.95


@pytest.mark.parametrize("metric", ["rmse", "mae", "mape", "smape"])
def test_every_metric_of_numbers_can_be_a_rule(metric):
    rng = np.random.default_rng(0)
    truth = rng.uniform(10, 20, 400)
    old, new = (pd.DataFrame({"y": truth, "prediction": truth + rng.normal(0, sd, 400)}) for sd in (2, 0.5))
    assert gate(old, new, [f"{metric} <= baseline"], y="y").passed


def test_one_model_does_not_pass_by_dropping_its_gaps(run, tmp_path):
    truth = np.arange(400) % 2
    pd.DataFrame({"y": truth, "guess": np.where(np.arange(400) < 120, np.nan, truth)}).to_csv(
        tmp_path / "a.csv", index=False
    )
    options = ["--target", "y", "--metric", "f1", "--missing", "drop", "--require-score", 0.9]
    assert run("compare", tmp_path / "a.csv", *options).exit_code == 1
