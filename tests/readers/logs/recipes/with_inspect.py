"""Inspect logs in both forms, from its mock model."""

import zlib

from inspect_ai import Epochs, Task, eval
from inspect_ai.dataset import Sample
from inspect_ai.model import ModelOutput, ModelUsage, get_model
from inspect_ai.scorer import SampleScore, Score, accuracy, grouped, includes, match, mean, metric, scorer


def model(name, wrong_every, crashes_on=None, crashes_after=0):
    calls = []

    def answer(messages, *_):
        question = messages[-1].text
        if question == crashes_on and calls.count(question) >= crashes_after:
            raise RuntimeError("the model is down")
        calls.append(question)
        is_wrong = zlib.crc32(f"{question}{calls.count(question)}".encode()) % wrong_every == 0
        output = ModelOutput.from_content(name, "no idea" if is_wrong else str(2 * int(question.split()[1])))
        output.usage = ModelUsage()
        return output

    return get_model(f"mockllm/{name}", custom_outputs=answer, memoize=False)


@metric
def longest():
    def largest(scores: list[SampleScore]):
        return max(sample.score.as_float() for sample in scores)

    return largest


@scorer(metrics=[longest()])
def length():
    async def score(state, target):
        return Score(value=len(state.output.completion))

    return score


@scorer(metrics={"right": [accuracy()], "brief": [mean()]})
def rubric():
    async def score(state, target):
        text = state.output.completion
        return Score(value={"right": "C" if text == target.text else "P", "brief": len(text) < 2})

    return score


def run(folder, subject, form, count=4, scorers=None, **options):
    samples = [
        Sample(input=f"Double {n}", target=str(2 * n), metadata={"parity": "odd" if n % 2 else "even"})
        for n in range(3, 3 + count)
    ]
    task = Task(name="doubling", dataset=samples, scorer=scorers or match(), **options)
    eval(task, subject, log_dir=f"out/{folder}", log_format=form, display="none", fail_on_error=False)


run("epochs", model("strong", 5), "eval", epochs=2)
run("epochs", model("weak", 2), "json", epochs=2)
run("errored", model("flaky", 3, crashes_on="Double 4"), "eval")
run("scorers", model("weak", 2), "eval", scorers=[match(), includes(), rubric(), length()])
run("best_of_two", model("weak", 2), "eval", epochs=Epochs(2, "max"))
run(
    "grouped",
    model("flaky", 3, crashes_on="Double 4", crashes_after=1),
    "eval",
    count=5,
    epochs=2,
    metrics=[grouped(accuracy(), "parity")],
)
