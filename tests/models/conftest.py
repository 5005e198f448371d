import numpy as np
import pytest


@pytest.fixture
def data():
    """120 rows of four features, of which the first decides the label, with noise."""
    generator = np.random.default_rng(1)
    X = generator.normal(size=(120, 4))
    return X, (X[:, 0] + generator.normal(size=120) > 0).astype(int)


@pytest.fixture(autouse=True)
def no_idle_processes(monkeypatch):
    """Whether small jobs stay in this process must not depend on which test ran before."""
    from rademacher.models.workers import Workers

    monkeypatch.setattr(Workers, "_processes_last_used", -np.inf)
