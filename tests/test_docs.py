"""Every example in the README and the manual runs and prints what is shown, and every link leads somewhere."""

import doctest
import inspect
import re
import shlex
import shutil
from importlib.util import find_spec
from pathlib import Path

import pytest

import rademacher

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md"))]
# An example, and the output shown right below it, if any.
BLOCK = re.compile(r"^```(python|console|sh)\n(.*?)^```\n(?:\n```text\n(.*?)^```)?", re.MULTILINE | re.DOTALL)
COMMAND = re.compile(r"(?:^\$ |\.venv/bin/)rademacher ((?:.*\\\n)*.*)", re.MULTILINE)
IMPORT = re.compile(r"^(?:import|from) (\w+)", re.MULTILINE)
OPTIONAL = {"torch"}  # too heavy for the test extra; no later block may depend on one that uses them


def can_run(code):
    return all(find_spec(package) for package in OPTIONAL.intersection(IMPORT.findall(code)))


def shows(shown, printed):
    """Lines may break anywhere, and "..." stands for what is left out."""
    return doctest.OutputChecker().check_output(
        shown, printed, doctest.ELLIPSIS | doctest.NORMALIZE_WHITESPACE
    )


def page_name(page):
    return str(page.relative_to(ROOT))


@pytest.mark.parametrize(
    "page", [page for page in PAGES if BLOCK.search(page.read_text("utf-8"))], ids=page_name
)
def test_examples_run_and_print_what_is_shown(page, run, tmp_path, monkeypatch, capsys):
    shutil.copytree(ROOT / "examples", tmp_path / "examples")
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("COLUMNS", "100")
    namespace = {"__name__": "example"}
    for language, text, shown in BLOCK.findall(page.read_text("utf-8")):
        if language == "python" and can_run(text):
            exec(compile(text, page_name(page), "exec"), namespace)
        printed = capsys.readouterr().out
        for line in COMMAND.findall(text):
            outcome = run(*shlex.split(line.replace("\\\n", " "), comments=True))
            stated = re.search(r"# exits (\d)", line)
            assert outcome.exit_code == (int(stated[1]) if stated else 0), f"{line}\n{outcome.stderr}"
            printed += outcome.output
        assert not shown or shows(shown, printed), f"{text}\nprints\n\n{printed}"


@pytest.mark.parametrize("page", PAGES, ids=page_name)
def test_all_shown_output_follows_an_example(page):
    text = page.read_text("utf-8")
    assert text.count("```text\n") == sum(bool(shown) for *_, shown in BLOCK.findall(text))


@pytest.mark.parametrize("page", PAGES, ids=page_name)
def test_links_lead_somewhere(page):
    targets = re.findall(r"\]\((?!https?:|#)([^)#\s]+)", page.read_text("utf-8"))
    assert [target for target in targets if not (page.parent / target).exists()] == []


@pytest.mark.parametrize("page", PAGES, ids=page_name)
def test_no_python_example_escapes_the_run(page):
    assert not re.search(r"^```(py|python3|pycon)$", page.read_text("utf-8"), re.MULTILINE)


@pytest.mark.parametrize(
    "name",
    [name for name in rademacher.__all__ if inspect.isfunction(getattr(rademacher, name))] + ["Holdout"],
)
def test_each_public_call_has_an_example_that_shows_its_real_output(name):
    example = doctest.DocTestParser().get_doctest(
        inspect.getdoc(getattr(rademacher, name)), {name: getattr(rademacher, name)}, name, None, 0
    )
    outcome = doctest.DocTestRunner().run(example)
    assert (outcome.failed, outcome.attempted > 0) == (0, True)


def test_the_site_lists_every_page():
    listed = set(re.findall(r"[\w/]+\.md", (ROOT / "mkdocs.yml").read_text("utf-8")))
    assert {page.relative_to(ROOT / "docs").as_posix() for page in PAGES[1:]} == listed - {
        "index.md",
        "changelog.md",
        "tutorial.md",
    }
