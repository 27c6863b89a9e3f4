"""Splits that come from the user: a list of pairs, or any scikit-learn splitter."""

import warnings
from collections.abc import Iterable
from typing import Any

import numpy as np
from sklearn.model_selection import PredefinedSplit

from .._data.sample import Sample, Split
from .._data.tables import take_rows


def check_pairs(pairs: Iterable[Any], n_rows: int, groups: np.ndarray | None) -> list[Split]:
    """Check (train, test) pairs of row positions or masks."""
    splits = []
    for number, pair in enumerate(pairs, 1):
        if not hasattr(pair, "__len__") or len(pair) != 2:
            raise ValueError(
                f"Split {number} of cv is not a (train, test) pair. Give the row positions of "
                "both sides."
            )
        split = Split(*(_check_rows(rows, n_rows, number) for rows in pair))
        if groups is not None and _shares_a_group(split, groups):
            raise ValueError(
                f"Split {number} of cv has rows of one group, or copies of one row, on both "
                "sides. Pass a TrainControl or a number of folds, which keep them together."
            )
        splits.append(split)
    if not splits:
        raise ValueError("cv holds no splits. A generator is spent after one use; pass a list.")
    return splits


def _check_rows(given: Any, n_rows: int, number: int) -> np.ndarray:
    rows = np.asarray(given)
    if rows.dtype == bool and rows.shape == (n_rows,):
        rows = np.flatnonzero(rows)
    if not rows.size:
        raise ValueError(f"Split {number} of cv has no rows on one side.")
    if rows.ndim != 1 or rows.dtype.kind not in "iu" or rows.min() < 0 or rows.max() >= n_rows:
        raise ValueError(
            f"Split {number} of cv must hold row positions from 0 to {n_rows - 1}; got "
            f"{np.array2string(rows, threshold=6)}."
        )
    return rows.astype(np.intp, copy=False)


def _shares_a_group(split: Split, groups: np.ndarray) -> bool:
    return bool(np.isin(groups[split.test], groups[split.train], kind="table").any())


def splits_of(splitter: Any, sample: Sample) -> list[Split]:
    """Run a scikit-learn splitter. One that ignores groups is made to split the groups instead."""
    X, y, groups = sample.X, sample.decode(sample.y), sample.groups
    if groups is None:
        return check_pairs(splitter.split(X, y), len(sample), None)
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "The groups parameter is ignored")
        splits = check_pairs(splitter.split(X, y, groups), len(sample), None)
    if isinstance(splitter, PredefinedSplit) or not any(_shares_a_group(s, groups) for s in splits):
        return check_pairs(splits, len(sample), groups)
    _, first_rows, codes = np.unique(groups, return_index=True, return_inverse=True)
    of_groups = splitter.split(take_rows(X, first_rows), y[first_rows])
    return [Split(*(np.flatnonzero(np.isin(codes, side)) for side in pair)) for pair in of_groups]
