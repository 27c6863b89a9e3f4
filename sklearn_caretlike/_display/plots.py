"""Plots of rankings and of tuning results."""

from math import isfinite
from numbers import Real
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
import pandas as pd

from .._messages import check_count, counted
from . import style

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_MOST_NAMED_TICKS = 20
_MOST_LEGEND_KEYS = 10
_MOST_BARS = 100
_NO_LINE = {"linestyle": "none"}
_RING = {"linestyle": "none", "marker": "o", "markerfacecolor": "none", "markeredgewidth": 1.5}


def plot_ranking(
    values: pd.Series, label: str, *, top: int | None = 20, ax: "Axes | None" = None
) -> "Axes":
    """Draw a lollipop for each of the ``top`` largest values, with the largest on top."""
    shown = values.sort_values(ascending=False, kind="stable")
    if top is not None:
        shown = shown.head(check_count("top", top))
    ax = style.axes_or_new(ax, rows=len(shown))
    rows, colour = np.arange(len(shown)), style.palette()[0]
    lengths = shown.to_numpy(dtype=float, na_value=np.nan)
    ax.hlines(rows, 0, lengths, color=colour)
    ax.plot(lengths, rows, linestyle="none", marker="o", color=colour)
    ax.set_yticks(rows, style.short_names(shown.index), **style.PLAIN)
    ax.set_ylim(len(shown) - 0.4, -0.6)
    style.label_axes(ax, label, "", grid="x")
    if len(shown) < len(values):
        style.add_note(ax, f"Top {len(shown)} of {len(values):,}")
    return ax


class _Parameter(NamedTuple):
    name: str
    codes: np.ndarray
    """Each candidate's position in ``labels``."""
    labels: list[str]
    numbers: np.ndarray | None
    """The sorted distinct values, if all are finite numbers."""
    is_ordered: bool
    """Whether any value is a number, as among the depths 2, 4 and None."""


def plot_profile(
    results: pd.DataFrame,
    parameters: list[str],
    metric: str,
    errors: np.ndarray | None,
    winner: int,
    label: str,
    *,
    ax: "Axes | None" = None,
) -> "Axes":
    """Draw the ``metric`` of each candidate against its parameters, and ring the winner.

    ``errors`` holds the half-length of each candidate's bar, ``winner`` is a row position, and
    ``label`` names the y axis. Candidates are joined by a line where they differ along x alone.
    """
    ax = style.axes_or_new(ax)
    scores = results[metric].to_numpy(dtype=float, na_value=np.nan)
    scores = np.where(np.isfinite(scores), scores, np.nan)
    across, *others = _by_role([_parameter(name, results[name]) for name in parameters], scores)
    x = _set_x_axis(ax, across)
    looks, legend, hidden = _looks(others, len(scores))

    series = _rows_alike(others, len(scores))
    joined = across.is_ordered and 2 * len(series) <= len(scores)
    if not joined:
        series = _rows_alike([p for p in others if p.name not in hidden], len(scores))
    if across.numbers is None and not joined and 1 < len(series) <= _MOST_LEGEND_KEYS:
        for shift, rows in zip(np.linspace(-0.15, 0.15, len(series)), series, strict=True):
            x[rows] += shift  # side by side, so that the bars do not cover each other
    crowded = len(scores) > _MOST_BARS
    size = style.setting("lines.markersize") * (0.45 if crowded else 0.8)
    for rows in series:
        rows = rows[np.argsort(x[rows], kind="stable")]
        look = looks[rows[0]] | ({} if joined else _NO_LINE)
        ax.plot(x[rows], scores[rows], markersize=size, **look)
    if errors is not None:
        colours = [look["color"] for look in looks]
        alpha = 0.15 if crowded else 0.55
        ax.vlines(
            x, scores - errors, scores + errors, colors=colours, alpha=alpha, lw=1, zorder=1.5
        )

    ring: dict[str, Any] = _RING | {"color": style.ink()}
    ax.plot(x[winner], scores[winner], markersize=size + 8, zorder=3, **ring)
    legend = [(text, key | _NO_LINE if key and not joined else key) for text, key in legend]
    style.add_legend(ax, [("Selected", ring | {"markersize": 10}), *legend])
    style.label_axes(ax, across.name, label, grid="both")
    notes = [f"Also varied: {style.shorten(', '.join(hidden), 40)}"] if hidden else []
    if failed := int(np.isnan(scores).sum()):
        notes.append(f"No score for {counted(failed, 'candidate')}")
    if notes:
        style.add_note(ax, "\n".join(notes))
    return ax


def _is_number(value: Any) -> bool:
    return isinstance(value, Real) and not isinstance(value, bool) and isfinite(value)


def _parameter(name: str, column: pd.Series) -> _Parameter:
    # Values may be lists or estimators, so they are told apart by their text. In a column of
    # numbers or text, pandas turns None into NaN.
    cells: list[Any] = [None if pd.isna(cell) is True else cell for cell in column.tolist()]
    keys = [float(cell) if _is_number(cell) else str(cell) for cell in cells]
    numbers = sorted({key for key in keys if isinstance(key, float)})
    texts = list(dict.fromkeys(key for key in keys if isinstance(key, str)))
    positions = {key: position for position, key in enumerate([*numbers, *texts])}
    spelt = [f"{n:.0f}" if n.is_integer() and abs(n) < 1e7 else f"{n:.4g}" for n in numbers]
    return _Parameter(
        str(name),
        np.array([positions[key] for key in keys]),
        style.short_names([*spelt, *texts], 22),
        None if texts else np.array(numbers),
        bool(numbers),
    )


def _by_role(parameters: list[_Parameter], scores: np.ndarray) -> list[_Parameter]:
    """Return the parameter for the x axis, then the others that vary, most values first."""
    varying = sorted((p for p in parameters if len(p.labels) > 1), key=lambda p: -len(p.labels))
    if not varying:
        rows = np.arange(len(scores))
        return parameters[:1] or [_Parameter("Candidate", rows, list(map(str, rows)), None, False)]
    across = next((p for p in varying if p.is_ordered), varying[0])
    return [across, *(p for p in varying if p is not across)]


def _rows_alike(parameters: list[_Parameter], n_rows: int) -> list[np.ndarray]:
    """Group the rows that agree on all of these parameters."""
    codes = np.column_stack([np.zeros(n_rows), *(p.codes for p in parameters)])
    groups = np.unique(codes, axis=0, return_inverse=True)[1].ravel()
    return [np.flatnonzero(groups == group) for group in range(groups.max() + 1)]


def _set_x_axis(ax: "Axes", parameter: _Parameter) -> np.ndarray:
    """Choose the scale and the ticks, and return each candidate's place."""
    from matplotlib.ticker import MaxNLocator

    numbers, labels = parameter.numbers, parameter.labels
    if numbers is None or len(numbers) == 1:
        ticks = np.unique(np.linspace(0, len(labels) - 1, _MOST_NAMED_TICKS).round().astype(int))
        names = [labels[tick] for tick in ticks]
        slant: dict[str, Any] = {"rotation": 40, "ha": "right", "rotation_mode": "anchor"}
        fits = len(names) * max(map(style.text_width, names)) <= 40
        ax.set_xticks(ticks, names, **style.PLAIN, **({} if fits else slant))
        ax.set_xlim(-0.5, len(labels) - 0.5)
        return parameter.codes.astype(float)
    positive = numbers[numbers > 0]
    # Evenly spaced values, such as 1 to 300, read best on a linear scale however far they reach.
    spans_decades = (
        numbers[0] >= 0
        and positive[-1] >= 50 * positive[0]
        and positive[(len(positive) - 1) // 2] < positive[-1] / 4
    )
    if spans_decades and numbers[0] > 0:
        ax.set_xscale("log")
        if numbers[0] >= 1e-3 and numbers[-1] <= 1e5:
            ax.xaxis.set_major_formatter("{x:g}")
    elif spans_decades:
        ax.set_xscale("symlog", linthresh=10 ** np.floor(np.log10(positive[0])), linscale=0.7)
    elif (numbers % 1 == 0).all():
        ax.xaxis.set_major_locator(MaxNLocator("auto", integer=True, steps=[1, 2, 5, 10]))
    return numbers[parameter.codes]


def _looks(
    parameters: list[_Parameter], n_rows: int
) -> tuple[list[dict[str, Any]], list[tuple[str, dict[str, Any]]], list[str]]:
    """Return each candidate's line properties, the legend, and the parameters left unshown."""
    looks = [{"color": style.palette()[0], "marker": "o", "linestyle": "-"}] * n_rows
    legend: list[tuple[str, dict[str, Any]]] = []
    coloured = next(
        (p for p in parameters if p.is_ordered or len(p.labels) <= _MOST_LEGEND_KEYS), None
    )
    marked = next(
        (p for p in parameters if p is not coloured and len(p.labels) <= len(style.MARKERS)), None
    )
    for parameter in (coloured, marked):
        if parameter is None:
            continue
        count = len(parameter.labels)
        if parameter is coloured:
            keys = [{"color": colour} for colour in _colours(count)]
        else:
            pairs = zip(style.MARKERS, style.LINES, strict=True)
            keys = [{"marker": marker, "linestyle": line} for marker, line in pairs]
        looks = [look | keys[code] for look, code in zip(looks, parameter.codes, strict=True)]
        listed = np.linspace(0, count - 1, count if count <= _MOST_LEGEND_KEYS else 6).round()
        heading = style.shorten(parameter.name, 22)
        legend.append((heading if len(listed) == count else f"{heading}\n({count} values)", {}))
        plain = {"color": style.ink(), "marker": "o", "markersize": 5}
        legend += [(parameter.labels[i], plain | keys[i]) for i in listed.astype(int)]
    return looks, legend, [p.name for p in parameters if p is not coloured and p is not marked]


def _colours(count: int) -> list[Any]:
    """Return distinct colours: from the cycle if it has enough, else from the user's colour map."""
    from matplotlib import colormaps

    if count <= len(cycle := style.palette()):
        return cycle[:count]
    # The ends of a colour map vanish on a dark or a light background.
    return list(
        map(tuple, colormaps.get_cmap(style.setting("image.cmap"))(np.linspace(0.15, 0.9, count)))
    )
