"""The base of our transformers: the same kind of table comes out as went in."""

from abc import ABC, abstractmethod
from collections.abc import Hashable
from typing import Any, ClassVar, Self

import numpy as np
import pandas as pd
from scipy import sparse
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.utils import Tags
from sklearn.utils.validation import check_is_fitted

from .._compat import input_feature_names, requested_output
from .libraries import from_matrix, from_pandas, is_frame, library_of
from .tables import Table, check_table, column_labels, is_finite


class TableTransformer(TransformerMixin, BaseEstimator, ABC):
    """Pass the input through the gate, and hand the output back in the input's library.

    A subclass learns in `_fit`, computes in `_transform` and names its output in `_names_out`.
    """

    _accepts_sparse: ClassVar[bool] = False

    @abstractmethod
    def _fit(self, table: Table, y: Any) -> None:
        """Learn from a checked table."""

    @abstractmethod
    def _transform(self, table: Table) -> Table:
        """Return the output columns, under any names, sharing no memory with an input array."""

    @abstractmethod
    def _names_out(self, names_in: list[Any]) -> list[Any]:
        """Name the output columns, given the names of the input columns."""

    def fit(self, X: Any, y: Any = None) -> Self:
        """Learn from a table.

        Parameters
        ----------
        X : dataframe or array-like of shape (n_samples, n_features)
            The training table.
        y : None
            Ignored.

        Returns
        -------
        self
            The fitted transformer.
        """
        self._learn(X, y)
        return self

    def fit_transform(self, X: Any, y: Any = None) -> Any:
        """Learn from a table and transform it.

        Parameters
        ----------
        X : dataframe or array-like of shape (n_samples, n_features)
            The training table.
        y : None
            Ignored.

        Returns
        -------
        dataframe or array of shape (n_samples, n_features_out)
            The same kind of table as ``X``, unless ``set_output`` asks for another.
        """
        table = self._learn(X, y)
        return self._deliver(self._transform(table), table, X)

    def transform(self, X: Any) -> Any:
        """Transform a table.

        Parameters
        ----------
        X : dataframe or array-like of shape (n_samples, n_features)
            A table with the columns seen in `fit`.

        Returns
        -------
        dataframe or array of shape (n_samples, n_features_out)
            The same kind of table as ``X``, unless ``set_output`` asks for another.
        """
        table = self._check(X, reset=False)
        return self._deliver(self._transform(table), table, X)

    def get_feature_names_out(self, input_features: Any = None) -> np.ndarray:
        """Return the names of the output columns.

        Parameters
        ----------
        input_features : array-like of str, optional
            The names of the input columns, if `fit` saw none.

        Returns
        -------
        ndarray of str objects
            One name for each output column.
        """
        check_is_fitted(self)
        names_in = input_feature_names(self, input_features).tolist()
        return np.array(self._names_out(names_in), dtype=object)

    def _check(self, X: Any, *, reset: bool) -> Table:
        return check_table(self, X, reset=reset, accept_sparse=self._accepts_sparse)

    def _learn(self, X: Any, y: Any, **params: Any) -> Table:
        table = self._check(X, reset=True)
        self._labels_in = column_labels(table)
        self._fit(table, y, **params)
        self._labels_out = self._names_out(self._labels_in)
        return table

    def _deliver(self, output: Table, table: Table, X: Any) -> Any:
        """Put the output in the library of ``X``, or in the one that ``set_output`` names."""
        library = requested_output(self)
        if sparse.issparse(output) or (library == "default" and not is_frame(X)):
            return output.to_numpy() if isinstance(output, pd.DataFrame) else output
        given = library_of(X)
        library = given if library == "default" else library
        is_new_matrix = isinstance(output, np.ndarray) and not self._untouched()
        if library != "pandas" and is_new_matrix and is_finite(output):  # NaN must become null
            return from_matrix(output, self._labels_out, library)
        frame = self._labelled(output, table)
        if library == "pandas":
            return frame
        same = library == given and hasattr(self, "feature_names_in_")
        return from_pandas(frame, library, X, self._untouched() if same else {})

    def _labelled(self, output: Table, table: Table) -> pd.DataFrame:
        """Give the output our names and the input's index. Building names is the costly part."""
        frame = pd.DataFrame(output, copy=False)
        if isinstance(table, pd.DataFrame):
            frame.index = table.index.view()  # a view has a name of its own
        named_alike = (
            each.columns.view()
            for each in (output, table)
            if isinstance(each, pd.DataFrame) and each.columns.tolist() == self._labels_out
        )
        frame.columns = next(named_alike, self._labels_out)
        return frame

    def _untouched(self) -> dict[int, Hashable]:
        """Map the position of each output column that is an input, as it came, to its label."""
        return {}

    def __sklearn_is_fitted__(self) -> bool:
        return hasattr(self, "_labels_out")

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = True
        tags.input_tags.sparse = self._accepts_sparse
        return tags
