"""Which of the slices that pass a test to list. Nothing here bears on validity: it only leaves some out.

The slice with the most evidence comes first. Each later one must stand out among the rows that no listed
slice holds, or inside a listed one, so a copy or a superset of a listed slice has nothing left to explain.
"""

from collections.abc import Callable
from dataclasses import dataclass, field
from itertools import islice

import numpy as np

from rademacher.arrays import Booleans
from rademacher.classes.slices.scan import NO_EVIDENCE, Scan, Scanner
from rademacher.classes.slices.space import Slice

_EVIDENCE_BESIDE = 1.0  # that a slice needs outside the listed ones; noise seldom reaches it
_EVIDENCE_WITHIN = 3.0
_CANDIDATES = 25  # tested in each round
_ROUNDS_A_SLICE = 3

Test = Callable[[Slice, Booleans], bool]


@dataclass
class Finding:
    chosen: Slice
    rows: Booleans
    folded: list[Slice] = field(default_factory=list)


class Explainer:
    """Lists slices one at a time, and remembers the rows that they explain."""

    def __init__(self, scanner: Scanner, first: Scan, most: int) -> None:
        self._scanner, self._space, self._first, self._most = scanner, scanner.space, first, most
        self._unexplained = np.ones(self._space.n, bool)
        self._findings: list[Finding] = []
        self._remaining = first  # the scan of the unexplained rows

    @property
    def full(self) -> bool:
        return len(self._findings) >= self._most

    def explain(self, test: Test, least_evidence: float | None = None) -> list[Finding]:
        """Add the slices that pass `test`, and return them."""
        before = len(self._findings)
        for _ in range(_ROUNDS_A_SLICE * self._most):
            usual = _EVIDENCE_BESIDE if self._findings else NO_EVIDENCE
            found = self._best(self._remaining, (), usual if least_evidence is None else least_evidence, test)
            if found is None or self.full:
                break
            if self._add(found):
                self._look_inside(found, test)
            self._unexplained &= ~found.rows
            self._remaining = self._scanner.scan(self._first.shapes, self._unexplained)
        return self._findings[before:]

    def _best(self, scan: Scan, within: Slice, least_evidence: float, test: Test) -> Finding | None:
        for added, evidence in islice(scan.slices(), _CANDIDATES):
            if evidence <= least_evidence:
                break
            chosen = tuple(sorted(within + added))
            if test(chosen, rows := self._space.rows(chosen)):
                return Finding(chosen, rows)
        return None

    def _look_inside(self, outer: Finding, test: Test) -> None:
        """A part of a listed slice may be far worse than the rest of it."""
        space, shapes = self._space, self._space.shapes
        room = space.grid.depth - len(space.conditions(outer.chosen))
        if room and not self.full:
            taken = np.flatnonzero(
                np.isin(space.axis_columns, [space.axes[a].column for a, _ in outer.chosen])
            )
            shapes = shapes[(space.conditions_in(shapes) <= room) & ~np.isin(shapes, taken).any(axis=1)]
            inner = self._best(self._scanner.scan(shapes, outer.rows), outer.chosen, _EVIDENCE_WITHIN, test)
            if inner is not None and self._add(inner):
                self._look_inside(inner, test)

    def _add(self, found: Finding) -> bool:
        """List it, or fold it into a listed slice that it nearly is."""
        for listed in self._findings:
            shared = np.count_nonzero(found.rows & listed.rows)
            either = np.count_nonzero(found.rows | listed.rows)
            is_fringe = either <= 2 * np.count_nonzero(listed.rows)
            if 2 * shared > either or (is_fringe and self._touch(found.chosen, listed.chosen)):
                listed.folded.append(found.chosen)
                return False
        self._findings.append(found)
        return True

    def _touch(self, first: Slice, second: Slice) -> bool:
        """Whether two slices differ only in where they cut the same numbers, and meet."""
        ours, theirs = dict(self._space.parts(first)), dict(self._space.parts(second))
        if ours.keys() != theirs.keys():
            return False
        pairs = ((option, theirs[column]) for column, option in ours.items())
        return all(
            a == b or (a.is_cut and b.is_cut and a.low <= b.high and b.low <= a.high) for a, b in pairs
        )
