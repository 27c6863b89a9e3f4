"""The coefficient path of a penalised model."""

from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from .style import add_legend, add_note, axes_or_new, ink, label_axes, palette, short_names

if TYPE_CHECKING:
    from matplotlib.axes import Axes

MOST_LINES = 300


def plot_path(path: pd.DataFrame, *, ax: "Axes | None" = None) -> "Axes":
    """Draw each column against the lambda in the index, and name the largest at the last lambda."""
    ax, colours = axes_or_new(ax), palette()
    largest_first = np.argsort(-path.iloc[-1].abs().to_numpy(), kind="stable")
    moving = [column for column in largest_first if path.iloc[:, column].any()][:MOST_LINES]
    named, rest = moving[: len(colours)], moving[len(colours) :]
    if rest:
        ax.plot(path.index, path.iloc[:, rest], color=ink(), alpha=0.2, linewidth=0.8)
    for column, colour in zip(named, colours, strict=False):
        ax.plot(path.index, path.iloc[:, column], color=colour)
    ax.axhline(0, color=ink(), linewidth=0.6)
    if path.index[-1] > 0:
        ax.set_xscale("log")
    ax.invert_xaxis()
    label_axes(ax, "lambda, down to the fitted value", "Standardised coefficient", grid="both")
    add_note(ax, f"{np.count_nonzero(path.iloc[-1])} of {path.shape[1]} are not zero")
    labels = [
        ": ".join(map(str, key)) if isinstance(key, tuple) else key for key in path.columns[named]
    ]
    if named:
        add_legend(
            ax, [(n, {"color": c}) for n, c in zip(short_names(labels), colours, strict=False)]
        )
    return ax
