"""Small decision trees that can be read and can predict."""

from collections.abc import Hashable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from rademacher.arrays import Array, Floats
from rademacher.classes.base import Cell, FunctionClass, Rule
from rademacher.data.features import Indicator, as_features
from rademacher.data.labels import CodedLabels
from rademacher.errors import InputError


@dataclass(frozen=True)
class Split:
    """A leaf is a position in the rule's labels, and `feature` a position in its features."""

    feature: int
    threshold: float
    at_most: "Split | int"
    above: "Split | int"


Node = Split | int


def split(feature: int, threshold: float, at_most: Node, above: Node) -> Node:
    """A split, unless both sides are the same."""
    return at_most if at_most == above else Split(int(feature), float(threshold), at_most, above)


def leaves_reached(node: Node, values: Floats) -> Array:
    if not isinstance(node, Split):
        return np.full(len(values), node)
    at_most = values[:, node.feature] <= node.threshold
    return np.where(at_most, leaves_reached(node.at_most, values), leaves_reached(node.above, values))


def values_to_predict(X: Any, features: tuple[Hashable, ...]) -> Floats:
    """The columns that a rule was fitted to: by name where both have names, else by position."""
    named = features != tuple(range(len(features)))
    given = as_features(X, features if named else None)
    if given.d != len(features):
        raise InputError(
            f"The rule was fitted to {len(features):,} features and X has {given.d:,}. "
            "Pass the same columns, with one row an example."
        )
    return given.values


def feature_name(name: Hashable) -> str:
    if isinstance(name, Indicator):
        return name.test()
    return name if isinstance(name, str) else f"x[{name}]"


def two_label_signs(kind: FunctionClass, labels: CodedLabels) -> Array:
    """−1 for the first label and +1 for the second. More labels are refused."""
    if len(labels.classes) > 2:
        raise InputError(
            f"{kind.name.capitalize()} give two labels and y has {len(labels.classes):,}. "
            "Use stumps or trees, which give any number."
        )
    return (2 * labels.codes - 1).astype(np.int8)


def label_array(labels: Sequence[Any]) -> Array:
    """Labels of one plain type get NumPy's type for it; any others stay as they are."""
    kinds = set(map(type, labels))
    plain = len(kinds) == 1 and kinds <= {bool, int, float, str}
    return np.array(labels) if plain else np.fromiter(labels, object)


@dataclass(frozen=True, repr=False)
class TreeRule(Rule):
    root: Node
    features: tuple[Hashable, ...]
    labels: tuple[Any, ...]

    def predict(self, X: Any) -> Array:
        return label_array(self.labels)[leaves_reached(self.root, values_to_predict(X, self.features))]

    def lines(self) -> list[str]:
        return [
            f"if {' and '.join(tests)}: {self.labels[leaf]}" if tests else f"always {self.labels[leaf]}"
            for tests, leaf in self._cases(self.root, ())
        ]

    @property
    def splits(self) -> int:
        return len(self.lines()) - 1

    def cells(self, values: Floats) -> list[Cell]:
        def below(node: Node, cell: Cell) -> list[Cell]:
            if not isinstance(node, Split):
                return [cell] * (node == 1)
            # Drawn halfway to the next value, so that no point is on an edge.
            column = values[:, node.feature]
            cut = float(node.threshold / 2 + column[column > node.threshold].min(initial=column.max()) / 2)
            a, b = 1 - node.feature, node.feature
            return below(node.at_most, (*cell, (a, b, cut))) + below(node.above, (*cell, (-a, -b, -cut)))

        return below(self.root, ())

    def _cases(self, node: Node, tests: tuple[str, ...]) -> Iterator[tuple[tuple[str, ...], int]]:
        if not isinstance(node, Split):
            yield tests, node
            return
        name = self.features[node.feature]
        if isinstance(name, Indicator):
            at_most, above = name.test(False), name.test(True)
        else:
            threshold = repr(node.threshold).removesuffix(".0")  # every digit, so that the text is the rule
            at_most, above = (f"{feature_name(name)} {test} {threshold}" for test in ("<=", ">"))
        yield from self._cases(node.at_most, (*tests, at_most))
        yield from self._cases(node.above, (*tests, above))
