"""The tutorial runs, and so each inequality that it asserts holds."""

import json
from pathlib import Path

from matplotlib import pyplot

EXAMPLES = Path(__file__).parents[1] / "examples"


def test_the_tutorial_runs_and_is_stored_without_outputs(monkeypatch):
    monkeypatch.chdir(EXAMPLES)
    namespace = {}
    try:
        for cell in json.loads((EXAMPLES / "tutorial.ipynb").read_text("utf-8"))["cells"]:
            if cell["cell_type"] == "code":
                assert (cell["outputs"], cell["execution_count"]) == ([], None)
                exec(compile("".join(cell["source"]), cell["id"], "exec"), namespace)
    finally:
        pyplot.close("all")
