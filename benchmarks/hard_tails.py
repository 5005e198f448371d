"""Populations whose worst rows or groups are rare, so that the winner is often the one that has not met them."""

import numpy as np

from benchmarks.tables import Population, _latent

LOSS = {"lower_is_better": True, "score_range": "unbounded"}


def _named(n, width, what, shared):
    return f"n={n} N={width} {what}" + (", shared" if shared else "")


def squared_t(n, width, shared=False):
    """Squared t(3) errors, which have no variance. Shared ones have one scale a row, and correlation 0.5."""

    def sample(rng):
        scales = rng.chisquare(3, (n, 1 if shared else width)) / 3
        return _latent(rng, n, width, 0.5 * shared) ** 2 / scales

    return Population(_named(n, width, "squared t(3) errors", shared), np.full(width, 3.0), sample, LOSS)


def rare_losses(n, width, share, shared=False, noise=0.0):
    """An exponential loss of mean 10 on a `share` of the rows, and one of mean `noise` on all."""

    def sample(rng):
        struck = rng.random((n, 1 if shared else width)) < share
        return struck * rng.exponential(10, (n, width)) + rng.exponential(noise, (n, width))

    what = f"losses on {share:.0%} of rows" + (" over noise" if noise else "")
    return Population(_named(n, width, what, shared), np.full(width, 10 * share + noise), sample, LOSS)


def collapsing_groups(count, size, width, share, shared=False):
    """0/1 scores, right 95% of the time, but 30% in a `share` of the groups."""
    groups = np.repeat(np.arange(count), size)

    def sample(rng):
        collapsed = rng.random((count, 1 if shared else width)) < share
        return rng.random((len(groups), width)) < np.where(collapsed, 0.3, 0.95)[groups]

    name = _named(len(groups), width, f"{count} groups, {share:.0%} collapse", shared)
    return Population(name, np.full(width, 0.95 - 0.65 * share), sample, {"groups": groups})


def out_of_fold(n, features, folds, width):
    """Whether each row was predicted rightly from the best 1, 2, ... features of its training folds. All are noise."""
    fold = np.arange(n) % folds

    def sample(rng):
        votes = rng.standard_normal((n, features)) * rng.choice([-1, 1], (n, 1))
        weights = (fold[:, None] != fold) @ votes
        best = np.argsort(-np.abs(weights), axis=1)[:, :width]
        right = np.take_along_axis(weights * votes, best, axis=1).cumsum(axis=1) > 0
        return {"fold": fold} | {k: right[:, k].astype(int) for k in range(width)}

    name = f"n={n} N={width} {folds} folds, selecting among {features}"
    return Population(name, np.full(width, 0.5), sample, {"candidates": list(range(width))})


def hard_tail_populations():
    for shared in (False, True):
        yield from (squared_t(200, 10, shared), rare_losses(100, 10, 0.02, shared))
        for count, size, share in ((10, 50, 0.2), (20, 50, 0.1), (40, 20, 0.05)):
            yield collapsing_groups(count, size, 10, share, shared)
    yield from (out_of_fold(50, 100, folds, 10) for folds in (10, 50))
