"""How often each tool reports a slice of pure noise, and how often `audit` puts a planted one first."""

import numpy as np

import rademacher
from benchmarks.slice_peers import categorical_frame, divexplorer, numeric_frame, planted, sliceline


def false_reports(rng, n=2000, d=6, min_size=40, runs=200):
    reports = []
    for _ in range(runs):
        frame, errors = categorical_frame(rng, n, d), rng.random(n) < 0.2
        ours, table = rademacher.audit(frame, errors, min_size=min_size), divexplorer(frame, errors, min_size)
        table = table[(table["length"] <= 2) & (table["error_div"] > 0)]
        reports.append(
            {
                "audit, proved": bool(ours.worse),
                "audit, proved or calibrated": bool(ours.worse or ours.suspected),
                **{
                    f"sliceline, alpha {alpha}": len(sliceline(frame, errors, 2, min_size, alpha)) > 0
                    for alpha in (0.6, 0.95, 0.99, 1)
                },
                "DivExplorer, any divergence": len(table) > 0,
                "DivExplorer, t above 2": (table["error_t"] > 2).any(),
            }
        )
    print(f"Noise: {n:,} rows, {d} columns of 4 values, depth 2, {runs} runs")
    for tool in reports[0]:
        print(f"    {tool}: {np.mean([report[tool] for report in reports]):.1%}", flush=True)


def recovery(rng, make_frame, depth, runs=200):
    first, listed = [], []
    for _ in range(runs):
        frame = make_frame(rng, 20_000, 10)
        inside, errors = planted(rng, frame)
        worse = rademacher.audit(frame, errors, depth=depth, n_draws=0).worse
        rows = worse[0].contains(frame) if worse else ~inside
        columns = {condition.column for found in worse[:1] for condition in found.conditions}
        first.append(columns == {"c0", "c1"} and (rows & inside).sum() > (rows | inside).sum() / 2)
        listed.append(len(worse))
    print(
        f"Planted, {make_frame.__name__}, depth {depth}: first in {np.mean(first):.1%} of {runs} runs, "
        f"nothing listed in {np.mean(np.equal(listed, 0)):.1%}, several in {np.mean(np.greater(listed, 1)):.1%}",
        flush=True,
    )


if __name__ == "__main__":
    generator = np.random.default_rng(0)
    for maker in (categorical_frame, numeric_frame):
        for most_conditions in (2, 3):
            recovery(generator, maker, most_conditions)
    found = []
    for _ in range(20):
        table = categorical_frame(generator, 20_000, 10)
        losses = planted(generator, table)[1]
        tops = [sliceline(table, losses, 2, 10, alpha)[:1].tolist() for alpha in (0.6, 0.95, 0.99, 1)]
        found.append([top == [[1, 2] + [None] * 8] for top in tops])
    print("Planted, first in sliceline at alpha 0.6, 0.95, 0.99, 1 (20 runs):", np.mean(found, axis=0))
    false_reports(generator)
