import json
import os
import signal
import subprocess
import sys
from pathlib import Path

import pytest

EXAMPLE = Path(__file__).parents[2] / "examples" / "digits_sweep.csv"
WEAK = "C=0.3 gamma=1"


def imported_by(*arguments):
    line = [sys.executable, "-X", "importtime", "-m", "rademacher", *map(str, arguments)]
    log = subprocess.run(line, capture_output=True, text=True, check=True).stderr
    return {line.rpartition("|")[2].strip() for line in log.splitlines()}


@pytest.mark.parametrize("command", [[], ["compare"], ["gate"]])
def test_help_loads_no_heavy_library(command):
    loaded = imported_by(*command, "--help")
    assert "click" in loaded
    assert not loaded & {"numpy", "scipy", "numba", "polars", "narwhals", "sklearn"}


def test_a_small_table_needs_no_compiler():
    loaded = imported_by("compare", EXAMPLE)
    assert "numpy" in loaded
    assert not loaded & {"numba", "scipy.stats", "pandas"}


def test_json_has_the_field_names(run):
    result = json.loads(
        run("compare", EXAMPLE, "--json", "--baseline", WEAK).stdout, parse_constant=pytest.fail
    )
    assert (result["schema_version"], result["n"], len(result["candidates"])) == (1, 400, 56)
    assert {"value", "status", "confidence", "method", "assumes"} <= result["proved"].keys()
    assert result["winner"] in result["co_winners"]
    assert result["baseline"]["proved"]["value"] > 0


@pytest.mark.parametrize(
    ("flags", "code"),
    [
        (["--require-score", 0.8], 0),
        (["--require-score", 0.95], 1),
        (["--require-score", 0.01, "--lower-is-better"], 1),
        (["--require-score", 0.5, "--lower-is-better"], 0),
        (["--baseline", WEAK, "--require-gain", 0.1], 0),
        (["--baseline", WEAK, "--require-gain", 0.99, "--require-score", 0.1], 1),
        (["--baseline", WEAK, "--candidates", WEAK, "--require-gain", 0], 1),
        (["--require-gain", 0], 2),
        (["--baseline", WEAK, "--require-gain", -0.01], 2),
        (["--require-score", 5, "--lower-is-better"], 2),
        (["--require-score", "nan"], 2),
        (["--range", 2, 3], 2),
    ],
)
def test_exit_codes(run, flags, code):
    outcome = run("compare", EXAMPLE, *flags)
    assert outcome.exit_code == code
    assert outcome.stderr.startswith("Error" if code == 2 else "Gate")


def test_names_cannot_drive_the_terminal(run, tmp_path):
    file = tmp_path / "scores.csv"
    file.write_text(
        "id,[bold]a\x1b[2J,b\n" + "".join(f"q{row},{int(row > 0)},{row % 2}\n" for row in range(30))
    )
    output = run("compare", file).stdout
    assert "[bold]a\\x1b[2J" in output
    assert "\x1b" not in output


@pytest.mark.skipif(os.name != "posix", reason="sends SIGINT")
def test_a_long_run_shows_progress_and_stops_at_ctrl_c(tmp_path):
    file = tmp_path / "scores.csv"
    file.write_text("a,b\n" + "0.9,0.25\n0.1,0.8\n" * 20_000)
    line = [sys.executable, "-m", "rademacher", "compare", file, "--draws", "5000000"]
    listen = lambda: signal.signal(signal.SIGINT, signal.default_int_handler)  # noqa: E731
    with subprocess.Popen(line, stderr=subprocess.PIPE, text=True, preexec_fn=listen) as process:
        try:
            assert process.stderr.readline().startswith("Sign draws")
            process.send_signal(signal.SIGINT)
            assert process.wait(10) == 130
            assert "Traceback" not in process.stderr.read()
        finally:
            process.kill()


@pytest.mark.skipif(os.name != "posix", reason="needs EPIPE")
def test_a_closed_pipe_is_not_a_failed_gate():
    line = [sys.executable, "-m", "rademacher", "compare", EXAMPLE]
    with subprocess.Popen(line, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as process:
        process.stdout.close()
        assert (process.stderr.read(), process.wait()) == (b"", 141)
