"""The page and the plot of a comparison, against pandas' table and matplotlib's plain error bars."""

import io

import numpy as np

import rademacher
from benchmarks.harness import Race, print_races


def save(figure):
    from matplotlib import pyplot

    figure.savefig(io.BytesIO(), format="png")
    pyplot.close(figure)


def error_bars(columns):
    from matplotlib import pyplot

    figure, axes = pyplot.subplots(layout="constrained")
    score, low, high = (np.array(columns[name]) for name in ("score", "low", "high"))
    axes.errorbar(score, np.arange(score.size), xerr=[score - low, high - score], fmt="o")
    return figure


def races(size=1):
    for count in 20 * size, 10_000 * size:
        yield from _races_on(rademacher.compare(np.random.default_rng(0).random((100, count)) < 0.7), count)


def _races_on(result, count):
    import pandas

    columns = result.columns()
    table = {"pandas to_html, the table alone": lambda: pandas.DataFrame(columns).to_html()}
    yield Race(f"to_html, {count:,} candidates", result.to_html, peers=table)
    bars = {"matplotlib errorbar, one chart with no names": lambda: save(error_bars(columns))}
    yield Race(f"plot and save, {count:,} candidates", lambda: save(result.plot()), floor=bars)


if __name__ == "__main__":
    print_races(races())
