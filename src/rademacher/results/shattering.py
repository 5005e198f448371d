"""The results of `shattering` and `find_shattered`."""

import math
from collections.abc import Hashable, Mapping, Sequence
from dataclasses import field
from typing import Any

from rademacher.classes.base import Dimension, Growth, count_text
from rademacher.reports.as_json import NOT_IN_JSON
from rademacher.reports.document import Chart, Report, Table
from rademacher.results.base import Result, result
from rademacher.wording import counted


@result
class Shattering(Result):
    """What `shattering` returns: the number of ways in which a class labels some rows.

    Attributes:
        labellings: That number, or None if there are too many rows to count them.
        exact: Whether the count is complete. If not, there may be more.
        shattered: Whether the class gives all 2ⁿ labellings, or None if that could not be settled.
        missing: Labels of ±1 that no member gives the rows, or None if none were found. For over 20 rows, they
            cover the first 20 or 200.
        growth: The most labellings that the class gives any `n` points, where that is known.
        vc_dimension: The most points that the class shatters, where that is known.
        subject: The class, in words.
        n: The number of rows.
        n_features: The number of features.
        pictures: The charts of `plot()`, each made on first use.
    """

    labellings: int | None  # None if there are too many rows to count them
    exact: bool  # False if there may be more
    shattered: bool | None  # None if it could not be settled
    missing: tuple[int, ...] | None  # ±1 labels that no member gives the rows, or the first rows of many
    growth: Growth | None  # at n, where known
    vc_dimension: Dimension | None
    subject: str
    n: int
    n_features: int
    pictures: Mapping[Hashable, Chart] = field(metadata=NOT_IN_JSON, compare=False)

    def report(self) -> Report:
        if self.labellings is None and self.shattered:
            found = f"On {self.n:,} rows, {self.subject} give all 2^{self.n} labellings."
        elif self.labellings is None:
            found = f"There are too many rows to count the labellings that {self.subject} give them."
        else:
            found = (
                f"On {counted(self.n, 'row')}, {self.subject} give {'' if self.exact else 'at least '}"
                f"{count_text(self.labellings, math.log(self.labellings or 1))} of the "
                f"{count_text(2 ** min(self.n, 64), self.n * math.log(2))} labellings."
            )
        answers = {True: "are shattered", False: "are not shattered", None: "may or may not be shattered"}
        verdict = [f"{found} The rows {answers[self.shattered]}."]
        if self.missing:
            rows = "the rows" if len(self.missing) == self.n else f"the first {len(self.missing)} rows"
            verdict.append(f"No member labels {rows} {' '.join('−+'[sign > 0] for sign in self.missing)}.")
        space = f"With {counted(self.n_features, 'feature')}"
        if self.growth and self.vc_dimension:
            verdict.append(
                f"{space}, the most labellings of any {counted(self.n, 'point')} (the growth function) is "
                f"{self.growth}, "
                f"and the VC dimension is {self.vc_dimension}."
            )
        else:
            verdict.append("The VC dimension is not known; find_shattered searches for a lower bound.")
        return Report(title="Shattering", verdict=verdict, slow_charts=self.pictures.values())

    def columns(self) -> Mapping[str, Sequence[Any]]:
        return {name: [getattr(self, name)] for name in ("subject", "n", "labellings", "exact", "shattered")}


@result
class ShatteredSet(Result):
    """What `find_shattered` returns: the largest set found that the class labels in every way.

    Attributes:
        size: The number of its points, which is a lower bound on the VC dimension.
        rows: The positions of the points in `X`, or None if they came from a sampler.
        points: The features of each point.
        vc_dimension: The VC dimension or an upper bound on it, where one is known.
        subject: The class, in words.
        max_size: The largest size that the search was allowed.
        seed: The seed of the search.
    """

    size: int  # a lower bound on the VC dimension
    rows: tuple[int, ...] | None  # positions in X; None for a sampler
    points: tuple[tuple[float, ...], ...]
    vc_dimension: Dimension | None  # where known
    subject: str
    max_size: int
    seed: int

    def report(self) -> Report:
        verdict = [
            f"The VC dimension of {self.subject} is at least {self.size}: "
            f"a set of {counted(self.size, 'point')} is shattered."
        ]
        if self.vc_dimension and self.vc_dimension.value == self.size:
            verdict.append("No larger set is.")
        else:
            reason = "stopped at max_size" if self.size == self.max_size else "found no larger set"
            verdict.append(f"That is only a lower bound: the search {reason}, but one may exist.")
            if self.vc_dimension:
                verdict.append(f"The dimension is known to be {self.vc_dimension}.")
        table = Table(
            title="The shattered set",
            header=["Point", "Features"],
            rows=[
                [str(name), ", ".join(f"{value:.6g}" for value in point)]
                for name, point in zip(self.rows or range(self.size), self.points, strict=True)
            ],
            align="rl",
            screen_rows=None if sum(map(len, self.points)) <= 80 else 0,
        )
        return Report(title="A shattered set", verdict=verdict, tables=[table])

    def columns(self) -> Mapping[str, Sequence[Any]]:
        return {f"x[{feature}]": column for feature, column in enumerate(zip(*self.points, strict=True))}
