"""Regression on a few components of the predictors: principal ones, or partial least squares.

scikit-learn's PCA and PLSRegression take no weights, and go on past the rank of the data.
"""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
from scipy.special import softmax

from .._data.sample import Predictions, Sample, Split
from .._limits import check_decomposable
from .._messages import check_count
from .._public import public
from ._base import Classifier, Learner, Regressor
from ._importance import spread

ROUNDING = 1e-14


class _Components(Learner):
    def __init__(self, ncomp: int | None = None) -> None:
        self.ncomp = ncomp

    def _most(self, n_columns: int) -> int:
        return n_columns if self.ncomp is None else min(check_count("ncomp", self.ncomp), n_columns)

    @staticmethod
    def _components(X: np.ndarray, Y: np.ndarray, most: int) -> tuple[np.ndarray, np.ndarray]:
        """Return rotations (columns, k) to orthogonal scores, and the scores' slopes (k, outputs).

        This is partial least squares. It overwrites the centred ``X`` and ``Y``.
        """
        rotations, loadings = np.zeros((2, X.shape[1], most))
        slopes = np.zeros((most, Y.shape[1]))
        negligible = ROUNDING * np.linalg.norm(X) * np.linalg.norm(Y)
        for k in range(most):
            directions, covariances, _ = np.linalg.svd(X.T @ Y, full_matrices=False)
            if covariances[0] <= negligible:
                return rotations[:, :k], slopes[:k]
            direction = directions[:, 0]
            score = X @ direction
            rotations[:, k] = direction - rotations @ (direction @ loadings)
            dual = score / (score @ score)
            loadings[:, k], slopes[k] = dual @ X, dual @ Y
            X -= np.outer(score, loadings[:, k])
            Y -= np.outer(score, slopes[k])
        return rotations, slopes

    def _decompose(self, sample: Sample, most: int) -> tuple[np.ndarray, ...]:
        """Return the means of X and of the outputs, the rotations and the slopes."""
        X, weights = sample.X, sample.weights
        Y = sample.y[:, None] if sample.classes is None else np.eye(len(sample.labels))[sample.y]
        x_mean, y_mean = np.average(X, 0, weights), np.average(Y, 0, weights)
        root = 1 if weights is None else np.sqrt(weights)[:, None]
        centred = (X - x_mean) * (spread(X, weights) > 0) * root
        return x_mean, y_mean, *self._components(centred, (Y - y_mean) * root, most)

    def _fit(self, sample: Sample) -> None:
        x_mean, y_mean, rotations, slopes = self._decompose(sample, self._most(sample.X.shape[1]))
        self.ncomp_, self.rotations_ = len(slopes), rotations
        coef = (rotations @ slopes).T
        intercept = y_mean - coef @ x_mean
        outputs = 0 if sample.classes is None else slice(None)
        self.coef_, self.intercept_ = coef[outputs], intercept[outputs]

    def _predict(self, X: np.ndarray) -> np.ndarray:
        outputs = X @ self.coef_.T + self.intercept_
        return outputs if outputs.ndim == 1 else softmax(outputs, axis=1)


def predict_component_counts(
    sample: Sample, splits: Sequence[Split], models: Sequence[Any]
) -> Iterator[Predictions | None]:
    """Predict every ``ncomp`` from one decomposition of each split."""
    counts = [model._most(sample.X.shape[1]) for model in models]
    for split in splits:
        train = sample.take(split.train)
        if sample.classes is not None:
            sizes = np.bincount(train.y, train.weights, len(sample.labels))
            if not sizes.all():
                yield None
                continue
        elif train.weights is not None and not train.weights.any():
            yield None
            continue
        x_mean, y_mean, rotations, slopes = models[0]._decompose(train, max(counts))
        scores = (sample.X[split.test] - x_mean) @ rotations
        outputs = np.stack([scores[:, :k] @ slopes[:k] + y_mean for k in counts])
        if sample.classes is None:
            yield Predictions(outputs[:, :, 0])
        else:
            yield Predictions.from_proba(softmax(outputs, axis=2))


@public("models")
class PLSRegressor(Regressor, _Components):
    """Partial least squares. As in R's pls, the columns are centred but not scaled.

    Parameters
    ----------
    ncomp : int, optional
        The most components to use. By default all, which is least squares.

    Attributes
    ----------
    ncomp_ : int
        The number used, which the rank of the data may limit.
    rotations_ : ndarray of shape (n_features, n_components)
        What turns centred rows into components.
    coef_ : ndarray of shape (n_features,)
        The slopes, in the units of the columns.
    intercept_ : float
        The intercept.

    Examples
    --------
    >>> from sklearn_caretlike.models import PLSRegressor
    >>> PLSRegressor(ncomp=1).fit([[0, 0], [1, 1], [2, 2]], [1, 3, 5]).coef_.round(2)
    array([1., 1.])
    """


@public("models")
class PLSClassifier(Classifier, _Components):
    """Partial least squares on class indicators: caret's ``plsda``.

    The probabilities are the softmax of the fitted indicators. They rank rows well, but stay
    close to equal shares.

    Parameters
    ----------
    ncomp : int, optional
        The most components to use. By default all.

    Attributes
    ----------
    classes_ : ndarray of shape (n_classes,)
        The sorted labels.
    ncomp_ : int
        The number used, which the rank of the data may limit.
    rotations_ : ndarray of shape (n_features, n_components)
        What turns centred rows into components.
    coef_ : ndarray of shape (n_classes, n_features)
        The slopes of each indicator.
    intercept_ : ndarray of shape (n_classes,)
        The intercepts.

    Examples
    --------
    >>> from sklearn_caretlike.models import PLSClassifier
    >>> PLSClassifier(ncomp=1).fit([[0], [1], [4], [5]], list("aabb")).predict([[3]]).tolist()
    ['b']
    """


@public("models")
class PCRRegressor(Regressor, _Components):
    """Least squares on the first principal components of the centred, unscaled columns.

    Parameters
    ----------
    ncomp : int, optional
        The most components to use. By default all, which is least squares.

    Attributes
    ----------
    ncomp_ : int
        The number used, which the rank of the data may limit.
    rotations_ : ndarray of shape (n_features, n_components)
        What turns centred rows into components.
    coef_ : ndarray of shape (n_features,)
        The slopes, in the units of the columns.
    intercept_ : float
        The intercept.

    Examples
    --------
    >>> from sklearn_caretlike.models import PCRRegressor
    >>> PCRRegressor(ncomp=2).fit([[0, 0], [1, 1], [2, 2]], [1, 3, 5]).ncomp_
    1
    """

    def _check_size(self, sample: Sample) -> None:
        check_decomposable(sample.X.shape)

    @staticmethod
    def _components(X: np.ndarray, Y: np.ndarray, most: int) -> tuple[np.ndarray, np.ndarray]:
        scores, lengths, axes = np.linalg.svd(X, full_matrices=False)
        k = np.count_nonzero(lengths[:most] > ROUNDING * lengths[0])
        return axes[:k].T, scores[:, :k].T @ Y / lengths[:k, None]
