"""Peak memory and time of `rademacher compare` on tables that are streamed.

python -m benchmarks.studies.streaming [--rows 4000000] [--folder KEEP_THE_FILES_HERE] [CASE ...]
"""

import argparse
import os
import subprocess
import sys
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

import numpy as np

WIDTH, WIDE_SHAPE = 500, (2_000, 100_000)


def outcomes(n_rows, width, seed=0):
    """0/1 scores of candidates whose accuracies run from 0.70 to 0.80."""
    cuts = np.linspace(0.7 * 256, 0.8 * 256, width).astype(np.uint8)
    return (np.random.default_rng(seed).integers(0, 256, (width, n_rows), np.uint8) < cuts[:, None]).T


def write_parquet(path, n_rows, width=WIDTH):
    """As pandas would write it: 64-bit integers, text ids, and row groups of a million rows."""
    import pyarrow as pa
    import pyarrow.parquet as pq

    schema = pa.schema([("id", pa.string()), *((f"m{k}", pa.int64()) for k in range(width))])
    with pq.ParquetWriter(path, schema) as writer:
        for start in range(0, n_rows, 2**20):
            block = outcomes(min(2**20, n_rows - start), width, start)
            ids = pa.array([f"example-{row}" for row in range(start, start + len(block))])
            columns = [pa.array(column.astype(np.int64)) for column in block.T]
            writer.write_table(pa.Table.from_arrays([ids, *columns], schema=schema))


def write_csv(path, n_rows, width=WIDTH):
    with open(path, "wb") as file:
        file.write(",".join(["id", *(f"m{k}" for k in range(width))]).encode() + b"\n")
        for start in range(0, n_rows, 2**25 // width):
            block = outcomes(min(2**25 // width, n_rows - start), width, start)
            text = np.full((len(block), 2 * width), ord(","), np.uint8)
            text[:, 1::2] = block + np.uint8(ord("0"))
            file.writelines(b"q%d%s\n" % (row, line.tobytes()) for row, line in enumerate(text, start))


def write_array(path, n_rows):
    array = np.lib.format.open_memmap(path, "w+", np.uint8, (n_rows, WIDTH))
    for start in range(0, n_rows, 2**16):
        array[start : start + 2**16] = outcomes(min(2**16, n_rows - start), WIDTH, start)
    array.flush()


def write_long(path, n_rows, width, ids):
    """A row for each example and candidate, one candidate after another."""
    import polars as pl

    examples = pl.select(id=ids(pl.int_range(n_rows)))
    with open(path, "wb") as file:
        for k, scores in enumerate(outcomes(n_rows, width).T):
            rows = examples.with_columns(model=pl.lit(f"m{k}"), score=scores.astype(np.uint8))
            if path.suffix == ".csv":
                rows.write_csv(file, include_header=k == 0)
            else:
                rows.write_ndjson(file)


def as_text(numbers):
    return "example-" + numbers.cast(str)


CASES = {
    "long.csv": lambda path, n_rows: write_long(path, n_rows // 8, 96, as_text),
    "long-numbered.csv": lambda path, n_rows: write_long(path, n_rows, 18, lambda numbers: numbers),
    "long.jsonl": lambda path, n_rows: write_long(path, n_rows // 8, 42, as_text),
    "tall.parquet": write_parquet,
    "tall.csv": write_csv,
    "tall.npy": write_array,
    "wide.parquet": lambda path, _: write_parquet(path, *WIDE_SHAPE),
    "wide.csv": lambda path, _: write_csv(path, *WIDE_SHAPE),
}


def measure(path):
    """Seconds and peak resident GiB of the command, on Linux."""
    started = time.perf_counter()
    process = subprocess.Popen(
        [sys.executable, "-m", "rademacher", "compare", path], stdout=subprocess.DEVNULL
    )
    _, status, usage = os.wait4(process.pid, 0)
    if status:
        raise SystemExit(f"compare failed on {path}")
    return time.perf_counter() - started, usage.ru_maxrss / 2**20


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("cases", nargs="*", default=list(CASES), help=", ".join(CASES))
    parser.add_argument("--rows", type=int, default=4_000_000)
    parser.add_argument("--folder", type=Path)
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        for case in arguments.cases:
            path = (arguments.folder or Path(scratch)) / case
            if not path.exists():  # in a process of its own: a child's peak memory starts at its parent's
                with ProcessPoolExecutor(1) as pool:
                    pool.submit(write, path, arguments.rows).result()
            seconds, gibibytes = measure(path)
            print(
                f"{case}, {path.stat().st_size / 1e6:,.0f} MB: {seconds:.1f} s, {gibibytes:.2f} GiB",
                flush=True,
            )


def write(path, n_rows):
    CASES[path.name](path, n_rows)


if __name__ == "__main__":
    main()
