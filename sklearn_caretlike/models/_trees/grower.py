"""The Python side of the grower: it owns the memory that the kernels work in."""

from functools import cache
from typing import Any

import numpy as np

from ..._messages import check_choice, check_count
from .layout import NODE, Coded, Grown, Rules, Scratch

ROWS_PER_BLOCK = 256
"""So many rows walk down a tree together: enough to overlap, and few enough to stay in cache."""
UNLIMITED_DEPTH = 2**31
ROUNDING_ALLOWANCE = 1 - 1e-9
"""Sizes are sums of weights, which may fall just short of the whole number that they stand for."""


@cache
def kernels() -> Any:
    """Import the kernels, and with them numba, only when a tree is grown or asked."""
    from . import tree_kernels

    return tree_kernels


def depth_limit(maxdepth: Any) -> int:
    """Check a ``maxdepth`` parameter, where None means no limit."""
    return UNLIMITED_DEPTH if maxdepth is None else check_count("maxdepth", maxdepth)


def is_entropy(split: Any) -> bool:
    """Check a ``split`` parameter."""
    return check_choice("split", split, ("gini", "information")) == "information"


class Grower:
    """Grows trees one after another, in one thread, into the same memory."""

    def __init__(self, data: Coded, rules: Rules, max_rows: int) -> None:
        self.data, self.rules, self.work = data, rules, Scratch.of(data, rules)
        room = 2 * min(max_rows, len(data.y))
        self.room = Grown(
            np.zeros(room, NODE), np.empty((room, max(data.n_classes, 1))), np.empty((room, 3))
        )

    def grow(self, weights: np.ndarray) -> Grown:
        """Return a tree that lasts until the next is grown."""
        size = kernels().grow(self.data, self.work, self.rules, weights, self.room)
        return Grown(self.room.nodes[:size], self.room.values[:size], self.room.facts[:size])


def leaves_of(nodes: np.ndarray, X: np.ndarray, rows: np.ndarray) -> np.ndarray:
    """Return the leaf of each of these rows. ``X`` is row-major."""
    scratch = np.empty((3, len(rows)), np.uint32)
    kernels().find_leaves(nodes, X, rows.astype(np.uint32), scratch[2], scratch)
    return scratch[2]


def add_predictions(
    nodes: np.ndarray,
    values: np.ndarray,
    starts: np.ndarray,
    X: np.ndarray,
    rows: np.ndarray,
    totals: np.ndarray,
) -> None:
    """Add to ``totals`` what the trees that begin at ``starts`` predict for these rows."""
    scratch = np.empty((3, ROWS_PER_BLOCK), np.uint32)
    kernels().add_predictions(nodes, values, starts, X, rows, totals, scratch)
