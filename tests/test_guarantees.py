"""The page on what can be proved says what `compare` does."""

import runpy
from pathlib import Path

DOCS = Path(__file__).parents[1] / "docs"


def test_the_page_is_up_to_date():
    written = runpy.run_path(str(DOCS / "make_guarantees.py"))["written"]()
    assert (DOCS / "guarantees.md").read_text("utf-8") == written, "Run python docs/make_guarantees.py."
