"""Reading files and frames, against polars alone."""

import tempfile
from pathlib import Path

import numpy as np

from benchmarks.harness import Race, print_races
from benchmarks.studies.streaming import outcomes


def races(size=1):
    import polars as pl

    from rademacher import read_scores
    from rademacher.readers.frames import read_frame

    def frame(matrix):
        ids = pl.select(id=pl.format("example-{}", pl.int_range(len(matrix))))
        return ids.hstack(
            pl.DataFrame(matrix, schema=[f"m{k}" for k in range(matrix.shape[1])], orient="row")
        )

    def real(n_rows, width):
        return np.random.default_rng(0).random((n_rows, width))

    def long(n_rows, width):
        return frame(outcomes(n_rows, width).astype(np.int8)).unpivot(
            index="id", variable_name="model", value_name="score"
        )

    tables = {
        "bits.csv": lambda: frame(outcomes(100_000 * size, 500).astype(np.int8)),
        "real.csv": lambda: frame(real(110_000 * size, 100).round(6)),
        "narrow.csv": lambda: frame(real(1_700_000 * size, 5).round(6)),
        "wide.csv": lambda: frame(outcomes(500, 10_000 * size).astype(np.int8)),
        "long.csv": lambda: long(50_000 * size, 100),
        "long.jsonl": lambda: long(20_000 * size, 100),
        "real.jsonl": lambda: frame(real(320_000 * size, 20).round(6)),
        "real.parquet": lambda: frame(real(135_000 * size, 100)),
        "narrow.parquet": lambda: frame(real(2_500_000 * size, 5)),
    }
    with tempfile.TemporaryDirectory() as folder:
        for name, make in tables.items():
            path, kind = Path(folder) / name, name.partition(".")[2].replace("jsonl", "ndjson")
            table = make()
            getattr(table, f"write_{kind}")(path)
            label = f"{name}, {table.height:,} x {table.width:,}, {path.stat().st_size / 1e6:.0f} MB"
            del table
            read = getattr(pl, f"read_{kind}")
            floor = {"polars": lambda read=read, path=path: read(path)}
            pivot = {
                "polars with its pivot": lambda read=read, path=path: read(path).pivot("model", index="id")
            }
            peers = pivot if name.startswith("long") else {}
            yield Race(f"read_scores {label}", lambda path=path: read_scores(path), peers=peers, floor=floor)
            if name.startswith("real"):
                yield Race(f"read_frame {label}", lambda path=path: read_frame(path), floor=floor)
            path.unlink()


if __name__ == "__main__":
    print_races(races())
