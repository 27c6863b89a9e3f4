"""xgboost's trees, for labels of any type. xgboost is imported only when a model is fitted."""

from collections.abc import Sequence
from types import ModuleType
from typing import Any

import numpy as np
from joblib import effective_n_jobs

from ..._data.sample import Sample
from ..._docs import with_shared_docs
from ..._limits import check_repeats
from ..._messages import check_count, check_number
from ..._public import public
from ..._seeds import as_seed
from .._base import Classifier, Regressor
from .._importance import Groups, Importance
from .stages import Booster, as_shares, weighted_rows

SHARED_DOCS = """It needs ``pip install 'sklearn-caretlike[xgboost]'``.

    Parameters
    ----------
    nrounds : int, default=100
        The number of rounds.
    max_depth : int, default=6
        The depth of each tree; 0 sets no limit.
    eta : float, default=0.3
        The share of each tree's step that is taken.
    gamma : float, default=0.0
        The least fall in the loss for which a split is made.
    colsample_bytree : float, default=1.0
        The share of the columns that each tree draws.
    min_child_weight : float, default=1.0
        The least sum of the loss's second derivatives in a leaf.
    subsample : float, default=1.0
        The share of the rows that each tree draws.
    reg_lambda, reg_alpha : float, default=1.0 and 0.0
        The L2 and L1 penalties on the values of the leaves.
    n_jobs : int, default=1
        The number of threads; -1 uses every core.
    random_state : int, Generator, RandomState or None, default=None
        Seeds the draws.

    Attributes
    ----------
    booster_ : xgboost.Booster
        The fitted trees. Its classes are positions in ``classes_``.
    feature_importances_ : ndarray of shape (n_features,)
        Each column's share of the total gain."""


def _xgboost() -> ModuleType:
    try:
        import xgboost
    except ImportError as error:
        raise ImportError(
            "xgbTree needs xgboost. Install it with: pip install 'sklearn-caretlike[xgboost]'"
        ) from error
    return xgboost


class _XGB(Booster):
    def __init__(
        self,
        nrounds: int = 100,
        *,
        max_depth: int = 6,
        eta: float = 0.3,
        gamma: float = 0.0,
        colsample_bytree: float = 1.0,
        min_child_weight: float = 1.0,
        subsample: float = 1.0,
        reg_lambda: float = 1.0,
        reg_alpha: float = 0.0,
        n_jobs: int | None = 1,
        random_state: Any = None,
    ) -> None:
        self.nrounds = nrounds
        self.max_depth = max_depth
        self.eta = eta
        self.gamma = gamma
        self.colsample_bytree = colsample_bytree
        self.min_child_weight = min_child_weight
        self.subsample = subsample
        self.reg_lambda = reg_lambda
        self.reg_alpha = reg_alpha
        self.n_jobs = n_jobs
        self.random_state = random_state

    def _n_rounds(self) -> int:
        return check_repeats("nrounds", self.nrounds)

    def _settings(self, n_classes: int) -> dict[str, Any]:
        loss: dict[str, Any] = {"objective": "binary:logistic" if n_classes else "reg:squarederror"}
        if n_classes > 2:
            loss = {"objective": "multi:softprob", "num_class": n_classes}
        return loss | {
            "max_depth": check_count("max_depth", self.max_depth, 0),
            "eta": check_number("eta", self.eta, 0, 1),
            "gamma": check_number("gamma", self.gamma),
            "colsample_bytree": check_number("colsample_bytree", self.colsample_bytree, 0, 1),
            "min_child_weight": check_number("min_child_weight", self.min_child_weight),
            "subsample": check_number("subsample", self.subsample, 0, 1),
            "lambda": check_number("lambda", self.reg_lambda),
            "alpha": check_number("alpha", self.reg_alpha),
            "nthread": effective_n_jobs(check_count("nthread", self.n_jobs or 1, -1)),
            "seed": as_seed(self.random_state),
        }

    def _fit(self, sample: Sample) -> None:
        xgboost, settings = _xgboost(), self._settings(len(sample.labels))
        # Rows that are drawn at random must be drawn one by one.
        X, y, weights = weighted_rows(sample, merge=settings["subsample"] == 1)
        rows = xgboost.DMatrix(X, y, weight=weights, nthread=settings["nthread"])
        self._rounds_fitted = self._n_rounds()
        self.booster_ = xgboost.train(settings, rows, self._rounds_fitted)
        gains = self.booster_.get_score(importance_type="total_gain")
        self.feature_importances_ = as_shares(
            np.array([gains.get(f"f{column}", 0.0) for column in range(X.shape[1])])
        )

    def _scores(self, X: np.ndarray, sizes: Sequence[int]) -> np.ndarray:
        margins = [
            self.booster_.inplace_predict(X, iteration_range=(0, size), predict_type="margin")
            for size in sizes
        ]
        return np.array(margins, dtype=np.float64).reshape(len(sizes), len(X), -1)

    def _importance(self, groups: Groups, sample: Sample | None) -> Importance:
        return Importance(self.feature_importances_, "total gain", additive=True).fold(groups)


@public("models")
@with_shared_docs(shared=SHARED_DOCS)
class XGBTreeRegressor(Regressor, _XGB):
    """Boosting of the squared error by xgboost, with caret's parameter names.

    {shared}

    Examples
    --------
    >>> from sklearn_caretlike.datasets import load_sacramento
    >>> from sklearn_caretlike.models import XGBTreeRegressor
    >>> homes = load_sacramento()
    >>> X = homes[["beds", "sqft", "latitude"]]
    >>> model = XGBTreeRegressor(20, max_depth=2).fit(X, homes["price"])
    >>> X.columns[model.feature_importances_.argmax()]
    'sqft'
    """


@public("models")
@with_shared_docs(shared=SHARED_DOCS)
class XGBTreeClassifier(Classifier, _XGB):
    """Boosting of the log loss by xgboost, with caret's parameter names and labels of any type.

    {shared}

    Examples
    --------
    >>> from sklearn_caretlike.datasets import load_penguins
    >>> from sklearn_caretlike.models import XGBTreeClassifier
    >>> penguins = load_penguins()
    >>> X = penguins[["bill_length_mm", "flipper_length_mm"]]
    >>> XGBTreeClassifier(20).fit(X, penguins["species"]).predict(X.head(2)).tolist()
    ['Adelie', 'Adelie']
    """
