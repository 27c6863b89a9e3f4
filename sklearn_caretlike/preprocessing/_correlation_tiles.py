"""Correlations, a tile at a time, so that a wide table's whole matrix is never in memory."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from scipy import sparse
from scipy.stats import rankdata

from .._aliasing import ROUNDING_ERROR

TILE = 512
"""The side of a tile: large enough for BLAS to reach its speed."""
CELLS_PER_BATCH = 2**17
CANCELLATION = 1e-4
"""A variance that is less than this share of the sum it came from has lost too many digits."""


def in_tiles(positions: np.ndarray, size: int | None = None) -> Iterator[np.ndarray]:
    """Cut an array into consecutive pieces."""
    size = size or TILE
    return (positions[start : start + size] for start in range(0, len(positions), size))


class KnownCorrelations:
    """A ready matrix. An undefined correlation counts as 0."""

    def __init__(self, matrix: np.ndarray, judged: np.ndarray) -> None:
        self.matrix, self.judged = matrix, judged

    def between(self, rows: np.ndarray, columns: np.ndarray) -> np.ndarray:
        """Return a tile of the matrix."""
        tile = self.matrix[rows[:, None], columns]
        tile[np.isnan(tile)] = 0
        return tile.clip(-1, 1, out=tile)

    def screen(self, cutoff: float) -> None:
        """Do nothing: a look at the matrix is as quick as any screen."""


class DataCorrelations:
    """The pairwise-complete correlations of a float64 array or sparse matrix.

    ``judged`` lists the columns that vary. An undefined correlation counts as 0.
    """

    def __init__(self, values: Any, ranked: bool) -> None:
        self.ranked, self.is_sparse = ranked, sparse.issparse(values)
        self.n_rows = values.shape[0]
        # From here on, each of the user's columns is a row.
        self.series = sparse.csr_array(values.T) if self.is_sparse else values.T
        if self.is_sparse:
            self.series.sum_duplicates()
        low, high, self.has_gaps = _extremes(self.series)
        self.has_infinity = np.isinf(low).any() or np.isinf(high).any()
        if self.has_infinity:
            return
        self.judged = np.flatnonzero(varies(low, high))
        if ranked:
            self.series = _sparse_ranks(self.series) if self.is_sparse else _ranks(self.series)
        # Squares of values this far from 1 could leave the range of a float.
        size = np.maximum(np.abs(low), np.abs(high))
        self.unit = np.where(((size > 1e50) | (size < 1e-50)) & (not ranked), size, 1)

    def between(self, rows: np.ndarray, columns: np.ndarray) -> np.ndarray:
        """Return the correlations of some judged columns with others."""
        a, a_gaps = self._prepared(rows)
        b, b_gaps = (a, a_gaps) if columns is rows else self._prepared(columns)
        r = _product(a, b)
        if self.is_sparse or a_gaps is not None or b_gaps is not None:
            shared = self._n_shared(a_gaps, b_gaps)
            a_sum, a_variation, a_unsure = _moments(a, b_gaps, shared)
            b_sum, b_variation, b_unsure = (part.T for part in _moments(b, a_gaps, shared.T))
            r -= a_sum * b_sum / shared
            r /= np.sqrt(a_variation * b_variation)
            unsure = a_unsure | b_unsure
            if self.ranked:  # ranks must be taken anew on the rows that a pair shares
                unsure = unsure | self.has_gaps[rows, None] | self.has_gaps[columns]
            r *= shared > 1
            i, j = np.nonzero(unsure & (shared > 1))
            for batch in in_tiles(np.arange(len(i)), max(CELLS_PER_BATCH // self.n_rows, 1)):
                r[i[batch], j[batch]] = self._one_by_one(rows[i[batch]], columns[j[batch]])
        else:
            squares = (r.diagonal(),) * 2 if b is a else (_squares(a), _squares(b))
            a_scale, b_scale = (1 / np.sqrt(square) for square in squares)
            r *= a_scale[:, None]
            r *= b_scale
        return r.clip(-1, 1, out=r)

    def screen(self, cutoff: float) -> tuple[np.ndarray, np.ndarray] | None:
        """Return the columns that may be in a conflict, and roughly their sums of ``|r|``.

        This works in float32, at twice the speed, with a margin for the worst that rounding can
        do. It gives up, returning None, where it would clear too few columns to pay.
        """
        if self.is_sparse or self.has_gaps.any():
            return None
        n = len(self.judged)
        scaled = np.empty((n, self.n_rows), dtype=np.float32)
        for part in in_tiles(np.arange(n), max(CELLS_PER_BATCH // self.n_rows, 1)):
            centred, _ = self._prepared(self.judged[part])
            centred *= 1 / np.sqrt(_squares(centred))[:, None]
            scaled[part] = centred
        limit = cutoff - (self.n_rows + 8) * float(np.finfo(np.float32).eps)
        strongest, sums = np.zeros(n, dtype=np.float32), np.zeros(n)
        tiles = [slice(start, start + TILE) for start in range(0, n, TILE)]
        for number, a in enumerate(tiles):
            for b in tiles[number:]:
                strength = scaled[a] @ scaled[b].T
                np.abs(strength, out=strength)
                if a is b:
                    np.fill_diagonal(strength, 0)
                for side, axis in [(a, 1)] if a is b else [(a, 1), (b, 0)]:
                    strongest[side] = np.maximum(strongest[side], strength.max(axis=axis))
                    sums[side] += strength.sum(axis=axis, dtype=np.float64)
            if (strongest > limit).sum() > n / 2:
                return None
        return self.judged[strongest > limit], sums[strongest > limit]

    def _prepared(self, positions: np.ndarray) -> tuple[Any, Any]:
        """Return columns with 0 in their gaps, centred if dense, and the gaps as 0/1 or None."""
        part, unit, gaps = self.series[positions], self.unit[positions], None
        has_gaps = self.has_gaps[positions].any()
        if self.is_sparse:
            part.data /= np.repeat(unit, np.diff(part.indptr))
            if has_gaps:
                gaps = part.copy()
                gaps.data = np.isnan(part.data).astype(np.float64)
                gaps.eliminate_zeros()
                np.nan_to_num(part.data, copy=False)
            return part, gaps
        if (unit != 1).any():
            part /= unit[:, None]
        if has_gaps:
            missing = np.isnan(part)
            return _centred(part, missing), missing.astype(np.float64)
        part -= part.mean(axis=1, keepdims=True)
        return part, None

    def _n_shared(self, a_gaps: Any, b_gaps: Any) -> np.ndarray:
        """Count the rows in which both columns of a pair are present; 1 stands in for none."""
        shared = np.full((1, 1), float(self.n_rows))
        if a_gaps is not None:
            shared = shared - a_gaps.sum(axis=1)[:, None]
        if b_gaps is not None:
            shared = shared - b_gaps.sum(axis=1)
        if a_gaps is not None and b_gaps is not None:
            shared += _product(a_gaps, b_gaps)
        return np.maximum(shared, 1)

    def _one_by_one(self, first: np.ndarray, second: np.ndarray) -> np.ndarray:
        """Correlate pairs by the definition, on the rows that each pair shares."""
        pair = [_dense(self.series[side]) / self.unit[side, None] for side in (first, second)]
        missing = np.isnan(pair[0]) | np.isnan(pair[1])
        for side in pair:
            side[missing] = np.nan
        defined = np.logical_and(*(varies(*_extremes(side)[:2]) for side in pair))
        a, b = (_centred(_ranks(side) if self.ranked else side, missing) for side in pair)
        scale = np.sqrt(_squares(a) * _squares(b))
        return np.divide((a * b).sum(axis=1), scale, out=np.zeros(len(a)), where=defined)


Correlations = KnownCorrelations | DataCorrelations


def varies(low: np.ndarray, high: np.ndarray) -> np.ndarray:
    """Mark the ranges that are more than rounding error."""
    return high - low > ROUNDING_ERROR * np.abs(high)


def _extremes(series: Any) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Return the least and the greatest value present in each row, and whether it has gaps."""
    if sparse.issparse(series):
        ends = (series.nanmin(axis=1), series.nanmax(axis=1), series.max(axis=1))
        low, high, spoilt = (end.toarray().ravel() for end in ends)
        return low, high, np.isnan(spoilt)
    low, high = series.min(axis=1), series.max(axis=1)
    if (has_gaps := np.isnan(low)).any():
        low, high = np.fmin.reduce(series, axis=1), np.fmax.reduce(series, axis=1)
    return low, high, has_gaps


def _moments(a: Any, other_gaps: Any, shared: np.ndarray) -> tuple[np.ndarray, ...]:
    """Return sums and squared deviations on each pair's rows, and where those are unreliable."""
    squared = a * a
    sums, total = a.sum(axis=1)[:, None], squared.sum(axis=1)[:, None]
    squares = total
    if other_gaps is not None:
        sums, squares = sums - _product(a, other_gaps), total - _product(squared, other_gaps)
    variation, floor = squares - sums**2 / shared, CANCELLATION * total
    return sums, np.maximum(variation, floor), variation < floor


def _centred(series: np.ndarray, missing: np.ndarray) -> np.ndarray:
    """Centre each row on the values present, and put 0 in its gaps, in place."""
    series[missing] = 0
    series -= (series.sum(axis=1) / (~missing).sum(axis=1))[:, None]
    series[missing] = 0
    return series


def _ranks(series: np.ndarray) -> np.ndarray:
    ranks = np.empty(series.shape)
    for rows in in_tiles(np.arange(len(series))):
        part = series[rows]
        missing = np.isnan(part)
        ranks[rows] = np.where(missing, np.nan, rankdata(np.where(missing, np.inf, part), axis=1))
    return ranks


def _sparse_ranks(series: Any) -> Any:
    """Rank each row, less the rank of its zeros, so that they stay zero."""
    ranks = series.copy()
    ranks.eliminate_zeros()
    for stored in np.split(ranks.data, ranks.indptr[1:-1]):
        n_zeros, present = series.shape[1] - len(stored), ~np.isnan(stored)
        values = stored[present]
        rank_of_zero = (values < 0).sum() + (n_zeros + 1) / 2
        stored[present] = rankdata(values) + n_zeros * (values > 0) - rank_of_zero
    return ranks


def _dense(matrix: Any) -> np.ndarray:
    return matrix.toarray() if sparse.issparse(matrix) else matrix


def _product(a: Any, b: Any) -> np.ndarray:
    return _dense(a @ b.T)


def _squares(series: np.ndarray) -> np.ndarray:
    return (series[:, None, :] @ series[:, :, None]).ravel()
