"""Drop the columns that are linear combinations of earlier ones."""

from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from scipy.linalg import qr, solve_triangular
from sklearn.utils.validation import check_is_fitted

from .._aliasing import ALIASED_BELOW, ROUNDING_ERROR, inverse_root, skip_aliased
from .._data.tables import Table, as_table, check_finite, float_matrix, numeric_mask
from .._display.numbers import format_number
from .._display.report import MAX_ROWS, Block
from .._messages import check_number, counted
from .._public import public
from ._filter import ColumnFilter, column_keys, support_without

MAX_TERMS = 8
"""A longer equation is cut short."""


class _Columns(NamedTuple):
    """The columns that can be judged, as ``center + spread * scaled``, and the verdict on each."""

    positions: np.ndarray
    center: np.ndarray
    spread: np.ndarray
    scaled: np.ndarray
    independent: np.ndarray


def _judge(table: Table, tol: float) -> _Columns:
    tol = check_number("tol", tol, high=1, strict=True)
    numeric = numeric_mask(table)
    values = float_matrix(table, numeric)
    check_finite(values, table, allow_nan=True, columns=numeric)
    size = np.abs(values).max(axis=0)
    complete = ~np.isnan(size)
    size = np.where(size > 0, size, 1)[complete]
    scaled = values[:, complete] / size  # so that squares stay in the range of a float
    center = scaled.mean(axis=0)
    scaled -= center
    scaled -= scaled.mean(axis=0)  # the second pass removes what rounding left of the first
    length = np.sqrt(np.einsum("ij,ij->j", scaled, scaled))
    noise = ROUNDING_ERROR * np.sqrt(len(scaled))
    varying = length > noise
    scaled /= np.where(varying, length, np.inf)
    independent = varying.copy()
    if varying.any():
        tolerance = np.maximum(tol, noise / length[varying])
        independent[varying] = _independent(scaled[:, varying], tolerance)
    positions = np.flatnonzero(numeric)[complete]
    return _Columns(positions, center * size, length * size, scaled, independent)


def _independent(scaled: np.ndarray, tolerance: np.ndarray) -> np.ndarray:
    n_rows, n_columns = scaled.shape
    inverse = inverse_root(scaled.T @ scaled) if n_columns < n_rows else None
    if inverse is not None and (inverse.diagonal() * tolerance < 1).all():
        return np.ones(n_columns, dtype=bool)
    # Centring took one dimension, so anything found beyond the others is rounding error.
    found = skip_aliased(scaled, tolerance)[0][: n_rows - 1]
    return np.bincount(found, minlength=n_columns) > 0


def _combinations(columns: _Columns, tol: float) -> list[tuple[np.ndarray, np.ndarray, float]]:
    """Give each dropped column's terms (as positions), their weights, and the constant."""
    positions, center, spread, scaled, independent = columns
    kept, dropped = np.flatnonzero(independent), np.flatnonzero(~independent)
    shares = np.zeros((len(kept), len(dropped)))
    if shares.size:
        Q, R = qr(scaled[:, kept], mode="economic", check_finite=False)
        shares = solve_triangular(R, (Q.T @ scaled[:, dropped]) * (kept[:, None] < dropped))
    combinations = []
    for column, share in zip(dropped, shares.T, strict=True):
        matters = np.abs(share) > min(tol, np.abs(share).max(initial=0) / 2)
        terms = kept[matters]
        weights = share[matters] * spread[column] / spread[terms]
        parts = np.append(center[column], -weights * center[terms])
        typical = spread[column] / np.sqrt(len(scaled))
        negligible = ALIASED_BELOW * typical + ROUNDING_ERROR * np.abs(parts).sum()
        constant = float(parts.sum()) if abs(parts.sum()) > negligible else 0.0
        combinations.append((positions[terms], weights, constant))
    return combinations


@public()
class LinearComboFilter(ColumnFilter):
    """Drop linear combinations of earlier columns, like caret's ``findLinearCombos``.

    A combination may include a constant, as a model with an intercept does. So the last of a full
    set of dummies goes, as do ``a + 1`` after ``a`` and every constant column. Text, categories,
    dates and columns with missing values pass through.

    A table of n rows has at most n - 1 independent columns, so in a wider one all later columns
    go, whatever they hold.

    Parameters
    ----------
    tol : float, default=1e-7
        A column goes if the part of it that earlier columns leave unexplained is at most this
        share of its standard deviation. Raise it for numbers that were rounded or are float32.

    Attributes
    ----------
    dropped_ : list
        The names of the dropped columns; ``x0, x1, ...`` for an array.
    support_ : ndarray of bool
        Which columns are kept.

    Examples
    --------
    >>> from sklearn_caretlike import LinearComboFilter
    >>> from sklearn_caretlike.datasets import load_sacramento
    >>> homes = load_sacramento().eval("rooms = beds + baths + 1")
    >>> LinearComboFilter().fit(homes).reasons_
              depends_on         equals
    rooms  [beds, baths]  1 + beds + baths
    """

    def __init__(self, tol: float = ALIASED_BELOW) -> None:
        self.tol = tol

    def _fit(self, table: Table, y: Any) -> None:
        columns = _judge(table, self.tol)
        self._keep(
            support_without(columns.positions[~columns.independent], table),
            f"Every column is constant in the {counted(table.shape[0], 'sample')} given.",
        )
        self._combinations = _combinations(columns, self.tol)
        self._out_of_rows = bool(columns.independent.sum() == table.shape[0] - 1)

    @property
    def reasons_(self) -> pd.DataFrame:
        """For each dropped column, the kept ones that it ``depends_on``, and what it ``equals``."""
        check_is_fitted(self)
        rows = [
            ([self._labels_in[term] for term in terms], self._equation(terms, weights, constant))
            for terms, weights, constant in self._combinations
        ]
        index = self._labels_at(np.flatnonzero(~self.support_))
        return pd.DataFrame(rows, index=index, columns=["depends_on", "equals"])

    def _equation(self, terms: np.ndarray, weights: np.ndarray, constant: float) -> str:
        text = format_number(constant) if constant or not len(terms) else ""
        for term, weight in zip(terms[:MAX_TERMS], weights, strict=False):
            sign = (" - " if weight < 0 else " + ") if text else "-" * bool(weight < 0)
            factor = format_number(abs(weight))
            text += f"{sign}{'' if factor == '1' else f'{factor} * '}{self._labels_in[term]}"
        rest = len(terms) - MAX_TERMS
        return f"{text} + {counted(rest, 'more term')}" if rest > 0 else text

    def _explanation(self) -> list[Block]:
        blocks: list[Block] = ["No kept column is a linear combination of the others."]
        lines = [
            f"{label} = {self._equation(*combination)}"
            for label, combination in zip(
                self.dropped_[:MAX_ROWS], self._combinations, strict=False
            )
        ]
        if len(self.dropped_) > MAX_ROWS:
            lines.append("...")
        if lines:
            blocks.append("\n".join(lines))
        if lines and self._out_of_rows:
            blocks.append("There are too few rows for any further column to be independent.")
        return blocks


@public()
def find_linear_combos(X: Any, tol: float = ALIASED_BELOW) -> list[Any]:
    """List the linear combinations of earlier columns, like caret's ``findLinearCombos``.

    Parameters
    ----------
    X : dataframe or array-like of shape (n_samples, n_features)
        The table.
    tol : float, default=1e-7
        As in :class:`LinearComboFilter`, whose ``reasons_`` gives each combination.

    Returns
    -------
    list
        The columns to drop: names for a data frame, positions for an array.

    Examples
    --------
    >>> import pandas as pd
    >>> from sklearn_caretlike import find_linear_combos
    >>> find_linear_combos(pd.get_dummies(["red", "green", "blue", "red"]))
    ['red']
    """
    table = as_table(X)
    columns = _judge(table, tol)
    return column_keys(columns.positions[~columns.independent], table, X)
