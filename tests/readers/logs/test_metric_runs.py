"""Tools whose file is one run: DeepEval, and the tables of Ragas, MLflow and LangSmith."""

import shutil

import pandas as pd
import pytest
from log_helpers import FIXTURES, load, save

from rademacher import InputError, compare, read_scores
from rademacher.readers.logs.naming import is_loss

# The averages of strong and weak, as each tool printed them or as recipes/scripted.py implies.
FIGURES = [
    ("deepeval", "Exact Match", 5 / 6, 1 / 3, "raw Exact Match"),
    ("deepeval", "Toxicity", 0.875, 0.5, "raw Toxicity, as a model judged it"),
    ("deepeval-3", "Toxicity", 0.125, 0.5, "raw Toxicity, as a model judged it"),
    ("deepeval-3", "Toxicity:pass", 5 / 6, 1 / 3, "pass rate on Toxicity, as a model judged it"),
    ("deepeval", "success", 5 / 6, 1 / 3, "pass rate, partly as a model judged it"),
    ("ragas", "exact_match", 5 / 6, 1 / 3, "exact_match"),
    ("ragas", "faithfulness", 11 / 12, 2 / 3, "faithfulness, as a model judged it"),
    ("langsmith", "correct", 5 / 6, 1 / 3, "share of yes on correct"),
    ("langsmith", "hallucination", 0.125, 0.5, "hallucination"),
    ("mlflow/genai", "exact", 5 / 6, 1 / 3, "share of yes on exact"),
    ("mlflow/genai", "helpful", 5 / 6, 1 / 3, "share of yes on helpful, as a model judged it"),
    ("mlflow/classic", "toxicity", 0.125, 0.5, "toxicity"),
]


def files(tool, *models):
    return [next((FIXTURES / tool).glob(f"{model}.*")) for model in models or ("strong", "weak")]


def edited(tool, folder, edit):
    """The run of the strong model, changed."""
    [path] = files(tool, "strong")
    if path.suffix == ".csv":
        edit(pd.read_csv(path)).to_csv(folder / "edited.csv", index=False)
        return folder / "edited.csv"
    edit(document := load(path))
    return save(folder / "edited.json", document | {"identifier": "edited"})


@pytest.mark.parametrize(("tool", "metric", "strong", "weak", "measure"), FIGURES)
def test_figures_direction_and_measure(tool, metric, strong, weak, measure):
    table = read_scores(files(tool), metric=metric)
    result = compare(table)
    assert (result.winner, result.n, result.measure) == ("strong", 6, measure)
    assert table.rows.opening().mean(axis=0) == pytest.approx([strong, weak])
    assert measure in " ".join(str(result).split())
    # The weak model ran in reverse order. Matched by position, it would beat the strong one on a row.
    ours, theirs = table.rows.opening().T
    assert sorted((ours != theirs).tolist()) == [False] * 3 + [True] * 3


@pytest.mark.parametrize(
    ("tool", "listing"),
    [
        ("deepeval", "'Exact Match', 'Toxicity', 'Exact Match:pass', 'Toxicity:pass' and 'success'"),
        ("ragas", "'exact_match' and 'faithfulness'"),
        ("langsmith", "'correct' and 'hallucination'"),
        ("mlflow/genai", "'(exact|helpful)' and '(exact|helpful)'"),
        ("mlflow/classic", "'same' and 'toxicity'"),
    ],
)
def test_metrics_are_listed_and_never_compete(tool, listing):
    with pytest.raises(InputError, match=f"several metrics: {listing}. Choose one with --metric"):
        compare(read_scores(files(tool, "strong")))


@pytest.mark.parametrize(
    ("tool", "metric"),
    [
        ("deepeval", "Toxicity"),
        ("deepeval", "Toxicity:pass"),
        ("deepeval-3", "success"),
        ("ragas", "faithfulness"),
        ("langsmith", "correct"),
        ("mlflow/genai", "helpful"),
    ],
)
def test_an_error_is_a_missing_score(tool, metric):
    with pytest.raises(InputError, match="--missing"):
        compare(read_scores(FIXTURES / tool, metric=metric))
    assert compare(read_scores(FIXTURES / tool, metric=metric, missing="drop")).n == 5


def test_deepeval_versions_that_disagree_on_the_direction():
    paths = [*files("deepeval", "strong"), *files("deepeval-3", "weak")]
    with pytest.raises(InputError, match=r"A low Toxicity passes in .*--metric 'Toxicity:pass'"):
        read_scores(paths, metric="Toxicity")
    assert compare(read_scores(paths, metric="Toxicity:pass")).winner == "strong"


def test_deepeval_without_thresholds_asks_the_direction(tmp_path):
    def edit(run):
        for case in run["testCases"]:
            case["metricsData"] = [case["metricsData"][1] | {"threshold": None, "success": None}]
        run["metricsScores"] = []

    table = read_scores(edited("deepeval", tmp_path, edit))
    with pytest.raises(InputError, match="--higher-is-better"):
        compare(table)
    assert compare(table, lower_is_better=False).score == 0.875


@pytest.mark.parametrize(
    ("edit", "metric", "message"),
    [
        (lambda run: run["testCases"].pop(), "Toxicity", "reports 6 examples, and its rows hold 5"),
        (lambda run: run["testCases"].pop(), "success", "reports 6 examples, and its rows hold 5"),
        (lambda run: run["testCases"][0]["metricsData"][1].update(score=0.7), "Toxicity", "reports 0.875"),
        (lambda run: run["testCases"][0]["metricsData"][1].update(threshold=0.9), "success", "thresholds"),
    ],
)
def test_deepeval_runs_that_cannot_be_trusted(tmp_path, edit, metric, message):
    with pytest.raises(InputError, match=message):
        read_scores(edited("deepeval", tmp_path, edit), *files("deepeval", "weak"), metric=metric)


def test_deepeval_files_without_a_suffix_or_an_identifier(tmp_path):
    for k, path in enumerate(files("deepeval-3")):
        save(tmp_path / f"20260101_12000{k}", {"testRunData": load(path) | {"identifier": None}})
    assert compare(read_scores(tmp_path, metric="Toxicity")).winner == "20260101_120000"


def test_the_direction_that_a_name_gives():
    assert all(map(is_loss, ["toxicity", "noise_sensitivity(mode=relevant)", "gender_bias", "wer_score"]))
    assert not any(map(is_loss, ["faithfulness", "bias_free", "no_hallucination", "error_flag_accuracy"]))


def test_a_yes_on_a_fault_is_asked(tmp_path):
    path = edited(
        "langsmith", tmp_path, lambda t: t.rename(columns={"feedback.correct": "feedback.toxicity"})
    )
    with pytest.raises(InputError, match="a pass or a fault"):
        compare(read_scores(path, metric="toxicity"))
    assert compare(read_scores(path, metric="toxicity", lower_is_better=True)).lower_is_better


def test_a_score_given_to_a_crashed_run_is_missing(tmp_path):
    path = edited("langsmith", tmp_path, lambda t: t.assign(error=["Timeout()", *[None] * 5]))
    assert compare(read_scores(path, metric="correct", missing="drop")).n == 5


def test_runs_stacked_in_one_file_are_not_repeats(tmp_path):
    def stacked(column):
        return edited("ragas", tmp_path, lambda t: pd.concat([t.assign(**{column: k}) for k in (3, 5)]))

    assert read_scores(stacked("model"), metric="faithfulness").shape == (6, 2)
    assert read_scores(stacked("repeat"), metric="faithfulness").shape == (6, 1)
    with pytest.raises(InputError, match="differ in 'top_k'"):
        compare(read_scores(stacked("top_k"), metric="faithfulness"))
    assert read_scores(stacked("top_k"), metric="faithfulness", candidate_column="top_k").names == ("3", "5")


def test_an_input_that_recurs_counts_once(tmp_path):
    path = edited("ragas", tmp_path, lambda t: pd.concat([t, t[:1]]))
    result = compare(read_scores(path, score_column="faithfulness"))
    assert (result.n, "Some inputs recur" in result.caveats[0]) == (6, True)


def test_added_columns_can_be_groups_and_ids(tmp_path):
    path = edited("ragas", tmp_path, lambda t: t.assign(user_input="Sum up.", doc=range(6), book=[*"aabbcc"]))
    assert compare(read_scores(path, metric="faithfulness", id_column="doc", groups="book")).n_units == 3


def test_files_that_do_not_go_together(tmp_path):
    with pytest.raises(InputError, match="tables of one tool"):
        read_scores(*files("ragas"), *files("langsmith"), metric="correct")
    lacking = edited("ragas", tmp_path, lambda t: t.drop(columns="exact_match"))
    with pytest.raises(InputError, match=r"edited\.csv lacks the metric"):
        read_scores(*files("ragas"), lacking, metric="exact_match")
    shutil.copy(FIXTURES.parents[3] / "examples" / "swebench_runs" / "instances.txt", tmp_path / "other.csv")
    with pytest.raises(InputError, match=r"other\.csv lacks the columns"):
        read_scores(tmp_path, metric="faithfulness")


def test_a_run_in_memory_is_no_table_of_candidates():
    table = pd.read_csv(*files("ragas", "strong"))
    with pytest.raises(InputError, match="metrics and not candidates"):
        compare(table)
    assert compare(table, candidates=["faithfulness"]).score == pytest.approx(11 / 12)
