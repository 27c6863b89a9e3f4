"""The coefficient table of a fitted linear model, under the names of its terms."""

from typing import Any

import numpy as np
import pandas as pd
from sklearn.pipeline import Pipeline

from .._data.dummies import INTERCEPT
from .._data.tables import fitted_names
from ..models._importance import dense_slopes


def flat_steps(estimator: Any) -> list[Any]:
    """List the working steps of an estimator, with Pipelines and fitted searches opened."""
    if hasattr(estimator, "best_estimator_"):
        return flat_steps(estimator.best_estimator_)
    if not isinstance(estimator, Pipeline):
        return [estimator] if hasattr(estimator, "fit") else []
    return [inner for _, step in estimator.steps for inner in flat_steps(step)]


def term_names(steps: list[Any]) -> list[str]:
    """Name the columns that reach the last step."""
    names = None
    for step in steps[:-1]:
        names = getattr(step, "feature_names_in_", names)
        names = (
            step.get_feature_names_out(names) if hasattr(step, "get_feature_names_out") else None
        )
    own = hasattr(steps[-1], "feature_names_in_")
    return fitted_names(steps[-1]) if own or names is None else [str(name) for name in names]


def coefficients_of(pipeline: Pipeline) -> pd.DataFrame:
    """Return the model's own table if it has one, and else its bare estimates."""
    *_, model = steps = flat_steps(pipeline)
    if hasattr(model, "coefficients"):
        renamed = dict(zip(fitted_names(model), term_names(steps), strict=True))
        return model.coefficients().rename(index=renamed, level="term")
    if not hasattr(model, "coef_"):
        raise ValueError(
            f"{type(model).__name__} has no coefficients, since it is not a linear model. VarImp "
            "shows which predictors matter to it."
        )
    slopes = dense_slopes(model.coef_)
    intercepts = np.zeros(len(slopes)) + np.ravel(getattr(model, "intercept_", 0))
    index = pd.Index([INTERCEPT, *term_names(steps)], name="term")
    if len(slopes) > 1:
        equations = model.classes_ if len(slopes) == len(model.classes_) else range(len(slopes))
        index = pd.MultiIndex.from_product([equations, index], names=["class", "term"])
    return pd.DataFrame({"estimate": np.column_stack([intercepts, slopes]).ravel()}, index=index)
