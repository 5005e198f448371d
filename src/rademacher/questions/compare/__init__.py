"""`compare`: how much of the best score in a table is luck."""

from rademacher.questions.compare.call import compare

__all__ = ["compare"]
