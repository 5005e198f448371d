import json

import polars as pl
import pytest
from log_helpers import FIXTURES, frame, load, means, n_items, save

from rademacher import InputError
from rademacher.readers.logs import read_logs

IDS = [f"org__repo-{name}-{number}" for name in "ab" for number in range(5)]


@pytest.fixture
def submissions(tmp_path):
    for name, resolved in {"first": IDS[:4], "second": IDS[2:5], "third": []}.items():
        results = {"no_generation": IDS[-1:], "no_logs": [], "resolved": resolved}
        save(tmp_path / "runs" / name / "results" / "results.json", results)
        save(tmp_path / "runs" / name / "results" / "resolved_by_repo.json", {"org/repo": {"resolved": 3}})
    return tmp_path / "runs"


def test_run_reports_give_the_tools_own_rate():
    reports = {path.stem: load(path) for path in (FIXTURES / "swebench").iterdir()}
    scores = read_logs([FIXTURES / "swebench"])
    assert means(scores) == {
        name: r["resolved_instances"] / r["total_instances"] for name, r in reports.items()
    }
    assert set(frame(scores)["repository"]) == {"acme/web-kit", "acme/maths"}
    with pytest.raises(InputError, match=r"8 in .* 9 in --instances"):
        read_logs([FIXTURES / "swebench"], instances=9)


@pytest.mark.parametrize("instances", [10, "10", IDS])
def test_instances_that_all_runs_failed_count(submissions, instances):
    scores = read_logs([submissions], instances=instances)
    assert (means(scores), n_items(scores)) == ({"first": 0.4, "second": 0.3, "third": 0}, 10)
    assert (frame(scores)["repository"].null_count() == 0) == (instances is IDS)


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("ids.txt", "\r\n".join(["\ufeffinstance_id", *IDS, "", ""])),
        ("ids.json", json.dumps(IDS)),
        ("ids.json", json.dumps([{"instance_id": name} for name in IDS])),
        ("ids.csv", "\n".join(IDS)),
        ("ids.csv", "\n".join(["repo,instance_id", *(f"x,{name}" for name in IDS)])),
    ],
)
def test_files_of_ids(submissions, tmp_path, name, text):
    (tmp_path / name).write_bytes(text.encode())
    assert set(frame(read_logs([submissions], instances=str(tmp_path / name)))["id"]) == set(IDS)


@pytest.mark.parametrize(
    ("instances", "message"),
    [
        (None, "only the resolved.*--instances"),
        (4, "name 5 instances"),
        (IDS[1:], "does not list: org__repo-a-0"),
        (10**9, "from 1 to 1,000,000"),
        ("absent.txt", "no file absent.txt"),
    ],
)
def test_the_denominator_must_be_known_and_fit(submissions, instances, message):
    with pytest.raises(InputError, match=message):
        read_logs([submissions], instances=instances)


def test_the_leaderboard_survives_being_written_as_submissions(real_data, tmp_path):
    table = pl.read_csv(real_data / "tables" / "swebench_verified.csv")
    ids, systems = table.to_series(), table.select(pl.selectors.integer())
    for column in systems:
        save(tmp_path / column.name / "results.json", {"resolved": ids.filter(column == 1).to_list()})
    scores = read_logs([tmp_path], instances=ids.to_list())
    assert means(scores) == pytest.approx(systems.mean().row(0, named=True))
    assert frame(scores)["repository"].n_unique() == 12
