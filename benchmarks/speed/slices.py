"""`audit` against sliceline and DivExplorer, and `threshold` against MAPIE."""

import subprocess
import sys
import tempfile
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd

import rademacher
from benchmarks.harness import REAL_TABLES, Race, command, print_races
from benchmarks.slice_peers import (
    categorical_frame,
    divexplorer,
    fairlearn,
    grouped_predictions,
    mapie,
    numeric_frame,
    planted,
    scored_examples,
    sliceline,
)

ROOT = Path(__file__).resolve().parents[2]
SLICELINE_ROWS = 100_000  # at which it takes over 5 GB


def audit_race(name, frame, errors, depth, min_size, with_divexplorer=False):
    """Past `SLICELINE_ROWS`, sliceline gets that many rows at the same share of support, and is scaled up."""
    rows = min(len(frame), SLICELINE_ROWS)
    support = min_size * rows // len(frame)
    peers = {"sliceline": lambda: sliceline(frame[:rows], errors[:rows], depth, support)}
    if with_divexplorer:
        peers["DivExplorer"] = lambda: divexplorer(frame, errors, min_size)
    ours = partial(rademacher.audit, frame, errors, depth=depth, min_size=min_size)
    return Race(name, ours, peers, scale={"sliceline": len(frame) / rows})


def audit_races(rng, size):
    if (compas := REAL_TABLES / "compas_slices.csv").exists():
        table = pd.read_csv(compas)
        yield audit_race("audit, COMPAS", table.iloc[:, 1:6], 1 - table["decile_ge_5"], 2, 60, True)
    frame = categorical_frame(rng, 20_000 * size, 10)
    yield audit_race(f"audit, depth 2, {len(frame):,} x 10", frame, planted(rng, frame)[1], 2, 10)
    frame = categorical_frame(rng, 1000, 30)
    yield audit_race("audit, depth 3, 1,000 x 30, support 1%", frame, planted(rng, frame)[1], 3, 10)
    n = 100_000 * size
    frame = categorical_frame(rng, n, 30)
    yield audit_race(f"audit, depth 3, {n:,} x 30, support 10%", frame, planted(rng, frame)[1], 3, n // 10)
    # At a support of 1%, sliceline asks for one array of 92 GiB on the categories.
    for kind, table in (("categories", frame), ("numbers", numeric_frame(rng, n, 30))):
        ours = partial(rademacher.audit, table, planted(rng, table)[1], depth=3, min_size=n // 100)
        yield Race(f"audit, depth 3, {n:,} x 30 {kind}, support 1%", ours)


def threshold_race(rng, n, option, risk, level):
    scores, y = scored_examples(rng, n)
    return Race(
        f"threshold, {option}, {n:,} rows",
        lambda: rademacher.threshold(scores, y, **{option: level}),
        {"MAPIE": lambda: mapie(scores, y, risk, level)},
        {"one sort": lambda: np.sort(scores)},
    )


def script(path, call):
    """A new process that reads the file with pandas and calls a peer."""
    code = f"from benchmarks.slice_peers import *; t = pd.read_csv({str(path)!r}); {call}"
    return lambda: subprocess.run([sys.executable, "-c", code], check=True, cwd=ROOT)


def command_races(rng, size, folder):
    for n in (2000, 100_000 * size):
        path, frame = folder / f"audit_{n}.csv", categorical_frame(rng, n, 10)
        frame.assign(loss=planted(rng, frame)[1].astype(int)).to_csv(path, index=False)
        peer = script(path, "sliceline(t.drop(columns='loss'), t.loss, 2, 10)")
        yield Race(
            f"rademacher audit, {n:,} x 10", command("audit", path, "--loss", "loss"), {"sliceline": peer}
        )
    for n in (2000, 1_000_000 * size):
        path, (scores, y) = folder / f"scores_{n}.csv", scored_examples(rng, n)
        pd.DataFrame({"score": scores, "label": y}).to_csv(path, index=False)
        peer = script(path, "mapie(t.score.to_numpy(), t.label.to_numpy(), 'precision', 0.9)")
        yield Race(
            f"rademacher threshold, {n:,} rows",
            command("threshold", path, "--min-precision", 0.9),
            {"MAPIE": peer},
        )


def races(size=1):
    rng = np.random.default_rng(0)
    yield threshold_race(rng, 2000, "min_precision", "precision", 0.9)
    yield threshold_race(rng, 1_000_000 * size, "min_precision", "precision", 0.9)
    yield threshold_race(rng, 1_000_000 * size, "min_recall", "recall", 0.9)
    for n in (2000, 50_000 * size):
        y, guesses, groups = grouped_predictions(rng, n)
        ours = partial(rademacher.audit, None, y=y, predictions=guesses, by=groups)
        yield Race(
            f"audit by 6 groups, {n:,} rows", ours, {"fairlearn": partial(fairlearn, y, guesses, groups)}
        )
    yield from audit_races(rng, size)
    with tempfile.TemporaryDirectory() as folder:
        yield from command_races(rng, size, Path(folder))


if __name__ == "__main__":
    print_races(races())
