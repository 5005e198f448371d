"""Where is a model really worse?"""

from collections.abc import Callable, Collection, Hashable, Sequence
from dataclasses import dataclass, replace
from math import ceil, floor
from typing import Any, overload

import numpy as np

from rademacher.bounds.method import Side
from rademacher.classes.slices.conditions import MOST_LEVELS, column_text
from rademacher.classes.slices.scan import Scanner
from rademacher.classes.slices.space import Grid, SliceSpace
from rademacher.data import options
from rademacher.data.column import Column, column_at, frame_of
from rademacher.errors import InputError
from rademacher.machine.cost import refuse_if_too_long
from rademacher.machine.progress import Progress
from rademacher.machine.threads import map_in_order
from rademacher.questions.audit.by_group import audit_groups
from rademacher.questions.audit.data import AuditData, Measure
from rademacher.questions.audit.findings import Explainer, Finding
from rademacher.questions.audit.slice_bounds import PERMUTATION_SHARE, SliceBounds
from rademacher.results.audit import Audit, Ceiling, WorseSlice
from rademacher.results.base import Bound
from rademacher.results.group_audit import GroupAudit
from rademacher.tables.examples import Examples
from rademacher.wording import listed

_BORDERLINE_EVIDENCE = -1.0  # below this, shuffles seldom single a slice out
_SHUFFLES_PAST_THE_CUTOFF = 4
_SECONDS_UNASKED = 2.0  # on one core, by the scanner's fixed estimate
_SECONDS_A_SHUFFLED_ROW = 2e-8
_ROUNDING = 1e-9  # evidence this close is tied
_FIXED = "the columns were not chosen by looking at the losses"


@dataclass(frozen=True, kw_only=True)
class _Settings:
    grid: Grid
    offered: int  # columns before the ids were set aside, which depends on their values
    bound: Callable[..., Bound]
    confidence: float
    delta: float  # for one measure
    max_slices: int
    n_draws: int | None
    seed: int
    n_jobs: int


@overload
def audit(X: Any, losses: Any = None, *, by: None = None, **more: Any) -> Audit: ...
@overload
def audit(X: Any, losses: Any = None, *, by: Hashable | Collection[Any], **more: Any) -> GroupAudit: ...
def audit(  # type: ignore[misc]
    X: Any,
    losses: Any = None,
    *,
    correct: Any = None,
    y: Any = None,
    predictions: Any = None,
    positive: Any = None,
    by: Any = None,
    cross: bool = False,
    depth: int = 2,
    min_size: int = 10,
    bins: int = 20,
    max_slices: int = 10,
    loss_range: Sequence[float] | None = None,
    features: Sequence[Hashable] | None = None,
    exclude: Sequence[Hashable] = (),
    where: str | Sequence[str] | None = None,
    groups: Any = None,
    time_series: bool | None = None,
    confidence: float = 0.95,
    n_draws: int | None = None,
    rng: options.Rng = None,
    n_jobs: int | None = None,
) -> Audit | GroupAudit:
    """Find the kinds of row on which a model is really worse, or bound its rates in groups that you name.

    A slice is the rows that meet a few conditions. Every slice is searched, and those proved worse than the rest
    are listed. Say how the model did with `losses`, with `correct`, or with `y` and `predictions`. The model must
    not have been fitted to these rows.

    Args:
        X: The columns to slice by, as a data frame or an array. It may hold numbers, dates, text and missing cells.
            Ids are not searched. It may be None if `by` holds labels.
        losses: The loss of each row, or the name of its column. Higher is worse. Each is 0 or 1, or lies within
            `loss_range`.
        correct: 1 where the model was right and 0 where it was wrong, or the name of that column.
        y: The true labels, or the name of their column.
        predictions: The predicted labels, or the name of their column. If one label is positive, the false
            positives and false negatives are audited too.
        positive: The positive label, unless the labels are 0 and 1, -1 and 1, true and false, or yes and no.
        by: The groups to compare, in place of a search: a column's name, several names, or a label for each row.
            "age:30:50" cuts a column of numbers at 30 and 50. The options of the search are then unused.
        cross: Whether to make a group of each combination of the columns of `by`. By default each column is taken
            in turn.
        depth: The most conditions in a slice, up to 6. The default is 2.
        min_size: The fewest rows in a slice. The default is 10.
        bins: The number of quantiles at which numbers are cut, up to 40. The default is 20. Each tail gets two more
            cuts.
        max_slices: The most slices to list. The default is 10.
        loss_range: The lowest and highest loss possible. Any loss other than 0 or 1 needs it.
        features: The columns to slice by, as names or as patterns such as "age*". The default is all of them.
        exclude: The columns not to slice by, as names or patterns.
        where: The rows to use, such as "split=test". The default is all of them.
        groups: Which rows are related, as a column's name or a label for each row. By default a column such as
            patient_id gives the groups. False says that all rows are independent. A search draws one row from each
            group. With `by`, every row is used and the bounds are approximate; `one_row_each` then holds the proof.
        time_series: Whether the rows are in time order. By default they are if they have dates. The bounds are then
            approximate.
        confidence: The chance that all the bounds hold together. The default is 0.95.
        n_draws: The number of shuffles in the permutation test, or 0 for none. By default the test runs if it is
            quick, no slice is proved worse, and one comes close.
        rng: A seed or a NumPy generator. The default is the seed 0. It sets the shuffles, and the row that is drawn
            from each group.
        n_jobs: The number of cores to use, which never changes the result. The default is all of them.

    Returns:
        An `Audit`, whose `worse` lists the slices. With `by`, a `GroupAudit` of rates and gaps.

    Raises:
        InputError: If the outcomes or columns are unusable, or if the search would take over an hour.
        Question: If the meaning of the losses is open, or if the rows may be related or include training rows.

    Examples:
        >>> import numpy as np, rademacher
        >>> rng = np.random.default_rng(0)
        >>> region = rng.choice(["north", "south", "west"], 2000)
        >>> errors = rng.random(2000) < np.where(region == "west", 0.3, 0.1)
        >>> rademacher.audit({"region": region}, errors).worse[0].description
        'region = west'
    """
    grid, delta = Grid.checked(depth, bins, min_size), options.failure_probability(confidence)
    if options.switch(cross, "cross") and by is None:
        raise InputError("--cross (cross=) combines the columns of --by (by=). Name them.")
    examples = Examples(None if X is None and by is not None else frame_of(X), where, beside=X)
    outcomes = {"losses": losses, "correct": correct, "y": y, "predictions": predictions}
    given = {role: source for role, source in outcomes.items() if source is not None}
    limits, seed = options.declared_range(loss_range, "loss_range"), options.seed_from(rng)
    data = AuditData(examples, given, positive, limits, seed)
    examples.relate(data.measures[0].losses, groups, time_series, held_out=True, asks=by is None)
    if by is not None:
        return audit_groups(data, by, cross, float(confidence))
    positions, left_out = examples.attributes(features, exclude)
    attributes = [column_at(examples.frame, position) for position in positions]
    numbers = (column.values for column in attributes if column.values.dtype.kind in "biuf")
    draw = examples.draw(data.measures[0].losses, seed, numbers)
    attributes, measures = list(map(draw.of, attributes)), list(map(draw.of, data.measures))
    if features is None:
        data.note_siblings(attributes)
    settings = _Settings(
        grid=grid,
        offered=len(positions) + len(left_out),
        bound=data.bounding(draw, "slices", "audit.md#bounds-on-a-slices-rate", _FIXED, float(confidence)),
        confidence=float(confidence),
        delta=delta / len(data.measures),
        max_slices=options.whole_number(max_slices, "max_slices"),
        n_draws=None if n_draws is None else options.whole_number(n_draws, "n_draws", 0, options.MAX_DRAWS),
        seed=seed,
        n_jobs=options.thread_count(n_jobs),
    )
    present = [measure for measure in measures if measure.among is None or measure.among.any()]
    main, *others = (_Auditor(attributes, measure, settings).run() for measure in present)
    by_name = {other.measure: other for other in others}
    return replace(
        main,
        false_positives=by_name.get("false positive rate"),
        false_negatives=by_name.get("false negative rate"),
        ids=tuple(name for name, why in left_out.items() if why == "an id"),
        notes=(*examples.caveats, *draw.notes, *data.notes, *main.notes),
    )


class _Auditor:
    """The audit of one measure."""

    def __init__(self, attributes: list[Column], measure: Measure, settings: _Settings) -> None:
        if measure.among is not None:
            attributes = [attribute.take(measure.among) for attribute in attributes]
            measure = measure.take(measure.among)
        self.attributes, self.measure, self.settings = attributes, measure, settings
        self.space = SliceSpace(attributes, settings.grid, settings.offered)
        self.scanner = Scanner(self.space, measure.losses, settings.n_jobs)
        self.bounds = SliceBounds(self.space, measure.losses, settings.delta)

    def run(self) -> Audit:
        scanner, settings = self.scanner, self.settings
        first = scanner.scan(self.space.shapes)
        explainer = Explainer(scanner, first, settings.max_slices)
        worse = tuple(map(self._describe, explainer.explain(self.bounds.proves_worse)))
        shuffled = self._shuffled_evidence(first.best, bool(worse))
        ceilings = self.bounds.ceilings(first, scanner.bucket_sizes, scanner.round_sizes)
        suspected = self._suspects(explainer, shuffled)
        as_high = sum(best >= first.best - _ROUNDING for best in shuffled)
        return Audit(
            worse=worse,
            overall=float(self.measure.unscaled(self.measure.losses.mean())),
            overall_at_most=self._bound(self.bounds.overall_upper, "upper"),
            ceilings=tuple(
                Ceiling(size=size, at_most=self._bound(u, "upper")) for size, u in ceilings.items()
            ),
            suspected=tuple(replace(self._describe(found), status="calibrated") for found in suspected),
            p_value=(1 + as_high) / (1 + len(shuffled)) if shuffled else None,
            measure=self.measure.name,
            n=self.space.n,
            n_searched=first.searched,
            columns_searched=tuple(
                self.attributes[column].name for column in np.unique(self.space.axis_columns)
            ),
            depth=settings.grid.depth,
            min_size=settings.grid.min_size,
            confidence=settings.confidence,
            n_draws=len(shuffled),
            seed=settings.seed,
            notes=self._notes(explainer.full),
        )

    def _shuffled_evidence(self, top: float, proved_any: bool) -> list[float]:
        """The best evidence of any slice, after each of some shuffles of the losses.

        Unless they were asked for, shuffles are made only while they may yet single out the top slice.
        """
        settings, n = self.settings, self.space.n
        seconds, count = self.scanner.seconds + n * _SECONDS_A_SHUFFLED_ROW, settings.n_draws
        if count is None:
            count = ceil(round(_SHUFFLES_PAST_THE_CUTOFF / (PERMUTATION_SHARE * settings.delta), 6)) - 1
            if proved_any or top < _BORDERLINE_EVIDENCE or count * seconds > _SECONDS_UNASKED:
                return []
        work = f"{self.space.size}, shuffled {count:,} times,"
        refuse_if_too_long(count * seconds / settings.n_jobs, work, "Ask for fewer draws.")

        def shuffle(draw: int) -> float:
            return self.scanner.best_after(np.random.default_rng([settings.seed, draw]).permutation(n))

        shuffled, higher = [], 0
        with Progress("Shuffles", count) as progress:
            for best in map_in_order(shuffle, range(count), settings.n_jobs if seconds > 1e-3 else 1):
                shuffled.append(best)
                higher += best >= top
                if settings.n_draws is None and higher == _SHUFFLES_PAST_THE_CUTOFF:
                    return []
                progress.advance()
        return shuffled

    def _suspects(self, explainer: Explainer, shuffled: list[float]) -> list[Finding]:
        allowed = floor(round(PERMUTATION_SHARE * self.settings.delta * (len(shuffled) + 1), 6))
        if not allowed:
            return []
        cutoff = sorted(shuffled)[-allowed] + _ROUNDING
        return explainer.explain(lambda chosen, rows: self.scanner.evidence(chosen, rows) > cutoff, cutoff)

    def _describe(self, found: Finding) -> WorseSlice:
        chosen, rows, losses = found.chosen, found.rows, self.measure.losses
        at_least = self._bound(self.bounds.lower(chosen, rows), "lower")
        return WorseSlice(
            description=self.space.description(chosen),
            size=int(np.count_nonzero(rows)),
            rate=float(self.measure.unscaled(losses[rows].mean())),
            rest=float(self.measure.unscaled(losses[~rows].mean())),
            at_least=at_least,
            at_most=self._bound(self.bounds.upper(chosen, rows), "upper"),
            status=at_least.status,
            conditions=self.space.conditions(chosen),
            folded=tuple(map(self.space.description, found.folded)),
        )

    def _bound(self, loss: float, side: Side) -> Bound:
        return self.settings.bound(self.measure.unscaled(loss), side)

    def _notes(self, full: bool) -> tuple[str, ...]:
        names = (repr(column_text(attribute.name)) for attribute in self.attributes)
        pairs = list(zip(names, self.space.columns, strict=True))
        notes = []
        if crowded := [name for name, column in pairs if column.levels_left_out]:
            notes.append(f"Only the {MOST_LEVELS} most common values were searched in {listed(crowded)}.")
        if idle := [name for name, column in pairs if not column.options]:
            notes.append(
                f"Not searched, as no condition picks out {self.settings.grid.min_size:,} or more rows "
                f"from the rest: {listed(idle)}."
            )
        if full:
            notes.append(f"The list stops at {self.settings.max_slices:,}; max_slices raises that.")
        return tuple(notes)
