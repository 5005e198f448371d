"""`race` and `Holdout` against the bare calls that they make, with an `evaluate` that does next to nothing."""

import tempfile
from functools import partial
from pathlib import Path

import numpy as np
import polars as pl

from benchmarks.harness import Race, command
from rademacher import Holdout, race, replay_race


def field(n, width):
    rng = np.random.default_rng(n)
    return rng.logistic(size=(n, width)) + 2 * rng.normal(size=(n, 1)) + rng.normal(size=width) > 0


def races(size=1):
    table = field(1000 * size, 100)

    def evaluate(candidate, example):
        return table[example, candidate]

    ours = partial(race, range(100), range(len(table)), evaluate)
    yield Race(f"race, {len(table):,} x 100, {ours().evaluations:,} evaluations", ours)
    yield Race(f"replay_race, {len(table):,} x 100", partial(replay_race, table))
    with tempfile.TemporaryDirectory() as folder:
        pl.DataFrame(table.astype(int)).write_csv(path := Path(folder) / "scores.csv")
        yield Race(f"rademacher race --replay, {len(table):,} x 100", command("race", "--replay", path))

    table = field(20_000 * size, 5)
    yield Race(
        f"Holdout, {len(table):,} rows, 5 finalists confirmed",
        lambda: Holdout(range(len(table)), evaluate).confirm(range(5)),
        floor={
            "the bare calls": lambda: [evaluate(k, row) for k in range(5) for row in range(len(table) // 2)]
        },
    )
