"""``post_resample``, and single metrics as plain functions."""

from collections.abc import Sequence
from typing import Any

import pandas as pd

from .._data.outcomes import (
    as_numbers,
    check_vector,
    check_weights,
    infer_task,
)
from .._public import public
from ._definitions import DEFAULT_METRICS, METRICS, Judged, Metric, compute_metrics, get_metric
from ._pairs import (
    check_probabilities,
    may_be_probabilities,
    named_classes,
    require_pos_label,
    shared_classes,
)


@public()
def post_resample(
    y_true: Any,
    y_pred: Any,
    *,
    metrics: str | Sequence[str] | None = None,
    task: str | None = None,
    y_proba: Any = None,
    pos_label: Any = None,
    sample_weight: Any = None,
) -> pd.Series:
    """Judge predictions, as caret's ``postResample`` does.

    Parameters
    ----------
    y_true : array-like of shape (n_samples,)
        The observed outcomes. They come first, as in scikit-learn.
    y_pred : array-like of shape (n_samples,)
        The predictions, matched by position. If every metric asked for reads probabilities, they
        may stand here in place of ``y_proba``.
    metrics : str or list of str, optional
        Names from the :ref:`metric table <metrics>`. By default RMSE, Rsquared and MAE, or
        Accuracy and Kappa.
    task : {"regression", "classification"}, optional
        By default the metrics decide, and else the data.
    y_proba : array-like of shape (n_samples, n_classes) or (n_samples,), optional
        For ROC, prAUC, logLoss and Brier: a column for each class in sorted order, a data frame
        whose columns are named by class, or the probability of the positive class.
    pos_label : label, optional
        The positive class. Of two, the default is the larger number or the first text level.
        With more classes and no ``pos_label``, one-sided metrics and ROC average over the
        classes in ``y_true``.
    sample_weight : array-like of shape (n_samples,), optional
        Case weights.

    Returns
    -------
    pandas.Series
        One value for each metric, with its natural sign; NaN where it is undefined.

    Examples
    --------
    >>> from sklearn_caretlike import post_resample
    >>> post_resample([14, 7, 5, 9], [4, 8, 8, 10], metrics=["MSE", "MAE"])
    MSE    27.75
    MAE     3.75
    dtype: float64
    >>> post_resample(["no", "no", "yes", "yes"], ["no", "yes", "yes", "yes"])
    Accuracy    0.75
    Kappa       0.50
    dtype: float64
    """
    asked = () if metrics is None else [metrics] if isinstance(metrics, str) else metrics
    chosen = [get_metric(name) for name in asked]
    return _evaluate(chosen, y_true, y_pred, pos_label, sample_weight, task=task, y_proba=y_proba)


def _evaluate(
    chosen: list[Metric],
    y_true: Any,
    y_pred: Any,
    pos_label: Any,
    sample_weight: Any,
    *,
    task: str | None = None,
    y_proba: Any = None,
    chooses: bool = False,
) -> pd.Series:
    """Check the input and compute the metrics. ``chooses`` says if the first may pick a model."""
    truth = check_vector(y_true, "y_true")
    weights = check_weights(sample_weight, len(truth))
    readers = [metric for metric in chosen if metric.needs != "prediction"]
    if chosen and readers == chosen and y_proba is None and may_be_probabilities(y_pred):
        y_proba, predicted = y_pred, truth
    else:
        predicted = check_vector(y_pred, "y_pred", len(truth))
    task = infer_task(truth, task, *(metric.task for metric in chosen), y_pred=predicted)
    names = [metric.name for metric in chosen] or DEFAULT_METRICS[task]
    chosen = [get_metric(name, task) for name in names]
    if task == "regression":
        judged = Judged(as_numbers(truth, "y_true"), as_numbers(predicted, "y_pred")[None], weights)
    else:
        classes = shared_classes(truth, predicted, named_classes(y_proba, truth), pos_label)
        if chooses:
            require_pos_label(chosen[0], classes, pos_label)
        judged = Judged.of_labels(truth, predicted, weights, classes, pos_label)
        if readers and y_proba is None:
            raise ValueError(f"{readers[0].name} needs class probabilities. Pass them as y_proba.")
        if readers:
            bounded = any(metric.needs == "probability" for metric in readers)
            proba = check_probabilities(y_proba, classes, pos_label, len(truth), bounded=bounded)
            judged.proba = proba[None]
    return pd.Series(compute_metrics(chosen, judged)[0], index=names)


@public("metrics")
def metric_value(
    y_true: Any, y_pred: Any, *, metric: str, pos_label: Any = None, sample_weight: Any = None
) -> float:
    """Compute one metric as a plain function, in the form that ``make_scorer`` takes.

    Parameters
    ----------
    y_true : array-like of shape (n_samples,)
        The observed outcomes.
    y_pred : array-like
        The predictions or, for ROC, prAUC, logLoss and Brier, the probabilities.
    metric : str
        A name from the :ref:`metric table <metrics>`.
    pos_label : label, optional
        The positive class. Two text classes require it for one-sided metrics such as F1, and
        for a single column of probabilities, which is what ``make_scorer`` passes.
    sample_weight : array-like of shape (n_samples,), optional
        Case weights.

    Returns
    -------
    float
        The value, with its natural sign.

    Examples
    --------
    >>> from sklearn.metrics import make_scorer
    >>> from sklearn_caretlike.metrics import metric_value
    >>> metric_value([0, 0, 1, 1], [0, 1, 1, 1], metric="Spec")
    0.5
    >>> scorer = make_scorer(metric_value, metric="Rsquared")
    """
    values = _evaluate([get_metric(metric)], y_true, y_pred, pos_label, sample_weight, chooses=True)
    return float(values.iloc[0])


@public("metrics")
def available_metrics() -> pd.DataFrame:
    """List the metrics.

    Returns
    -------
    pandas.DataFrame
        For each name: its task, its direction, what it needs from a model, and whether it
        depends on the positive class.

    Examples
    --------
    >>> from sklearn_caretlike.metrics import available_metrics
    >>> available_metrics().loc["logLoss"].tolist()
    ['classification', np.False_, 'probability', np.False_]
    """
    columns = ["task", "greater_is_better", "needs", "one_sided"]
    rows = [[getattr(metric, column) for column in columns] for metric in METRICS.values()]
    return pd.DataFrame(rows, index=list(METRICS), columns=columns)
