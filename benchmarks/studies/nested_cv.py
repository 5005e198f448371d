"""How near do a search's best score, its luck-adjusted score and nested cross-validation come to the truth?

    python -m benchmarks.studies.nested_cv [samples] [data set ...]

The truth is the accuracy, on all the other rows, of the best estimator refitted on the sample.
Times are CPU seconds on one core. That of nested cross-validation leaves out the final search.
"""

import sys
import time

import numpy as np
from sklearn.model_selection import GridSearchCV, cross_val_score
from sklearn.tree import DecisionTreeClassifier
from threadpoolctl import threadpool_limits

from benchmarks.populations import sample_and_remainder
from rademacher import compare_search

ROWS = 300
SEARCH = GridSearchCV(
    DecisionTreeClassifier(random_state=0),
    {"max_depth": [2, 4, 6, 10], "min_samples_leaf": [1, 5, 20], "max_features": [0.3, 1.0]},
)


def timed(call, *arguments, **options):
    started = time.process_time()
    return call(*arguments, **options), time.process_time() - started


def one_sample(name, seed):
    """The errors of the three estimates, and their times."""
    sample, remainder = sample_and_remainder(name, ROWS, seed)
    plain, plain_seconds = timed(SEARCH.fit, *sample)
    ours, our_seconds = timed(compare_search, SEARCH, *sample, n_jobs=1)
    nested, nested_seconds = timed(cross_val_score, SEARCH, *sample)
    plain_truth, our_truth = plain.score(*remainder), ours.best_estimator.score(*remainder)
    errors = plain.best_score_ - plain_truth, ours.adjusted_score - our_truth, nested.mean() - plain_truth
    return errors, (plain_seconds, our_seconds, nested_seconds)


def main(samples, names):
    compare_search(SEARCH, *sample_and_remainder(names[0], ROWS, 0)[0], n_jobs=1)  # imports and compiles
    for name in names:
        errors, seconds = map(
            np.array, zip(*(one_sample(name, seed) for seed in range(samples)), strict=True)
        )
        print(f"{name}: {samples} samples of {ROWS} rows")
        for label, error, spent in zip(
            ("best_score_", "adjusted", "nested"), errors.T, seconds.T, strict=True
        ):
            print(
                f"    {label:12} bias {error.mean():+.4f}, mean absolute error {np.abs(error).mean():.4f}, "
                f"root mean squared error {np.sqrt(np.mean(error**2)):.4f}, {spent.mean():.3f} s"
            )
        lead = np.abs(errors[:, 2]) - np.abs(errors[:, 1])
        print(
            f"    nearer than nested by {lead.mean():+.4f} ± {lead.std(ddof=1) / np.sqrt(samples):.4f}",
            flush=True,
        )


if __name__ == "__main__":
    with threadpool_limits(1):
        main(int(sys.argv[1]) if sys.argv[1:] else 50, sys.argv[2:] or ["visits", "affairs", "digits"])
