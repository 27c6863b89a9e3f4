"""Random forests, extremely randomised trees and bagged trees."""

from collections.abc import Callable, Iterable, Sequence
from math import isqrt
from typing import Any

import numpy as np
from joblib import Parallel, delayed, effective_n_jobs

from ..._data.sample import Sample
from ..._display.numbers import format_number, format_share
from ..._display.report import Block, Fields, PrintableEstimator
from ..._docs import with_shared_docs
from ..._limits import check_limit, check_repeats
from ..._messages import check_choice, check_count, check_number
from ..._public import public
from .._base import Classifier, Learner, Regressor
from .._importance import Groups, Importance
from .bagging import Bagging, tree_seeds
from .grower import ROUNDING_ALLOWANCE, add_predictions, depth_limit
from .layout import Coded, Rules, row_major

MAX_LEAF_VALUES = 2_000_000_000
ROWS_PER_GROVE = 20_000
"""Trees are grown in groves of about this many rows in all, whatever the number of threads."""
ROWS_PER_PREDICTION = (2**11, 2**17)
"""The least that repays a thread, and the most that leaves a prediction quick to interrupt."""
SHARE_WITHOUT_REPLACEMENT = 0.632

_PARAMETERS = """ntree : int, default=500
        The number of trees.
    mtry : int or "all", optional
        The columns tried at each split: by default a third of them for a number, and their square
        root for classes. If none of those can split a node, more are tried.
    nodesize : int, optional
        A node of this many rows or fewer is not split: by default 5 for a number, 1 for classes.
    maxdepth : int, optional
        The most splits from the root to a leaf.
    splitrule : str, optional
        ``"variance"`` for a number; ``"gini"`` or ``"information"`` for classes; or
        ``"extratrees"``, which tries only random cuts of each column. By default the first.
    n_random_cuts : int, default=1
        The cuts of each column that ``"extratrees"`` tries.
    replace : bool, default=True
        Whether each tree draws its rows with replacement.
    sample_fraction : float, optional
        The share of the rows that it draws: by default 1 with replacement, and 0.632 without.
    oob_importance : bool, default=True
        Whether `fit` measures ``permutation_importances_``.
    n_jobs : int, optional
        The number of threads. The result does not depend on it.
    random_state : int, RandomState or Generator, optional
        It seeds the draws."""

_ATTRIBUTES = """oob_error_ : float
        The mean squared error, or the error rate, of the out-of-bag predictions.
    permutation_importances_ : ndarray of shape (n_features,) or None
        The mean rise in a tree's out-of-bag error when a column's values are shuffled. None if it
        was not asked for, or no row is out of bag.
    impurity_importances_ : ndarray of shape (n_features,)
        The mean decrease in impurity by each column. It favours columns with many values.
    feature_importances_ : ndarray of shape (n_features,)
        The same, as shares that sum to 1.
    mtry_ : int
        The columns tried at each split; never more than there are.
    n_features_in_ : int
        The number of columns seen in `fit`.
    feature_names_in_ : ndarray of str
        Their names, if they had any."""


def usual_mtry(n_columns: int, task: str) -> int:
    """Return Breiman's number of columns to try."""
    return max(n_columns // 3, 1) if task == "regression" else isqrt(n_columns)


class BaseForest(Learner, PrintableEstimator):
    """What the two forests share."""

    _allows_nan = True

    def __init__(
        self,
        ntree: int = 500,
        *,
        mtry: int | str | None = None,
        nodesize: int | None = None,
        maxdepth: int | None = None,
        splitrule: str | None = None,
        n_random_cuts: int = 1,
        replace: bool = True,
        sample_fraction: float | None = None,
        oob_importance: bool = True,
        n_jobs: int | None = None,
        random_state: Any = None,
    ) -> None:
        self.ntree = ntree
        self.mtry = mtry
        self.nodesize = nodesize
        self.maxdepth = maxdepth
        self.splitrule = splitrule
        self.n_random_cuts = n_random_cuts
        self.replace = replace
        self.sample_fraction = sample_fraction
        self.oob_importance = oob_importance
        self.n_jobs = n_jobs
        self.random_state = random_state

    def _n_trees(self) -> int:
        return check_repeats("ntree", self.ntree)

    def _fraction(self) -> float:
        if self.sample_fraction is None:
            return 1.0 if self.replace else SHARE_WITHOUT_REPLACEMENT
        return check_number("sample_fraction", self.sample_fraction, 1e-9, 1)

    def _rules(self, n_columns: int) -> Rules:
        is_regression = self._task == "regression"
        rules = ["variance"] if is_regression else ["gini", "information"]
        rule = check_choice("splitrule", self.splitrule or rules[0], [*rules, "extratrees"])
        named = {None: usual_mtry(n_columns, self._task), "all": n_columns}
        mtry = named[self.mtry] if self.mtry in (None, "all") else check_count("mtry", self.mtry)
        nodesize = (5 if is_regression else 1) if self.nodesize is None else self.nodesize
        return Rules(
            mtry=min(mtry, n_columns),
            min_split=check_count("nodesize", nodesize) / ROUNDING_ALLOWANCE,
            min_leaf=0.0,
            max_depth=depth_limit(self.maxdepth),
            entropy=rule == "information",
            n_cuts=check_repeats("n_random_cuts", self.n_random_cuts) * (rule == "extratrees"),
            shuffle=True,
        )

    def _check_size(self, sample: Sample) -> None:
        size = max(round(self._fraction() * len(sample)), 1)
        most_leaves = min(size, 2 ** min(depth_limit(self.maxdepth), size.bit_length()))
        n_values = most_leaves * self._n_trees() * max(len(sample.labels), 1)
        fix = "Use fewer trees or classes, or set the trees' greatest depth."
        check_limit("A forest's trees times rows times classes", n_values, MAX_LEAF_VALUES, fix)

    def _in_threads(self, work: Callable[[Any], Any], parts: Sequence[Any]) -> Iterable[Any]:
        if len(parts) == 1 or effective_n_jobs(self.n_jobs) == 1:
            return map(work, parts)
        parallel = Parallel(self.n_jobs, require="sharedmem", return_as="generator")
        return parallel(delayed(work)(part) for part in parts)

    def _fit(self, sample: Sample) -> None:
        bagging = Bagging.of(self, sample, Coded.of(sample), np.arange(len(sample)))
        seeds = tree_seeds(self.random_state, self._n_trees())
        step = min(max(ROWS_PER_GROVE // len(sample), 4), 50)
        parts = [seeds[first : first + step] for first in range(0, len(seeds), step)]
        self._groves, sums = [], [0] * 5
        for grove in self._in_threads(lambda part: bagging.grove(part, self.oob_importance), parts):
            self._groves.append(tuple(grove[:3]))
            sums = [total + part for total, part in zip(sums, grove[3:], strict=True)]
        gains, totals, counts, losses, n_judged = map(np.asarray, sums)
        self.mtry_, self._size = bagging.rules.mtry, len(seeds)
        self.impurity_importances_ = gains / len(seeds)
        self.feature_importances_ = gains / (gains.sum() or 1)
        self.permutation_importances_ = losses / n_judged if n_judged else None
        with np.errstate(invalid="ignore"):
            errors = self._record_out_of_bag(totals / counts[:, None], sample.y)
            weights = bagging.draw.weights * (counts > 0)
            self.oob_error_ = float(np.nansum(weights * errors) / weights.sum())

    def _record_out_of_bag(self, predicted: np.ndarray, y: np.ndarray) -> np.ndarray:
        """Store the out-of-bag predictions, and return each row's error."""
        raise NotImplementedError

    def _predict(self, X: np.ndarray) -> np.ndarray:
        X, totals = row_major(X), np.zeros((len(X), self._groves[0][1].shape[1]))
        # Few, long parts, since each has to load every tree into the cache again.
        step = int(np.clip(-(-len(X) // effective_n_jobs(self.n_jobs)), *ROWS_PER_PREDICTION))

        def add_up(first: int) -> None:
            rows = np.arange(first, min(first + step, len(X)), dtype=np.uint32)
            for nodes, values, starts in self._groves:
                add_predictions(nodes, values, starts, X, rows, totals[first:])

        list(self._in_threads(add_up, range(0, len(X), step)))
        return (totals[:, 0] if self._task == "regression" else totals) / self._size

    def _importance(self, groups: Groups, sample: Sample | None) -> Importance:
        if self.permutation_importances_ is None:
            return Importance(self.impurity_importances_, "mean decrease in impurity", True).fold(
                groups
            )
        error = "MSE" if self._task == "regression" else "error rate"
        measure = f"rise in out-of-bag {error} under permutation"
        return Importance(self.permutation_importances_, measure, True).fold(groups)

    def _report(self) -> list[Block]:
        pairs = [
            ("Number of trees", str(self._size)),
            ("Columns tried at each split", str(self.mtry_)),
        ]
        if self._task == "regression" and not np.isnan(self.oob_error_):
            pairs.append(("Out-of-bag RMSE", format_number(np.sqrt(self.oob_error_))))
        elif not np.isnan(self.oob_error_):
            pairs.append(("Out-of-bag error rate", format_share(self.oob_error_)))
        return [f"Forest of {self._task} trees", Fields(pairs)]


@public("models")
@with_shared_docs(parameters=_PARAMETERS, attributes=_ATTRIBUTES)
class ForestRegressor(Regressor, BaseForest):
    """A random forest for a number: the mean of unpruned trees, each on its own draw of rows.

    Splits are exact. Missing values and weights are handled as in :class:`TreeRegressor`.

    Parameters
    ----------
    {parameters}

    Attributes
    ----------
    oob_prediction_ : ndarray of shape (n_samples,)
        For each training row, the mean of the trees that did not draw it; NaN if all did.
    {attributes}

    Examples
    --------
    >>> from sklearn_caretlike.datasets import load_sacramento
    >>> from sklearn_caretlike.models import ForestRegressor
    >>> homes = load_sacramento()
    >>> X = homes[["beds", "sqft", "latitude", "longitude"]]
    >>> forest = ForestRegressor(100, random_state=0).fit(X, homes["price"])
    >>> X.columns[forest.permutation_importances_.argmax()]
    'sqft'
    """

    def _record_out_of_bag(self, predicted: np.ndarray, y: np.ndarray) -> np.ndarray:
        self.oob_prediction_ = predicted[:, 0]
        return (self.oob_prediction_ - y) ** 2


@public("models")
@with_shared_docs(parameters=_PARAMETERS, attributes=_ATTRIBUTES)
class ForestClassifier(Classifier, BaseForest):
    """A random forest for classes. Its probabilities are the mean of its leaves' class shares.

    Splits are exact. Missing values and weights are handled as in :class:`TreeRegressor`.

    Parameters
    ----------
    {parameters}

    Attributes
    ----------
    classes_ : ndarray of shape (n_classes,)
        The sorted labels.
    oob_decision_function_ : ndarray of shape (n_samples, n_classes)
        For each training row, the probabilities from the trees that did not draw it.
    {attributes}

    Examples
    --------
    >>> from sklearn_caretlike.datasets import load_penguins
    >>> from sklearn_caretlike.models import ForestClassifier
    >>> penguins = load_penguins()
    >>> X = penguins.select_dtypes("number")
    >>> ForestClassifier(100, random_state=0).fit(X, penguins["species"]).oob_error_ < 0.05
    True
    """

    def _record_out_of_bag(self, predicted: np.ndarray, y: np.ndarray) -> np.ndarray:
        self.oob_decision_function_ = predicted
        return predicted.argmax(axis=1) != y
