"""The journal's file: recovery, refusals that change nothing, and fingerprints."""

import json
import os
import re
import shutil
import subprocess
import sys
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest
from journals_v1 import uses

from rademacher import InputError
from rademacher.machine.fingerprints import fingerprint, lasting_fingerprint
from rademacher.machine.journal import Journal

FORMER = Path(uses.__file__).parent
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
        (lambda text: text.replace(b'"version":2', b'"version":3'), "Upgrade"),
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
    values += [partial(max, 1), partial(max, 2), *[lambda k=k: k for k in (1, 2)]]
    assert len(set(map(fingerprint, values))) == len(values)
    assert fingerprint({"a": np.int64(1), "b": (2.5,)}) == fingerprint({"b": np.array([2.5]), "a": 1})


def test_fingerprints_are_the_same_in_another_process():
    value = "[{'a', 'b', 'c'}, object(), print, {'k': 0.1}]"
    code = f"from rademacher.machine.fingerprints import fingerprint; print(fingerprint({value}))"
    printed = subprocess.check_output([sys.executable, "-c", code], env=os.environ | {"PYTHONHASHSEED": "7"})
    assert printed.decode().strip() == fingerprint([{"a", "b", "c"}, object(), print, {"k": 0.1}])


@pytest.mark.parametrize("digest", [fingerprint, lasting_fingerprint])
def test_plain_data_and_files_are_known_by_their_whole_content(tmp_path, digest):
    @dataclass(frozen=True)
    class Settings:
        temperature: float

    values = [
        re.compile("a").search,
        re.compile("b").search,
        "".format,
        "Q: {}".format,
        Settings(0),
        Settings(1),
    ]
    prints = list(map(digest, [*values, pd.Series([1], ["a"]), pd.Series([1], ["b"])]))
    for last in "ab":
        (path := tmp_path / "weights").write_text("0" * 100_000 + last)
        prints.append(digest(path))
    assert len(set(prints)) == len(prints)


def test_other_objects_last_through_their_counters_and_docstrings():
    @dataclass
    class Agent:
        prompt: str
        tokens: int = field(default=0, compare=False)
        temperature: float = 0.0

    def rule():
        """One docstring."""

    before = lasting_fingerprint([Agent("a"), rule, SimpleNamespace(key="1")])

    def rule():
        """Another."""

    assert lasting_fingerprint([Agent("a", 9), rule, SimpleNamespace(key="2")]) == before
    for changed in Agent("b"), Agent("a", temperature=0.7):
        assert lasting_fingerprint([changed, rule, SimpleNamespace(key="1")]) != before


@pytest.mark.parametrize("name", uses.USES)
def test_journals_of_version_1_resume_whole(name, tmp_path):
    path = shutil.copy(FORMER / f"{name}.jsonl", tmp_path)
    before = (FORMER / f"{name}.jsonl").read_text()
    for _ in range(2):
        result = uses.USES[name](path)
        expected = json.loads((FORMER / "answers.json").read_text())[name]
        if name == "race_half":  # its further draws are today's
            expected["evaluations"] = result.evaluations
        assert uses.answer(result) == pytest.approx(expected)
        assert result.n_resumed >= max(1, before.count('"score":'))
    assert Path(path).read_text().startswith(before)


@pytest.mark.parametrize("name", ["race", "confirm", "attempts"])
def test_journals_of_version_1_are_checked_too(name, tmp_path):
    with pytest.raises(InputError, match=r"another evaluate|spent"):
        uses.USES[name](shutil.copy(FORMER / f"{name}.jsonl", tmp_path), lambda skill, row: row % 2)


@pytest.mark.skipif(not hasattr(os, "fork"), reason="needs fork")
def test_a_forked_worker_keeps_no_lock_when_the_run_dies(tmp_path):
    script = (
        "import os, sys\n"
        "from rademacher.machine.journal import Journal\n"
        f"journal = Journal({str(tmp_path / 'j')!r}, 'race', {{}})\n"
        "if not os.fork():\n"
        "    print(flush=True), sys.stdin.read()\n"
        "os._exit(0)"
    )
    with subprocess.Popen(
        [sys.executable, "-c", script], stdin=subprocess.PIPE, stdout=subprocess.PIPE
    ) as run:
        run.stdout.readline(), run.wait()
        with Journal(tmp_path / "j", "race", {}) as journal:
            assert not journal.is_new
