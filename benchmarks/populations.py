"""Real data sets that are large enough to sample from and still know the truth. Needs statsmodels."""

from functools import cache

import numpy as np


@cache
def population(name):
    """Standardised features, and labels.

    visits, visit counts: the RAND Health Insurance Experiment (20,190 rows); any visit to a doctor, or log(1 + visits).
    affairs: Fair's 1978 survey (6,366 rows); any affair. digits: UCI handwritten digits (1,797 rows, 10 classes).
    """
    from sklearn.datasets import load_digits
    from sklearn.preprocessing import scale
    from statsmodels.datasets import fair, randhie

    if name == "digits":
        X, y = load_digits(return_X_y=True)
        return X / 4, y
    data = (fair if name == "affairs" else randhie).load_pandas()
    amount = data.endog.to_numpy(float)
    return scale(data.exog.to_numpy(float)), np.log1p(amount) if name == "visit counts" else (amount > 0) * 1


def sample_and_remainder(name, n, seed, most=None):
    """(X, y) for n random rows, and for the others (up to `most` of them)."""
    X, y = population(name)
    order = np.random.default_rng(seed).permutation(len(y))
    return [(X[rows], y[rows]) for rows in (order[:n], order[n:][:most])]
