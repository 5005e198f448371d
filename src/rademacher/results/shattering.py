"""The results of `shattering` and `find_shattered`."""

import math
from collections.abc import Mapping, Sequence
from typing import Any

from rademacher.classes.base import Dimension, Growth
from rademacher.reports.document import Report, Table
from rademacher.results.base import Result, result
from rademacher.wording import counted

_LOG_OF_MOST_DIGITS = math.log(1e12)


def _large(log: float) -> str:
    """A whole number from its logarithm: in full if that is short, else as a power of two."""
    if log < _LOG_OF_MOST_DIGITS:
        return f"{round(math.exp(log)):,}"
    return f"2^{math.ceil(round(log / math.log(2) * 100, 4)) / 100:.12g}"


def _dimension(dimension: Dimension) -> str:
    size = "infinite" if math.isinf(dimension.value) else f"{dimension.value:,.0f}"
    return size if dimension.exact else f"at most {size}"


@result
class Shattering(Result):
    labellings: int | None  # None if there are too many rows to count them
    exact: bool  # False if there may be more
    shattered: bool | None  # None if it could not be settled
    growth: Growth | None  # at n, where known
    vc_dimension: Dimension | None
    subject: str
    n: int
    n_features: int

    def report(self) -> Report:
        if self.labellings is None and self.shattered:
            found = f"On {self.n:,} rows, {self.subject} give all 2^{self.n} labellings."
        elif self.labellings is None:
            found = f"There are too many rows to count the labellings that {self.subject} give them."
        else:
            found = (
                f"On {counted(self.n, 'row')}, {self.subject} give {'' if self.exact else 'at least '}"
                f"{_large(math.log(self.labellings)) if self.labellings else 0} of the "
                f"{_large(self.n * math.log(2))} labellings."
            )
        answers = {True: "are shattered", False: "are not shattered", None: "may or may not be shattered"}
        verdict = [f"{found} The rows {answers[self.shattered]}."]
        space = f"With {counted(self.n_features, 'feature')}"
        if self.growth and self.vc_dimension:
            verdict.append(
                f"{space}, the most labellings of any {counted(self.n, 'point')} (the growth function) is "
                f"{'' if self.growth.exact else 'at most '}{_large(self.growth.log)}, "
                f"and the VC dimension is {_dimension(self.vc_dimension)}."
            )
        else:
            verdict.append("The VC dimension is not known; find_shattered searches for a lower bound.")
        return Report(title="Shattering", verdict=verdict)

    def columns(self) -> Mapping[str, Sequence[Any]]:
        return {name: [getattr(self, name)] for name in ("subject", "n", "labellings", "exact", "shattered")}


@result
class ShatteredSet(Result):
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
                verdict.append(f"The dimension is known to be {_dimension(self.vc_dimension)}.")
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
