"""HELM and lighteval."""

import shutil

import pytest
from log_helpers import FIXTURES, frame, load, means, save

from rademacher import InputError, read_scores
from rademacher.readers.logs import read_logs


@pytest.fixture
def helm(tmp_path):
    return shutil.copytree(FIXTURES / "helm", tmp_path / "v1")


@pytest.fixture
def lighteval(tmp_path):
    return shutil.copytree(FIXTURES / "lighteval", tmp_path / "out")


def change(path, edit):
    edit(document := load(path))
    save(path, document)


def test_helm_pools_its_scenarios_without_perturbed_copies(helm):
    save(helm / "run_specs.json", [])
    save(helm / "groups" / "json" / "humaneval.json", {"title": "A table of helm-summarize"})
    scores = read_logs([helm], metric="exact_match")
    assert means(scores) == {"scripted/strong": 0.75, "scripted/weak": 0.25}
    assert frame(scores)["task"].value_counts(sort=True)["count"].to_list() == [8, 8]
    assert read_scores(helm, metric="exact_match", task="simple_mcqa").shape == (4, 2)


def test_helm_settings_make_candidates_across_scenarios(helm):
    for folder in list(helm.glob("*strong")):
        copy = shutil.copytree(folder, f"{folder}_again")
        change(helm / copy / "run_spec.json", lambda spec: spec["adapter_spec"].update(temperature=1.0))
    found = means(read_logs([helm], metric="exact_match"))
    assert found["scripted/strong [temperature=0.0]"] == found["scripted/strong [temperature=1.0]"] == 0.75


def test_a_failed_request_of_helm_is_missing(helm):
    path = helm / "simple_classification_weak" / "scenario_state.json"
    change(path, lambda state: state["request_states"][0]["result"].update(success=False))
    assert frame(read_logs([helm], metric="exact_match"))["score"].null_count() == 1


@pytest.mark.parametrize(
    ("name", "edit", "message"),
    [
        ("per_instance_stats", list.pop, "reports 4 examples, and its rows hold 3"),
        ("stats", lambda stats: stats[0].update(mean=0.9), "reports 0.9"),
        (
            "scenario_state",
            lambda s: s["request_states"][0]["instance"]["input"].update(text="?"),
            "one question",
        ),
        ("run_spec", dict.clear, "not laid out as its tool writes it"),
    ],
)
def test_helm_runs_that_cannot_be_trusted(helm, name, edit, message):
    change(helm / "simple_classification_weak" / f"{name}.json", edit)
    with pytest.raises(InputError, match=message):
        read_logs([helm], metric="exact_match")


def test_a_run_with_only_averages_is_not_passed_over(helm, lighteval):
    (helm / "simple_mcqa_weak" / "per_instance_stats.json").unlink()
    with pytest.raises(InputError, match="lacks HELM's per_instance_stats"):
        read_logs([helm], metric="exact_match")
    shutil.rmtree(lighteval / "details" / "org" / "coin1")
    with pytest.raises(InputError, match="--save-details"):
        read_logs([lighteval], metric="acc")


@pytest.mark.parametrize(("tool", "metric"), [("helm", "classification_macro_f1"), ("lighteval", "chrf")])
def test_metrics_of_a_whole_run_are_refused(tool, metric):
    with pytest.raises(InputError, match=f"several metrics: .*'{metric}'"):
        read_logs([FIXTURES / tool])
    with pytest.raises(InputError, match="not a mean over rows"):
        read_logs([FIXTURES / tool], metric=metric)


@pytest.mark.parametrize("tree", [".", "details", "results"])
def test_lighteval_gives_its_own_averages_from_either_tree(tree):
    scores = read_logs([FIXTURES / "lighteval" / tree], task="sums")
    reported = [load(path) for path in (FIXTURES / "lighteval").rglob("*.json")]
    assert means(scores) == pytest.approx(
        {run["config_general"]["model_name"]: run["results"]["sums:_average|0"]["acc"] for run in reported}
    )
    assert set(frame(scores)["task"]) == {"sums:small|0", "sums:large|0"}


def test_lighteval_results_give_the_direction_the_judge_and_the_check(lighteval):
    judge = {"higher_is_better": False, "sample_level_fn": "JudgeLLM()"}
    for path in lighteval.rglob("*.json"):
        change(path, lambda run: run["config_tasks"]["phrases|0"]["metrics"][0].update(judge))
    table = read_scores(lighteval, metric="em")
    assert (table.lower_is_better, table.measure) == (True, "em, as a model judged it")
    change(path, lambda run: run["results"]["phrases|0"].update(em=0.9))
    with pytest.raises(InputError, match=r"reports 0\.9"):
        read_scores(lighteval, metric="em")


def test_lighteval_details_alone(lighteval):
    shutil.rmtree(lighteval / "results")
    assert read_scores(f"{lighteval}/**/*phrases*.parquet", metric="em").names == ("org/coin1", "org/coin2")
    renamed = shutil.copy(next(lighteval.rglob("*.parquet")), lighteval / "model.parquet")
    with pytest.raises(InputError, match="lighteval's details"):
        read_scores(renamed)
