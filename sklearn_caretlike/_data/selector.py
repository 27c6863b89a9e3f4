"""The base of the steps that keep some columns and drop the rest."""

from collections.abc import Hashable
from itertools import compress
from typing import Any

import numpy as np
from sklearn.feature_selection import SelectorMixin
from sklearn.utils import Tags
from sklearn.utils.validation import check_is_fitted

from .tables import Table, take_columns
from .transformer import TableTransformer


class ColumnSelector(TableTransformer, SelectorMixin):
    """A selector whose kept columns stay as they came, whatever their dtypes.

    A subclass ends its `_fit` by calling `_keep`.
    """

    def _keep(self, support: np.ndarray, advice: str) -> None:
        """Record the choice. ``advice`` tells the user what to change if nothing is left."""
        if not support.any():
            raise ValueError(
                f"{type(self).__name__} would drop all {len(support)} feature(s), and leave "
                f"nothing for the next step. {advice}"
            )
        self.support_ = support
        self.dropped_ = list(compress(self._labels_in, ~support))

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
