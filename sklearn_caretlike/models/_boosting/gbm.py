"""Friedman's stochastic gradient boosting, with the parameters of R's gbm."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from ..._data.sample import Sample
from ..._docs import with_shared_docs
from ..._limits import check_repeats
from ..._messages import check_count, check_number
from ..._public import public
from ..._seeds import as_seed
from .._base import Classifier, Regressor
from .._importance import Groups, Importance
from .._trees.grower import add_predictions
from .._trees.layout import NODE, row_major
from .._weights import row_sizes
from .bins import MISSING, Bins
from .stages import Booster, as_shares, class_shares, outcome_columns, starting_scores

LARGEST_STEP = 20.0
"""In log odds. Where probabilities are near 0 or 1, an unbounded Newton step can diverge."""

SHARED_DOCS = """Parameters
    ----------
    n_trees : int, default=100
        The number of rounds.
    interaction_depth : int, default=1
        The number of splits in each tree. Each is made in the leaf where it gains most.
    shrinkage : float, default=0.1
        The share of each tree's step that is taken.
    n_minobsinnode : int, default=10
        The fewest rows in a leaf, among those drawn. A row with weight 2 counts twice.
    bag_fraction : float, default=1.0
        The share of the rows that each round draws, without replacement. ``method="gbm"`` sets
        it to 0.5, as R does.
    random_state : int, Generator, RandomState or None, default=None
        Seeds the draws.

    Attributes
    ----------
    relative_influence_ : ndarray of shape (n_features,)
        The squared error of the residuals that the splits on each column remove.
    feature_importances_ : ndarray of shape (n_features,)
        The same, as shares.

    Notes
    -----
    A column with more than 254 distinct values is split only at that many quantiles. Each split
    sends missing values to the side that suits them."""


class _TreeGrower:
    """Grows the trees of one fit, in working memory that they share."""

    def __init__(self, X: np.ndarray, weights: np.ndarray, n_splits: int, min_leaf: int) -> None:
        from . import kernels

        n_nodes = 2 * min(n_splits, len(X)) + 1
        self.kernel, self.bins = kernels.grow, Bins.of(X, weights)
        self.columns, self.weights, self.min_leaf = row_major(X.T), weights, float(min_leaf)
        self.leaves = np.empty(len(X), np.uint32)
        """Where every row, in the bag or not, ends in the last tree."""
        self.nodes, self.steps = np.zeros(n_nodes, NODE), np.empty(n_nodes)
        self.influence = np.zeros(X.shape[1])
        self.work = (
            np.empty(len(X), np.complex128),
            np.zeros(MISSING + 1, np.complex128),
            np.empty(len(X), np.uint32),
            np.empty((n_nodes, 2), np.int64),
            np.empty((n_nodes, kernels.PLAN_WIDTH)),
            self.leaves,
        )

    def grow(
        self, bag: np.ndarray, residuals: np.ndarray, curvatures: np.ndarray
    ) -> tuple[np.ndarray, np.ndarray]:
        """Return a tree's nodes and their Newton steps, which last until the next tree."""
        data = self.bins, self.columns, bag.copy(), self.weights, residuals, curvatures
        size = self.kernel(*data, self.min_leaf, self.work, self.nodes, self.steps, self.influence)
        return self.nodes[:size], self.steps[:size, None]


class _GBM(Booster):
    def __init__(
        self,
        n_trees: int = 100,
        *,
        interaction_depth: int = 1,
        shrinkage: float = 0.1,
        n_minobsinnode: int = 10,
        bag_fraction: float = 1.0,
        random_state: Any = None,
    ) -> None:
        self.n_trees = n_trees
        self.interaction_depth = interaction_depth
        self.shrinkage = shrinkage
        self.n_minobsinnode = n_minobsinnode
        self.bag_fraction = bag_fraction
        self.random_state = random_state

    def _n_rounds(self) -> int:
        return check_repeats("n.trees", self.n_trees)

    def _fit(self, sample: Sample) -> None:
        n_rounds = self._n_rounds()
        n_splits = check_count("interaction.depth", self.interaction_depth)
        min_leaf = check_count("n.minobsinnode", self.n_minobsinnode)
        shrinkage = check_number("shrinkage", self.shrinkage, 0, 1)
        fraction = check_number("bag.fraction", self.bag_fraction, 0, 1)
        if fraction == 0:
            raise ValueError("bag.fraction must be above 0, or a tree would have no rows.")
        weights = row_sizes(sample)
        sample = replace(sample, weights=weights).take(kept := np.flatnonzero(weights))
        X, rows = sample.X, np.arange(len(sample), dtype=np.uint32)
        grower = _TreeGrower(X, weights[kept], n_splits, min_leaf)
        rng = np.random.default_rng(as_seed(self.random_state))
        bag, n_drawn = rows, max(int(fraction * len(X)), 1)

        self._start = starting_scores(sample)
        outcomes = np.ascontiguousarray(outcome_columns(sample).T)
        scores = np.repeat(self._start[:, None], len(X), axis=1)
        means, curvatures, limit = scores, np.ones_like(scores), np.inf
        trees: list[tuple[list, list]] = [([], []) for _ in outcomes]
        for _ in range(n_rounds):
            if n_drawn < len(X):
                bag = rng.choice(rows, n_drawn, replace=False, shuffle=False)
                bag.sort()  # so that memory is read in order
            if sample.classes is not None:
                means = np.ascontiguousarray(class_shares(scores.T).T)
                curvatures, limit = means * (1 - means), LARGEST_STEP
            for column, residuals in enumerate(outcomes - means):
                nodes, steps = grower.grow(bag, residuals, curvatures[column])
                values = shrinkage * steps.clip(-limit, limit)
                scores[column] += values.take(grower.leaves)
                trees[column][0].append(nodes.tobytes())
                trees[column][1].append(values)
        self._trees = [_end_to_end(*each) for each in trees]
        self._rounds_fitted, self.relative_influence_ = n_rounds, grower.influence
        self.feature_importances_ = as_shares(grower.influence)

    def _scores(self, X: np.ndarray, sizes: Sequence[int]) -> np.ndarray:
        X, rows = row_major(X), np.arange(len(X), dtype=np.uint32)
        scores = np.empty((len(sizes), len(X), len(self._trees)))
        for column, (nodes, values, starts) in enumerate(self._trees):
            totals, done = np.full((len(X), 1), self._start[column]), 0
            for stage in np.argsort(sizes):
                add_predictions(nodes, values, starts[done : sizes[stage] + 1], X, rows, totals)
                scores[stage, :, column], done = totals[:, 0], sizes[stage]
        return scores

    def _importance(self, groups: Groups, sample: Sample | None) -> Importance:
        influence = Importance(self.relative_influence_, "relative influence", additive=True)
        return influence.fold(groups)


def _end_to_end(nodes: list[bytes], values: list[np.ndarray]) -> tuple[np.ndarray, ...]:
    """Join trees into their nodes, their values, and the place where each starts."""
    starts = np.cumsum([0, *map(len, values)])
    return np.frombuffer(bytearray().join(nodes), NODE), np.concatenate(values), starts


@public("models")
@with_shared_docs(shared=SHARED_DOCS)
class GBMRegressor(Regressor, _GBM):
    """Gradient boosting of the squared error, as in R's gbm.

    {shared}

    Examples
    --------
    >>> from sklearn_caretlike.datasets import load_sacramento
    >>> from sklearn_caretlike.models import GBMRegressor
    >>> homes = load_sacramento()
    >>> X = homes[["beds", "sqft", "latitude"]]
    >>> model = GBMRegressor(interaction_depth=2).fit(X, homes["price"])
    >>> X.columns[model.relative_influence_.argmax()]
    'sqft'
    """


@public("models")
@with_shared_docs(shared=SHARED_DOCS)
class GBMClassifier(Classifier, _GBM):
    """Gradient boosting of the log loss, as in R's gbm.

    With more than two classes, each round grows a tree for each class.

    {shared}

    Examples
    --------
    >>> from sklearn_caretlike.datasets import load_penguins
    >>> from sklearn_caretlike.models import GBMClassifier
    >>> penguins = load_penguins()
    >>> X = penguins[["bill_length_mm", "flipper_length_mm"]]
    >>> GBMClassifier().fit(X, penguins["species"]).predict(X.head(2)).tolist()
    ['Adelie', 'Adelie']
    """
