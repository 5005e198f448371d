"""Race models on a task of Inspect. Each batch of samples is one `eval`, and leaves its own log."""

from inspect_ai import eval
from inspect_ai.scorer import value_to_float

import rademacher


def race_task(task, models, *, log_dir="logs", **options):
    """`task` is a function that makes the task, and its samples need ids. The first scorer counts."""

    def evaluate(model, samples):
        ids = [sample.id for sample in samples]
        (log,) = eval(task(), model=model, sample_id=sorted(set(ids)), log_dir=log_dir, display="none")
        if log.status != "success":
            raise RuntimeError(log.error.message if log.error else log.status)
        scores = {each.sample_id: value_to_float()(each.value) for each in log.reductions[0].samples}
        return [scores[each] for each in ids]

    return rademacher.race(models, list(task().dataset), evaluate, batch=64, **options)
