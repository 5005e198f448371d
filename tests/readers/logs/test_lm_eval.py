import shutil

import pytest
from log_helpers import FIXTURES, edit_lines, frame, load, means, n_items, save

from rademacher import InputError, compare, read_scores
from rademacher.readers.logs import read_logs

MODEL = "distilbert/distilgpt2"


@pytest.fixture
def folder(tmp_path):
    return shutil.copytree(FIXTURES / "lm-eval" / "distilbert__distilgpt2", tmp_path / "a")


def file_of(folder, prefix):
    return next(folder.glob(f"{prefix}*"))


@pytest.mark.parametrize("results", sorted(FIXTURES.glob("lm-eval/*/results_*.json")))
@pytest.mark.parametrize(
    ("task", "key"),
    [
        ("pick_sum", "acc,none"),
        ("pick_sum", "acc_norm,none"),
        ("pick_sum", "brier_score,none"),
        ("write_sum", "exact_match,loose"),
    ],
)
def test_means_and_directions_are_the_tools_own(results, task, key):
    scores, reported = read_logs([results], task=task, metric=key), load(results)
    assert means(scores) == {reported["model_name"]: pytest.approx(reported["results"][task][key], abs=1e-7)}
    assert scores.lower_is_better is not reported["higher_is_better"][task][key.partition(",")[0]]
    assert frame(scores).height == 6


def test_reruns_compete_and_tasks_pool():
    scores = read_logs([FIXTURES / "lm-eval"], metric="acc")
    assert sorted(name.split()[0] for name in means(scores)) == ["coin", "coin", MODEL]
    assert n_items(scores) == 12
    assert set(frame(scores)["task"]) == {"pick_sum", "surprise"}
    assert any("write_sum" in note for note in scores.notes)


@pytest.mark.parametrize(
    ("choices", "message"),
    [
        ({}, "several metrics: 'acc', .*--metric"),
        ({"metric": "exact_match"}, "'strict' and 'loose'.*--filter"),
        ({"metric": "acc", "filter": "strict"}, "no filter 'strict'"),
        ({"metric": "bleu"}, "no metric 'bleu'"),
        ({"metric": "f1"}, "not a mean over rows.*whole task"),
        ({"metric": "perplexity"}, "not a mean over rows.*exponential"),
        ({"task": "mmlu"}, "no task 'mmlu'.*pick_sum"),
        ({"scorer": "match"}, "--scorer does not apply"),
    ],
)
def test_choices_are_asked_for_or_refused(folder, choices, message):
    with pytest.raises(InputError, match=message):
        read_logs([folder], **choices)


@pytest.mark.parametrize(("task", "count"), [("pick", 6), ("*_sum", 6), ("surprise, pick_sum", 12)])
def test_tasks_by_group_pattern_or_list(folder, task, count):
    assert n_items(read_logs([folder], metric="acc", task=task)) == count


def test_a_tasks_own_aggregate_passes_only_if_it_is_the_mean(folder):
    path = file_of(folder, "results")
    results = load(path)
    results["configs"]["pick_sum"]["metric_list"][0]["aggregation"] = "def mine(items): ..."
    save(path, results)
    assert n_items(read_logs([folder], metric="acc")) == 12
    results["results"]["pick_sum"]["acc,none"] += 0.01
    save(path, results)
    with pytest.raises(InputError, match="not a mean"):
        read_logs([folder], metric="acc")


def test_unsorted_rows_pair_by_id_and_other_documents_are_refused(folder):
    other = shutil.copytree(folder, folder.with_name("b"))
    edit_lines(file_of(other, "samples_pick"), lambda samples: samples[::-1])
    table = frame(read_logs([folder, other], metric="acc"))
    assert table["candidate"].n_unique() == 2
    assert table.select("id", "score").n_unique() == 12
    edit_lines(
        file_of(other, "samples_pick"), lambda samples: [{**s, "doc_id": 5 - s["doc_id"]} for s in samples]
    )
    with pytest.raises(InputError, match="same version of the data"):
        read_logs([folder, other], metric="acc")


def test_older_files_without_filter_names(folder):
    def age(samples):
        new = ("filter", "metrics")
        return [
            {**{name: s[name] for name in s if name not in new}, "exact_match": int(s["filter"] == "loose")}
            for s in samples
        ]

    edit_lines(file_of(folder, "samples_write"), age)
    results = load(file_of(folder, "results"))
    results["results"]["write_sum"]["exact_match,loose"] = 1
    save(file_of(folder, "results"), results)
    assert means(read_logs([folder], task="write_sum", filter="loose")) == {MODEL: 1}
    file_of(folder, "results").unlink()
    assert means(read_logs([folder], task="write_sum", filter="1")) == {"a": 0}
    with pytest.raises(InputError, match="several filters"):
        read_logs([folder], task="write_sum")


def test_tasks_run_at_different_times_make_one_candidate(folder):
    file_of(folder, "results").unlink()
    file_of(folder, "samples_surprise").rename(folder / "samples_surprise_2020-01-01T00-00-00.1.jsonl")
    scores = read_logs([folder], metric="acc")
    assert (list(means(scores)), n_items(scores)) == (["a"], 12)


def test_tasks_on_the_same_documents_do_not_inflate_n(folder):
    original = file_of(folder, "samples_pick")
    variant = shutil.copy(original, original.with_name(original.name.replace("pick_sum", "pick_cot")))
    with pytest.raises(InputError, match="--task pick_cot"):
        read_logs([folder], metric="acc", task="pick")
    edit_lines(variant, lambda samples: [{**s, "prompt_hash": "another"} for s in samples])
    scores = read_logs([folder], metric="acc", task="pick")
    assert (set(means(scores)), n_items(scores)) == ({f"{MODEL}, pick_cot", f"{MODEL}, pick_sum"}, 6)
    edit_lines(variant, lambda samples: samples[:4])
    scores = read_logs([folder], metric="acc")
    assert (frame(scores).height, n_items(scores)) == (16, 12)


def test_renamed_files_are_candidates(folder, tmp_path):
    paths = [shutil.copy(file_of(folder, "samples_pick"), tmp_path / f"{name}.jsonl") for name in "xy"]
    assert set(means(read_logs(paths, metric="acc"))) == {"x", "y"}


def test_a_missing_value_is_null(folder):
    edit_lines(
        file_of(folder, "samples_pick"), lambda samples: [{**samples[0], "acc": float("nan")}, *samples[1:]]
    )
    assert frame(read_logs([folder], metric="acc"))["score"].null_count() == 1


def test_results_alone_are_a_leaderboard(folder, tmp_path):
    alone = shutil.copy(file_of(folder, "results"), tmp_path)
    with pytest.raises(InputError, match="several tasks"):
        read_scores(alone)
    averages, rows = (compare(read_scores(each, task="pick_sum", metric="acc")) for each in (alone, folder))
    assert (averages.winner, averages.n, averages.score) == (rows.winner, rows.n, rows.score)
    with pytest.raises(InputError, match="not a mean"):
        read_scores(alone, task="surprise", metric="perplexity")
    with pytest.raises(InputError, match="--log_samples"):
        read_scores(alone, folder)


def test_published_logs(real_data):
    scores = read_logs(sorted(real_data.glob("logs/lm-eval/*gpt2")))
    assert means(scores) == {"hf-internal-testing__tiny-random-gpt2": 0.8, "sshleifer__tiny-gpt2": 0.6}
    assert n_items(scores) == 20
