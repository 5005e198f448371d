"""A report as GitHub's Markdown, for a pull-request comment or a job summary."""

import re
from collections.abc import Sequence

from rademacher.reports.document import Report, Table
from rademacher.wording import inert

_MOST_ROWS = 25
_MARKUP = re.compile(r"[\\`*_\[\]<>|~&$!#]")
_LINKED = re.compile(
    r"@|:(?=//|\w)|(?<=\bwww)\.|#(?=\d)"
)  # GitHub makes these mentions, links and emoji, escaped or not


def to_markdown(report: Report, headlines: Sequence[str] = ()) -> str:
    parts = [
        f"### {_text(report.title)}",
        *(f"**{_text(line)}**" for line in headlines),
        *map(_text, report.verdict),
    ]
    tables = [table for table in report.tables if table.rows and table.screen_rows != 0]
    parts += [_table(table) for table in tables if not table.is_folded]
    folded = [_table(table) for table in tables if table.is_folded]
    summary = "Details" if folded else "Assumed"
    if report.assumptions:
        folded.append("\n".join(f"- {_text(item)}" for item in report.assumptions))
    if folded:
        parts += [f"<details><summary>{summary}</summary>", *folded, "</details>"]
    return "\n\n".join(parts) + "\n"


def _text(plain: str) -> str:
    escaped = _MARKUP.sub(r"\\\g<0>", _LINKED.sub("\\g<0>\N{WORD JOINER}", inert(plain)))
    return re.sub(r"^(\d*)([-+.)]) ", r"\1\\\2 ", escaped)  # else it would start a list


def _table(table: Table) -> str:
    rule = ["---:" if side == "r" else "---" for side in table.align]
    shown = table.rows[:_MOST_ROWS]
    header, *rows = (f"| {' | '.join(map(_text, row))} |" for row in (table.header, *shown))
    lines = [f"{_text(table.title)}\n"] if table.title else []
    lines += [header, f"|{'|'.join(rule)}|", *rows]
    if len(table.rows) > len(shown):
        lines.append(f"\n... and {len(table.rows) - len(shown):,} more")
    return "\n".join(lines)
