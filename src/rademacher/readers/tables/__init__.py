"""Tabular files as a `Frame`, one format a module. Small text files are read without importing polars."""
