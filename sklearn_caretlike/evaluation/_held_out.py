"""Read a fitted model's held-out predictions, and refuse those that cannot serve."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd
from sklearn.utils.validation import check_is_fitted

from .._messages import counted, quoted, warn
from ..tuning import TrainClassifier, TrainRegressor


def held_out_rows(model: Any, kind: type[TrainClassifier | TrainRegressor]) -> pd.DataFrame:
    """Return the predictions that count, always with a ``weight`` column."""
    if not isinstance(model, kind):
        raise ValueError(
            f"model must be a fitted {kind.__name__}, as train() returns; "
            f"got a {type(model).__name__}."
        )
    check_is_fitted(model)
    rows = model.predictions_
    if rows.empty:
        raise ValueError(
            "The model has no held-out predictions, because it was fitted with cv='none'. "
            "Fit it with resampling, such as cv='cv'."
        )
    if "weight" not in rows:
        rows = rows.assign(weight=1.0)
    is_missing = rows.isna().any(axis=1)
    if is_missing.any():
        warn(f"Left out {counted(is_missing.sum(), 'held-out row')} with no prediction.")
    return rows[~is_missing & (rows["weight"] > 0)]


def model_name(model: Any) -> str:
    """Name a model after its method."""
    method = model.method
    return method if isinstance(method, str) else getattr(method, "name", type(method).__name__)


def against_the_rest(model: Any) -> Iterator[tuple[Any, pd.DataFrame]]:
    """Yield the positive class, or else each class, with ``is_class`` and ``prob`` for its rows."""
    rows = held_out_rows(model, TrainClassifier)
    if f"prob_{model.classes_[0]}" not in rows:
        raise ValueError(
            f"{model_name(model)} gave no held-out class probabilities. Use a method that has "
            "predict_proba, or wrap the estimator in CalibratedClassifierCV."
        )
    if rows["obs"].nunique() < 2:
        raise ValueError(
            f"The held-out rows are all of class {quoted(rows['obs'].unique())}. "
            "Use resampling that holds out other classes too, such as cv='cv'."
        )
    for label in model.classes_:
        if model.pos_label_ is not None and label != model.pos_label_:
            continue
        is_class = rows["obs"] == label
        if not is_class.any():
            warn(f"Left out class {quoted([label])}, of which no row was held out.")
            continue
        own = rows.assign(is_class=is_class.astype(bool), prob=rows[f"prob_{label}"])
        yield label.item() if isinstance(label, np.generic) else label, own


def stack_classes(tables: dict[Any, pd.DataFrame]) -> pd.DataFrame:
    """Put the classes' tables end to end, with the class as the first column."""
    stacked = pd.concat(tables, names=["class"]).reset_index(level="class")
    return stacked.reset_index(drop=True)


def describe_classes(pos_label: Any) -> str:
    """Say which class the statistics are about."""
    return "Each class against the rest" if pos_label is None else f"Positive class: {pos_label}"
