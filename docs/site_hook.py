"""A hook for MkDocs: the README, the changelog and the tutorial, which is run here, become pages."""

import re
from pathlib import Path

import nbformat
from latex2mathml.converter import convert
from mkdocs.structure.files import File
from nbclient import execute
from nbconvert import MarkdownExporter

ROOT = Path(__file__).parents[1]
TUTORIAL = "examples/tutorial.ipynb"
ADDED = {
    "README.md": "index.md",
    "CHANGELOG.md": "changelog.md",
    "examples/race_inspect.py": "race_inspect.py",
    TUTORIAL: "tutorial.ipynb",
}
MOVED = {
    "docs/proofs)": "proofs/tables.md)",
    "docs/": "",
    "../docs/": "",
    "../examples/race_inspect.py": "race_inspect.py",
    **ADDED,
    TUTORIAL: "tutorial.md",
    f"../{TUTORIAL}": "tutorial.md",
}
FORMULA = re.compile(r"(\$\$?)(.+?)\1", re.DOTALL)


def as_mathml(formula):
    """Browsers draw MathML themselves, so the site needs no script from elsewhere."""
    mathml = convert(formula[2], display="block" if formula[1] == "$$" else "inline")
    return f"<span>{mathml}</span>"  # a bare <math> that starts a line would end its paragraph


def tutorial_files():
    """The page with the output of each cell, and its pictures, by their names on the site."""
    notebook = execute(
        nbformat.read(ROOT / TUTORIAL, as_version=4), cwd=ROOT / "examples", coalesce_streams=True
    )
    for cell in notebook.cells:
        if cell.cell_type == "markdown":
            cell.source = FORMULA.sub(as_mathml, cell.source)
    page, resources = MarkdownExporter().from_notebook_node(notebook, {"output_files_dir": "tutorial"})
    download = "To run this lesson yourself, [download the notebook](tutorial.ipynb)."
    return {"tutorial.md": f"{page}\n{download}\n", **resources["outputs"]}


def on_files(files, config):
    for source, name in ADDED.items():
        files.append(File.generated(config, name, abs_src_path=str(ROOT / source)))
    for name, content in tutorial_files().items():
        files.append(File.generated(config, name, content=content))


def on_page_markdown(markdown, **_):
    for old, new in MOVED.items():
        markdown = markdown.replace(f"]({old}", f"]({new}")
    return markdown
