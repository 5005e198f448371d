import csv
import io
import os
import sys
from pathlib import Path

import numpy as np
import pytest
from report_samples import sample_report

from rademacher import InputError
from rademacher.cli.output import Output
from rademacher.reports.as_csv import to_csv
from rademacher.results.base import Result, result


@result
class Named(Result):
    name: str = "δ模型"

    def report(self):
        return sample_report(2, [self.name])

    def columns(self):
        return {"n": [self.name], "power": [-0.1]}


@pytest.fixture(autouse=True)
def scratch(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("runs").mkdir()
    for name in "in.csv", "other.csv", "runs/a.csv":
        Path(name).write_text("data")


def output(html=None, csv=None, as_json=False):
    return Output(as_json, html and Path(html), csv and Path(csv), inputs=("in.csv", "runs", "absent.csv"))


def snapshot():
    return {path: path.read_bytes() for path in Path().rglob("*") if path.is_file()}


def test_files_are_written_and_the_report_printed(capsys):
    before = snapshot()
    checked = output("runs/r.html", "r.csv")
    assert snapshot() == before
    checked.show(Named())
    assert set(snapshot()) - set(before) == {Path("runs/r.html"), Path("r.csv")}
    assert Path("runs/r.html").read_text("utf-8") == Named().to_html()
    assert Path("r.csv").read_text("utf-8") == "\ufeffn,power\nδ模型,-0.1\n"
    assert capsys.readouterr().out.startswith("δ模型 scored")
    output("runs/r.html", "r.csv").show(Named(name="again"))
    assert Path("r.csv").read_text() == "n,power\nagain,-0.1\n"


@pytest.mark.parametrize(
    ("paths", "message"),
    [
        ({"csv": "runs/../in.csv"}, "it is an input"),
        ({"html": "link"}, "it is an input"),
        ({"csv": "twin"}, "it is an input"),
        ({"csv": "runs/a.csv"}, "in the input folder"),
        ({"html": "other.csv"}, "it holds other data"),
        ({"csv": "other.csv"}, "it holds other data"),
        ({"html": "runs"}, "it is a folder"),
        ({"html": "nowhere/r.html"}, "no folder nowhere"),
        ({"html": "x" * 300}, "too long"),
        ({"html": "same", "csv": "./same"}, "both name"),
        ({"csv": "-", "as_json": True}, "standard output"),
    ],
)
def test_refusals_come_before_the_work(paths, message):
    Path("link").symlink_to("in.csv")
    Path("twin").hardlink_to("in.csv")
    with pytest.raises(InputError, match=message):
        output(**paths)


def test_a_file_on_standard_input_is_an_input(monkeypatch):
    with open("other.csv") as file:
        monkeypatch.setattr(sys, "stdin", file)
        with pytest.raises(InputError, match="it is an input"):
            Output(False, None, Path("other.csv"), inputs=("-",))


def test_a_full_disk_changes_neither_file(monkeypatch):
    Path("r.html").write_text("old")
    Path("other.csv").write_text("n,power\n")
    before, checked, synced = snapshot(), output("r.html", "other.csv"), []

    def fail_the_second(descriptor):
        if synced:
            raise OSError(28, "No space left on device")
        synced.append(descriptor)

    monkeypatch.setattr(os, "fsync", fail_the_second)
    with pytest.raises(InputError, match=r"other\.csv: No space"):
        checked.show(Named())
    assert snapshot() == before


def test_links_modes_and_pipes_survive():
    Path("other.csv").write_text("n,power\n")
    Path("other.csv").chmod(0o600)
    Path("link").symlink_to("other.csv")
    output(csv="link").show(Named(name="a"))
    assert Path("link").is_symlink()
    assert (Path("other.csv").stat().st_mode & 0o777, Path("other.csv").read_text()[:9]) == (
        0o600,
        "n,power\na",
    )
    os.mkfifo("pipe")
    with open(os.open("pipe", os.O_RDONLY | os.O_NONBLOCK)) as reader:
        output(csv="pipe").show(Named(name="a"))
        assert reader.read() == Path("other.csv").read_text()


def test_a_dash_prints_the_table(capsys):
    output(csv="-").show(Named(name="a"))
    assert capsys.readouterr().out == "n,power\na,-0.1\n"


def test_a_terminal_that_lacks_a_character(monkeypatch):
    terminal = io.TextIOWrapper(io.BytesIO(), "cp1252")
    monkeypatch.setattr(sys, "stdout", terminal)
    output().show(Named(name="éδ"))
    assert terminal.buffer.getvalue().startswith(b"\xe9\\u03b4 scored")


@pytest.mark.parametrize(
    ("value", "cell"),
    [
        ("=1+1", "'=1+1"),
        (" @SUM(A1)", "' @SUM(A1)"),
        ("-2+3", "'-2+3"),
        ("a;=1+1", "a;'=1+1"),
        ("\t=1\r\n", "\\t=1\\r\\n"),
        ('lr=-1, "b"', 'lr=-1, "b"'),
        ("-0.5", "-0.5"),
        (np.float64(-1 / 3), repr(-1 / 3)),
        (float("nan"), ""),
        (("a", 1), '["a", 1]'),
    ],
)
def test_cells_stay_text_or_exact_numbers(value, cell):
    assert list(csv.reader(io.StringIO(to_csv({"+x": [value]})))) == [["'+x"], [cell]]


@pytest.mark.parametrize("arguments", [["oth*.csv"], ["runs", "--instances", "other.csv"]])
def test_inputs_by_pattern_or_option_are_kept(run, arguments):
    done = run("compare", *arguments, "--csv", "other.csv")
    assert (done.exit_code, "it is an input" in done.stderr) == (2, True)


def test_bad_input_leaves_an_old_page(run):
    Path("r.html").write_text("old")
    Path("other.csv").write_text("n,power\n")
    before = snapshot()
    assert run("compare", "in.csv", "--html", "r.html", "--csv", "r.csv").exit_code == 2
    assert snapshot() == before
