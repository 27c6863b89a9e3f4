"""Least squares and logistic regression, on 25 bootstraps."""

import numpy as np
from sklearn.linear_model import LinearRegression, LogisticRegression
from sklearn.metrics import accuracy_score, root_mean_squared_error

from benchmarks.jobs.contenders import both_interfaces, grid_search
from benchmarks.jobs.harness import Job
from benchmarks.problems import standard_problems
from sklearn_caretlike import TrainClassifier, TrainControl, TrainRegressor

BOOTSTRAPS = TrainControl("boot", number=25, random_state=0)

JOBS = {
    "lm": Job(
        problems=lambda: standard_problems("regression", BOOTSTRAPS),
        score=root_mean_squared_error,
        goal=4,
        ours=both_interfaces(TrainRegressor, "lm"),
        peers={"GridSearchCV": grid_search(LinearRegression(), {}, "neg_root_mean_squared_error")},
        r_file="linear.R",
    ),
    "glm": Job(
        problems=lambda: standard_problems("classification", BOOTSTRAPS),
        score=accuracy_score,
        goal=2,
        ours=both_interfaces(TrainClassifier, "glm"),
        peers={
            f"GridSearchCV ({solver})": grid_search(
                LogisticRegression(C=np.inf, solver=solver), {}, "accuracy"
            )
            for solver in ("newton-cholesky", "lbfgs")
        },
        r_file="linear.R",
    ),
}
