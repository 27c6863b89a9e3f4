"""Dummy coding of text and category columns."""

from collections.abc import Hashable, Sequence
from typing import Any, TypedDict

import numpy as np
import pandas as pd

from .._messages import quoted, warn
from .._public import public
from .columns import (
    check_not_numbers,
    check_spelling,
    column_kind,
    date_error,
    factorize,
    level_name,
    object_error,
    to_floats,
)
from .tables import Table, check_finite, column_at, float_matrix, numeric_mask
from .transformer import TableTransformer

MAX_LEVELS = 1000
MIN_LEVELS_OF_AN_ID = 20
INTERCEPT = "(Intercept)"
"""The coefficient tables keep this name for themselves."""


class Coding(TypedDict):
    """The levels of a column, and each one's share of the training rows."""

    levels: list[Any]
    shares: np.ndarray


def learn_coding(column: pd.Series) -> Coding:
    """Find the levels of a column that is not numeric, and refuse one that has none to code."""
    kind = column_kind(column)
    if kind == "date":
        raise date_error(column.name)
    if kind == "other":
        raise object_error(column.name)
    codes, levels = factorize(column)
    counts = np.bincount(codes + 1, minlength=1)[1:]
    if not isinstance(column.dtype, pd.CategoricalDtype):
        check_not_numbers(column.name, levels)
        check_spelling(column.name, levels)
    is_id = len(levels) >= MIN_LEVELS_OF_AN_ID and len(levels) > 0.9 * counts.sum()
    if is_id or len(levels) > MAX_LEVELS:
        problem = "so it looks like an id" if is_id else f"and the limit is {MAX_LEVELS}"
        raise ValueError(
            f"Column {column.name!r} has {len(levels)} levels in {counts.sum()} rows, {problem}. "
            "Leave it out, or encode it yourself, for instance with a TargetEncoder as preprocess."
        )
    if len(levels) < 2 and counts.sum() < len(column):
        warn(
            f"Column {column.name!r} holds only {quoted([*levels, None])}, so it gives no "
            "predictor. If a missing value has a meaning, name it with fillna."
        )
    return {"levels": levels, "shares": counts / max(counts.sum(), 1)}


def indicators(column: pd.Series, coding: Coding) -> np.ndarray:
    """Return one 0/1 column per level: NaN where missing, the training shares where unseen."""
    levels = coding["levels"]
    codes, found = pd.factorize(column)
    # By spelling too: polars holds the levels of factor(x) as text, and pandas as numbers.
    position = {level_name(level): i for i, level in enumerate(levels)}
    position |= {level: i for i, level in enumerate(levels)}
    # One row for each distinct value, and a last one for the code -1.
    patterns = np.zeros((len(found) + 1, len(levels)))
    patterns[-1] = np.nan
    unseen = []
    for row, level in enumerate(found.tolist()):
        if (at := position.get(level, position.get(level_name(level)))) is not None:
            patterns[row, at] = 1
        else:
            patterns[row] = coding["shares"]
            unseen.append(level)
    if unseen:
        warn(
            f"Column {column.name!r} has levels that training did not see: {quoted(unseen)}. They "
            f"are coded as the training average of {quoted(levels)}."
        )
    return patterns[codes]


def trained_numbers(column: pd.Series) -> np.ndarray:
    """Return as floats a column that held numbers in training."""
    if column_kind(column) != "number" and column.notna().any():
        raise ValueError(
            f"Column {column.name!r} held numbers in training, but now has dtype {column.dtype}, "
            f"with values such as {quoted(column.dropna().unique()[:3])}. Convert it with "
            "pandas.to_numeric."
        )
    return to_floats(column)


def dummy_names(name: Hashable, levels: Sequence[Any]) -> list[str]:
    """Name the dummies of a column: ``sex_male``."""
    return [f"{name}_{level_name(level)}" for level in levels]


def distinct_names(names: list[Any], fixed: Sequence[bool]) -> list[Any]:
    """Add ``_`` to derived names until none repeats another; ``fixed`` marks the user's own."""
    taken = {str(name) for name, is_fixed in zip(names, fixed, strict=True) if is_fixed}
    distinct = []
    for name, is_fixed in zip(names, fixed, strict=True):
        while not is_fixed and name in taken:
            name += "_"
        taken.add(str(name))
        distinct.append(name)
    return distinct


@public("preprocessing")
class DummyCoder(TableTransformer):
    """Turn a mixed table into numbers, as R's formulas do.

    Each text or category column becomes one 0/1 column for every level but its first, in the
    column's own place. Levels follow the category's order, or else code-point order. Numbers and
    bools pass as floats. A missing value stays missing. A level that training did not see gets
    the training average of the dummies, with a warning.

    Dates, ids, infinities and numbers saved as text are refused, by name. A column named
    ``(Intercept)`` becomes ``(Intercept)_``, to keep it apart from a model's own.

    Attributes
    ----------
    levels_ : dict
        The levels of each coded column, the reference first.
    sources_ : ndarray of shape (n_features_out,)
        For each output column, the position of the input column that it comes from.
    n_features_in_ : int
        The number of columns seen in `fit`.
    feature_names_in_ : ndarray of str
        Their names, if they had any.

    Examples
    --------
    >>> import pandas as pd
    >>> from sklearn_caretlike.preprocessing import DummyCoder
    >>> DummyCoder().fit_transform(pd.DataFrame({"sex": ["male", "female"], "age": [30, 41]}))
       sex_male   age
    0       1.0  30.0
    1       0.0  41.0
    """

    _accepts_sparse = True

    def _fit(self, table: Table, y: Any) -> None:
        coded = np.flatnonzero(~numeric_mask(table)).tolist()
        self._codings = {position: learn_coding(column_at(table, position)) for position in coded}
        self.levels_ = {self._labels_in[i]: coding["levels"] for i, coding in self._codings.items()}
        widths = np.ones(table.shape[1], dtype=int)
        widths[coded] = [max(len(coding["levels"]) - 1, 0) for coding in self._codings.values()]
        if not widths.any():
            raise ValueError(f"There are no predictors: {quoted(self.levels_)} never vary.")
        self.sources_ = np.repeat(np.arange(table.shape[1]), widths)

    def _transform(self, table: Table) -> Table:
        coded = self._code(table)
        if self._codings:
            return coded
        return coded.copy("K") if isinstance(coded, np.ndarray) else coded.copy()

    def _code(self, table: Table) -> Any:
        """Return the float matrix, which shares memory with a table that needs no coding."""
        numeric = np.ones(table.shape[1], dtype=bool)
        numeric[list(self._codings)] = False
        for position in np.flatnonzero(numeric & ~numeric_mask(table)).tolist():
            trained_numbers(column_at(table, position))
        numbers = float_matrix(table, numeric)
        check_finite(numbers, table, allow_nan=True, columns=numeric)
        if not self._codings:
            return numbers
        output = np.empty((table.shape[0], len(self.sources_)), order="F")
        output[:, numeric[self.sources_]] = numbers
        for position, coding in self._codings.items():
            dummies = indicators(column_at(table, position), coding)
            output[:, self.sources_ == position] = dummies[:, 1:]
        return output

    def _names_out(self, names_in: list[Any]) -> list[Any]:
        if not self._codings and INTERCEPT not in names_in:
            return names_in
        names: list[Any] = []
        for position, name in enumerate(names_in):
            coding = self._codings.get(position)
            names += dummy_names(name, coding["levels"][1:]) if coding else [name]
        fixed = [i not in self._codings and names_in[i] != INTERCEPT for i in self.sources_]
        return distinct_names([INTERCEPT, *names], [True, *fixed])[1:]
