"""An orthonormal basis of a design matrix, with its aliased columns left out as R leaves them.

Every linear fit is done in this basis. So the units of the columns and their collinearity are
dealt with once, and each later system of equations is well conditioned.
"""

from dataclasses import dataclass
from functools import reduce

import numpy as np

from .._aliasing import ALIASED_BELOW, ROUNDING_ERROR, inverse_root, skip_aliased
from .._limits import check_decomposable
from ._batches import row_batches


@dataclass(frozen=True)
class Basis:
    """``Z = [1, X] @ to_coefficients``, with orthonormal columns under the mean weight."""

    Z: np.ndarray
    to_coefficients: np.ndarray
    """(1 + columns, rank). Its first row gives the intercept; rows of aliased columns are 0."""
    kept: np.ndarray
    """(1 + columns,): which terms are in the model."""


def orthonormal_basis(X: np.ndarray, weights: np.ndarray | None, intercept: bool) -> Basis:
    """Orthonormalise the columns in their order, and skip each that earlier ones explain."""
    check_decomposable(X.shape)
    n_rows, n_columns = X.shape
    shares = np.full(n_rows, 1 / n_rows) if weights is None else weights / weights.sum()
    center = shares @ X if intercept else np.zeros(n_columns)
    batches = row_batches(X.shape)  # so that Z is the only copy of a tall table
    if n_columns < n_rows:
        parts = (_design(X[rows], center, intercept, np.sqrt(shares[rows])) for rows in batches)
        gram = reduce(np.add, (part.T @ part for part in parts))
        mean, square = gram[0], gram.diagonal()
    else:
        design = _design(X, center, intercept)
        gram, mean, square = None, (shares * design[:, 0]) @ design, shares @ design**2
    # Rounding leaves a constant column at a tiny constant, which is not spread.
    spread = np.sqrt(np.maximum(square - np.append(0, mean[1:]) ** 2, 0))
    noise = ROUNDING_ERROR * np.append(0, np.abs(center))
    kept = np.flatnonzero(spread > noise)
    if not kept.size:
        raise ValueError("The model has no terms: there is no intercept, and X is all zeros.")
    spread, noise = spread[kept], noise[kept]
    inverse = None if gram is None else inverse_root(gram[kept][:, kept] / np.outer(spread, spread))
    if inverse is None:
        scaled = _design(X, center, intercept, np.sqrt(shares))[:, kept]
        scaled /= spread
        independent, inverse = skip_aliased(scaled, np.maximum(ALIASED_BELOW, noise / spread))
        kept, spread = kept[independent], spread[independent]
    rotation = np.zeros((1 + n_columns, len(kept)))
    rotation[kept] = inverse / spread[:, None]
    Z = np.empty((n_rows, len(kept)))
    for rows in batches:
        np.matmul(_design(X[rows], center, intercept), rotation, out=Z[rows])
    rotation[0] -= center @ rotation[1:]
    return Basis(Z, rotation, np.bincount(kept, minlength=1 + n_columns) > 0)


def _design(
    X: np.ndarray, center: np.ndarray, intercept: bool, roots: np.ndarray | None = None
) -> np.ndarray:
    """Return ``[1, X - center]``, times any ``roots``. It keeps the layout, as turning is slow."""
    design = np.empty_like(X, float, shape=(len(X), 1 + X.shape[1]))
    design[:, 0] = intercept
    np.subtract(X, center, out=design[:, 1:])
    return design if roots is None else np.multiply(design, roots[:, None], out=design)


def with_ones(X: np.ndarray) -> np.ndarray:
    """Return (1 + columns, rows). With rows last, work on a few columns at a time is quick."""
    Z = np.ones((1 + X.shape[1], len(X)))
    Z[1:] = X.T
    return Z
