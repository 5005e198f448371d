"""The obvious NumPy searches for the best half-space and rectangle, for each column of signs."""

import numpy as np


def half_spaces(X, signs):
    """A line through each pair, which takes either label at each of the two. Needs general position."""
    best, signs = np.zeros(signs.shape[1]), signs.astype(np.float32)
    for i in range(len(X) - 1):
        x, y = (X - X[i]).T
        sides = np.sign(x[i + 1 :, None] * y - y[i + 1 :, None] * x).astype(np.float32)
        best = np.maximum(best, np.abs(sides @ signs).max(axis=0) + 2)
    return best


def rectangles(X, signs):
    """The best run in x within each horizontal strip. Needs distinct coordinates."""
    by_x = np.argsort(X[:, 0])
    y, ordered, best = X[by_x, 1], signs[by_x], np.zeros(signs.shape[1])
    for low in y:
        for high in y[y >= low]:
            sums = np.cumsum(ordered[(low <= y) & (y <= high)], axis=0, dtype=np.int16)
            best = np.maximum(best, (sums - np.minimum(np.minimum.accumulate(sums), 0)).max(axis=0))
    return 2 * best - signs.sum(axis=0)
