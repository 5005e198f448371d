"""Do a race's claims hold, wherever it stops? Run `python -m benchmarks.coverage.race`."""

import numpy as np

from benchmarks.harness import Tally, print_tallies
from rademacher import Race, race


def looks(table, seed, every, **options):
    """The results along the way and at the end. Low scores return first, as quick failures do."""
    contest, waiting, told = (
        Race(range(table.shape[1]), range(len(table)), rng=seed, groups=False, **options),
        [],
        0,
    )
    while not contest.done:
        waiting = sorted(waiting + contest.ask(), key=lambda call: -table[call.example, call.candidate])
        call, told = waiting.pop(), told + 1
        contest.tell(call, table[call.example, call.candidate])
        if told % every == 0:
            yield contest.result()
    yield contest.result()


def misleading(n, count):
    """The last leads by one row, and fails exactly where its rivals succeed."""
    table = np.tile(np.arange(n)[:, None] >= n // 2, count) * 1.0
    table[:, -1] = np.arange(n) <= n // 2
    return table


def one_row_ahead(n, count, rate):
    rng = np.random.default_rng(0)
    return np.array([rng.permutation(n) < n * rate + (k == count - 1) for k in range(count)], float).T


def table_tallies(name, table, runs, **options):
    means, picked, held = table.mean(axis=0), 0, 0
    for seed in range(runs):
        found = list(looks(table, seed, 100, **options))
        picked += means[found[-1].winner] >= means.max() - options.get("epsilon", 0) - 1e-9
        held += all(
            means.argmax() in each.could_be_best and means.max() - means[each.winner] <= each.gap.value + 1e-9
            for each in found
        )
    nominal = options.get("confidence", 0.95)
    yield Tally("race.winner", "proved", name, picked, runs, nominal=nominal)
    yield Tally("race.gap and could be best, at every look", "proved", name, held, runs, nominal=nominal)


def new_data_tallies(name, means, n, runs, **options):
    rng, means, gaps, floors = np.random.default_rng(1), np.array(means), 0, 0
    for seed in range(runs):
        found = list(looks((rng.random((n, len(means))) < means) * 1.0, seed, 200, **options))
        floors += all(each.proved <= means[each.winner] for each in found)
        gaps += all(
            means.argmax() in each.could_be_best and means.max() - means[each.winner] <= each.gap.value + 1e-9
            for each in found
        )
    yield Tally("race.proved, at every look", "proved", name, floors, runs)
    if options.get("target") == "population":
        yield Tally("race.gap and could be best, at every look", "proved", name, gaps, runs)


def reuse_tallies(runs):
    """At a confidence of 0.7 too, where a doubled δ would show."""
    table = misleading(200, 5)
    earlier = race(range(5), range(200), lambda k, row: table[row, k], budget=300, rng=0)
    yield from table_tallies("a misleading history", table, runs, known=table[:, :3])
    yield from table_tallies("after an earlier race", table, runs, known=earlier)
    yield from table_tallies("after an earlier race, at 70%", table, runs, known=earlier, confidence=0.7)


def tallies(effort=1.0):
    runs = max(20, int(500 * effort))
    yield from table_tallies("one row ahead, misleading predictions", misleading(200, 5), runs)
    yield from table_tallies("the same, 16 calls at once", misleading(200, 5), runs, parallel=16)
    yield from table_tallies("one row ahead of independent rivals", one_row_ahead(200, 5, 0.5), runs)
    yield from table_tallies("the same with partial credit", one_row_ahead(200, 5, 0.8) * 0.7 + 0.2, runs)
    yield from reuse_tallies(max(20, int(200 * effort)))
    yield from new_data_tallies("5 equal coins, table", [0.7] * 5, 100, runs)
    yield from new_data_tallies("5 equal coins, population", [0.5] * 5, 200, runs, target="population")
    close = {"target": "population", "epsilon": 0.1, "parallel": 8}
    yield from new_data_tallies("a rival just beyond epsilon, population", [0.5, 0.601], 500, runs, **close)


if __name__ == "__main__":
    print_tallies(tallies())
