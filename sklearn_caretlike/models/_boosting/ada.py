"""scikit-learn's AdaBoost, with shares of the vote as probabilities."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from ..._data.sample import Sample
from ..._limits import check_repeats
from ..._messages import check_count, check_number
from ..._public import public
from ..._seeds import as_seed
from .._base import Classifier
from .stages import Booster, weighted_rows


@public("models")
class AdaBoostM1Classifier(Classifier, Booster):
    """AdaBoost.M1, extended to more than two classes by SAMME.

    A class's probability is its share of the trees' weighted vote. It ranks rows, but is not
    calibrated. It has no importance of its own, because its late trees chase noise.

    Parameters
    ----------
    n_iter : int, default=100
        The most trees. A perfect or useless tree ends the boosting early.
    maxdepth : int, default=3
        The depth of each tree.
    nu : float, default=1.0
        The learning rate.
    random_state : int, Generator, RandomState or None, default=None
        Breaks ties between splits.

    Attributes
    ----------
    booster_ : sklearn.ensemble.AdaBoostClassifier
        The fitted trees. Its classes are positions in ``classes_``.

    Examples
    --------
    >>> from sklearn_caretlike.datasets import load_penguins
    >>> from sklearn_caretlike.models import AdaBoostM1Classifier
    >>> penguins = load_penguins(dropna=True)
    >>> X = penguins[["bill_length_mm", "flipper_length_mm"]]
    >>> model = AdaBoostM1Classifier(20, random_state=0).fit(X, penguins["species"])
    >>> model.predict(X.head(2)).tolist()
    ['Adelie', 'Adelie']
    """

    _allows_nan = False

    def __init__(
        self, n_iter: int = 100, *, maxdepth: int = 3, nu: float = 1.0, random_state: Any = None
    ) -> None:
        self.n_iter = n_iter
        self.maxdepth = maxdepth
        self.nu = nu
        self.random_state = random_state

    def _n_rounds(self) -> int:
        return check_repeats("nIter", self.n_iter)

    def _fit(self, sample: Sample) -> None:
        from sklearn.ensemble import AdaBoostClassifier
        from sklearn.tree import DecisionTreeClassifier

        X, y, weights = weighted_rows(sample, merge=True)
        self._rounds_fitted, self._n_classes = self._n_rounds(), len(sample.labels)
        self.booster_ = AdaBoostClassifier(
            DecisionTreeClassifier(max_depth=check_count("maxdepth", self.maxdepth)),
            n_estimators=self._rounds_fitted,
            learning_rate=check_number("nu", self.nu, strict=True),
            random_state=as_seed(self.random_state),
        ).fit(X, y.astype(np.intp), weights)

    def _predict_stages(self, X: np.ndarray, sizes: Sequence[int]) -> np.ndarray:
        votes, rows = np.zeros((len(sizes), len(X), self._n_classes)), np.arange(len(X))
        for number, tree in enumerate(self.booster_.estimators_):
            stages = np.flatnonzero(np.greater(sizes, number))
            votes[stages[:, None], rows, tree.predict(X)] += self.booster_.estimator_weights_[
                number
            ]
        return votes / votes.sum(axis=2, keepdims=True)
