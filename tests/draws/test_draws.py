import threading
import time
from types import SimpleNamespace

import numpy as np
import pytest

from rademacher import InputError
from rademacher.draws.batches import Draws
from rademacher.draws.sources import RandomSigns
from rademacher.machine import progress
from rademacher.machine.threads import map_in_order, stop_if_abandoned


def workload(n, batch_draws=1024, seconds_per_draw=1e-3):
    return SimpleNamespace(n=n, batch_draws=batch_draws, seconds_per_draw=seconds_per_draw, uses_blas=False)


def every_sign(draws, work):
    return draws.run(lambda signs: signs.dense().T, work)


def test_signs_do_not_depend_on_batches_or_threads():
    expected = every_sign(Draws(333, 7), workload(50))
    assert expected.shape == (333, 50)
    assert np.array_equal(every_sign(Draws(333, 7, n_jobs=3), workload(50, 64)), expected)
    assert np.array_equal(RandomSigns(50, 128, 70, 7).dense(start=11, stop=40).T, expected[128:198, 11:40])
    assert not np.array_equal(every_sign(Draws(333, 8), workload(50)), expected)


def test_signs_are_fair_and_uncorrelated():
    signs = RandomSigns(4000, 0, 256, 0).dense(float)
    assert abs(signs.mean()) < 4 / np.sqrt(signs.size)
    assert np.abs(signs.T @ signs / 4000 - np.eye(256)).max() < 5.5 / np.sqrt(4000)


def test_noise_is_standard_normal_and_ignores_batches():
    noise = RandomSigns(1, 0, 192, 0).normal_noise(500)
    assert [noise.mean(), noise.var(), (noise**4).mean()] == pytest.approx([0, 1, 3], abs=0.07)
    assert np.array_equal(RandomSigns(1, 64, 100, 0).normal_noise(500), noise[:, 64:164])


def test_enumeration_gives_each_vector_once():
    assert len(np.unique(every_sign(Draws(2**8, None), workload(8, 64)), axis=0)) == 2**8


def test_hours_of_work_are_refused():
    with pytest.raises(InputError, match=r"2\.8 hours"):
        every_sign(Draws(10_000, 0), workload(5, seconds_per_draw=1))


def test_long_runs_show_progress(monkeypatch, capsys):
    monkeypatch.setattr(progress, "QUIET_SECONDS", 0)
    every_sign(Draws(256, 0), workload(5, 64))
    assert "Sign draws: 25%" in capsys.readouterr().err


def test_an_abandoned_task_stops_early():
    ended = threading.Event()

    def task(seconds):
        try:
            for _ in range(100 * seconds):
                stop_if_abandoned()
                time.sleep(0.01)
        finally:
            if seconds:
                ended.set()
        time.sleep(0.1)  # the long task has started by now

    outcomes = map_in_order(task, [0, 20], n_jobs=2)
    next(outcomes)
    outcomes.close()
    assert ended.wait(5)
