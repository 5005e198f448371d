"""Coverage of `Holdout` against an optimiser written to overfit, beside what fails without it.

A candidate is a seed or a vote of seeds, and guesses a coin flip for each example, so every true score is 0.5. The
optimiser is Blum and Hardt's boosting attack: it takes a majority vote of the guessers that scored well.
"""

import numpy as np

from benchmarks.harness import Tally, print_tallies
from rademacher import Holdout, compare
from rademacher.bounds.binomial import clopper_pearson_lower

TRUTH, FINALISTS, ATTEMPTS = 0.5, 3, 20


def hit(candidate, example):
    """A candidate is held as its hits on every item."""
    return candidate[example[0]]


def vote(guessers, scores, rng):
    """Guessers that scored badly are turned round, and ties are broken at random."""
    return (scores - TRUTH) @ (guessers - TRUTH) + rng.normal(0, 1e-9, guessers.shape[1]) > 0


def world(rng, n_items, repeats=1, copies=False):
    """Examples are (item, repeat). An item's rows all get one score, so the search must see all or none."""
    examples = [(item, 0 if copies else k) for item in range(n_items) for k in range(repeats)]
    groups = [item for item, _ in examples] if repeats > 1 and not copies else None
    return examples, Holdout(examples, hit, groups=groups, copies="pool", rng=rng)


def finalists(rng, n_items, seen, n_guessers=100):
    fields = rng.random((FINALISTS, n_guessers, n_items)) < TRUTH
    return [vote(field, field[:, seen].mean(axis=1), rng) for field in fields]


def judged(found):
    return found.proved.value <= TRUTH, found.score - found.proved.value


def confirmed(rng, n_items, *shape):
    _, holdout = world(rng, n_items, *shape)
    return judged(holdout.confirm(finalists(rng, n_items, [item for item, _ in holdout.search_examples])))


def on_own_rows(rng, n_items):
    """Every candidate that was tried is counted, which does not help."""
    table = np.transpose(finalists(rng, n_items, np.arange(n_items)))
    return judged(compare(table, n_tried=101 * FINALISTS, n_draws=2))


def split_by_row(rng, n_items, repeats):
    seen, held = np.split(rng.permutation(np.repeat(np.arange(n_items), repeats)), 2)
    return judged(compare(np.transpose(finalists(rng, n_items, seen))[held], n_draws=2))


def attempted(rng, n_items, shows_scores):
    """Guessers, and last their vote. Told only "fail", the attack takes each guesser for a bad one."""
    holdout, guessers = world(rng, n_items)[1], rng.random((ATTEMPTS - 1, n_items)) < TRUTH
    sealed = np.setdiff1d(np.arange(n_items), [item for item, _ in holdout.search_examples])
    learnt = guessers[:, sealed].mean(axis=1) if shows_scores else np.zeros(len(guessers))
    proposals = np.array([*guessers, vote(guessers, learnt, rng)])
    if shows_scores:
        floors = clopper_pearson_lower(proposals[:, sealed].sum(axis=1), len(sealed), 0.05 / ATTEMPTS)
        return floors.max() <= TRUTH, np.nan
    return not any(holdout.attempt(each, TRUTH + 1e-9, max_attempts=ATTEMPTS) for each in proposals), np.nan


SETTINGS = [
    ("confirm, 200 rows", 1000, confirmed, (200,)),
    ("confirm, 100 groups of 4 rows", 500, confirmed, (100, 4)),
    ("confirm, 100 examples with 4 copies each", 500, confirmed, (100, 4, True)),
    ("20 attempts, 200 rows", 500, attempted, (200, False)),
]
NAIVE = [
    ("compare on the search's own 200 rows", 500, on_own_rows, (200,)),
    ("a split by row of 100 examples with 4 copies each", 500, split_by_row, (100, 4)),
    ("20 attempts with failed scores shown", 500, attempted, (200, True)),
]


def tallies(effort=1.0, settings=SETTINGS, status="proved"):
    for seed, (setting, runs, run, arguments) in enumerate(settings):
        rng = np.random.default_rng(seed)
        held, widths = np.array([run(rng, *arguments) for _ in range(max(1, round(runs * effort)))]).T
        yield Tally("a holdout's winner", status, setting, held.sum(), len(held), widths.mean())


if __name__ == "__main__":
    print_tallies(tallies())
    print_tallies(tallies(settings=NAIVE, status="void"))
