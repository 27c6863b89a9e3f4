"""caret's metrics as a scikit-learn scorer."""

from typing import Any, ClassVar, Self

import numpy as np
from sklearn.base import BaseEstimator
from sklearn.dummy import DummyClassifier, DummyRegressor
from sklearn.utils import Tags

from .._data.outcomes import as_numbers, check_vector, check_weights, infer_task, task_of
from .._data.tables import check_table
from .._messages import check_choice
from .._public import public
from ._definitions import DEFAULT_METRICS, METRICS, Judged, Metric, compute_metrics, get_metric
from ._pairs import (
    check_model_serves,
    class_scores,
    own_pos_label,
    require_pos_label,
    shared_classes,
)


@public()
class PostResampleScorer(BaseEstimator):
    """Score models by caret's metrics, wherever scikit-learn takes ``scoring=``.

    A scorer is always greater-is-better, so RMSE and the other losses are negated. It needs no
    fit. Fitting it fits the null model (the mean, or the class shares), and `score` then gives
    the baseline that a real model has to beat.

    Under metadata routing it asks for ``sample_weight`` by default. Without routing,
    ``GridSearchCV`` passes the weights to scorers only from scikit-learn 1.7.

    Parameters
    ----------
    metric : str, default="auto"
        A name from the :ref:`metric table <metrics>`; ``"auto"`` for RMSE or Accuracy; or
        ``"all"`` for a dict of RMSE, Rsquared and MAE, or of Accuracy and Kappa.
    pos_label : label, optional
        The positive class; by default the one that the scored model was given, if it is one of
        this package's. For two text classes, one-sided metrics such as F1 require one or the other.
    task : {"regression", "classification"}, optional
        By default the scored estimator decides, then the metric, then the data.

    Attributes
    ----------
    null_model_ : DummyRegressor or DummyClassifier
        The model that ignores the predictors.
    n_features_in_ : int
        The number of columns seen in `fit`.
    feature_names_in_ : ndarray of str
        Their names, if they had any.

    Examples
    --------
    >>> from sklearn.datasets import load_diabetes
    >>> from sklearn.linear_model import Ridge
    >>> from sklearn.model_selection import cross_val_score
    >>> from sklearn_caretlike import PostResampleScorer
    >>> X, y = load_diabetes(return_X_y=True)
    >>> scorer = PostResampleScorer("RMSE")
    >>> print(cross_val_score(Ridge(0.1), X, y, scoring=scorer).mean().round(1))
    -54.8
    >>> round(scorer.fit(X, y).score(X, y), 1)
    -77.0
    """

    __metadata_request__score: ClassVar[dict[str, bool]] = {"sample_weight": True}

    def __init__(
        self, metric: str = "auto", *, pos_label: Any = None, task: str | None = None
    ) -> None:
        self.metric = metric
        self.pos_label = pos_label
        self.task = task

    def __call__(
        self, estimator: Any, X: Any, y: Any, sample_weight: Any = None
    ) -> float | dict[str, float]:
        """Score a fitted estimator.

        Parameters
        ----------
        estimator : estimator
            A fitted regressor or classifier.
        X : array-like of shape (n_samples, n_features)
            The rows to predict.
        y : array-like of shape (n_samples,)
            Their observed outcomes.
        sample_weight : array-like of shape (n_samples,), optional
            Case weights.

        Returns
        -------
        float or dict
            The score, greater being better; a dict of them for ``metric="all"``.
        """
        truth = check_vector(y)
        weights = check_weights(sample_weight, len(truth))
        named = self._named_metric()
        reads_scores = named is not None and named.needs != "prediction"
        predicted = (
            truth if reads_scores else check_vector(estimator.predict(X), "y_pred", len(truth))
        )
        hints = task_of(estimator), named.task if named else None
        task = infer_task(truth, self.task, *hints, y_pred=predicted)
        names = {"all": DEFAULT_METRICS[task], "auto": DEFAULT_METRICS[task][:1]}
        metrics = [get_metric(name, task) for name in names.get(self.metric, [self.metric])]
        if task == "regression":
            judged = Judged(as_numbers(truth), as_numbers(predicted, "y_pred")[None], weights)
        else:
            known = check_vector(estimator.classes_) if hasattr(estimator, "classes_") else None
            pos_label = self.pos_label
            if pos_label is None:
                pos_label = own_pos_label(estimator, allow_guess=False)
            classes = shared_classes(truth, predicted, known, pos_label)
            require_pos_label(metrics[0], classes, pos_label)
            check_model_serves(estimator, metrics[0].name, metrics[0].needs)
            judged = Judged.of_labels(truth, predicted, weights, classes, pos_label)
            if reads_scores:
                judged.proba = class_scores(estimator, X, classes)[None]
                check_vector(truth, "y", judged.proba.shape[1])
        scores = {
            metric.name: float(value if metric.greater_is_better else -value)
            for metric, value in zip(metrics, compute_metrics(metrics, judged)[0], strict=True)
        }
        return scores if self.metric == "all" else scores[metrics[0].name]

    def fit(self, X: Any, y: Any, sample_weight: Any = None) -> Self:
        """Fit the null model.

        Parameters
        ----------
        X : array-like of shape (n_samples, n_features)
            The training table. Only its shape and names are used.
        y : array-like of shape (n_samples,)
            The outcomes.
        sample_weight : array-like of shape (n_samples,), optional
            Case weights.

        Returns
        -------
        self
            The scorer, ready to give a baseline.
        """
        table = check_table(self, X, reset=True, accept_sparse=True)
        truth = check_vector(y, "y", table.shape[0])
        weights = check_weights(sample_weight, len(truth))
        named = self._named_metric()
        is_regression = infer_task(truth, self.task, named.task if named else None) == "regression"
        model = DummyRegressor() if is_regression else DummyClassifier()
        outcome = as_numbers(truth) if is_regression else np.asarray(truth)
        self.null_model_ = model.fit(table, outcome, sample_weight=weights)
        return self

    def score(self, X: Any, y: Any, sample_weight: Any = None) -> float | dict[str, float]:
        """Score the null model.

        Parameters
        ----------
        X : array-like of shape (n_samples, n_features)
            The rows to predict.
        y : array-like of shape (n_samples,)
            Their observed outcomes.
        sample_weight : array-like of shape (n_samples,), optional
            Case weights.

        Returns
        -------
        float or dict
            The baseline, with the sign that calling the scorer gives.
        """
        table = check_table(self, X, reset=False, accept_sparse=True)
        return self(self.null_model_, table, y, sample_weight)

    def _named_metric(self) -> Metric | None:
        return METRICS.get(check_choice("metric", self.metric, ["auto", "all", *METRICS]))

    def _accept_sample_weight(self) -> bool:
        # Without routing, scikit-learn asks this of each scorer in a dict.
        return True

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.target_tags.required = True
        tags.input_tags.allow_nan = tags.input_tags.sparse = tags.input_tags.string = True
        return tags
