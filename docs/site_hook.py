"""A hook for MkDocs: the README and the changelog become pages, and linked examples downloads."""

from pathlib import Path

from mkdocs.structure.files import File

ROOT = Path(__file__).parents[1]
ADDED = {
    "README.md": "index.md",
    "CHANGELOG.md": "changelog.md",
    "examples/race_inspect.py": "race_inspect.py",
    "examples/tutorial.ipynb": "tutorial.ipynb",
}
MOVED = {"docs/proofs)": "proofs/tables.md)", "docs/": "", "../examples/": "", **ADDED}


def on_files(files, config):
    for source, name in ADDED.items():
        files.append(File.generated(config, name, abs_src_path=str(ROOT / source)))


def on_page_markdown(markdown, **_):
    for old, new in MOVED.items():
        markdown = markdown.replace(f"]({old}", f"]({new}")
    return markdown
