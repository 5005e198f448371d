"""How often gates pass and fail, how they compare with DeLong's test, and how long they take.

python -m benchmarks.studies.gates levels|alone|auc|plan|behind|speed TRIALS
"""

import sys
import tempfile
import time
from pathlib import Path

import numpy as np
import polars as pl
from scipy import special, stats

import rademacher

N, TASKS = 2000, 10
# Each limit is the true value for an equal model, so that every rule and task is on the edge of failing.
EDGE = [
    "correct >= baseline",
    "rating >= baseline",
    "refused <= 0.02",
    "latency <= baseline",
    f"p95(latency) <= {np.exp(0.5 * special.ndtri(0.95)):.6f}",
]
LOOSE = [
    "correct >= baseline - 0.03",
    "rating >= baseline - 0.03",
    "refused <= 0.04",
    "latency <= baseline * 1.1",
    "p95(latency) <= 3",
]
# What puts the challenger just past each of those limits, and leaves the other rules true.
PAST = [{"skill": 0.7699}, {"rating": -0.0301}, {"refusal": 0.0401}, {"slowness": 1.1001}, {"stalls": True}]


def two_runs(rng, n=N, **changes):
    difficulty, length, quality = rng.random(n), rng.normal(0, 0.4, n), rng.uniform(0.2, 0.8, n)

    def run(skill=0.8, rating=0.0, refusal=0.02, slowness=1.0, stalls=False):
        latency = slowness * np.exp(length + rng.normal(0, 0.3, n))
        if stalls:  # the slowest 5.01% take just over 3
            latency = np.where(np.log(latency) > 0.5 * special.ndtri(1 - 0.0501), 3.01, latency)
        return {
            "id": np.arange(n),
            "task": np.array([f"task {chr(97 + k)}" for k in range(TASKS)])[np.arange(n) % TASKS],
            "correct": np.where(rng.random(n) < 0.15, rng.random(n), difficulty) < skill,
            "rating": quality + rating + rng.uniform(-0.15, 0.15, n),
            "refused": rng.random(n) < refusal,
            "latency": latency,
        }

    return run(), run(**changes)


def levels(rng, trials):
    def gates(rules, **changes):
        return (rademacher.gate(*two_runs(rng, **changes), rules, by="task", n_jobs=1) for _ in range(trials))

    failed = [any(rule.outcome == "failed" for rule in result.rules) for result in gates(EDGE)]
    print(f"an equal model, with every limit at its true value: failed {np.mean(failed):.1%}")
    print(f"an equal model, with looser limits: passed {np.mean([each.passed for each in gates(LOOSE)]):.1%}")
    for rule, changes in zip(LOOSE, PAST, strict=True):
        print(f"just past {rule}: passed {np.mean([each.passed for each in gates(LOOSE, **changes)]):.1%}")


def alone(rng, trials):
    """A gate passes no more often than its one false rule does, which is quicker to simulate."""
    for rule, changes in zip(LOOSE, PAST, strict=True):
        name = next(name for name in ("correct", "rating", "refused", "latency") if name in rule)
        runs = ([{name: run[name]} for run in two_runs(rng, **changes)] for _ in range(trials))
        passes = [rademacher.gate(*sides, rule, n_jobs=1).passed for sides in runs]
        print(f"just past {rule}: passed {np.mean(passes):.1%}", flush=True)


def delong_lower(y, old, new):
    """From each row's placement among the other class."""
    gain, variance = 0.0, 0.0
    for rows, sign in ((y, 1), (~y, -1)):
        first, second = (
            (stats.rankdata(s)[rows] - stats.rankdata(s[rows])) / (~rows).sum() for s in (new, old)
        )
        gain += sign * np.mean(first - second) / 2
        variance += np.var(first - second, ddof=1) / rows.sum()
    return gain - special.ndtri(0.95) * np.sqrt(variance)


def auc(rng, trials):
    designs = [
        (500, 0.3, 0.95, 0.02),
        (1000, 0.3, 0.9, 0.02),
        (1000, 0.3, 0.98, 0.01),
        (2000, 0.3, 0.95, 0.01),
        (2000, 0.1, 0.95, 0.02),
        (2000, 0.1, 0.99, 0.01),
        (4000, 0.1, 0.99, 0.01),
        (5000, 0.2, 0.9, 0.01),
    ]
    for n, rate, likeness, margin in designs:
        line = f"n={n}, {rate:.0%} positive, correlation {likeness}, margin {margin}:"
        for kind in ("equal", "shifted", "sunk"):
            passes = []
            for _ in range(trials):
                y, noise = rng.random(n) < rate, rng.normal(size=(2, n))
                old = np.sqrt(2) * special.ndtri(0.85) * y + noise[0]
                new = np.sqrt(2) * special.ndtri(0.85 - margin * (kind == "shifted")) * y
                new += [likeness, np.sqrt(1 - likeness**2)] @ noise
                if kind == "sunk":  # a few positives go to the bottom
                    new[y & (rng.random(n) < margin / 0.85)] = -9
                table, rule = {"y": y, "old": old, "new": new}, f"auc >= baseline - {margin}"
                ours = rademacher.gate("old", "new", rule, table=table, y="y", n_jobs=1)
                passes.append((ours.passed, delong_lower(y, old, new) >= -margin))
            line += " {} ours {:.1%}, DeLong {:.1%};".format(kind, *np.mean(passes, 0))
        print(line, flush=True)


def plan(rng, trials):
    def runs(n, samples):
        rates = np.where(rng.random(n) < 0.2, 0.5, rng.random(n) < 0.85)
        return {name: rng.binomial(samples, rates) / samples for name in ("old", "new")}

    def passes(n, samples):
        return rademacher.gate("old", "new", "score >= baseline - 0.02", table=runs(n, samples)).passed

    print(f"500 questions, one sample: passed {np.mean([passes(500, 1) for _ in range(trials)]):.1%}")
    plans = [rademacher.plan(pilot=runs(500, 1), tolerance=0.02) for _ in range(trials)]
    for k, samples in enumerate(plans[0].samples):
        sizes = [each.questions[k] for each in plans]
        passed = np.mean([passes(n, samples) for n in sizes])
        print(f"{samples} samples: {np.median(sizes):.0f} questions planned, passed {passed:.1%}")


def behind(rng, trials):
    truths = np.linspace(0.8, 0.7, 30)
    for confidence in (0.95, 0.7):
        results = (
            rademacher.compare(rng.random((500, 30)) < truths, confidence=confidence, n_draws=32)
            for _ in range(trials)
        )
        misses = [
            any(0.8 - truths[each.name] > each.behind_at_most for each in own.candidates) for own in results
        ]
        print(f"confidence {confidence}: some behind_at_most was wrong {np.mean(misses):.1%}")


def speed(rng, trials):
    rules = [*LOOSE, "correct >= 0.75", "rating >= 0.4", "refused <= baseline + 0.01"]
    rules += ["latency <= 1.5", "p50(latency) <= 1.2"]
    with tempfile.TemporaryDirectory() as folder:
        for suffix, write in (("jsonl", pl.DataFrame.write_ndjson), ("csv", pl.DataFrame.write_csv)):
            paths = [Path(folder, f"{name}.{suffix}") for name in ("main", "pr")]
            for path, run in zip(paths, two_runs(rng, 100_000), strict=True):
                write(pl.DataFrame(run | {"id": [f"q{k}" for k in run["id"]]}), path)
            jobs = {
                "compare": lambda paths=paths: rademacher.compare(
                    rademacher.read_scores(paths, score_column="correct"), baseline="main"
                ),
                "gate": lambda paths=paths: rademacher.gate(*paths, rules),
                "gate by task": lambda paths=paths: rademacher.gate(*paths, rules, by="task"),
            }
            times = {name: min(cpu_time(job) for _ in range(trials)) for name, job in jobs.items()}
            print(
                suffix,
                *(f"{name} {own:.2f} s ({own / times['compare']:.1f}x);" for name, own in times.items()),
            )


def cpu_time(job):
    start = time.process_time()
    job()
    return time.process_time() - start


if __name__ == "__main__":
    study = {each.__name__: each for each in (levels, alone, auc, plan, behind, speed)}[sys.argv[1]]
    study(np.random.default_rng(0), int(sys.argv[2]))
