"""Classes of functions. On a sample, each finds its best correlation with every sign vector of a batch."""

from rademacher.classes.all_functions import AllFunctions
from rademacher.classes.balls import L1Ball, L2Ball
from rademacher.classes.custom import Custom
from rademacher.classes.cuts import Intervals, Stumps, Thresholds
from rademacher.classes.finite import Finite, FiniteClassifiers
from rademacher.classes.half_spaces import HalfSpaces
from rademacher.classes.kernel_ball import KernelBall
from rademacher.classes.rectangles import Rectangles
from rademacher.classes.slices.family import Slices
from rademacher.classes.trees import Trees
from rademacher.classes.union import Union

__all__ = [
    "AllFunctions",
    "Custom",
    "Finite",
    "FiniteClassifiers",
    "HalfSpaces",
    "Intervals",
    "KernelBall",
    "L1Ball",
    "L2Ball",
    "Rectangles",
    "Slices",
    "Stumps",
    "Thresholds",
    "Trees",
    "Union",
]
