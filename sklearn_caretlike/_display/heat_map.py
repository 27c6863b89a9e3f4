"""A table of counts as a heat map."""

from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from .style import PLAIN, axes_or_new, label_axes, palette, setting, short_names, text_width

if TYPE_CHECKING:
    from matplotlib.axes import Axes

MAX_CLASSES_WITH_COUNTS = 12
MAX_NAMED_CLASSES = 50
LETTERS_ACROSS = 36
"""How many letters of level labels fit under the map."""


def plot_heat_map(table: pd.DataFrame, ax: "Axes | None" = None) -> "Axes":
    """Draw a confusion table, shaded by each cell's share of its column."""
    n_classes = len(table)
    named = np.arange(0, n_classes, -(-n_classes // MAX_NAMED_CLASSES))
    names = np.array(short_names(table.index, 20))[named].tolist()
    is_new, ax = ax is None, axes_or_new(ax)
    if is_new and n_classes > MAX_CLASSES_WITH_COUNTS:
        side = (1.2 * len(named) + 14) * setting("font.size") / 72
        ax.figure.figure.set_size_inches(np.maximum(setting("figure.figsize"), (side + 1, side)))

    from matplotlib.colors import LinearSegmentedColormap
    from matplotlib.ticker import PercentFormatter

    counts = table.to_numpy(dtype=np.float64)
    totals = counts.sum(axis=0)
    shares = counts / np.where(totals > 0, totals, 1)
    shades = LinearSegmentedColormap.from_list("shares", [setting("axes.facecolor"), palette()[0]])
    image = ax.imshow(shares, shades, vmin=0, vmax=1, aspect="auto", interpolation="nearest")
    bar = ax.figure.colorbar(image, ax=ax, format=PercentFormatter(1))
    bar.set_label("Share of the reference class")

    style = {**PLAIN, "fontsize": "small"}
    is_crowded = max(map(text_width, names)) * len(names) > LETTERS_ACROSS
    slant = {"rotation": 45, "ha": "right", "rotation_mode": "anchor"} if is_crowded else {}
    ax.set_xticks(named, names, **style, **({"rotation": 90} if len(names) > 12 else slant))
    ax.set_yticks(named, names, **style)
    label_axes(ax, str(table.columns.name), str(table.index.name), grid="both")
    ax.grid(visible=False)
    if n_classes <= MAX_CLASSES_WITH_COUNTS:
        size = "medium" if n_classes <= 6 else "x-small"
        for (row, column), count in np.ndenumerate(counts):
            is_light = np.dot(shades(shares[row, column])[:3], (0.299, 0.587, 0.114)) > 0.5
            text = f"{count:.0f}" if count >= 100 else f"{count:.3g}"
            color = "black" if is_light else "white"
            ax.text(column, row, text, ha="center", va="center", color=color, fontsize=size)
    return ax
