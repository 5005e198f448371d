"""Coverage of `audit` with `by`: every rate, gap and spread at once, against exact true rates."""

import numpy as np

import rademacher
from benchmarks.harness import Tally, print_tallies

# A name, the rows, and each group's share of rows, share of positives, and false positive and negative rates.
SETTINGS = [
    ("2 equal groups", 4000, [1, 1], 0.5, 0.3, 0.3),
    ("6 groups, some tiny", 5000, [510, 340, 85, 58, 5, 2], 0.45, [0.42, 0.22, 0.19, 0.13, 0.1, 0.5], 0.4),
    ("20 equal groups", 20_000, [1] * 20, 0.4, 0.2, 0.3),
    ("few rows, rare positives", 80, [3, 2, 1], [0.3, 0.1, 0.02], 0.1, 0.4),
]


def all_hold(result, truths):
    """`truths` has each measure's true rate in groups 0, 1, 2, ..."""
    claims = []
    for row in result.rates:
        truth = truths[row.measure]
        claims.append((row.at_least, truth[int(row.group)], row.at_most))
        if row.gap is not None:
            claims.append(
                (row.gap_at_least, truth[int(row.group)] - truth[int(row.reference)], row.gap_at_most)
            )
    for gap in result.gaps:
        truth = truths[gap.measure] * (-1 if gap.measure == "precision" else 1)
        claims.append((gap.at_least, truth[int(gap.group)] - truth[int(gap.other)], gap.at_most))
    for spread in result.spreads:
        seen = [int(row.group) for row in result.rates if row.measure == spread.measure and row.size]
        claims.append((spread.at_least, np.ptp(truths[spread.measure][seen]), spread.at_most))
    return all(low.value - 1e-12 <= truth <= high.value + 1e-12 for low, truth, high in claims)


def labelled(rng, n, *rates):
    shares, positives, alarms, misses = np.broadcast_arrays(*rates)
    group = rng.choice(len(shares), n, p=shares / shares.sum())
    y = rng.random(n) < positives[group]
    wrong = rng.random(n) < np.where(y, misses[group], alarms[group])
    hits, false = positives * (1 - misses), (1 - positives) * alarms
    truths = {
        "error rate": false + positives * misses,
        "false positive rate": alarms,
        "false negative rate": misses,
        "precision": hits / (hits + false),
    }
    return all_hold(rademacher.audit(None, y=y, predictions=y ^ wrong, by=group), truths)


def losses_alone(rng, n):
    """Skewed losses with a rare worst one."""
    group, scales = rng.integers(3, size=n), np.array([0.5, 0.5, 0.8])
    losses = np.where(rng.random(n) < 0.02, 1, scales[group] * rng.random(n) ** 3)
    result = rademacher.audit(None, losses, by=group, loss_range=(0, 1))
    return all_hold(result, {"mean loss": 0.02 + 0.98 * scales / 4})


def tallies(effort=1.0):
    figure, rng, runs = (
        "audit by group: all bounds together",
        np.random.default_rng(0),
        max(20, round(2000 * effort)),
    )
    for name, n, *rates in SETTINGS:
        yield Tally(
            figure, "proved", f"{name}, n = {n}", sum(labelled(rng, n, *rates) for _ in range(runs)), runs
        )
    runs = max(20, runs // 5)
    yield Tally(
        figure, "proved", "skewed losses, n = 1500", sum(losses_alone(rng, 1500) for _ in range(runs)), runs
    )


if __name__ == "__main__":
    print_tallies(tallies())
