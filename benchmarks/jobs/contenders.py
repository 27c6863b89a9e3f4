"""Contenders that most families of jobs share."""

from collections.abc import Callable
from typing import Any

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator, is_classifier
from sklearn.metrics import accuracy_score, root_mean_squared_error
from sklearn.model_selection import GridSearchCV

from benchmarks.jobs.harness import Contender
from benchmarks.problems import Problem
from sklearn_caretlike import TrainClassifier, TrainRegressor, train


def task_settings(estimator: BaseEstimator) -> tuple[str, type, Callable, str]:
    """Return an estimator's task, with its trainer, its held-out score and that score's scorer."""
    if is_classifier(estimator):
        return "classification", TrainClassifier, accuracy_score, "accuracy"
    return "regression", TrainRegressor, root_mean_squared_error, "neg_root_mean_squared_error"


def both_interfaces(estimator: type, method: Any, **params: Any) -> dict[str, Contender]:
    """Tune a method through a formula, and through ``TrainRegressor`` or ``TrainClassifier``."""

    def settings(problem: Problem) -> dict[str, Any]:
        tuning = {"tune_grid": problem.grid or None, "method_params": problem.fixed}
        return {"cv": problem.splits, "random_state": 0, **tuning, **params}

    def with_formula(problem: Problem) -> Callable:
        return train("y ~ .", problem.data, method, **settings(problem)).predict

    def with_estimator(problem: Problem) -> Callable:
        return estimator(method, **settings(problem)).fit(problem.X, problem.y).predict

    return {"train(formula, data)": with_formula, f"{estimator.__name__}.fit(X, y)": with_estimator}


def code(X: pd.DataFrame) -> np.ndarray:
    """Turn a table into the array on which scikit-learn is fastest."""
    return np.ascontiguousarray(pd.get_dummies(X, drop_first=True), dtype=float)


def fit_on_arrays(estimator: BaseEstimator, problem: Problem) -> Callable:
    """Fit to coded predictors and, for classes, to integer labels."""
    if not isinstance(problem.y.dtype, pd.CategoricalDtype):
        estimator.fit(code(problem.X), problem.y.to_numpy())
        return lambda X: estimator.predict(code(X))
    estimator.fit(code(problem.X), problem.y.cat.codes.to_numpy())
    return lambda X: problem.y.cat.categories[estimator.predict(code(X))]


def grid_search(estimator: BaseEstimator, grid: dict[str, list], scoring: str) -> Contender:
    """Tune with ``GridSearchCV`` at its best: on arrays, with dummies coded once."""

    def tune(problem: Problem) -> Callable:
        search = GridSearchCV(
            estimator, grid, scoring=scoring, cv=problem.splits, error_score="raise"
        )
        return fit_on_arrays(search, problem)

    return tune


def translated_search(translate: Callable[[Problem], tuple], scoring: str) -> Contender:
    """Do as `grid_search`, with the estimator and the grid made from the problem's own."""
    return lambda problem: grid_search(*translate(problem), scoring)(problem)
