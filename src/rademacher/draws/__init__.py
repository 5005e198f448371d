"""Seeded sign vectors, and running a function over batches of them."""
