"""Charts reduced to a bounded number of plain shapes, which the page and matplotlib both draw."""
