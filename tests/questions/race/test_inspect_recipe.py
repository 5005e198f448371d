"""examples/race_inspect.py on the real package, with its mock model."""

import runpy
from pathlib import Path

import pytest

pytest.importorskip("inspect_ai")

from inspect_ai import Task
from inspect_ai.dataset import Sample
from inspect_ai.model import ModelOutput, ModelUsage, get_model
from inspect_ai.scorer import match

race_task = runpy.run_path(str(Path(__file__).parents[3] / "examples" / "race_inspect.py"))["race_task"]


def doubling():
    return Task([Sample(f"Double {k}", target=str(2 * k), id=f"q{k}") for k in range(100)], scorer=match())


def model(skill):
    def answer(messages, *_):
        number = int(messages[-1].text.split()[1])
        output = ModelOutput.from_content("mock", str(2 * number) if number * 7 % 10 < skill else "no idea")
        output.usage = ModelUsage()  # or the mock fetches a tokenizer
        return output

    return get_model(f"mockllm/skill{skill}", custom_outputs=answer, memoize=False)


def test_it_races_and_resumes(tmp_path):
    options = {"log_dir": str(tmp_path / "logs"), "journal": tmp_path / "journal", "retries": 0}
    result = race_task(doubling, {"weak": model(3), "strong": model(9)}, **options)
    assert (result.winner, result.score, result.stopped, result.share < 0.7) == ("strong", 0.9, "done", True)
    assert race_task(doubling, {"weak": model(3), "strong": model(9)}, **options) == result
