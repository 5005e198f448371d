"""`audit` with `by` beside fairlearn's MetricFrame with bootstrap intervals. Needs `pip install fairlearn`."""

from functools import partial
from time import process_time

import numpy as np
from fairlearn.metrics import MetricFrame, false_negative_rate, false_positive_rate
from sklearn.metrics import precision_score, zero_one_loss

import rademacher

METRICS = {
    "error rate": zero_one_loss,
    "false positive rate": false_positive_rate,
    "false negative rate": false_negative_rate,
    "precision": partial(precision_score, zero_division=0),
}
RESAMPLES = 1000


def seconds(call):
    start = process_time()
    return call(), process_time() - start


def race(n, resamples):
    """Fairlearn's time is scaled up from `resamples`; each costs as much as its table of point values."""
    rng = np.random.default_rng(0)
    group, y = rng.choice(list("abcdef"), n), rng.integers(2, size=n)
    guess = y ^ (rng.random(n) < 0.3)
    ours = partial(rademacher.audit, None, y=y, predictions=guess, by=group)
    peer = partial(MetricFrame, metrics=METRICS, y_true=y, y_pred=guess, sensitive_features=group)
    result, own = ours(), min(seconds(ours)[1] for _ in range(3))
    frame, bare = seconds(peer)
    assert all(np.isclose(row.rate, frame.by_group.loc[row.group, row.measure]) for row in result.rates)
    each = (seconds(partial(peer, n_boot=resamples, ci_quantiles=[0.025, 0.975]))[1] - bare) / resamples
    print(f"| {n:,} | {own:.3f} | {bare:.2f} | {bare + RESAMPLES * each:,.0f} |", flush=True)


if __name__ == "__main__":
    print(f"| Rows | audit | MetricFrame | With {RESAMPLES:,} resamples |\n|---|---|---|---|")
    race(2000, 30)
    race(1_000_000, 2)
