"""The journal's file: recovery, refusals that change nothing, and fingerprints."""

import os
import re
import subprocess
import sys
from dataclasses import dataclass
from functools import partial

import numpy as np
import pandas as pd
import pytest

from rademacher import InputError
from rademacher.machine.fingerprints import evaluate_mark, fingerprint
from rademacher.machine.journal import Journal

ENTRIES = [{"a": 1}, {"b": "é\n"}, {"c": [0.1]}]


def written(path):
    with Journal(path, "race", {"seed": 0}) as journal:
        for entry in ENTRIES:
            journal.append(entry)
    return path.read_bytes()


def test_a_journal_cut_at_any_byte_keeps_every_whole_entry(tmp_path):
    path = tmp_path / "j"
    whole = written(path)
    for size in range(len(whole) + 1):
        path.write_bytes(whole[:size])
        with Journal(path, "race", {"seed": 0}) as journal:
            assert journal.entries == ENTRIES[: max(0, whole[: size + 1].count(b"\n") - 1)]
            for entry in ENTRIES[len(journal.entries) :]:
                journal.append(entry)
        assert path.read_bytes() == whole


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda text: text.replace(b'"seed":0', b'"seed":1') + b'{"torn', "another race: it differs in seed"),
        (lambda text: text.replace(b"race", b"holdout"), "journal of a holdout"),
        (lambda text: text.replace(b'"version":1', b'"version":2'), "Upgrade"),
        (lambda text: text.replace(b'{"a":1}', b'{"a"'), "Line 2"),
        (lambda text: b"a,b\n1,2\n", "not a journal"),
        (lambda text: b"one line", "not a journal"),
    ],
)
def test_a_refusal_leaves_the_file_as_it_is(tmp_path, change, message):
    path = tmp_path / "j"
    path.write_bytes(before := change(written(path)))
    with pytest.raises(InputError, match=message):
        Journal(path, "race", {"seed": 0})
    assert path.read_bytes() == before


def test_a_journal_in_use_or_out_of_reach_is_refused(tmp_path):
    with Journal(tmp_path / "j", "race", {}), pytest.raises(InputError, match="in use"):
        Journal(tmp_path / "j", "race", {})
    for path in (tmp_path, tmp_path / "absent" / "j", True):
        with pytest.raises(InputError, match="journal"):
            Journal(path, "race", {})


def test_fingerprints_follow_content():
    @dataclass
    class Prompt:
        text: str

    long = np.zeros(5000)
    values = [
        1,
        "1",
        [1, 2],
        [2, 1],
        {"a": 1},
        Prompt("a"),
        Prompt("b"),
        long,
        np.r_[long[1:], 1],
        b"1",
        None,
    ]
    values += [partial(max, 1), partial(max, 2), *[lambda k=k: k for k in (1, 2)], lambda: 1, lambda: 2]
    assert len(set(map(fingerprint, values))) == len(values)
    assert fingerprint({"a": np.int64(1), "b": (2.5,)}) == fingerprint({"b": np.array([2.5]), "a": 1})


def test_fingerprints_are_the_same_in_another_process():
    value = "[{'a', 'b', 'c'}, object(), print, {'k': 0.1}]"
    code = f"from rademacher.machine.fingerprints import fingerprint; print(fingerprint({value}))"
    printed = subprocess.check_output([sys.executable, "-c", code], env=os.environ | {"PYTHONHASHSEED": "7"})
    assert printed.decode().strip() == fingerprint([{"a", "b", "c"}, object(), print, {"k": 0.1}])


def test_things_that_act_differently_have_different_fingerprints(tmp_path):
    def with_prompt(prompt):
        return eval("lambda question: PROMPT + question", {"PROMPT": prompt})

    def model(answer):
        return type("Model", (), {"__call__": answer, "__module__": "__main__"})()

    values = [
        re.compile("a").search,
        re.compile("b").search,
        "".format,
        "Q: {}".format,
        with_prompt("a"),
        with_prompt("b"),
    ]
    values += [model(lambda _: 0), model(lambda _: 1), pd.Series([1], ["a"]), pd.Series([1], ["b"])]
    prints = list(map(fingerprint, values))
    for text in "ab":
        (path := tmp_path / "prompt.txt").write_text(text)
        prints.append(fingerprint(path))
    assert len(set(prints)) == len(prints)


def test_an_evaluate_is_known_by_its_code_and_texts_but_not_by_its_counters():
    class Grader:
        def __init__(self, model, calls=0):
            self.model, self.calls = model, calls

        def __call__(self, *_):
            return self.model

    def retried(function):
        return lambda *arguments: function(*arguments)

    different = [
        Grader("a"),
        Grader("b"),
        lambda model="a": model,
        lambda model="b": model,
        retried(lambda: 0),
        retried(lambda: 1),
    ]
    assert len(set(map(evaluate_mark, different))) == len(different)
    assert evaluate_mark(Grader("a", calls=9)) == evaluate_mark(Grader("a"))
