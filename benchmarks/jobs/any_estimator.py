"""scikit-learn's own estimators as the method, on 10 folds."""

from sklearn.base import BaseEstimator
from sklearn.linear_model import Ridge
from sklearn.tree import DecisionTreeClassifier

from benchmarks.jobs.contenders import both_interfaces, grid_search, task_settings
from benchmarks.jobs.harness import Job
from benchmarks.jobs.trees import TEN_FOLDS
from benchmarks.problems import standard_problems


def job(estimator: BaseEstimator, **grid: list) -> Job:
    task, trainer, score, scoring = task_settings(estimator)
    return Job(
        problems=lambda: (problem.tuning(grid) for problem in standard_problems(task, TEN_FOLDS)),
        score=score,
        goal=1,
        ours=both_interfaces(trainer, estimator),
        peers={"GridSearchCV": grid_search(estimator, grid, scoring)},
    )


JOBS = {
    "Ridge": job(Ridge(), alpha=[0.1, 1, 10]),
    "DecisionTreeClassifier": job(DecisionTreeClassifier(random_state=0), max_depth=[1, 3]),
}
