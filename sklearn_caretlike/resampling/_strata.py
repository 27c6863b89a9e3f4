"""The units that a split deals out, and the strata that it keeps in proportion."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse

from .._data.columns import factorize
from .._data.outcomes import Vector, check_groups, check_vector, is_fractional
from .._data.sample import Split

FEW_VALUES = 10
MAX_REPEATED_VALUES = 100
MIN_REPEATS = 5


@dataclass(frozen=True)
class Units:
    """Rows or, if there are groups, whole groups."""

    strata: np.ndarray
    """The stratum of each unit."""
    classes: list[Any] | None = None
    """The label of each stratum, if the strata are classes and not bins."""
    of_row: np.ndarray | None = None
    """The unit of each row, if the units are groups."""

    def __len__(self) -> int:
        return len(self.strata)

    def describe(self) -> str:
        """Count the units for a message."""
        return f"n_samples={len(self)}" if self.of_row is None else f"{len(self)} groups"

    def to_rows(self, by_unit: np.ndarray) -> np.ndarray:
        """Give each row its unit's value."""
        return by_unit if self.of_row is None else by_unit[self.of_row]

    def split(self, times_drawn: np.ndarray) -> Split:
        """Train on each unit as often as it was drawn, and test on those that never were."""
        times = self.to_rows(times_drawn)
        train = times.nonzero()[0] if times.dtype == bool else np.arange(len(times)).repeat(times)
        return Split(train, (times == 0).nonzero()[0])


def count_rows(X: Any) -> int:
    """Return the number of rows of anything that a splitter may get."""
    return (
        X.shape[0]
        if sparse.issparse(X)
        else len(X)
        if hasattr(X, "__len__")
        else len(np.asarray(X))
    )


def find_units(
    X: Any, y: Any, groups: Any, n_bins: int, min_bin_size: int, *, is_regression: bool = False
) -> Units:
    """Check a splitter's input, and stratify it by class or by quantile bin of the outcome."""
    n_rows = count_rows(y if X is None else X)
    of_row = check_groups(groups, n_rows)
    n_units = n_rows if of_row is None else of_row.max() + 1
    if y is None or (len(getattr(y, "shape", ())) > 1 and y.shape[1] > 1):
        return Units(np.zeros(n_units, dtype=np.intp), None, of_row)
    outcome = check_vector(y, "y", n_rows)
    if _has_classes(outcome, is_regression):
        codes, classes = factorize(outcome)
        strata = codes if of_row is None else _rarest_class(codes, of_row)
        return Units(strata, classes, of_row)
    if of_row is not None:
        outcome = np.bincount(of_row, outcome) / np.bincount(of_row)
    return Units(_bins(outcome, max(min(n_bins, n_units // min_bin_size), 1)), None, of_row)


def _has_classes(y: Vector, is_regression: bool) -> bool:
    """Say whether the outcome has so few values that each can be a stratum."""
    if isinstance(y, pd.Categorical):
        return True
    counts = np.unique(y, return_counts=True)[1]
    if is_regression and counts.min() == 1:  # alone in its stratum, it would never be held out
        return False
    if len(counts) <= FEW_VALUES:
        return len(y) >= 2 * len(counts)
    return (
        len(counts) <= MAX_REPEATED_VALUES and counts.min() >= MIN_REPEATS and not is_fractional(y)
    )


def _bins(values: np.ndarray, n_bins: int) -> np.ndarray:
    """Cut at the quantiles. A value that spans several cuts is a stratum of its own."""
    values = values.astype(np.float64)
    cuts = np.quantile(values, np.arange(1, n_bins) / n_bins)
    below, through = np.searchsorted(cuts, values, "left"), np.searchsorted(cuts, values, "right")
    bins = below + (through - below > 1)
    # Ties can leave one row alone in a bin, where it would never be held out. It joins a neighbour.
    shared = np.flatnonzero(np.bincount(bins) > 1)
    return shared[np.searchsorted(shared[:-1], bins)] if len(shared) else bins


def _rarest_class(codes: np.ndarray, groups: np.ndarray) -> np.ndarray:
    """Label each group by the rarest class in it, so that rare classes are spread out."""
    rarest_first = np.argsort(np.bincount(codes), kind="stable")
    rank = np.full(groups.max() + 1, len(rarest_first))
    np.minimum.at(rank, groups, np.argsort(rarest_first)[codes])
    return rarest_first[rank]
