"""A single tree as a table of nodes, and as printed rules."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from ..._data.columns import level_name
from ..._display.numbers import format_number, format_share, format_table, format_value
from ..._display.report import Block, Grid, Preformatted, Printable
from ..._public import public
from .layout import RISK, WEIGHT, Grown

THRESHOLD_DIGITS = 7
MAX_RULES = 127

Dummy = tuple[Any, list[Any], int]
"""The column that a dummy comes from, that column's levels, and the position of its own level."""


def conditions(source: Any, threshold: float, dummy: Dummy | None) -> list[tuple[str, str]]:
    """Return the column and the condition on it, for the left and the right side of a split."""
    name = str(dummy[0] if dummy else source)
    if threshold == np.inf:
        return [(name, "is not missing"), (name, "is missing")]
    if dummy is None:
        cut = format_number(threshold, THRESHOLD_DIGITS)
        return [(name, f"<= {cut}"), (name, f"> {cut}")]
    _, levels, own = dummy
    level = level_name(levels[own])
    others = f"= {level_name(levels[0])}" if len(levels) == 2 else f"!= {level}"
    return [(name, others), (name, f"= {level}")]


def node_table(
    tree: Grown,
    names: Sequence[Any],
    dummies: dict[int, Dummy],
    had_missing: np.ndarray,
    classes: np.ndarray | None,
) -> pd.DataFrame:
    """List the nodes depth first, numbered as rpart does: the children of k are 2k and 2k + 1."""
    rows, pending = [], [(0, 1, "", "root")]
    while pending:
        rows.append(pending.pop())
        position, number = rows[-1][:2]
        threshold, column, left, missing, _ = tree.nodes[position].item()
        if left:
            sides = conditions(names[column], threshold, dummies.get(column))
            for side, (name, condition) in reversed(list(enumerate(sides))):
                if had_missing[column] and missing == left + side and threshold != np.inf:
                    condition += " or missing"
                pending.append((left + side, 2 * number + side, name, condition))
    order, numbers, columns, tests = map(list, zip(*rows, strict=True))
    values = tree.values[order]
    table = {
        "depth": tree.nodes["depth"][order].astype(int),
        "column": columns,
        "condition": tests,
        "is_leaf": tree.nodes["left"][order] == 0,
        "n": tree.facts[order, WEIGHT],
        "loss": tree.facts[order, RISK],
        "prediction": values[:, 0] if classes is None else classes[values.argmax(axis=1)],
    }
    if classes is not None:
        table |= {f"prob_{label}": shares for label, shares in zip(classes, values.T, strict=True)}
    return pd.DataFrame(table, index=pd.Index(numbers, name="node"))


@public("models")
@dataclass(frozen=True, repr=False, eq=False)
class TreeSummary(Printable):
    """A tree's rules and its cp table. It prints, as rpart's trees do.

    Attributes
    ----------
    nodes : pandas.DataFrame
        The table from :meth:`TreeRegressor.nodes`.
    cp_table : pandas.DataFrame
        The tree's ``cp_table_``.

    Examples
    --------
    >>> from sklearn_caretlike.models import TreeRegressor
    >>> tree = TreeRegressor(minsplit=2).fit([[0], [1]], [3.5, 5.5])
    >>> tree.summary().nodes["condition"].tolist()
    ['root', '<= 0.5', '> 0.5']
    """

    nodes: pd.DataFrame
    cp_table: pd.DataFrame

    def _report(self) -> list[Block]:
        # A huge tree shows as many whole levels as fit.
        depths = np.sort(self.nodes["depth"])
        first_hidden = depths[MAX_RULES] if len(depths) > MAX_RULES else np.inf
        shown = self.nodes[self.nodes["depth"] < first_hidden]
        shares = shown.filter(regex="^prob_")
        labels = ", ".join(format_value(name.removeprefix("prob_")) for name in shares)
        key = f"errors, class (shares of {labels})" if labels else "squared error, mean"
        lines = []
        for (number, node), own in zip(shown.iterrows(), shares.to_numpy(), strict=True):
            rule = format_value(f"{node['column']} {node['condition']}")
            outcome = format_value(node["prediction"])
            if labels:
                outcome += f" ({' '.join(map(format_share, own))})"
            lines.append(
                f"{'| ' * node['depth']}{number}) {rule}: {format_number(node['n'])}, "
                f"{format_number(node['loss'])}, {outcome}{' *' * node['is_leaf']}"
            )
        if n_hidden := len(self.nodes) - len(shown):
            lines.append(f"... and {n_hidden:,} deeper nodes, which the table of nodes lists")
        n_leaves = int(self.nodes["is_leaf"].sum())
        size = "1 leaf" if n_leaves == 1 else f"{n_leaves:,} leaves"
        return [
            f"{'Classification' if labels else 'Regression'} tree with {size}",
            f"node) rule: n, {key}; * marks a leaf",
            Preformatted(lines),
            Grid(format_table(self.cp_table), index=False),
        ]
