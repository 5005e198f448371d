"""The parts of `certify`: what can be proved for a class, a fitted tree, and a linear or kernel model."""
