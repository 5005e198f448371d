"""Write the tables of guarantees.md, by running `compare` with each metric and option on made-up rows."""

from collections import defaultdict
from pathlib import Path

import numpy as np
import polars as pl

import rademacher
from rademacher import metrics
from rademacher.wording import listed

PAGE = Path(__file__).with_name("guarantees.md")
MARK = "<!-- make_guarantees.py writes everything below this line. -->\n"
N, NAMES = 240, ["old", "small", "large"]  # the first is the baseline, and the worst
ROW = np.arange(N)


def own_function(y, predictions, sample_weight=None):
    return -np.average((y - predictions) ** 4, weights=sample_weight)


def frame(cells, **more):
    return pl.DataFrame(dict(zip(NAMES, cells.T, strict=True)) | more)


def cases():
    """Each kind of score and each metric, as a title, a table and the keywords that it needs."""
    rng = np.random.default_rng(0)
    noise, skill = rng.random((N, 3)), np.array([0.05, 0.3, 0.3])
    merit = 0.7 * noise + skill
    yield "scores of 0 or 1", frame((merit > 0.45).astype(int)), {"lower_is_better": False}
    yield "other scores with a range", frame(10 * merit), {"lower_is_better": False, "score_range": (0, 10)}
    yield "scores with no range", frame(10 * merit), {"lower_is_better": False}
    yield "`sharpe`", frame((merit - 0.63) / 50), {"metric": "sharpe", "periods_per_year": 252}

    label, kind, quantity = rng.integers(2, size=N), rng.integers(3, size=N), 10 + rng.random(N)
    chance = skill * label[:, None] + (1 - skill) * noise
    chances = {
        f"{name}_{k}": own * (kind == k) + (1 - own) * column
        for name, own in zip(NAMES, skill, strict=True)
        for k, column in enumerate(rng.dirichlet([2, 2, 2], N).T)
    }
    tables = {
        **dict.fromkeys(["labels", "yes or no"], frame((chance > 0.5).astype(int), y=label)),
        **dict.fromkeys(["rankings", "probabilities"], frame(chance, y=label)),
        "chances": pl.DataFrame(chances | {"y": kind}),
        "numbers": frame(quantity[:, None] + noise * [4, 2, 2], y=quantity),
    }
    told = {"y": "y", "candidates": [f"{name}*" for name in NAMES]}
    for name in [*metrics.METRICS, *metrics._FOR_TABLES, "top_2_accuracy"]:
        metric, options = metrics.as_metric(name), told | {"metric": name}
        if metric.lower_is_better is None:
            options["lower_is_better"] = True
        if metric.limits is None and (metric.by_row or metric.takes_range):
            yield f"`{name}` with a range", tables[metric.takes], options | {"score_range": (0, 50)}
            yield f"`{name}` with no range", tables[metric.takes], options
        else:
            yield f"`{name}`", tables[metric.takes], options
    yield "your own function", tables["numbers"], told | {"metric": own_function, "lower_is_better": False}


def settings(table):
    """Each option, as a title, the table in the form that it needs, and its keywords."""
    row, last = pl.int_range(pl.len()), pl.col(f"^{NAMES[-1]}.*$")
    runs = [table.with_columns(last.shift(seed).backward_fill(), id=row, seed=seed) for seed in range(3)]
    yield "No option", table, {}
    yield "`groups`", table, {"groups": ROW // 2}
    yield "`groups` of unequal sizes", table, {"groups": ROW * 2 // 5}
    yield "`fold`", table.with_columns(fold=row % 5), {"fold": "fold"}
    yield "`runs`", pl.concat(runs), {"runs": "seed", "id_column": "id"}
    yield "`time_series`", table, {"time_series": True}
    yield '`missing="keep"`', table.with_columns(pl.when(row % 20 > 0).then(last)), {"missing": "keep"}
    yield "`sample_weight`", table, {"sample_weight": 1 + ROW % 3}
    yield "`looks=5`", table, {"looks": 5}
    yield '`looks="any"`', table, {"looks": "any"}
    yield "`by`", table, {"by": ROW < 100}
    yield '`average="macro"`', table, {"by": ROW < 100, "average": "macro"}
    if "y" not in table.columns:
        people = {f"human_{name}": pl.when(row % 2 == 0).then(name) for name in NAMES}
        yield "`human`", table.with_columns(**people), {"human": list(people)}
        yield "`n`", {name: table[name].mean() for name in NAMES}, {"n": N}


def statuses(table, options):
    """Those of the winner's bound, its gain and the best set."""
    try:
        result = rademacher.compare(table, baseline=NAMES[0], n_draws=64, n_jobs=1, **options)
    except rademacher.InputError as error:
        if isinstance(error, rademacher.Question) and not {"missing", "n"} & options.keys():
            raise  # it is about these made-up rows, and says nothing of the option
        return ("refused",) * 3
    assert result.winner != NAMES[0], options
    bounds = [each.calibrated if each.proved is None else each.proved for each in (result, result.baseline)]
    return (*(bound.status for bound in bounds), result.could_be_best_status)


def written():
    """The page as it should be. Metrics with the same statuses share a table, and such options share a row."""
    alike = defaultdict(list)
    for title, table, options in cases():
        rows = defaultdict(list)
        for option, data, more in settings(table):
            rows[statuses(data, options | more)].append(option)
        assert "No option" not in rows.get(("refused",) * 3, ()), title
        lines = [f"| {', '.join(names)} | {' | '.join(found)} |\n" for found, names in rows.items()]
        alike["".join(lines)].append(title)
    text = PAGE.read_text("utf-8").partition(MARK)[0] + MARK
    for lines, titles in alike.items():
        heading = listed(titles, len(titles))
        text += f"\n## {heading[0].upper()}{heading[1:]}\n\n"
        text += f"| Option | Winner | Gain | Best set |\n|---|---|---|---|\n{lines}"
    return text


if __name__ == "__main__":
    PAGE.write_text(written(), "utf-8")
