"""Count the distinct and the most common values of every column, each in its own dtype."""

from collections import defaultdict
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse

from .._data.columns import column_kind
from .._data.tables import Table, take_columns

CELLS_PER_SORT = 2**16
"""Columns are sorted a few at a time, so that the work stays in the processor's cache."""


def count_values(table: Table) -> np.ndarray:
    """Return three rows: the number of distinct values, and the two largest counts.

    Missing values are not counted. A column of lists or other objects gets NaN.
    """
    if sparse.issparse(table):
        return _count_sparse(table)
    if not isinstance(table, pd.DataFrame):
        return _count_numbers(table)
    counts = np.empty((3, table.shape[1]))
    by_dtype = defaultdict(list)
    for position, dtype in enumerate(table.dtypes.tolist()):
        if isinstance(dtype, np.dtype) and dtype.kind in "biuf":
            by_dtype[dtype].append(position)
        else:
            counts[:, position] = _count_levels(table.iloc[:, position])
    for positions in by_dtype.values():
        alike = table if len(positions) == table.shape[1] else take_columns(table, positions)
        counts[:, positions] = _count_numbers(np.asarray(alike))
    return counts


def _count_levels(column: pd.Series) -> list[float]:
    if column.dtype.kind in "Oc" and column_kind(column) == "other":
        return [np.nan] * 3
    codes, levels = pd.factorize(column)
    counts = np.sort(np.bincount(codes[codes >= 0], minlength=2))
    return [len(levels), counts[-1], counts[-2]]


def _count_numbers(values: np.ndarray) -> np.ndarray:
    n_rows, n_columns = values.shape
    step = max(CELLS_PER_SORT // n_rows, 1)
    present = np.full(n_columns, n_rows)
    owners, lengths = [], []
    for start in range(0, n_columns, step):
        ordered = values[:, start : start + step].T.copy()
        ordered.sort()
        if np.isnan(ordered[:, -1]).any():  # NaN sorts last
            present[start : start + step] -= np.isnan(ordered).sum(axis=1)
        repeats = np.zeros(ordered.shape, dtype=bool)
        np.equal(ordered[:, 1:], ordered[:, :-1], out=repeats[:, 1:])
        first, length = _runs(repeats.ravel())
        owners.append(start + first // n_rows)
        lengths.append(length)
    return _summarise(present, np.concatenate(owners), np.concatenate(lengths))


def _count_sparse(matrix: Any) -> np.ndarray:
    n_rows, n_columns = matrix.shape
    cells = matrix.tocsc()
    cells.sum_duplicates()
    cells.eliminate_zeros()
    stored = np.diff(cells.indptr)
    owner = np.repeat(np.arange(n_columns), stored)
    values = cells.data[np.lexsort((cells.data, owner))]
    first, length = _runs(np.append(False, (values[1:] == values[:-1]) & (owner[1:] == owner[:-1])))
    with_zeros = np.flatnonzero(stored < n_rows)
    return _summarise(
        n_rows - np.bincount(owner[np.isnan(values)], minlength=n_columns),
        np.append(owner[first], with_zeros),
        np.append(length, n_rows - stored[with_zeros]),
    )


def _runs(repeats: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Return where each run of equal values starts, and its length, given which cells repeat."""
    edges = np.flatnonzero(repeats != np.append(repeats[1:], False))
    return edges[::2], edges[1::2] - edges[::2] + 1


def _summarise(present: np.ndarray, owner: np.ndarray, length: np.ndarray) -> np.ndarray:
    """Build the counts from each column's runs. A value that is in no run occurs once."""
    distinct = present - np.bincount(owner, length - 1, minlength=len(present))
    first, second = (distinct > 0).astype(np.intp), (distinct > 1).astype(np.intp)
    np.maximum.at(first, owner, length)
    longest = length == first[owner]
    np.maximum.at(second, owner[~longest], length[~longest])
    tied = np.bincount(owner[longest], minlength=len(present)) > 1
    return np.array([distinct, first, np.where(tied, first, second)])
