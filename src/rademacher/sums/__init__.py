"""A table of scores as a family: each column is one function, evaluated on the rows."""

from rademacher.sums.scan import load

__all__ = ["load"]
