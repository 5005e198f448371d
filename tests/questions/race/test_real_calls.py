"""A race among real model calls: changed code, sampled answers, outages, earlier scores, batches and event loops."""

import asyncio
import io
import itertools
import time
from collections import Counter

import numpy as np
import pandas as pd
import pytest
from scipy.stats import beta

from rademacher import InputError, Race, race, race_async, read_scores
from rademacher.questions import calling

ROWS, NAMES = range(150), list("abcde")
TABLE = pd.DataFrame(np.random.default_rng(0).random((150, 5)) < [0.3, 0.5, 0.85, 0.7, 0.2], columns=NAMES)
CELLS = TABLE.to_dict("list")
targets = pytest.mark.parametrize("target", ["table", "population"])


def look_up(name, row):
    return CELLS[name][row]


def as_read(frame, **options):
    return read_scores(io.BytesIO(frame.to_csv(index=False).encode()), **options)


def failing(when):
    """`when` gets the number of the call and the cell."""
    clock = itertools.count(1)

    def evaluate(name, row):
        if when(next(clock), (name, row)):
            raise ConnectionError("429")
        return look_up(name, row)

    return evaluate


class TestChecks:
    @pytest.mark.parametrize("share_kept", [1, 0.7])
    def test_a_changed_setting_is_refused_also_after_a_kill(self, tmp_path, share_kept):
        path, settings = tmp_path / "j", {"wrong_every": 1000}

        def evaluate(name, row):
            return look_up(name, row) != (row % settings["wrong_every"] == 1)

        race(NAMES, ROWS, evaluate, journal=path)
        lines = path.read_text().splitlines(keepends=True)
        path.write_text(before := "".join(lines[: int(share_kept * len(lines))]))
        settings["wrong_every"] = 4
        with pytest.raises(InputError, match="another evaluate"):
            race(NAMES, ROWS, evaluate, journal=path)
        assert path.read_text() == before

    def test_other_code_with_the_same_scores_resumes_and_says_what_it_checked(self, tmp_path, monkeypatch):
        monkeypatch.chdir(tmp_path)
        first = race(NAMES, ROWS, look_up, journal="j")
        again = race(NAMES, ROWS, lambda name, row: TABLE.loc[row, name], journal="j")
        assert (again, again.n_check_calls, first.n_check_calls) == (first, 24, 40)
        assert (first.journal, first.journal_is_new, again.journal_is_new) == (
            str(tmp_path / "j"),
            True,
            False,
        )
        assert f"reused {first.evaluations} earlier scores, of which 24 were checked" in " ".join(
            repr(again).split()
        )

    @pytest.mark.parametrize("noise", [0.01, 0.3])
    def test_a_sampling_judge_is_not_taken_for_another(self, tmp_path, noise):
        rng = np.random.default_rng(0)
        for seed, _ in itertools.product(range(15), "ab"):
            found = race(
                ["c"],
                ROWS,
                lambda *cell: look_up(*cell) != (rng.random() < noise),
                journal=tmp_path / str(seed),
            )
            assert found.n_check_calls <= 40
        assert found.n_checked == 24

    def test_sampled_answers_make_it_a_claim_about_this_run(self):
        rng = np.random.default_rng(0)
        sampled, fixed = race(NAMES, ROWS, lambda *_: rng.random() < 0.7), race(NAMES, ROWS, look_up)
        assert ("target='population'" in repr(sampled), "sampled" in repr(fixed)) == (True, False)
        assert "Could be best" not in repr(fixed)
        assert "Could be best" in repr(race(NAMES, ROWS, look_up, target="population"))

    def test_only_a_finished_race_has_saved_calls(self):
        assert ["saved" in repr(race(NAMES, ROWS, look_up, budget=most)) for most in (50, 500)] == [
            False,
            True,
        ]

    def test_the_default_seed_follows_the_examples_and_is_recorded(self):
        first, other = (race(NAMES, rows, look_up) for rows in (ROWS, ROWS[::-1]))
        assert first.seed != other.seed
        assert race(NAMES, ROWS, look_up, rng=first.seed) == first


class TestFailures:
    def test_the_default_waits_about_a_minute(self, monkeypatch):
        monkeypatch.undo()
        delays, submit = [], calling.Caller.submit
        monkeypatch.setattr(
            calling.Caller, "submit", lambda self, job, delay=0: (delays.append(delay), submit(self, job))
        )
        for on_error in ("stop", "worst"):
            with pytest.warns(UserWarning, match="429"):
                race(NAMES, ROWS, failing(lambda number, _: number > 9), on_error=on_error)
            assert 55 < sum(delays) < 70
            delays.clear()
        with pytest.raises(InputError, match="TypeError"):
            race(NAMES, ROWS, lambda name: 1)
        assert sum(delays) < 1

    @pytest.mark.parametrize("parallel", [1, 8])
    @pytest.mark.parametrize("on_error", ["stop", "worst"])
    def test_a_rate_limit_is_waited_out_and_reported(self, on_error, parallel, monkeypatch):
        monkeypatch.setattr(calling, "FIRST_PAUSE", 0.002)
        began = {}

        def is_limited(number, _):
            return number > 50 and time.monotonic() < began.setdefault("at", time.monotonic()) + 0.1

        result = race(NAMES, ROWS, failing(is_limited), on_error=on_error, parallel=parallel)
        assert result == race(NAMES, ROWS, look_up, parallel=parallel)
        assert f"{result.n_retried} score" in repr(result)

    def test_an_outage_stops_the_race_and_scores_nothing(self, tmp_path):
        options = {"on_error": "worst", "retries": 0, "journal": tmp_path / "j"}
        with pytest.warns(UserWarning, match="outage"):
            stopped = race(NAMES, ROWS, failing(lambda number, _: number > 60), **options)
        assert (stopped.stopped, stopped.evaluations, stopped.n_failed) == ("failure", 60, 0)
        assert race(NAMES, ROWS, look_up, **options) == race(NAMES, ROWS, look_up)

    def test_a_candidate_that_always_fails_is_no_outage(self):
        result = race(NAMES, ROWS, failing(lambda _, cell: cell[0] == "a"), on_error="worst")
        assert (result.winner, result.stopped, result.n_failed > 0) == ("c", "done", True)

    @targets
    def test_failures_can_be_tried_again(self, tmp_path, target):
        options = {"on_error": "worst", "journal": tmp_path / "j", "target": target}
        harmed = race(NAMES, ROWS, failing(lambda _, cell: cell[0] == "c" and cell[1] % 3), **options)
        assert harmed.winner == "d"
        assert race(NAMES, ROWS, look_up, **options) == harmed
        mended = race(NAMES, ROWS, look_up, retry_failed=True, **options)
        assert (mended.winner, mended.n_failed, mended.n_retried) == ("c", 0, harmed.n_failed)
        assert race(NAMES, ROWS, look_up, **options) == mended


class TestKnown:
    @targets
    @pytest.mark.parametrize("form", ["result", "journal"])
    def test_an_earlier_race_is_not_paid_for_again(self, tmp_path, form, target):
        calls = Counter()

        def evaluate(*cell):
            calls[cell] += 1
            return look_up(*cell)

        first = race(NAMES[1:4], ROWS, evaluate, journal=tmp_path / "1", target=target, rng=0)
        options = {"known": first if form == "result" else tmp_path / "1", "target": target, "rng": 0}
        second = race(NAMES, ROWS, evaluate, journal=tmp_path / "2", **options)
        assert (second.winner, second.n_known, second.n_checked) == ("c", first.evaluations, 24)
        assert len(calls) == first.evaluations + second.evaluations
        assert race(NAMES, ROWS, evaluate, journal=tmp_path / "2", **options) == second
        assert race(NAMES, ROWS, look_up, known=second, target=target).n_known == len(calls)

    def test_a_table_is_joined_by_id_and_its_other_columns_count_as_tried(self):
        old = TABLE.drop(columns="d").assign(id=[f"q{row}" for row in ROWS]).sample(frac=1, random_state=0)
        field = (
            ["c", "d"],
            [{"id": f"q{row}", "text": [row]} for row in ROWS],
            lambda c, e: look_up(c, e["text"][0]),
        )
        result, wins = race(*field, known=old), TABLE["c"].sum()
        assert (result.winner, result.score, result.candidates[0].evaluations) == ("c", wins / 150, 0)
        assert result.proved.value == pytest.approx(beta.ppf(0.05 / 5, wins, 151 - wins))
        with pytest.raises(InputError, match="enter them all"):
            race(*field, known=old, target="population")

    @pytest.mark.parametrize("index", [list(ROWS), [f"q{row}" for row in ROWS]])
    @pytest.mark.parametrize("moved", ["examples", "known"])
    def test_pandas_frames_are_joined_by_their_index(self, index, moved):
        frames = {
            "examples": pd.DataFrame({"x": np.array(ROWS) + 0.5}, index),
            "known": TABLE.set_axis(index),
        }
        frames[moved] = frames[moved].sample(frac=1, random_state=0)
        result = race(NAMES, evaluate=lambda name, example: look_up(name, int(example["x"])), **frames)
        assert (result.winner, result.evaluations, result.n_differing) == ("c", 0, 0)

    def test_only_the_same_candidate_and_version_are_looked_up(self):
        first = race({"x": "c"}, ROWS, look_up)
        assert race({"x": "d"}, ROWS, look_up, known=first).n_known == 0
        assert race({"x": "c"}, ROWS, look_up, known=first, version=2).n_known == 0
        assert race([0, 1], ROWS, lambda k, row: k, known=TABLE.to_numpy()).n_known == 0

    @pytest.mark.parametrize(
        ("known", "message"),
        [
            (~TABLE, "another evaluate"),
            (TABLE[:99], "no ids"),
            (TABLE * 0.5 + 3, "outside the range"),
            (TABLE[:99].assign(id=[f"q{row}" for row in range(99)]), "Few examples have an id"),
            ("absent.csv", "read_scores"),
        ],
    )
    def test_what_does_not_fit_is_refused(self, known, message):
        with pytest.raises(InputError, match=message):
            race(NAMES, ROWS, look_up, known=known)

    @pytest.mark.parametrize("how", ["renamed", "bare", "another version"])
    def test_known_candidates_count_as_tried_even_if_no_score_is_reused(self, how):
        known = {"renamed": TABLE, "bare": TABLE.to_numpy(), "another version": race(NAMES, ROWS, look_up)}[
            how
        ]
        result = race({"x" if how == "renamed" else "c": "c"}, ROWS, look_up, known=known, version=2)
        wins, tried = TABLE["c"].sum(), 5 if how == "another version" else 6
        assert result.proved.value == pytest.approx(beta.ppf(0.05 / tried, wins, 151 - wins))

    @targets
    def test_the_groups_of_a_table_or_an_earlier_race_are_kept(self, tmp_path, target):
        ids, repos = [f"q{row}" for row in ROWS], np.array(ROWS) % 15
        field = NAMES, ids, lambda name, key: look_up(name, int(key[1:]))
        frame = TABLE.assign(id=ids, repo=repos).sample(frac=1, random_state=0)
        table = as_read(frame, groups="repo")
        race(*field, groups=repos, target=target, journal=tmp_path / "j")
        first = race(*field, known=table, target=target)
        assert first.population == "a random row of a new value of repo"
        for known in table, first, tmp_path / "j":
            rows = Race(*field[:2], known=known, target=target).terms.sample.rows
            assert sorted(repos[rows]) == list(range(15))
        assert len(Race(*field[:2], known=table, groups=False).terms.sample.rows) == 150
        some = as_read(frame[:100], groups="repo")
        assert race(*field, known=race(*field, known=some)).proved is None
        assert race(*field, known=some, groups=repos).proved.status == "proved"

    @pytest.mark.parametrize(
        ("column", "values"), [("date", pd.date_range("2020", periods=150)), ("fold", np.arange(150) % 5)]
    )
    def test_what_takes_a_proof_from_a_table_takes_it_from_the_race(self, column, values):
        table = as_read(TABLE.assign(**{column: values, "id": ROWS}), id_column="id")
        first = race(NAMES, ROWS, look_up, known=table)
        assert (first.proved, first.gap.status) == (None, "proved")
        assert race(NAMES, ROWS, look_up, known=first).proved is None
        assert race(NAMES, ROWS, look_up, known=table, groups=False).proved.status == "proved"
        with pytest.raises(InputError, match="independent rows"):
            Race(NAMES, ROWS, known=table, target="population")

    def test_known_scores_need_a_range_as_new_ones_do(self):
        losses = TABLE.to_numpy() * 0.3
        with pytest.raises(InputError, match="a loss other than 0 or 1"):
            Race(NAMES, ROWS, known=losses, lower_is_better=True)
        assert Race(NAMES, ROWS, known=losses, lower_is_better=True, score_range=(0, 1)).ask()
        for known in as_read(TABLE, score_range=(-1, 1)), race(NAMES, ROWS, look_up, score_range=(-1, 1)):
            with pytest.raises(InputError, match="from -1 to 1"):
                Race(NAMES, ROWS, known=known)

    def test_means_over_runs_are_refused(self):
        runs = pd.concat([TABLE.assign(id=ROWS, seed=seed) for seed in range(2)])
        with pytest.raises(InputError, match="runs"):
            Race(NAMES, ROWS, known=as_read(runs, runs="seed"))

    def test_swebenchs_older_systems_guide_the_race_of_the_newest(self, real_data):
        table = np.asarray(read_scores(real_data / "tables" / "swebench_verified.csv"))
        field = range(114, 134), range(500), lambda k, row: table[row, k]
        cold, warm = (
            np.mean([race(*field, known=known, rng=seed).share for seed in range(3)])
            for known in (None, table[:, :114])
        )
        assert warm < 0.9 * cold


class TestBatches:
    @targets
    def test_a_batch_is_one_candidates_examples(self, target):
        sizes = []

        def evaluate(name, rows):
            sizes.append(len(rows))
            return TABLE[name].to_numpy()[rows]

        result = race(NAMES, ROWS, evaluate, batch=8, target=target)
        assert (result.winner, max(sizes) <= 8, np.mean(sizes) > 3) == ("c", True, True)
        assert sum(sizes) == result.evaluations + result.n_check_calls
        assert race(NAMES, ROWS, evaluate, batch=8, target=target, budget=21).evaluations == 21

    def test_one_bad_example_fails_alone(self):
        result = race(["c"], ROWS, lambda _, rows: [row / row for row in rows], batch=16, on_error="worst")
        assert (result.n_failed, result.score) == (1, 149 / 150)

    @pytest.mark.parametrize("answer", [1, [1], "1111", np.array(1)])
    def test_a_batch_needs_a_score_for_each_example(self, answer):
        with pytest.raises(InputError, match="list of their scores"):
            race(NAMES, ROWS, lambda *_: answer, batch=4)

    def test_a_wide_window_is_not_filled_with_needless_calls(self):
        rng = np.random.default_rng(0)
        table = rng.logistic(size=(600, 12)) + 1.5 * rng.normal(size=(600, 1)) + np.linspace(0, 1, 12) > 0
        contest, rounds = Race(range(12), range(600), parallel=256), 0
        while calls := contest.ask():
            rounds += 1
            for call in calls:
                contest.tell(call, table[call.example, call.candidate])
        assert (contest.result().share < 0.65, rounds <= 50) == (True, True)


class TestOnTheCallersLoop:
    def test_it_awaits_there_and_gives_the_same_result(self):
        async def main():
            loop = asyncio.get_running_loop()

            async def evaluate(name, row):
                assert asyncio.get_running_loop() is loop
                return look_up(name, row)

            return await race_async(NAMES, ROWS, evaluate, parallel=8, retries=0)

        assert asyncio.run(main()) == race(NAMES, ROWS, look_up, parallel=8)

    @pytest.mark.parametrize("is_resumed", [False, True])
    def test_cancelling_frees_the_journal(self, tmp_path, is_resumed):
        if is_resumed:
            race(NAMES, ROWS, look_up, journal=tmp_path / "j", budget=50)

        async def main():
            async def evaluate(name, row):
                task.cancel()
                return await asyncio.sleep(0.05, look_up(name, row))

            await (task := asyncio.create_task(race_async(NAMES, ROWS, evaluate, journal=tmp_path / "j")))

        with pytest.raises(asyncio.CancelledError):
            asyncio.run(main())
        assert race(NAMES, ROWS, look_up, journal=tmp_path / "j").n_resumed >= 1
