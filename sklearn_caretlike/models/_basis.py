"""An orthonormal basis of a design matrix, with its aliased columns left out as R leaves them.

Every linear fit is done in this basis. So the units of the columns and their collinearity are
dealt with once, and each later system of equations is well conditioned.
"""

from dataclasses import dataclass

import numpy as np
from scipy.linalg import lapack, qr

from ._families import weighted_gram

ALIASED_BELOW = 1e-7
"""The share of a column's spread that must lie outside the earlier columns. It is R's."""
ROUNDING_ERROR = 1e-14
"""A spread below this share of a column's size is no more than rounding error."""
CHOLESKY_LIMIT = 1e5
"""Past this amplification, the Gram matrix is too coarse to tell which columns are aliased."""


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
    spread, noise = spread[kept], noise[kept]
    inverse = (
        None if gram is None else _inverse_root(gram[kept][:, kept] / np.outer(spread, spread))
    )
    if inverse is None:
        scaled = design[:, kept] * np.sqrt(shares)[:, None] / spread
        independent, inverse = _skip_aliased(scaled, np.maximum(ALIASED_BELOW, noise / spread))
        kept, spread = kept[independent], spread[independent]
    rotation = np.zeros((1 + n_columns, len(kept)))
    rotation[kept] = inverse / spread[:, None]
    Z = design @ rotation
    rotation[0] -= center @ rotation[1:]
    return Basis(Z, rotation, np.bincount(kept, minlength=1 + n_columns) > 0)


def _inverse_root(correlation: np.ndarray) -> np.ndarray | None:
    """Invert the Cholesky factor, unless the columns are too collinear to trust it."""
    if not correlation.size:
        raise ValueError("The model has no terms: there is no intercept, and X is all zeros.")
    factor, failed = lapack.dpotrf(correlation)
    inverse = None if failed else lapack.dtrtri(factor)[0]
    return inverse if inverse is not None and np.abs(inverse).max() < CHOLESKY_LIMIT else None


def _skip_aliased(scaled: np.ndarray, tolerance: np.ndarray) -> tuple[list[int], np.ndarray]:
    """Return the independent columns, and the inverse of their QR factor."""
    # The triangular factor has the geometry of the columns, in far fewer rows.
    columns = qr(scaled, mode="raw", overwrite_a=True, check_finite=False)[1].T
    directions = np.zeros((columns.shape[1], columns.shape[1]))
    independent: list[int] = []
    for position, column in enumerate(columns):
        found = directions[: len(independent)]
        for _ in range(2):  # the second pass removes what rounding left of the first
            column = column - (found @ column) @ found
        if (length := np.sqrt(column @ column)) > tolerance[position]:
            directions[len(independent)] = column / length
            independent.append(position)
            if len(independent) == len(directions):
                break
    factor = np.triu(directions[: len(independent)] @ columns[independent].T)
    return independent, lapack.dtrtri(factor)[0]
