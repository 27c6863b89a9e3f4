"""Take new rows to the final model, through the input gate just once where that is possible."""

from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse

from .._data.libraries import is_frame
from .._data.tables import Table, as_table, check_table
from ..models._base import Learner
from ..preprocessing import FormulaTerms
from ._steps import apply_steps, check_complete, safe_input


def ask_final_model(train: Any, X: Any, response: str) -> np.ndarray:
    """Return what the final model of a fitted ``Train*`` answers for raw rows."""
    *steps, (_, model) = train.best_estimator_.steps
    if train.formula is not None and is_frame(X):  # the formula finds its columns by name
        table = as_table(X)
    else:
        table = check_table(train, X, reset=False, accept_sparse=True)
    if not train._has_own_steps_only:
        X = apply_steps(steps, X)
        if train._needs_complete_rows:
            check_complete(X, steps)
        return getattr(model, response)(X if "dummies" in dict(steps) else safe_input(model, X))
    values = _through_own_steps(steps, table)
    if (
        train._needs_complete_rows
        and np.isnan(values.data if sparse.issparse(values) else values).any()
    ):
        check_complete(values, steps)
    is_readable = isinstance(model, Learner) and (
        model._accepts_sparse or not sparse.issparse(values)
    )
    if is_readable and response != "decision_function":
        predicted = model._predict(values)
        is_labels = response == "predict" and predicted.ndim == 2
        return model.classes_[predicted.argmax(axis=1)] if is_labels else predicted
    if hasattr(model, "feature_names_in_"):
        values = pd.DataFrame(values, columns=pd.Index(model.feature_names_in_, object), copy=False)
    return getattr(model, response)(values)


def _through_own_steps(steps: list[tuple[str, Any]], table: Table) -> Any:
    """Return the float matrix that the steps give. The last is the dummy coder, or follows it."""
    for _, step in steps:
        table = step._transform(table)
        if (
            isinstance(step, FormulaTerms)
            and step._derived_names
            and isinstance(table, pd.DataFrame)
        ):
            table.columns = step._labels_out  # for the coder's messages
    return table
