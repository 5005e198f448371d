"""Tabular files as `Columns`, one format a module. Small text files are read without importing polars."""
