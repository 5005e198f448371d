"""The true recall of the threshold proved for precision 0.9 at 95% confidence, against MAPIE's.

A run that proves nothing counts as recall 0.
"""

import numpy as np
from scipy.special import logit, ndtr

import rademacher
from benchmarks.slice_peers import mapie, scored_examples

SETTINGS = [  # examples, share of positives, distance between the classes, decimals in a score, runs
    (300, 0.5, 2.5, 15, 200),
    (1000, 0.3, 2.0, 15, 200),
    (1000, 0.5, 4.0, 15, 200),
    (5000, 0.3, 2.0, 15, 100),
    (5000, 0.3, 2.0, 1, 100),
    (20_000, 0.02, 3.5, 15, 40),
    (100_000, 0.3, 2.0, 15, 10),
]


def true_recall(value, prevalence, separation, decimals):
    if value is None:
        return 0.0
    step = 10.0**-decimals
    edge = np.clip((np.ceil(value / step - 1e-9) - 0.5) * step, 0, 1)
    if decimals < 15 and round(value, decimals) < value < round(value, decimals) + 1e-12:
        edge += step  # a threshold just above a score
    return ndtr(separation / 2 - (logit(edge) - logit(prevalence)) / separation)


if __name__ == "__main__":
    rng = np.random.default_rng(0)
    print("examples, positives, separation, decimals: ours, MAPIE (default), MAPIE (fixed sequence)")
    for n, prevalence, separation, decimals, runs in SETTINGS:
        recalls = []
        for _ in range(runs):
            scores, y = scored_examples(rng, n, prevalence, separation)
            scores = scores.round(decimals)
            values = [rademacher.threshold(scores, y, min_precision=0.9).value]
            values += [
                mapie(scores, y, "precision", 0.9, way) for way in ("bonferroni_holm", "fixed_sequence")
            ]
            recalls.append([true_recall(value, prevalence, separation, decimals) for value in values])
        print(f"{n}, {prevalence}, {separation}, {decimals}:", np.mean(recalls, axis=0).round(3), flush=True)
