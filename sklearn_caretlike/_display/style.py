"""The look that all plots share. It builds on the user's matplotlib settings and changes none."""

from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import accumulate
from typing import TYPE_CHECKING, Any, Literal
from unicodedata import combining, east_asian_width

if TYPE_CHECKING:
    from matplotlib.axes import Axes

# Okabe and Ito's colour-blind-safe set, without the yellow and black that vanish on some grounds.
PALETTE = ("#0072B2", "#E69F00", "#009E73", "#CC79A7", "#56B4E9", "#D55E00")
MARKERS = ("o", "s", "^", "D", "v", "P")
LINES = ("-", "--", ":", "-.", (0, (5, 1, 1, 1, 1, 1)), (0, (8, 2)))
PLAIN: dict[str, Any] = {"parse_math": False, "usetex": False}
"""Text properties under which a user's ``$x$`` stays as it was written."""


def setting(name: Any) -> Any:
    """Return one of the user's matplotlib settings."""
    from matplotlib import rcParams

    return rcParams[name]


def axes_or_new(ax: "Axes | None", *, rows: int = 0) -> "Axes":
    """Return the given axes, or those of a new figure with room for so many rows of text."""
    if ax is not None:
        return ax
    try:
        from matplotlib import pyplot
    except ImportError as error:
        raise ImportError(
            "Plots need matplotlib. Install it with: pip install 'sklearn-caretlike[plot]'"
        ) from error
    width, height = setting("figure.figsize")
    if rows:
        height = (1.7 * rows + 8) * setting("font.size") / 72
    return pyplot.subplots(figsize=(width, height), layout="constrained")[1]


def palette() -> list[Any]:
    """Return the user's own colour cycle if they have set one, and else a colour-blind-safe one."""
    from matplotlib import rcParamsDefault

    cycle = setting("axes.prop_cycle")
    is_own = cycle != rcParamsDefault["axes.prop_cycle"]
    return cycle.by_key().get("color", [ink()]) if is_own else list(PALETTE)


def ink() -> Any:
    """Return the colour of text, which shows on light and dark backgrounds alike."""
    return setting("text.color")


def text_width(text: str) -> int:
    """Count the places that text takes: two for a wide character, such as a Chinese one."""
    return sum(2 if east_asian_width(c) in "WF" else not combining(c) for c in text)


def shorten(text: Any, limit: int = 32) -> str:
    """Put a name on one line and cut out its middle, since names often differ at the end."""
    line = " ".join(str(text).split())
    if text_width(line) <= limit:
        return line
    return f"{_start(line, limit // 2)}…{_start(line[::-1], (limit - 1) // 2)[::-1]}"


def _start(line: str, width: int) -> str:
    return line[: sum(end <= width for end in accumulate(map(text_width, line)))]


def short_names(names: Iterable[Any], limit: int = 32) -> list[str]:
    """Shorten names, and number those that then look alike."""
    short = [shorten(name, limit) for name in names]
    counts, seen = Counter(short), Counter[str]()
    for position, name in enumerate(short):
        if counts[name] > 1:
            seen[name] += 1
            short[position] = f"{name} ({seen[name]})"
    return short


def label_axes(ax: "Axes", x: str, y: str, *, grid: Literal["x", "y", "both"]) -> None:
    """Name the axes in plain text, and draw a faint grid unless the user has their own."""
    ax.set_xlabel(shorten(x, 60), **PLAIN)
    ax.set_ylabel(shorten(y, 48), **PLAIN)
    ax.set_axisbelow(True)
    if not setting("axes.grid"):
        ax.grid(axis=grid, color=ink(), alpha=0.12)


def add_note(ax: "Axes", text: str) -> None:
    """Write a remark above the axes, on the right, which leaves the title to the user."""
    ax.set_title(text, loc="right", fontsize="small", **PLAIN)


def add_legend(ax: "Axes", entries: Sequence[tuple[str, dict[str, Any]]]) -> None:
    """Put a legend beside the axes, from labels and the line properties of their keys.

    An entry with no properties is a heading.
    """
    from matplotlib.lines import Line2D

    # The labels are set afterwards, because matplotlib drops those that start with "_".
    legend = ax.legend(
        [Line2D([], [], **key) if key else Line2D([], [], linestyle="none") for _, key in entries],
        ["label"] * len(entries),
        loc="upper left",
        bbox_to_anchor=(1, 1),
        frameon=False,
        handlelength=3,
        fontsize="small",
    )
    for text, (label, key) in zip(legend.get_texts(), entries, strict=True):
        text.set(text=label, **PLAIN)
        if not key:
            text.set_fontweight("bold")
