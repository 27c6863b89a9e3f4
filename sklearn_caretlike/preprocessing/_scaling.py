"""Centre and scale the columns of a float matrix. Missing values are skipped, and stay missing."""

from typing import Any

import numpy as np
from scipy import sparse
from sklearn.utils.sparsefuncs import inplace_column_scale, mean_variance_axis, min_max_axis

ROUNDING = 8 * np.finfo(float).eps
"""Values that differ by less than this share of their size differ by rounding alone."""


def extremes(values: Any) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Return each column's smallest and largest value, and whether the two really differ."""
    if sparse.issparse(values):
        low, high = min_max_axis(values, axis=0, ignore_nan=True)
    else:
        low, high = np.fmin.reduce(values), np.fmax.reduce(values)
    return low, high, high - low > ROUNDING * np.maximum(high, -low)


def flatten_rounding(values: Any) -> Any:
    """Make constant, in place, the columns that vary by rounding alone.

    Once such a column is centred, its rounding error would pass for real spread.
    """
    if not sparse.issparse(values):  # a sparse matrix is never centred
        low, high, varies = extremes(values)
        noisy = ~varies & (low < high)
        values[:, noisy] = np.minimum(values[:, noisy], low[noisy])
    return values


def means(values: np.ndarray) -> np.ndarray:
    """Return each column's mean; 0 for an empty column."""
    found = values.mean(axis=0)
    if (incomplete := np.isnan(found)).any():
        part = values[:, incomplete]
        found[incomplete] = np.nansum(part, axis=0) / np.maximum(_counts(part), 1)
    return found


def deviations(values: Any) -> np.ndarray:
    """Return each column's SD, with n - 1; 1 for a column that does not vary."""
    low, high, varies = extremes(values)
    width = np.where(varies, high - low, 1)  # in this unit no square overflows or vanishes
    counts = _counts(values)
    if sparse.issparse(values):
        squares = mean_variance_axis(divide(values.copy(), width), axis=0)[1] * counts
    else:
        residuals = divide(values - means(values), width)
        if (counts < len(values)).any():
            residuals[np.isnan(residuals)] = 0
        squares = np.einsum("ij,ij->j", residuals, residuals)
    return np.where(varies, width * np.sqrt(squares / np.maximum(counts - 1, 1)), 1)


def _counts(values: Any) -> np.ndarray:
    n_rows, n_columns = values.shape
    if sparse.issparse(values):
        return n_rows - np.bincount(values.indices[np.isnan(values.data)], minlength=n_columns)
    missing = np.isnan(values)
    return n_rows - missing.sum(axis=0) if missing.any() else np.full(n_columns, n_rows)


def subtract(values: np.ndarray, centres: np.ndarray) -> np.ndarray:
    """Subtract one number from each column, in place."""
    return np.subtract(values, centres, out=values)


def divide(values: Any, scales: np.ndarray) -> Any:
    """Divide each column by one number, in place."""
    if not sparse.issparse(values):
        return np.divide(values, scales, out=values)
    inplace_column_scale(values, 1 / scales)
    return values


def learn_range(values: np.ndarray) -> dict[str, np.ndarray]:
    """Find what takes each column to [0, 1]. One that does not vary stays as it is."""
    low, high, varies = extremes(values)
    return {"low": np.where(varies, low, 0), "width": np.where(varies, high - low, 1)}


def apply_range(values: np.ndarray, state: dict[str, np.ndarray]) -> np.ndarray:
    """Map the training range to [0, 1], in place. New values may fall outside."""
    return divide(subtract(values, state["low"]), state["width"])


def spatial_sign(values: np.ndarray) -> np.ndarray:
    """Give each row the length 1, in place. A row of zeros has no direction, and stays."""
    lengths = np.sqrt(np.nansum(values**2, axis=1, keepdims=True))
    return np.divide(values, lengths, out=values, where=lengths > 0)
