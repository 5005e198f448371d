"""Data for the benchmarks of `audit` and `threshold`, and the peers as their documentation calls them."""

import logging
import warnings

import numpy as np
import pandas as pd


def categorical_frame(rng, n, d, levels=4):
    return pd.DataFrame(rng.integers(levels, size=(n, d)), columns=[f"c{k}" for k in range(d)])


def numeric_frame(rng, n, d):
    return pd.DataFrame(rng.random((n, d)), columns=[f"c{k}" for k in range(d)])


def planted(rng, frame):
    """The rows of a two-condition slice of about 6%, and errors at 0.3 inside it and 0.2 outside.

    On numbers its cut points are random, so that they do not line up with any grid.
    """
    if frame["c0"].dtype.kind == "f":
        share = rng.uniform(0.2, 0.3)
        inside = (frame["c0"] > 1 - share) & (frame["c1"] < 0.06 / share)
    else:
        inside = (frame["c0"] == 1) & (frame["c1"] == 2)
    return inside.to_numpy(), rng.random(len(frame)) < np.where(inside, 0.3, 0.2)


def scored_examples(rng, n, prevalence=0.3, separation=2.0):
    """Calibrated probabilities from two normal classes, and the labels."""
    y = rng.random(n) < prevalence
    log_odds = separation * (rng.normal(size=n) + separation * (y - 0.5)) + np.log(
        prevalence / (1 - prevalence)
    )
    return 1 / (1 + np.exp(-log_odds)), y.astype(int)


def sliceline(frame, errors, depth, min_size, alpha=0.95, k=5):
    """Its top slices. Its own default alpha, 0.6, rules out all but very large or very bad slices."""
    from sliceline.slicefinder import Slicefinder

    logging.getLogger("sliceline.slicefinder").disabled = True
    finder = Slicefinder(alpha=alpha, k=k, max_l=depth, min_sup=min_size, verbose=False)
    return finder.fit(frame, np.asarray(errors, float)).top_slices_


def divexplorer(frame, errors, min_size):
    """All frequent slices, with the divergence of their error rate and its t statistic."""
    from divexplorer import DivergenceExplorer

    explorer = DivergenceExplorer(frame.assign(error=np.asarray(errors, int)))
    return explorer.get_pattern_divergence(min_size / len(frame), boolean_outcomes=["error"])


def fairlearn(y, predictions, groups):
    """Each group's four rates, without intervals. Each bootstrap resample would cost as much again."""
    from fairlearn.metrics import MetricFrame, false_negative_rate, false_positive_rate
    from sklearn.metrics import precision_score, zero_one_loss

    metrics = {
        "error rate": zero_one_loss,
        "false positive rate": false_positive_rate,
        "false negative rate": false_negative_rate,
        "precision": precision_score,
    }
    return MetricFrame(metrics=metrics, y_true=y, y_pred=predictions, sensitive_features=groups).by_group


def grouped_predictions(rng, n):
    y = rng.integers(2, size=n)
    return y, y ^ (rng.random(n) < 0.3), rng.choice(list("abcdef"), n)


def mapie(scores, y, risk, level, method="bonferroni_holm"):
    """Its threshold at 95% confidence, or None."""
    from mapie.risk_control import BinaryClassificationController

    controller = BinaryClassificationController(
        lambda column: np.column_stack([1 - column, column]), risk, level, 0.95, fwer_method=method
    )
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        return controller.calibrate(scores[:, None], y).best_predict_param
