"""Trees and forests."""

from collections.abc import Iterator

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator
from sklearn.ensemble import RandomForestClassifier, RandomForestRegressor
from sklearn.metrics import accuracy_score, root_mean_squared_error
from sklearn.tree import DecisionTreeRegressor

from benchmarks.jobs.contenders import both_interfaces, code, translated_search
from benchmarks.jobs.harness import Job
from benchmarks.problems import Problem, standard_problems
from sklearn_caretlike import TrainClassifier, TrainControl, TrainRegressor

FIVE_FOLDS = TrainControl("cv", 5, random_state=0)
TEN_FOLDS = TrainControl("cv", 10, random_state=0)
CP_VALUES = np.geomspace(0.0005, 0.1, 20).tolist()


def n_trees(problem: Problem) -> int:
    return 500 if len(problem.X) < 1000 else 50


def forest_problems(task: str) -> Iterator[Problem]:
    for problem in standard_problems(task, FIVE_FOLDS):
        mtry = np.linspace(2, code(problem.X).shape[1], 3).astype(int).tolist()
        yield problem.tuning({"mtry": mtry}, {"ntree": n_trees(problem)})


def sklearn_forest(problem: Problem) -> BaseEstimator:
    if isinstance(problem.y.dtype, pd.CategoricalDtype):
        return RandomForestClassifier(problem.fixed["ntree"], random_state=0)
    return RandomForestRegressor(problem.fixed["ntree"], min_samples_split=6, random_state=0)


def forest_search(problem: Problem) -> tuple:
    return sklearn_forest(problem), {"max_features": problem.grid["mtry"]}


def tree_search(problem: Problem) -> tuple:
    tree = DecisionTreeRegressor(min_samples_split=20, min_samples_leaf=7)
    return tree, {"ccp_alpha": np.array(problem.grid["cp"]) * problem.y.var(ddof=0)}


JOBS = {
    "rpart": Job(
        problems=lambda: (
            problem.tuning({"cp": CP_VALUES})
            for problem in standard_problems("regression", TEN_FOLDS)
        ),
        score=root_mean_squared_error,
        goal=8,
        ours=both_interfaces(TrainRegressor, "rpart"),
        peers={"GridSearchCV": translated_search(tree_search, "neg_root_mean_squared_error")},
        r_file="trees.R",
    ),
    "rf-regression": Job(
        problems=lambda: forest_problems("regression"),
        score=root_mean_squared_error,
        goal=4,
        ours=both_interfaces(TrainRegressor, "rf"),
        peers={"GridSearchCV": translated_search(forest_search, "neg_root_mean_squared_error")},
        r_file="trees.R",
    ),
    "rf-classes": Job(
        problems=lambda: forest_problems("classification"),
        score=accuracy_score,
        goal=4,
        ours=both_interfaces(TrainClassifier, "rf"),
        peers={"GridSearchCV": translated_search(forest_search, "accuracy")},
        r_file="trees.R",
    ),
}
