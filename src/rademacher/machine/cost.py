"""Refusal, before it starts, of work that would take hours."""

from rademacher.errors import InputError

MAX_SECONDS = 3600.0


def refuse_if_too_long(seconds: float, work: str, remedy: str) -> None:
    """Raise `InputError` if `work` is estimated to pass the limit; `remedy` is a full sentence."""
    if seconds > MAX_SECONDS:
        raise InputError(
            f"{work} would take about {seconds / 3600:,.1f} hours, and the limit is one. {remedy}"
        )
