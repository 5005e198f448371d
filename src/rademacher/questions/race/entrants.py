"""Which examples of a race are independent evidence about new ones."""

from dataclasses import dataclass, field, replace
from numbers import Number
from typing import Any, NamedTuple

import numpy as np

from rademacher.arrays import Floats, Integers
from rademacher.data.adapters import aligned, as_frame, from_mapping, is_instance
from rademacher.data.asking import spelled
from rademacher.data.codes import factorize
from rademacher.data.frame import Frame, TakenFrame
from rademacher.data.grouping import HARMLESS_COPIES, Grouping, declared_groups, strongest
from rademacher.data.items import copies_among, joined_groups, table_of_fields
from rademacher.layout.features import Units, units_of
from rademacher.questions.evaluators import scores_wander

_IF_NOT = f"If the rows are independent, pass {spelled(groups=False)}."


class Relations(NamedTuple):
    """What was said of the examples that they may not show themselves. A later race inherits it, as JSON."""

    groups: list[int] | None = None  # of each example, or -1 where that is not known
    name: str | None = None  # of the groups
    dependence: str | None = None
    population: str = "new rows"


@dataclass(frozen=True)
class ExampleFacts:
    """What the examples say about new data."""

    rows: Integers  # one from each group, in a random order
    population: str = "new rows"
    why_no_proof: str | None = None
    unchecked: Frame | None = None  # columns by which the scores may yet turn out to cluster
    relations: Relations = field(default_factory=Relations)

    @classmethod
    def of(
        cls,
        examples: list[Any],
        prints: list[str],
        source: Any,
        groups: Any,
        known: Relations,
        rng: np.random.Generator,
    ) -> "ExampleFacts":
        if isinstance(groups, ExampleFacts):
            return groups
        n, is_pandas = len(examples), is_instance(source, "pandas", "DataFrame", "Series")
        frame = as_frame(table_of_fields(source if is_pandas else examples)) or from_mapping(
            {"id": np.arange(n)}
        )
        declared = declared_groups(aligned(groups, source, "groups"), frame, {n})
        if groups is False:
            return cls(rng.permutation(n))
        units, why = units_of(frame, np.zeros(n), declared), None
        if units.time is not None:
            why = f"The rows are in time, by {frame.title(units.time)}. {_IF_NOT}"
        elif units.crossing:
            why = f"Rows are related both by {units.crossing[0].name!r} and by their groups."
        elif units.training:
            why = f"Some examples are marked as training rows. Race on the others. {_IF_NOT}"
        elif units.has_folds:
            why = f"The examples are in folds, which train one another. {_IF_NOT}"
        elif known.dependence:
            why = f"In known, {known.dependence}. {_IF_NOT}"
        if known.groups:
            own = units.groups
            if min(known.groups) >= 0 or declared or (own and str(own.name) == known.name):
                labels = np.where(np.less(known.groups, 0), -1 - np.arange(n), known.groups)
                declared = Grouping(
                    known.name, factorize(joined_groups([labels, own.numbered()]) if own else labels)
                )
                units = replace(units, groups=declared)
            else:
                why = why or f"known has groups for only some examples. Give them all with groups=. {_IF_NOT}"
        if declared:
            name = None if declared.name is None else str(declared.name)
            known = known._replace(groups=declared.numbered().tolist(), name=name)
        if (related := _with_copies(examples, prints, units)) is None:
            return cls(rng.permutation(n), known.population, why, frame, known)
        return replace(cls.grouped(related, why, rng), relations=known)

    @classmethod
    def grouped(cls, groups: Grouping, why: str | None, rng: np.random.Generator) -> "ExampleFacts":
        order = rng.permutation(len(groups.codes))
        rows = order[np.unique(groups.numbered()[order], return_index=True)[1]]
        unit = "group" if groups.name is None else f"value of {groups.name}"
        return cls(rng.permutation(rows), f"a random row of a new {unit}", why)

    def seen_with(self, rows: Integers, scores: Floats) -> tuple[str, str | None]:
        """The population, and why there is no proof, once the winner's scores are known."""
        if self.why_no_proof or self.unchecked is None or len(rows) < 2:
            return self.population, self.why_no_proof
        order = np.argsort(rows)
        units = units_of(TakenFrame(self.unchecked, rows[order]), scores[order], None)
        if units.unknown:
            name = units.unknown[0].column
            return (
                self.population,
                f"The scores cluster by {name!r}. If its rows are related, pass {spelled(groups=name)}. {_IF_NOT}",
            )
        if scores_wander(scores[order]):
            return self.population, f"The scores drift from one example to the next, as in time. {_IF_NOT}"
        if category := strongest(units.categories, scores[order]):
            return f"new rows from these {category.codes.count:,} values of {category.name}", None
        return self.population, None


def _with_copies(examples: list[Any], prints: list[str], units: Units) -> Grouping | None:
    """Bare numbers that are equal need not be one example."""
    if isinstance(examples[0], Number | np.number):
        return units.groups
    copies = copies_among(examples, prints, units.serials)
    if copies.max() + 1 >= (1 - HARMLESS_COPIES) * len(examples):
        return units.groups
    labels = joined_groups([copies, *([units.groups.numbered()] if units.groups else [])])
    name = units.groups.name if units.groups else "question" if isinstance(examples[0], str) else None
    return Grouping(name, factorize(labels))
