"""Trees and forests.

``python -m benchmarks.trees`` sets one forest beside scikit-learn's: fit, predict and peak memory.
"""

import multiprocessing
import resource
from collections.abc import Iterator
from itertools import product
from timeit import timeit

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator
from sklearn.ensemble import RandomForestClassifier, RandomForestRegressor
from sklearn.metrics import accuracy_score, root_mean_squared_error
from sklearn.tree import DecisionTreeRegressor

from benchmarks.contenders import both_interfaces, code, translated_search
from benchmarks.harness import Job
from benchmarks.problems import Problem, real_table, simulate, standard_problems
from sklearn_caretlike import TrainClassifier, TrainControl, TrainRegressor
from sklearn_caretlike.models import ForestClassifier, ForestRegressor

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

CASES = {"credit": 200, "26 classes, 5,000 x 50": 50, "regression, 100,000 x 20": 20}


def measure_forest(case: str, library: str) -> dict[str, float]:
    if case == "credit":
        table = real_table("classification")[1]
    else:
        table = simulate(*((5_000, 50) if "classes" in case else (100_000, 20)), "regression")
    X, y = code(table.drop(columns="y")), table["y"].to_numpy()
    y = pd.qcut(y, 26, labels=False) if "classes" in case else y
    ours, theirs = ForestClassifier(), RandomForestClassifier()
    if "regression" in case:
        ours = ForestRegressor()
        theirs = RandomForestRegressor(max_features=1 / 3, min_samples_split=6)
    forest, size = (ours, "ntree") if library == "ours" else (theirs, "n_estimators")
    forest.set_params(**{size: 1}).fit(X[:500], y[:500]).predict(X[:1])  # loads the libraries
    before = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    return {
        "fit, s": timeit(lambda: forest.set_params(**{size: CASES[case]}).fit(X, y), number=1),
        "predict all, s": timeit(lambda: forest.predict(X), number=1),
        "predict one, ms": timeit(lambda: forest.predict(X[:1]), number=20) * 50,
        "added peak, MB": (resource.getrusage(resource.RUSAGE_SELF).ru_maxrss - before) / 1024,
    }


if __name__ == "__main__":
    runs = list(product(CASES, ["ours", "scikit-learn"]))
    # A process's peak never falls, so each run gets a new one.
    with multiprocessing.get_context("spawn").Pool(1, maxtasksperchild=1) as pool:
        rows = pool.starmap(measure_forest, runs, chunksize=1)
    print(pd.DataFrame(rows, pd.MultiIndex.from_tuples(runs)).round(3).to_string())
