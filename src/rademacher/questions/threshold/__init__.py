"""`threshold`: a decision threshold that is proved to meet a target."""

from rademacher.questions.threshold.call import threshold

__all__ = ["threshold"]
