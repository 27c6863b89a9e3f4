"""Code each column in one byte, so that a split is found without sorting."""

from typing import NamedTuple, Self

import numpy as np

MAX_BINS = 254
MISSING = 255
"""The code of NaN. The code after a column's last bin stays unused."""


class Bins(NamedTuple):
    """Each value has a bin of its own, or shares it with its neighbours if there are too many."""

    codes: np.ndarray
    """(columns, rows)."""
    counts: np.ndarray
    """The number of bins in each column."""
    lows: np.ndarray
    """(columns, bins): the smallest value in each bin."""
    highs: np.ndarray

    @classmethod
    def of(cls, X: np.ndarray, weights: np.ndarray) -> Self:
        """Cut each column into bins of about equal weight."""
        codes, counts = np.full(X.T.shape, MISSING, np.uint8), np.zeros(X.shape[1], np.int64)
        lows, highs = np.zeros((2, X.shape[1], MAX_BINS))
        for column, values in enumerate(X.T):
            known = ~np.isnan(values)
            distinct, ranks = np.unique(values[known], return_inverse=True)
            ends = np.arange(len(distinct))
            if len(distinct) > MAX_BINS:
                running = np.bincount(ranks, weights[known]).cumsum()
                quantiles = running[-1] * np.arange(1, MAX_BINS) / MAX_BINS
                reached = np.searchsorted(running, quantiles)
                # A value that fills several bins gets one to itself, in place of its repeats.
                heavy = reached[1:][np.diff(reached) == 0]
                ends = np.unique(np.r_[reached, np.maximum(heavy - 1, 0), ends[-1]])
            sizes = np.diff(ends, prepend=-1)
            n_bins = counts[column] = len(ends)
            codes[column, known] = np.repeat(np.arange(n_bins), sizes)[ranks]
            lows[column, :n_bins] = distinct[ends - sizes + 1]
            highs[column, :n_bins] = distinct[ends]
        return cls(codes, counts, lows, highs)
