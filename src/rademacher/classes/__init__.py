"""Families of functions. Each finds, for a batch of sign vectors, its best correlation with each."""
