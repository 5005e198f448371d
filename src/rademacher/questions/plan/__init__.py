"""`plan`: the widest margin of each proved bound, and paired tests sized from a pilot."""

from rademacher.questions.plan.call import plan

__all__ = ["plan"]
