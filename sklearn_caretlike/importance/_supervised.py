"""The base of the selectors that look at the outcome."""

from contextlib import suppress
from typing import Any, Self

from sklearn.utils import Tags

from .._data.selector import ColumnSelector
from .._data.tables import Table, check_finite, float_matrix, numeric_mask
from ..methods._catalogue import get_method
from ..tuning._fitting import may_handle_nan


class SupervisedSelector(ColumnSelector):
    """A selector whose `fit` takes the outcome, weights and groups."""

    estimator: Any

    def fit(self, X: Any, y: Any = None, sample_weight: Any = None, groups: Any = None) -> Self:
        """Rank the columns, and choose those to keep.

        Parameters
        ----------
        X : dataframe or array-like of shape (n_samples, n_features)
            The predictors. Text and category columns are welcome.
        y : array-like of shape (n_samples,)
            The outcome.
        sample_weight : array-like of shape (n_samples,), optional
            Case weights.
        groups : array-like of shape (n_samples,), optional
            Rows of one group are never on both sides of a split.

        Returns
        -------
        self
            The fitted selector.
        """
        self._learn(X, y, sample_weight=sample_weight, groups=groups)
        return self

    def fit_transform(self, X: Any, y: Any = None, **params: Any) -> Any:
        """Choose the columns to keep, and return them.

        Parameters
        ----------
        X : dataframe or array-like of shape (n_samples, n_features)
            The predictors.
        y : array-like of shape (n_samples,)
            The outcome.
        **params : dict
            ``sample_weight`` and ``groups``, as in `fit`.

        Returns
        -------
        dataframe or array of shape (n_samples, n_selected)
            The same kind of table as ``X``, unless ``set_output`` asks for another.
        """
        return self.fit(X, y, **params).transform(X)

    def _check(self, X: Any, *, reset: bool) -> Table:
        table = super()._check(X, reset=reset)
        if reset:
            self._passes_nan = self._takes_nan()
        elif not self._passes_nan:
            numeric = numeric_mask(table)
            check_finite(float_matrix(table, numeric), table, allow_nan=False, columns=numeric)
        return table

    def _takes_nan(self) -> bool:
        """Say whether the model that ranks the columns takes missing values."""
        with suppress(ValueError):  # there is no model, or fit will report a bad one
            method = get_method(self.estimator)
            return may_handle_nan(method.build(method.tasks[0], {}))
        return True

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.target_tags.required = True
        tags.input_tags.allow_nan = self._takes_nan()
        return tags
