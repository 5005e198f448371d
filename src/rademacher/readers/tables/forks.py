"""polars hangs in a forked child once its parent has used it, so the readers go another way there."""

import os
import sys

_inherited_polars = False


def polars_is_safe() -> bool:
    return not _inherited_polars


def _note_fork() -> None:
    global _inherited_polars
    _inherited_polars = "polars" in sys.modules


if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_note_fork)
