"""The Python side of the grower: it owns the memory that the kernels work in."""

from functools import cache
from typing import Any, NamedTuple

import numpy as np

from ..._messages import check_choice, check_count
from .layout import NODE, Coded, Draw, Grown, Rules, Scratch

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


class Batch(NamedTuple):
    """Trees that were grown in one call. They last until the next."""

    trees: Grown
    starts: np.ndarray
    bags: np.ndarray
    """The weight that every row had in each tree."""
    randoms: np.ndarray
    """Each tree's random state, once it was grown."""


class Grower:
    """Grows batches of trees, in one thread, into the same memory."""

    def __init__(self, data: Coded, rules: Rules, max_rows: int, max_trees: int = 1) -> None:
        self.data, self.rules, self.work = data, rules, Scratch.of(data, rules)
        room = 2 * min(max_rows, len(data.y)) * max_trees
        self.room = Grown(
            np.zeros(room, NODE), np.empty((room, max(data.n_classes, 1))), np.empty((room, 3))
        )
        self.bags = np.empty((max_trees, len(data.y)))

    def grow_batch(self, draw: Draw, seeds: np.ndarray) -> Batch:
        """Grow a tree for each seed."""
        randoms, starts = seeds.copy(), np.zeros(len(seeds) + 1, np.int64)
        kernels().grow_trees(
            self.data, self.work, self.rules, draw, randoms, self.bags, self.room, starts
        )
        return Batch(self.room.between(0, starts[-1]), starts, self.bags, randoms)

    def grow(self, weights: np.ndarray) -> Grown:
        """Grow one tree, on all the rows that have weight."""
        rows = np.flatnonzero(weights).astype(np.uint32)
        return self.grow_batch(Draw(rows, weights, len(rows), False), np.zeros(1, np.uint64)).trees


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
