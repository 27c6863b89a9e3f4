"""caret's ``createDataPartition``."""

from collections.abc import Iterator
from typing import Any, ClassVar, Self

import numpy as np
from sklearn.base import BaseEstimator
from sklearn.utils import Tags

from .._data.sample import Split
from .._data.tables import check_table, column_or_values, take_rows
from .._messages import check_count, check_number
from .._public import public
from .._seeds import as_seed
from ._draws import draw_shares
from ._strata import Units, find_units

MIN_BIN_SIZE = 2


@public()
class StratifiedPartition(BaseEstimator):
    """Split rows into a training and a test set, with the outcome spread alike over both.

    Classes, and numeric outcomes with few values, are stratified by value; other numbers by
    quantile bin. The training set has ``round(p * n)`` rows, unless that would leave a side
    empty or a class of two or more rows on one side only. A class with one row goes to training.

    It is a splitter, for anyone's ``cv=``, and needs no fit.

    Parameters
    ----------
    p : float, default=0.8
        The share of the rows, or with ``groups`` of the groups, that go to training.
    n_splits : int, default=1
        The number of independent partitions.
    n_bins : int, default=4
        The number of quantile bins of a numeric outcome.
    random_state : int, RandomState or Generator, optional
        Pass an int for the same partition on every call.

    Attributes
    ----------
    strata_ : ndarray of shape (n_samples,)
        The stratum of each row seen in `fit`.
    splits_ : list of (train, test)
        The row positions drawn in `fit`.
    n_features_in_ : int
        The number of columns seen in `fit`.
    feature_names_in_ : ndarray of str
        Their names, if they had any.

    Examples
    --------
    >>> from sklearn_caretlike import StratifiedPartition
    >>> from sklearn_caretlike.datasets import load_sacramento
    >>> homes = load_sacramento()
    >>> train_set, test_set = StratifiedPartition(p=0.8, random_state=1).partition(homes, "price")
    >>> len(train_set), len(test_set)
    (746, 186)
    """

    __metadata_request__split: ClassVar[dict[str, bool]] = {"groups": True}

    def __init__(
        self, p: float = 0.8, *, n_splits: int = 1, n_bins: int = 4, random_state: Any = None
    ) -> None:
        self.p = p
        self.n_splits = n_splits
        self.n_bins = n_bins
        self.random_state = random_state

    def partition(self, data: Any, y: Any, groups: Any = None) -> tuple[Any, Any]:
        """Cut a table in two.

        Parameters
        ----------
        data : dataframe or array-like
            The rows to share out.
        y : column name or array-like of shape (n_samples,)
            The outcome.
        groups : column name or array-like of shape (n_samples,), optional
            Rows of one group stay together.

        Returns
        -------
        train_set, test_set
            Tables like ``data``, with their rows in its order. They are the first split.
        """
        y, groups = column_or_values(data, y, "y"), column_or_values(data, groups, "groups")
        train, test = next(self.split(data, y, groups))
        return take_rows(data, train), take_rows(data, test)

    def split(self, X: Any, y: Any = None, groups: Any = None) -> Iterator[Split]:
        """Draw the partitions.

        Parameters
        ----------
        X : array-like of shape (n_samples, n_features)
            Only its length is used.
        y : array-like of shape (n_samples,), optional
            The outcome. Without it, the split is not stratified.
        groups : array-like of shape (n_samples,), optional
            Rows of one group stay together.

        Returns
        -------
        iterator of (train, test)
            Sorted row positions.
        """
        return self._draw(self._units(X, y, groups))

    def get_n_splits(self, X: Any = None, y: Any = None, groups: Any = None) -> int:
        """Return the number of partitions.

        Parameters
        ----------
        X, y, groups : None
            Ignored.

        Returns
        -------
        int
            ``n_splits``.
        """
        return check_count("n_splits", self.n_splits)

    def fit(self, X: Any, y: Any = None, groups: Any = None) -> Self:
        """Draw the partitions, and store them with their strata.

        Parameters
        ----------
        X : array-like of shape (n_samples, n_features)
            Only its shape and names are used.
        y : array-like of shape (n_samples,), optional
            The outcome.
        groups : array-like of shape (n_samples,), optional
            Rows of one group stay together.

        Returns
        -------
        self
            The splitter, with ``strata_`` and ``splits_``.
        """
        units = self._units(check_table(self, X, reset=True, accept_sparse=True), y, groups)
        self.splits_ = [(train, test) for train, test in self._draw(units)]
        self.strata_ = units.to_rows(units.strata)
        return self

    def _units(self, X: Any, y: Any, groups: Any) -> Units:
        return find_units(X, y, groups, check_count("n_bins", self.n_bins), MIN_BIN_SIZE)

    def _draw(self, units: Units) -> Iterator[Split]:
        p = check_number("p", self.p, 0, 1, strict=True)
        rng = np.random.default_rng(as_seed(self.random_state))
        return draw_shares(units, p, self.get_n_splits(), rng)

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = tags.input_tags.sparse = tags.input_tags.string = True
        return tags
