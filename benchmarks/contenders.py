"""Contenders that most families of jobs share."""

from collections.abc import Callable
from typing import Any

import pandas as pd
from sklearn.base import BaseEstimator
from sklearn.model_selection import GridSearchCV

from benchmarks.harness import Contender
from benchmarks.problems import Problem
from sklearn_caretlike import train


def both_interfaces(estimator: type, method: str, **params: Any) -> dict[str, Contender]:
    """Tune a method through a formula, and through ``TrainRegressor`` or ``TrainClassifier``."""

    def with_formula(problem: Problem) -> Callable:
        return train("y ~ .", problem.data, method, cv=problem.splits, **params).predict

    def with_estimator(problem: Problem) -> Callable:
        return estimator(method, cv=problem.splits, **params).fit(problem.X, problem.y).predict

    return {"train(formula, data)": with_formula, f"{estimator.__name__}.fit(X, y)": with_estimator}


def grid_search(estimator: BaseEstimator, grid: dict[str, list], scoring: str) -> Contender:
    """Tune with ``GridSearchCV``, coding dummies once for all resamples, as caret does."""

    def code(X: pd.DataFrame) -> pd.DataFrame:
        return pd.get_dummies(X, drop_first=True, dtype=float)

    def tune(problem: Problem) -> Callable:
        search = GridSearchCV(
            estimator, grid, scoring=scoring, cv=problem.splits, error_score="raise"
        )
        search.fit(code(problem.X), problem.y)
        return lambda X: search.predict(code(X))

    return tune
