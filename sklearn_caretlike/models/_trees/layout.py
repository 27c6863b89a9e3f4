"""The plain arrays that the tree kernels read and write."""

from typing import NamedTuple, Self

import numpy as np

from ..._data.sample import Sample

NODE = np.dtype(
    [("threshold", "f8"), ("column", "u4"), ("left", "u4"), ("missing", "u4"), ("depth", "u4")],
    align=True,
)
"""A value up to ``threshold`` goes to ``left``, a larger one to ``left + 1``, and NaN to
``missing``. In a leaf, ``left`` is 0. Children always come after their parent."""

WEIGHT, RISK, GAIN = range(3)
"""The columns of a tree's facts: each node's weight, its squared error or misclassified weight,
and the impurity that its split removes."""


class Coded(NamedTuple):
    """A sample with each column coded as dense ranks. All its trees and resamples share it."""

    X: np.ndarray
    ranks: np.ndarray
    """(columns, rows). A missing value has the rank ``n_ranks[column]``."""
    n_ranks: np.ndarray
    has_missing: np.ndarray
    column_flags: np.ndarray
    row_flags: np.ndarray
    """A row has the flag of each column in which it is above the lowest rank. So a column whose
    flag no row of a node has is constant there, as most dummies are in most nodes."""
    y: np.ndarray
    """Numbers or class positions, as floats."""
    n_classes: int

    @classmethod
    def of(cls, sample: Sample) -> Self:
        """Code a sample whose ``X`` is a float matrix."""
        n_rows, n_columns = sample.X.shape
        ranks, n_ranks = np.empty((n_columns, n_rows), np.uint32), np.empty(n_columns, np.uint32)
        has_missing = np.empty(n_columns, dtype=bool)
        column_flags, row_flags = np.ones(n_columns, np.uint64), np.ones(n_rows, np.uint64)
        for column, values in enumerate(sample.X.T):
            distinct, ranks[column] = np.unique(values, return_inverse=True)
            has_missing[column] = np.isnan(distinct[-1])
            n_ranks[column] = len(distinct) - has_missing[column]
            if 2 * np.count_nonzero(ranks[column]) < n_rows:  # the others share a flag, always set
                column_flags[column] = 2 << column % 63
                row_flags[ranks[column] > 0] |= column_flags[column]
        coding = (ranks, n_ranks, has_missing, column_flags, row_flags)
        return cls(row_major(sample.X), *coding, sample.y.astype(np.float64), len(sample.labels))


def row_major(X: np.ndarray) -> np.ndarray:
    """Return the one kind of matrix that the kernels are compiled for."""
    return np.require(X, np.float64, ["C_CONTIGUOUS", "WRITEABLE", "ENSUREARRAY"])


class Rules(NamedTuple):
    """When and how to split. Sizes are sums of row weights."""

    mtry: int
    """The columns to try. More are tried if none of those can split the node."""
    min_split: float
    min_leaf: float
    max_depth: int
    cp: float = 0.0
    entropy: bool = False
    n_cuts: int = 0
    """Try only this many random cuts of each column; 0 tries every cut."""
    shuffle: bool = False
    """Whether to try the columns in random order."""


class Draw(NamedTuple):
    """How a tree gets its rows."""

    train: np.ndarray
    weights: np.ndarray
    """One for each of all the rows."""
    size: int
    replace: bool


class Grown(NamedTuple):
    """A tree, or several end to end."""

    nodes: np.ndarray
    values: np.ndarray
    """(nodes, 1) means, or (nodes, classes) shares."""
    facts: np.ndarray

    def between(self, start: int, stop: int) -> "Grown":
        """Return a view of some nodes."""
        return Grown(self.nodes[start:stop], self.values[start:stop], self.facts[start:stop])


class Scratch(NamedTuple):
    """Working memory for one thread, reused from tree to tree."""

    random: np.ndarray
    rows: np.ndarray
    """The rows that have weight, with those of each node together."""
    pending: np.ndarray
    columns: np.ndarray
    drawn: np.ndarray
    cuts: np.ndarray
    on_left: np.ndarray
    # These have a place for each row of the node at hand.
    terms: np.ndarray
    """Its weight and, as the imaginary part, its weighted and centred outcome."""
    outcomes: np.ndarray
    keys: np.ndarray
    slots: np.ndarray
    best_slots: np.ndarray
    order: np.ndarray
    # These have a place for each slot, and the last three for each 64 keys.
    sums: np.ndarray
    starts: np.ndarray
    bits: np.ndarray
    words: np.ndarray
    before: np.ndarray

    @classmethod
    def of(cls, data: Coded, rules: Rules) -> Self:
        """Allocate enough for any tree on this data."""
        room = max(len(data.y), rules.n_cuts) + 64  # a vector may reach past the last row
        n_words = int(data.n_ranks.max()) // 64 + 1
        return cls(
            random=np.zeros(1, np.uint64),
            pending=np.empty((room, 3), np.uint32),
            columns=np.empty(len(data.ranks), np.uint32),
            drawn=np.empty(len(data.ranks), np.uint32),
            cuts=np.empty(rules.n_cuts),
            on_left=np.empty(data.n_classes),
            terms=np.empty(room, np.complex128),
            sums=np.empty(room, np.complex128),
            outcomes=np.empty(room),
            bits=np.zeros(n_words, np.uint64),
            words=np.zeros(n_words // 64 + 1, np.uint64),
            before=np.empty(n_words, np.uint32),
            **{
                name: np.empty(room, np.uint32)
                for name in ("rows", "keys", "slots", "best_slots", "order", "starts")
            },
        )
