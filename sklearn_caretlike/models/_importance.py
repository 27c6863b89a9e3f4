"""What a fitted model says of its own columns, with related columns judged together."""

from collections.abc import Sequence
from typing import Any, NamedTuple, TypeAlias

import numpy as np
from scipy import sparse
from scipy.special import chdtrc, ndtri
from sklearn.linear_model import LogisticRegression, Ridge

from .._data.sample import Sample
from ._batches import row_batches

Groups: TypeAlias = Sequence[Sequence[int]]
"""For each original column, the model's columns that come from it. None of them is empty."""


class Importance(NamedTuple):
    """A value for each group or column, larger for the more important."""

    values: np.ndarray
    measure: str
    additive: bool = False
    """Whether the values of several columns add up. If not, the largest stands for them."""

    def fold(self, groups: Groups) -> "Importance":
        """Combine the values of single columns into those of groups."""
        members = np.concatenate(groups)
        starts = np.cumsum([0, *map(len, groups[:-1])])
        combine = np.add if self.additive else np.fmax
        return self._replace(values=combine.reduceat(self.values[members], starts))


def singletons(n_columns: int) -> Groups:
    """Put each column in a group of its own."""
    return [[position] for position in range(n_columns)]


def _with_several(groups: Groups, n_equations: int = 1) -> list[int]:
    return [number for number, group in enumerate(groups) if len(group) * n_equations > 1]


def model_importance(model: Any, groups: Groups, sample: Sample | None) -> Importance | None:
    """Return the model's own measure, or None if it has none. ``sample.X`` is a float matrix."""
    if hasattr(model, "_importance"):
        return model._importance(groups, sample)
    if hasattr(model, "feature_importances_"):
        values = np.asarray(model.feature_importances_, dtype=np.float64)
        return Importance(values, "the model's own importances", additive=True).fold(groups)
    if hasattr(model, "coef_"):
        return standardised_coefficients(model.coef_, groups, needed(sample, model))
    return None


def needed(sample: Sample | None, model: Any) -> Sample:
    """Insist on the rows that a measure cannot do without."""
    if sample is None:
        raise ValueError(
            f"The coefficients of {type(model).__name__} depend on the units of the columns, so "
            "ranking them needs the data. Pass X and y."
        )
    return sample


def column_means(X: np.ndarray, weights: np.ndarray | None) -> np.ndarray:
    """Do as ``np.average``, without its weighted copy of the table."""
    return X.mean(axis=0) if weights is None else weights @ X / weights.sum()


def spread(X: Any, weights: np.ndarray | None) -> np.ndarray:
    """Return the standard deviation (over n) of each column; 0 if it is only rounding error."""
    shares = np.full(X.shape[0], 1 / X.shape[0]) if weights is None else weights / weights.sum()
    mean = shares @ X
    if sparse.issparse(X):
        deviation = np.sqrt(np.maximum(shares @ X.power(2) - mean**2, 0))
        return np.where(deviation > 1e-7 * np.abs(mean), deviation, 0)
    offset, square = np.zeros((2, X.shape[1]))
    for rows in row_batches(X.shape):
        centered = X[rows] - mean
        offset += shares[rows] @ centered
        square += shares[rows] @ np.square(centered, out=centered)
    deviation = np.sqrt(np.maximum(square - offset**2, 0))
    return np.where(deviation > 1e-14 * np.abs(mean), deviation, 0)


def standardised(sample: Sample) -> Sample:
    """Scale each column to unit variance, and centre it unless that would fill a sparse matrix."""
    deviation = spread(sample.X, sample.weights)
    factor = np.divide(1, deviation, out=np.zeros_like(deviation), where=deviation > 0)
    if sparse.issparse(sample.X):
        return sample.with_X(sample.X.multiply(factor).tocsr())
    return sample.with_X((sample.X - column_means(sample.X, sample.weights)) * factor)


def dense_slopes(coef: Any) -> np.ndarray:
    """Return a model's ``coef_``, which may be flat or sparse, as (equations, columns)."""
    return np.atleast_2d(coef.toarray() if sparse.issparse(coef) else coef)


def standardised_coefficients(coef: Any, groups: Groups, sample: Sample) -> Importance:
    """Return how much each group moves the linear predictor: for one column, |coefficient| x SD."""
    slopes = dense_slopes(coef)
    alone = np.abs(slopes).max(axis=0) * spread(sample.X, sample.weights)
    importance = Importance(alone, "standardised coefficients").fold(groups)
    for number in _with_several(groups):
        part = sample.X[:, groups[number]] @ slopes[:, groups[number]].T
        importance.values[number] = spread(part, sample.weights).max()
    return importance


def ridge_importance(groups: Groups, sample: Sample) -> Importance:
    """Rank by a lightly penalised fit, which exists even where the unpenalised one does not."""
    scaled = standardised(sample)
    ridge = Ridge() if sample.classes is None else LogisticRegression(max_iter=1000)
    ridge.fit(scaled.X, scaled.y, sample_weight=scaled.weights)
    importance = standardised_coefficients(ridge.coef_, groups, scaled)
    return importance._replace(measure="standardised coefficients of a ridge fit")


def wald_statistics(estimates: np.ndarray, root: np.ndarray, groups: Groups) -> np.ndarray:
    """Return each group's |t| or |z|; NaN if it is aliased.

    ``estimates`` is (equations, columns), and ``root`` (equations, columns, k) is a square root
    of their covariance. Several coefficients are tested jointly, which does not depend on the
    reference level, and give the |z| that has the same p-value.
    """
    with np.errstate(divide="ignore", invalid="ignore"):
        alone = np.abs(estimates[0]) / np.sqrt(np.einsum("ij,ij->i", root[0], root[0]))
    values = alone[[group[0] for group in groups]]
    for number in _with_several(groups, len(estimates)):
        rows = root[:, groups[number]].reshape(-1, root.shape[2])
        lengths = np.linalg.norm(rows, axis=1)
        if freedom := np.count_nonzero(fitted := lengths > 0):
            ratios = estimates[:, groups[number]].ravel()[fitted] / lengths[fitted]
            triangle = np.linalg.qr((rows[fitted] / lengths[fitted, None]).T, mode="r")
            chi_square = (np.linalg.solve(np.transpose(triangle), ratios) ** 2).sum()
            z = -ndtri(chdtrc(freedom, chi_square) / 2)
            values[number] = z if np.isfinite(z) else np.sqrt(chi_square - freedom + 1)
    return values
