"""Compute the terms of a formula from a table."""

import re
from collections.abc import Hashable, Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd

from .._messages import counted, quoted, suggestion
from .._public import public
from .columns import column_kind, date_error, to_floats
from .dummies import (
    Coding,
    distinct_names,
    dummy_names,
    indicators,
    learn_coding,
    trained_numbers,
)
from .formula_syntax import (
    columns_in,
    functions,
    parse_terms,
    plain_column,
    readable,
    to_numpy_code,
    with_names,
)
from .libraries import is_frame
from .tables import Table, as_table, column_at, column_names, require_fit, take_columns
from .transformer import TableTransformer


def evaluate(
    expression: str, columns: Mapping[int, pd.Series], labels: Sequence[Hashable], state: dict
) -> pd.DataFrame:
    """Compute an aliased expression: one column, or several for ``poly`` and ``bs``.

    ``state`` is what those functions learn: they fill it on the first call and reuse it later.
    """
    name = readable(expression, labels)
    inputs = {position: columns[position] for position in columns_in(expression)}
    if re.fullmatch(r"((as_)?factor\()?_c\d+_\)?", expression):
        [column] = inputs.values()  # taken as it is, so that labels keep their type
        column = column if plain_column(expression) is not None else column.astype("category")
        return column.to_frame(name).reset_index(drop=True)
    from formulaic.utils.stateful_transforms import stateful_eval

    complete = ~np.any([column.isna() for column in inputs.values()], axis=0)
    scope = {f"_c{position}_": _operand(column)[complete] for position, column in inputs.items()}
    try:
        with np.errstate(all="ignore"):
            value = stateful_eval(
                to_numpy_code(expression), {**functions(), **scope}, None, state, None
            )
        value = getattr(value, "__wrapped__", value)
        result = pd.DataFrame(value, index=np.flatnonzero(complete))
    except Exception as error:
        kinds = ", ".join(f"{labels[i]!r} is {column.dtype}" for i, column in inputs.items())
        reason = with_names(str(error), labels)
        if any(column_kind(column) == "level" for column in inputs.values()):
            reason += ". If text stands for numbers, convert it with pandas.to_numeric."
        raise ValueError(f"Cannot compute {name} in the formula ({kinds}): {reason}") from error
    if undefined := (~np.isfinite(result.select_dtypes("number"))).any(axis=1).sum():
        raise ValueError(
            f"{name} in the formula is infinite or undefined in {counted(undefined, 'row')}. "
            "Check the values that go into it: log needs them above 0 (log1p allows 0), and "
            "scale and poly need enough distinct ones."
        )
    width = result.shape[1]
    result.columns = [name] if width == 1 else dummy_names(name, range(1, width + 1))
    return result.reindex(range(len(complete)))


def _operand(column: pd.Series) -> np.ndarray:
    kind = column_kind(column)
    if kind == "date":
        raise date_error(column.name)
    if kind == "number" and column.dtype.kind != "b":
        return to_floats(column)  # small integer types would overflow in x^2
    return column.to_numpy()


@public("preprocessing")
class FormulaTerms(TableTransformer):
    """Select and derive columns with the right-hand side of an R formula.

    A column that is named alone passes as it is, text included. Functions such as ``log(x)`` are
    computed. An interaction becomes numeric products, with its factors coded as R codes them.
    No row is dropped: a missing input gives a missing output. `transform` finds the columns that
    it needs by name, and ignores the rest.

    Parameters
    ----------
    formula : str, optional
        For instance ``". - id + log(income) + age:sex"``. By default every column passes, and
        `transform` expects the columns in the order seen in `fit`.

    Attributes
    ----------
    sources_ : list of list of int
        For each output column, the positions of the input columns that it is made from.
    n_features_in_ : int
        The number of columns seen in `fit`.
    feature_names_in_ : ndarray of str
        Their names, if they had any.

    Examples
    --------
    >>> import pandas as pd
    >>> from sklearn_caretlike.preprocessing import FormulaTerms
    >>> X = pd.DataFrame({"id": [1, 2], "age": [30, 40], "sex": ["male", "female"]})
    >>> FormulaTerms(". - id + I(age^2) + age:sex").fit_transform(X)
       age     sex  I(age^2)  age:sex_male
    0   30    male     900.0          30.0
    1   40  female    1600.0           0.0
    """

    def __init__(self, formula: str | None = None) -> None:
        self.formula = formula

    def _check(self, X: Any, *, reset: bool) -> Table:
        if reset:
            self._by_name = self.formula is not None and is_frame(X)
            return super()._check(X, reset=True)
        require_fit(self)
        if not (self._by_name and is_frame(X)):
            return super()._check(X, reset=False)
        return as_table(X)

    def _fit(self, table: Table, y: Any) -> None:
        self._terms = parse_terms("." if self.formula is None else self.formula, self._labels_in)
        self._state: dict[str, Any] = {}
        self._codings: dict[str, Coding] = {}
        self._plain = [plain_column(term[0]) if len(term) == 1 else None for term in self._terms]
        derived = self._derive(table, learn=True)
        self._derived_names = {term: block.columns.tolist() for term, block in derived.items()}
        self.sources_: list[list[int]] = []
        for term, position in enumerate(self._plain):
            if position is None:
                self.sources_ += [columns_in(" ".join(self._terms[term]))] * derived[term].shape[1]
            else:
                self.sources_.append([position])

    def _transform(self, table: Table) -> Table:
        derived = self._derive(table, learn=False)
        if not derived:
            return take_columns(table, self._locate(table, [sole for [sole] in self.sources_]))
        plain = [position for position in self._plain if position is not None]
        passed = pd.DataFrame(take_columns(table, self._locate(table, plain)))
        blocks = [passed.reset_index(drop=True), *derived.values()]
        # The plain columns come first in the blocks; put each back in its term's place.
        is_derived = np.ones(len(self.sources_), dtype=bool)
        is_derived[list(self._untouched())] = False
        order = np.argsort(np.argsort(is_derived, kind="stable"))
        return pd.concat(blocks, axis=1, ignore_index=True).iloc[:, order]

    def _deliver(self, output: Table, table: Table, X: Any) -> Any:
        if self._derived_names and not is_frame(X):  # an array could not hold factor(x)
            X = pd.DataFrame()
        return super()._deliver(output, table, X)

    def _locate(self, table: Table, positions: Sequence[int]) -> list[int]:
        """Find in this table the columns that had these positions in `fit`."""
        if not (self._by_name and isinstance(table, pd.DataFrame)):
            return list(positions)
        found = {name: position for position, name in enumerate(column_names(table))}
        wanted = [str(self._labels_in[position]) for position in positions]
        if absent := [name for name in wanted if name not in found]:
            raise ValueError(
                f"The formula needs {quoted(absent)}, which the table lacks."
                + suggestion(absent[0], found.keys() - map(str, self._labels_in))
            )
        return [found[name] for name in wanted]

    def _derive(self, table: Table, *, learn: bool) -> dict[int, pd.DataFrame]:
        """Compute the columns of each term that is more than a plain column."""
        todo = [term for term, position in enumerate(self._plain) if position is None]
        expressions = list(dict.fromkeys(part for term in todo for part in self._terms[term]))
        needed = columns_in(" ".join(expressions))
        located = zip(needed, self._locate(table, needed), strict=True) if needed else ()
        columns = {position: column_at(table, found) for position, found in located}
        values = {
            part: evaluate(part, columns, self._labels_in, self._state) for part in expressions
        }
        if learn:
            multiplied = (part for term in self._terms if len(term) > 1 for part in term)
            for part in dict.fromkeys(multiplied):
                if column_kind(values[part].iloc[:, 0]) != "number":
                    self._codings[part] = learn_coding(values[part].iloc[:, 0])
        return {term: self._term_columns(term, values) for term in todo}

    def _term_columns(self, term: int, values: Mapping[str, pd.DataFrame]) -> pd.DataFrame:
        parts = self._terms[term]
        if len(parts) == 1:
            return values[parts[0]]
        product, names = np.ones((len(values[parts[0]]), 1)), [""]
        for part in parts:
            block, block_names = self._factor_columns(term, part, values[part])
            product = (block[:, :, None] * product[:, None, :]).reshape(len(product), -1)
            names = [f"{name}:{new}" if name else new for new in block_names for name in names]
        return pd.DataFrame(product, columns=names)

    def _factor_columns(
        self, term: int, part: str, value: pd.DataFrame
    ) -> tuple[np.ndarray, list[str]]:
        if part not in self._codings:
            numbers = [trained_numbers(column) for _, column in value.items()]
            return np.column_stack(numbers), value.columns.tolist()
        # The reference level is left out only if an earlier term stands in for it.
        rest = set(self._terms[term]) - {part}
        first = int(any(rest.issubset(earlier) for earlier in self._terms[:term]))
        coding = self._codings[part]
        names = dummy_names(value.columns[0], coding["levels"][first:])
        return indicators(value.iloc[:, 0], coding)[:, first:], names

    def _names_out(self, names_in: list[Any]) -> list[Any]:
        names: list[Any] = []
        fixed: list[bool] = []
        for term, position in enumerate(self._plain):
            new = self._derived_names[term] if position is None else [names_in[position]]
            names += new
            fixed += [position is not None] * len(new)
        return distinct_names(names, fixed) if self._derived_names else names

    def _untouched(self) -> dict[int, Hashable]:
        untouched, at = {}, 0
        for term, position in enumerate(self._plain):
            if position is not None:
                untouched[at] = self._labels_in[position]
            at += len(self._derived_names[term]) if position is None else 1
        return untouched
