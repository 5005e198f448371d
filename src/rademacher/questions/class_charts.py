"""Pictures of a class of classifiers at work on a user's rows."""

from collections.abc import Callable, Hashable, Sequence
from functools import partial

import numpy as np

from rademacher.arrays import Array
from rademacher.bounds.growth import log_sauer
from rademacher.bounds.uniform import growth_complexity
from rademacher.classes.base import Classifiers, FunctionClass
from rademacher.classes.plane import in_plane
from rademacher.classes.rules import feature_name
from rademacher.classes.sign_average import absolute_sums
from rademacher.data.features import Features
from rademacher.data.labels import CodedLabels
from rademacher.draws.batches import Draws
from rademacher.reports.document import Chart, Curve, CurveChart, PointChart, Scene
from rademacher.results.on_demand import OnDemand

_SIZES = (1, 2, 3, 4, 6, 8, 12, 16, 24, 32, 48, 64, 96, 128, 192, 256)
_MOST_EXACT = 12  # rows
_DRAWS = 1024
_SECONDS_A_SIZE = 0.5


def complexity_charts(kind: FunctionClass, features: Features, seed: int, absolute: bool) -> OnDemand[Chart]:
    """Made from up to 256 of the rows, and only when a page or a plot asks."""
    recipes: dict[Hashable, Callable[[], Chart]] = {}
    if isinstance(kind, Classifiers):
        generator = np.random.default_rng(seed)
        shown = features.take(generator.choice(features.n, min(features.n, _SIZES[-1]), replace=False))
        if features.d <= 2 and kind.drawable:
            recipes["draw"] = partial(_one_draw, kind, shown, generator.choice([-1, 1], shown.n), features.n)
        recipes["bounds"] = partial(_beside_bounds, kind, shown, seed, absolute)
    return OnDemand(recipes)


def labelling_chart(kind: FunctionClass, features: Features, signs: Array, missing: Array) -> Chart:
    """A scene for each column of `signs`, with a member that gives it."""
    drawable = isinstance(kind, Classifiers) and kind.drawable and features.d <= 2
    scenes = [
        _best_fit(kind, features, column)[0]  # type: ignore[arg-type]
        if drawable and not lost
        else Scene(signs=tuple(column.tolist()), missing=bool(lost))
        for column, lost in zip(signs.T, missing, strict=True)
    ]
    title = (
        f"The {len(scenes)} labellings: {kind.name} give {len(scenes) - missing.sum()}"
        if len(scenes) > 1
        else f"A labelling of {features.n} rows that {kind.name} cannot give"
    )
    return _points(title, features, scenes, "+1", "−1")


def _best_fit(kind: Classifiers, features: Features, signs: Array) -> tuple[Scene, int]:
    rule = kind.best(features, CodedLabels(codes=(signs > 0).astype(np.int64), classes=(-1, 1)))
    scene = Scene(signs=tuple(signs.tolist()), shaded=tuple(rule.cells(features.values)))
    return scene, int((rule.predict(features) == signs).sum())


def _points(title: str, features: Features, scenes: Sequence[Scene], plus: str, minus: str) -> PointChart:
    if features.d > 2:
        features = Features(np.arange(features.n, dtype=float)[:, None], ("Row",))
    x_label, y_label, *_ = *map(feature_name, features.names), ""
    points = tuple(map(tuple, in_plane(features.values).tolist()))
    return PointChart(
        title=title,
        x_label=x_label,
        y_label=y_label,
        points=points,
        scenes=scenes,
        plus_label=plus,
        minus_label=minus,
    )


def _one_draw(kind: Classifiers, features: Features, signs: Array, n: int) -> Chart:
    scene, right = _best_fit(kind, features, signs)
    rows = "" if features.n == n else f" on {features.n} of the rows"
    title = (
        f"One draw of coin flips{rows}: the best fit (shaded for heads) gets {right} of {features.n} right"
    )
    return _points(title, features, [scene], "Heads, +1", "Tails, −1")


def _beside_bounds(kind: Classifiers, features: Features, seed: int, absolute: bool) -> Chart:
    dimension, absolute = kind.vc_dimension(features.d), absolute and not kind.symmetric
    found: list[tuple[float, ...]] = []
    for n in [*(size for size in _SIZES if size < features.n), features.n]:
        rows = features.take(range(n))
        family, draws = kind.on(rows), Draws(2**n, None) if n <= _MOST_EXACT else Draws(_DRAWS, seed)
        if found and family.seconds_per_draw * draws.count > _SECONDS_A_SIZE:
            break
        sums = draws.run(partial(absolute_sums, family) if absolute else family.best_sums, family)
        count = kind.labellings(rows)
        logs = np.log(float(count or kind.growth(n, features.d))), log_sauer(n, int(min(n, dimension.value)))
        found.append((n, sums.mean() / n, *(growth_complexity(log, n, absolute=absolute) for log in logs)))
    sizes, *heights = zip(*found, strict=True)
    labels = (
        "Exact complexity" if sizes[-1] <= _MOST_EXACT else f"Complexity (exact up to {_MOST_EXACT} rows)",
        "Massart's bound, from the labellings",
        "Sauer's bound, from the VC dimension",
    )
    return CurveChart(
        title="The complexity and its bounds as rows are added",
        x_label="Rows, taken in a random order",
        y_label="Complexity",
        curves=[Curve(label=label, xs=sizes, ys=ys) for label, ys in zip(labels, heights, strict=True)],
        log_x=True,
    )
