import pytest

from rademacher.questions import calling


@pytest.fixture(autouse=True)
def short_pauses(monkeypatch):
    monkeypatch.setattr(calling, "FIRST_PAUSE", 1e-9)
