"""lighteval's pipeline on two local tasks, with its dummy model under two seeds."""

import json
from pathlib import Path

from lighteval.logging.evaluation_tracker import EvaluationTracker
from lighteval.metrics.metrics import Metrics
from lighteval.models.dummy.dummy_model import DummyModelConfig
from lighteval.pipeline import ParallelismManager, Pipeline, PipelineParameters
from lighteval.tasks.lighteval_task import LightevalTaskConfig
from lighteval.tasks.registry import Registry
from lighteval.tasks.requests import Doc


def pick(line, task_name):
    n = line["n"]
    return Doc(task_name=task_name, query=f"{n} + {n} =", choices=[f" {2 * n}", " 0"], gold_index=0)


def say(line, task_name):
    gold = "random baseline" if line["n"] % 3 else "something else"
    return Doc(task_name=task_name, query=f"Say phrase {line['n']}.", choices=[gold], gold_index=0)


def task(name, prompt, *metrics):
    splits = {"hf_avail_splits": ["test"], "evaluation_splits": ["test"]}
    return LightevalTaskConfig(name, prompt, "numbers", "default", metrics, generation_size=5, **splits)


TASKS_TABLE = [
    task("sums:small", pick, Metrics.loglikelihood_acc),
    task("sums:large", lambda line, name: pick({"n": line["n"] + 100}, name), Metrics.loglikelihood_acc),
    task("phrases", say, Metrics.exact_match, Metrics.chrf),
]

if __name__ == "__main__":
    # Some built-in tasks reach for the network as they are imported.
    Registry._load_from_subdirs = staticmethod(lambda _: {})
    load = Registry._load_from_files
    Registry._load_from_files = staticmethod(
        lambda files, prefix: {} if "lighteval" in prefix else load(files, prefix)
    )
    Path("numbers").mkdir()
    Path("numbers/test.jsonl").write_text("\n".join(json.dumps({"n": n}) for n in range(1, 7)))
    for seed in 1, 2:
        pipeline = Pipeline(
            "sums:small|0,sums:large|0,phrases|0",
            PipelineParameters(ParallelismManager.NONE, custom_tasks_directory="with_lighteval.py"),
            EvaluationTracker("out", save_details=True),
            DummyModelConfig(model_name=f"org/coin{seed}", seed=seed, cache_dir="cache"),
        )
        pipeline.evaluate()
        pipeline.save_and_push_results()
