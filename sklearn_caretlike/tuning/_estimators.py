"""``TrainRegressor`` and ``TrainClassifier``: caret's ``train`` as estimators."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from sklearn.base import ClassifierMixin, RegressorMixin
from sklearn.utils.metaestimators import available_if

from .._data.sample import Sample
from .._docs import with_shared_docs
from .._public import public
from ._base import BaseTrain
from ._judge import Judge

_PARAMETERS = """method : str, Method or estimator, default="glm"
        A name from :func:`available_methods`, or any scikit-learn estimator. Text and category
        columns are dummy-coded for it, unless it holds an encoder or a ``ColumnTransformer``.
    formula : str, optional
        The right-hand side of an R formula, such as ``". - id + log(income)"``. With it,
        `predict` finds its columns by name.
    preprocess : str, list of str or transformer, optional
        Methods of :class:`PreProcess`, which run after the dummy coding, or any transformer,
        which gets the raw table. Either is fitted anew in each resample.
    cv : TrainControl, str, int, splitter or list of (train, test), default="boot"
        How to resample. A name is a :class:`TrainControl` method with its defaults. A number
        gives that many shuffled, stratified folds.
    tune_grid : dict, list of dicts or dataframe, optional
        The candidates: values to cross, or one candidate in each row. By default, the method's
        own grid. An estimator has none, and is fitted as it is.
    tune_length : int, default=3
        The number of values of each parameter in the default grid or, in a random search, the
        number of candidates.
    search : {"grid", "random"}, default="grid"
        A random search draws from the method's own ranges, or from the lists and
        ``scipy.stats`` distributions in ``tune_grid``.
    method_params : dict, optional
        Parameters that stay fixed, such as ``{"family": "poisson"}``.
    metric : str, list of str or scorer, optional
        What chooses the winner: a name from the :ref:`metric table <metrics>` or any
        scikit-learn scorer. Of a list, the first chooses and the others are reported. By default
        RMSE, or Accuracy.
    selection : {"best", "oneSE", "tolerance"} or callable, default="best"
        The best score, or the simplest candidate within one standard error or 1.5% of it. A
        callable gets ``results_`` and returns the number of a row.
    n_jobs : int, optional
        The number of workers. They start only if the work is long enough to repay it.
    random_state : int, RandomState or Generator, optional
        It seeds the splits, the search and every inner estimator that has no seed of its own.
    verbose : int, optional
        By default a progress bar shows on long work in a terminal or notebook. 0 hides it, and
        1 always shows it."""

_ATTRIBUTES = """results_ : pandas.DataFrame
        For each candidate: its parameters, then each metric's mean and standard deviation over
        the resamples. A candidate that failed anywhere has NaN.
    best_params_ : dict
        The winner's tuning parameters.
    best_index_ : int
        Its row in ``results_``.
    best_score_ : float
        Its resampled value of ``metric_``, with the metric's natural sign.
    metric_ : str
        The column of ``results_`` that chose it.
    best_estimator_ : Pipeline
        The winner with all the steps before it, fitted to all the rows. It takes raw data.
    final_model_ : estimator
        The last step of that pipeline.
    resamples_ : pandas.DataFrame
        The winner's scores on each resample.
    predictions_ : pandas.DataFrame
        The winner's held-out predictions: ``pred``, ``obs``, any ``prob_<class>`` and
        ``weight``, the row's position as ``rowIndex``, and ``Resample``.
    fit_time_ : float
        The seconds that tuning and the final fit took.
    n_features_in_ : int
        The number of columns seen in `fit`.
    feature_names_in_ : ndarray of str
        Their names, if they had any."""


@public()
@with_shared_docs(parameters=_PARAMETERS, attributes=_ATTRIBUTES)
class TrainRegressor(RegressorMixin, BaseTrain):
    """Tune a regression by resampling, and fit the best candidate to all the rows.

    Print it for caret's report. `score` is R², as everywhere in scikit-learn.

    Parameters
    ----------
    {parameters}

    Attributes
    ----------
    {attributes}

    See Also
    --------
    train : The same, from a formula and one table.

    Examples
    --------
    >>> from sklearn.datasets import load_diabetes
    >>> from sklearn.linear_model import Ridge
    >>> from sklearn_caretlike import TrainRegressor
    >>> X, y = load_diabetes(return_X_y=True)
    >>> model = TrainRegressor(Ridge(), tune_grid={"alpha": [0.1, 1, 10]}, cv=5, random_state=0)
    >>> model.fit(X, y).best_params_
    {'alpha': 0.1}
    """

    _task = "regression"


@public()
@with_shared_docs(parameters=_PARAMETERS, attributes=_ATTRIBUTES)
class TrainClassifier(ClassifierMixin, BaseTrain):
    """Tune a classifier by resampling, and fit the best candidate to all the rows.

    Print it for caret's report. `score` is accuracy, as everywhere in scikit-learn.

    Parameters
    ----------
    {parameters}
    pos_label : label, optional
        The positive class. Of two, the default is the larger number or the first text level. It
        is required where a one-sided metric, such as F1, chooses among candidates on text labels.
    sampling : {"up", "down"} or sampler, optional
        Balance the classes in each resample's training rows and in the final fit; held-out rows
        stay as they are. "up" repeats rows and "down" drops some, before ``preprocess``. An
        imbalanced-learn sampler runs after it. See :ref:`imbalance`.

    Attributes
    ----------
    {attributes}
    classes_ : ndarray of shape (n_classes,)
        The sorted labels.
    pos_label_ : label or None
        The positive class; None for more than two classes, unless one was named.

    See Also
    --------
    train : The same, from a formula and one table.

    Examples
    --------
    >>> from sklearn_caretlike import TrainClassifier
    >>> from sklearn_caretlike.datasets import load_penguins
    >>> penguins = load_penguins(dropna=True)
    >>> X, y = penguins.drop(columns="sex"), penguins["sex"]
    >>> model = TrainClassifier("glm", metric="ROC", cv=5, random_state=0).fit(X, y)
    >>> round(model.best_score_, 2)
    0.97
    """

    _task = "classification"

    def __init__(
        self,
        method: Any = "glm",
        *,
        formula: str | None = None,
        preprocess: Any = None,
        cv: Any = "boot",
        tune_grid: Any = None,
        tune_length: int = 3,
        search: str = "grid",
        method_params: Mapping[str, Any] | None = None,
        metric: Any = None,
        selection: Any = "best",
        n_jobs: int | None = None,
        random_state: Any = None,
        verbose: int | None = None,
        pos_label: Any = None,
        sampling: Any = None,
    ) -> None:
        self.pos_label = pos_label
        self.sampling = sampling
        super().__init__(
            method,
            formula=formula,
            preprocess=preprocess,
            cv=cv,
            tune_grid=tune_grid,
            tune_length=tune_length,
            search=search,
            method_params=method_params,
            metric=metric,
            selection=selection,
            n_jobs=n_jobs,
            random_state=random_state,
            verbose=verbose,
        )

    def _record(self, sample: Sample, judge: Judge) -> None:
        super()._record(sample, judge)
        self.classes_ = sample.labels
        self.pos_label_ = None if judge.positive is None else sample.labels.tolist()[judge.positive]

    @available_if(lambda self: self._model_has("predict_proba"))
    def predict_proba(self, X: Any) -> np.ndarray:
        """Return the final model's class probabilities.

        Parameters
        ----------
        X : dataframe or array-like of shape (n_samples, n_features)
            Raw rows.

        Returns
        -------
        ndarray of shape (n_samples, n_classes)
            In the order of ``classes_``.
        """
        return self._ask(X, "predict_proba")

    @available_if(lambda self: self._model_has("decision_function"))
    def decision_function(self, X: Any) -> np.ndarray:
        """Return the final model's decision values.

        Parameters
        ----------
        X : dataframe or array-like of shape (n_samples, n_features)
            Raw rows.

        Returns
        -------
        ndarray of shape (n_samples,) or (n_samples, n_classes)
            For two classes, larger values favour ``classes_[1]``.
        """
        return self._ask(X, "decision_function")
