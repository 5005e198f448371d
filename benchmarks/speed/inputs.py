"""`gate`, a table that gets a question, a file for each model and probabilities, against the plain way to each."""

import tempfile
from functools import partial
from pathlib import Path

import numpy as np
import polars as pl

import rademacher
from benchmarks.harness import Race

RULES = ["correct >= baseline - 0.01", "refused <= 0.02", "latency <= baseline * 1.1", "p95(latency) <= 2"]


def run(n, rng):
    return pl.DataFrame(
        {
            "id": [f"q{k}" for k in range(n)],
            "task": [f"task {'abcde'[k % 5]}" for k in range(n)],
            "correct": 1 * (rng.random(n) < 0.8),
            "refused": 1 * (rng.random(n) < 0.01),
            "latency": rng.lognormal(-0.4, 0.4, n).round(3),
        }
    )


def asked(table):
    try:
        rademacher.compare(table)
    except rademacher.Question as question:
        return str(question)
    raise AssertionError("The table got no question.")


def from_files(*paths, **options):
    return rademacher.compare(rademacher.read_scores(*paths, score_column="correct"), **options)


def races(size=1):
    n, rng = 2000 * size, np.random.default_rng(0)
    runs = {f"model_{letter}": run(n, rng) for letter in "abcdefghij"}
    long = pl.concat(own.with_columns(model=pl.lit(name)) for name, own in runs.items())
    with tempfile.TemporaryDirectory() as folder:
        paths, whole = [Path(folder) / f"{name}.csv" for name in runs], Path(folder) / "long.csv"
        for path, frame in zip([*paths, whole], [*runs.values(), long], strict=True):
            frame.write_csv(path)
        floor = {"reading both, and one compare": partial(from_files, *paths[:2], baseline="model_a")}
        for name, by in (("", None), (", 5 tasks", "task")):
            gate = partial(rademacher.gate, *paths[:2], RULES, by=by)
            yield Race(f"gate, 4 rules{name}, {n:,} rows", gate, floor=floor)
        yield Race(
            f"A file for each of 10 models, {n:,} rows",
            partial(from_files, *paths),
            floor={"one long file": partial(from_files, whole)},
        )
    yield Race(
        f"A question, 10 models, {n:,} rows",
        partial(asked, long),
        floor={"the answer, once told": partial(rademacher.compare, long, score_column="correct")},
    )
    y = rng.integers(10, size=n)
    chances = {name: 0.8 * rng.dirichlet(np.ones(10), n) + 0.2 * np.eye(10)[y] for name in runs}

    def by_hand():
        losses = {name: -np.log(own[np.arange(n), y]) for name, own in chances.items()}
        return rademacher.compare(losses, lower_is_better=True)

    yield Race(
        f"predict_proba, 10 models, 10 labels, {n:,} rows",
        partial(rademacher.compare, chances, y=y, metric="log_loss"),
        floor={"NumPy's losses, and compare": by_hand},
    )
