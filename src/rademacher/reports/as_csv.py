"""A result's main table as CSV that is safe to open in a spreadsheet."""

import csv
import io
import json
import re
from collections.abc import Mapping, Sequence
from typing import Any

from rademacher.reports.as_json import to_plain
from rademacher.wording import inert

# Where a formula could start. In many locales a spreadsheet splits cells at semicolons.
_FORMULA = re.compile(r'(?:^|(?<=;))(?=[\s"]*[-=+@－＝＋＠])(?!-[0-9.]+(?:e-?[0-9]+)?$)')


def to_csv(columns: Mapping[str, Sequence[Any]]) -> str:
    """An apostrophe goes before text that would run as a formula. A number that is not finite is left out."""
    text = io.StringIO()
    writer = csv.writer(text, lineterminator="\n")
    writer.writerow(map(_cell, columns))
    writer.writerows(zip(*(map(_cell, column) for column in columns.values()), strict=True))
    return text.getvalue()


def _cell(value: Any) -> Any:
    value = to_plain(value)
    if isinstance(value, list | dict):
        value = json.dumps(value, ensure_ascii=False)
    return _FORMULA.sub("'", inert(value)) if isinstance(value, str) else value
