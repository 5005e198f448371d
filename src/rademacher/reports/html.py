"""A report as HTML that needs no script, no other file and no network."""

from collections.abc import Sequence
from importlib.resources import files

from rademacher.reports.document import Report, Table
from rademacher.reports.drawing.panels import panels_of
from rademacher.reports.svg import figure, markup
from rademacher.wording import counted

PAGE_ROWS = 10_000  # of each table
FRAGMENT_ROWS = 50
_OPEN_ROWS = 15  # a table of over twice as many folds the rest away
_LONGEST_SENTENCE = 2_000
_LONGEST_CELL = 400
_LONGEST_UNBROKEN_CELL = 18
_STATUSES = ("proved", "calibrated", "approximate", "diagnostic")

_PAGE = """<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<title>{title}</title>
<style>
:root {{ color-scheme: light dark; --rad-paper: #fff; background: var(--rad-paper); color: #1b2028; }}
@media screen and (prefers-color-scheme: dark) {{ :root {{ --rad-paper: #14171c; color: #e4e7ec; }} }}
body {{ max-width: 58rem; margin: 0 auto; padding: clamp(16px, 4vw, 40px); }}
{style}</style>
</head>
<body>
<main class="rad">
{body}
<footer>Made with rademacher.</footer>
</main>
</body>
</html>
"""


def to_page(report: Report) -> str:
    """A whole page, light or dark as the reader prefers."""
    body = _body(report, PAGE_ROWS)
    return _PAGE.format(title=markup(report.title), style=_style(), body=body)


def to_fragment(report: Report) -> str:
    """For a notebook: its styles reach nothing outside it, and MathJax leaves its dollar signs alone."""
    body = _body(report, FRAGMENT_ROWS)
    return f'<div class="rad tex2jax_ignore mathjax_ignore"><style>{_style()}</style>\n{body}</div>'


def _style() -> str:
    return files("rademacher.reports").joinpath("report.css").read_text("utf-8")


def _body(report: Report, most_rows: int) -> str:
    before, rest = report.verdict[: report.answer_at], report.verdict[report.answer_at :]
    parts = [
        f"<h1>{markup(report.title)}</h1>",
        f'<div class="rad-verdict">{_sentences("small", before)}{_sentences("p", rest)}</div>',
        *map(figure, panels_of([*report.slow_charts, *report.charts])),
        *(_table_section(table, most_rows) for table in report.tables if table.rows),
    ]
    if report.assumptions:
        parts.append(f"<section><h2>Assumed</h2><ul>{_sentences('li', report.assumptions)}</ul></section>")
    return "\n".join(parts)


def _sentences(tag: str, sentences: Sequence[str]) -> str:
    return "".join(f"<{tag}>{markup(sentence, _LONGEST_SENTENCE)}</{tag}>" for sentence in sentences)


def _table_section(table: Table, most_rows: int) -> str:
    rows = table.rows[:most_rows]
    n_open = len(rows) if len(rows) <= 2 * _OPEN_ROWS else _OPEN_ROWS
    parts = [f"<h2>{markup(table.title)}</h2>" if table.title else "", _table(table, rows[:n_open])]
    if folded := rows[n_open:]:
        summary = f"<summary>{counted(len(folded), 'more row')}</summary>"
        parts.append(f"<details>{summary}{_table(table, folded)}</details>")
    if len(rows) < len(table.rows):
        parts.append(
            f'<p class="rad-note">These are the first {len(rows):,} of {len(table.rows):,} rows. '
            "<code>--csv</code> and <code>to_frame()</code> give the main table in full.</p>"
        )
    return f"<section>{''.join(parts)}</section>"


def _table(table: Table, rows: Sequence[Sequence[str]]) -> str:
    header = "".join(
        f'<th class="rad-{side}">{markup(name)}</th>'
        for name, side in zip(table.header, table.align, strict=True)
    )
    kinds = [
        "status" if name.lower() == "status" else side
        for name, side in zip(table.header, table.align, strict=True)
    ]
    body = "\n".join(f"<tr>{''.join(map(_cell, row, kinds))}</tr>" for row in rows)
    return (
        f'<div class="rad-scroll"><table><thead><tr>{header}</tr></thead><tbody>{body}</tbody></table></div>'
    )


def _cell(text: str, kind: str) -> str:
    shown = markup(text, _LONGEST_CELL)
    if kind == "r":
        return f'<td class="rad-r">{shown}</td>'
    if kind == "status" and text in _STATUSES:
        return f'<td><span class="rad-status rad-{text}">{text}</span></td>'
    return f'<td class="rad-long">{shown}</td>' if len(text) > _LONGEST_UNBROKEN_CELL else f"<td>{shown}</td>"
