"""ROC, precision-recall, calibration and lift curves of held-out class probabilities."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd
from sklearn import metrics

from .._display.diagnostic_plots import plot_curves
from .._display.numbers import format_table
from .._display.report import Block, Grid, Printable
from .._messages import check_count
from .._public import public
from ._held_out import against_the_rest, describe_classes, model_name, stack_classes

if TYPE_CHECKING:
    from matplotlib.axes import Axes


@public("evaluation")
@dataclass(frozen=True, repr=False, eq=False)
class HeldOutCurve(Printable):
    """A curve of the held-out probabilities, pooled over the resamples.

    Attributes
    ----------
    kind : {"ROC", "Precision-recall", "Calibration", "Lift"}
        Which curve it is.
    table : pandas.DataFrame
        The points. The column ``class`` says which class is set against the rest.
    scores : pandas.Series
        One number that sums the curve up, by class.
    name : str
        The model's method.
    pos_label : label or None
        The positive class, or None if each class has a curve.

    Examples
    --------
    >>> from sklearn_caretlike import datasets, held_out_roc, train
    >>> model = train("sex ~ .", datasets.load_penguins(dropna=True), cv=5, random_state=0)
    >>> held_out_roc(model).pos_label
    'female'
    """

    kind: str
    table: pd.DataFrame
    scores: pd.Series
    name: str
    pos_label: Any

    def plot(self, ax: "Axes | None" = None, *, name: str | None = None) -> "Axes":
        """Draw the curve, beside any that the axes hold already.

        Parameters
        ----------
        ax : matplotlib.axes.Axes, optional
            Where to draw. By default, a new figure.
        name : str, optional
            The model's name in the legend. By default, its method.

        Returns
        -------
        matplotlib.axes.Axes
            The axes.
        """
        return plot_curves(self.kind, self.table, self.scores, name or self.name, ax)

    def _report(self) -> list[Block]:
        blocks: list[Block] = [
            f"{self.kind} curve of {self.name}, from pooled held-out predictions",
            describe_classes(self.pos_label),
            Grid(format_table(self.scores.to_frame())),
        ]
        if self.kind == "Calibration":
            blocks.append(Grid(format_table(self.table), index=False))
        return blocks


def _curve(
    model: Any, kind: str, score_name: str, trace: Callable[..., tuple[dict[str, Any], float]]
) -> HeldOutCurve:
    tables, scores = {}, {}
    for label, rows in against_the_rest(model):
        points, scores[label] = trace(*(rows[c].to_numpy() for c in ("is_class", "prob", "weight")))
        tables[label] = pd.DataFrame(points)
    by_class = pd.Series(scores, name=score_name).rename_axis("class")
    return HeldOutCurve(kind, stack_classes(tables), by_class, model_name(model), model.pos_label_)


@public()
def held_out_roc(model: Any) -> HeldOutCurve:
    """Trace the ROC curve of a classifier's held-out probabilities.

    Parameters
    ----------
    model : TrainClassifier
        Fitted with resampling, by a method that gives probabilities.

    Returns
    -------
    HeldOutCurve
        Its table has ``threshold``, ``fpr`` and ``tpr``, where a probability at or above the
        threshold counts as positive. Its score is the area under the curve.

    Examples
    --------
    >>> from sklearn_caretlike import datasets, held_out_roc, train
    >>> model = train("sex ~ .", datasets.load_penguins(dropna=True), cv=5, random_state=0)
    >>> bool(held_out_roc(model).scores["female"] > 0.9)
    True
    """

    def trace(is_class: Any, prob: Any, weights: Any) -> tuple[dict[str, Any], float]:
        fpr, tpr, cuts = metrics.roc_curve(is_class, prob, sample_weight=weights)
        return {"threshold": cuts, "fpr": fpr, "tpr": tpr}, metrics.auc(fpr, tpr)

    return _curve(model, "ROC", "AUC", trace)


@public()
def held_out_precision_recall(model: Any) -> HeldOutCurve:
    """Trace the precision-recall curve of a classifier's held-out probabilities.

    Parameters
    ----------
    model : TrainClassifier
        Fitted with resampling, by a method that gives probabilities.

    Returns
    -------
    HeldOutCurve
        Its table has ``threshold``, ``recall`` and ``precision``, where a probability at or above
        the threshold counts as positive. Its score is the average precision.

    Examples
    --------
    >>> from sklearn_caretlike import datasets, held_out_precision_recall, train
    >>> model = train("sex ~ .", datasets.load_penguins(dropna=True), cv=5, random_state=0)
    >>> held_out_precision_recall(model).table.columns.tolist()
    ['class', 'threshold', 'recall', 'precision']
    """

    def trace(is_class: Any, prob: Any, weights: Any) -> tuple[dict[str, Any], float]:
        precision, recall, cuts = metrics.precision_recall_curve(
            is_class, prob, sample_weight=weights
        )
        points = {"threshold": np.append(cuts, np.inf), "recall": recall, "precision": precision}
        return points, metrics.average_precision_score(is_class, prob, sample_weight=weights)

    return _curve(model, "Precision-recall", "AP", trace)


@public()
def held_out_calibration(model: Any, n_bins: int = 10) -> HeldOutCurve:
    """Set a classifier's held-out probabilities against how often the class occurs.

    Parameters
    ----------
    model : TrainClassifier
        Fitted with resampling, by a method that gives probabilities.
    n_bins : int, default=10
        The number of bins of equal width. An empty bin has no row.

    Returns
    -------
    HeldOutCurve
        Its table has each bin's mean ``predicted`` probability, the ``observed`` share of the
        class, and ``n``, the number of predictions. Its score is the Brier score.

    Examples
    --------
    >>> from sklearn_caretlike import datasets, held_out_calibration, train
    >>> model = train("sex ~ .", datasets.load_penguins(dropna=True), cv=5, random_state=0)
    >>> int(held_out_calibration(model, n_bins=5).table["n"].sum())
    333
    """
    inner_edges = np.linspace(0, 1, check_count("n_bins", n_bins) + 1)[1:-1]

    # scikit-learn's calibration_curve takes no weights.
    def trace(is_class: Any, prob: Any, weights: Any) -> tuple[dict[str, Any], float]:
        _, bins, n = np.unique(
            np.searchsorted(inner_edges, prob), return_inverse=True, return_counts=True
        )
        totals = np.bincount(bins, weights)
        points = {
            "predicted": np.bincount(bins, weights * prob) / totals,
            "observed": np.bincount(bins, weights * is_class) / totals,
            "n": n,
        }
        return points, np.average((is_class - prob) ** 2, weights=weights)

    return _curve(model, "Calibration", "Brier", trace)


@public()
def held_out_lift(model: Any) -> HeldOutCurve:
    """Trace how much of a class is found by testing the most probable rows first.

    Parameters
    ----------
    model : TrainClassifier
        Fitted with resampling, by a method that gives probabilities.

    Returns
    -------
    HeldOutCurve
        Its table has ``threshold``, the share of rows ``tested`` at or above it, the share of the
        class ``found`` in them, and their ratio ``lift``. Its score is the lift in the top tenth.

    Examples
    --------
    >>> from sklearn_caretlike import datasets, held_out_lift, train
    >>> model = train("sex ~ .", datasets.load_penguins(dropna=True), cv=5, random_state=0)
    >>> round(float(held_out_lift(model).scores["female"]))
    2
    """

    def trace(is_class: Any, prob: Any, weights: Any) -> tuple[dict[str, Any], float]:
        fpr, found, cuts = metrics.roc_curve(
            is_class, prob, sample_weight=weights, drop_intermediate=False
        )
        prevalence = np.average(is_class, weights=weights)
        tested = prevalence * found + (1 - prevalence) * fpr
        lift = np.append(np.nan, found[1:] / tested[1:])
        points = {"threshold": cuts, "tested": tested, "found": found, "lift": lift}
        return points, np.interp(0.1, tested, found) / 0.1

    return _curve(model, "Lift", "Top-10% lift", trace)
