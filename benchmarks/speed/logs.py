"""Reading evaluation logs, against parsing their JSON and nothing more. The logs are the tests', enlarged."""

import copy
import json
import tempfile
import zipfile
from pathlib import Path

import numpy as np

from benchmarks.harness import Race, command, print_races
from rademacher import read_scores
from rademacher.readers.json_files import read_members

FIXTURES = Path(__file__).resolve().parents[2] / "tests" / "readers" / "logs" / "fixtures"
FIVE_SHOTS = "Question: which of these follows from the passage?\nAnswer: the second.\n\n" * 30


def write_lm_eval(folder, n):
    source = next(FIXTURES.glob("lm-eval/distil*/samples_pick*"))
    sample = json.loads(source.read_text().splitlines()[0])
    sample["arguments"] = {f"gen_args_{k}": {"arg_0": FIVE_SHOTS, "arg_1": "A"} for k in range(4)}
    for model in range(4):
        (folder / f"m{model}").mkdir()
        lines = (
            sample | {"doc_id": i, "doc_hash": f"{i:064}", "acc": float(i % (model + 2) > 0)}
            for i in range(n)
        )
        (folder / f"m{model}" / source.name).write_text("".join(json.dumps(line) + "\n" for line in lines))
    return {"metric": "acc"}


def write_inspect(folder, n):
    members = dict(read_members(next(FIXTURES.glob("inspect/errored/*")), lambda name: "/" not in name))
    members["header.json"]["results"] = None
    transcript = json.dumps(
        json.loads(next(FIXTURES.glob("inspect/epochs/*.json")).read_text())["samples"][0]
    )
    summaries = [members["summaries.json"][0] | {"id": i, "input": f"Double {i}"} for i in range(n)]
    for model in range(4):
        members["header.json"]["eval"]["model"] = f"m{model}"
        with zipfile.ZipFile(
            folder / f"m{model}.eval", "w", zipfile.ZIP_DEFLATED, compresslevel=1
        ) as archive:
            for i in range(n):
                archive.writestr(f"samples/{i}_epoch_1.json", transcript)
            archive.writestr("header.json", json.dumps(members["header.json"]))
            archive.writestr("summaries.json", json.dumps(summaries))
    return {}


def write_promptfoo(folder, n):
    document = json.loads((FIXTURES / "promptfoo" / "results.json").read_text())
    first, rows = document["results"]["results"][0], []
    for i in range(4 * n):
        rows.append(copy.deepcopy(first) | {"promptIdx": i % 4, "testIdx": i // 4})
        rows[-1]["testCase"]["vars"] = {"word": f"word {i // 4}"}
    document["results"] = {"version": 3, "results": rows}
    (folder / "results.json").write_text(json.dumps(document, indent=2))
    return {"metric": "score"}


def write_swebench(folder, n):
    for model in range(100):
        resolved = [f"org__repo{i % 12}-{i}" for i in range(n) if (i + model) % 3]
        (folder / f"m{model}.json").write_text(json.dumps({"resolved": resolved}, indent=2))
    return {"instances": n}


def parse(folder):
    """Of an archive, only the summaries."""
    for path in folder.rglob("*.*"):
        if path.suffix == ".eval":
            with zipfile.ZipFile(path) as archive:
                json.loads(archive.read("summaries.json"))
        elif path.suffix == ".jsonl":
            with path.open() as lines:
                for line in lines:
                    json.loads(line)
        else:
            json.loads(path.read_bytes())


def races(size=1):
    for write in write_lm_eval, write_inspect, write_promptfoo, write_swebench:
        for n in 50 * size, 2_000 * size:
            with tempfile.TemporaryDirectory() as scratch:
                yield from _races_on(Path(scratch), write, n)


def _races_on(folder, write, n):
    choices = write(folder, n)
    name = f"{write.__name__.removeprefix('write_')} logs, {n:,} items"
    yield Race(
        f"read {name}", lambda: read_scores(folder, **choices), floor={"json.loads": lambda: parse(folder)}
    )
    if write is write_lm_eval:
        table = folder.with_suffix(".csv")
        scores = read_scores(folder, **choices)
        np.savetxt(
            table, scores.rows.mapped(np.asarray), "%d", ",", header=",".join(scores.names), comments=""
        )
        floor = {"the same scores as a CSV file": command("compare", table)}
        yield Race(f"rademacher compare, {name}", command("compare", folder, "--metric", "acc"), floor=floor)
        table.unlink()


if __name__ == "__main__":
    print_races(races())
