"""Checks that turn what users pass into arrays. They finish before any numerics start."""
