"""An orthonormal basis of a design matrix, with its aliased columns left out as R leaves them.

Every linear fit is done in this basis. So the units of the columns and their collinearity are
dealt with once, and each later system of equations is well conditioned.
"""

from dataclasses import dataclass

import numpy as np

from .._aliasing import ALIASED_BELOW, ROUNDING_ERROR, inverse_root, skip_aliased
from .._limits import check_decomposable
from ._families import ROWS_PER_BATCH, weighted_gram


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
    design = np.empty((n_rows, 1 + n_columns))
    design[:, 0] = intercept
    np.subtract(X, center, out=design[:, 1:])
    if n_columns < n_rows:
        gram = design.T @ design / n_rows if weights is None else weighted_gram(design, shares)
        mean, square = gram[0], gram.diagonal()
    else:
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
        scaled = design[:, kept] * np.sqrt(shares)[:, None] / spread
        independent, inverse = skip_aliased(scaled, np.maximum(ALIASED_BELOW, noise / spread))
        kept, spread = kept[independent], spread[independent]
    rotation = np.zeros((1 + n_columns, len(kept)))
    rotation[kept] = inverse / spread[:, None]
    Z = _rotated(design, rotation)
    rotation[0] -= center @ rotation[1:]
    return Basis(Z, rotation, np.bincount(kept, minlength=1 + n_columns) > 0)


def _rotated(design: np.ndarray, rotation: np.ndarray) -> np.ndarray:
    """Return the product. A tall design is overwritten with it, to save a copy of the table."""
    if len(design) <= ROWS_PER_BATCH:
        return design @ rotation
    product = design[:, : rotation.shape[1]]
    for first in range(0, len(design), ROWS_PER_BATCH):
        rows = slice(first, first + ROWS_PER_BATCH)
        product[rows] = design[rows] @ rotation
    return np.ascontiguousarray(product)
