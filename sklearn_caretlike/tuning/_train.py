"""``train``: from a formula and one table to a fitted estimator."""

import re
from dataclasses import dataclass
from math import isclose
from typing import Any

import narwhals.stable.v2 as nw
import numpy as np
import pandas as pd

from .._data.columns import check_not_numbers
from .._data.formula import evaluate
from .._data.formula_syntax import (
    columns_in,
    dot_without,
    has_dot,
    learns,
    parse_terms,
    plain_column,
    split_formula,
    to_aliases,
)
from .._data.libraries import is_frame
from .._data.outcomes import Task, Vector, check_vector
from .._data.tables import as_table, column_at, column_labels, column_or_values, is_label
from .._messages import suggestion, warn
from .._public import public
from ._estimators import TrainClassifier, TrainRegressor

MAX_NUMBERED_CLASSES = 10
MIN_ROWS_IN_A_TOTAL = 5

# What pandas and polars call the row numbers that were saved with a table.
_UNNAMED = re.compile(r"(Unnamed: 0(\.\d+)?)?")

_CARET_NAMES = {
    "trControl": "cv",
    "preProcess": "preprocess",
    "preProc": "preprocess",
    "sample_weight": "weights",
}


@public()
def train(
    formula: str,
    data: Any,
    method: Any = "glm",
    *,
    weights: Any = None,
    groups: Any = None,
    **params: Any,
) -> TrainRegressor | TrainClassifier:
    """Tune and fit a model from an R formula, as caret's ``train`` does.

    As in R, a numeric outcome is a regression, and text, a category, a bool or ``factor(y)`` is
    a classification.

    Parameters
    ----------
    formula : str
        For instance ``"price ~ . - zip + log(sqft)"``. See :ref:`formulas`.
    data : dataframe
        A pandas or polars table with the outcome and the predictors.
    method : str or estimator, default="glm"
        A name from :func:`available_methods`, or any scikit-learn estimator.
    weights : column name or array-like of shape (n_samples,), optional
        Case weights. ``.`` leaves a column named here out.
    groups : column name or array-like of shape (n_samples,), optional
        Rows of one group are never on both sides of a split. ``.`` leaves a column named here out.
    **params : dict
        Parameters of :class:`TrainRegressor` or :class:`TrainClassifier`, such as ``cv``,
        ``preprocess``, ``tune_grid``, ``metric`` and ``random_state``.

    Returns
    -------
    TrainRegressor or TrainClassifier
        The fitted model. Its ``predict`` finds the columns that it needs by name.

    Examples
    --------
    >>> from sklearn_caretlike import train
    >>> from sklearn_caretlike.datasets import load_sacramento
    >>> print(train("price ~ sqft + type", load_sacramento(), cv="none"))
    Generalized Linear Model
    <BLANKLINE>
    932 samples
      2 predictors
    <BLANKLINE>
    No pre-processing
    Resampling: None
    """
    problem = read_formula(formula, data, weights, groups)
    return problem.fit(method, params)


@dataclass(frozen=True)
class Problem:
    """A formula and its table, taken apart into the arguments of ``fit``."""

    X: Any
    y: Vector
    task: Task
    formula: str | None
    weights: Any
    groups: Any

    def fit(self, method: Any, params: dict[str, Any]) -> TrainRegressor | TrainClassifier:
        """Build the estimator for the task, and fit it."""
        estimator = TrainRegressor if self.task == "regression" else TrainClassifier
        known = estimator._get_param_names()
        for name in params.keys() - known:
            hint = suggestion(_CARET_NAMES.get(name, name), [*known, "weights", "groups"])
            if name in TrainClassifier._get_param_names():
                hint = (
                    " It is for classes; write factor(y) in the formula if the outcome is classes."
                )
            elif name == "task":
                hint = " The outcome decides: write factor(y) in the formula for classes."
            raise TypeError(
                f"A {self.task} takes no parameter {name!r}."
                + (hint or f" Pass a model's own parameters as method_params={{{name!r}: ...}}.")
            )
        model = estimator(method, formula=self.formula, **params)
        return model.fit(self.X, self.y, sample_weight=self.weights, groups=self.groups)


def read_formula(formula: str, data: Any, weights: Any, groups: Any) -> Problem:
    """Compute the outcome, and keep it, the weights and the groups out of the predictors."""
    left, right = split_formula(formula)
    if not left or not right:
        raise ValueError(f"A formula has the form 'outcome ~ predictors'; got {formula!r}.")
    if not is_frame(data):
        raise ValueError(
            f"data must be a pandas or polars table; got {type(data).__name__}. For arrays, use "
            "TrainRegressor or TrainClassifier."
        )
    table = as_table(data)
    labels = column_labels(table)
    outcome = to_aliases(left, labels)
    y = _outcome(left, outcome, table)
    named = [
        labels.index(value) for value in (weights, groups) if is_label(value) and value in labels
    ]
    hidden = list(dict.fromkeys(columns_in(outcome) + named))
    typed = columns_in(to_aliases(right, labels))
    right = dot_without(right, [labels[position] for position in hidden if position in typed])
    if len(columns_in(outcome)) == 1 and hidden[0] in typed:
        used = columns_in(" ".join(part for term in parse_terms(right, labels) for part in term))
        if hidden[0] in used:
            raise ValueError(f"The outcome {labels[hidden[0]]!r} is also among the predictors.")
    kept = [
        position for position in range(len(labels)) if position in typed or position not in hidden
    ]
    if not kept:
        raise ValueError(f"The table has no columns left for {formula!r} to use as predictors.")
    first = str(labels[0])
    if _UNNAMED.fullmatch(first) and 0 not in hidden + typed and has_dot(right):
        warn(
            f"'.' takes in the column {first!r}, which looks like saved row numbers. Leave it out "
            f"with . - `{first}`, or name it in the formula to keep it."
        )
    if table is data:
        X = table.take(kept, axis=1)
    else:
        dropped = [labels[position] for position in hidden if position not in typed]
        X = nw.from_native(data).drop(dropped).to_native()
    is_numeric = isinstance(y, np.ndarray) and y.dtype.kind != "b"
    return Problem(
        X,
        y,
        "regression" if is_numeric else "classification",
        right,
        column_or_values(table, weights, "weights"),
        column_or_values(table, groups, "groups"),
    )


def _outcome(text: str, expression: str, table: pd.DataFrame) -> Vector:
    positions, labels = columns_in(expression), column_labels(table)
    if not positions or learns(text):
        raise ValueError(
            f"The outcome must be a column, or a fixed function of columns; got {text}."
        )
    if (position := plain_column(expression)) is not None:
        column = column_at(table, position)
    elif not expression.endswith(")"):
        raise ValueError(f"A formula has one outcome; got {text}. For arithmetic, write I({text}).")
    else:
        columns = {position: column_at(table, position) for position in positions}
        column = evaluate(expression, columns, labels, {}).iloc[:, 0]
    y = check_vector(column, f"The outcome {column.name!r}")
    if isinstance(y, pd.Categorical):
        is_text = not isinstance(column.dtype, pd.CategoricalDtype)
        if is_text and len(y.categories) > min(MAX_NUMBERED_CLASSES, max(len(y) / 2, 2)):
            check_not_numbers(column.name, y.categories)
    elif y.dtype.kind != "b" and y.min() == 0 and y.max() == 1 and np.isin(y, (0, 1)).all():
        warn(
            f"The outcome {text} holds only 0 and 1, and is fitted as a number, as R would. To "
            f"classify, write factor({text})."
        )
    elif np.count_nonzero(y[:-1]) >= MIN_ROWS_IN_A_TOTAL and isclose(y[-1], y[:-1].sum()):
        warn(
            f"The last value of the outcome {text} is the sum of all the others. If that row "
            "holds totals, drop it."
        )
    return y
