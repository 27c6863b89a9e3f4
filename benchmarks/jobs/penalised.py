"""The elastic net, on 10 folds with 3 alphas and 30 lambdas."""

from collections.abc import Callable, Iterator

import numpy as np
import pandas as pd
from sklearn.datasets import load_digits
from sklearn.linear_model import ElasticNetCV
from sklearn.metrics import accuracy_score, root_mean_squared_error
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from benchmarks.jobs.contenders import both_interfaces, fit_on_arrays
from benchmarks.jobs.harness import Job
from benchmarks.jobs.trees import TEN_FOLDS
from benchmarks.problems import N_TEST_ROWS, SIZES, Problem, simulate, standard_problems
from sklearn_caretlike import TrainClassifier, TrainRegressor


def with_grid(problem: Problem) -> Problem:
    top = 0.5 if isinstance(problem.y.dtype, pd.CategoricalDtype) else problem.y.std()
    is_wide = problem.X.shape[1] > len(problem.X)
    lambdas = np.geomspace(top, top * (0.01 if is_wide else 0.001), 30)
    return problem.tuning({"alpha": [0.1, 0.55, 1.0], "lambda": lambdas.tolist()})


def problems(task: str) -> Iterator[Problem]:
    wide = Problem("simulated", simulate(200 + 300, 5_000, task), 300, TEN_FOLDS)
    return map(with_grid, [*standard_problems(task, TEN_FOLDS), wide])


def multinomial_problems() -> Iterator[Problem]:
    """Cut the simulated outcome into five classes, and add the ten of the digits."""
    for n_rows, n_columns in SIZES:
        table = simulate(n_rows + N_TEST_ROWS, n_columns, "regression")
        table["y"] = pd.qcut(table["y"], 5, labels=list("abcde"))
        yield with_grid(Problem("5 classes", table, N_TEST_ROWS, TEN_FOLDS))
    table, y = load_digits(return_X_y=True, as_frame=True)
    table["y"] = y.map("d{}".format).astype("category")
    yield with_grid(Problem("digits", table, 400, TEN_FOLDS))


def elastic_net_cv(problem: Problem) -> Callable:
    net = ElasticNetCV(
        l1_ratio=problem.grid["alpha"], alphas=problem.grid["lambda"], cv=problem.splits
    )
    return fit_on_arrays(make_pipeline(StandardScaler(), net), problem)


JOBS = {
    "glmnet-regression": Job(
        problems=lambda: problems("regression"),
        score=root_mean_squared_error,
        goal=2,
        ours=both_interfaces(TrainRegressor, "glmnet"),
        peers={"ElasticNetCV": elastic_net_cv},
        r_file="penalised.R",
    ),
    "glmnet-classes": Job(
        problems=lambda: problems("classification"),
        score=accuracy_score,
        goal=2,
        ours=both_interfaces(TrainClassifier, "glmnet"),
        peers={},  # scikit-learn's saga solver is ten times slower than glmnet
        r_file="penalised.R",
    ),
    "glmnet-multinomial": Job(
        problems=multinomial_problems,
        score=accuracy_score,
        goal=1,
        ours=both_interfaces(TrainClassifier, "glmnet"),
        peers={},
        r_file="penalised.R",
    ),
}
