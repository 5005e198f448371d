"""A model's verdict is called the judge's score. The logs are real ones, with the grader's name changed."""

import pytest
from log_helpers import FIXTURES

from rademacher.readers.logs import read_logs


@pytest.mark.parametrize(
    ("metric", "measure"),
    [
        ("exact", "exact"),
        ("loose", "loose, as a model judged it"),
        ("success", "pass rate, partly as a model judged it"),
    ],
)
def test_promptfoo(tmp_path, metric, measure):
    text = (FIXTURES / "promptfoo" / "results.json").read_text()
    (tmp_path / "results.json").write_text(text.replace('"icontains"', '"llm-rubric"'))
    assert read_logs([tmp_path], metric=metric).measure == measure


def test_inspect(tmp_path):
    text = next(FIXTURES.glob("inspect/epochs/*.json")).read_text()
    (tmp_path / "log.json").write_text(text.replace('"match"', '"model_graded_qa"'))
    assert read_logs([tmp_path]).measure == "model_graded_qa, as a model judged it"
