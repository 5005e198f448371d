"""Three runs of lm-evaluation-harness on small tasks: distilgpt2 once, and its dummy model twice."""

import json
from pathlib import Path

from lm_eval import simple_evaluate
from lm_eval.loggers import EvaluationTracker
from lm_eval.tasks import TaskManager

SUMS = [(2, 3), (1, 1), (4, 4), (5, 2), (3, 6), (0, 7)]
CHOICE_TASK = {
    "output_type": "multiple_choice",
    "doc_to_choice": "choices",
    "doc_to_target": "label",
    "metric_list": [
        {"metric": "acc", "aggregation": "mean", "higher_is_better": True},
        {"metric": "acc_norm", "aggregation": "mean", "higher_is_better": True},
        {"metric": "f1", "aggregation": "f1", "higher_is_better": True},
        {"metric": "brier_score", "aggregation": "brier_score", "higher_is_better": False},
    ],
}
TASKS = {
    "pick_sum": CHOICE_TASK,
    "write_sum": {
        "output_type": "generate_until",
        "doc_to_target": "answer",
        "generation_kwargs": {"until": ["\n"], "max_gen_toks": 3},
        "metric_list": [{"metric": "exact_match", "aggregation": "mean", "higher_is_better": True}],
        "filter_list": [
            {"name": "strict", "filter": [{"function": "take_first"}]},
            {
                "name": "loose",
                "filter": [
                    {"function": "regex", "regex_pattern": "([0-9])", "fallback": "5"},
                    {"function": "take_first"},
                ],
            },
        ],
    },
    "surprise": {
        "output_type": "loglikelihood",
        "doc_to_target": " {{answer}}",
        "metric_list": [
            {"metric": "perplexity", "aggregation": "perplexity", "higher_is_better": False},
            {"metric": "acc", "aggregation": "mean", "higher_is_better": True},
        ],
    },
}


def document(index, a, b):
    choices = [str(a + b), "eleven"][:: -1 if index % 2 else 1]
    return {"question": f"{a} + {b} =", "answer": str(a + b), "choices": choices, "label": index % 2}


Path("tasks").mkdir()
for offset, (name, task) in enumerate(TASKS.items()):
    documents = [document(index, a + 10 * offset, b) for index, (a, b) in enumerate(SUMS)]
    Path(f"{name}.jsonl").write_text("\n".join(map(json.dumps, documents)))
    source = {"dataset_path": "json", "dataset_kwargs": {"data_files": {"test": f"{name}.jsonl"}}}
    config = {"task": name, **source, "test_split": "test", "doc_to_text": "question", **task}
    Path("tasks", f"{name}.yaml").write_text(json.dumps(config))
for model, name, seed in ("hf", "distilbert/distilgpt2", 0), ("dummy", "coin", 1), ("dummy", "coin", 2):
    # What `lm_eval --log_samples` does, without its slow bootstrap.
    tracker = EvaluationTracker(output_path="out")
    results = simple_evaluate(
        model,
        f"pretrained={name}",
        list(TASKS),
        device="cpu",
        bootstrap_iters=0,
        random_seed=seed,
        evaluation_tracker=tracker,
        task_manager=TaskManager(include_path="tasks", include_defaults=False),
    )
    samples = results.pop("samples")
    tracker.save_results_aggregated(results, samples)
    for task in TASKS:
        tracker.save_results_samples(task, samples[task])
