"""The one model of the data that users bring: frames, columns, labels, names, dates and related rows."""
