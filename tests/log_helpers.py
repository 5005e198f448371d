"""Shared by the tests of the log readers."""

import json
from pathlib import Path

import polars as pl

FIXTURES = Path(__file__).parent / "logs" / "fixtures"


def means(scores):
    """Each candidate's mean over items, of each item's mean over repeats."""
    items = scores.frame.group_by("candidate", "id").agg(pl.col("score").mean())
    return dict(items.group_by("candidate").agg(pl.col("score").mean()).rows())


def n_items(scores):
    return scores.frame["id"].n_unique()


def load(path):
    return json.loads(path.read_text())


def save(path, document):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(json.dumps(document))
    return path


def edit_lines(path, edit):
    samples = edit([json.loads(line) for line in path.read_text().splitlines()])
    path.write_text("".join(json.dumps(sample) + "\n" for sample in samples))
