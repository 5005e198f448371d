"""From a `Frame`, or from `Records`, to a `ScoreTable`."""
