"""Reusing scores: whether a changed `evaluate` is noticed, what known scores save, and what a wide window costs.

Parts: swapped, unchanged, known, wide. Name those to run; all by default.
"""

import sys
from functools import partial
from itertools import pairwise

import numpy as np

import rademacher
from benchmarks.tables import real_table
from rademacher.questions.calling import Calling, Evaluator
from rademacher.questions.rechecks import CELLS, MOST_CALLS, Rechecks


def is_refused(first, second, rows, n_repeats):
    """One candidate is scored by `first`, and checked with `second`, as a race does it."""

    def evaluator(score):
        calling = Calling.of(lambda _, row: score(row), 1, None, 0, None, "stop")
        return Evaluator(calling, {0: 0}, rows, lambda _, value: float(value))

    before = Rechecks({(0, k): float(first(row)) for k, row in enumerate(rows)})
    before.repeat(evaluator(first), before.scores, n_repeats, 0, lambda _: None)
    after = Rechecks(before.scores, before.repeats)
    has_changed = after.has_changed(evaluator(second))
    assert after.n_calls <= MOST_CALLS
    return has_changed


ENDS = {"finished": CELLS, "killed": MOST_CALLS - CELLS, "no repeats": 0}


def swapped():
    table, rng = real_table("swebench_verified"), np.random.default_rng(0)
    columns = table.T[np.argsort(table.sum(axis=0), kind="stable")].tolist()
    pairs = [*pairwise(columns), *(pair[::-1] for pair in pairwise(columns))] * 4
    for end, n_repeats in ENDS.items():
        noticed = [
            is_refused(a.__getitem__, b.__getitem__, rng.permutation(500).tolist(), n_repeats)
            for a, b in pairs
        ]
        print(
            f"| A neighbour on SWE-bench | {end} | {np.mean(noticed):.1%} of {len(noticed):,} |", flush=True
        )


def unchanged():
    rng = np.random.default_rng(0)
    right = rng.random(150) < 0.7
    judges = {f"flips {flip:.1%}": np.where(right, 1 - flip, flip) for flip in (0.005, 0.03, 0.1, 0.5)}
    judges["a tenth of the rows are coins"] = np.where(rng.random(150) < 0.1, 0.5, right)
    judges["chances near 0 and 1"] = rng.beta(0.1, 0.05, 150)
    for name, chances in judges.items():
        judge = partial(lambda chances, row: rng.random() < chances[row], chances.tolist())
        rates = [
            np.mean([is_refused(judge, judge, range(150), n) for _ in range(1000)]) for n in ENDS.values()
        ]
        print(f"| Unchanged, {name} | " + " | ".join(f"{rate:.1%}" for rate in rates) + " |", flush=True)


def known():
    table = real_table("swebench_verified")
    field = range(114, 134), range(500), lambda k, row: table[row, k]
    for name, history in ("cold", None), ("the older 114 known", table[:, :114]):
        shares = [rademacher.race(*field, known=history, rng=seed).share for seed in range(20)]
        print(f"| SWE-bench's 20 newest | {name} | {np.mean(shares):.1%} |", flush=True)
    earlier = [rademacher.race(range(114, 132), *field[1:], rng=seed) for seed in range(20)]
    shares = [rademacher.race(*field, known=each).share for each in earlier]
    print(f"| SWE-bench's 20 newest | a race of the first 18 known | {np.mean(shares):.1%} |", flush=True)


def wide():
    for parallel in (1, 256):
        found = []
        for seed in range(20):
            rng = np.random.default_rng(seed)
            table = (
                rng.logistic(size=(600, 12)) + 1.5 * rng.normal(size=(600, 1)) + np.linspace(0.2, 1, 12) > 0
            )
            contest, rounds = rademacher.Race(range(12), range(600), parallel=parallel, rng=seed), 0
            while calls := contest.ask():
                rounds += 1
                for call in calls:
                    contest.tell(call, table[call.example, call.candidate])
            found.append((contest.result().share, rounds))
        (share, rounds), most = np.mean(found, axis=0), max(rounds for _, rounds in found)
        print(
            f"| 12 by 600 | {parallel} at once | {share:.1%} | {rounds:.0f} rounds, at most {most} |",
            flush=True,
        )


if __name__ == "__main__":
    for part in sys.argv[1:] or ["swapped", "unchanged", "known", "wide"]:
        globals()[part]()
