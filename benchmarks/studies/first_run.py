"""Install from a wheel and from a git URL, and time the first command after each against a warm one."""

import subprocess
import sys
import tempfile
import time
import venv
from functools import partial
from pathlib import Path

from benchmarks.harness import REAL_TABLES, best_seconds

ROOT = Path(__file__).resolve().parents[2]
TABLE = (
    REAL_TABLES / "swebench_verified.csv" if REAL_TABLES.is_dir() else ROOT / "examples" / "digits_sweep.csv"
)
run = partial(subprocess.run, check=True, capture_output=True)


def first_and_warm(source, folder):
    venv.create(folder, with_pip=True)
    run([folder / "bin" / "pip", "install", source])
    compare = partial(run, [folder / "bin" / "rademacher", "compare", TABLE], cwd=folder)
    started = time.perf_counter()
    compare()
    return time.perf_counter() - started, best_seconds(compare)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        run([sys.executable, "-m", "pip", "wheel", "--no-deps", "--wheel-dir", scratch, ROOT])
        sources = {"wheel": next(Path(scratch).glob("*.whl")), "git": f"git+{ROOT.as_uri()}"}
        for name, source in sources.items():
            first, warm = first_and_warm(source, Path(scratch) / name)
            print(f"From {name}: first run {first:.2f} s, warm {warm:.2f} s ({first / warm:.2f}x)")
