"""Coverage of challengers, ranks, macro-averages, averages alone, judges, kept gaps and repeated looks."""

import sys
from collections import defaultdict

import numpy as np

import rademacher
from benchmarks.harness import Tally, print_tallies
from benchmarks.tables import _latent

TOLERANCE = 1e-9


def claims(result, truth):
    """(figure, bound or status, whether it held, its width)."""
    true = truth[result.winner]
    for bound in filter(None, (result.proved, result.calibrated)):
        yield "winner", bound.status, bound <= true + TOLERANCE, result.score - bound
    if own := result.challenger:
        gain = truth[own.name] - truth[result.baseline.name]
        for bound in filter(None, (own.proved, own.calibrated)):
            yield "challenger's gain", bound.status, bound <= gain + TOLERANCE, own.gain - bound
    if len(truth) > 1:
        held = all(truth[better] > truth[worse] for better, worse in result.pairs())
        yield (
            "ranks and pairs",
            result.ranks_status,
            held,
            np.mean([each.worst_rank - each.best_rank for each in result.candidates]),
        )


def tallied(name, truth, sample, runs):
    rng, totals = np.random.default_rng(list(name.encode())), defaultdict(lambda: np.zeros(3))
    for run in range(runs):
        scores, options = sample(rng)
        result = rademacher.compare(scores, n_draws=256, rng=run, n_jobs=1, **options)
        for figure, status, held, width in claims(result, truth):
            totals[figure, status] += held, width, 1
    for (figure, status), (held, width, count) in totals.items():
        yield Tally(f"suites: {figure}", status, name, held, int(count), width / count)


def judged(rng, width=1, labelled=400):
    """A lenient judge that agrees with people on 95% of 4,000 rows."""
    truth = rng.random((4000, width)) < 0.7
    people = np.where(np.arange(4000)[:, None] < labelled, truth, np.nan)
    return truth | (rng.random(truth.shape) < 1 / 6), {"human": people}


def staged(rng):
    scores = (rng.random((220, 50)) < 0.5).astype(float)
    scores[200:, np.argsort(scores[:200].sum(axis=0))[:-2]] = np.nan
    return scores, {"by": np.arange(220) // 200}


def settings():
    named, rates = {"baseline": 0, "challenger": 1}, np.repeat([0.6, 0.7, 0.8], 4)
    yield "0/1, 12 in three tiers", rates, lambda rng: (rng.random((500, 12)) < rates, named)
    yield "bounded, 10 equal", np.full(10, 0.9), lambda rng: (rng.beta(1.8, 0.2, (100, 10)), named)
    yield "unbounded, 5 equal", np.full(5, -1.0), lambda rng: (-(_latent(rng, 200, 5, 0.5) ** 2), named)
    yield "averages of 500", rates, lambda rng: (rng.binomial(500, rates) / 500, {"n": 500} | named)
    yield (
        "averages of 14,000, rounded",
        rates,
        lambda rng: ((rng.binomial(14_000, rates) / 14_000).round(2), {"n": 14_000}),
    )
    sizes, skills = np.array([10, 20, 40, 80, 400]), np.array([0.97, 0.5, 0.9, 0.2, 0.8])
    tasks = np.repeat(range(5), sizes)
    macro = {"by": tasks, "average": "macro"} | named
    yield (
        "macro-average, 5 tasks of 10 to 400 rows",
        np.full(4, skills.mean()),
        lambda rng: (rng.random((550, 4)) < skills[tasks, None], macro),
    )
    even = np.arange(200) % 5
    yield (
        "macro-average, 5 tasks of 40 rows",
        np.full(4, 0.7),
        lambda rng: (rng.random((200, 4)) < 0.66 + even[:, None] / 50, {"by": even, "average": "macro"}),
    )
    two = np.repeat([0, 1], [400, 600])
    for name, skill in ("0.3 and 0.9", np.array([0.3, 0.9])), ("0.99 and 0.97", np.array([0.99, 0.97])):
        yield (
            f"macro-average, 2 dealt tasks at {name}",
            np.full(4, skill.mean()),
            lambda rng, skill=skill: (rng.random((1000, 4)) < skill[two, None], macro | {"by": two}),
        )
    yield "the best 2 of 50 go on to a second task", np.full(50, 0.5), staged
    yield (
        "averages of 100 with partial credit",
        np.full(3, 0.9 * 0.95),
        lambda rng: (0.9 * rng.binomial(100, [0.95] * 3) / 100, {"n": 100}),
    )
    yield "a judge, 400 labels of 4,000", np.full(1, 0.7), judged
    yield "a judge of 3, 30 labels", np.full(3, 0.7), lambda rng: judged(rng, 3, 30)

    def with_gaps(rng):
        cells = np.where(rng.random((300, 4)) < [0, 0.05, 0.1, 0.15], np.nan, rng.random((300, 4)) < 0.9)
        return cells, {"missing": "keep"} | named

    def late_starters(rng):
        returns = _latent(rng, 1500, 6, 0.5).astype(float)
        returns[np.arange(1500)[:, None] < [0, 0, 0, 500, 1000, 1380]] = np.nan
        return returns, {"missing": "keep", "metric": "sharpe", "periods_per_year": 252}

    yield "kept gaps in up to 15% of a column", np.full(4, 0.9), with_gaps
    yield "Sharpe ratios of late starters", np.zeros(6), late_starters
    yield (
        "pass@5 of 10",
        np.full(5, 1 - 0.9**5),
        lambda rng: (rng.binomial(10, 0.1, (50, 5)), {"pass_at": 5, "attempts": 10}),
    )


def looked_at(looks, runs):
    """Whether the proved bound held at each of 20 looks."""
    rng, held, width = np.random.default_rng(0), 0, 0.0
    for _ in range(runs):
        scores = rng.random((2000, 2)) < 0.7
        results = [
            rademacher.compare(scores[:n], looks=looks, n_draws=2, n_jobs=1) for n in range(100, 2001, 100)
        ]
        held, width = (
            held + all(each.proved <= 0.7 for each in results),
            width + (results[-1].score - results[-1].proved),
        )
    return Tally("suites: winner at 20 looks", "proved", f"looks={looks}", held, runs, width / runs)


def tallies(effort=1.0):
    runs = max(10, int(1000 * effort))
    for name, truth, sample in settings():
        yield from tallied(name, truth, sample, runs)
    yield from (looked_at(looks, runs // 2) for looks in (20, "any"))


if __name__ == "__main__":
    print_tallies(tallies(float(sys.argv[1]) if sys.argv[1:] else 1.0))
