"""The default seed must give a fair split or draw on sorted rows too. One fixed seed picks the same positions."""

import numpy as np
import pandas as pd
import polars as pl
import pytest
from scipy import sparse
from sklearn.dummy import DummyClassifier

from rademacher import audit, certify, classes, compare, compare_search, threshold
from rademacher.models.splits import make_splits

PATIENT = np.arange(120) // 2


def searched(X, y):
    return 1 - compare_search(DummyClassifier(strategy="constant", constant=0), X, y, cv=0.5, n_draws=2).score


def certified(X, y):
    return certify(DummyClassifier(strategy="constant", constant=0), X, y, cv=None, n_draws=2).score


def audited(X, y):
    rates = audit(None, y, by=X[PATIENT, 0] > 0.5, groups=PATIENT).one_row_each.rates
    return round(sum(row.rate * row.size for row in rates))


def judged(X, y):
    """The samples differ by less than the rounding, so only another deal can change the figure."""
    scores = np.r_[X[0, 0] * 1e-6, np.linspace(0, 1, 119)]
    human = np.where(np.arange(120) % 5 < 3, np.nan, scores)
    return round(compare(scores, human=human, time_series=False, n_draws=2).score, 4)


CALLS = {
    "judge": judged,
    "search": searched,
    "learner": certified,
    "class": lambda X, y: certify(classes.Thresholds(), X, y, groups=PATIENT, n_draws=2).guessing_error,
    "audit": lambda X, y: audit(X, y, groups=PATIENT, n_draws=0).overall,
    "audit by": audited,
    "threshold": lambda X, y: threshold(X[:, 0], y, groups=PATIENT).one_row_each.n_positive,
}


@pytest.mark.parametrize("call", CALLS)
def test_other_samples_in_the_same_order_get_other_rows(call):
    y, samples = np.arange(120) % 2, np.random.default_rng(0).random((6, 120, 1))
    found = [CALLS[call](X, y) for X in samples]
    assert CALLS[call](samples[0], y) == found[0]
    assert len(set(found)) > 1


def test_the_split_is_the_same_in_every_container():
    X, y = np.random.default_rng(0).poisson(2, (3000, 3)), np.arange(3000) % 2

    def held(rows):
        return make_splits(0.3, rows, y, 0 * y, None, 0)[0][1].tolist()

    for rows in (X.astype(np.float32), X.tolist(), pd.DataFrame(X), pl.DataFrame(X), sparse.csc_matrix(X)):
        assert held(rows) == held(X)
    for form in (str, lambda row: {"a": row}):
        assert (
            held([form(row) for row in X])
            == held([form(row) for row in X])
            != held([form(row) for row in X + 1])
        )
