"""Shared by the tests of the log readers."""

import json
from pathlib import Path

import polars as pl

from rademacher.readers.json_files import read_members

FIXTURES = Path(__file__).parent / "readers" / "logs" / "fixtures"


def frame(scores):
    """The records as a long table, with null for a missing score."""
    names = ["id", "candidate", "score", *scores.frame.names[3:]]
    return pl.DataFrame({name: scores.frame.values(k).tolist() for k, name in enumerate(names)}).fill_nan(
        None
    )


def members(path, *names):
    return dict(read_members(path, names.__contains__))


def means(scores):
    """Each candidate's mean over items, of each item's mean over repeats."""
    items = frame(scores).group_by("candidate", "id").agg(pl.col("score").mean())
    return dict(items.group_by("candidate").agg(pl.col("score").mean()).rows())


def n_items(scores):
    return frame(scores)["id"].n_unique()


def load(path):
    return json.loads(path.read_text())


def save(path, document):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(json.dumps(document))
    return path


def edit_lines(path, edit):
    samples = edit([json.loads(line) for line in path.read_text().splitlines()])
    path.write_text("".join(json.dumps(sample) + "\n" for sample in samples))
