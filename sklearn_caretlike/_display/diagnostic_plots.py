"""Plots of held-out predictions. Each adds to what its axes hold, so models can share them."""

from typing import TYPE_CHECKING, Any

import pandas as pd
from sklearn.calibration import CalibrationDisplay
from sklearn.metrics import PrecisionRecallDisplay, RocCurveDisplay

from .style import (
    LINES,
    MARKERS,
    PLAIN,
    add_legend,
    axes_or_new,
    ink,
    label_axes,
    palette,
    shorten,
)

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.lines import Line2D

CURVE_AXES = {
    "ROC": ("1 - specificity", "Sensitivity"),
    "Precision-recall": ("Recall", "Precision"),
    "Calibration": ("Predicted probability", "Observed share"),
    "Lift": ("Share of rows tested", "Share of the class found"),
}
NAME_LENGTH = 24
LEGEND_MARGIN = 0.8  # inches


def _named_lines(ax: "Axes") -> list["Line2D"]:
    """Return the lines that have a label of their own, even one that starts with "_"."""
    return [line for line in ax.lines if not str(line.get_label()).startswith("_child")]


def _colour(position: int) -> Any:
    colours = palette()
    return colours[position % len(colours)]


def _guide() -> dict[str, Any]:
    return {"color": ink(), "alpha": 0.4, "linewidth": 1, "linestyle": ":"}


def _finish(ax: "Axes", x: str, y: str, *, is_new: bool = False) -> "Axes":
    label_axes(ax, f"{x} (held out)", y, grid="both")
    entries = []
    for line in _named_lines(ax):
        key = {"color": line.get_color(), "ls": line.get_linestyle(), "marker": line.get_marker()}
        entries.append((str(line.get_label()), key))
    add_legend(ax, entries)
    if is_new and ax.legend_:  # with many classes, the legend is taller than the usual figure
        figure = ax.figure.figure
        needed = ax.legend_.get_window_extent().height / figure.dpi + LEGEND_MARGIN
        figure.set_figheight(max(figure.get_figheight(), needed))
    return ax


def _series_name(name: str, label: Any) -> str:
    return f"{shorten(name, NAME_LENGTH)}\nclass {shorten(label, NAME_LENGTH - 6)}"


def _draw_curve(kind: str, points: pd.DataFrame, ax: "Axes") -> "Line2D":
    # The displays get no styling arguments, whose names differ between scikit-learn's versions.
    # They get a name for the time being, because 1.6 warns of an empty legend without one.
    if kind == "ROC":
        display = RocCurveDisplay(fpr=points["fpr"].to_numpy(), tpr=points["tpr"].to_numpy())
    elif kind == "Precision-recall":
        display = PrecisionRecallDisplay(
            points["precision"].to_numpy(), points["recall"].to_numpy()
        )
    elif kind == "Calibration":
        display = CalibrationDisplay(points["observed"], points["predicted"], None)
        return display.plot(ax=ax, name="curve", ref_line=False).line_
    else:
        return ax.plot(points["tested"], points["found"])[0]
    return display.plot(ax=ax, name="curve").line_


def plot_curves(
    kind: str, table: pd.DataFrame, scores: pd.Series, name: str, ax: "Axes | None"
) -> "Axes":
    """Draw a curve for each class, with its score in the legend."""
    is_new, ax = ax is None, axes_or_new(ax)
    if not ax.lines and kind != "Precision-recall":
        ax.plot([0, 1], [0, 1], **_guide())
    for label, points in table.groupby("class", sort=False):
        position = len(_named_lines(ax))
        if ax.legend_:
            ax.legend_.remove()
        _draw_curve(kind, points, ax).set(
            color=_colour(position),
            linestyle=LINES[position % 4],
            label=f"{_series_name(name, label)}\n{scores.name} {scores.loc[label]:.3f}",
        )
    # A fixed aspect would push the legend out of a constrained layout.
    ax.set(xlim=(-0.02, 1.02), ylim=(-0.02, 1.02), aspect="auto")
    return _finish(ax, *CURVE_AXES[kind], is_new=is_new)


def plot_thresholds(
    table: pd.DataFrame, statistics: list[str], name: str, ax: "Axes | None"
) -> "Axes":
    """Draw statistics by threshold: a colour for each model and class, a dash for each column."""
    is_new, ax = ax is None, axes_or_new(ax)
    for label, rows in table.groupby("class", sort=False):
        colour = _colour(sum(line.get_linestyle() == "None" for line in _named_lines(ax)))
        ax.plot([], [], color=colour, linestyle="none", label=_series_name(name, label))
        for position, statistic in enumerate(statistics):
            ax.plot(
                rows["prob_threshold"],
                rows[statistic],
                color=colour,
                linestyle=LINES[position % 4],
                marker=".",
                label=statistic,
            )
    y = statistics[0] if len(statistics) == 1 else "Mean over resamples"
    return _finish(ax, "Probability threshold", y, is_new=is_new)


def plot_residuals(table: pd.DataFrame, kind: str, name: str, ax: "Axes | None") -> "Axes":
    """Draw residuals or observed values against predictions, with the line of no error."""
    ax = axes_or_new(ax)
    position, is_residual = len(_named_lines(ax)), kind == "residual"
    look = {"color": _colour(position), "marker": MARKERS[position % len(MARKERS)]}
    # PredictionErrorDisplay would fit the limits to the last model alone, and hide other points.
    ax.scatter(
        table["pred"],
        table["residual" if is_residual else "obs"],
        s=14 * table["weight"] / table["weight"].mean(),
        alpha=min(0.7, max(0.1, 15 / len(table) ** 0.5)),
        linewidths=0,
        **look,
    )
    if not position:
        centre = table["pred"].mean()
        ax.axline((centre, 0 if is_residual else centre), slope=int(not is_residual), **_guide())
    ax.plot([], [], linestyle="none", label=shorten(name, NAME_LENGTH), **look)
    ax.locator_params(axis="x", nbins=5)
    return _finish(ax, "Predicted", "Observed - predicted" if is_residual else "Observed")


def plot_error_parts(parts: pd.Series, name: str, ax: "Axes | None") -> "Axes":
    """Add one stacked bar to the axes."""
    ax = axes_or_new(ax, rows=5)
    names = [tick.get_text() for tick in ax.get_yticklabels()] if ax.containers else []
    colours = [_colour(position) for position in range(len(parts))]
    ax.barh(len(names), parts, left=parts.cumsum() - parts, height=0.6, color=colours)
    names.append(shorten(name, NAME_LENGTH))
    ax.set_yticks(range(len(names)), names, **PLAIN)
    ax.set_ylim(len(names) - 0.3, -0.7)
    label_axes(ax, "Mean squared error (held out)", "", grid="x")
    keys = [{"color": colour, "linewidth": 6} for colour in colours]
    add_legend(ax, list(zip(parts.index, keys, strict=True)))
    return ax
