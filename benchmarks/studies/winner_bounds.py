"""Coverage and width of the winner's lower bound, beside other methods and the true quantile."""

import sys
from collections import defaultdict

import numpy as np
from honestboard import Board, winner_hybrid, winner_zoom

import rademacher
from benchmarks import tables
from benchmarks.harness import REAL_TABLES
from rademacher.bounds.binomial import clopper_pearson_lower

DRAWS = 1000


def max_t_floor(scores, rng):
    n, winner = len(scores), scores.mean(axis=0).argmax()
    errors = scores.std(axis=0) / np.sqrt(n)
    resampled = rng.multinomial(n, np.full(n, 1 / n), DRAWS).astype("f4") @ scores.astype("f4") / n
    statistics = np.divide(
        resampled - scores.mean(axis=0), errors, out=np.zeros(resampled.shape), where=errors > 0
    )
    return scores[:, winner].mean() - np.quantile(statistics.max(axis=1), 0.95) * errors[winner]


def floors(scores, rng):
    """Each method's 95% lower bound. honestboard's are the lower ends of its 90% intervals."""
    n, width = scores.shape
    result = rademacher.compare(scores, n_draws=DRAWS, rng=rng, n_jobs=1)
    board = Board(names=list(map(str, range(width))), Y=scores.T)
    means, covariance = board.scores(), board.sigma()
    return result, {
        "proved": result.proved.value,
        "calibrated": result.calibrated.value,
        "Theorem 3": result.score - 2 * result.complexity - 3 * np.sqrt(np.log(2 / 0.05) / (2 * n)),
        "Bonferroni": clopper_pearson_lower(round(result.score * n), n, 0.05 / width),
        "max-t": max_t_floor(scores, rng),
        "honestboard zoom": winner_zoom(means, covariance, alpha=0.1, draws=2 * DRAWS)["ci"][0],
        "honestboard hybrid": winner_hybrid(means, covariance, alpha=0.1, draws=4 * DRAWS)["ci"][0],
    }


def row(population, runs):
    """Coverage and mean margin in points, over the runs in which a method gives an answer."""
    rng, margins, errors = np.random.default_rng(0), defaultdict(list), []
    for _ in range(runs):
        result, bounds = floors(population.sample(rng).astype(float), rng)
        errors.append(result.score - population.truth[result.winner])
        for method, floor in bounds.items():
            margins[method].append(result.score - floor)
    cells = {"Setting": population.name, "True quantile": f"{100 * np.quantile(errors, 0.95):.1f}"}
    for method, values in margins.items():
        answered = np.isfinite(values)
        held = (np.array(errors) <= np.array(values) + 1e-12)[answered]
        cells[method] = (
            f"{100 * np.array(values)[answered].mean():.1f} ({held.mean():.0%})" if answered.any() else "none"
        )
        cells[method] += f", silent in {1 - answered.mean():.0%}" if 0 < answered.mean() < 0.995 else ""
    return cells


def populations():
    if REAL_TABLES.is_dir():
        yield from (tables.resampled("swebench_verified", n) for n in (500, 100))
    yield tables.correlated(30, [0.2] * 50, 0.5)
    yield tables.correlated(200, [0.1] * 100)
    yield tables.correlated(500, [0.22] * 17, 0.85)
    yield tables.correlated(500, [0.2] + [0.23] * 100, 0.5, "one good among many slightly worse")
    yield tables.correlated(2000, [0.1] + [0.16] * 50, label="one far ahead")
    yield tables.correlated(2000, [0.4] * 10)


if __name__ == "__main__":
    for index, population in enumerate(populations()):
        cells = row(population, int(sys.argv[1]) if sys.argv[1:] else 2000)
        if index == 0:
            print("| " + " | ".join(cells) + " |\n" + "|---" * len(cells) + "|")
        print("| " + " | ".join(cells.values()) + " |", flush=True)
