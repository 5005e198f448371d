"""What the columns of a table of scores are for. This gives a layout or a question, and nothing else."""
