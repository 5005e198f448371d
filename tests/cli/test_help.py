"""Help shows the examples and the common options first, and leaves no option out."""

import re
import shlex
import shutil
from pathlib import Path

import pytest

from rademacher.cli import COMMANDS, main

EXAMPLES = Path(__file__).parents[2] / "examples"
FILES = {"results": "digits_sweep", "predictions": "diagnoses", "main": "main", "pr": "pr"}
FLAG = re.compile(r"^  (?:-\w, )?(--[\w-]+)", re.MULTILINE)


@pytest.mark.parametrize("command", COMMANDS)
def test_each_option_is_listed_once_and_few_are_common(command, run):
    text = run(command, "--help").stdout
    flags = [own.opts[0] for own in main.get_command(None, command).params if own.opts[0].startswith("-")]
    assert sorted(FLAG.findall(text)) == sorted([*flags, "--help"])
    assert 4 <= len(FLAG.findall(text.split("Common options:")[1].split("\n\n")[0])) <= 14


@pytest.mark.parametrize(("command", "codes"), [("compare", [0, 0]), ("gate", [0, 1])])
def test_the_two_examples_run(command, codes, run, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name, source in FILES.items():
        shutil.copy(EXAMPLES / f"{source}.csv", f"{name}.csv")
    opening = run(command, "--help").stdout.split("Common options:")[0].replace("\\\n", " ")
    outcomes = [run(*shlex.split(line)) for line in re.findall(r"^ +rademacher (.*)", opening, re.MULTILINE)]
    assert [(each.exit_code, each.stderr) for each in outcomes] == [(code, "") for code in codes]
