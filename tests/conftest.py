import os
from pathlib import Path

import pytest
from click.testing import CliRunner
from hypothesis import settings

from rademacher.cli import main
from rademacher.machine import compiling

os.environ["MPLBACKEND"] = "Agg"
settings.register_profile("quick", derandomize=True, deadline=None, max_examples=40, database=None)
settings.load_profile("quick")


@pytest.fixture(scope="session")
def real_data():
    """The folder of real tables and logs beside the checkout."""
    folder = Path(__file__).resolve().parents[2] / "shared" / "data"
    if not folder.is_dir():
        pytest.skip("no ../shared/data beside the checkout")
    return folder


@pytest.fixture
def run(monkeypatch):
    """Run the command in this process; the outcome has exit_code, stdout and stderr."""
    monkeypatch.setattr(
        compiling, "single_job", False
    )  # a command sets it, and later tests must not see that

    def invoke(*arguments, stdin=None):
        return CliRunner().invoke(main, list(map(str, arguments)), input=stdin, catch_exceptions=False)

    return invoke


def pytest_configure():
    os.environ.pop("RADEMACHER_PROGRESS", None)  # the tests of progress expect the default
