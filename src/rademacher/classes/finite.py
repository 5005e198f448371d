"""A list of functions."""

from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from rademacher.arrays import Array, Floats
from rademacher.classes import counting, means
from rademacher.classes.base import Classifiers, Compression, Dimension, FunctionClass, Growth, Rule
from rademacher.classes.outputs import checked_output, read_only
from rademacher.classes.rules import label_array, values_to_predict
from rademacher.data.blocks import ArrayBlocks
from rademacher.data.features import Features, distinct_rows
from rademacher.data.labels import CodedLabels
from rademacher.data.options import declared_range
from rademacher.data.score_table import ScoreTable
from rademacher.errors import InputError
from rademacher.signs import Family
from rademacher.sums import load

Function = Callable[[Floats], Any]
Functions = Iterable[Function] | Mapping[Hashable, Function]


class Finite(FunctionClass):
    """Functions from an (n, d) array to n numbers, in a list or by name in a dict."""

    def __init__(self, functions: Functions, *, value_range: Sequence[float] | None = None) -> None:
        listed: dict[Any, Any] = dict(enumerate(functions)) if isinstance(functions, Iterable) else {}
        self.functions: dict[Any, Function] = dict(functions) if isinstance(functions, Mapping) else listed
        if not self.functions or not all(map(callable, self.functions.values())):
            raise InputError(
                "A finite class takes a list of one or more functions, such as [model.predict]. "
                "If you have their values already, pass that table to complexity instead."
            )
        if value_range is not None:
            self.value_range = declared_range(value_range, "value_range")

    @property
    def name(self) -> str:
        return f"the listed functions ({len(self.functions):,})"

    def __repr__(self) -> str:
        return f"<{type(self).__name__}: {self.name}>"

    def on(self, features: Features) -> Family:
        rows = ArrayBlocks(self._table(features.values))
        return load(ScoreTable(rows=rows, names=tuple(self.functions)))

    def deviations(self, features: Features, known: Any) -> tuple[float, float]:
        true = means.mean_vector(known, len(self.functions), "function")
        gaps = self._table(features.values).mean(axis=0) - true
        return gaps.max(), -gaps.min()

    def _table(self, values: Floats) -> Floats:
        return np.array([self._column(name, values) for name in self.functions]).T

    def _column(self, name: Hashable, values: Floats) -> Floats:
        try:
            output = self.functions[name](read_only(values))
        except (TypeError, ValueError, IndexError) as error:
            raise InputError(
                f"Function {name!r} failed with {error!r}. It gets all the rows at once, as an array of the "
                f"shape {values.shape}, and returns a value for each, as lambda X: X[:, 0] > 1 does."
            ) from error
        return checked_output(output, len(values), f"Function {name!r}", self.value_range, binary=self.binary)


class FiniteClassifiers(Finite, Classifiers):
    """Functions that give −1 and +1, 0 and 1, or Booleans. Of two labels, the later in order is +1."""

    def __init__(self, functions: Functions) -> None:
        super().__init__(functions)

    def best(self, features: Features, labels: CodedLabels) -> Rule:
        if len(labels.classes) != 2:
            raise InputError(f"Listed classifiers need exactly two labels; y has {len(labels.classes):,}.")
        agreements = (2 * labels.codes - 1) @ self._table(features.values)
        return _Listed(
            list(self.functions)[agreements.argmax()], features.names, labels.classes, self._column
        )

    def growth(self, n: int, n_features: int = 1) -> Growth:
        n, n_features = counting.sizes(n, n_features)
        return counting.growth_of(len(self.functions), n, exact=len(self.functions) == 1)

    def vc_dimension(self, n_features: int = 1) -> Dimension:
        return counting.dimension_from(self, n_features, exact=len(self.functions) == 1)

    def compression(self, n: int, n_features: int, n_labels: int, splits: int | None) -> Compression:
        return Compression(0, float(np.log(len(self.functions))))

    def labellings(self, features: Features) -> int:
        return len(distinct_rows(self._table(features.values).T)[0])


@dataclass(frozen=True, repr=False)
class _Listed(Rule):
    function: Hashable
    features: tuple[Hashable, ...]
    labels: tuple[Any, ...]
    evaluate: Callable[[Hashable, Floats], Floats] = field(metadata={"json": False})

    def predict(self, X: Any) -> Array:
        positive = self.evaluate(self.function, values_to_predict(X, self.features)) > 0
        return label_array(self.labels)[positive.astype(int)]

    def lines(self) -> list[str]:
        return [
            f"if function {self.function!r} is positive: {self.labels[1]}",
            f"otherwise: {self.labels[0]}",
        ]
