"""Check a truth against its predictions, and bind labels and probabilities to one class list."""

from typing import Any

import numpy as np
import pandas as pd
from sklearn.pipeline import Pipeline

from .._data.libraries import is_frame, to_pandas
from .._data.outcomes import Classes, Vector, check_vector, find_classes, is_fractional
from .._messages import counted, quoted
from ._definitions import Metric


def shared_classes(
    truth: Vector, predicted: Vector, known: Vector | None = None, pos_label: Any = None
) -> Classes:
    """List the classes of the truth, with its declared levels, and those of the predictions.

    ``known`` holds the classes of the model that predicted, if there is one. A declared level
    that neither it nor the rows have is left out, or two classes would be judged as three.
    """
    if is_fractional(predicted):
        raise ValueError(
            "The predictions hold fractions where class labels are needed. Pass predicted classes, "
            "not probabilities."
        )
    true = find_classes(truth, keep_unused=True)
    other = find_classes(predicted if known is None else known, keep_unused=True)
    share_nothing = set(true.labels.tolist()).isdisjoint(other.labels.tolist())
    if share_nothing and not _are_opposite(true, other):
        raise ValueError(
            f"The true labels ({quoted(true.labels)}) and the predicted ones "
            f"({quoted(other.labels)}) share nothing. Write both in the same way."
        )
    if known is None:
        classes = find_classes(truth, predicted, keep_unused=True)
    else:
        truth, predicted = (_without_idle_levels(side, other) for side in (truth, predicted))
        classes = find_classes(truth, known, predicted, keep_unused=True)
    if len(classes) > 1:
        return classes
    # Rows of one class alone: the other is known if it is the positive one, or if they are 0/1.
    if pos_label is not None and isinstance(pos_label, str) == classes.are_text:
        return find_classes(truth, check_vector([pos_label]), keep_unused=True)
    if not classes.are_text and classes.labels[0] in (0, 1):
        return find_classes(truth, np.array([0, 1], dtype=classes.labels.dtype))
    return classes


def _without_idle_levels(labels: Vector, known: Classes) -> Vector:
    if not isinstance(labels, pd.Categorical):
        return labels
    in_use = labels.categories.isin([*labels.unique(), *known.labels])
    return labels.set_categories(labels.categories[in_use])


def _are_opposite(true: Classes, predicted: Classes) -> bool:
    """Say whether these are rows of one class that were all given one other class."""
    if len(true) > 1 or len(predicted) > 1 or true.are_text != predicted.are_text:
        return False
    return len({str(side.labels[0]).strip().casefold() for side in (true, predicted)}) == 2


def require_pos_label(metric: Metric, classes: Classes, pos_label: Any) -> None:
    """Refuse to choose models by a one-sided metric while the positive class is a guess."""
    if metric.one_sided and pos_label is None and classes.are_text and len(classes) <= 2:
        raise ValueError(
            f"{metric.name} depends on which class is the positive one. Pass pos_label, as one of "
            f"{quoted(classes.labels)}."
        )


def own_pos_label(model: Any, *, allow_guess: bool) -> Any:
    """Return the positive class of a fitted model, even inside a pipeline or a search, or None.

    Of two text classes, a model that was not told which is positive guesses the first.
    """
    if isinstance(model, Pipeline):
        return own_pos_label(model[-1], allow_guess=allow_guess)
    if not hasattr(model, "pos_label_"):
        inner = getattr(model, "best_estimator_", None)
        return None if inner is None else own_pos_label(inner, allow_guess=allow_guess)
    label, is_named = model.pos_label_, getattr(model, "pos_label", None) is not None
    if allow_guess or is_named or not isinstance(label, str):
        return label
    return label if len(model.classes_) > 2 else None


def class_scores(model: Any, X: Any, classes: Classes) -> np.ndarray:
    """Return a model's probabilities, or else its decision values, for every class in the list."""
    if hasattr(model, "predict_proba"):
        scores, absent = np.asarray(model.predict_proba(X), dtype=np.float64), 0.0
    else:
        scores, absent = np.asarray(model.decision_function(X), dtype=np.float64), -np.inf
        scores = np.column_stack([-scores, scores]) if scores.ndim == 1 else scores
    return _spread(scores, classes.encode(np.asarray(model.classes_)), len(classes), absent)


def _spread(scores: np.ndarray, codes: np.ndarray, n_classes: int, absent: float) -> np.ndarray:
    if scores.shape[1] != len(codes):
        raise ValueError(f"Got {scores.shape[1]} columns of scores for {len(codes)} classes.")
    spread = np.full((len(scores), n_classes), absent)
    spread[:, codes] = scores
    return spread


def check_model_serves(model: Any, metric_name: str, needs: str) -> None:
    """Refuse a model that cannot give what a metric needs."""
    if needs == "prediction" or hasattr(model, "predict_proba"):
        return
    if needs == "probability" or not hasattr(model, "decision_function"):
        raise ValueError(
            f"{metric_name} needs class probabilities, but {type(model).__name__} has no "
            "predict_proba. Choose another metric, or wrap the model in CalibratedClassifierCV."
        )


def may_be_probabilities(values: Any) -> bool:
    """Say whether predictions may be probabilities: a table, or floats."""
    return (is_frame(values) and values.shape[1] > 1) or np.asarray(values).dtype.kind == "f"


def named_classes(y_proba: Any, truth: Vector) -> Vector | None:
    """Return the names of a table of probabilities, if they cover the labels of the truth."""
    names = _column_names(y_proba)
    return (
        check_vector(names) if names is not None and set(pd.unique(truth)) <= set(names) else None
    )


def _column_names(y_proba: Any) -> np.ndarray | None:
    if not is_frame(y_proba):
        return None
    names = to_pandas(y_proba).columns
    # pandas also stores the names 1, 0 as a range. Only 0, 1, ... mean that there are none.
    is_default = isinstance(names, pd.RangeIndex) and names.equals(pd.RangeIndex(len(names)))
    return None if is_default else names.to_numpy()


def check_probabilities(
    y_proba: Any, classes: Classes, pos_label: Any, n_rows: int, *, bounded: bool
) -> np.ndarray:
    """Return what a user passed as probabilities as (rows, classes).

    Unless ``bounded``, any scores that rank the rows will do.
    """
    names = _column_names(y_proba)
    codes = np.arange(len(classes)) if names is None else classes.encode(names)
    proba = np.asarray(y_proba, dtype=np.float64)
    if proba.ndim not in (1, 2) or len(proba) != n_rows or np.isnan(proba).any():
        raise ValueError(
            f"y_proba needs a value for each of {n_rows} rows, with none missing; got shape "
            f"{proba.shape} with {np.isnan(proba).sum()} missing."
        )
    if bounded and (proba.min() < 0 or proba.max() > 1):
        raise ValueError(f"y_proba must lie in [0, 1]; got {proba.min():g} to {proba.max():g}.")
    if proba.ndim == 2:
        if proba.shape[1] != len(codes):
            raise ValueError(
                f"y_proba has {counted(proba.shape[1], 'column')} for the classes "
                f"{quoted(classes.labels)}. Pass a data frame whose columns are named by class."
            )
        # The slack lets probabilities through that were rounded to two decimals.
        is_whole = np.allclose(proba.sum(axis=1), 1, atol=0.01 * len(codes))
        # A class may lack a column only if the others leave it no probability.
        if len(set(codes)) < len(codes) or (len(codes) < len(classes) and not is_whole):
            raise ValueError(
                f"y_proba has columns for {quoted(classes.labels[codes])}. Pass one for each of "
                f"the classes {quoted(classes.labels)}."
            )
        if bounded and not is_whole:
            raise ValueError("The rows of y_proba must sum to 1. Divide each by its sum.")
        return _spread(proba, codes, len(classes), 0.0)
    if len(classes) > 2 or (classes.are_text and pos_label is None):
        raise ValueError(
            f"y_proba has one column for the classes {quoted(classes.labels)}. Pass one for each, "
            "as predict_proba gives them, or, of two classes, name its class with pos_label."
        )
    is_positive = codes == classes.positive(pos_label)
    return np.where(is_positive, proba[:, None], 1 - proba[:, None] if bounded else -proba[:, None])
