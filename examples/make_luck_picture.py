"""Remake docs/luck.png: what `compare` says of 100 candidates that are all equally good."""

from pathlib import Path

import numpy as np
from matplotlib import pyplot

import rademacher

TRUTH, BLUE, ORANGE, GREEN, GREY = 0.7, "#2f7de1", "#d9690f", "#14966b", "#868e9a"

scores = np.random.default_rng(0).random((500, 100)) < TRUTH
result, means = rademacher.compare(scores), np.sort(scores.mean(axis=0))
heights = np.arange(len(means)) - np.searchsorted(means, means)

figure, axes = pyplot.subplots(figsize=(9, 2.3), layout="constrained")
axes.scatter(means, heights, s=34, c=np.where(means == result.score, BLUE, GREY), linewidths=0)
for place, colour, side, text in (
    (result.proved.value, ORANGE, "right", f"Proved:\nat least {result.proved.figure()}"),
    (result.adjusted_score, GREEN, "left", f"With the luck taken out:\n{result.adjusted_score:.3f}"),
    (result.score, BLUE, "right", f"The winner scored\n{result.score:.3f}"),
):
    axes.vlines(place, -1, heights.max() + 1, colour, linestyles="dashed", linewidth=1.2, zorder=0)
    axes.text(place, heights.max() + 1.3, text, color=colour, ha=side, va="bottom", weight="bold")
axes.set(ylim=(-1, 1.5 * heights.max() + 2), yticks=[])
axes.set_xlabel(
    f"Scores of 100 candidates on 500 examples. Every one is truly right {TRUTH:.0%} of the time."
)
axes.spines[["left", "top", "right"]].set_visible(False)
figure.savefig(Path(__file__).resolve().parents[1] / "docs/luck.png", dpi=110)
