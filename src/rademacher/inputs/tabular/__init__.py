"""From named columns to a table of scores. Only NumPy is needed: a frame's library is never imported here."""
