"""The package under threads, after a fork, and where nothing can be written."""

import os
import re
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pytest

import rademacher

LARGE_ENOUGH_TO_COMPILE = """
import numpy as np, rademacher
scores = np.random.default_rng(0).random((4000, 200)) < 0.7
expected = rademacher.compare(scores)
"""


def python(code, **environment):
    line = [sys.executable, "-c", LARGE_ENOUGH_TO_COMPILE + code]
    return subprocess.run(line, env=os.environ | environment, capture_output=True, text=True, timeout=120)


def test_several_threads_get_the_same_results():
    rng = np.random.default_rng(0)
    tables = [rng.random((4000, 200)) < 0.7, rng.random((500, 20))] * 3
    with ThreadPoolExecutor(6) as pool:
        assert list(pool.map(rademacher.compare, tables)) == list(map(rademacher.compare, tables))


@pytest.mark.skipif(not hasattr(os, "fork"), reason="needs fork")
def test_a_forked_child_gets_the_same_result():
    outcome = python(
        "import multiprocessing\n"
        "with multiprocessing.get_context('fork').Pool(1) as pool:\n"
        "    assert pool.apply(rademacher.compare, [scores]) == expected"
    )
    assert outcome.returncode == 0, outcome.stderr


def test_kernels_compile_where_no_cache_can_be_written():
    # This locator only serves notebook cells, so numba is left with no folder, as in a read-only install.
    outcome = python(
        "from rademacher.sums.lookup import _count_all\nprint(_count_all.stats.cache_path)",
        NUMBA_CACHE_LOCATOR_CLASSES="IPythonCacheLocator",
    )
    assert outcome.stdout == "None\n", outcome.stderr


def test_every_public_name_resolves():
    assert all(getattr(rademacher, name) is not None for name in rademacher.__all__)
    with pytest.raises(AttributeError):
        rademacher.absent  # noqa: B018


def test_a_small_command_loads_no_heavy_library():
    table = Path(__file__).parents[1] / "examples/digits_sweep.csv"
    line = [sys.executable, "-X", "importtime", "-m", "rademacher", "compare", table]
    log = subprocess.run(line, capture_output=True, text=True, check=True).stderr
    loaded = {entry.rpartition("|")[2].strip() for entry in log.splitlines()}
    assert "rademacher.bounds.replay" in loaded
    heavy = (
        r"numba|polars|pandas|matplotlib|sklearn|scipy\.(linalg|optimize|sparse|stats)|rademacher\.classes"
    )
    assert not list(filter(re.compile(heavy).match, loaded))
