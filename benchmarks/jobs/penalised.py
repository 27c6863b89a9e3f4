"""The elastic net, on 10 folds with 3 alphas and 30 lambdas."""

from collections.abc import Callable, Iterator

import numpy as np
from sklearn.linear_model import ElasticNetCV
from sklearn.metrics import accuracy_score, root_mean_squared_error
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from benchmarks.jobs.contenders import both_interfaces, fit_on_arrays
from benchmarks.jobs.harness import Job
from benchmarks.jobs.trees import TEN_FOLDS
from benchmarks.problems import Problem, simulate, standard_problems
from sklearn_caretlike import TrainClassifier, TrainRegressor


def problems(task: str) -> Iterator[Problem]:
    wide = Problem("simulated", simulate(200 + 300, 5_000, task), 300, TEN_FOLDS)
    for problem in [*standard_problems(task, TEN_FOLDS), wide]:
        top = problem.y.std() if task == "regression" else 0.5
        lambdas = np.geomspace(top, top * (0.01 if problem is wide else 0.001), 30)
        yield problem.tuning({"alpha": [0.1, 0.55, 1.0], "lambda": lambdas.tolist()})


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
}
