"""Users' text, made fit to stand in a page or a plot."""

from rademacher.wording import inert


def shortened(text: str, most: int) -> str:
    """Inert, and without its middle if long, since names often differ at the end."""
    if len(text) > most:
        text = f"{text[: most // 2]}…{text[len(text) - (most - 1) // 2 :]}"
    return inert(text)
