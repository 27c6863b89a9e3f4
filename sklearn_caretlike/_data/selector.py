"""The base of the steps that keep some columns and drop the rest."""

from collections.abc import Hashable
from itertools import compress
from typing import Any

import numpy as np
from sklearn.feature_selection import SelectorMixin
from sklearn.utils import Tags
from sklearn.utils.validation import check_is_fitted

from .._compat import requested_output
from .libraries import finite_numbers, known_frame
from .tables import Table, recorded_names, require_fit, take_columns
from .transformer import TableTransformer


class ColumnSelector(TableTransformer, SelectorMixin):
    """A selector whose kept columns stay as they came, whatever their dtypes.

    A subclass ends its `_fit` by calling `_keep`.
    """

    _passes_nan = True
    """Whether `transform` hands values on without a look at them."""

    def _keep(self, support: np.ndarray, advice: str) -> None:
        """Record the choice. ``advice`` tells the user what to change if nothing is left."""
        if not support.any():
            raise ValueError(
                f"{type(self).__name__} would drop all {len(support)} feature(s), and leave "
                f"nothing for the next step. {advice}"
            )
        self.support_ = support
        self.dropped_ = list(compress(self._labels_in, ~support))

    def transform(self, X: Any) -> Any:
        """Keep the chosen columns of a table.

        Parameters
        ----------
        X : dataframe or array-like of shape (n_samples, n_features)
            A table with the columns seen in `fit`.

        Returns
        -------
        dataframe or array of shape (n_samples, n_features_out)
            The same kind of table as ``X``, unless ``set_output`` asks for another.
        """
        require_fit(self)
        stays = requested_output(self) == "default"
        frame = known_frame(X, recorded_names(self)) if stays else None
        if frame is not None and (self._passes_nan or finite_numbers(frame) is not None):
            return frame[:, np.flatnonzero(self.support_).tolist()].to_native()  # it copies nothing
        table = self._check(X, reset=False)
        return self._deliver(self._transform(table), table, X)

    def _get_support_mask(self) -> np.ndarray:
        check_is_fitted(self)
        return self.support_

    def _transform(self, table: Table) -> Table:
        return take_columns(table, np.flatnonzero(self.support_))

    def _names_out(self, names_in: list[Any]) -> list[Any]:
        return list(compress(names_in, self.support_))

    def _untouched(self) -> dict[int, Hashable]:
        return dict(enumerate(self._labels_out))

    def __sklearn_is_fitted__(self) -> bool:
        return hasattr(self, "support_")

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.transformer_tags.preserves_dtype = ["float64", "float32"]
        return tags
