"""What the rows show about each candidate: one kind of observation a file."""
