"""The plain arrays that the elastic net's kernels read and write.

A problem's coefficients are one flat vector: for each equation, the intercept and then the slopes.
"""

from typing import NamedTuple

import numpy as np


class Columns(NamedTuple):
    """A design matrix, column after column. If it is dense, ``rows`` is empty."""

    values: np.ndarray
    rows: np.ndarray
    starts: np.ndarray


class Curvature(NamedTuple):
    """The Hessian of one problem's loss, as a matrix or, where that is too large, by its parts."""

    hessian: np.ndarray
    """(coefficients, coefficients), or empty."""
    columns: Columns
    by_row: np.ndarray
    """(layers, equations, rows). First, each row's weighted curvature in each linear predictor.
    Several classes add their probabilities p, and the weighted p: a row's Hessian is its weight
    times diag(p) - p p'."""
    root: np.ndarray = np.empty((0, 0), np.float32)
    """(coefficients, rows), whose product with its own transpose is the Hessian; or empty."""


class Penalty(NamedTuple):
    """The weights of the two norms for each coefficient, and how far off its gradient may be."""

    l1: np.ndarray
    l2: np.ndarray
    slack: np.ndarray
    """0 for a column that does not vary, and stays out of the model."""


class Scratch(NamedTuple):
    """Working memory: a place for each coefficient; ``image`` is shaped like the state."""

    working: np.ndarray
    support: np.ndarray
    diagonal: np.ndarray
    residual: np.ndarray
    direction: np.ndarray
    product: np.ndarray
    image: np.ndarray
