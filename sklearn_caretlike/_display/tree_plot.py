"""The plot of a single tree. It grows to the right, so that each leaf has a line to itself."""

from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from .._messages import check_count
from . import style
from .numbers import format_number, format_share, format_value

if TYPE_CHECKING:
    from matplotlib.axes import Axes

# In multiples of the font size.
_ROW_HEIGHT = 2.2
_GAP = 0.8
_MARGIN = 1.5


def plot_tree(nodes: pd.DataFrame, max_depth: int | None, ax: "Axes | None") -> "Axes":
    """Draw a depth-first table of nodes, with each rule on its branch."""
    limit = np.inf if max_depth is None else check_count("max_depth", max_depth)
    shown = nodes[nodes["depth"] <= limit]
    tips = shown[shown["is_leaf"] | (shown["depth"] == limit)]
    depths = shown["depth"].to_dict()
    rows = {number: float(row) for row, number in enumerate(tips.index.tolist())}
    for number in reversed(depths):
        if number not in rows:
            rows[number] = (rows[2 * number] + rows[2 * number + 1]) / 2

    is_new, ax = ax is None, style.axes_or_new(ax)
    ax.set_axis_off()
    size = style.setting("font.size")
    columns = shown["column"].unique()
    names = dict(zip(columns, style.short_names(columns, 24), strict=True))
    rules = {
        number: ax.text(0, 0, f"{names[column]} {style.shorten(test, 40)}".strip(), va="bottom")
        for number, column, test in zip(depths, shown["column"], shown["condition"], strict=True)
    }
    outcomes = {
        number: ax.text(0, 0, _outcome(tip), va="center") for number, tip in tips.iterrows()
    }
    texts = [*rules.values(), *outcomes.values()]
    for text in texts:
        text.set(in_layout=False, **style.PLAIN)

    def width(text: Any) -> float:
        return text.get_window_extent().width * 72 / ax.figure.dpi / size + 2 * _GAP

    widths = pd.Series([width(text) for text in rules.values()]).groupby(list(depths.values()))
    edges = np.append(0, widths.max().cumsum())
    right = max(edges[depths[number] + 1] + width(text) for number, text in outcomes.items())
    colours = _colours(tips)
    for number, depth in depths.items():
        start, end, row = edges[depth], edges[depth + 1], rows[number]
        corner = rows.get(number // 2, row)
        ax.plot([start, start, end], [corner, row, row], color=style.ink(), alpha=0.4, lw=1)
        rules[number].set_position((start + _GAP, row - 0.04))
        if number in outcomes:
            outcomes[number].set_position((end + _GAP, row))
            marker = "o" if tips.loc[number, "is_leaf"] else ">"
            ax.plot(end, row, marker=marker, color=colours[number])
    ax.set(xlim=(0, right), ylim=(len(tips) - 0.5, -0.75))
    if len(shown) < len(nodes):
        style.add_note(ax, f"Cut at depth {limit}; {nodes['is_leaf'].sum():,} leaves in all")

    needed = np.array([right, (len(tips) + 0.25) * _ROW_HEIGHT]) * size / 72
    if is_new:
        ax.figure.set_size_inches(needed + 2 * _MARGIN * size / 72)  # type: ignore[union-attr]
    else:
        scale = min(1, *(ax.bbox.size / (ax.figure.dpi * needed)))
        for text in texts:
            text.set_fontsize(size * scale)
    return ax


def _outcome(tip: pd.Series) -> str:
    """Say what a node predicts, from how many rows, and for a class with what share of them."""
    shares = tip.filter(regex="^prob_")
    share = f" ({format_share(shares.max())})" if len(shares) else ""
    more = "" if tip["is_leaf"] else ", splits further"
    prediction = style.shorten(format_value(tip["prediction"]), 24)
    return f"{prediction}{share}, n = {format_number(tip['n'])}{more}"


def _colours(tips: pd.DataFrame) -> dict[int, Any]:
    """Give each predicted class a colour."""
    palette, shares = style.palette(), tips.filter(regex="^prob_").to_numpy()
    codes = shares.argmax(axis=1) if shares.size else np.zeros(len(tips), dtype=int)
    return {n: palette[code % len(palette)] for n, code in zip(tips.index, codes, strict=True)}
