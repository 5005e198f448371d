"""`compare`, and the complexity of a table, against their peers and the bare product."""

import subprocess
import sys
import tempfile
from functools import partial
from pathlib import Path

import numpy as np
import polars as pl

from benchmarks.harness import REAL_TABLES, Race, command, print_races
from rademacher import compare, complexity

EXAMPLE = Path(__file__).parents[2] / "examples" / "digits_sweep.csv"
PRODUCT = "float32 product of ready-made signs and table"


def scores(kind, n, width):
    """Correlated candidates of graded quality, as float64."""
    rng = np.random.default_rng(n + width)
    latent = (
        rng.standard_normal((n, 1), "f4") + rng.standard_normal((n, width), "f4") + np.linspace(0.8, 1, width)
    )
    return {
        "0/1": lambda: 1.0 * (latent > 0),
        "bounded": lambda: 1 / (1 + np.exp(-latent)),
        "unbounded": lambda: latent,
    }[kind]()


def product(table, draws):
    """The floor, timed on at most 20,000 rows and scaled."""
    part = table[:20_000].astype(np.float32)
    signs = np.random.default_rng(0).choice(np.float32([-1, 1]), (draws, len(part)))
    return {"floor": {PRODUCT: lambda: signs @ part}, "scale": {PRODUCT: len(table) / len(part)}}


def arch_set(table, draws, block_size=1):
    from arch.bootstrap import MCS

    test = MCS(-table, 0.05, reps=draws, block_size=block_size, method="max", seed=0)
    test.compute()
    return set(test.included)


def bankai_set(table, draws):
    from bankai_fast_mcs import ModelConfidenceSet

    model = ModelConfidenceSet(-table, seed=0, verbose=False)
    model.run(B=draws, b=1, bootstrap="stationary", algorithm="2-pass")
    return set(model.get_mcs(alpha=0.05)[0])


def honestboard_set(table, draws):
    from honestboard import Board

    board = Board(names=list(map(str, range(table.shape[1]))), Y=table.T)
    return set(map(int, board.confidence_set_best(B=draws)["members"]))


def arch_spa(table, draws):
    from arch.bootstrap import SPA

    test = SPA(-table[:, 0], -table[:, 1:], reps=draws, seed=0)
    test.compute()
    return test.pvalues["consistent"]


def compare_race(kind, n, width, draws=1000):
    """The peers grow at least with the square of the candidates; wide tables scale their time only linearly."""
    table, part = scores(kind, n, width), min(width, 300)
    peers = {"arch MCS": arch_set, "bankai-fast-mcs": bankai_set, "honestboard": honestboard_set}
    if part < width:
        peers = {f"{name}, scaled from {part} candidates": peer for name, peer in peers.items()}
    bare = product(table, draws)
    within_range = (table[:, :part] - table.min()) / np.ptp(table)  # honestboard needs [0, 1]
    return Race(
        f"compare, {kind}, {n:,} x {width:,}, {draws:,} draws",
        partial(compare, table, n_draws=draws),
        {name: partial(peer, within_range, draws) for name, peer in peers.items()},
        bare["floor"],
        bare["scale"] | dict.fromkeys(peers, width / part),
    )


def races(size=1):
    for kind in ("0/1", "bounded"):
        for n, width in ((500 * size, 100), (20_000 * size, 1000)):
            table = scores(kind, n, width)
            yield Race(
                f"complexity, {kind}, {n:,} x {width:,}, 2,000 draws",
                partial(complexity, table, n_draws=2000),
                **product(table, 2000),
            )
    for kind in ("0/1", "bounded", "unbounded"):
        yield compare_race(kind, 300 * size, 30)
        yield compare_race(kind, 5000 * size, 300)
    for kind in ("0/1", "bounded"):
        yield compare_race(kind, 2000, 10_000 * size, 2000)
    table = scores("0/1", 5000 * size, 300)
    groups = np.arange(len(table)) // 10
    yield Race(
        f"compare, groups of 10, {len(table):,} x 300, 1,000 draws",
        partial(compare, table, groups=groups, n_draws=1000),
        {"arch MCS, in blocks of 10": partial(arch_set, table, 1000, 10)},
    )
    table = scores("unbounded", 5000 * size, 100)
    sharpe = partial(compare, table, metric="sharpe", periods_per_year=252, baseline=0, n_draws=1000)
    yield Race(
        f"compare, Sharpe ratios, {len(table):,} x 100, 1,000 draws",
        sharpe,
        {"arch SPA": partial(arch_spa, table, 1000)},
    )

    means = scores("0/1", 500, 100 * size).mean(axis=0).round(3)
    averages = {f"model {k}": mean for k, mean in enumerate(means)}
    yield Race(f"compare, {len(averages):,} published averages", partial(compare, averages, n=500))

    file = REAL_TABLES / "swebench_verified.csv" if REAL_TABLES.is_dir() else EXAMPLE
    peer_import = {
        "import honestboard": partial(
            subprocess.run, [sys.executable, "-c", "import honestboard"], check=True
        )
    }
    start = partial(subprocess.run, [sys.executable, "-c", "import numpy, scipy.special"], check=True)
    floor = {"importing NumPy and scipy.special": start}
    yield Race(f"rademacher compare {file.name}", command("compare", file), peer_import, floor)
    with tempfile.TemporaryDirectory() as folder:
        table, file = scores("0/1", 5000 * size, 300), Path(folder) / "scores.csv"
        pl.DataFrame(table.astype(int)).write_csv(file)
        line = [sys.executable, "-c", _HONESTBOARD_SCRIPT, file]
        peer = {"a script with polars and honestboard": partial(subprocess.run, line, check=True)}
        yield Race(f"rademacher compare, 0/1 CSV, {len(table):,} x 300", command("compare", file), peer)


_HONESTBOARD_SCRIPT = """
import sys, honestboard, polars
frame = polars.read_csv(sys.argv[1])
honestboard.Board(names=frame.columns, Y=frame.to_numpy().T).confidence_set_best(B=2000)
"""

if __name__ == "__main__":
    print_races(races())
