"""A table of scores as a family: each column is one function, evaluated on the rows."""

from rademacher.classes.tables.scan import load

__all__ = ["load"]
