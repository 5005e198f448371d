"""`audit`: where a model is proved to be worse."""

from rademacher.questions.audit.call import audit

__all__ = ["audit"]
