"""Find the columns that earlier columns explain, for linear models and for filters."""

import numpy as np
from scipy.linalg import lapack, qr

ALIASED_BELOW = 1e-7
"""The share of a column's spread that must lie outside the earlier columns. It is R's."""
ROUNDING_ERROR = 1e-14
"""A spread below this share of a column's size is no more than rounding error."""
CHOLESKY_LIMIT = 1e5
"""Past this amplification, the Gram matrix is too coarse to tell which columns are aliased."""


def inverse_root(correlation: np.ndarray) -> np.ndarray | None:
    """Invert the Cholesky factor, unless the columns are too collinear to trust it."""
    factor, failed = lapack.dpotrf(correlation)
    inverse = None if failed else lapack.dtrtri(factor)[0]
    return inverse if inverse is not None and np.abs(inverse).max() < CHOLESKY_LIMIT else None


def skip_aliased(scaled: np.ndarray, tolerance: np.ndarray) -> tuple[list[int], np.ndarray]:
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
