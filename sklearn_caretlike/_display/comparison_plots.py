"""Box and dot plots of several models' resampled scores, the first model on top."""

from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from .style import PLAIN, add_note, axes_or_new, ink, label_axes, palette, short_names

if TYPE_CHECKING:
    from matplotlib.axes import Axes


def plot_boxes(scores: pd.DataFrame, metric: str, ax: "Axes | None") -> "Axes":
    """Draw a box for each column of scores."""
    ax = axes_or_new(ax, rows=scores.shape[1])
    from matplotlib.cbook import boxplot_stats

    # Drawn by hand, because no one spelling of a horizontal boxplot suits every matplotlib.
    colour = palette()[0]
    for row, (_, column) in enumerate(scores.items()):
        box = boxplot_stats(column.dropna().to_numpy())[0]
        low, high, bottom, top = box["q1"], box["q3"], row - 0.3, row + 0.3
        ax.fill_betweenx([bottom, top], low, high, color=colour, alpha=0.3)
        ax.hlines([row, row], [box["whislo"], high], [low, box["whishi"]], color=colour)
        ax.vlines(box["med"], bottom, top, color=colour, linewidth=2)
        ax.plot(box["fliers"], [row] * len(box["fliers"]), "o", color=colour, mfc="none", ms=4)
        ax.plot(box["mean"], row, "o", color=ink(), ms=4)
    return _label(ax, scores.columns, metric, "Filled dots are means")


def plot_dots(table: pd.DataFrame, metric: str, note: str, ax: "Axes | None") -> "Axes":
    """Draw each row's ``mean``, with a line of ``margin`` to either side."""
    ax = axes_or_new(ax, rows=len(table))
    rows = np.arange(len(table))
    ax.errorbar(table["mean"], rows, xerr=table["margin"], fmt="o", color=palette()[0], capsize=3)
    return _label(ax, table.index, metric, note)


def _label(ax: "Axes", names: pd.Index, metric: str, note: str) -> "Axes":
    ax.set_yticks(np.arange(len(names)), short_names(names), **PLAIN)
    ax.set_ylim(len(names) - 0.5, -0.5)
    ax.locator_params(axis="x", nbins=5)  # long names leave the numbers little room
    label_axes(ax, metric, "", grid="x")
    add_note(ax, note)
    return ax
