"""The data that a user's model is fitted to or scored on."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from rademacher.arrays import Array
from rademacher.data.adapters import as_frame, is_instance
from rademacher.data.column import as_column, own_columns
from rademacher.data.examples import Examples
from rademacher.data.names import Hint, position_of
from rademacher.data.units import Grouping, names_a_column
from rademacher.errors import InputError
from rademacher.models.copies import sign_of_copies
from rademacher.models.samples import checked_targets, indexable, row_count, take
from rademacher.wording import listed


@dataclass(frozen=True, eq=False)
class ModelData:
    X: Any
    y: Any
    grouping: Grouping | None
    times: Array | None = None  # one a row, if the rows are in time
    dependence: str | None = None
    ignored: tuple[str, ...] = ()  # columns of the user's X that the model does not get
    caveats: tuple[str, ...] = ()

    @classmethod
    def of(
        cls,
        X: Any,
        y: Any,
        groups: Any,
        time_series: bool | None,
        *,
        fits: list[Any],
        held_out: bool,
        asks: bool = True,
    ) -> "ModelData":
        """`fits` are the models to be fitted. They get no id or date, unless one picks its own columns."""
        X = indexable(X)
        n = row_count(X)
        examples = Examples(X if hasattr(X, "shape") and as_frame(X) is not None else None, beside=X)
        y = checked_targets(examples.aligned(y, "y"), n)
        first = as_column(y if np.ndim(y) == 1 else np.asarray(y)[:, 0], "y")
        examples.relate(first.values, groups, time_series, held_out=held_out, asks=asks)
        frame, units = examples.frame, examples.units
        if units.crossing and asks:
            raise InputError(
                f"Rows that share a value of {units.crossing[0].name!r} lie in different groups. Give groups that "
                "join all related rows, or pass groups=False if the rows are independent."
            )
        own = own_columns(frame)
        named = [position_of(groups, frame.names, "groups")] if names_a_column(groups) else []
        ids = [
            k
            for k in own
            if k in named
            or (k in units.ids and (frame.numeric[k] or frame.hint(k) & ~Hint.ITEM))
            or (not frame.numeric[k] and frame.first_cells(k).dtype.kind == "M")
        ]
        if fits and 0 < len(ids) < len(own) and not any(map(_picks_columns, fits)):
            X = take(X, np.flatnonzero([k not in ids for k in own]), axis=1)
        else:
            ids = []
        return cls(X, y, units.groups, units.times, examples.dependence, tuple(map(frame.title, ids)))

    def heeding_copies(self, groups: Any) -> "ModelData":
        """Rows that look like copies leave no proof, unless the user's `groups` is False."""
        if groups is False or not (sign := sign_of_copies(self.X, self.groups)):
            return self
        caveat = (
            f"Only {sign}, which is fewer than chance explains. If some are copies, as after oversampling or a "
            "join, the bounds are too good: keep one of each. If all are independent draws, pass groups=False."
        )
        return replace(self, dependence=self.dependence or "some rows look like copies", caveats=(caveat,))

    @property
    def groups(self) -> Array | None:
        return None if self.grouping is None else self.grouping.numbered()

    @property
    def notes(self) -> tuple[str, ...]:
        notes = []
        if self.ignored:
            notes.append(f"Not features, so the models take X without them: {listed(self.ignored)}.")
        if self.grouping and not self.grouping.is_declared:
            notes.append(
                f"Rows that share a value of {self.grouping.name!r} are one group, unless you pass groups=False."
            )
        return tuple(notes)


def _picks_columns(model: Any) -> bool:
    """Whether the model may look for columns by name or position, so that X must stay as it is."""
    if not hasattr(model, "get_params"):
        return True
    settings = model.get_params()
    if any(settings.get(name) is not None for name in ("monotonic_cst", "cat_features", "interaction_cst")):
        return True
    steps = [part for part in (model, *settings.values()) if hasattr(part, "fit")]
    return any(
        is_instance(step, "sklearn.compose", "ColumnTransformer")
        or is_instance(step, "sklearn.preprocessing", "FunctionTransformer")
        or (hasattr(step, "transform") and not type(step).__module__.startswith("sklearn."))
        for step in steps
    )
