"""A ball in the Hilbert space of a kernel. The Gram matrix is made a tile at a time and never held."""

from collections.abc import Callable
from dataclasses import KW_ONLY, dataclass
from typing import Any

import numpy as np

from rademacher.arrays import Array, Floats
from rademacher.classes.balls import Euclidean, L2Ball, positive_number
from rademacher.classes.base import FunctionClass
from rademacher.data.features import Features
from rademacher.data.options import Range, whole_number
from rademacher.errors import InputError
from rademacher.machine.progress import Progress
from rademacher.signs import Family, Signs
from rademacher.sums.products import working_type

Kernel = Callable[[Floats, Floats], Any]

_SECONDS_PER_PRODUCT = 2e-11  # one multiplication and addition inside BLAS
_TILE = 1024
_CHECKED_ROWS = 128
_SIGNS_HELD = 2**27  # rows times draws: half a gigabyte
_NEGLIGIBLE_EXPONENT = -60.0  # smaller numbers would leave the range in which arithmetic is fast
_LARGEST_SAFE_SQUARE = 1e6  # beyond this, ‖x‖² + ‖y‖² − 2x·y loses the small distances


@dataclass(frozen=True)
class KernelBall(FunctionClass):
    """The functions of norm at most `radius` in a kernel's space.

    `kernel` is "rbf", exp(−γ‖x − y‖²); "poly", (γ x·y + coef0)^degree; "linear"; or a positive semi-definite
    function from arrays of shapes (a, d) and (b, d) to one of shape (a, b). `gamma` is 1/d unless given.
    """

    radius: float = 1.0
    _: KW_ONLY
    kernel: str | Kernel = "rbf"
    gamma: float | None = None
    degree: int = 3
    coef0: float = 1.0

    symmetric = True

    def __post_init__(self) -> None:
        positive_number(self.radius, "radius")
        if not callable(self.kernel) and self.kernel not in ("rbf", "poly", "linear"):
            raise InputError(f'kernel must be "rbf", "poly", "linear" or a function; got {self.kernel!r}.')
        if self.gamma is not None:
            positive_number(self.gamma, "gamma, which is fixed before the rows are seen,")
        whole_number(self.degree, "degree")
        if self.coef0 != 0:
            positive_number(self.coef0, "coef0, unless it is 0,")

    @property
    def name(self) -> str:
        kernel = self.kernel if isinstance(self.kernel, str) else "given"
        return f"functions of norm at most {float(self.radius):g} under the {kernel} kernel"

    @property
    def value_range(self) -> Range | None:  # type: ignore[override]
        return (-float(self.radius), float(self.radius)) if self.kernel == "rbf" else None

    def on(self, features: Features) -> Family:
        if self.kernel == "linear":
            return L2Ball(self.radius).on(features)
        values, gamma = features.values, float(self.gamma or 1 / features.d)
        if callable(self.kernel):
            _check_kernel(self.kernel, values[:: -(-len(values) // _CHECKED_ROWS)])
            return _Tiled(values, self.kernel, self.radius)
        if self.kernel == "poly":
            return _Tiled(values, lambda a, b: (gamma * a @ b.T + self.coef0) ** self.degree, self.radius)
        return _Tiled((values - values.mean(axis=0)) * np.sqrt(gamma), _gaussian, self.radius)


class _Tiled(Euclidean):
    def __init__(self, values: Floats, kernel: Kernel, radius: float) -> None:
        self._values, self._kernel = values, kernel
        self.n, d = values.shape
        self.scale = float(radius)
        self.batch_draws = int(np.clip(_SIGNS_HELD // self.n, 64, 2048))
        tile_share = (200 + 2 * d) / min(self.batch_draws, 512)
        self.seconds_per_draw = self.n * (self.n / 2 * (1 + tile_share) + 100) * _SECONDS_PER_PRODUCT

    def forms(self, signs: Signs) -> tuple[Floats, float]:
        flips = signs.dense(working_type(self.n))
        forms, trace = np.zeros(signs.count), 0.0
        tiles = [slice(start, start + _TILE) for start in range(0, self.n, _TILE)]
        with Progress("Kernel matrix", len(tiles) * (len(tiles) + 1) / 2) as progress:
            for index, rows in enumerate(tiles):
                diagonal = self._tile(rows, rows)
                trace += float(diagonal.trace(dtype=np.float64))
                products = diagonal @ flips[rows] / 2  # each tile off the diagonal stands for two
                for columns in tiles[:index]:
                    products += self._tile(rows, columns) @ flips[columns]
                forms += 2 * np.einsum("ij,ij->j", flips[rows], products, dtype=np.float64)
                progress.advance(index + 1)
        if forms.min() < -1e-3 * trace:
            raise InputError("The kernel is not positive semi-definite on these rows, so it has no ball.")
        return np.maximum(forms, 0), trace

    def _tile(self, rows: slice, columns: slice) -> Array:
        with np.errstate(over="ignore"):
            tile = np.asarray(self._kernel(self._values[rows], self._values[columns]), working_type(self.n))
        if rows == columns and not np.abs(tile).max() < 1e30:  # a kernel is largest on its diagonal
            raise InputError(
                "The kernel's values are missing or pass 1e30. Scale the features, or lower gamma."
            )
        return tile


def _gaussian(left: Floats, right: Floats) -> Array:
    squares = [np.einsum("ij,ij->i", side, side) for side in (left, right)]
    if min(map(np.max, squares)) > _LARGEST_SAFE_SQUARE:
        from scipy.spatial.distance import cdist

        exponents = -cdist(left, right, "sqeuclidean")
    else:
        first = np.column_stack([2 * left, -squares[0], np.ones(len(left))])
        exponents = first @ np.column_stack([right, np.ones(len(right)), -squares[1]]).T
    exponents = exponents.astype(working_type(max(exponents.shape)), copy=False)
    return np.exp(np.clip(exponents, _NEGLIGIBLE_EXPONENT, 0, out=exponents), out=exponents)


def _check_kernel(kernel: Kernel, values: Floats) -> None:
    gram = np.asarray(kernel(values, values), np.float64)
    if gram.shape != (len(values),) * 2 or not np.isfinite(gram).all():
        raise InputError("The kernel must take arrays of a and b rows, and return a by b finite numbers.")
    tolerance = 1e-5 * np.abs(gram).max()
    if np.abs(gram - gram.T).max() > tolerance or np.linalg.eigvalsh(gram)[0] < -tolerance * len(gram):
        raise InputError("The kernel is not symmetric and positive semi-definite, so it has no ball.")
