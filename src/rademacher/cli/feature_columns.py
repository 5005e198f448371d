"""Which columns of a file `certify` and `complexity` take as features."""

from collections.abc import Sequence

import polars as pl

from rademacher.inputs.tabular.names import Hint, hint, positions_of
from rademacher.readers.frames import split_features
from rademacher.reports.text import listed


def feature_columns(
    frame: pl.DataFrame,
    targets: Sequence[str],
    exclude: Sequence[str],
    *,
    features: Sequence[str] = (),
    id_column: str | None = None,
) -> tuple[list[str], list[str]]:
    """The names of the features, and a note on the columns that were left out unasked."""
    excluded = {frame.columns[at] for at in positions_of(exclude, frame.columns, "--exclude", "column")}
    options = {f"--target {name}" if len(targets) > 1 else "--target": name for name in targets}
    X, _, ignored = split_features(frame, options, id_column=id_column, features=features)
    if not features:
        ignored |= {
            each.name: "remarks" for each in X if each.dtype == pl.String and hint(each.name) & Hint.REMARK
        }
    unasked = [f"{name} ({why})" for name, why in ignored.items() if name not in excluded]
    names = [name for name in X.columns if name not in excluded and name not in ignored]
    return names, [f"Not features: {listed(unasked)}."] if unasked else []
