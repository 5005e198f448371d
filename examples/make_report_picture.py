"""Remake docs/report.png, the top of the page for digits_sweep.csv. Needs chromium on PATH, and Pillow."""

import os
import subprocess
import sys
import tempfile
from pathlib import Path

from PIL import Image

HERE = Path(__file__).resolve().parent
OFF = ["gpu", "quic", "background-networking", "component-update", "sync"]
OPTIONS = ["--headless", "--hide-scrollbars", "--window-size=960,1160", "--no-first-run"]
OPTIONS += [f"--disable-{feature}" for feature in OFF]
if hasattr(os, "geteuid") and os.geteuid() == 0:
    OPTIONS.append("--no-sandbox")

with tempfile.TemporaryDirectory() as scratch:
    page, picture = Path(scratch, "report.html"), Path(scratch, "report.png")
    compare = [sys.executable, "-m", "rademacher", "compare", HERE / "digits_sweep.csv", "--html", page]
    browse = ["chromium", *OPTIONS, f"--user-data-dir={scratch}", f"--screenshot={picture}", page.as_uri()]
    for command in compare, browse:
        subprocess.run(command, check=True, capture_output=True)
    with Image.open(picture) as image:
        image.convert("RGB").quantize(256, Image.Quantize.MAXCOVERAGE).save(
            HERE.parent / "docs/report.png", optimize=True
        )
