"""Stepwise models and randomGLM, beside caret and a search over the same estimators."""

from itertools import islice

from sklearn.metrics import accuracy_score, root_mean_squared_error

from benchmarks.jobs.contenders import both_interfaces, grid_search
from benchmarks.jobs.harness import Job
from benchmarks.jobs.trees import FIVE_FOLDS
from benchmarks.problems import simulated_problems
from sklearn_caretlike import TrainClassifier, TrainControl, TrainRegressor
from sklearn_caretlike.models import RandomGLMRegressor, StepwiseClassifier, StepwiseRegressor

BOOTSTRAPS = TrainControl("boot", number=25, random_state=0)
RMSE = "neg_root_mean_squared_error"

JOBS = {
    "lmStepAIC": Job(
        problems=lambda: islice(simulated_problems("regression", BOOTSTRAPS), 1),
        score=root_mean_squared_error,
        goal=1,
        ours=both_interfaces(TrainRegressor, "lmStepAIC"),
        peers={"GridSearchCV": grid_search(StepwiseRegressor(), {}, RMSE)},
        r_file="stepwise.R",
    ),
    "glmStepAIC": Job(
        problems=lambda: islice(simulated_problems("classification", BOOTSTRAPS), 1),
        score=accuracy_score,
        goal=1,
        ours=both_interfaces(TrainClassifier, "glmStepAIC"),
        peers={"GridSearchCV": grid_search(StepwiseClassifier(), {}, "accuracy")},
        r_file="stepwise.R",
    ),
    "randomGLM": Job(
        problems=lambda: islice(simulated_problems("regression", FIVE_FOLDS), 1),
        score=root_mean_squared_error,
        goal=1,
        ours=both_interfaces(TrainRegressor, "randomGLM"),
        peers={
            "GridSearchCV": grid_search(
                RandomGLMRegressor(random_state=0), {"max_interaction_order": [1, 2, 3]}, RMSE
            )
        },
    ),
}
