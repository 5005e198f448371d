"""Without ids, a row of empty cells is an example on which every candidate's score is missing."""

from dataclasses import replace

import numpy as np

from rademacher.inputs.tabular.cleaning import refuse_if_too_large
from rademacher.inputs.tabular.columns import ArrayColumns, Columns


def empty_rows_within(columns: Columns) -> list[int]:
    """The numbers of those that the reader skipped, apart from any below the table."""
    source = columns.source
    if not source.empty_rows or source.numbers is None:
        return []
    first, last = source.numbers[0], source.numbers[columns.height - 1]
    return [number for number in source.empty_rows if first - 1 <= number < last]


def with_empty_rows(columns: Columns) -> Columns:
    if not (empty := empty_rows_within(columns)):
        return columns
    refuse_if_too_large(columns.height, len(columns.names), "Keeping the rows whose cells are all empty")
    numbers, held = np.asarray(columns.source.numbers)[: columns.height], columns.whole()
    places = np.searchsorted(numbers, empty)
    arrays = [
        np.insert(held.values(k).astype(float if is_number else object), places, np.nan if is_number else "")
        for k, is_number in enumerate(held.numeric)
    ]
    source = replace(columns.source, numbers=np.insert(numbers, places, empty), empty_rows=())
    return ArrayColumns(columns.names, arrays, source)
