"""Take new rows to the final model, through the input gate just once where that is possible."""

from copy import deepcopy
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse

from .._data.libraries import is_frame, name_index
from .._data.tables import Table, as_table, check_table, is_finite, known_numbers
from ..models._base import Learner
from ..preprocessing import DummyCoder, FormulaTerms
from ._steps import apply_steps, check_complete, safe_input


def ask_final_model(train: Any, X: Any, response: str) -> np.ndarray:
    """Return what the final model of a fitted ``Train*`` answers for raw rows."""
    *steps, (_, model) = train.best_estimator_.steps
    table = known_numbers(train, X) if train._reads_numbers_only else None
    if table is None and train.formula is not None and is_frame(X):
        table = as_table(X)  # the formula finds its columns by name
    elif table is None:
        table = check_table(train, X, reset=False, accept_sparse=True)
    if not train._has_own_steps_only:
        X = apply_steps(steps, X)
        if train._needs_complete_rows:
            check_complete(X, steps)
        return getattr(model, response)(X if "dummies" in dict(steps) else safe_input(model, X))
    values = _through_own_steps(steps, table)
    if train._needs_complete_rows and not is_finite(values):
        check_complete(values, steps)
    is_readable = isinstance(model, Learner) and (
        model._accepts_sparse or not sparse.issparse(values)
    )
    if is_readable and response != "decision_function":
        predicted = model._predict(values)
        is_labels = response == "predict" and predicted.ndim == 2
        return model.classes_[predicted.argmax(axis=1)] if is_labels else predicted
    if not isinstance(model, Learner):  # it may work in place
        values = deepcopy(values)
    if hasattr(model, "feature_names_in_"):
        if train._model_reads_names:
            values = pd.DataFrame(values, columns=name_index(model.feature_names_in_), copy=False)
        else:  # the names have been checked, and scikit-learn's second check is slow
            model = _without_names(model)
    return getattr(model, response)(values)


def _without_names(model: Any) -> Any:
    """Return a twin that saw no column names. ``copy`` makes a deprecated class warn again."""
    twin = object.__new__(type(model))
    vars(twin).update(vars(model))
    del twin.feature_names_in_
    return twin


def _through_own_steps(steps: list[tuple[str, Any]], table: Table) -> Any:
    """Return the float matrix that the steps give. It may share memory with the table."""
    for _, step in steps:
        table = step._code(table) if isinstance(step, DummyCoder) else step._transform(table)
        if (
            isinstance(step, FormulaTerms)
            and step._derived_names
            and isinstance(table, pd.DataFrame)
        ):
            table.columns = step._labels_out  # for the coder's messages
    return table
