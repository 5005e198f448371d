"""Any tabular file as a `Frame`, for the commands that take features, labels or losses."""

from typing import Any

from rademacher.data.frame import Frame, refuse_if_too_large
from rademacher.readers.files import open_file
from rademacher.readers.tables.formats import read_table
from rademacher.readers.tables.options import FileOptions


def read_frame(source: Any, **reading: Any) -> Frame:
    """Read a path, an open file or "-". `reading` takes sheet, delimiter, decimal, encoding and header_row."""
    frame = read_table(open_file(source), FileOptions(**reading, is_held=True))
    frame.refuse_if_empty()
    refuse_if_too_large(frame.height, len(frame.names), "This command", "Use a random sample of the rows.")
    return frame.whole()
