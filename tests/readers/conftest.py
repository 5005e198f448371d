import numpy as np
import pytest


@pytest.fixture
def cells():
    """All the scores of a table, as float64."""

    def gather(table, step=64):
        return np.concatenate(table.rows.fold(lambda _, block: [block], list.__add__, step)).astype(float)

    return gather


@pytest.fixture
def save(tmp_path):
    """Write text or bytes to a scratch file, and return its path."""

    def write(content, name="scores.csv", encoding="utf-8"):
        path = tmp_path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content.encode(encoding) if isinstance(content, str) else content)
        return path

    return write


@pytest.fixture(params=["small", "large", "streamed"])
def any_size(request, monkeypatch):
    """Send even a tiny text file down each of the three routes that its size decides between."""
    if request.param != "small":
        monkeypatch.setattr("rademacher.readers.tables.formats.SMALL_BYTES", 0)
        monkeypatch.setattr("rademacher.readers.tables.csv_parts._ROWS_TYPED", 1)
    if request.param == "streamed":
        monkeypatch.setattr("rademacher.readers.tables.csv_parts.STREAMED_BYTES", 0)
        monkeypatch.setattr("rademacher.readers.tables.large_text.PART_BYTES", 48)
    return request.param
