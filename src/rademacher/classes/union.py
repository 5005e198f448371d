"""All the members of several classes."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from rademacher.arrays import Floats
from rademacher.classes.base import Dimension, FunctionClass, Growth, as_function_class
from rademacher.classes.counting import dimension_from, growth_of
from rademacher.data.features import Features
from rademacher.errors import InputError
from rademacher.signs import Family, Signs


class _Joined(Family):
    def __init__(self, families: Sequence[Family]) -> None:
        self._families = families
        self.n = families[0].n
        self.exact = all(family.exact for family in families)
        self.batch_draws = min(family.batch_draws for family in families)
        self.seconds_per_draw = sum(family.seconds_per_draw for family in families)
        self.uses_blas = any(family.uses_blas for family in families)

    def best_sums(self, signs: Signs) -> Floats:
        return np.max([family.best_sums(signs) for family in self._families], axis=0)


class Union(FunctionClass):
    """`Union(Stumps(), Intervals())`, or the same in a list."""

    def __init__(self, *classes: Any) -> None:
        given = classes[0] if len(classes) == 1 and isinstance(classes[0], list | tuple) else classes
        if not given:
            raise InputError("A union needs at least one class, such as Union(Stumps(), Intervals()).")
        self.members: tuple[FunctionClass, ...] = tuple(
            member
            for kind in map(as_function_class, given)
            for member in (kind.members if isinstance(kind, Union) else [kind])
        )
        self.binary = all(member.binary for member in self.members)
        self.symmetric = all(member.symmetric for member in self.members)
        self.fixed_in_advance = all(member.fixed_in_advance for member in self.members)
        self.timed = any(member.timed for member in self.members)
        ranges = [member.value_range for member in self.members if member.value_range]
        if len(ranges) == len(self.members):
            self.value_range = (min(low for low, _ in ranges), max(high for _, high in ranges))

    @property
    def name(self) -> str:
        return " together with ".join(member.name for member in self.members)

    def __repr__(self) -> str:
        return f"Union({', '.join(map(repr, self.members))})"

    def on(self, features: Features) -> Family:
        return _Joined([member.on(features) for member in self.members])

    def growth(self, n: int, n_features: int = 1) -> Growth | None:
        each = [growth for member in self.members if (growth := member.growth(n, n_features))]
        if len(each) < len(self.members):
            return None
        if all(growth < np.inf for growth in each):
            return growth_of(sum(map(int, each)), int(n), exact=False)
        log = float(np.logaddexp.reduce([growth.log for growth in each]))
        return Growth(min(log, n * float(np.log(2))), exact=False)

    def vc_dimension(self, n_features: int = 1) -> Dimension | None:
        dimensions = [member.vc_dimension(n_features) for member in self.members]
        if None in dimensions:
            return None
        infinite = Dimension(np.inf, exact=True)
        return infinite if infinite in dimensions else dimension_from(self, n_features, exact=False)

    def deviations(self, features: Features, known: Any) -> tuple[float, float]:
        each = [known] * len(self.members) if callable(known) else known
        if not isinstance(each, list | tuple) or len(each) != len(self.members):
            raise InputError(f"means must be a list with an entry for each of {len(self.members)} classes.")
        pairs = [member.deviations(features, own) for member, own in zip(self.members, each, strict=True)]
        return max(above for above, _ in pairs), max(below for _, below in pairs)
