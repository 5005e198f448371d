"""The parts of `plan`: the widest margin of each proved bound, and paired tests sized from a pilot."""
