"""One description of a print-out, rendered as text for consoles and as HTML for notebooks."""

from dataclasses import dataclass
from html import escape
from textwrap import fill
from typing import Any, TypeAlias

import pandas as pd
from sklearn.base import BaseEstimator

from .style import text_width

WIDTH = 88
MAX_ROWS = 60
LONG_CELL = 36
# Both class names keep MathJax from reading a user's "$x$" as a formula.
NO_MATH = "tex2jax_ignore mathjax_ignore"
SCROLL = "margin:.6em 0;max-height:40em;overflow:auto"


@dataclass(frozen=True)
class Grid:
    """A table whose cells are text already."""

    cells: pd.DataFrame
    index: bool = True
    shorten: bool = True
    keep: int | None = None
    """A row that stays in view when a long table is shortened."""

    def rows(self) -> list[list[str]]:
        """Return the header and the rows to show."""
        cells, last = self.cells, len(self.cells) - 1
        labels = [" ".join(map(str, key)) if isinstance(key, tuple) else key for key in cells.index]
        rows = [[cells.index.name or "", *cells.columns]]
        centres = [0, last] if self.keep is None else [0, self.keep, last]
        for position, row in enumerate(cells.to_numpy()):
            distance = min(abs(position - centre) for centre in centres)
            if last < MAX_ROWS or not self.shorten or distance < MAX_ROWS // 6:
                rows.append([labels[position], *row])
            elif rows[-1][0] != "...":
                rows.append(["..."] * len(rows[0]))
        # Spreadsheet headers often hold line breaks, which would tear a row apart.
        shown = (row[0 if self.index else 1 :] for row in rows)
        return [[" ".join(str(cell).expandtabs(1).splitlines()) for cell in row] for row in shown]


@dataclass(frozen=True)
class Fields:
    """Named values, one to a line. A pair of empty strings leaves a blank line."""

    pairs: list[tuple[str, str]]


@dataclass(frozen=True)
class Preformatted:
    """Lines that keep their indentation and are never wrapped."""

    lines: list[str]


Block: TypeAlias = str | Grid | Fields | Preformatted
"""A report is a list of these, its title first."""


def to_text(blocks: list[Block]) -> str:
    """Render a report for a console."""
    return "\n\n".join(_block_text(block) for block in blocks)


def _block_text(block: Block) -> str:
    if isinstance(block, str):
        lines = block.splitlines()
        return "\n".join(fill(line, WIDTH, break_on_hyphens=False) for line in lines)
    if isinstance(block, Preformatted):
        return "\n".join(block.lines)
    if isinstance(block, Fields):
        width = max(len(name) for name, _ in block.pairs)
        return "\n".join(
            f"{name:>{width}} : {value}" if name else "" for name, value in block.pairs
        )
    return _grid_text(block)


def _grid_text(grid: Grid) -> str:
    """Lay a table out, and continue below where it is too wide, as R does."""
    columns = []
    for position, cells in enumerate(zip(*grid.rows(), strict=True)):
        width = max(map(text_width, cells))
        gaps = [" " * (width - text_width(cell)) for cell in cells]
        is_label = grid.index and position == 0
        columns.append(
            [c + g if is_label else f"  {g}{c}" for c, g in zip(cells, gaps, strict=True)]
        )
    margin = columns.pop(0) if grid.index else [""] * len(columns[0])
    panels = [margin]
    for column in columns:
        if panels[-1] is not margin and text_width(panels[-1][0] + column[0]) > WIDTH + 12:
            panels.append(margin)
        panels[-1] = [line + cell for line, cell in zip(panels[-1], column, strict=True)]
    if title := grid.cells.columns.name:
        panels[0] = [" " * (text_width(margin[0]) + 2) + str(title), *panels[0]]
    return "\n\n".join("\n".join(line.rstrip() for line in panel) for panel in panels)


def to_html(blocks: list[Block]) -> str:
    """Render a report for a notebook, in the notebook's own colours."""
    title, *rest = (_block_html(block) for block in blocks)
    return (
        f'<div class="caretlike {NO_MATH}" style="overflow-wrap:anywhere">'
        f'<div style="font-weight:bold">{title}</div>{"".join(rest)}</div>'
    )


def _block_html(block: Block) -> str:
    if isinstance(block, str):
        return f'<p style="margin:.6em 0">{"<br>".join(map(escape, block.splitlines()))}</p>'
    if isinstance(block, Preformatted):
        text = escape("\n".join(block.lines))
        style = f"{SCROLL};white-space:pre;color:inherit;background:none"
        return f'<pre style="{style}">{text}</pre>'
    if isinstance(block, Fields):
        head, body, labelled = "", [list(pair) for pair in block.pairs if pair[0]], True
    else:
        header, *body = block.rows()
        head, labelled = _row_html(header, len(header)), block.index
        if title := block.cells.columns.name:
            span = f'<th colspan="{len(header) - 1}" style="text-align:center">'
            head = f"<tr><th></th>{span}{escape(str(title))}</th></tr>{head}"
    rows = "".join(_row_html(row, int(labelled)) for row in body)
    style = "margin:0;border-collapse:collapse;font-variant-numeric:tabular-nums"
    table = f'<table style="{style}"><thead>{head}</thead><tbody>{rows}</tbody></table>'
    return f'<div style="{SCROLL}">{table}</div>'


def _cell_html(tag: str, cell: str) -> str:
    """Keep a number on one line, and wrap a long name lest it push the numbers out of view."""
    fit = "min-width:12em;max-width:20em" if text_width(cell) > LONG_CELL else "white-space:nowrap"
    return f'<{tag} style="padding:.15em .6em;text-align:right;{fit}">{escape(cell)}</{tag}>'


def _row_html(cells: list[str], n_headers: int) -> str:
    tags = ["th"] * n_headers + ["td"] * (len(cells) - n_headers)
    return f"<tr>{''.join(map(_cell_html, tags, cells))}</tr>"


class Printable:
    """A result that shows its report wherever it is displayed."""

    def _report(self) -> list[Block]:
        raise NotImplementedError

    def __repr__(self) -> str:
        return to_text(self._report())

    def _repr_html_(self) -> str:
        return to_html(self._report())


class PrintableEstimator(BaseEstimator):
    """An estimator that, once fitted, prints its report. Its ``repr`` stays scikit-learn's."""

    def _report(self) -> list[Block]:
        raise NotImplementedError

    def _has_report(self) -> bool:
        return self.__sklearn_is_fitted__()

    def __str__(self) -> str:
        return to_text(self._report()) if self._has_report() else repr(self)

    def _repr_html_inner(self) -> str:
        report = to_html(self._report()) if self._has_report() else ""
        return f'{report}<div class="{NO_MATH}">{super()._repr_html_inner()}</div>'

    def _repr_mimebundle_(self, **kwargs: Any) -> dict[str, str]:
        bundle = {"text/plain": str(self)}
        if hasattr(self, "_repr_html_"):  # absent under set_config(display="text")
            bundle["text/html"] = self._repr_html_()
        return bundle


class ReportEstimator(PrintableEstimator):
    """One that a ``from_*`` method can also build, and that then shows nothing but its report."""

    def _is_only_a_report(self) -> bool:
        return self._has_report() and not self.__sklearn_is_fitted__()

    def __repr__(self, N_CHAR_MAX: int = 700) -> str:
        return str(self) if self._is_only_a_report() else super().__repr__(N_CHAR_MAX)

    def _repr_html_inner(self) -> str:
        return to_html(self._report()) if self._is_only_a_report() else super()._repr_html_inner()
