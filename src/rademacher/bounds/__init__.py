"""Pure functions from numbers to numbers, one family of inequalities a file."""
