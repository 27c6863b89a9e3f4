"""Friedman's stochastic gradient boosting, with the parameters of R's gbm."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np
from sklearn.utils import gen_batches

from ..._data.sample import Sample
from ..._docs import with_shared_docs
from ..._limits import check_repeats
from ..._messages import check_count, check_number
from ..._public import public
from .._base import Classifier, Regressor
from .._importance import Groups, Importance
from .._trees.bagging import tree_seeds
from .._trees.grower import add_predictions
from .._trees.layout import NODE, row_major
from .._weights import row_sizes
from .bins import Bins
from .stages import Booster, as_shares, outcome_columns, starting_scores

SCORES_PER_CALL = 2**17
"""Rounds run in compiled batches of about this many scores, so that a fit can be interrupted."""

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
        from . import kernels

        n_rounds = self._n_rounds()
        n_splits = check_count("interaction.depth", self.interaction_depth)
        min_leaf = check_count("n.minobsinnode", self.n_minobsinnode)
        shrinkage = check_number("shrinkage", self.shrinkage, 0, 1)
        fraction = check_number("bag.fraction", self.bag_fraction, 0, 1)
        if fraction == 0:
            raise ValueError("bag.fraction must be above 0, or a tree would have no rows.")
        weights = row_sizes(sample)
        sample = replace(sample, weights=weights).take(kept := np.flatnonzero(weights))
        self._start, X = starting_scores(sample), sample.X
        outcomes = np.ascontiguousarray(outcome_columns(sample).T)
        fit = kernels.Training(
            bins=Bins.of(X, weights[kept]),
            columns=row_major(X.T),
            weights=weights[kept],
            outcomes=outcomes,
            has_classes=sample.classes is not None,
            min_leaf=float(min_leaf),
            shrinkage=float(shrinkage),
            n_drawn=max(int(fraction * len(X)), 1),
            random=tree_seeds(self.random_state, 1),
            bag=np.empty(len(X) + 1, np.uint32),
            scores=np.repeat(self._start[:, None], len(X), axis=1),
            residuals=np.empty_like(outcomes),
            curvatures=np.empty_like(outcomes),
            influence=np.zeros(X.shape[1]),
        )
        n_nodes = 2 * min(n_splits, len(X)) + 1
        work, batches = kernels.Scratch.of(len(X), fit.n_drawn, n_nodes), []
        for batch in gen_batches(n_rounds, max(SCORES_PER_CALL // outcomes.size, 1)):
            sizes = np.empty((len(outcomes), batch.stop - batch.start), np.int64)
            nodes, values = (np.zeros((*sizes.shape, n_nodes), kind) for kind in (NODE, float))
            kernels.boost(fit, work, nodes, values, sizes)
            batches.append(list(map(_without_gaps, nodes, values, sizes)))
        self._trees = [_end_to_end(parts) for parts in zip(*batches, strict=True)]
        self._rounds_fitted, self.relative_influence_ = n_rounds, fit.influence
        self.feature_importances_ = as_shares(fit.influence)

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


def _without_gaps(nodes: np.ndarray, values: np.ndarray, sizes: np.ndarray) -> tuple:
    """Drop the room that each tree left unused. The nodes become bytes, which join far faster."""
    used = np.arange(nodes.shape[1]) < sizes[:, None]
    return nodes.view(f"V{NODE.itemsize}")[used], values[used], sizes


def _end_to_end(parts: Sequence[tuple]) -> tuple[np.ndarray, ...]:
    """Join batches of trees into their nodes, their values, and the place where each starts."""
    nodes, values, sizes = map(np.concatenate, zip(*parts, strict=True))
    return nodes.view(NODE), values[:, None], np.append(0, sizes.cumsum())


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
