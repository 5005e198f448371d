"""The split, the single confirmation, the attempts, and the journal that guards them."""

import json
import subprocess
import sys
from dataclasses import make_dataclass
from functools import partial

import numpy as np
import pandas as pd
import polars as pl
import pytest
from scipy import stats

from rademacher import Holdout, InputError, Question, compare

NUMBERS = list(range(80))


def below(cut, number):
    return number < cut


def always(candidate, example):
    return 1


class Spy:
    """`below`, which keeps its calls and can raise at one of them."""

    def __init__(self, raises_at=None, error=RuntimeError):
        self.calls, self.raises_at, self.error = [], raises_at, error

    def __call__(self, cut, number):
        if len(self.calls) == self.raises_at:
            self.raises_at = None
            raise self.error
        self.calls.append((cut, number))
        return below(cut, number)


@pytest.fixture
def journal(tmp_path):
    return tmp_path / "holdout.jsonl"


def visits(n=120):
    return [{"patient_id": f"P{k // 4}", "x": k * 0.37 % 1, "notes": [k]} for k in range(n)]


def test_the_search_and_the_confirmation_share_no_row():
    holdout = Holdout(NUMBERS, spy := Spy(), sealed=0.25)
    assert holdout.score(40) == np.mean(np.array(holdout.search_examples) < 40)
    assert [number for _, number in spy.calls] == holdout.search_examples
    found = holdout.confirm({"low": 30, "high": 70}, baseline="low")
    sealed = np.setdiff1d(NUMBERS, holdout.search_examples)
    assert sorted(spy.calls[60:100]) == [(cut, number) for cut in (30, 70) for number in sealed]
    direct = compare({"low": sealed < 30, "high": sealed < 70}, baseline="low")
    assert (found.n, found.winner, found.best_estimator) == (20, "high", 70)
    assert (found.proved, found.baseline.proved) == (direct.proved, direct.baseline.proved)
    assert json.loads(found.to_json())["proved"]["status"] == "proved"


def test_a_range_is_a_list_of_finalists():
    assert Holdout(NUMBERS, below).confirm(range(30, 71, 40)).best_estimator == 70


def test_finalists_are_named_as_in_a_race():
    found = Holdout(NUMBERS, below).confirm([1, 70, 70, 0], baseline=1)
    assert (found.winner, list(found.row_scores)) == (70, [1, 70, 0])


def test_the_default_split_follows_the_rows_and_a_seed_their_positions():
    def sealed(start, **seed):
        return [number - start for number in Holdout(range(start, start + 80), below, **seed).search_examples]

    assert sealed(0) == sealed(0) != sealed(1)
    assert sealed(0, rng=0) == sealed(1, rng=0)


@pytest.mark.parametrize(
    "spend", [lambda h: h.confirm([30, 70]), lambda h: h.attempt(70, 0.5, max_attempts=2)]
)
def test_calls_may_be_parallel_async_batched_and_retried(spend):
    async def batched(cut, numbers):
        assert len(numbers) <= 16
        return np.array(numbers) < cut

    plain = spend(Holdout(NUMBERS, below))
    assert spend(Holdout(NUMBERS, batched, batch=16, parallel=3)) == plain
    assert spend(Holdout(NUMBERS, below, parallel=3)) == plain
    retried = spend(Holdout(NUMBERS, Spy(raises_at=30)))
    assert (retried, retried.n_retried) == (plain, 1)


def test_an_outage_scores_no_sealed_row():
    is_down = True

    def evaluate(cut, number):
        if is_down and len(spy.calls) > 50:
            raise ConnectionError
        return spy(cut, number)

    holdout, spy = Holdout(NUMBERS, evaluate, on_error="worst"), Spy()
    with pytest.raises(ConnectionError, match="outage"):
        holdout.confirm([30, 70])
    is_down = False
    assert holdout.confirm([30, 70]) == Holdout(NUMBERS, below).confirm([30, 70])


def test_an_attempt_with_a_changed_evaluate_is_a_new_one():
    settings = {"shift": 0}
    holdout = Holdout(NUMBERS, lambda cut, number: number < cut + settings["shift"])
    assert [holdout.attempt(10, 0.7, max_attempts=3).number for _ in "ab"] == [1, 1]
    settings["shift"] = 70
    assert (found := holdout.attempt(10, 0.7, max_attempts=3)).passed
    assert found.number == 2
    settings["shift"] = 40
    with pytest.raises(InputError, match="has passed"):
        holdout.attempt(10, 0.7, max_attempts=3)


def test_pinned_bounds():
    assert Holdout(NUMBERS, below).confirm([99]).proved.value == pytest.approx(0.05 ** (1 / 40))
    passed = Holdout(NUMBERS, below).attempt(99, 0.87, max_attempts=10)
    assert passed.proved.value == pytest.approx(0.005 ** (1 / 40))
    assert (passed.proved.status, passed.proved.confidence) == ("proved", 0.95)
    assert "at least 0.875 (proved)" in " ".join(repr(passed).split())
    assert not Holdout(NUMBERS, below).attempt(99, 0.88, max_attempts=10)
    loss = Holdout(NUMBERS, below, sealed=1, lower_is_better=True, score_range=(0, 1))
    assert loss.attempt(8, 0.3, max_attempts=5).proved.value == pytest.approx(stats.beta.ppf(0.99, 9, 72))


@pytest.mark.parametrize(
    "form",
    [
        list,
        pd.DataFrame,
        pl.DataFrame,
        lambda rows: pd.DataFrame(rows).set_index("patient_id"),
        lambda rows: [{"input": row["x"], "metadata": row} for row in rows],
        lambda rows: [make_dataclass("Visit", row)(**row) for row in rows],
    ],
)
def test_individuals_stay_on_one_side(form):
    examples = form(visits())
    holdout = Holdout(examples, always)
    assert type(holdout.search_examples) is type(examples)
    found = holdout.confirm([0])
    assert (len(holdout.search_examples), found.unit, found.n_units) == (60, "group", 15)
    assert found.proved.value == pytest.approx(0.05 ** (1 / 15))


@pytest.mark.parametrize("groups", [None, np.arange(120)])
@pytest.mark.parametrize(
    "copy", [str, lambda k: np.array([k, 0.5]), lambda k: {"chat": [{"user": k}]}, lambda k: (k, None)]
)
def test_copies_are_asked_about_and_then_split_or_pooled(copy, groups):
    examples = [copy(k % 40) for k in range(120)]
    with pytest.raises(Question, match="recur by chance") as asked:
        Holdout(examples, always, groups=groups)
    by_row, pooled = ({"groups": groups} | reading.options for reading in asked.value.readings)
    assert Holdout(examples, always, **by_row).confirm([0]).n_units == 60
    holdout = Holdout(examples, always, **pooled)
    assert len(holdout.search_examples) == 3 * len(set(map(repr, holdout.search_examples))) == 60
    found = holdout.confirm([0])
    assert found.n_units == 20
    assert "Copies" in found.caveats[0]


def test_an_id_hides_no_copy_unless_it_is_the_example():
    twice = [{"id": k, "input": [k % 50]} for k in range(100)]
    assert Holdout(twice, always, copies="pool").confirm([0]).n_units == 25
    labelled = [{"id": k, "label": k % 2} for k in range(100)]
    assert Holdout(labelled, always).confirm([0]).n_units == 50


def test_groups_that_share_a_copy_are_joined():
    assert (
        Holdout(list("abbcde"), always, groups=[1, 1, 2, 2, 3, 3], sealed=1, copies="pool")
        .confirm([0])
        .n_units
        == 2
    )


def test_dated_rows_are_asked_about_and_get_no_proof():
    days = pd.DataFrame({"date": pd.date_range("2024-01-01", periods=80)[::-1], "x": np.arange(80) % 7})
    with pytest.raises(Question, match="time_series=True"):
        Holdout(days, always)
    assert Holdout(days, always, time_series=False).confirm([0]).n_units == 40
    holdout = Holdout(days, lambda cut, row: row["x"] < cut, time_series=True)
    assert holdout.search_examples["date"].max() == days["date"][40]
    with pytest.raises(InputError, match="Use confirm"):
        holdout.attempt(5, 0.5, max_attempts=2)
    assert holdout.confirm([5]).proved is None


def test_training_rows_are_asked_about():
    rows = [{"x": k / 7, "split": "train" if k % 4 else "test"} for k in range(80)]
    with pytest.raises(Question, match="split=test"):
        Holdout(rows, always)
    holdout = Holdout(rows, always, where="split=test")
    assert [row["split"] for row in holdout.search_examples] == ["test"] * holdout.n_sealed == ["test"] * 10


def test_scores_that_cluster_are_asked_about(journal):
    rows = [{"rig": f"r{k // 10}", "x": k * 0.37 % 1} for k in range(400)]

    def evaluate(_, row):
        return int(row["rig"][1:]) % 4 > 0

    with pytest.raises(Question, match="groups=False"):
        Holdout(rows, evaluate, journal=journal).confirm([0])
    assert Holdout(rows, evaluate, journal=journal, groups=False).confirm([0]).proved > 0.6
    with pytest.raises(Question, match="fresh"):
        Holdout(rows, evaluate).attempt(0, 0.5, max_attempts=2)


@pytest.mark.parametrize("on_disk", [False, True])
def test_sealed_rows_are_spent_once(journal, on_disk):
    spy = Spy()
    first = Holdout(NUMBERS, spy, journal=journal if on_disk else None)
    second = Holdout(NUMBERS, spy, journal=journal) if on_disk else first
    found = first.confirm({"a": 60, "b": 70})
    repeated = second.confirm({"a": 60, "b": 70})
    assert (repeated, repeated.n_resumed, repeated.n_checked) == (found, 80, 24)
    assert (found.journal, found.journal_is_new) == (str(journal) if on_disk else None, on_disk)
    for again in (
        partial(second.confirm, {"a": 60, "b": 71}),
        partial(second.confirm, {"a": 60}),
        partial(second.confirm, {"a": 60, "b": 70}, baseline="a"),
    ):
        with pytest.raises(InputError, match="already spent"):
            again()
    assert len(spy.calls) == 80 + 24 + 24
    with pytest.raises(InputError, match="already spent by confirm"):
        second.attempt(70, 0.5, max_attempts=3)


@pytest.mark.parametrize(
    "change", [{"rng": 1}, {"sealed": 0.4}, {"groups": np.arange(80) // 2}, {"examples": NUMBERS[::-1]}]
)
def test_a_journal_refuses_another_split(journal, change):
    Holdout(NUMBERS, below, journal=journal)
    with pytest.raises(InputError, match="another holdout"):
        Holdout(**{"examples": NUMBERS, "evaluate": below, "journal": journal, **change})


def test_no_function_gets_the_scores_of_another(journal):
    def asking(model):
        return lambda rule, number: rule(number) and (model == "large" or number % 3 > 0)

    def wide(number):
        return number < 70

    Holdout(NUMBERS, asking("large"), journal=journal).confirm([wide])
    with pytest.raises(InputError, match="another evaluate"):
        Holdout(NUMBERS, asking("small"), journal=journal).confirm([wide])

    def wide(number):
        return number < 10

    with pytest.raises(InputError, match="other finalists"):
        Holdout(NUMBERS, asking("large"), journal=journal).confirm([wide])
    with pytest.raises(InputError, match="differs in version"):
        Holdout(NUMBERS, asking("large"), journal=journal, version=2).confirm([wide])


def test_a_killed_confirmation_resumes_with_the_same_finalists_only(journal):
    script = (
        "import os, rademacher\n"
        "evaluate = lambda cut, number: number < cut if number < 40 else os._exit(9)\n"
        f"rademacher.Holdout(range(80), evaluate, journal={str(journal)!r}).confirm([30, 70])"
    )
    assert subprocess.run([sys.executable, "-c", script]).returncode == 9
    holdout = Holdout(NUMBERS, spy := Spy(), journal=journal)
    with pytest.raises(InputError, match="finalists"):
        holdout.confirm([70])
    found = holdout.confirm([30, 70])
    assert 0 < found.n_resumed == 80 - len(spy.calls) + found.n_check_calls
    assert found.proved == Holdout(NUMBERS, below).confirm([30, 70]).proved


def test_a_journal_that_is_in_use_or_emptied_is_refused(journal):
    other = Holdout(NUMBERS, below, journal=journal)
    holdout = Holdout(NUMBERS, lambda cut, number: other.confirm([cut]), journal=journal)
    with pytest.raises(InputError, match="in use"):
        holdout.confirm([1])
    journal.unlink()
    with pytest.raises(InputError, match="lost its record"):
        holdout.confirm([2])


def test_every_failure_looks_the_same(tmp_path):
    searched, seen = Holdout(NUMBERS, below).search_examples, set()
    for behaviour in [lambda: 0, lambda: 0.5, lambda: 1 / 0, lambda: 7, lambda: None]:
        (journal := tmp_path / "journal").unlink(missing_ok=True)
        holdout = Holdout(
            NUMBERS, lambda _, n, acts=(behaviour,): n in searched or acts[0](), journal=journal
        )
        failed = holdout.attempt("prompt", 0.6, max_attempts=3)
        seen.add((failed.passed, failed.score, repr(failed), failed.to_json(), journal.read_text()))
    assert [each[:2] for each in seen] == [(False, None)]


def test_attempts_are_counted_across_runs(journal):
    def attempt(cut, evaluate=None, most=3):
        return Holdout(NUMBERS, evaluate or Spy(), journal=journal, retries=0).attempt(
            cut, 0.7, max_attempts=most
        )

    assert [attempt(cut).number for cut in (10, 10, 20)] == [1, 1, 2]
    with pytest.raises(RuntimeError):  # on the search row, which uses no attempt
        attempt(80, Spy(raises_at=0))
    with pytest.raises(InputError, match="max_attempts"):
        attempt(80, most=4)
    with pytest.raises(KeyboardInterrupt):
        attempt(80, Spy(40, KeyboardInterrupt))
    with pytest.raises(InputError, match="no attempt is left"):
        attempt(80)
    with pytest.raises(InputError, match="already spent by attempt"):
        Holdout(NUMBERS, below, journal=journal).confirm([80])


def test_a_pass_ends_the_attempts(journal):
    passed = Holdout(NUMBERS, Spy(raises_at=30), journal=journal, retries=0).attempt(80, 0.7, max_attempts=3)
    assert (passed.passed, passed.score) == (True, 39 / 40)
    assert "1 call failed" in repr(passed)
    holdout = Holdout(NUMBERS, Spy(), journal=journal)
    assert holdout.attempt(80, 0.7, max_attempts=3) == passed
    with pytest.raises(InputError, match="has passed"):
        holdout.attempt(81, 0.7, max_attempts=3)


def test_a_mistaken_call_spends_nothing():
    holdout = Holdout(NUMBERS, lambda params, number: number < params["cut"])
    holdout.score({"cut": 3})
    for call, message in [
        (partial(holdout.confirm, {"cut": 3}), "one candidate"),
        (partial(holdout.confirm, []), "no finalists"),
        (partial(holdout.confirm, {"a": {"cut": 3}}, baseline="b"), "baseline"),
        (partial(holdout.attempt, {"cut": 3}, 70, max_attempts=2), "bar must"),
        (partial(holdout.attempt, {"cut": 3}, 0.7, max_attempts=0), "max_attempts"),
    ]:
        with pytest.raises(InputError, match=message):
            call()
    assert holdout.confirm([{"cut": 70}]).proved


def test_a_proof_needs_a_range():
    assert Holdout(NUMBERS, max).confirm([50]).proved is None
    assert Holdout(NUMBERS, max, score_range=(0, 100)).confirm([50]).proved > 45
    with pytest.raises(InputError, match="score_range"):
        Holdout(NUMBERS, below, lower_is_better=True).attempt(5, 0.5, max_attempts=2)


def squared_error(guess, number):
    return (guess - number) ** 2


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"examples": "rows.csv"}, "must be a list"),
        ({"examples": []}, "no examples"),
        ({"examples": [1, 1], "copies": "pool"}, "cannot be split"),
        ({"sealed": 40}, "share"),
        ({"sealed": 1.0}, "Every example is sealed"),
        ({"evaluate": None}, "function"),
        ({"evaluate": squared_error}, "lower_is_better=True"),
        ({"evaluate": lambda *_: "1"}, "returned '1' for example"),
        ({"evaluate": lambda *_: np.nan}, "returned nan"),
        ({"evaluate": max, "score_range": (0, 1)}, "from 0 to 1"),
        ({"groups": "site"}, "site"),
    ],
)
def test_bad_input(change, message):
    with pytest.raises(InputError, match=message):
        Holdout(**{"examples": NUMBERS, "evaluate": below, **change}).score(2)


@pytest.mark.parametrize(
    "spend", [lambda holdout: holdout.confirm([0]), lambda holdout: holdout.attempt(0, 0.1, max_attempts=1)]
)
def test_scores_that_wander_are_asked_about(spend, tmp_path):
    def seasonal(candidate, day):
        return 0.5 + 0.4 * np.sin(day / 100)

    holdout = partial(Holdout, range(600), seasonal, journal=tmp_path / "journal")
    with pytest.raises(Question, match="drift"):
        spend(holdout())
    assert spend(holdout(time_series=False)).proved.status == "proved"


def test_a_baseline_that_never_answers_is_not_beaten():
    is_down = True

    def evaluate(cut, number):
        if is_down and cut == 70:
            raise ConnectionError
        return below(cut, number)

    holdout = Holdout(NUMBERS, evaluate, on_error="worst")
    with pytest.raises(ConnectionError, match="outage"):
        holdout.confirm([30, 70], baseline=70)
    is_down = False
    assert holdout.confirm([30, 70], baseline=70).n_failed == 0


def test_a_score_beyond_the_range_in_the_search_is_remembered(tmp_path):
    def evaluate(cut, number):
        return 5.0 if cut == 0 else below(cut, number)

    first = Holdout(NUMBERS, evaluate, journal=tmp_path / "journal")
    first.score(0)
    assert first.confirm([30, 70]).proved is None
    assert Holdout(NUMBERS, evaluate, journal=tmp_path / "journal").confirm([30, 70]).proved is None
