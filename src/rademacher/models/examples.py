"""The data that a user's model is fitted to or scored on."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from rademacher.arrays import Array
from rademacher.data.adapters import as_frame, is_instance
from rademacher.data.column import as_column, own_columns
from rademacher.data.examples import Examples
from rademacher.data.names import Hint, position_of
from rademacher.data.units import Grouping, names_a_column
from rademacher.errors import InputError
from rademacher.models.samples import checked_targets, indexable, row_count, take
from rademacher.wording import listed


@dataclass(frozen=True, eq=False)
class ModelData:
    X: Any
    y: Any
    grouping: Grouping | None
    times: Array | None  # one a row, if the rows are in time
    dependence: str | None
    ignored: tuple[str, ...]  # columns of the user's X that the model does not get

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
        if not fits or any(map(_picks_columns, fits)) or len(ids) == len(own):
            ids = []
        if ids:
            X = take(X, np.array([place for place, k in enumerate(own) if k not in ids]), axis=1)
        return cls(X, y, units.groups, units.times, examples.dependence, tuple(map(frame.title, ids)))

    @property
    def groups(self) -> Array | None:
        return None if self.grouping is None else self.grouping.numbered()

    @property
    def notes(self) -> tuple[str, ...]:
        notes = [f"Not features, so the models take X without them: {listed(self.ignored)}."] * bool(
            self.ignored
        )
        if self.grouping and not self.grouping.is_declared:
            notes.append(
                f"Rows that share a value of {self.grouping.name!r} are one group, unless you pass groups=False."
            )
        return tuple(notes)


def _picks_columns(model: Any) -> bool:
    """Whether the model may look for columns by name or position, so that X must stay as it is."""
    if not hasattr(model, "get_params"):
        return True
    parts = [model, *model.get_params().values()]
    return any(
        is_instance(part, "sklearn.compose", "ColumnTransformer")
        or is_instance(part, "sklearn.preprocessing", "FunctionTransformer")
        or (
            hasattr(part, "fit")
            and not type(part).__module__.startswith("sklearn.")
            and hasattr(part, "transform")
        )
        for part in parts
    ) or any(
        model.get_params().get(name) is not None
        for name in ("monotonic_cst", "cat_features", "interaction_cst")
    )
