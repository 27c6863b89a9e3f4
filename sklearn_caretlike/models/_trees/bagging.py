"""Grow the trees of a forest, each on its own bag of rows."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from ..._data.sample import Predictions, Sample, Split
from ..._limits import check_limit
from ..._seeds import as_seed
from .._weights import size_weights
from .grower import Grower, add_predictions, kernels
from .layout import Coded, Grown, Rules
from .tree import as_predictions, column_gains

MAX_LEAF_VALUES = 2_000_000_000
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
    train: np.ndarray
    weights: np.ndarray
    size: int
    replace: bool

    @classmethod
    def of(cls, forest: Any, sample: Sample, data: Coded, train: np.ndarray) -> "Bagging":
        """Read a forest's parameters."""
        weights = size_weights(sample.weights, train, len(sample))
        train = train[weights[train] > 0].astype(np.uint32)
        size = max(round(forest._fraction() * len(train)), 1)
        rules = forest._rules(len(data.ranks))
        most_leaves = min(size, 2 ** min(rules.max_depth, size.bit_length()))
        n_values = most_leaves * forest._n_trees() * max(data.n_classes, 1)
        fix = "Use fewer trees or classes, or set the trees' greatest depth."
        check_limit("A forest's trees times rows times classes", n_values, MAX_LEAF_VALUES, fix)
        return cls(data, rules, train, weights, size, bool(forest.replace))

    def trees(self, grower: Grower, seeds: np.ndarray) -> Iterator[tuple[Grown, np.ndarray]]:
        """Yield each tree, with the weight that every row had in it. Both last until the next."""
        bag, draw_bag = np.empty(len(self.weights)), kernels().draw_bag
        for seed in seeds:
            grower.work.random[0] = seed
            draw_bag(self.train, self.weights, self.size, self.replace, bag, grower.work.random)
            yield grower.grow(bag), bag

    def grove(self, seeds: np.ndarray, permute: bool) -> Grove:
        """Grow trees to keep, and judge each on the rows that it did not draw."""
        data, grower = self.data, Grower(self.data, self.rules, self.size)
        n_rows, n_columns = data.X.shape
        totals, counts = np.zeros((n_rows, max(data.n_classes, 1))), np.zeros(n_rows)
        gains, losses = np.zeros((2, n_columns))
        nodes, values, n_judged = [], [], 0
        for tree, bag in self.trees(grower, seeds):
            nodes.append(tree.nodes.view(np.uint8).copy())  # as bytes, which NumPy joins far faster
            values.append(tree.values.copy())
            gains += column_gains(tree, n_columns)
            out = np.flatnonzero(bag == 0).astype(np.uint32)
            predicted = np.zeros((len(out), totals.shape[1]))
            add_predictions(tree.nodes, tree.values, ONE_TREE, data.X, out, predicted)
            totals[out] += predicted
            counts[out] += 1
            if permute and (weight := self.weights[out].sum()):
                shares, n_judged = self.weights / weight, n_judged + 1
                judged = out[shares[out] > 0]
                kernels().add_permutation_losses(tree, data, grower.work, judged, shares, losses)
        starts = np.cumsum([0, *map(len, values)])
        joined = np.concatenate(nodes).view(grower.room.nodes.dtype)
        return Grove(
            joined, np.concatenate(values), starts, gains, totals, counts, losses, n_judged
        )


def predict_forest_sizes(
    prepared: tuple[Sample, Coded], splits: Sequence[Split], forests: Sequence[Any]
) -> Iterator[Predictions]:
    """Grow one forest for each split, and keep only its predictions at each ``ntree``."""
    sample, data = prepared
    sizes = np.array([forest._n_trees() for forest in forests])
    seeds, stops = tree_seeds(forests[0].random_state, sizes.max()), set(sizes.tolist())
    for train, test in splits:
        bagging, rows = Bagging.of(forests[0], sample, data, train), test.astype(np.uint32)
        totals = np.zeros((len(test), max(data.n_classes, 1)))
        means = np.empty((len(forests), *totals.shape))
        trees = bagging.trees(Grower(data, bagging.rules, bagging.size), seeds)
        for n_grown, (tree, _) in enumerate(trees, 1):
            add_predictions(tree.nodes, tree.values, ONE_TREE, data.X, rows, totals)
            if n_grown in stops:
                means[sizes == n_grown] = totals / n_grown
        yield as_predictions(means)
