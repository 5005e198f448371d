"""Dates, however they are spelled."""

import re
from collections.abc import Callable
from datetime import UTC, date, datetime, timedelta
from functools import partial
from typing import Any

import numpy as np

from rademacher.arrays import Array
from rademacher.data import cells
from rademacher.data.codes import factorize
from rademacher.data.frame import Frame
from rademacher.errors import InputError

_MONTH_NAMES = (
    "january januar janvier enero janv ene",
    "february februar février febrero févr",
    "march märz mars marzo mrz",
    "april avril abril",
    "may mai mayo",
    "june juni juin junio",
    "july juli juillet julio juil",
    "august août agosto",
    "september septembre septiembre sept",
    "october oktober octobre octubre",
    "november novembre noviembre",
    "december dezember décembre diciembre",
)
_MONTHS = {
    spelling: month
    for month, names in enumerate(_MONTH_NAMES, 1)
    for name in names.split()
    for spelling in (name, name[:3])
}
_YEAR, _NAME = r"(?P<y>[12]\d{3})", r"(?P<m>[^\W\d_]{3,10})\.?"
_ANY_YEAR, _DAY = r"(?P<y>[12]\d{3}|\d\d)", r"(?P<d>\d\d?)(?:st|nd|rd|th)?"
_CLOCK = (
    r"(?:[ t,]+(?P<hour>\d\d?):(?P<minute>\d\d)(?::(?P<second>\d\d(?:\.\d+)?))?"
    r" ?(?P<half>[ap]m)?(?: ?[a-z]{1,4})?(?: ?[-+]\d\d:?\d\d)?)?"
)
_WEEKDAY = r"(?:(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*,? )?"
_SPELLINGS = [
    re.compile(_WEEKDAY + pattern + _CLOCK)
    for pattern in (
        _YEAR + r"[-/.年](?P<m>\d\d?)[-/.月](?P<d>\d\d?)日?",
        r"(?P<first>\d\d?)/(?P<other>\d\d?)/" + _ANY_YEAR,
        r"(?P<first>\d\d?)-(?P<other>\d\d?)-" + _YEAR,
        r"(?P<first>\d\d)-(?P<other>\d\d)-(?P<y>\d\d)",
        r"(?P<d>\d\d?)\. ?(?P<m>\d\d?)\. ?" + _YEAR,
        r"(?P<d>\d\d)\.(?P<m>\d\d)\.(?P<y>\d\d)",
        _DAY + r"\.?[-/ ]?" + _NAME + r",?[-/ ]?" + _ANY_YEAR,
        _NAME + r"[- ]" + _DAY + r",?[- ]" + _ANY_YEAR,
        _YEAR + r"[- ]" + _NAME + r"(?:[- ]" + _DAY + ")?",
        _NAME + r"[- ]" + _ANY_YEAR,
        _YEAR + r"[-/m](?P<m>\d\d)",
        r"(?P<m>\d\d?)/" + _YEAR,
        _YEAR + r"[- ]?q(?P<quarter>[1-4])",
        r"q(?P<quarter>[1-4])[-/ ]" + _YEAR,
    )
]
_ISO = re.compile(r"[12]\d{3}(-\d\d-\d\d|-?W\d\d|\d{4}$|\d{4}T)")
_SERIAL_ZERO = np.datetime64("1899-12-30", "us")
_EPOCH, _MICROSECOND = datetime(1970, 1, 1), timedelta(microseconds=1)
_NOT_A_TIME = np.iinfo(np.int64).min


def dates_in(frame: Frame, position: int, order: str | None, *, is_named: bool = False) -> Array | None:
    """The levels of a column as datetime64, if they are dates and there are several.

    `is_named` says that the column's name promises dates.
    """
    first = frame.first_cells(position)
    if not len(first):
        return None
    if first.dtype == object:
        if not any(re.search(r"\d.*\d", str(cell)[:40]) for cell in set(map(str, first))):
            return None
        first = factorize(first).levels
    if first.dtype.kind == "m" or not _could_be_dates(first) or frame.codes(position).count < 2:
        return None
    return _as_dates(frame.codes(position).levels, is_named, order, partial(frame.place_of, position))


def _could_be_dates(first: Array) -> bool:
    if first.dtype.kind in "Miuf":
        return first.dtype.kind == "M" or _from_numbers(first, True) is not None
    return any(_moment(c, True) or _moment(c, False) for c in first) or _from_digits(first, True) is not None


def _as_dates(levels: Array, is_named: bool, order: str | None, place: Callable[[int], str]) -> Array | None:
    """`place(k)` locates level k for a message."""
    if levels.dtype.kind == "M":
        dates: Array | None = levels
    elif levels.dtype.kind in "iuf":
        return _from_numbers(levels, is_named)
    else:
        dates = _from_text(levels, 0.5 if is_named else 0.9, order, place)
    if dates is None:
        return _from_digits(levels, is_named)
    for level in np.flatnonzero(np.isnat(dates)).tolist():
        if str(levels[level]).lower() not in cells.BLANKS:
            raise InputError(
                f"The cell in {place(level)} holds {str(levels[level])!r} among dates. Correct it."
            )
    return dates


def _from_text(levels: Array, share: float, order: str | None, place: Callable[[int], str]) -> Array | None:
    """Dates, if at least `share` of the cells are; the others are NaT."""
    if max(_share(_read(levels[:50], day_first)) for day_first in (True, False)) < share:
        return None
    if order is not None or not any(map(_needs_order, levels[:50])):
        dates = _read(levels, order == "dmy")
        return dates if order is not None or _share(dates) >= share else None
    day_first, month_first = _read(levels, True), _read(levels, False)
    if _share(day_first) != _share(month_first) or np.array_equal(day_first, month_first, equal_nan=True):
        dates = max(day_first, month_first, key=_share)
        return dates if _share(dates) >= share else None
    for dates, other in ((day_first, month_first), (month_first, day_first)):
        if _is_sorted(dates) and (not _is_sorted(other) or 10 * _unevenness(dates) < _unevenness(other)):
            return dates
    level = int((day_first != month_first).argmax())
    raise InputError(
        f"The date {levels[level]} in {place(level)} could have the day or the month first, and no other row "
        'settles it. Pass --date-order dmy or --date-order mdy (date_order="dmy" or "mdy").'
    )


def _needs_order(cell: Any) -> bool:
    return isinstance(cell, str) and "first" in _fields(cell)


def _share(dates: Array) -> float:
    return float(np.mean(~np.isnat(dates)))


def _is_sorted(dates: Array) -> bool:
    return bool((dates[1:] >= dates[:-1]).all() or (dates[1:] <= dates[:-1]).all())


def _unevenness(dates: Array) -> float:
    gaps = np.abs(np.diff(dates).astype(float))
    return float(gaps.max() / max(np.median(gaps), 1))


def _read(levels: Array, day_first: bool) -> Array:
    moments = (_moment(cell, day_first) for cell in levels.tolist())
    ticks = (_NOT_A_TIME if moment is None else (moment - _EPOCH) // _MICROSECOND for moment in moments)
    return np.fromiter(ticks, np.int64, len(levels)).view("datetime64[us]")


def _moment(cell: Any, day_first: bool) -> datetime | None:
    text = cell.isoformat() if isinstance(cell, date) else str(cell)
    try:
        if _ISO.match(text):
            moment = datetime.fromisoformat(text)
            return moment if moment.tzinfo is None else moment.astimezone(UTC).replace(tzinfo=None)
    except ValueError:
        pass
    try:
        return _assembled(_fields(text), day_first)
    except (KeyError, ValueError):
        return None


def _fields(text: str) -> dict[str, str]:
    lowered = text.lower()
    match = next(filter(None, (spelling.fullmatch(lowered) for spelling in _SPELLINGS)), None)
    return {name: value for name, value in match.groupdict().items() if value} if match else {}


def _assembled(fields: dict[str, str], day_first: bool) -> datetime:
    year = int(fields["y"])
    if len(fields["y"]) == 2:
        year += 2000 if year < 50 else 1900
    if "first" in fields:
        day, month = (fields["first"], fields["other"])[:: 1 if day_first else -1]
    else:
        day, month = fields.get("d", "1"), fields.get("m") or str(3 * int(fields["quarter"]) - 2)
    hour = int(fields.get("hour", 0))
    if "half" in fields:
        hour = hour % 12 + 12 * (fields["half"] == "pm")
    moment = datetime(year, _MONTHS.get(month) or int(month), int(day), hour, int(fields.get("minute", 0)))
    return moment + timedelta(seconds=float(fields.get("second", 0)))


def _from_digits(levels: Array, is_named: bool) -> Array | None:
    try:
        return _from_numbers(levels.astype(float), is_named) if np.isfinite(float(levels[0])) else None
    except (TypeError, ValueError):
        return None


def _from_numbers(numbers: Array, is_named: bool) -> Array | None:
    """20240131, 202401, a year, a spreadsheet's serial day or Unix time. Most need the name to say so."""
    low, high = float(numbers.min()), float(numbers.max())
    if low >= 1800_01_01 and high <= 2200_12_31:
        return _all_read([str(int(number)) for number in numbers])
    if low >= 10_000 and high <= 80_000:
        dates = _SERIAL_ZERO + np.round(numbers * 86_400.0).astype("timedelta64[s]")
        return dates if is_named or _are_trading_days(dates.astype("datetime64[D]")) else None
    if not is_named:
        return None
    if low >= 1800_01 and high <= 2200_12:
        return _all_read([f"{int(number)}01" for number in numbers])
    if low >= 1800 and high <= 2200:
        return _all_read([f"{int(number)}0101" for number in numbers])
    for ticks_a_second in (1, 1e3, 1e6, 1e9):
        if 1e8 * ticks_a_second <= low and high <= 5e9 * ticks_a_second:
            return (numbers * (1e6 / ticks_a_second)).astype("datetime64[us]")
    return None


def _all_read(texts: list[str]) -> Array | None:
    dates = _read(np.array(texts, dtype=object), True)
    return None if np.isnat(dates).any() else dates


def _are_trading_days(days: Array) -> bool:
    """Numbers that fill the weekdays and skip the weekends can hardly be anything but dates."""
    weekdays = np.busday_count(days.min(), days.max() + np.timedelta64(1, "D"))
    return len(days) >= 10 and bool(np.is_busday(days).all()) and len(days) >= 0.9 * weekdays
