"""The scaled training rows of a kernel model, and the kernels between rows."""

from typing import Any, NamedTuple, Self

import numpy as np
from sklearn.utils import gen_batches

from ..._data.sample import Sample
from ..._messages import check_number
from ..._seeds import as_seed
from .._weights import merge_copies, row_sizes

CELLS_PER_BATCH = 2**18
PAIRS_FOR_SIGMA = 2_000


class Kernel(NamedTuple):
    """A kernel, under scikit-learn's names."""

    kernel: str
    gamma: float = 1.0
    degree: int = 1
    coef0: float = 0.0

    def between(self, rows: np.ndarray, others: np.ndarray) -> np.ndarray:
        """Return the kernel matrix. It is built in place, as it can be large."""
        if self.kernel == "rbf":
            # With these two more columns, one product gives -gamma times the squared distances.
            left = np.column_stack([2 * rows, -(rows**2).sum(axis=1), -np.ones(len(rows))])
            right = np.column_stack([others, np.ones(len(others)), (others**2).sum(axis=1)])
            matrix = (self.gamma * left) @ right.T
            return np.exp(matrix, out=matrix)
        matrix = (self.gamma * rows) @ others.T
        matrix += self.coef0
        matrix **= self.degree
        return matrix

    def times(self, rows: np.ndarray, others: np.ndarray, coef: np.ndarray) -> np.ndarray:
        """Multiply the kernel matrix by coefficients, without holding all of it."""
        size = max(CELLS_PER_BATCH // max(len(others), 1), 256)
        return np.concatenate(
            [self.between(rows[batch], others) @ coef for batch in gen_batches(len(rows), size)]
        )


def _centre_and_spread(values: np.ndarray, weights: np.ndarray) -> tuple[Any, Any]:
    # Measured from the first row, a constant column has a spread of exactly 0.
    shares, shifted = weights / weights.sum(), values - values[0]
    mean, count = shares @ shifted, max(weights.sum(), len(weights), 2)
    spread = np.sqrt(shares @ (shifted - mean) ** 2 * count / (count - 1))
    return values[0] + mean, np.where(spread > 0, spread, 1.0)


class Rows(NamedTuple):
    """Distinct training rows in a fixed order, scaled, with copies merged into weights.

    So a bootstrap is a smaller problem, and no solver's answer depends on the order of the rows.
    """

    X: np.ndarray
    y: np.ndarray
    """Scaled numbers, or positions in ``present``."""
    weights: np.ndarray
    x_scaling: tuple[np.ndarray, np.ndarray, np.ndarray]
    """The columns that vary, and their centres and spreads."""
    y_scaling: tuple[float, float]
    present: np.ndarray
    """The positions of the classes that have any weight; empty for a regression."""

    @classmethod
    def of(cls, sample: Sample) -> Self:
        """Merge and scale the rows that have any weight."""
        weights = row_sizes(sample)
        used = weights > 0
        y, present = sample.y[used], np.array([], dtype=int)
        if sample.classes is not None:
            present, y = np.unique(y, return_inverse=True)
        table, weights = merge_copies(np.column_stack([sample.X[used], y]), weights[used])
        varies = np.ptp(table[:, :-1], axis=0) > 0
        columns = np.flatnonzero(varies) if varies.any() else np.array([0])
        X, y = table.take(columns, axis=1), table[:, -1].copy()
        centre, spread = _centre_and_spread(X, weights)
        if sample.classes is None:
            y_scaling = _centre_and_spread(y, weights)
            y = (y - y_scaling[0]) / y_scaling[1]
        else:
            y_scaling, y = (0.0, 1.0), y.astype(int)
        x_scaling = (columns, centre, spread)
        return cls((X - centre) / spread, y, weights, x_scaling, y_scaling, present)


def scaled(
    X: np.ndarray, columns: np.ndarray, centre: np.ndarray, spread: np.ndarray
) -> np.ndarray:
    """Scale new rows as the training rows were."""
    return (X.take(columns, axis=1) - centre) / spread


def sigma_range(X: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """Return the inverses of the 90% and 10% quantiles of squared distances between rows."""
    first, second = rng.integers(len(X), size=(2, PAIRS_FOR_SIGMA))
    distances = ((X[first] - X[second]) ** 2).sum(axis=1)
    return 1 / np.quantile(distances[distances > 0], [0.9, 0.1]) if distances.any() else np.ones(2)


def radial_kernel(sigma: float | None, rows: Rows, random_state: Any) -> Kernel:
    """Return the radial kernel; by default, with a sigma in the middle of its useful range."""
    if sigma is None:
        sigma = sigma_range(rows.X, np.random.default_rng(as_seed(random_state))).mean()
    return Kernel("rbf", check_number("sigma", sigma, strict=True))
