"""Half-spaces and rectangles beside the obvious NumPy search, on the same 256 sign draws."""

import time

import numpy as np

from rademacher import classes
from rademacher.data.features import as_features
from rademacher.signs import GivenSigns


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


def main():
    rng = np.random.default_rng(0)
    classes.Stumps().on(as_features(np.arange(10**6))).best_sums(
        GivenSigns(np.ones((10**6, 1)))
    )  # load numba
    for kind, plain, sizes in (
        (classes.HalfSpaces(), half_spaces, (100, 1000)),
        (classes.Rectangles(), rectangles, (100, 300)),
    ):
        for n in sizes:
            X, signs = rng.random((n, 2)), rng.choice(np.int8([-1, 1]), (n, 256))
            start = time.perf_counter()
            ours = kind.on(as_features(X)).best_sums(GivenSigns(signs))
            middle = time.perf_counter()
            assert np.array_equal(ours, plain(X, signs))
            print(
                f"{kind.name}, {n} rows: {middle - start:.3f} s; NumPy {time.perf_counter() - middle:.3f} s"
            )


if __name__ == "__main__":
    main()
