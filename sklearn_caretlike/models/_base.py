"""The public methods that our learners share, so that each writes only its own mathematics."""

from typing import Any, ClassVar, Self

import numpy as np
from sklearn.base import BaseEstimator, ClassifierMixin, RegressorMixin
from sklearn.utils import Tags

from .._data.outcomes import Task
from .._data.sample import Sample, check_sample
from .._data.tables import check_numbers


class Learner(BaseEstimator):
    """Passes input through the gate. A subclass implements `_fit` and `_predict` on arrays."""

    _task: ClassVar[Task]
    _allows_nan: ClassVar[bool] = False
    _accepts_sparse: ClassVar[bool] = False

    def _fit(self, sample: Sample) -> None:
        """Learn from a checked sample, whose ``X`` is a float matrix that must not be changed."""
        raise NotImplementedError

    def _check_size(self, sample: Sample) -> None:
        """Refuse too many rows. Tuning asks this first, as its resamples might just pass."""

    def _predict(self, X: Any) -> np.ndarray:
        """Return (rows,) numbers, or (rows, classes) probabilities."""
        raise NotImplementedError

    def fit(self, X: Any, y: Any, sample_weight: Any = None) -> Self:
        """Fit the model.

        Parameters
        ----------
        X : array-like of shape (n_samples, n_features)
            Numeric predictors.
        y : array-like of shape (n_samples,)
            The outcome.
        sample_weight : array-like of shape (n_samples,), optional
            Case weights.

        Returns
        -------
        self
            The fitted model.
        """
        self._is_fitted = False
        sample = check_sample(self._numbers(X, reset=True), y, self._task, sample_weight)
        if sample.classes is not None:
            self.classes_ = sample.labels
        self._check_size(sample)
        self._fit(sample)
        self._is_fitted = True
        return self

    def _numbers(self, X: Any, *, reset: bool = False) -> Any:
        return check_numbers(
            self, X, reset=reset, allow_nan=self._allows_nan, accept_sparse=self._accepts_sparse
        )

    def __sklearn_is_fitted__(self) -> bool:
        return getattr(self, "_is_fitted", False)

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan, tags.input_tags.sparse = self._allows_nan, self._accepts_sparse
        return tags


class Regressor(RegressorMixin, Learner):
    """A learner of numbers."""

    _task = "regression"

    def predict(self, X: Any) -> np.ndarray:
        """Predict the outcome.

        Parameters
        ----------
        X : array-like of shape (n_samples, n_features)
            Numeric predictors.

        Returns
        -------
        ndarray of shape (n_samples,)
            The predictions, on the scale of the outcome.
        """
        return self._predict(self._numbers(X))


class Classifier(ClassifierMixin, Learner):
    """A learner of class probabilities."""

    _task = "classification"

    def predict_proba(self, X: Any) -> np.ndarray:
        """Return class probabilities.

        Parameters
        ----------
        X : array-like of shape (n_samples, n_features)
            Numeric predictors.

        Returns
        -------
        ndarray of shape (n_samples, n_classes)
            In the order of ``classes_``.
        """
        return self._predict(self._numbers(X))

    def predict(self, X: Any) -> np.ndarray:
        """Return the likeliest class.

        Parameters
        ----------
        X : array-like of shape (n_samples, n_features)
            Numeric predictors.

        Returns
        -------
        ndarray of shape (n_samples,)
            The labels.
        """
        likeliest = self.predict_proba(X).argmax(axis=1)
        return self.classes_[likeliest]
