"""The metric table. Each metric is defined once, for many candidates at a time."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Literal, Self, TypeAlias

import numpy as np

from .._data.outcomes import Classes, Task, Vector
from .._messages import check_choice
from ._confusion import class_counts, count_pairs, kappa

Need: TypeAlias = Literal["prediction", "ranking", "probability"]

SMALLEST_PROBABILITY = 1e-15


@dataclass
class Judged:
    """The truth of some rows, beside the predictions of each candidate for them."""

    truth: np.ndarray
    """(rows,): numbers, or class positions."""
    predicted: np.ndarray
    """(candidates, rows)."""
    weights: np.ndarray | None = None
    proba: np.ndarray | None = None
    """(candidates, rows, classes)."""
    n_classes: int = 0
    positive: int | None = None
    """None averages one-sided metrics over the classes."""

    @classmethod
    def of_labels(
        cls,
        truth: Vector,
        predicted: Vector,
        weights: np.ndarray | None,
        classes: Classes,
        pos_label: Any,
    ) -> Self:
        """Pair true and predicted labels as one candidate."""
        codes, positive = classes.encode(predicted)[None], classes.positive(pos_label)
        return cls(classes.encode(truth), codes, weights, None, len(classes), positive)

    def mean(self, values: np.ndarray) -> np.ndarray:
        """Average over the rows, which are the last axis."""
        if self.weights is None:
            return values.sum(axis=-1) / values.shape[-1]
        return (values * self.weights).sum(axis=-1) / self.weights.sum()

    def centered(self, values: np.ndarray) -> np.ndarray:
        """Subtract the mean, so that a constant becomes exactly zero."""
        counted_row = 0 if self.weights is None else self.weights.argmax()
        shifted = values - values[..., counted_row, None]
        return shifted - self.mean(shifted)[..., None]

    @cached_property
    def errors(self) -> np.ndarray:
        """Predictions less the truth."""
        return self.predicted - self.truth

    @cached_property
    def table(self) -> np.ndarray:
        """(candidates, predicted class, true class)."""
        return count_pairs(self.truth, self.predicted, self.n_classes, self.weights)

    @cached_property
    def present(self) -> np.ndarray:
        """Which classes the truth holds."""
        return np.bincount(self.truth, self.weights, self.n_classes) > 0

    def of_positive(self, by_class: np.ndarray) -> np.ndarray:
        """Pick the positive class from (candidates, classes), or average the classes present."""
        if self.positive is not None:
            return by_class[:, self.positive]
        return by_class[:, self.present].sum(axis=1) / self.present.sum()


def _mse(j: Judged) -> np.ndarray:
    return j.mean(j.errors**2)


def _squared_correlation(j: Judged) -> np.ndarray:
    truth, predicted = j.centered(j.truth), j.centered(j.predicted)
    squared = j.mean(truth * predicted) ** 2 / j.mean(truth**2) / j.mean(predicted**2)
    return np.minimum(squared, 1)


def _explained_share(j: Judged) -> np.ndarray:
    return 1 - _mse(j) / (j.mean(j.centered(j.truth) ** 2) or np.nan)


def _accuracy(j: Judged) -> np.ndarray:
    return j.mean(j.predicted == j.truth)


def _one_sided(rate: str) -> Callable[[Judged], np.ndarray]:
    def compute(j: Judged) -> np.ndarray:
        by_class = getattr(class_counts(j.table), rate)
        if rate == "precision" and j.positive is None:
            by_class = np.nan_to_num(by_class)  # a class that is never predicted earns nothing
        return j.of_positive(by_class)

    return compute


def _balanced_accuracy(j: Judged) -> np.ndarray:
    recalls = class_counts(j.table).sensitivity[:, j.present]
    return recalls.sum(axis=1) / (recalls.shape[1] if recalls.shape[1] > 1 else np.nan)


def _ranked(area: Callable[..., np.ndarray]) -> Callable[[Judged], np.ndarray]:
    def compute(j: Judged) -> np.ndarray:
        assert j.proba is not None
        by_class = np.full((len(j.proba), j.n_classes), np.nan)
        for code in np.flatnonzero(j.present) if j.positive is None else [j.positive]:
            by_class[:, code] = area(j.truth == code, j.proba[:, :, code], j.weights)
        return j.of_positive(by_class)

    return compute


def _tallies(
    is_positive: np.ndarray, scores: np.ndarray, weights: np.ndarray | None
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Sort each row of scores upwards.

    Return the positive and the negative weight at each place, and the first place of its ties.
    """
    order = np.argsort(scores, axis=1)
    ordered = np.take_along_axis(scores, order, axis=1)
    starts = np.zeros(order.shape, dtype=np.intp)
    starts[:, 1:] = (ordered[:, 1:] != ordered[:, :-1]) * np.arange(1, order.shape[1])
    weight = 1.0 if weights is None else weights
    positive, negative = (is_positive * weight)[order], (~is_positive * weight)[order]
    return positive, negative, np.maximum.accumulate(starts, axis=1)


def _weight_below(weight: np.ndarray, first_tie: np.ndarray) -> np.ndarray:
    return np.take_along_axis(np.cumsum(weight, axis=1) - weight, first_tie, axis=1)


def roc_area(is_positive: np.ndarray, scores: np.ndarray, weights: np.ndarray | None) -> np.ndarray:
    """Return, for each row of scores, the chance that a positive outranks a negative."""
    positive, negative, first_tie = _tallies(is_positive, scores, weights)
    won = (positive * _weight_below(negative, first_tie)).sum(axis=1)
    lost = (negative * _weight_below(positive, first_tie)).sum(axis=1)
    return 0.5 + (won - lost) / (2 * positive.sum(axis=1) * negative.sum(axis=1))


def _average_precision(
    is_positive: np.ndarray, scores: np.ndarray, weights: np.ndarray | None
) -> np.ndarray:
    positive, negative, first_tie = _tallies(is_positive, scores, weights)
    hits, alarms = (
        weight.sum(axis=1, keepdims=True) - _weight_below(weight, first_tie)
        for weight in (positive, negative)
    )
    precision = np.where(positive > 0, hits / (hits + alarms), 0)
    return (positive * precision).sum(axis=1) / positive.sum(axis=1)


def _log_loss(j: Judged) -> np.ndarray:
    assert j.proba is not None
    of_truth = np.ascontiguousarray(j.proba[:, np.arange(len(j.truth)), j.truth])
    return j.mean(-np.log(np.maximum(of_truth, SMALLEST_PROBABILITY)))


def _brier(j: Judged) -> np.ndarray:
    assert j.proba is not None
    squares = ((j.proba - (j.truth[:, None] == np.arange(j.n_classes))) ** 2).sum(axis=2)
    return j.mean(squares) / (2 if j.n_classes == 2 else 1)  # two classes make one error twice


@dataclass(frozen=True)
class Metric:
    """How a metric is computed, what it needs, and which way is better."""

    name: str
    task: Task
    greater_is_better: bool
    formula: Callable[[Judged], np.ndarray]
    needs: Need = "prediction"
    one_sided: bool = False
    """Whether its value depends on which of two classes is the positive one."""


METRICS = {
    metric.name: metric
    for metric in [
        Metric("RMSE", "regression", False, lambda j: np.sqrt(_mse(j))),
        Metric("MSE", "regression", False, _mse),
        Metric("MAE", "regression", False, lambda j: j.mean(np.abs(j.errors))),
        Metric("Rsquared", "regression", True, _squared_correlation),
        Metric("R2", "regression", True, _explained_share),
        Metric("Accuracy", "classification", True, _accuracy),
        Metric("ErrorRate", "classification", False, lambda j: 1 - _accuracy(j)),
        Metric("Kappa", "classification", True, lambda j: kappa(j.table)),
        Metric("BalancedAccuracy", "classification", True, _balanced_accuracy),
        Metric("ROC", "classification", True, _ranked(roc_area), "ranking"),
        Metric("prAUC", "classification", True, _ranked(_average_precision), "ranking", True),
        Metric("logLoss", "classification", False, _log_loss, "probability"),
        Metric("Brier", "classification", False, _brier, "probability"),
        Metric("Sens", "classification", True, _one_sided("sensitivity"), one_sided=True),
        Metric("Spec", "classification", True, _one_sided("specificity"), one_sided=True),
        Metric("Precision", "classification", True, _one_sided("precision"), one_sided=True),
        Metric("Recall", "classification", True, _one_sided("sensitivity"), one_sided=True),
        Metric("F1", "classification", True, _one_sided("f1"), one_sided=True),
    ]
}

DEFAULT_METRICS: dict[Task, tuple[str, ...]] = {
    "regression": ("RMSE", "Rsquared", "MAE"),
    "classification": ("Accuracy", "Kappa"),
}


def get_metric(name: str, task: Task | None = None) -> Metric:
    """Look a metric up by name, and check that it suits the task."""
    metric = METRICS[check_choice("metric", name, METRICS)]
    if task not in (None, metric.task):
        suited = ", ".join(other.name for other in METRICS.values() if other.task == task)
        raise ValueError(f"{name} judges a {metric.task}, but this is a {task}. Use {suited}.")
    return metric


def compute_metrics(metrics: list[Metric], judged: Judged) -> np.ndarray:
    """Return (candidates, metrics), with NaN for a score that is undefined."""
    with np.errstate(divide="ignore", invalid="ignore"):
        return np.array([metric.formula(judged) for metric in metrics]).T
