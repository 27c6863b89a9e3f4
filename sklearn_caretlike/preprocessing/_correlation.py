"""Drop columns until no two are highly correlated."""

from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse
from sklearn.utils.validation import check_is_fitted

from .._data.tables import Table, as_table, check_finite, float_matrix, numeric_mask
from .._display.numbers import format_table
from .._display.report import Block, Grid
from .._messages import check_choice, check_number
from .._public import public
from ._correlation_rules import Drops, choose_drops
from ._correlation_tiles import DataCorrelations, KnownCorrelations
from ._filter import ColumnFilter, column_keys, support_without

MATRIX_TOLERANCE = 1e-6
"""How far a ready matrix may stray from symmetry and from 1. It allows for float32."""


def _check_parameters(cutoff: float, method: str, rule: str) -> None:
    check_number("cutoff", cutoff, high=1)
    check_choice("method", method, ("pearson", "spearman"))
    check_choice("rule", rule, ("minimal", "caret"))


def _drops_in_data(table: Table, cutoff: float, method: str, rule: str) -> Drops:
    numeric = numeric_mask(table)
    values = float_matrix(table, numeric)
    source = DataCorrelations(values, ranked=method == "spearman")
    if source.has_infinity:
        check_finite(values, table, allow_nan=True, columns=numeric)
    dropped, partner, r = choose_drops(source, cutoff, rule)
    positions = np.flatnonzero(numeric)
    return Drops(positions[dropped], positions[partner], r)


@public()
class CorrelationFilter(ColumnFilter):
    """Drop columns until no two are highly correlated, like caret's ``findCorrelation``.

    Two columns conflict if ``|r| > cutoff`` on the rows where both are present. Text, categories,
    dates and constant columns have no correlation, and pass through. Sparse input stays sparse,
    and the whole correlation matrix of a wide table is never held in memory.

    Parameters
    ----------
    cutoff : float, default=0.9
        The largest absolute correlation that may remain, from 0 to 1.
    method : {"pearson", "spearman"}, default="pearson"
        Correlate the values, or their ranks.
    rule : {"minimal", "caret"}, default="minimal"
        ``"minimal"`` keeps the column with the fewest conflicts (of those, the one with the lowest
        mean ``|r|``, then the earliest), drops its partners, and repeats. Every dropped column
        then conflicts with a kept one. ``"caret"`` gives caret's answer, which often drops more.

    Attributes
    ----------
    dropped_ : list
        The names of the dropped columns; ``x0, x1, ...`` for an array.
    support_ : ndarray of bool
        Which columns are kept.

    Examples
    --------
    >>> from sklearn_caretlike import CorrelationFilter
    >>> from sklearn_caretlike.datasets import load_penguins
    >>> CorrelationFilter(cutoff=0.8).fit(load_penguins()).reasons_.round(2)
                           partner     r
    flipper_length_mm  body_mass_g  0.87
    """

    _accepts_sparse = True

    def __init__(
        self, cutoff: float = 0.9, *, method: str = "pearson", rule: str = "minimal"
    ) -> None:
        self.cutoff = cutoff
        self.method = method
        self.rule = rule

    def _fit(self, table: Table, y: Any) -> None:
        _check_parameters(self.cutoff, self.method, self.rule)
        dropped, self._partner, self._r = _drops_in_data(table, self.cutoff, self.method, self.rule)
        self._keep(support_without(dropped, table), "Raise cutoff.")

    @property
    def reasons_(self) -> pd.DataFrame:
        """For each dropped column, its most correlated kept ``partner``, and their ``r``.

        If ``rule="caret"`` dropped all of a column's partners too, it is the closest of those.
        """
        check_is_fitted(self)
        return pd.DataFrame(
            {"partner": self._labels_at(self._partner), "r": self._r},
            index=self._labels_at(np.flatnonzero(~self.support_)),
        )

    def _explanation(self) -> list[Block]:
        rule = f"No two kept columns have a {self.method.title()} |r| above {self.cutoff:g}."
        return [rule, Grid(format_table(self.reasons_))] if self.dropped_ else [rule]


@public()
def find_correlation(
    X: Any,
    cutoff: float = 0.9,
    *,
    method: str = "pearson",
    rule: str = "minimal",
    precomputed: bool | None = None,
) -> list[Any]:
    """List columns to drop so that no two are highly correlated, like caret's ``findCorrelation``.

    Parameters
    ----------
    X : dataframe, array-like or sparse matrix
        A table of observations, or a correlation matrix.
    cutoff, method, rule
        As in :class:`CorrelationFilter`, whose ``reasons_`` explains the answer.
    precomputed : bool, optional
        Whether ``X`` is a correlation matrix. By default it is one if its rows carry the names of
        its columns, as in the result of pandas' ``corr()``. Any other input that could be one
        (square, symmetric, with 1 on the diagonal) is refused until you say which it is.

    Returns
    -------
    list
        The columns to drop: names for a data frame, positions for an array.

    Examples
    --------
    >>> from sklearn_caretlike import find_correlation
    >>> from sklearn_caretlike.datasets import load_penguins
    >>> penguins = load_penguins()
    >>> find_correlation(penguins, cutoff=0.8)
    ['flipper_length_mm']
    >>> matrix = penguins.corr(numeric_only=True)
    >>> find_correlation(matrix, cutoff=0.8)
    ['flipper_length_mm']
    >>> find_correlation(matrix.to_numpy(), cutoff=0.8, precomputed=True)
    [2]
    """
    _check_parameters(cutoff, method, rule)
    if not (precomputed is None or isinstance(precomputed, bool | np.bool_)):
        raise ValueError(f"precomputed must be True, False or None; got {precomputed!r}.")
    table = as_table(X, accept_sparse=True)
    if precomputed is None:
        precomputed = _is_named_matrix(table)
        if not precomputed and _matrix_fault(table) is None:
            raise ValueError(
                "X looks like a correlation matrix, but its rows do not carry the names of its "
                "columns. Pass precomputed=True if it is one, or precomputed=False if its rows "
                "are observations."
            )
    drops = (_drops_in_matrix if precomputed else _drops_in_data)(table, cutoff, method, rule)
    return column_keys(drops.dropped, table, X)


def _is_named_matrix(table: Table) -> bool:
    """Numbers as labels prove nothing: any square frame has 0, 1, ... on both axes."""
    return (
        isinstance(table, pd.DataFrame)
        and table.columns.inferred_type != "integer"
        and len(table) == table.shape[1]
        and set(table.index) == set(table.columns)
    )


def _matrix_fault(table: Table) -> str | None:
    """Say why a table cannot be a correlation matrix."""
    if table.shape[0] != table.shape[1]:
        return f"it has {table.shape[0]} rows and {table.shape[1]} columns"
    if sparse.issparse(table) or not numeric_mask(table).all():
        return "it is not a dense table of numbers"
    matrix = float_matrix(table)
    if (np.abs(matrix) > 1 + MATRIX_TOLERANCE).any():
        return "it has values outside -1 to 1"
    if (matrix.diagonal() < 1 - MATRIX_TOLERANCE).any():
        return "its diagonal is not 1"
    if not np.allclose(matrix, matrix.T, rtol=0, atol=MATRIX_TOLERANCE, equal_nan=True):
        return "it is not symmetric"
    return None


def _drops_in_matrix(table: Table, cutoff: float, method: str, rule: str) -> Drops:
    if fault := _matrix_fault(table):
        raise ValueError(
            f"X is not a correlation matrix: {fault}. Pass precomputed=False if its rows are "
            "observations."
        )
    if method != "pearson":
        raise ValueError(
            f"method={method!r} cannot change a ready correlation matrix. Leave it out, or pass "
            "the observations."
        )
    matrix = float_matrix(table)
    judged = np.flatnonzero(~np.isnan(matrix.diagonal()))
    return choose_drops(KnownCorrelations(matrix, judged), cutoff, rule)
