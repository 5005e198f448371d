"""Conjunctions of conditions on columns of any type."""
