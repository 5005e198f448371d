"""Rows sealed away from an adaptive search, to be spent once."""

from rademacher.questions.holdout.call import Holdout

__all__ = ["Holdout"]
