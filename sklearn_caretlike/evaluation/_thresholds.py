"""What each cut-off of the held-out probabilities would have scored."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from .._display.diagnostic_plots import plot_thresholds
from .._display.numbers import format_share
from .._display.report import Block, Grid, Printable
from .._messages import check_choice, check_number
from .._public import public
from ..metrics._confusion import class_statistics, kappa
from ._held_out import against_the_rest, describe_classes, model_name, stack_classes

if TYPE_CHECKING:
    from collections.abc import Sequence

    from matplotlib.axes import Axes

PRINTED = ["Sensitivity", "Specificity", "Precision", "F1", "Accuracy", "Kappa", "J", "Dist"]


@public("evaluation")
@dataclass(frozen=True, repr=False, eq=False)
class ThresholdTable(Printable):
    """Statistics by probability threshold, as :func:`~sklearn_caretlike.thresholder` gives them.

    Attributes
    ----------
    table : pandas.DataFrame
        ``class``, ``prob_threshold``, and the statistics under caret's names.
    name : str
        The model's method.
    pos_label : label or None
        The positive class, or None if each class is set against the rest.

    Examples
    --------
    >>> from sklearn_caretlike import datasets, thresholder, train
    >>> model = train("sex ~ .", datasets.load_penguins(dropna=True), cv=5, random_state=0)
    >>> len(thresholder(model).table)
    19
    """

    table: pd.DataFrame
    name: str
    pos_label: Any

    def plot(
        self,
        ax: "Axes | None" = None,
        *,
        statistics: "str | Sequence[str]" = ("Sensitivity", "Specificity", "J"),
        name: str | None = None,
    ) -> "Axes":
        """Draw statistics against the threshold.

        Parameters
        ----------
        ax : matplotlib.axes.Axes, optional
            Where to draw. By default, a new figure.
        statistics : str or sequence of str, default=("Sensitivity", "Specificity", "J")
            The columns of ``table`` to draw.
        name : str, optional
            The model's name in the legend. By default, its method.

        Returns
        -------
        matplotlib.axes.Axes
            The axes.
        """
        wanted = [statistics] if isinstance(statistics, str) else statistics
        columns = [check_choice("statistics", each, list(self.table)[2:]) for each in wanted]
        return plot_thresholds(self.table, columns, name or self.name, ax)

    def _report(self) -> list[Block]:
        keys = ["prob_threshold"] if self.pos_label is not None else ["class", "prob_threshold"]
        cells = self.table[keys].astype(str).join(self.table[PRINTED].map(format_share))
        return [
            f"Thresholds of {self.name}, from held-out predictions",
            describe_classes(self.pos_label),
            Grid(cells, index=False),
        ]


def _statistics(table: np.ndarray) -> dict[str, float]:
    """Score one two-by-two table, whose first class is the positive one."""
    scores = {name: values[0] for name, values in class_statistics(table, None).items()}
    missed, false_alarms = 1 - scores["Sensitivity"], 1 - scores["Specificity"]
    with np.errstate(invalid="ignore"):
        scores |= {"Accuracy": np.trace(table) / table.sum(), "Kappa": kappa(table).item()}
    return scores | {"J": 1 - missed - false_alarms, "Dist": np.hypot(missed, false_alarms)}


def _sweep(rows: pd.DataFrame, thresholds: list[float]) -> pd.DataFrame:
    resample = pd.factorize(rows["Resample"])[0]
    if resample.max() + 1 == len(rows):  # one row alone has no sensitivity and specificity
        resample = np.zeros_like(resample)
    is_other, prob = ~rows["is_class"].to_numpy(), rows["prob"].to_numpy()
    means = []
    for threshold in thresholds:
        cells = 4 * resample + 2 * (prob <= threshold) + is_other
        tables = np.bincount(cells, rows["weight"], 4 * (resample.max() + 1)).reshape(-1, 2, 2)
        means.append(pd.DataFrame(map(_statistics, tables)).mean())
    return pd.DataFrame(means, index=pd.Index(thresholds, name="prob_threshold")).reset_index()


@public()
def thresholder(model: Any, thresholds: Any = None) -> ThresholdTable:
    """Score probability thresholds on each resample's held-out rows, and average the scores.

    A row counts as positive if its probability is above the threshold. A statistic is averaged
    over the resamples in which it is defined. Resamples of one row each are pooled.

    Parameters
    ----------
    model : TrainClassifier
        Fitted with resampling, by a method that gives probabilities.
    thresholds : float or array-like, optional
        Between 0 and 1. By default 0.05, 0.10, ..., 0.95.

    Returns
    -------
    ThresholdTable
        The confusion statistics, Youden's ``J`` (sensitivity + specificity - 1), and ``Dist``,
        the distance to perfect sensitivity and specificity.

    Examples
    --------
    >>> from sklearn_caretlike import datasets, thresholder, train
    >>> model = train("sex ~ .", datasets.load_penguins(dropna=True), cv=5, random_state=0)
    >>> thresholder(model, [0.1, 0.9]).table["Sensitivity"].is_monotonic_decreasing
    True
    """
    given = np.arange(1, 20) / 20 if thresholds is None else np.ravel(thresholds)
    cuts = sorted({check_number("Each threshold", cut, 0, 1) for cut in given.tolist()})
    if not cuts:
        raise ValueError("thresholds is empty. Give at least one number between 0 and 1.")
    tables = {label: _sweep(rows, cuts) for label, rows in against_the_rest(model)}
    return ThresholdTable(stack_classes(tables), model_name(model), model.pos_label_)
