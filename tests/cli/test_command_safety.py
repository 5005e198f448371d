"""What a script may rely on: the exit code, the files that survive, and one answer at any file size."""

import errno
import json
import os
import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import numpy as np
import openpyxl
import pandas as pd
import pytest

from rademacher import InputError, compare, read_scores
from rademacher.cli import COMMANDS
from rademacher.readers.tables.large_text import StreamedText

N = 120
CALLS = [
    "compare scores.csv",
    "compare scores.csv --baseline kite",
    "compare scores.csv --unbounded",
    "gate scores.csv --baseline kite --challenger osprey --rule score>=baseline",
    "plan scores.csv --tolerance 0.05",
    "complexity scores.csv",
    "complexity rows.csv --class stumps",
    "certify rows.csv --target sick --class stumps",
    "plan --margin 0.05 --n-candidates 10",
    "plan --n 500 --n-candidates 10",
    "plan --n 500 --margin 0.1",
    "plan --n 500 --class stumps --n-features 3",
    "plan --margin 0.1 --vc 3",
    "plan scores.csv --gap 0.05",
    "probe rows.csv --target sick --model tree --draws 4 --jobs 1",
    "probe rows.csv --target sick --model tree --draws 4 --jobs 1 --vary max_depth=1,2",
    "probe rows.csv --target sick --model tree --draws 4 --jobs 1 --sizes 40,80",
    "audit rows.csv --loss sick",
    "audit scores.csv --correct kite",
    "threshold rows.csv --score risk --target sick --min-precision 0.6",
    "threshold rows.csv --score risk --target sick --min-precision 0.999",
    "threshold rows.csv --score risk --target sick --min-recall 0.6",
    "threshold rows.csv --score risk --target sick --max-fpr 0.3",
    "race --replay scores.csv",
]
GATES = [
    ("compare scores.csv", "--require-score 0.99"),
    ("compare scores.csv --baseline kite", "--require-gain 0.9"),
    ("audit rows.csv --loss sick", "--fail-if-worse"),
    ("threshold rows.csv --score risk --target sick --min-precision 0.999", "--require"),
]
FAILING = ("compare", "scores.csv", "--require-score", "0.99")


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    rng = np.random.default_rng(3)
    scores = pd.DataFrame(rng.random((N, 3)) < [0.5, 0.6, 0.8], columns=["kite", "heron", "osprey"])
    scores.astype(int).to_csv("scores.csv", index=False)
    risk = rng.random(N)
    sick = (risk + rng.normal(0, 0.1, N) > 0.5).astype(int)
    pd.DataFrame({"risk": risk, "width": rng.random(N), "sick": sick}).to_csv("rows.csv", index=False)


def files():
    return {path.name: path.read_bytes() for path in Path().iterdir()}


def raising(error):
    def fail(*arguments, **options):
        raise error

    return fail


class TestExitCodes:
    @pytest.mark.parametrize(("call", "gate"), GATES)
    def test_only_the_gate_gives_1(self, call, gate, run):
        assert run(*call.split()).exit_code == 0
        outcome = run(*call.split(), *gate.split())
        assert (outcome.exit_code, "Gate failed" in outcome.stderr) == (1, True)

    @pytest.mark.parametrize(("call", "gate"), GATES)
    @pytest.mark.parametrize(
        "content",
        [
            None,
            b"",
            b"kite,risk,sick\n",
            bytes(range(256)),
            b"PK\3\4cut",
            b"PAR1cut",
            b"\x1f\x8bcut",
            b'{"a": [1,',
        ],
        ids=["absent", "empty", "header", "binary", "zip", "parquet", "gzip", "json"],
    )
    def test_bad_input_gives_2(self, call, gate, content, run):
        path = Path(call.split()[1])
        path.unlink()
        if content is not None:
            path.write_bytes(content)
        outcome = run(*call.split(), *gate.split())
        assert (outcome.exit_code, outcome.stdout) == (2, "")
        assert path.name in outcome.stderr

    @pytest.mark.parametrize("flag", ["--csv", "--html"])
    @pytest.mark.parametrize("path", [".", "absent/out", "scores.csv/out", "x" * 300], ids=lambda p: p[:14])
    def test_an_unwritable_output_gives_2(self, flag, path, run):
        outcome = run(*FAILING, flag, path)
        assert (outcome.exit_code, f"{flag} cannot write" in outcome.stderr) == (2, True)

    def test_a_full_disk_gives_2_and_leaves_no_draft(self, run, monkeypatch):
        before = files()
        monkeypatch.setattr(os, "fsync", raising(OSError(errno.ENOSPC, "No space left on device")))
        outcome = run(*FAILING, "--csv", "out.csv")
        assert (outcome.exit_code, "No space left" in outcome.stderr) == (2, True)
        assert files() == before

    def test_unwritable_standard_output_gives_2(self):
        command = [sys.executable, "-c", "from rademacher.cli import main; main()", *FAILING]
        with open("rows.csv") as read_only:
            outcome = subprocess.run(command, stdout=read_only, stderr=subprocess.PIPE, text=True)
        assert (outcome.returncode, "Traceback" in outcome.stderr) == (2, False)

    @pytest.mark.parametrize(
        ("error", "code", "words"),
        [
            (ZeroDivisionError(), 70, "a fault in rademacher"),
            (ValueError(), 70, "a fault in rademacher"),
            (BaseException("a panic"), 70, "a fault in rademacher"),
            (MemoryError(), 2, "not enough memory"),
            (KeyboardInterrupt(), 130, "Interrupted"),
        ],
    )
    def test_a_fault_is_no_failed_gate(self, error, code, words, run, monkeypatch):
        monkeypatch.setattr("rademacher.readers.scores.open_scores", raising(error))
        outcome = run(*FAILING)
        assert (outcome.exit_code, words in outcome.stderr) == (code, True)

    def test_a_stray_cell_in_the_last_row_is_refused_before_loading(self, run):
        book = openpyxl.Workbook()
        for row in [("id", "kite"), ("q1", 1), ("q2", 0)]:
            book.active.append(row)
        book.active["AT1048576"] = "x"
        book.save("stray.xlsx")
        outcome = run("compare", "stray.xlsx")
        assert (outcome.exit_code, "AT1048576" in outcome.stderr) == (2, True)


class TestOverwriting:
    @pytest.mark.parametrize("flag", ["--csv", "--html"])
    @pytest.mark.parametrize("header", ["id,score", "name,score", "name,rank", "subject,value"])
    def test_a_forgotten_output_name_costs_no_input(self, flag, header, run):
        for k, name in enumerate("abc"):
            Path(f"{name}.csv").write_text(header + "".join(f"\nq{i},{int(i % 4 > k)}" for i in range(20)))
        before = files()
        outcome = run("compare", flag, "a.csv", "b.csv", "c.csv")
        assert (outcome.exit_code, "a.csv" in outcome.stderr) == (2, True)
        assert files() == before

    def test_every_command_is_tried(self):
        assert {call.split()[0] for call in CALLS} == set(COMMANDS)

    @pytest.mark.parametrize("call", CALLS)
    def test_a_command_replaces_its_own_output(self, call, run):
        outputs = [Path("out.csv"), Path("page")]  # without a suffix, a page is known by its content
        arguments = (*call.split(), "--csv", outputs[0], "--html", outputs[1])
        first = run(*arguments)
        assert first.exit_code == 0, first.stderr
        for path in outputs:
            path.write_bytes(path.read_bytes() + b"left over")
        second = run(*arguments)
        assert second.exit_code == 0, second.stderr
        assert not any(b"left over" in path.read_bytes() for path in outputs)


def late(change):
    """Change the records of the last ten examples, which no early part shows."""
    return lambda k, record: record | change(k, record) if k >= N - 10 else record


CHANGES = {
    "plain": lambda k, record: record,
    "a late field": late(lambda k, record: {"comment": "retried"}),
    "a late nested field": late(lambda k, record: {"usage": {"tokens": 300 + k}}),
    "a late candidate": late(lambda k, record: {"model": record["model"].replace("kite", "wren")}),
    "late text ids": late(lambda k, record: {"id": f"extra-{k}"}),
    "ids beyond floats": lambda k, record: record | {"id": 2**62 + k},
    "late NaN": late(lambda k, record: {"score": float("nan")} if k % 2 else {}),
    "late null": late(lambda k, record: {"score": None} if k % 2 else {}),
    "late fractions": late(lambda k, record: {"score": 0.25}),
    "late booleans": late(lambda k, record: {"score": bool(record["score"])}),
    "late words": late(lambda k, record: {"score": ["fail", "pass"][record["score"]]}),
    "awkward text": lambda k, record: record | {"output": f'{k}, "so": NaN\nthen {record["model"]}'},
}


def write_long(change, suffix, by_model):
    wide = pd.read_csv("scores.csv")
    records = [
        change(k, {"id": k, "model": model, "score": int(wide[model][k])})
        for k in range(N)
        for model in wide.columns
    ]
    if by_model:
        records.sort(key=lambda record: record["model"])
    path = Path(f"long.{suffix}")
    if suffix == "csv":
        pd.DataFrame(records, dtype=object).to_csv(path, index=False)
    else:
        path.write_text("".join(json.dumps(record) + "\n" for record in records))
    return path, pd.DataFrame(records, dtype=object)


@pytest.fixture
def stream(monkeypatch):
    """Stream every file from now on. The list that this returns gains an entry for each."""

    def start(held_bytes):
        for name, value in [
            ("formats.SMALL_BYTES", 0),
            ("csv_parts.STREAMED_BYTES", 0),
            ("large_text.PART_BYTES", 999),
            ("large_text.HELD_BYTES", held_bytes),
        ]:
            monkeypatch.setattr(f"rademacher.readers.tables.{name}", value)
        opened, original = [], StreamedText.__init__

        def noting(self, *arguments, **options):
            opened.append(self)
            original(self, *arguments, **options)

        monkeypatch.setattr(StreamedText, "__init__", noting)
        return opened

    return start


@pytest.mark.parametrize("suffix", ["csv", "jsonl"])
class TestStreaming:
    @pytest.mark.parametrize(("by_model", "held_bytes"), [(True, 0), (False, 10**9)])
    @pytest.mark.parametrize("change", CHANGES)
    def test_a_long_table_gives_the_same_result(self, change, suffix, by_model, held_bytes, stream):
        path, records = write_long(CHANGES[change], suffix, by_model)
        whole = compare(read_scores(path, missing="worst"), n_draws=200)
        assert (whole.winner, whole.n) == ("osprey", records.id.map(str).nunique())
        opened = stream(held_bytes)
        streamed = compare(read_scores(path, missing="worst"), n_draws=200)
        assert set(streamed.ignored) == set(whole.ignored)
        # The reason for leaving a column out comes from the first rows, so its wording may differ.
        assert replace(streamed, ignored=whole.ignored, assumptions=whole.assumptions) == whole
        assert len(opened[-1].edges) > 3

    def test_late_text_among_the_scores_is_refused_alike(self, suffix, stream):
        path, _ = write_long(late(lambda k, record: {"score": "banana"}), suffix, by_model=False)
        place = rf" {3 * (N - 10) + 1 + (suffix == 'csv')} of {path}, column 'score' holds 'banana'"
        with pytest.raises(InputError, match=place):
            compare(read_scores(path))
        stream(0)
        with pytest.raises(InputError, match=place):
            compare(read_scores(path))


@pytest.mark.parametrize("spelled", [str, "{:03}".format, lambda k: k + 0.5 * (k >= 190)])
def test_ids_are_the_same_in_every_part_and_at_any_size(spelled, stream, tmp_path):
    path = tmp_path / "runs.jsonl"
    records = [
        {"id": spelled(k) if model == "b" or k >= 190 else k, "model": model, "score": int(k % step > 0)}
        for model, step in (("a", 2), ("b", 4))
        for k in range(200)
    ]
    path.write_text("\n".join(map(json.dumps, records)))
    whole = compare(read_scores(path), n_draws=20)
    opened = stream(0)
    streamed = compare(read_scores(path), n_draws=20)
    assert opened
    assert (whole.n, whole.score) == (streamed.n, streamed.score) == (200, 0.75)


@pytest.mark.parametrize(
    "line",
    [
        "compare digits_sweep.csv --pairs",
        "compare loans.csv --candidates predicted --target defaulted --by region",
        "complexity digits_sweep.csv",
        "certify breast_cancer.csv --target diagnosis --draws 64",
        "certify breast_cancer.csv --target diagnosis --model tree",
        "plan --margin 0.1",
        "plan digits_sweep.csv --gap 0.05",
        "probe breast_cancer.csv --target diagnosis --model tree --draws 4",
        "probe breast_cancer.csv --target diagnosis --model tree --draws 4 --vary max_depth=1,2",
        "audit loans.csv --target defaulted --prediction predicted --exclude score",
        "audit loans.csv --target defaulted --prediction predicted --by employment",
        "threshold loans.csv --score score --target defaulted --min-precision 0.9",
        "threshold loans.csv --score score --target defaulted --min-specificity 0.9",
        "race --replay digits_sweep.csv --budget 200",
    ],
)
def test_a_command_can_replace_the_table_that_it_wrote(line, run, tmp_path, monkeypatch):
    monkeypatch.chdir(Path(__file__).parents[2] / "examples")
    for _ in range(2):
        outcome = run(*line.split(), "--csv", tmp_path / "out.csv")
        assert outcome.exit_code == 0, (outcome.stderr, (tmp_path / "out.csv").read_text()[:80])
