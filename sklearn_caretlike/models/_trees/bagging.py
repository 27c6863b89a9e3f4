"""Grow the trees of a forest, each on its own bag of rows."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np

from ..._data.sample import Predictions, Sample, Split
from ..._seeds import as_seed
from .._weights import size_weights
from .grower import Batch, Grower, add_predictions, kernels
from .layout import NODE, Coded, Draw, Rules, Scratch
from .tree import as_predictions, column_gains

ROWS_PER_CALL = 10_000
ONE_TREE = np.array([0, 0])
"""The ``starts`` of a single tree."""


def tree_seeds(random_state: Any, n_trees: int) -> np.ndarray:
    """Return a seed for each tree. A smaller forest is the start of a larger one."""
    return np.random.default_rng(as_seed(random_state)).bit_generator.random_raw(n_trees)


class Grove(NamedTuple):
    """Some trees laid end to end, with the sums of what they showed."""

    nodes: np.ndarray
    values: np.ndarray
    starts: np.ndarray
    gains: np.ndarray
    oob_totals: np.ndarray
    oob_counts: np.ndarray
    permutation_losses: np.ndarray
    n_judged: int
    """The trees that had rows out of bag."""


@dataclass(frozen=True)
class Bagging:
    """How to draw each tree's rows from some training rows, and how to grow it."""

    data: Coded
    rules: Rules
    draw: Draw

    @classmethod
    def of(cls, forest: Any, sample: Sample, data: Coded, train: np.ndarray) -> "Bagging":
        """Read a forest's parameters."""
        weights = size_weights(sample.weights, train, len(sample))
        train = train[weights[train] > 0].astype(np.uint32)
        size = max(round(forest._fraction() * len(train)), 1)
        draw = Draw(train, weights, size, bool(forest.replace))
        return cls(data, forest._rules(len(data.ranks)), draw)

    def batches(self, seeds: np.ndarray) -> Iterator[tuple[Batch, Scratch]]:
        """Yield the trees, several at a time if they are so small that a call's cost would show."""
        step = min(max(ROWS_PER_CALL // len(self.data.y), 1), len(seeds))
        grower = Grower(self.data, self.rules, self.draw.size, step)
        for first in range(0, len(seeds), step):
            yield grower.grow_batch(self.draw, seeds[first : first + step]), grower.work

    def grove(self, seeds: np.ndarray, permute: bool) -> Grove:
        """Grow trees to keep, and judge each on the rows that it did not draw."""
        data, weights = self.data, self.draw.weights
        n_rows, n_columns = data.X.shape
        totals, counts = np.zeros((n_rows, max(data.n_classes, 1))), np.zeros(n_rows)
        gains, losses = np.zeros((2, n_columns))
        nodes, values, starts, n_judged = [], [], [0], 0
        for (trees, ends, bags, randoms), work in self.batches(seeds):
            nodes.append(
                trees.nodes.view(np.uint8).copy()
            )  # as bytes, which NumPy joins far faster
            values.append(trees.values.copy())
            starts += (starts[-1] + ends[1:]).tolist()
            gains += column_gains(trees, n_columns)
            for number, random in enumerate(randoms):
                tree = trees.between(*ends[number : number + 2])
                out = np.flatnonzero(bags[number] == 0).astype(np.uint32)
                predicted = np.zeros((len(out), totals.shape[1]))
                add_predictions(tree.nodes, tree.values, ONE_TREE, data.X, out, predicted)
                totals[out] += predicted
                counts[out] += 1
                if permute and (weight := weights[out].sum()):
                    shares, n_judged, work.random[0] = weights / weight, n_judged + 1, random
                    judged = out[shares[out] > 0]
                    kernels().add_permutation_losses(tree, data, work, judged, shares, losses)
        joined = np.concatenate(nodes).view(NODE), np.concatenate(values), np.array(starts)
        return Grove(*joined, gains, totals, counts, losses, n_judged)


def predict_forest_sizes(
    prepared: tuple[Sample, Coded], splits: Sequence[Split], forests: Sequence[Any]
) -> Iterator[Predictions]:
    """Grow one forest for each split, and keep only its predictions at each ``ntree``."""
    sample, data = prepared
    sizes = np.array([forest._n_trees() for forest in forests])
    seeds, stops = tree_seeds(forests[0].random_state, sizes.max()), np.unique(sizes).tolist()
    for train, test in splits:
        bagging, rows = Bagging.of(forests[0], sample, data, train), test.astype(np.uint32)
        totals = np.zeros((len(test), max(data.n_classes, 1)))
        means = np.empty((len(forests), *totals.shape))
        for start, stop in pairwise([0, *stops]):
            for (trees, starts, _, _), _ in bagging.batches(seeds[start:stop]):
                add_predictions(trees.nodes, trees.values, starts, data.X, rows, totals)
            means[sizes == stop] = totals / stop
        yield as_predictions(means)
