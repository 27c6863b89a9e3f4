"""Recursive feature selection over five subset sizes."""

from collections.abc import Callable

import numpy as np
from sklearn.base import BaseEstimator
from sklearn.feature_selection import RFECV
from sklearn.linear_model import LinearRegression
from sklearn.metrics import root_mean_squared_error

from benchmarks.contenders import fit_on_arrays
from benchmarks.harness import Contender, Job
from benchmarks.linear import BOOTSTRAPS
from benchmarks.problems import Problem, simulated_problems
from sklearn_caretlike import RecursiveFeatureSelector

N_SIZES = 5


def ours(method: str, **params: object) -> dict[str, Contender]:
    def select(problem: Problem) -> Callable:
        sizes = np.arange(1, N_SIZES + 1) * problem.X.shape[1] // N_SIZES
        selector = RecursiveFeatureSelector(
            method, sizes=sizes, cv=problem.splits, task="regression", **params
        )
        return selector.fit(problem.X, problem.y).predict

    return {"RecursiveFeatureSelector": select}


def rfecv(estimator: BaseEstimator) -> dict[str, Contender]:
    def select(problem: Problem) -> Callable:
        step = problem.X.shape[1] // N_SIZES
        selector = RFECV(
            estimator,
            step=step,
            min_features_to_select=step,
            cv=problem.splits,
            scoring="neg_root_mean_squared_error",
        )
        return fit_on_arrays(selector, problem)

    return {"RFECV": select}


JOBS = {
    "rfe-lm": Job(
        problems=lambda: simulated_problems("regression", BOOTSTRAPS),
        score=root_mean_squared_error,
        goal=10,
        ours=ours("lm"),
        peers=rfecv(LinearRegression()),
        r_file="selection.R",
    ),
}
