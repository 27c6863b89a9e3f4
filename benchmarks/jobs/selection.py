"""Recursive feature selection over five subset sizes."""

from collections.abc import Callable

import numpy as np
from sklearn.base import BaseEstimator
from sklearn.feature_selection import RFECV
from sklearn.linear_model import LinearRegression
from sklearn.metrics import root_mean_squared_error

from benchmarks.jobs.contenders import fit_on_arrays
from benchmarks.jobs.harness import Contender, Job
from benchmarks.jobs.linear import BOOTSTRAPS
from benchmarks.jobs.trees import FIVE_FOLDS, n_trees, sklearn_forest
from benchmarks.problems import Problem, simulated_problems
from sklearn_caretlike import RecursiveFeatureSelector

N_SIZES = 5


def ours(method: str) -> dict[str, Contender]:
    def select(problem: Problem) -> Callable:
        sizes = np.arange(1, N_SIZES + 1) * problem.X.shape[1] // N_SIZES
        selector = RecursiveFeatureSelector(
            method,
            sizes=sizes,
            cv=problem.splits,
            task="regression",
            method_params=problem.fixed,
            random_state=0,
        )
        return selector.fit(problem.X, problem.y).predict

    return {"RecursiveFeatureSelector": select}


def rfecv(build: Callable[[Problem], BaseEstimator]) -> dict[str, Contender]:
    def select(problem: Problem) -> Callable:
        step = problem.X.shape[1] // N_SIZES
        selector = RFECV(
            build(problem),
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
        peers=rfecv(lambda problem: LinearRegression()),
        r_file="selection.R",
    ),
    "rfe-rf": Job(
        problems=lambda: (
            problem.tuning({}, {"ntree": n_trees(problem) // 2})
            for problem in simulated_problems("regression", FIVE_FOLDS)
        ),
        score=root_mean_squared_error,
        goal=4,
        ours=ours("rf"),
        peers=rfecv(lambda problem: sklearn_forest(problem).set_params(max_features=1 / 3)),
        r_file="selection.R",
    ),
}
