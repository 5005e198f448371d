"""Coverage of every figure that `compare` prints."""

import sys
from collections import defaultdict
from dataclasses import replace
from itertools import product

import numpy as np
from scipy import stats

import rademacher
from benchmarks import tables
from benchmarks.hard_series import hard_series_populations
from benchmarks.hard_tails import hard_tail_populations
from benchmarks.harness import REAL_TABLES, Tally, print_tallies

DRAWS = 512  # fewer than the default, which only makes the measured levels noisier
TOLERANCE = 1e-9
HARD = {"hard series": hard_series_populations, "hard tails": hard_tail_populations}
KINDS = tables.KINDS | HARD
HARD_COVERAGE = 0.92  # what approximate figures owe on those


def verdicts(result, truth):
    """(figure, status, whether it held, its width) for each figure of a result."""
    merits = -truth if result.lower_is_better else truth
    true_score, true_merit = truth[result.winner], merits[result.winner]
    for name, bound in (("", result.proved), ("", result.calibrated), (" by complexity", result.rademacher)):
        if bound:
            slack = true_score - bound.value if bound.side == "lower" else bound.value - true_score
            yield f"winner{name}", bound.status, slack >= -TOLERANCE, abs(result.score - bound.value)
    for bound in (result.baseline.proved, result.baseline.calibrated):
        if bound:
            held = true_merit - merits[result.baseline.name] >= bound.value - TOLERANCE
            yield "gain", bound.status, held, result.baseline.gain - bound.value
    kept = int(merits.argmax()) in result.could_be_best
    yield "could be best", result.could_be_best_status, kept, len(result.could_be_best)
    columns = result.columns()
    for prefix, bound in (("", result.proved), ("calibrated_", result.calibrated)):
        if bound:
            lows, highs, means = (
                np.array(columns[f"{prefix}low"]),
                np.array(columns[f"{prefix}high"]),
                truth[columns["name"]],
            )
            held = np.all((lows <= means + TOLERANCE) & (means - TOLERANCE <= highs))
            yield "intervals", bound.status, held, np.mean(highs - lows) / 2


def compare(scores, width, seed=0, **options):
    return rademacher.compare(scores, baseline=width - 1, n_draws=DRAWS, rng=seed, n_jobs=1, **options)


def simulated(population, runs, is_hard=False):
    """A bound that is withheld is not false, so on hard populations it counts as held."""
    rng, totals = np.random.default_rng(list(population.name.encode())), defaultdict(lambda: np.zeros(3))
    for run in range(runs):
        result = compare(population.sample(rng), len(population.truth), run, **population.options)
        for figure, status, held, width in verdicts(result, population.truth):
            totals[figure, status] += held, width, 1
    for (figure, status), (held, width, count) in totals.items():
        tally = Tally(f"compare: {figure}", status, population.name, held, int(count), width / count)
        if is_hard and status == "approximate":
            tally = replace(
                tally,
                figure=f"{tally.figure}, hard",
                held=held + runs - count,
                runs=runs,
                nominal=HARD_COVERAGE,
            )
        yield tally


def enumerated(n):
    """Every table of two 0/1 candidates, at the least favourable of many joint distributions."""
    patterns = np.array([[1, 1], [1, 0], [0, 1], [0, 0]])
    samples = [counts for counts in product(range(n + 1), repeat=4) if sum(counts) == n]
    results = [compare(np.repeat(patterns, counts, axis=0), 2) for counts in samples]
    worst = defaultdict(lambda: 1.0)
    for chances in np.random.default_rng(0).dirichlet([0.6] * 4, 150):
        totals = defaultdict(float)
        for chance, result in zip(stats.multinomial.pmf(samples, n, chances), results, strict=True):
            for figure, status, held, _ in verdicts(result, chances @ patterns):
                totals[figure, status] += chance * held
        worst.update({key: min(worst[key], total) for key, total in totals.items()})
    for (figure, status), coverage in worst.items():
        yield Tally(
            f"compare: {figure}", status, f"n={n} N=2, enumerated, worst case", coverage * 10**9, 10**9
        )


def replay_populations():
    yield tables.near_duplicates(150, 3, 10, 0.3, 0)
    yield tables.near_duplicates(200, 2, 15, 0.2, 0.01)
    yield from (tables.correlated(200, [0.4] * 2), tables.correlated(300, [0.3] * 10))
    yield tables.correlated(150, [0.03] * 20, 0.5)
    yield tables.correlated(100, [0.2] + [0.8] * 20, label="one barely clear")
    if REAL_TABLES.is_dir():
        yield tables.resampled("swebench_verified", 200)


def replayed(population, runs):
    """Every tied winner, also at a δ where a doubled one would show, and with rows and columns sorted by score."""
    rng = np.random.default_rng(list(population.name.encode()))
    for confidence, is_sorted in product((0.95, 0.7), (False, True)):
        held = width = 0
        for _ in range(runs):
            scores, truth = population.sample(rng), population.truth
            if is_sorted:
                order = np.argsort(-scores.sum(axis=0))
                scores, truth = scores[np.argsort(scores.sum(axis=1))][:, order], truth[order]
            result = rademacher.compare(scores, confidence=confidence, n_draws=DRAWS, n_jobs=1)
            held += result.proved <= truth[list(result.co_winners)].min() + TOLERANCE
            width += result.score - result.proved
        name = f"{population.name}, at {confidence:.0%}" + (", sorted" if is_sorted else "")
        yield Tally(
            "compare: winner by replays", "proved", name, held, runs, width / runs, nominal=confidence
        )


def tallies(effort=1.0, kinds=tuple(KINDS)):
    for kind in kinds:
        for population in KINDS[kind]():
            yield from simulated(population, max(10, int(effort * population.runs)), kind in HARD)
    if "0/1" in kinds:
        for population in replay_populations():
            yield from replayed(population, max(10, int(effort * 1000)))
        yield from enumerated(10)
        yield from enumerated(20)


if __name__ == "__main__":
    print_tallies(tallies(float(sys.argv[1]) if sys.argv[1:] else 1.0, sys.argv[2:] or tuple(KINDS)))
