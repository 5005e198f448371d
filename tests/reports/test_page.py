import html
import json
import os
import re
import shutil
import subprocess

import pytest
from report_samples import HOSTILE_NAMES, sample_report

from rademacher.reports.html import to_fragment, to_page

CHROMIUM = shutil.which("chromium") or shutil.which("chromium-browser")
QUIET = "--disable-gpu --disable-quic --no-first-run --disable-background-networking --disable-sync"
QUIET += " --disable-component-update"
# Runs in a page that holds each report in a frame.
MEASURE = """
const measure = (frame) => {
  const page = frame.contentDocument, all = (selector) => [...page.querySelectorAll(selector)];
  const style = (element) => frame.contentWindow.getComputedStyle(element);
  const box = (element) => element.getBoundingClientRect();
  const first = page.querySelector("figure"), canvas = box(first.querySelector(".rad-canvas"));
  const middle = (element) => box(element).left + box(element).width / 2;
  return {
    title: page.title,
    overflow: page.documentElement.scrollWidth - page.documentElement.clientWidth,
    height: page.documentElement.scrollHeight,
    foreign: all("script, img, iframe, link, a").length,
    smallestText: Math.min(...all("figure span").map((span) => parseFloat(style(span).fontSize))),
    canvasWidth: canvas.width,
    ticks: [...first.querySelectorAll(".rad-ticks span")].map((tick) => [+tick.textContent, middle(tick)]),
    dots: [...first.querySelectorAll(".rad-canvas circle")].map(middle),
    cells: all("tbody td:first-child").slice(2, 5).map((cell) => cell.textContent),
    paper: style(page.documentElement).backgroundColor,
  };
};
onload = () => { document.body.textContent = JSON.stringify([...document.querySelectorAll("iframe")].map(measure)); };
"""


def measured(folder, frames, *flags):
    pages = (
        f'<iframe width="{width}" srcdoc="{html.escape(to_page(report))}"></iframe>'
        for report, width in frames
    )
    path = folder / "frames.html"
    path.write_text(f'<meta charset="utf-8"><script>{MEASURE}</script><body>{"".join(pages)}', "utf-8")
    as_root = ["--no-sandbox"] if hasattr(os, "geteuid") and os.geteuid() == 0 else []
    options = ["--headless", *QUIET.split(), *as_root, f"--user-data-dir={folder / 'profile'}", *flags]
    done = subprocess.run(
        [CHROMIUM, *options, "--dump-dom", path.as_uri()], capture_output=True, check=True, timeout=180
    )
    return json.loads(html.unescape(re.search(r"<body>(.*)</body>", done.stdout.decode(), re.DOTALL)[1]))


@pytest.mark.skipif(not CHROMIUM, reason="no chromium on PATH")
def test_pages_in_a_browser(tmp_path):
    reports = [sample_report(2), sample_report(10_000), sample_report(12, HOSTILE_NAMES)]
    frames = [(report, width) for report in reports for width in (340, 1200)]
    for (report, width), page in zip(frames, measured(tmp_path, frames), strict=True):
        assert (page["title"], page["foreign"], page["overflow"]) == (report.title, 0, 0)
        assert page["paper"] == "rgb(255, 255, 255)"
        assert page["height"] < 5000
        assert page["smallestText"] >= 11
        assert page["canvasWidth"] > min(0.7 * width, 400)
        assert page["cells"] == report.charts[0].labels[:3]
        (low, left), *_, (high, right) = page["ticks"]
        read_off = [low + (dot - left) / (right - left) * (high - low) for dot in page["dots"]]
        assert read_off == pytest.approx(report.charts[0].values[:15], abs=1e-3)


@pytest.mark.skipif(not CHROMIUM, reason="no chromium on PATH")
def test_the_page_turns_dark(tmp_path):
    [page] = measured(tmp_path, [(sample_report(2), 800)], "--blink-settings=preferredColorScheme=0")
    assert page["paper"] == "rgb(20, 23, 28)"


@pytest.mark.parametrize("render", [to_page, to_fragment])
def test_hostile_names_stay_text_and_nothing_is_fetched(render):
    text = render(sample_report(12, HOSTILE_NAMES))
    assert not re.search(r"<script|<img|<h1>out|[\x00\x1b\u202e\ud800]|https?:|url\(|@import", text)
    assert html.escape(HOSTILE_NAMES[0]) in text
    assert "W_seed=17" in text


def test_size_is_bounded_and_the_cut_is_stated():
    report = sample_report(100_000)
    page, fragment = to_page(report), to_fragment(report)
    assert len(page) < 2_000_000
    assert len(fragment) < 100_000
    assert "first 10,000 of 100,000 rows" in page
    assert "first 50 of 100,000 rows" in fragment


def test_a_fragment_styles_only_itself():
    style = re.search(r"<style>(.*)</style>", to_fragment(sample_report(2)), re.DOTALL)[1]
    rules = re.findall(r"([^{}]+)\{", re.sub(r"/\*.*?\*/", "", style))
    assert len(rules) > 30
    assert all(part.strip().startswith((".rad", "@container")) for rule in rules for part in rule.split(","))
