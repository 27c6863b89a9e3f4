"""Single trees, grown and pruned as rpart does."""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
import pandas as pd
from sklearn.utils.validation import check_is_fitted

from ..._data.sample import Predictions, Sample, Split
from ..._display.report import Block, PrintableEstimator
from ..._display.tree_plot import plot_tree
from ..._messages import check_count, check_number
from ..._public import public
from .._base import Classifier, Learner, Regressor
from .._importance import Groups, Importance
from .._weights import row_sizes, size_weights
from .grower import ROUNDING_ALLOWANCE, Grower, depth_limit, is_entropy, leaves_of
from .layout import GAIN, Coded, Grown, Rules, row_major
from .node_table import Dummy, TreeSummary, node_table
from .pruning import complexities, complexity_table, cut_back, prune

USUAL_MINSPLIT = 20


class BaseTree(Learner, PrintableEstimator):
    """What the two trees share."""

    _allows_nan = True
    cp: float
    minsplit: int | None
    minbucket: int | None
    maxdepth: int | None

    def _rules(self, n_columns: int) -> Rules:
        minsplit, minbucket = self.minsplit, self.minbucket
        if minbucket is not None:
            minbucket = check_count("minbucket", minbucket)
        if minsplit is None:
            minsplit = USUAL_MINSPLIT if minbucket is None else 3 * minbucket
        minsplit = check_count("minsplit", minsplit)
        return Rules(
            mtry=n_columns,
            min_split=minsplit * ROUNDING_ALLOWANCE,
            min_leaf=(minbucket or round(minsplit / 3)) * ROUNDING_ALLOWANCE,
            max_depth=depth_limit(self.maxdepth),
            cp=check_number("cp", self.cp),
            entropy=is_entropy(getattr(self, "split", "gini")),
        )

    def _fit(self, sample: Sample) -> None:
        rules = self._rules(sample.X.shape[1])
        weights = row_sizes(sample)
        data = Coded.of(sample)
        grown = Grower(data, rules, len(sample)).grow(weights)
        self._had_missing = data.has_missing
        self._dummies: dict[int, Dummy] = {}
        tree, limits = prune(grown, complexities(grown, rules.max_depth), rules.cp)
        self._nodes, self._values, self._facts = tree
        self.cp_table_ = pd.DataFrame(complexity_table(tree, limits, rules.cp))
        self.n_leaves_ = len(tree.nodes) // 2 + 1
        gains = column_gains(tree, sample.X.shape[1])
        self.feature_importances_ = gains / (gains.sum() or 1)

    def _predict(self, X: np.ndarray) -> np.ndarray:
        values = self._values[leaves_of(self._nodes, row_major(X), np.arange(len(X)))]
        return values[:, 0] if self._task == "regression" else values

    def _importance(self, groups: Groups, sample: Sample | None) -> Importance:
        return Importance(self.feature_importances_, "decrease in impurity", True).fold(groups)

    def _name_levels(self, coder: Any) -> None:
        """Learn which level each dummy stands for, from the DummyCoder that made the columns."""
        for source, name in enumerate(coder._labels_in):
            if name in coder.levels_:
                for own, column in enumerate(np.flatnonzero(coder.sources_ == source).tolist(), 1):
                    self._dummies[column] = (name, list(coder.levels_[name]), own)

    def nodes(self) -> pd.DataFrame:
        """List the nodes, depth first.

        Returns
        -------
        pandas.DataFrame
            By node, where the children of k are 2k and 2k + 1: ``depth``; the ``column`` and
            ``condition`` that lead to it; ``is_leaf``; its weight of rows ``n``; its squared error
            or misclassified weight, ``loss``; its ``prediction``; and ``prob_<class>`` for each
            class. Conditions round their thresholds to 7 digits.
        """
        check_is_fitted(self)
        names = getattr(self, "feature_names_in_", [f"x{i}" for i in range(self.n_features_in_)])
        tree, classes = Grown(self._nodes, self._values, self._facts), vars(self).get("classes_")
        return node_table(tree, names, self._dummies, self._had_missing, classes)

    def summary(self) -> TreeSummary:
        """Return the rules and the cp table.

        Returns
        -------
        TreeSummary
            It prints as the tree does.
        """
        return TreeSummary(self.nodes(), self.cp_table_.copy())

    def plot(self, ax: Any = None, max_depth: int | None = 4) -> Any:
        """Draw the tree from left to right, with each rule on its branch.

        Parameters
        ----------
        ax : matplotlib.axes.Axes, optional
            Where to draw, with the text shrunk to fit; by default a new figure of the right size.
        max_depth : int or None, default=4
            The most splits to show from the root; None shows all.

        Returns
        -------
        matplotlib.axes.Axes
            The axes.
        """
        return plot_tree(self.nodes(), max_depth, ax)

    def _report(self) -> list[Block]:
        return self.summary()._report()


def column_gains(tree: Grown, n_columns: int) -> np.ndarray:
    """Add up, by column, the impurity that a tree's splits remove."""
    return np.bincount(tree.nodes["column"], tree.facts[:, GAIN], n_columns)


def as_predictions(values: np.ndarray) -> Predictions:
    """Turn (candidates, rows, 1) means or (candidates, rows, classes) shares into predictions."""
    return Predictions(values[:, :, 0]) if values.shape[2] == 1 else Predictions.from_proba(values)


def predict_prunings(
    prepared: tuple[Sample, Coded], splits: Sequence[Split], trees: Sequence[BaseTree]
) -> Iterator[Predictions]:
    """Grow one tree for each split, and prune it to each candidate's ``cp`` and ``maxdepth``."""
    sample, data = prepared
    wanted = [tree._rules(len(data.ranks)) for tree in trees]
    depths = {rules.max_depth for rules in wanted}
    largest = wanted[0]._replace(cp=min(rules.cp for rules in wanted), max_depth=max(depths))
    grower = Grower(data, largest, len(sample))
    for train, test in splits:
        counts = np.bincount(train, minlength=len(sample))
        grown = grower.grow(counts * size_weights(sample.weights, train, len(sample)))
        limits = {depth: complexities(grown, depth) for depth in depths}
        pruned = (cut_back(grown.nodes, limits[rules.max_depth], rules.cp) for rules in wanted)
        yield as_predictions(grown.values[[leaves_of(nodes, data.X, test) for nodes in pruned]])


@public("models")
class TreeRegressor(Regressor, BaseTree):
    """A regression tree, as R's rpart grows and prunes it.

    Of the subtrees of the full tree it keeps the one that minimises
    ``squared error / the root's squared error + cp x splits``. Splits are exact. Missing values go
    to the side that suits them or, where training met none, to the larger side.

    Parameters
    ----------
    cp : float, default=0.01
        The share of the root's error that a split must remove to be kept.
    minsplit : int, optional
        The fewest rows that a node needs to be split: 20, or three times ``minbucket``.
    minbucket : int, optional
        The fewest rows in a leaf: a third of ``minsplit``.
    maxdepth : int or None, default=30
        The most splits from the root to a leaf.

    Attributes
    ----------
    cp_table_ : pandas.DataFrame
        For each nested subtree: the least ``CP`` that gives it, its splits ``nsplit``, and its
        training error relative to the root's, ``rel_error``.
    n_leaves_ : int
        The number of leaves.
    feature_importances_ : ndarray of shape (n_features,)
        Each column's share of the impurity that the splits remove.
    n_features_in_ : int
        The number of columns seen in `fit`.
    feature_names_in_ : ndarray of str
        Their names, if they had any.

    Notes
    -----
    Node sizes are sums of weights. Whole-number weights that start at 1 count as repeated rows,
    and any others are scaled to a mean of 1.

    Examples
    --------
    >>> from sklearn_caretlike.datasets import load_sacramento
    >>> from sklearn_caretlike.models import TreeRegressor
    >>> homes = load_sacramento()
    >>> TreeRegressor(cp=0.05).fit(homes[["sqft", "beds"]], homes["price"]).n_leaves_
    4
    """

    def __init__(
        self,
        cp: float = 0.01,
        *,
        minsplit: int | None = None,
        minbucket: int | None = None,
        maxdepth: int | None = 30,
    ) -> None:
        self.cp = cp
        self.minsplit = minsplit
        self.minbucket = minbucket
        self.maxdepth = maxdepth


@public("models")
class TreeClassifier(Classifier, BaseTree):
    """A classification tree, as R's rpart grows and prunes it.

    It splits by impurity, and keeps the subtree that minimises
    ``misclassified rows / the root's misclassified rows + cp x splits``. Missing values and
    weights are handled as in :class:`TreeRegressor`.

    Parameters
    ----------
    cp : float, default=0.01
        The share of the root's errors that a split must remove to be kept.
    minsplit : int, optional
        The fewest rows that a node needs to be split: 20, or three times ``minbucket``.
    minbucket : int, optional
        The fewest rows in a leaf: a third of ``minsplit``.
    maxdepth : int or None, default=30
        The most splits from the root to a leaf.
    split : {"gini", "information"}, default="gini"
        The measure of impurity.

    Attributes
    ----------
    classes_ : ndarray of shape (n_classes,)
        The sorted labels.
    cp_table_ : pandas.DataFrame
        For each nested subtree: the least ``CP`` that gives it, its splits ``nsplit``, and its
        training error relative to the root's, ``rel_error``.
    n_leaves_ : int
        The number of leaves.
    feature_importances_ : ndarray of shape (n_features,)
        Each column's share of the impurity that the splits remove.
    n_features_in_ : int
        The number of columns seen in `fit`.
    feature_names_in_ : ndarray of str
        Their names, if they had any.

    Examples
    --------
    >>> from sklearn_caretlike.datasets import load_penguins
    >>> from sklearn_caretlike.models import TreeClassifier
    >>> penguins = load_penguins()
    >>> X = penguins[["bill_length_mm", "flipper_length_mm"]]
    >>> TreeClassifier(cp=0.1).fit(X, penguins["species"]).cp_table_["nsplit"].tolist()
    [0, 1, 2]
    """

    def __init__(
        self,
        cp: float = 0.01,
        *,
        minsplit: int | None = None,
        minbucket: int | None = None,
        maxdepth: int | None = 30,
        split: str = "gini",
    ) -> None:
        self.cp = cp
        self.minsplit = minsplit
        self.minbucket = minbucket
        self.maxdepth = maxdepth
        self.split = split
