"""Boosted trees."""

from collections.abc import Iterator
from itertools import islice

from sklearn.ensemble import AdaBoostClassifier, HistGradientBoostingClassifier
from sklearn.metrics import accuracy_score
from sklearn.tree import DecisionTreeClassifier
from xgboost import XGBClassifier

from benchmarks.jobs.contenders import both_interfaces, grid_search
from benchmarks.jobs.harness import Job
from benchmarks.jobs.trees import FIVE_FOLDS
from benchmarks.problems import Problem, simulated_problems
from sklearn_caretlike import TrainClassifier

ROUNDS, DEPTHS = [50, 100, 150], [1, 2, 3]
GBM_GRID = {
    "n.trees": ROUNDS,
    "interaction.depth": DEPTHS,
    "shrinkage": [0.1],
    "n.minobsinnode": [10],
}


def problems(grid: dict[str, list], n_sizes: int) -> Iterator[Problem]:
    for problem in islice(simulated_problems("classification", FIVE_FOLDS), n_sizes):
        yield problem.tuning(grid)


histogram_search = grid_search(
    HistGradientBoostingClassifier(min_samples_leaf=10, early_stopping=False),
    {"max_iter": ROUNDS, "max_leaf_nodes": [splits + 1 for splits in DEPTHS]},
    "accuracy",
)
xgboost_search = grid_search(
    XGBClassifier(n_jobs=1), {"n_estimators": ROUNDS, "max_depth": DEPTHS}, "accuracy"
)
adaboost_search = grid_search(
    AdaBoostClassifier(DecisionTreeClassifier(max_depth=3), random_state=0),
    {"n_estimators": ROUNDS},
    "accuracy",
)

JOBS = {
    "gbm": Job(
        problems=lambda: problems(GBM_GRID, 2),
        score=accuracy_score,
        goal=lambda problem: 1 if len(problem.X) < 1000 else 2,
        ours=both_interfaces(TrainClassifier, "gbm"),
        peers={"GridSearchCV": histogram_search},
        r_file="boosting.R",
    ),
    "adaboost": Job(
        problems=lambda: problems({"nIter": ROUNDS}, 1),
        score=accuracy_score,
        goal=1,
        ours=both_interfaces(TrainClassifier, "adaboost"),
        peers={"GridSearchCV": adaboost_search},
    ),
    "xgbTree": Job(
        problems=lambda: problems({"nrounds": ROUNDS, "max_depth": DEPTHS}, 1),
        score=accuracy_score,
        goal=1,
        ours=both_interfaces(TrainClassifier, "xgbTree"),
        peers={"GridSearchCV": xgboost_search},
    ),
}
