"""Ids, attributes and the names of metrics, as the reports show them."""

import hashlib
import re
from collections.abc import Mapping, Sequence
from typing import Any

from rademacher.data.names import words
from rademacher.layout.naming import names_a_loss
from rademacher.wording import inert

_LONGEST_ATTRIBUTE = 200
_MOST_ATTRIBUTES = 50
_LONGEST_ID = 80
_FAULTS = re.compile(
    r"\b(noise sensitivity|harmful(ness)?|malicious(ness)?|bias(ed)?|nsfw|nudity|watermark|blacked out|leakage|lpips"
    r"|grade level|copyright|bits per byte|distance|value difference|common prefix length|mer)\b"
)


def text_of(value: Any) -> str:
    text = str(value)
    return text if text.isprintable() else inert(text)


def id_text(value: Any) -> str:
    return str(int(value)) if isinstance(value, float) and value.is_integer() else text_of(value)


def short_id(text: str) -> str:
    if len(text) <= _LONGEST_ID:
        return text
    return f"{text[: _LONGEST_ID // 2]}... {hashlib.sha256(text.encode()).hexdigest()[:16]}"


def is_loss(metric: str) -> bool:
    """By its name, for tools that do not say. The accuracy of finding errors is no loss."""
    name = _FAULTS.sub("loss", " ".join(words(metric)))
    return names_a_loss(name) and not name.endswith("similarity")


def judged(measure: str, is_judged: bool, *, is_partly: bool = False) -> str:
    """A bound on a judge's score says nothing of what people would give."""
    return f"{measure}, {'partly ' * is_partly}as a model judged it" if is_judged else measure


def attributes_of(records: Sequence[Mapping[str, Any]]) -> dict[str, list[str | None]]:
    """The short scalar fields of each row's metadata, as columns that --group can name."""
    names = [
        name for name in dict.fromkeys(name for record in records for name in record) if name.isprintable()
    ]
    columns = {
        name: [_attribute(record.get(name)) for record in records] for name in names[:_MOST_ATTRIBUTES]
    }
    return {name: values for name, values in columns.items() if any(values) and name != "task"}


def _attribute(value: Any) -> str | None:
    is_short = len(value) <= _LONGEST_ATTRIBUTE if isinstance(value, str) else isinstance(value, int | float)
    return text_of(value) if is_short else None
