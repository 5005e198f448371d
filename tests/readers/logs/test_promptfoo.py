import pytest
from log_helpers import FIXTURES, frame, load, means, n_items, save

from rademacher import InputError
from rademacher.readers.logs import read_logs

RESULTS = FIXTURES / "promptfoo" / "results.json"


@pytest.mark.parametrize("path", [RESULTS, RESULTS.with_name("rows.jsonl")])
def test_totals_are_the_tools_own_and_repeats_share_an_id(path):
    for prompt in load(RESULTS)["results"]["prompts"]:
        totals = prompt["metrics"]
        expected = {"success": totals["testPassCount"], "score": totals["score"], **totals["namedScores"]}
        for metric, total in expected.items():
            scores = read_logs([path], metric=metric)
            column = frame(scores).filter(candidate=prompt["label"])["score"]
            assert (column.sum(), column.null_count()) == (total, totals["testErrorCount"])
            assert (column.len(), n_items(scores)) == (6, 3)
    assert set(frame(scores)["kind"]) == {"drink", "reply"}


def test_metrics_are_asked_for_only_if_they_differ(tmp_path):
    with pytest.raises(InputError, match="'success', 'score', 'exact' and 'loose'"):
        read_logs([RESULTS])
    document = load(RESULTS)
    for row in document["results"]["results"]:
        row |= {"score": int(row["success"]), "namedScores": {}}
    assert frame(read_logs([save(tmp_path / "a.json", document)])).equals(
        frame(read_logs([RESULTS], metric="pass"))
    )


def test_a_named_metric_covers_only_its_tests(tmp_path):
    document = load(RESULTS)
    for row in document["results"]["results"]:
        if row["vars"] == {"word": "tea"}:
            del row["namedScores"]["exact"]
    del document["results"]["prompts"]
    assert n_items(read_logs([save(tmp_path / "a.json", document)], metric="exact")) == 2


def test_names_say_what_differs(tmp_path):
    document = load(RESULTS)
    rows = document["results"]["results"]
    for row in rows:
        row["prompt"]["label"] = "same"
    assert set(means(read_logs([save(tmp_path / "a.json", document)], metric="pass"))) == {
        "echo [prompt 1]",
        "echo [prompt 2]",
    }
    for row in rows:
        row["provider"]["label"] = row["prompt"]["label"] = f"p{row['promptIdx']}"
    assert set(means(read_logs([save(tmp_path / "a.json", document)], metric="pass"))) == {
        "[p0] p0",
        "[p1] p1",
    }


def test_long_variables_that_differ_late_stay_apart(tmp_path):
    document = load(RESULTS)
    for row in document["results"]["results"]:
        row["testCase"]["vars"]["context"] = "x" * 1000
    assert n_items(read_logs([save(tmp_path / "a.json", document)], metric="pass")) == 3


def test_derived_metrics_and_ungraded_runs_are_refused(tmp_path):
    document = load(RESULTS)
    document["config"]["derivedMetrics"] = [{"name": "f1", "value": "exact / loose"}]
    with pytest.raises(InputError, match="not a mean over rows"):
        read_logs([save(tmp_path / "a.json", document)], metric="f1")
    for row in document["results"]["results"]:
        row["gradingResult"] = {"pass": True, "score": 1, "reason": "No assertions"}
    with pytest.raises(InputError, match="Add assertions"):
        read_logs([save(tmp_path / "a.json", document)])
