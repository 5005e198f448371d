"""A reader gives the figure and the n that the tool reported, or says that it cannot."""

import gzip
import json
import shutil

import pytest
from log_helpers import FIXTURES, edit_lines, frame, load, means, members, n_items, save

from rademacher import InputError, compare, read_scores
from rademacher.readers.logs import read_logs

GROUPED = next(FIXTURES.glob("inspect/grouped/*.eval"))
FIRST, SECOND = "2027-01-01T00-00-00.1", "2027-01-02T00-00-00.1"
MMLU = {
    "mmlu": ["mmlu_stem", "mmlu_humanities"],
    "mmlu_stem": ["mmlu_algebra", "mmlu_physics"],
    "mmlu_humanities": ["mmlu_law"],
}
SUBJECTS = {"mmlu_algebra": [1, 1, 1, 0], "mmlu_physics": [1, 0, 0, 0], "mmlu_law": [0, 0, 0, 0]}


@pytest.fixture
def grouped():
    """As a .json log. Sample 2 is right in its first epoch and errors in its second."""
    parts = members(GROUPED, "header.json", "summaries.json", "reductions.json")
    return parts["header.json"] | {"samples": parts["summaries.json"], "reductions": parts["reductions.json"]}


def figures(log):
    return log["results"]["scores"][0]["metrics"]


def compared(path, **options):
    return compare(read_scores(path, **options))


def test_a_grouped_log_with_an_errored_epoch_needs_no_option(run, grouped):
    assert (grouped["results"]["total_samples"], grouped["results"]["completed_samples"]) == (10, 9)
    done = run("compare", GROUPED, "--json")
    result = json.loads(done.stdout)
    assert (done.exit_code, result["n"]) == (0, grouped["results"]["scores"][0]["scored_samples"])
    assert result["score"] == pytest.approx(figures(grouped)["all"]["value"])
    [caveat] = result["caveats"]
    assert "left out (1 of mockllm/flaky on doubling)" in caveat


@pytest.mark.parametrize(("missing", "score"), [("worst", 0.8), ("drop", 0.9)])
def test_missing_overrules_inspect(missing, score):
    result = compared(GROUPED, missing=missing)
    assert (result.n, result.score) == (5, pytest.approx(score))
    assert not any("As in Inspect" in caveat for caveat in result.caveats)


def test_an_errored_epoch_under_another_reducer(grouped, tmp_path):
    grouped["eval"]["config"]["epochs_reducer"] = ["max"]
    grouped["reductions"][0]["reducer"] = "max"
    for each in [*grouped["reductions"][0]["samples"], *figures(grouped).values()]:
        each["value"] = 1.0
    path = save(tmp_path / "a.json", grouped)
    assert (compared(path).score, len(compared(path).caveats)) == (1, 1)
    assert compared(path, missing="worst").score == pytest.approx(0.8)


@pytest.mark.parametrize(
    "edit",
    [
        lambda log: log.update(results=None),
        lambda log: [sample.update(invalidation={"author": "x"}) for sample in log["samples"][:1]],
    ],
    ids=["no figure", "invalidated"],
)
def test_only_what_inspects_figure_confirms_is_excused(grouped, tmp_path, edit):
    edit(grouped)
    with pytest.raises(InputError, match="--missing"):
        compared(save(tmp_path / "a.json", grouped))


@pytest.mark.parametrize("name", ["all", "even"])
def test_grouped_figures_that_are_not_the_samples(grouped, tmp_path, name):
    figures(grouped)["all"]["value"] = figures(grouped)[name]["value"] = 0.123
    with pytest.raises(InputError, match=r"reports 0\.123, and its 5 rows average 0\.9"):
        read_logs([save(tmp_path / "a.json", grouped)])


def test_a_mean_of_groups_is_said_to_differ(grouped, tmp_path):
    for metric in figures(grouped).values():
        metric["params"]["all"] = "groups"
    figures(grouped)["all"]["value"] = 0.875
    result = compared(save(tmp_path / "a.json", grouped))
    assert result.score == pytest.approx(0.9)
    assert any("averages the groups of 'parity'" in note for note in result.assumptions)


def lm_eval_run(folder, stamp, scores):
    results = {
        "results": {task: {"alias": task, "acc,none": sum(own) / len(own)} for task, own in scores.items()},
        "group_subtasks": MMLU if len(scores) > 1 else {},
        "n-samples": {task: {"effective": len(own)} for task, own in scores.items()},
        "model_name": folder.name,
    }
    save(folder / f"results_{stamp}.json", results)
    for task, own in scores.items():
        lines = [
            {"doc_id": k, "doc": {"question": f"{task} {k}?"}, "filter": "none", "metrics": ["acc"]}
            | {"doc_hash": f"{task}{k}", "acc": score}
            for k, score in enumerate(own)
        ]
        (folder / f"samples_{task}_{stamp}.jsonl").write_text("\n".join(map(json.dumps, lines)))


@pytest.mark.parametrize(
    ("task", "tasks", "score"),
    [("mmlu_stem", MMLU["mmlu_stem"], 4 / 8), ("mmlu", SUBJECTS, 4 / 12)],
)
def test_a_group_of_lm_eval_stands_for_its_tasks(tmp_path, task, tasks, score):
    lm_eval_run(tmp_path / "a", FIRST, SUBJECTS)
    scores = read_logs([tmp_path], task=task)
    assert set(frame(scores)["task"]) == set(tasks)
    assert (means(scores), n_items(scores)) == ({"a": pytest.approx(score)}, 4 * len(tasks))


@pytest.mark.parametrize(("task", "score"), [(None, 2 / 12), ("mmlu_stem", 2 / 8), ("mmlu_algebra", 1 / 4)])
def test_rerunning_one_lm_eval_task_keeps_a_model_whole(tmp_path, task, score):
    lm_eval_run(tmp_path / "a", FIRST, SUBJECTS)
    lm_eval_run(tmp_path / "a", SECOND, {"mmlu_algebra": [0, 0, 0, 1]})
    assert means(read_logs([tmp_path], task=task)) == {"a": pytest.approx(score)}
    assert "a ran mmlu_algebra more than once, and only its last run counts." in (
        compared(tmp_path, task=task).caveats
    )


@pytest.mark.parametrize(("shots", "n_candidates"), [(5, 1), (0, 2)])
def test_a_rerun_must_have_the_shots_of_its_own_task(tmp_path, shots, n_candidates):
    lm_eval_run(tmp_path / "a", FIRST, {"arc": [1, 0, 1], "sums": [0, 0, 1]})
    lm_eval_run(tmp_path / "a", SECOND, {"sums": [1, 1, 1]})
    for stamp, n_shot in (FIRST, {"arc": 0, "sums": 5}), (SECOND, {"sums": shots}):
        path = tmp_path / "a" / f"results_{stamp}.json"
        save(path, load(path) | {"n-shot": n_shot})
    assert len(means(read_logs([tmp_path]))) == n_candidates


def test_rerunning_one_inspect_task_keeps_a_model_whole(tmp_path):
    for day, (task, grade) in enumerate([("sums", "C"), ("words", "C"), ("sums", "I")], 1):
        log = load(next(FIXTURES.glob("inspect/epochs/*.json")))
        log["eval"] |= {"task": task, "task_id": str(day), "created": f"2027-01-0{day}T00:00:00+00:00"}
        figures(log)["accuracy"]["value"] = float(grade == "C")
        for sample in log["samples"]:
            sample["input"] += task
            sample["scores"]["match"]["value"] = grade
        save(tmp_path / f"{9 - day}.json", log)
    scores = read_logs([tmp_path])
    assert (means(scores), n_items(scores)) == ({"mockllm/weak": 0.5}, 8)


@pytest.mark.parametrize(
    ("edit", "message"),
    [
        (lambda lines: [{**lines[0], "acc": 0}, *lines[1:]], r"reports 1, and its 6 rows average 0\.83"),
        (lambda lines: lines[1:], "reports 6 examples, and its rows hold 5"),
    ],
    ids=["figure", "n"],
)
def test_lm_eval_samples_must_give_its_results(tmp_path, edit, message):
    folder = shutil.copytree(FIXTURES / "lm-eval" / "distilbert__distilgpt2", tmp_path / "a")
    edit_lines(next(folder.glob("samples_pick*")), edit)
    with pytest.raises(InputError, match=message):
        read_logs([folder], metric="acc")


@pytest.mark.parametrize(
    ("edit", "message"),
    [
        (lambda samples: [s | {"scores": {"match": {"value": "C"}}} for s in samples], "4 rows average 1"),
        (lambda samples: [s for s in samples if s["id"] != 1], "reports 4 examples, and its rows hold 3"),
    ],
    ids=["figure", "n"],
)
def test_inspect_samples_must_give_its_results(tmp_path, edit, message):
    log = load(next(FIXTURES.glob("inspect/epochs/*.json")))
    with pytest.raises(InputError, match=message):
        read_logs([save(tmp_path / "a.json", log | {"samples": edit(log["samples"])})])


@pytest.mark.parametrize("totals", ["stats", "prompts"])
@pytest.mark.parametrize(
    ("edit", "message"),
    [
        (lambda rows: [row | {"success": False} for row in rows], r"rows average 0\."),
        (lambda rows: rows[1:], r"reports (12|6) examples, and its rows hold (11|5)"),
    ],
    ids=["figure", "n"],
)
def test_promptfoo_rows_must_give_its_totals(tmp_path, totals, edit, message):
    document = load(FIXTURES / "promptfoo" / "results.json")
    summary = document["results"]
    document["results"] = {"version": 3, totals: summary[totals], "results": edit(summary["results"])}
    with pytest.raises(InputError, match=message):
        read_logs([save(tmp_path / "a.json", document)], metric="success")


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"resolved_instances": 3}, "reports 3 resolved, and lists 2"),
        ({"total_instances": 7}, "name 8 instances, but .* says there are 7"),
    ],
    ids=["figure", "n"],
)
def test_swebench_ids_must_give_its_counts(tmp_path, change, message):
    report = load(FIXTURES / "swebench" / "org__weak.run1.json")
    with pytest.raises(InputError, match=message):
        read_logs([save(tmp_path / "a.json", report | change)])


def test_compressed_lm_eval_results_are_still_checked(tmp_path):
    original = FIXTURES / "lm-eval" / "distilbert__distilgpt2"
    for path in original.iterdir():
        (tmp_path / f"{path.name}.gz").write_bytes(gzip.compress(path.read_bytes()))
    assert means(read_logs([tmp_path], metric="acc")) == means(read_logs([original], metric="acc"))
    path = next(tmp_path.glob("samples_pick*"))
    path.write_bytes(gzip.compress(gzip.decompress(path.read_bytes()).partition(b"\n")[2]))
    with pytest.raises(InputError, match="reports 6 examples"):
        read_logs([path], metric="acc")


def test_compressed_swebench_submissions_keep_their_names(tmp_path):
    files = {
        "a/results/results.json.gz": {"resolved": ["x__y-1", "x__y-2"]},
        "b/per_instance_details.json.gz": {"x__y-1": {"resolved": True}, "x__y-3": {"resolved": False}},
    }
    for name, report in files.items():
        (tmp_path / name).parent.mkdir(parents=True)
        (tmp_path / name).write_bytes(gzip.compress(json.dumps(report).encode()))
    assert means(read_logs([tmp_path], instances=4)) == {"a": 0.5, "b": 0.25}


@pytest.mark.parametrize(("figure", "average"), [(0.625, "macro"), (0.4, None)])
def test_an_lm_eval_group_is_averaged_as_the_benchmark_averages_it(tmp_path, figure, average):
    lm_eval_run(tmp_path / "a", FIRST, {"short": [1, 1], "long": [1, 0, 0, 0] * 2})
    results = json.loads((path := tmp_path / "a" / f"results_{FIRST}.json").read_text())
    results["results"]["both"], results["group_subtasks"] = {"acc,none": figure}, {"both": ["short", "long"]}
    save(path, results)
    result = compared(tmp_path)
    assert (result.score, result.average) == (pytest.approx(figure), average)
