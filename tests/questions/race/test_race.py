"""`race` and `Race` as users call them."""

import asyncio
import doctest
import json
import os
import signal
import subprocess
import sys
import threading
from collections import Counter
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from scipy.stats import beta

from rademacher import InputError, Race, race, read_scores, replay_race
from rademacher.machine import progress
from rademacher.readers.items import read_items

ROWS, MEANS = 150, [0.3, 0.5, 0.85, 0.7, 0.2]
TABLE = np.random.default_rng(0).random((ROWS, 5)) < MEANS
FIELD = range(5), range(ROWS)
targets = pytest.mark.parametrize("target", ["table", "population"])


def look_up(candidate, example):
    return TABLE[example, candidate]


class Counted:
    """Looks scores up. `mishap` may raise or wait, given the number of the call and of the attempt."""

    def __init__(self, mishap=lambda number, attempt: None):
        self.cells, self.mishap = Counter(), mishap

    def __call__(self, candidate, example):
        self.cells[candidate, example] += 1
        self.mishap(len(self.cells), self.cells[candidate, example])
        return look_up(candidate, example)


def raising(error, when):
    def mishap(number, attempt):
        if when(number, attempt):
            raise error

    return Counted(mishap)


class TestAnswers:
    def test_a_function_named_as_a_loss_needs_a_direction(self):
        def error_rate(candidate, example):
            return not look_up(candidate, example)

        with pytest.raises(InputError, match="'error_rate', like a loss"):
            race(*FIELD, error_rate)
        assert race(*FIELD, error_rate, lower_is_better=True).winner == 2
        assert race(*FIELD, error_rate, lower_is_better=False).winner == 4

    def test_it_finds_the_full_runs_winner_for_less(self):
        result = race(*FIELD, evaluate := Counted())
        assert (result.winner, result.gap, result.could_be_best) == (2, 0, (2,))
        assert result.score == TABLE[:, 2].mean()
        assert result.evaluations == len(evaluate.cells) == evaluate.cells.total() - 24 < TABLE.size / 2
        wins = TABLE[:, 2].sum()
        assert result.proved.value == pytest.approx(beta.ppf(0.01, wins, ROWS - wins + 1))
        assert (result.gap.status, result.proved.status, result.stopped) == ("proved", "proved", "done")
        assert json.loads(result.to_json())["winner"] == 2
        assert "narrowing" in result.to_html()
        assert result.plot().axes

    @targets
    @pytest.mark.parametrize("budget", [1, 7, 60, 140])
    def test_a_budget_is_kept_and_the_claims_still_hold(self, budget, target):
        result = race(*FIELD, evaluate := Counted(), budget=budget, parallel=3, target=target)
        truth = TABLE.mean(axis=0) if target == "table" else np.array(MEANS)
        assert (result.evaluations, evaluate.cells.total(), result.stopped) == (budget, budget, "budget")
        assert truth.max() - truth[result.winner] <= result.gap
        assert result.proved <= MEANS[result.winner]
        assert 2 in result.could_be_best
        assert "budget" in repr(result)

    @targets
    def test_epsilon_saves_calls(self, target):
        exact, near = (race(*FIELD, look_up, epsilon=e, target=target) for e in (0, 0.2))
        assert near.evaluations < exact.evaluations
        assert (near.gap <= 0.2, near.stopped) == (True, "done")

    @targets
    def test_losses_mirror_scores(self, target):
        options = {"target": target, "score_range": (2, 10), "lower_is_better": True, "epsilon": 0.8}
        losses = race(*FIELD, lambda c, e: 10 - 8 * look_up(c, e), **options)
        scores = race(*FIELD, look_up, target=target, epsilon=0.1)
        assert (losses.winner, losses.evaluations, losses.proved.side) == (
            scores.winner,
            scores.evaluations,
            "upper",
        )
        assert (losses.gap, losses.proved) == pytest.approx(
            (8 * scores.gap.value, 10 - 8 * scores.proved.value)
        )

    @targets
    @pytest.mark.parametrize(("count", "n"), [(1, 1), (1, 9), (3, 1), (3, 9)])
    def test_tiny_and_tied_fields(self, count, n, target):
        result = race(range(count), range(n), lambda c, e: 0.1, target=target)
        assert len(result.could_be_best) == count
        assert result.stopped == ("examples" if target == "population" and count > 1 else "done")

    def test_a_lead_of_one_row_survives_misleading_predictions(self):
        """The best fails exactly where its rivals succeed."""
        table = np.tile(np.arange(60)[:, None] >= 30, 4)
        table[:, 3] = np.arange(60) <= 30
        runs = [race(range(4), range(60), lambda c, e: table[e, c], rng=seed) for seed in range(30)]
        assert sum(each.winner != 3 for each in runs) <= 3

    def test_names(self):
        assert race({"a": 1, "b": 2}, FIELD[1], look_up).winner == "b"
        result = race([{"k": 1}, {"k": 2}], FIELD[1], lambda c, e: look_up(c["k"], e))
        assert (result.winner, result.best_candidate) == (1, {"k": 2})

    @pytest.mark.parametrize(
        ("options", "message"),
        [
            ({"candidates": []}, "no candidates"),
            ({"candidates": "abc"}, "list"),
            ({"candidates": [1, 1]}, "twice"),
            ({"examples": {"a": [1]}}, "list"),
            ({"epsilon": 2}, "epsilon"),
            ({"budget": 0.1}, "budget"),
            ({"target": "new"}, "population"),
            ({"evaluate": "f"}, "function"),
            ({"evaluate": lambda c, e: 7}, r"candidate 0 on example \d+ .* is 7.0, outside"),
            ({"evaluate": lambda c, e: None}, "one number"),
            ({"evaluate": lambda c, e: "1"}, "one number"),
            ({"evaluate": lambda c, e: np.nan}, "one number"),
            ({"evaluate": lambda c, e: 0.5, "lower_is_better": True}, "--range"),
            ({"evaluate": lambda c: 1, "retries": 0}, "TypeError"),
        ],
    )
    def test_bad_input(self, options, message):
        with pytest.raises(InputError, match=message):
            race(**{"candidates": FIELD[0], "examples": FIELD[1], "evaluate": look_up} | options)

    def test_docstrings(self):
        for each in (race, Race, replay_race):
            assert not doctest.testmod(sys.modules[each.__module__]).failed


class TestRelatedRows:
    @targets
    def test_scores_that_wander_prove_nothing_about_new_data(self, target):
        field = [0, 0.1], range(600), lambda skill, day: 0.4 + skill + 0.3 * np.sin(day / 100)
        result = race(*field, target=target)
        assert result.proved is None
        assert "drift" in result.why_no_proof
        assert (result.gap.status == "proved") == (target == "table")
        assert race(*field, target=target, groups=False).proved.status == "proved"

    @staticmethod
    def raced(columns, **options):
        examples = pd.DataFrame({"id": range(ROWS), **columns})
        return race(FIELD[0], examples, lambda c, e: look_up(c, e["id"]), **options)

    @targets
    def test_a_patient_counts_once(self, target):
        patients = {"patient_id": np.arange(ROWS) // 15}
        result = self.raced(patients, target=target)
        assert "patient_id" in result.population
        assert result.proved <= 0.01 ** (1 / 10) < self.raced(patients, groups=False).proved

    def test_dated_rows_prove_nothing_about_new_data(self):
        dates = {"date": pd.date_range("2020-01-01", periods=ROWS)}
        result = self.raced(dates)
        assert (result.proved, result.gap.status) == (None, "proved")
        with pytest.raises(InputError, match="independent"):
            self.raced(dates, target="population")

    def test_repeated_questions_count_once(self):
        result = race(FIELD[0], [f"What is {k % 5}?" for k in range(100)], lambda c, e: 1)
        assert result.proved <= 0.01 ** (1 / 5) + 1e-9


class TestCalls:
    @targets
    def test_the_result_does_not_depend_on_how_calls_run_or_return(self, target):
        async def later(candidate, example):
            await asyncio.sleep(example % 3 / 3000)
            return look_up(candidate, example)

        async def in_a_notebook():
            return race(*FIELD, lambda c, e: later(c, e), **options)

        options, rng, waiting = {"parallel": 8, "target": target}, np.random.default_rng(0), []
        contest = Race(*FIELD, **options)
        while not contest.done:
            waiting += contest.ask()
            assert len(waiting) <= 8
            call = waiting.pop(rng.integers(len(waiting)))
            contest.tell(call, look_up(*call))
            if rng.random() < 0.05:
                assert 2 in contest.result().could_be_best
        others = (
            race(*FIELD, look_up, **options),
            race(*FIELD, later, **options),
            asyncio.run(in_a_notebook()),
        )
        assert len({each.to_json() for each in others}) == 1
        assert others[0] == contest.result()
        with pytest.raises(InputError, match="once"):
            contest.tell(call, 1)

    def test_quick_failures_are_not_taken_for_a_sample(self):
        contest = Race([2], FIELD[1], parallel=ROWS)
        for call in contest.ask():
            if not look_up(*call):
                contest.tell(call, 0)
        assert contest.result().candidates[0].at_best >= 0.98

    def test_calls_overlap(self):
        meeting = threading.Barrier(6, timeout=10)
        assert race(*FIELD, lambda c, e: meeting.wait() > 2, parallel=6, budget=6).evaluations == 6

    def test_a_failed_call_is_retried_on_the_same_cell(self):
        assert race(*FIELD, raising(OSError, lambda n, attempt: n == 9 and attempt < 2)) == race(
            *FIELD, look_up
        )

    def test_a_lasting_failure_stops_the_race_or_scores_the_worst(self):
        with pytest.warns(UserWarning, match="OSError: down"):
            result = race(*FIELD, raising(OSError("down"), lambda n, _: n == 30), retries=1)
        assert (result.stopped, result.evaluations) == ("failure", 29)
        result = race(
            *FIELD, raising(OSError, lambda n, attempt: (n, attempt) == (30, 1)), retries=0, on_error="worst"
        )
        assert (result.stopped, result.n_failed) == ("done", 1)

    @pytest.mark.parametrize("is_async", [False, True])
    def test_a_hanging_call_is_given_up(self, is_async):
        release, seen = threading.Event(), []

        def plain(candidate, example):
            seen.append(example)
            return release.wait(60) if len(seen) == 5 else look_up(candidate, example)

        async def awaited(candidate, example):
            seen.append(example)
            return await asyncio.sleep(60 * (len(seen) == 5), look_up(candidate, example))

        result = race(*FIELD, awaited if is_async else plain, timeout=0.3, budget=20)
        release.set()
        assert (result, seen[4]) == (race(*FIELD, look_up, budget=20), seen[5])

    @pytest.mark.parametrize("parallel", [1, 4])
    def test_ctrl_c_gives_what_is_proved_so_far(self, parallel):
        once = threading.Lock()
        evaluate = Counted(
            lambda n, _: n >= 40 and once.acquire(False) and signal.raise_signal(signal.SIGINT)
        )
        before = signal.signal(signal.SIGINT, signal.default_int_handler)
        result = race(*FIELD, evaluate, parallel=parallel)
        assert signal.signal(signal.SIGINT, before) is signal.default_int_handler
        assert (result.interrupted, 2 in result.could_be_best) == (True, True)
        assert result.evaluations == len(evaluate.cells) - (parallel == 1)

    def test_progress(self, monkeypatch, capsys):
        monkeypatch.setattr(progress, "QUIET_SECONDS", 0)
        race(*FIELD, look_up, budget=9)
        assert "of 5 candidates left" in capsys.readouterr().err

    def test_on_a_dask_cluster(self):
        from distributed import Client, as_completed

        cluster = {"host": "127.0.0.1", "protocol": "tcp", "dashboard_address": None, "processes": False}
        with Client(n_workers=2, threads_per_worker=2, **cluster) as client:
            contest, calls, futures = Race(*FIELD, parallel=8, budget=60), {}, as_completed()
            while not contest.done:
                for call in contest.ask():
                    future = client.submit(TABLE.T.item, *call, pure=False)
                    calls[future] = call
                    futures.add(future)
                future = next(futures)
                contest.tell(calls.pop(future), future.result())
        assert contest.result() == race(*FIELD, look_up, parallel=8, budget=60)


class TestJournal:
    @targets
    @pytest.mark.parametrize("parallel", [1, 6])
    def test_a_cut_at_any_point_resumes_to_the_same_result(self, tmp_path, target, parallel):
        path = tmp_path / "j"
        options = {"journal": path, "target": target, "parallel": parallel}
        whole, text = race(*FIELD, Counted(), **options), path.read_bytes()
        for size in np.linspace(0, len(text), 7).astype(int):
            path.write_bytes(text[:size])
            resumed = race(*FIELD, evaluate := Counted(), **options)
            assert resumed == whole
            assert evaluate.cells.total() == whole.evaluations - resumed.n_resumed + resumed.n_check_calls
            assert resumed.n_check_calls <= 40
            assert resumed.n_resumed >= text[:size].count(b'"score":') - 1

    @targets
    def test_more_budget_and_less_epsilon_repeat_nothing(self, tmp_path, target):
        evaluate, checks = Counted(), 0
        for options in ({"budget": 33, "epsilon": 0.2}, {"epsilon": 0.2, "parallel": 4}, {}):
            result = race(*FIELD, evaluate, journal=tmp_path / "j", target=target, **options)
            checks += result.n_check_calls
        assert (result.winner, result.epsilon, result.evaluations) == (2, 0, evaluate.cells.total() - checks)
        assert result.gap == race(*FIELD, look_up, target=target).gap.value
        assert len(evaluate.cells) == result.evaluations

    def test_another_race_is_refused(self, tmp_path):
        path = tmp_path / "j"
        race(*FIELD, look_up, journal=path, budget=9)
        text, same = path.read_bytes(), {"candidates": FIELD[0], "examples": FIELD[1], "journal": path}
        for change in (
            {"candidates": range(4)},
            {"examples": range(1, 151)},
            {"rng": 1},
            {"version": "b"},
            {"confidence": 0.9},
        ):
            with pytest.raises(InputError, match="another race"):
                Race(**same | change)
        with Race(**same), pytest.raises(InputError, match="in use"):
            Race(**same)
        assert path.read_bytes() == text
        path.write_bytes(text + next(line for line in text.splitlines(keepends=True) if b'"score":' in line))
        with pytest.raises(InputError, match="does not follow"):
            Race(**same)


EVALUATOR = """
import os
def score(candidate, example):
    print("chatter")
    with open("calls", "a") as calls:
        calls.write(f"{candidate['name']} {example}\\n")
    if os.path.exists("doomed") and os.path.getsize("calls") > 400:
        os.kill(os.getpid(), 9)
    return int(example) % 10 < int(candidate["skill"])
def broken(candidate, example):
    return 1 / (candidate["name"] == "ant")
"""


class TestCommand:
    LINE = ("race", "field.csv", "rows.txt", "--json", "--evaluate", "race_evaluator:score")

    @pytest.fixture(autouse=True)
    def folder(self, tmp_path, monkeypatch):
        monkeypatch.chdir(tmp_path)
        monkeypatch.setattr(sys, "path", list(sys.path))
        Path("race_evaluator.py").write_text(EVALUATOR)
        Path("field.csv").write_text("name,skill\nant,3\nbee,9\ncat,6\n")
        Path("rows.txt").write_text("\n".join(map(str, range(100))))

    @pytest.mark.skipif(os.name != "posix", reason="needs kill -9")
    def test_kill_9_repeats_only_the_calls_in_flight(self, run):
        line = (*self.LINE, "--parallel", "4")
        Path("doomed").touch()
        killed = subprocess.run([sys.executable, "-m", "rademacher", *line, "--journal", "j"], check=False)
        Path("doomed").unlink()
        resumed, calls = (
            json.loads(run(*line, "--journal", "j").stdout),
            Path("calls").read_text().splitlines(),
        )
        assert (killed.returncode, resumed["winner"]) == (-9, "bee")
        assert 1 <= len(calls) - len(set(calls)) - resumed["n_check_calls"] <= 4
        unbroken = json.loads(run(*line).stdout)
        assert (resumed["candidates"], resumed["gap"]) == (unbroken["candidates"], unbroken["gap"])

    def test_known_scores_from_a_journal_or_a_table(self, run):
        first = json.loads(run(*self.LINE, "--journal", "j").stdout)
        again = json.loads(run(*self.LINE, "--known", "j").stdout)
        assert (again["winner"], again["n_known"]) == ("bee", first["evaluations"])
        pd.DataFrame({"id": range(100), "bee": np.arange(100) % 10 < 9}).to_csv("old.csv", index=False)
        found = json.loads(run(*self.LINE, "--known", "old.csv").stdout)
        assert (found["winner"], found["candidates"][0]["evaluations"]) == ("bee", 0)
        assert run(*self.LINE, "--known", "old.csv", "--csv", "old.csv").exit_code == 2

    def test_a_failure_prints_the_partial_result_and_exits_2(self, run):
        outcome = run(*self.LINE[:-1], "race_evaluator.py:broken", "--retries", 0)
        assert (outcome.exit_code, json.loads(outcome.stdout)["stopped"]) == (2, "failure")
        assert "ZeroDivisionError" in outcome.stderr

    @pytest.mark.parametrize(
        "more",
        [
            "--evaluate absent:f",
            "--evaluate race_evaluator",
            "--journal rows.txt",
            "--journal j --html j",
            "--replay",
            "--missing drop",
        ],
    )
    def test_bad_input_changes_nothing(self, run, more):
        before = {path: path.read_bytes() for path in Path().glob("*.*")}
        assert run(*self.LINE, *more.split()).exit_code == 2
        assert {path: path.read_bytes() for path in Path().iterdir() if path.is_file()} == before

    def test_every_kind_of_file(self):
        Path("prompts").mkdir()
        Path("prompts/a.txt").write_text("one\ntwo")
        Path("a.json").write_text('{"a": [1]}')
        Path("a.jsonl").write_text('{"k": 1}\n"text"\n')
        Path("a.csv").write_text("question,answer\nWhich agent?,007\nWho?,Bond\n")
        assert read_items("prompts") == {"a.txt": "one\ntwo"}
        assert (read_items("a.json"), read_items("a.jsonl")) == ({"a": [1]}, [{"k": 1}, "text"])
        assert read_items("a.csv")[0] == {"question": "Which agent?", "answer": "007"}

    def test_replay(self, run):
        pd.DataFrame(TABLE * 1, columns=list("vwxuz")).to_csv("t.csv", index=False)
        found = json.loads(run("race", "--replay", "t.csv", "--json", "--seed", 0).stdout)
        assert (found["winner"], found["shortfall"]) == ("x", 0)
        assert found["evaluations"] == race(*FIELD, look_up, rng=0).evaluations
        with pytest.raises(InputError, match="--range"):
            replay_race(TABLE * 7.5)


def test_swebench_takes_a_tenth_of_the_table(real_data):
    result = replay_race(read_scores(real_data / "tables" / "swebench_verified.csv"))
    assert (result.shortfall, result.share < 0.115) == (0, True)
