"""What the three filters share: their print-out, and how their functions name columns."""

from abc import abstractmethod
from collections.abc import Hashable
from typing import Any

import numpy as np
import pandas as pd

from .._data.libraries import is_frame
from .._data.selector import ColumnSelector
from .._data.tables import Table, column_labels
from .._display.report import Block, PrintableEstimator
from .._messages import counted


class ColumnFilter(ColumnSelector, PrintableEstimator):
    """A selector that needs no outcome, and prints what it dropped and why.

    Filters are refitted in every resample, so `_fit` stores arrays, and tables are built from
    those when someone asks.
    """

    @abstractmethod
    def _explanation(self) -> list[Block]:
        """State the rule, and list the dropped columns if there are any."""

    def _report(self) -> list[Block]:
        total = counted(len(self.support_), "column")
        title = f"{type(self).__name__} dropped {len(self.dropped_)} of {total}"
        return [title, *self._explanation()]

    def _labels_at(self, positions: Any) -> pd.Index:
        return pd.Index([self._labels_in[i] for i in positions], tupleize_cols=False)


def support_without(dropped: np.ndarray, table: Table) -> np.ndarray:
    """Mark every column but those at the given positions."""
    return np.bincount(dropped, minlength=table.shape[1]) == 0


def column_keys(positions: np.ndarray, table: Table, X: Any) -> list[Hashable]:
    """Return what selects these columns of ``X``: names in a data frame, else positions."""
    keys = column_labels(table) if is_frame(X) else range(table.shape[1])
    return [keys[position] for position in positions]
