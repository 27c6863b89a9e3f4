"""Model-free scores of each column against the outcome.

A missing value says nothing about the outcome: a column is scored on the rows that it has, and its
lead over the floor is scaled by their share. Weights are relative, so their unit does not matter.
"""

from collections.abc import Iterator
from dataclasses import replace
from itertools import combinations
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy import sparse
from scipy.special import entr

from .._data.columns import column_kind, factorize, object_error
from .._data.sample import Sample
from .._data.tables import Table, check_finite, column_at, float_matrix, numeric_mask

_SPAN = 0.75  # the default of R's loess
_CURVE_BINS = 24
_MOST_INFORMATION_BINS = 10
_SHUFFLES = 10


class _Column(NamedTuple):
    """The rows in which a column has a value."""

    codes: np.ndarray
    """Each row's level, or its position in ``values``."""
    values: np.ndarray | None
    """The sorted distinct numbers; None for a category."""
    y: np.ndarray
    weights: np.ndarray


def filter_scores(sample: Sample) -> np.ndarray:
    """Score each column by itself, as caret's ``filterVarImp`` does.

    For classes this is the best AUC, in either direction, between any two classes: 0.5 to 1. For
    numbers it is the R² of a local regression, less what noise would get: 0 to 1.
    """
    sample, weights = _counted_rows(sample)
    if sample.classes is not None:
        totals = np.bincount(sample.y, weights)
        return np.array([_best_area(c, totals) for c in _columns(sample, weights)])
    sample = replace(sample, y=_unit_range(sample.y))
    total = weights @ _centred(sample.y, weights) ** 2
    explained = np.array([_explained(column) for column in _columns(sample, weights)])
    return np.clip(explained / (total or 1), 0, 1)


def information_gain(sample: Sample) -> np.ndarray:
    """Return the bits that each column tells about the outcome, beyond what chance would give.

    Numbers are binned by quantile. Chance is the mean over a fixed set of shuffles, because the
    usual first-order correction leaves an id with a high score.
    """
    sample, weights = _counted_rows(sample)
    n_bins = int(np.clip(np.cbrt(len(sample)).round(), 2, _MOST_INFORMATION_BINS))
    if sample.classes is None:
        codes = np.unique(sample.y, return_inverse=True)[1]
        sample = replace(sample, y=_quantile_bins(np.bincount(codes, weights), n_bins)[codes])
    random = np.random.default_rng(0)
    shuffles = [random.permutation(len(sample)) for _ in range(_SHUFFLES)]
    gains = np.array([_gain(column, n_bins, shuffles) for column in _columns(sample, weights)])
    return np.maximum(gains / weights.sum(), 0)


def _counted_rows(sample: Sample) -> tuple[Sample, np.ndarray]:
    """Drop rows of no weight, and merge a bootstrap's copies, which would make an id look good."""
    weights = np.ones(len(sample)) if sample.weights is None else sample.weights
    weights = weights / weights.max()
    if sample.groups is not None and isinstance(sample.X, pd.DataFrame):
        groups = pd.factorize(sample.groups)[0]
        first = np.unique(groups, return_index=True)[1][groups]
        if (sample.y[first] == sample.y).all() and sample.X.equals(
            sample.X.take(first).set_axis(sample.X.index)
        ):
            weights = np.bincount(first, weights, len(sample))
    rows = np.flatnonzero(weights)
    return (sample if weights.all() else sample.take(rows)), weights[rows]


def _columns(sample: Sample, weights: np.ndarray) -> Iterator[_Column]:
    for cells, is_ordered in _cells(sample.X):
        present = ~np.isnan(cells)
        values, codes = np.unique(cells[present], return_inverse=True)
        yield _Column(codes, values if is_ordered else None, sample.y[present], weights[present])


def _cells(X: Table) -> Iterator[tuple[np.ndarray, bool]]:
    """Yield each column as floats, and whether their order means anything."""
    numeric = numeric_mask(X)
    numbers = float_matrix(X, numeric)
    check_finite(numbers, X, allow_nan=True, columns=numeric)
    if sparse.issparse(numbers):
        yield from ((row.toarray().ravel(), True) for row in sparse.csr_matrix(numbers.T))
        return
    number_columns = iter(numbers.T)
    for position, is_number in enumerate(numeric):
        yield (next(number_columns), True) if is_number else _coded(column_at(X, position))


def _coded(column: pd.Series) -> tuple[np.ndarray, bool]:
    if (kind := column_kind(column)) == "other":
        raise object_error(column.name)
    if column.dtype.kind in "mM":
        return (column - column.min()).dt.total_seconds().to_numpy(float, na_value=np.nan), True
    codes = factorize(column)[0]
    return np.where(codes < 0, np.nan, codes), kind == "date"


def _unit_range(values: np.ndarray) -> np.ndarray:
    return (values - values.min()) / (np.ptp(values) or 1)


def _centred(y: np.ndarray, weights: np.ndarray) -> np.ndarray:
    return y - weights @ y / weights.sum()


def _cross_table(codes: np.ndarray, y: np.ndarray, weights: np.ndarray, width: int) -> np.ndarray:
    return np.bincount(codes * width + y, weights, (codes.max() + 1) * width).reshape(-1, width)


def _quantile_bins(weights: np.ndarray, n_bins: int) -> np.ndarray:
    """Give a bin to each of some sorted distinct values, from their weights."""
    if len(weights) <= n_bins:
        return np.arange(len(weights))
    return _bins((weights.cumsum() - weights / 2) / weights.sum(), n_bins)


def _bins(fractions: np.ndarray, n_bins: int) -> np.ndarray:
    # The nudge keeps a value that lies on an edge in the same bin whatever its units.
    return np.minimum((fractions * n_bins + 1e-7).astype(np.intp), n_bins - 1)


def _best_area(column: _Column, totals: np.ndarray) -> float:
    if not column.codes.any():
        return 0.5
    table = _cross_table(column.codes, column.y, column.weights, len(totals))
    classes = np.flatnonzero(table.any(axis=0))
    table = table[:, classes]
    if column.values is not None:
        leads = _area_leads(table)
    else:
        leads = np.zeros((len(classes), len(classes)))
        for a, b in combinations(range(len(classes)), 2):
            leads[a, b] = _category_lead(column, classes[a], classes[b])
    present = np.sqrt(table.sum(axis=0) / totals[classes])
    return 0.5 + min((leads * np.outer(present, present)).max(), 0.5)


def _area_leads(table: np.ndarray) -> np.ndarray:
    """Return |AUC - 0.5| for each pair of classes, from their weights at each sorted value."""
    shares = table / table.sum(axis=0)
    wins = shares.T @ shares.cumsum(axis=0)
    return np.abs(wins - wins.T) / 2


def _category_lead(column: _Column, a: int, b: int) -> float:
    """Order the levels by their share of one class, and keep the part of the lead that is real."""
    rows = (column.y == a) | (column.y == b)
    codes = np.unique(column.codes[rows], return_inverse=True)[1]
    is_b, weights = column.y[rows] == b, column.weights[rows]
    apparent, real = _between_levels(codes, is_b, weights)
    if real <= 0:
        return 0.0
    table = _cross_table(codes, is_b, weights, 2)
    return _area_leads(table[np.argsort(table[:, 1] / table.sum(axis=1))])[0, 1] * real / apparent


def _between_levels(codes: np.ndarray, y: np.ndarray, weights: np.ndarray) -> tuple[float, float]:
    """Return the sum of squares that the levels' means explain: as it appears, and without bias.

    The second compares each row with the mean of the *other* rows of its level.
    """
    parts = weights * _centred(y, weights)
    sums, sizes = np.bincount(codes, parts)[codes], np.bincount(codes, weights)[codes]
    others = np.divide(sums - parts, sizes - weights, np.zeros(len(y)), where=sizes > weights)
    apparent = parts @ (sums / sizes)
    return apparent, min(parts @ others, apparent)


def _explained(column: _Column) -> float:
    """Return the outcome's sum of squares that a column explains."""
    codes, values, y, weights = column
    if not codes.any():
        return 0.0
    if values is None:
        return _between_levels(codes, y, weights)[1]
    y, values = _centred(y, weights), _unit_range(values)
    # Edges at quantiles follow the bulk, and evenly spaced ones follow a long tail.
    bins = _quantile_bins(np.bincount(codes, weights), _CURVE_BINS) + _bins(values, _CURVE_BINS)
    bins = np.unique(bins, return_inverse=True)[1][codes]
    sizes = np.bincount(bins, weights)
    centres = np.bincount(bins, weights * values[codes]) / sizes
    smoother = _loess_matrix(centres, sizes)
    curve = smoother @ (np.bincount(bins, weights * y) / sizes)
    residual = weights @ (y - np.interp(values, centres, curve)[codes]) ** 2
    n_rows, used = weights.sum() ** 2 / (weights @ weights), smoother.trace()
    if n_rows - used < 0.5:  # the curve passes through every row
        return 0.0
    return weights @ y**2 - residual * (n_rows - 1) / (n_rows - used)


def _loess_matrix(x: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """Return the matrix that maps outcomes to their local quadratic fit, with tricube weights."""
    offsets = x - x[:, None]
    distances, points = np.abs(offsets), np.arange(len(x))
    # Single precision lets equal distances tie, whatever rounding their units caused.
    nearest = distances.astype(np.float32).argsort(axis=1, kind="stable")
    passed = weights[nearest].cumsum(axis=1) - weights[nearest] / 2
    last = (passed < (_SPAN - 1e-9) * weights.sum()).sum(axis=1) - 1
    reach = np.maximum(distances[points, nearest[points, last]], 1e-300)
    u = np.clip(offsets / reach[:, None], -1, 1)
    closeness = 1 - np.abs(u * u * u)
    kernel = closeness * closeness * closeness * weights
    kernel /= kernel.sum(axis=1, keepdims=True)
    powers = np.stack([np.ones_like(u), u, u * u], axis=1)
    weighted = powers * kernel[:, None]
    # The ridge settles the slope and the bend where fewer than three points are in reach.
    gram = weighted @ powers.transpose(0, 2, 1) + np.diag([0, 1e-10, 1e-10])
    return (np.linalg.inv(gram)[:, :1] @ weighted)[:, 0]


def _gain(column: _Column, n_bins: int, shuffles: list[np.ndarray]) -> float:
    """Return the information beyond chance, in bits, times the weight of the column's rows."""
    codes, values, y, weights = column
    if not codes.any():
        return 0.0
    if values is not None:
        codes = _quantile_bins(np.bincount(codes, weights), n_bins)[codes]
    width = y.max() + 1

    def uncertainty(levels: np.ndarray) -> float:
        table = _cross_table(levels, y, weights, width)
        return entr(table).sum() - entr(table.sum(axis=1)).sum()

    observed = uncertainty(codes)
    gains = [uncertainty(codes[order[order < len(y)]]) - observed for order in shuffles]
    return sum(gains) / len(gains) / np.log(2)
