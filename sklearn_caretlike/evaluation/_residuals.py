"""A regression's held-out errors: row by row, and split into variance and the rest."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from .._display.diagnostic_plots import plot_error_parts, plot_residuals
from .._display.numbers import format_number, format_table
from .._display.report import Block, Fields, Grid, Printable
from .._messages import check_choice, counted
from .._public import public
from ..tuning import TrainRegressor
from ._held_out import held_out_rows, model_name

if TYPE_CHECKING:
    from matplotlib.axes import Axes


@public("evaluation")
@dataclass(frozen=True, repr=False, eq=False)
class HeldOutResiduals(Printable):
    """A regression's held-out predictions with their residuals.

    Attributes
    ----------
    table : pandas.DataFrame
        ``pred``, ``obs``, ``residual`` (observed less predicted), ``weight``, ``rowIndex`` and
        ``Resample``, with a row for each time that a row was held out.
    name : str
        The model's method.

    Examples
    --------
    >>> from sklearn_caretlike import datasets, held_out_residuals, train
    >>> model = train("price ~ sqft", datasets.load_sacramento(), cv=5, random_state=0)
    >>> held_out_residuals(model).name
    'glm'
    """

    table: pd.DataFrame
    name: str

    def plot(
        self, ax: "Axes | None" = None, *, kind: str = "residual", name: str | None = None
    ) -> "Axes":
        """Draw the residuals or the observed values against the predictions.

        Parameters
        ----------
        ax : matplotlib.axes.Axes, optional
            Where to draw. By default, a new figure.
        kind : {"residual", "observed"}, default="residual"
            What goes on the vertical axis. A point's area follows its weight.
        name : str, optional
            The model's name in the legend. By default, its method.

        Returns
        -------
        matplotlib.axes.Axes
            The axes.
        """
        check_choice("kind", kind, ["residual", "observed"])
        return plot_residuals(self.table, kind, name or self.name, ax)

    def _report(self) -> list[Block]:
        residuals, weights = self.table["residual"], self.table["weight"]
        figures = {
            "Mean residual": np.average(residuals, weights=weights),
            "RMSE": np.average(residuals**2, weights=weights) ** 0.5,
            "MAE": np.average(residuals.abs(), weights=weights),
            "Lowest": residuals.min(),
            "Highest": residuals.max(),
        }
        return [
            f"Residuals of {self.name}, from {len(residuals):,} pooled held-out predictions",
            Fields([(name, format_number(value)) for name, value in figures.items()]),
        ]


@public()
def held_out_residuals(model: Any) -> HeldOutResiduals:
    """Set a regression's held-out predictions against what was observed.

    Parameters
    ----------
    model : TrainRegressor
        Fitted with resampling.

    Returns
    -------
    HeldOutResiduals
        The residuals, which can be plotted.

    Examples
    --------
    >>> from sklearn_caretlike import datasets, held_out_residuals, train
    >>> model = train("price ~ sqft", datasets.load_sacramento(), cv=5, random_state=0)
    >>> len(held_out_residuals(model).table)
    932
    """
    rows = held_out_rows(model, TrainRegressor)
    table = rows.assign(residual=rows["obs"] - rows["pred"])
    columns = ["pred", "obs", "residual", "weight", "rowIndex", "Resample"]
    return HeldOutResiduals(table[columns], model_name(model))


@public("evaluation")
@dataclass(frozen=True, repr=False, eq=False)
class ErrorDecomposition(Printable):
    """A regression's held-out mean squared error, in two parts.

    Attributes
    ----------
    table : pandas.DataFrame
        The ``MSE`` and its ``share``, in the rows ``Variance``, ``Bias² + noise`` and ``Total``.
    n_rows : int
        How many rows were held out more than once. Only they count.
    name : str
        The model's method.

    Examples
    --------
    >>> from sklearn_caretlike import datasets, error_decomposition, train
    >>> model = train("price ~ sqft", datasets.load_sacramento(), random_state=0)
    >>> error_decomposition(model).table.index.tolist()
    ['Variance', 'Bias² + noise', 'Total']
    """

    table: pd.DataFrame
    n_rows: int
    name: str

    def plot(self, ax: "Axes | None" = None, *, name: str | None = None) -> "Axes":
        """Draw the parts as one bar, below any that the axes hold already.

        Parameters
        ----------
        ax : matplotlib.axes.Axes, optional
            Where to draw. By default, a new figure.
        name : str, optional
            The bar's label. By default, the model's method.

        Returns
        -------
        matplotlib.axes.Axes
            The axes.
        """
        return plot_error_parts(self.table["MSE"].drop("Total"), name or self.name, ax)

    def _report(self) -> list[Block]:
        return [
            f"Held-out squared error of {self.name}",
            Grid(format_table(self.table, digits=3)),
            f"From {counted(self.n_rows, 'row')} held out more than once.",
        ]


@public()
def error_decomposition(model: Any) -> ErrorDecomposition:
    """Split a regression's held-out mean squared error into variance and the rest.

    The variance is that of one row's predictions across the resamples (over n - 1), averaged over
    the rows. The rest is squared bias plus noise, which the data cannot tell apart. Prefer the
    bootstrap: the training sets of repeated cross-validation overlap so much that they show only
    a small part of the variance.

    Parameters
    ----------
    model : TrainRegressor
        Fitted with resampling that holds rows out more than once.

    Returns
    -------
    ErrorDecomposition
        The parts and their sum.

    Examples
    --------
    >>> from sklearn_caretlike import datasets, error_decomposition, train
    >>> model = train("price ~ sqft", datasets.load_sacramento(), random_state=0)
    >>> bool(error_decomposition(model).table.loc["Variance", "share"] < 0.05)
    True
    """
    rows = held_out_residuals(model).table
    rows = rows[rows["rowIndex"].duplicated(keep=False)]
    if rows.empty:
        raise ValueError(
            "No row was held out more than once, so the variance of its predictions is unknown. "
            "Fit the model with cv='boot'."
        )
    by_row = rows.assign(squared=rows["residual"] ** 2).groupby("rowIndex")
    weights = by_row["weight"].first()
    variance = np.average(by_row["pred"].var(), weights=weights)
    total = np.average(by_row["squared"].mean(), weights=weights)
    parts = pd.Series({"Variance": variance, "Bias² + noise": total - variance, "Total": total})
    table = pd.DataFrame({"MSE": parts, "share": parts / total})
    return ErrorDecomposition(table, len(weights), model_name(model))
