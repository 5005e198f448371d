"""The same result wherever the fits run."""

import json
import multiprocessing
import os
import threading
from concurrent.futures import ThreadPoolExecutor

import joblib
import numpy as np
import pytest
from distributed import Client, LocalCluster
from sklearn.model_selection import GridSearchCV
from sklearn.tree import DecisionTreeClassifier

from rademacher import InputError, compare_search, probe
from rademacher.models import workers

TREE = DecisionTreeClassifier(max_depth=3, max_features=1)  # random, and not seeded


def answers(data, **options):
    search = GridSearchCV(TREE, {"max_depth": [1, 2, 5]})
    return probe(TREE, *data, **options), compare_search(search, *data, cv=0.4, **options)


def test_processes_threads_and_one_core_agree(data):
    expected = answers(data, n_jobs=1)
    assert answers(data, n_jobs=2) == expected
    with joblib.parallel_config(backend="threading", n_jobs=3):
        assert answers(data) == expected
    with ThreadPoolExecutor(2) as pool:
        assert list(pool.map(lambda _: answers(data, n_jobs=1), range(2))) == [expected] * 2


@pytest.mark.skipif(joblib.cpu_count() < 2, reason="needs two cores")
def test_by_default_only_long_work_leaves_this_process(monkeypatch):
    def places():
        with workers.Workers(None) as pool:
            return [pid == os.getpid() for pid in pool.run(lambda _: os.getpid(), range(4))]

    assert places() == [True] * 4
    monkeypatch.setattr(workers, "_SECONDS_WORTH_NEW_PROCESSES", 1e-9)
    assert places() == [True, False, False, False]


@pytest.mark.skipif(not hasattr(os, "fork"), reason="needs fork")
@pytest.mark.filterwarnings("ignore:.*fork")
def test_a_forked_child_does_not_wait_for_its_parents_workers(data):
    expected = probe(TREE, *data, n_draws=4, n_jobs=2)
    child = multiprocessing.get_context("fork").Process(
        target=lambda: os._exit(probe(TREE, *data, n_draws=4, n_jobs=2) != expected)
    )
    child.start()
    child.join(30)
    child.kill()
    assert child.exitcode == 0


def test_workers_heed_the_time_budget(data):
    found = probe(TREE, *data, n_draws=100_000, time_budget=0.2, n_jobs=2)
    assert found.stopped == "time_budget"
    assert found.draws[:2] == probe(TREE, *data, n_draws=2).draws


def test_a_failure_in_a_worker_is_reported(data):
    lock = threading.Lock()
    with pytest.raises(InputError, match=r"failed\. ZeroDivisionError"):
        probe(lambda X, y: 1 / 0, *data, n_jobs=2)
    with pytest.raises(InputError, match="n_jobs=1"):
        probe(lambda X, y: lock and y, *data, n_jobs=2)


def test_a_dask_cluster_that_loses_a_worker_gives_the_same_result(data, tmp_path, run):
    caller, log = os.getpid(), tmp_path / "fits"

    def learner(X, y, X_test, seed):
        if os.getpid() != caller:
            with log.open("a") as file:
                print(os.getpid(), file=file)
            if len(log.read_text().split()) > 10:
                try:
                    os.close(os.open(tmp_path / "lost", os.O_CREAT | os.O_EXCL))
                    os._exit(1)  # the first worker to get here dies in the middle of a fit
                except FileExistsError:
                    pass
        return (
            DecisionTreeClassifier(max_depth=3, max_features=1, random_state=seed).fit(X, y).predict(X_test)
        )

    cluster = LocalCluster(n_workers=2, threads_per_worker=1, host="127.0.0.1", dashboard_address=None)
    with cluster, Client(cluster) as client:
        first_workers = set(client.run(os.getpid).values())
        with joblib.parallel_config(backend="dask"):
            found = probe(learner, *data, n_draws=60)
            on_cluster = answers(data)
        assert not first_workers <= set(client.run(os.getpid).values())

        np.savetxt(tmp_path / "t.csv", np.c_[data], delimiter=",", header="a,b,c,d,y", comments="")
        command = "probe", tmp_path / "t.csv", "--target", "y", "--model", "ridge", "--draws", 4, "--json"
        remote = run(*command, "--scheduler", cluster.scheduler_address)
    assert (tmp_path / "lost").exists()
    assert first_workers <= set(map(int, log.read_text().split()))
    assert found == probe(learner, *data, n_draws=60, n_jobs=1)
    assert on_cluster == answers(data, n_jobs=1)
    assert json.loads(remote.stdout) == json.loads(run(*command).stdout)
