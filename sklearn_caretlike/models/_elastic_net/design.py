"""The standardised design that all fits to one sample share."""

from functools import cached_property
from typing import Any

import numpy as np
from scipy import sparse

from ..._data.sample import Sample
from .._batches import row_batches
from .._families import Family
from .._importance import column_means, spread
from .layout import Columns

LARGEST_HESSIAN = 600
"""Past this many coefficients, or past the number of rows, the kernels work on the columns."""
CONSTANT_BELOW = 1e-12
UNCLEAR_BELOW = 1e-6
"""Shares of a column's mean square. Between them, rounding blurs a resample's own variance."""


class Design:
    """``Z`` is a column of ones beside the scaled predictors, centred unless they are sparse."""

    def __init__(self, sample: Sample, family: Family) -> None:
        X, self.family, self.y = sample.X, family, family.response(sample.y)
        deviation = spread(X, sample.weights)
        self.factor = np.divide(1, deviation, out=np.zeros_like(deviation), where=deviation > 0)
        self.Z: Any
        if sparse.issparse(X):
            self.center = np.zeros(X.shape[1])
            self.Z = sparse.csc_array(
                sparse.hstack([np.ones((len(sample), 1)), X.multiply(self.factor)])
            )
        else:
            self.center = column_means(X, sample.weights)
            is_wide = X.shape[1] >= min(len(sample), LARGEST_HESSIAN / len(self.y))
            self.Z = np.empty((len(sample), 1 + X.shape[1]), order="F" if is_wide else "C")
            self.Z[:, 0] = 1
            np.subtract(X, self.center, out=self.Z[:, 1:])
            self.Z[:, 1:] *= self.factor
        self.has_hessian = not sparse.issparse(X) and not is_wide
        self.has_root = not sparse.issparse(X) and is_wide and len(self.y) == 1
        self.n_coefficients = len(self.y) * self.Z.shape[1]

    @cached_property
    def columns(self) -> Columns:
        """``Z`` as the kernels read it; nothing if they get a Hessian matrix."""
        no_rows = np.empty(0, np.uint32)
        if self.has_hessian:
            return Columns(np.empty(0), no_rows, np.zeros(1, np.uint64))
        if sparse.issparse(self.Z):
            return Columns(
                self.Z.data, self.Z.indices.astype(np.uint32), self.Z.indptr.astype(np.uint64)
            )
        starts = np.arange(self.Z.shape[1] + 1) * len(self.Z)
        return Columns(self.Z.ravel(order="F"), no_rows, starts.astype(np.uint64))

    def spreads(self, shares: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Return each weighting's SD of every column of ``Z``, and whether all are clear."""
        parts = [slice(None)] if sparse.issparse(self.Z) else row_batches(self.Z.shape)
        squares = sum(shares[:, rows] @ self.Z[rows] ** 2 for rows in parts)
        variance = squares - (shares @ self.Z) ** 2
        varies = variance > CONSTANT_BELOW * squares
        varies[:, 0] = False
        is_clear = ~(varies & (variance < UNCLEAR_BELOW * squares)).any(axis=1)
        return np.sqrt(np.where(varies, variance, 0)), is_clear

    def outcome_scale(self, shares: np.ndarray) -> np.ndarray:
        """Return each weighting's SD of the outcome, which sets the scale of the gradient."""
        shifted = self.y[0] - self.y[0, shares[0].argmax()]
        return np.sqrt(np.maximum(shares @ shifted**2 - (shares @ shifted) ** 2, 0))

    def linear_predictor(self, beta: np.ndarray, rows: Any = None) -> np.ndarray:
        """Turn (problems, coefficients) into (problems, equations, rows)."""
        Z, flat = self.Z, beta.reshape(-1, self.Z.shape[1])
        if self.has_root and (used := flat.any(axis=0)).mean() < 0.5:
            Z, flat = Z.T[used].T, flat[:, used]
        Z = Z if rows is None else Z[rows]
        return (flat @ Z.T).reshape(len(beta), len(self.y), -1)

    def in_original_units(self, beta: np.ndarray) -> np.ndarray:
        """Turn (..., coefficients) into (..., equations, 1 + columns) in the user's own units."""
        original = beta.reshape(*beta.shape[:-1], len(self.y), -1) * np.append(1, self.factor)
        original[..., 0] -= original[..., 1:] @ self.center
        return original

    def entry_penalty(self, weights: np.ndarray | None) -> float:
        """Return the least lambda at which the lasso has no slopes."""
        shares = np.ones(self.y.shape[1]) if weights is None else weights
        shares = shares / shares.sum()
        residuals = (self.y - (self.y @ shares)[:, None]) * shares
        return float(np.abs(residuals @ self.Z).max()) or 1.0
