"""What a race spends and how often it picks wrongly, beside other ways to stop early.

Parts: swebench, close, optuna, low_rank, overhead, long_race. Name those to run; all by default.
"""

import sys
import tempfile
import time
import warnings
from functools import cache, partial
from math import ceil, log, log2
from unittest.mock import patch

import numpy as np
from scipy import stats
from scipy.special import expit

import rademacher
from benchmarks.tables import real_table
from rademacher.questions.race import schedules


def ours(table, seed, **options):
    contest = rademacher.Race(range(table.shape[1]), range(len(table)), rng=seed, groups=False, **options)
    while calls := contest.ask():
        for call in calls:
            contest.tell(call, table[call.example, call.candidate])
    result = contest.result()
    return result.winner, result.evaluations


def wilcoxon(table, seed):
    """As in Optuna's tutorial: p = 0.1, and a new order of the rows for each trial."""
    import optuna

    optuna.logging.set_verbosity(optuna.logging.ERROR)
    rng, spent = np.random.default_rng(seed), []
    order = rng.permutation(table.shape[1])

    def objective(trial):
        scores = []
        for row in rng.permutation(len(table)).tolist():
            scores.append(table[row, order[trial.number]])
            spent.append(row)
            trial.report(scores[-1], row)
            if trial.should_prune():
                raise optuna.TrialPruned
        return np.mean(scores)

    with warnings.catch_warnings(action="ignore"):
        study = optuna.create_study(
            direction="maximize", pruner=optuna.pruners.WilcoxonPruner(p_threshold=0.1)
        )
        study.optimize(objective, n_trials=len(order))
    return order[study.best_trial.number], len(spent)


def halving(table, seed, share):
    """Each round has an equal part of the budget, and keeps the better half on all rows so far."""
    rng = np.random.default_rng(seed)
    table, alive, rounds = rng.permutation(table), rng.permutation(table.shape[1]), ceil(log2(table.shape[1]))
    seen = spent = 0
    for _ in range(rounds):
        more = min(len(table) - seen, max(1, int(share * table.size / rounds / len(alive))))
        seen, spent = seen + more, spent + more * len(alive)
        alive = alive[np.argsort(-table[:seen, alive].sum(axis=0), kind="stable")[: ceil(len(alive) / 2)]]
    return alive[0], spent


def hoeffding(table, seed):
    """Maron and Moore's race, with δ shared over candidates and rows."""
    sums, alive, spent = (
        np.random.default_rng(seed).permutation(table).cumsum(axis=0),
        np.arange(table.shape[1]),
        0,
    )
    for t, row in enumerate(sums, 1):
        spent += len(alive)
        alive = alive[row[alive] >= row[alive].max() - 2 * (t * log(2 * table.size / 0.05) / 2) ** 0.5]
        if len(alive) == 1:
            break
    return alive[row[alive].argmax()], spent


class LowRank:
    """A logistic model with a skill, a difficulty and two factors, refitted whenever the data grow by a tenth."""

    def __init__(self, n, count, history):
        rng = np.random.default_rng(0)
        self.skills, self.ease, self.seen, self.fitted = np.zeros(count), np.zeros(n), np.empty((3, 0)), 0
        self.left, self.right = rng.normal(0, 0.2, (count, 2)), rng.normal(0, 0.2, (n, 2))

    def chances(self, who, rows):
        return expit(self.skills[who] + self.ease[rows] + (self.left[who] * self.right[rows]).sum(axis=-1))

    def learn(self, candidate, rows, scores):
        self.seen = np.c_[self.seen, [np.full(len(rows), candidate), rows, scores]]
        is_due = self.seen.shape[1] > 1.1 * self.fitted
        used = self.seen if is_due else self.seen[:, self.seen[0] == candidate]
        (who, rows), scores = used[:2].astype(int), used[2]

        def step(values, index, slope, prior, centre=0):
            p, total = self.chances(who, rows), partial(np.bincount, index, minlength=len(values))
            change = (total(slope * (scores - p)) - prior * (values - centre)) / (
                total(slope**2 * p * (1 - p)) + prior
            )
            values += np.clip(change, -1, 1) * (total() > 0)

        for _ in range(3):
            step(self.skills, who, 1, 0.3, self.skills.mean())
            if is_due:
                self.fitted = len(scores)
                step(self.ease, rows, 1, 0.2)
                for k in range(2):
                    step(self.left[:, k], who, self.right[rows, k], 3)
                    step(self.right[:, k], rows, self.left[who, k], 3)

    def guess(self, candidate, rows):
        predictions = np.clip(self.chances(candidate, rows), 0.02, 0.98)
        return predictions, (1 - predictions) ** 0.75


def show(field, name, method, runs, epsilon=0.0):
    table = FIELDS[field]()
    winners, spent = np.array([method(table, seed) for seed in range(runs)]).T
    means = table.mean(axis=0)
    wrong = np.sum(means[winners] < means.max() - epsilon - 1e-9)
    print(f"| {field} | {name} | {spent.mean() / table.size:.1%} | {wrong} of {runs} |", flush=True)


def top_20():
    table = real_table("swebench_verified")
    return table[:, np.argsort(-table.sum(axis=0), kind="stable")[:20]]


FIELDS = {
    "SWE-bench": partial(real_table, "swebench_verified"),
    "Its top 20": top_20,
    "20 equal coins": lambda: (np.random.default_rng(0).random((500, 20)) < 0.7) * 1.0,
}


def beside_peers(field, runs):
    show(field, "race", ours, runs)
    show(field, "race, epsilon 0.02", partial(ours, epsilon=0.02), runs, 0.02)
    for share in (0.1, 0.05):
        show(field, f"halving, budget {share:.0%}", partial(halving, share=share), 100)
    show(field, "Hoeffding race", hoeffding, 100)


def swebench():
    beside_peers("SWE-bench", 100)
    show("SWE-bench", "race, 64 at once", partial(ours, parallel=64), 100)


def close():
    beside_peers("Its top 20", 30)
    beside_peers("20 equal coins", 30)


def optuna():
    """SciPy takes up to half a second on a few tied differences, so its answers are remembered."""
    remembered = cache(stats.wilcoxon)
    with patch.object(stats, "wilcoxon", lambda values, **how: remembered(tuple(np.sort(values)), **how)):
        for field in FIELDS:
            show(field, "WilcoxonPruner", wilcoxon, 10)


def low_rank():
    with patch.object(schedules, "Predictor", LowRank):
        show("SWE-bench", "race, low-rank predictor", ours, 20)


def overhead():
    """Processor time of the whole call, set-up and result included, with an `evaluate` that does next to nothing."""

    def evaluate(candidate, example):
        return (example * 7919 + candidate * 104729) % 1009 < 300 + candidate % 500

    async def awaited(candidate, example):
        return evaluate(candidate, example)

    rademacher.race([0], [0], evaluate)
    for count, n in ((134, 500), (1000, 100_000), (3000, 100_000)):
        with tempfile.TemporaryDirectory() as folder:
            for name, function, options in [
                ("plain", evaluate, {}),
                ("journal", evaluate, {"journal": f"{folder}/journal"}),
                ("64 threads", evaluate, {"parallel": 64}),
                ("64 async", awaited, {"parallel": 64}),
                ("population", evaluate, {"target": "population"}),
            ]:
                started = time.process_time()
                result = rademacher.race(range(count), range(n), function, budget=50_000, **options)
                each = (time.process_time() - started) / result.evaluations
                print(
                    f"| {count:,} by {n:,} | {name} | {each * 1000:.3f} ms of {result.evaluations:,} |",
                    flush=True,
                )


def long_race():
    def evaluate(candidate, example):
        return (example * 7919 + candidate * 104729) % 1009 < 300 + candidate / 2

    started, result = (
        time.process_time(),
        rademacher.race(range(1000), range(100_000), evaluate, epsilon=0.01),
    )
    each = (time.process_time() - started) / result.evaluations
    print(f"| 1,000 by 100,000 | to the end | {each * 1000:.3f} ms of {result.evaluations:,} |")


if __name__ == "__main__":
    for part in sys.argv[1:] or ["swebench", "close", "optuna", "low_rank", "overhead", "long_race"]:
        globals()[part]()
