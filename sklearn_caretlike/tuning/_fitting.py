"""Fit any estimator to a sample, and ask it for what it can give."""

from collections.abc import Iterator
from functools import reduce
from inspect import Parameter, signature
from typing import Any

import numpy as np
from sklearn.base import clone
from sklearn.feature_extraction.text import CountVectorizer, HashingVectorizer
from sklearn.model_selection import GridSearchCV, RandomizedSearchCV
from sklearn.pipeline import Pipeline
from sklearn.utils import get_tags
from sklearn.utils.metadata_routing import get_routing_for_object
from sklearn.utils.validation import has_fit_parameter

from .._data.sample import Sample
from ..metrics._pairs import class_scores

# Here predict is the likeliest class of predict_proba, so one costly call serves both.
_PREDICTS_LIKELIEST = (
    "sklearn_caretlike.models",
    "sklearn.discriminant_analysis",
    "sklearn.ensemble._forest",
    "sklearn.ensemble._gb",
    "sklearn.ensemble._hist",
    "sklearn.gaussian_process",
    "sklearn.linear_model._logistic",
    "sklearn.naive_bayes",
    "sklearn.neighbors._classification",
    "sklearn.neural_network",
    "sklearn.tree",
)


def last_step(estimator: Any) -> Any:
    """Return the estimator that predicts, inside any number of Pipelines."""
    return last_step(estimator.steps[-1][1]) if isinstance(estimator, Pipeline) else estimator


def _with_parts(estimator: Any) -> Iterator[Any]:
    for part in (estimator, *estimator.get_params().values()):
        if hasattr(part, "__sklearn_tags__") and not isinstance(part, type):
            yield part


def codes_text_itself(estimator: Any) -> bool:
    """Say whether an estimator has a part that is meant for text and category columns."""
    from sklearn.compose import ColumnTransformer

    for part in _with_parts(estimator):
        accepts = get_tags(part).input_tags
        is_encoder = hasattr(part, "transform") and (accepts.string or accepts.categorical)
        if is_encoder or isinstance(part, ColumnTransformer) or getattr(part, "_codes_text", False):
            return True
    return False


def check_reads_tables(estimator: Any) -> None:
    """Refuse a Pipeline that starts with a text vectoriser, which would read the column names."""
    if isinstance(estimator, Pipeline):
        check_reads_tables(estimator.steps[0][1])
    elif isinstance(estimator, CountVectorizer | HashingVectorizer):
        name = type(estimator).__name__
        raise ValueError(
            f"{name} reads a list of texts, but X must be a table. Put the texts in a column, and "
            f"start the Pipeline with make_column_transformer(({name}(), 'column name'))."
        )


def has_steps(estimator: Any) -> bool:
    """Say whether an estimator works on the table itself before it models the numbers."""
    parts = [part for part in _with_parts(estimator) if part is not estimator]
    return codes_text_itself(estimator) or any(hasattr(part, "transform") for part in parts)


def may_read_names(estimator: Any) -> bool:
    """Say whether column names could matter. scikit-learn checks an array in half the time."""
    is_scikit_learn = type(estimator).__module__.startswith("sklearn.")
    values = estimator.get_params(deep=False).values()
    return not (is_scikit_learn and all(value is None or np.isscalar(value) for value in values))


def may_handle_nan(estimator: Any) -> bool:
    """Say whether an estimator takes missing values, or has a part that may fill them in."""
    return any(get_tags(part).input_tags.allow_nan for part in _with_parts(estimator))


def fit_params(estimator: Any, sample: Sample, *, is_model: bool = True) -> dict[str, Any]:
    """Return the weights for each step that learns from y, and the groups for each that splits."""
    if sample.weights is None and sample.groups is None:
        return {}
    if isinstance(estimator, Pipeline):
        last = estimator.steps[-1][1]
        return {
            f"{name}__{key}": value
            for name, step in estimator.steps
            if hasattr(step, "fit")
            for key, value in fit_params(step, sample, is_model=is_model and step is last).items()
        }
    params = {}
    if sample.groups is not None and _takes_groups(estimator):
        params["groups"] = sample.groups
    if sample.weights is None:
        return params
    takes_weights = has_fit_parameter(estimator, "sample_weight")
    if is_model and not (takes_weights or _forwards_keywords(estimator)):
        raise ValueError(
            f"{type(estimator).__name__} cannot use case weights. Leave sample_weight out, or "
            "choose another method."
        )
    if is_model or (takes_weights and get_tags(estimator).target_tags.required):
        params["sample_weight"] = sample.weights.copy()
    return params


def _takes_groups(estimator: Any) -> bool:
    if isinstance(estimator, GridSearchCV | RandomizedSearchCV):
        return bool(get_routing_for_object(estimator.cv).consumes("split", ["groups"]))
    return has_fit_parameter(estimator, "groups")


def _forwards_keywords(estimator: Any) -> bool:
    parameters = signature(estimator.fit).parameters.values()
    return any(parameter.kind is Parameter.VAR_KEYWORD for parameter in parameters)


def for_scoring(estimator: Any) -> Any:
    """Return a forest that skips its importances, which nobody will read; anything else as is."""
    is_forest = getattr(estimator, "oob_importance", False)
    return clone(estimator).set_params(oob_importance=False) if is_forest else estimator


def fit_model(estimator: Any, sample: Sample) -> Any:
    """Fit a clone, on the labels as the user wrote them."""
    model = clone(estimator)
    model.fit(sample.X, sample.decode(sample.y).copy(), **fit_params(model, sample))
    return model


def predict_rows(
    model: Any, X: Any, sample: Sample, *, with_scores: bool
) -> tuple[np.ndarray, np.ndarray | None]:
    """Return numbers, or class positions and any class scores that the model has."""
    if sample.classes is None:
        return check_predictions(np.asarray(model.predict(X), dtype=np.float64).ravel()), None
    has_proba = hasattr(model, "predict_proba")
    scores = class_scores(model, X, sample.classes) if has_proba or with_scores else None
    if has_proba and scores is not None:
        check_predictions(scores)
        if type(last_step(model)).__module__.startswith(_PREDICTS_LIKELIEST):
            return scores.argmax(axis=1), scores
    return sample.classes.encode(np.asarray(model.predict(X)).ravel()), scores


def out_of_bag_rows(model: Any, sample: Sample) -> tuple[np.ndarray, np.ndarray | None]:
    """Return what `predict_rows` does, from the trees that did not see each row."""
    predicted = model.oob_prediction_ if sample.classes is None else model.oob_decision_function_
    never_out = np.isnan(predicted).reshape(len(sample), -1).any(axis=1)
    if hasattr(model, "estimators_samples_"):  # scikit-learn predicts 0 for such a row, not NaN
        bags = (np.bincount(bag, minlength=len(sample)) > 0 for bag in model.estimators_samples_)
        never_out = reduce(np.logical_and, bags)
    if never_out.any():
        raise ValueError(
            f"{never_out.sum()} of {len(sample)} rows were never out of bag. Use more trees, each "
            "on a draw of the rows."
        )
    return (predicted, None) if sample.classes is None else (predicted.argmax(axis=1), predicted)


def check_predictions(values: np.ndarray) -> np.ndarray:
    """Count a missing or infinite prediction as a failure of the model."""
    if n_bad := np.count_nonzero(~np.isfinite(values)):
        raise ValueError(f"{n_bad} of the model's {values.size} predictions are NaN or infinite.")
    return values
