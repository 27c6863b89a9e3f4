"""Drop the columns that are constant, or nearly so."""

from typing import Any

import numpy as np
import pandas as pd
from sklearn.utils.validation import check_is_fitted

from .._data.tables import Table, as_table
from .._display.numbers import format_table
from .._display.report import Block, Grid
from .._messages import check_number, counted
from .._public import public
from ._filter import ColumnFilter, column_keys
from ._value_counts import count_values


def _measure(table: Table, freq_cut: float, unique_cut: float) -> dict[str, np.ndarray]:
    freq_cut = check_number("freq_cut", freq_cut, low=1)
    unique_cut = check_number("unique_cut", unique_cut, high=100)
    distinct, first, second = count_values(table)
    zero_var = distinct <= 1
    freq_ratio = np.divide(first, second, out=np.zeros(len(first)), where=~zero_var)
    percent_unique = 100 * distinct / table.shape[0]
    return {
        "freq_ratio": freq_ratio,
        "percent_unique": percent_unique,
        "zero_var": zero_var,
        "nzv": zero_var | ((freq_ratio > freq_cut) & (percent_unique <= unique_cut)),
    }


@public()
class NearZeroVarDropper(ColumnFilter):
    """Drop the columns that are constant or nearly so, like caret's ``nearZeroVar``.

    A column goes if it has one value or none, or if it passes both cuts. Numbers, text,
    categories and dates are all judged, each in its own dtype; lists and other objects pass
    through. Missing values are left out of the counts, but stay in the number of rows. Sparse
    input stays sparse.

    Parameters
    ----------
    freq_cut : float, default=19
        The most common value must be more than this many times as frequent as the next.
        ``numpy.inf`` drops constant columns only.
    unique_cut : float, default=10
        The distinct values must number at most this percentage of the rows.

    Attributes
    ----------
    dropped_ : list
        The names of the dropped columns; ``x0, x1, ...`` for an array.
    support_ : ndarray of bool
        Which columns are kept.

    Examples
    --------
    >>> import pandas as pd
    >>> from sklearn_caretlike import NearZeroVarDropper
    >>> X = pd.DataFrame({"age": range(50), "land": "CH", "twin": [True] + [False] * 49})
    >>> dropper = NearZeroVarDropper().fit(X)
    >>> dropper.dropped_
    ['land', 'twin']
    >>> dropper.metrics_
          freq_ratio  percent_unique  zero_var    nzv
    age          1.0           100.0     False  False
    land         0.0             2.0      True   True
    twin        49.0             4.0     False   True
    """

    _accepts_sparse = True

    def __init__(self, freq_cut: float = 19, *, unique_cut: float = 10) -> None:
        self.freq_cut = freq_cut
        self.unique_cut = unique_cut

    def _fit(self, table: Table, y: Any) -> None:
        metrics = _measure(table, self.freq_cut, self.unique_cut)
        advice = (
            f"Every column is constant in the {counted(table.shape[0], 'sample')} given."
            if metrics["zero_var"].all()
            else "Raise freq_cut or lower unique_cut."
        )
        self._keep(~metrics["nzv"], advice)
        self._metrics = metrics

    @property
    def metrics_(self) -> pd.DataFrame:
        """Each column's ``freq_ratio``, ``percent_unique``, ``zero_var`` and ``nzv`` (dropped)."""
        check_is_fitted(self)
        return pd.DataFrame(self._metrics, index=self._labels_at(range(len(self.support_))))

    def _explanation(self) -> list[Block]:
        rule = (
            f"A column goes if it is constant, or if freq_ratio > {self.freq_cut:g} and "
            f"percent_unique <= {self.unique_cut:g}."
        )
        dropped = self.metrics_[~self.support_].drop(columns="nzv")
        return [rule, Grid(format_table(dropped))] if self.dropped_ else [rule]


@public()
def near_zero_var(X: Any, freq_cut: float = 19, *, unique_cut: float = 10) -> list[Any]:
    """List the columns that are constant or nearly so, like caret's ``nearZeroVar``.

    Parameters
    ----------
    X : dataframe, array-like or sparse matrix of shape (n_samples, n_features)
        The table.
    freq_cut, unique_cut : float, default=19 and 10
        As in :class:`NearZeroVarDropper`, whose ``metrics_`` holds the numbers behind the answer.

    Returns
    -------
    list
        The columns to drop: names for a data frame, positions for an array.

    Examples
    --------
    >>> import pandas as pd
    >>> from sklearn_caretlike import near_zero_var
    >>> near_zero_var(pd.DataFrame({"age": [31, 45, 27], "land": ["CH", None, "CH"]}))
    ['land']
    """
    table = as_table(X, accept_sparse=True)
    return column_keys(np.flatnonzero(_measure(table, freq_cut, unique_cut)["nzv"]), table, X)
