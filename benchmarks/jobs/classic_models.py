"""Components, discriminants and networks, beside caret and a search over the same estimator."""

from itertools import islice

from benchmarks.jobs.contenders import both_interfaces, grid_search, task_settings
from benchmarks.jobs.harness import Job
from benchmarks.problems import simulated_problems
from sklearn_caretlike import TrainControl, models

FIVE_FOLDS = TrainControl("cv", 5, random_state=0)
COMPONENTS = {"ncomp": list(range(1, 11))}
NETWORKS = {"size": [1, 3], "decay": [0.1, 1.0]}


def job(method: str, estimator: object, grid: dict[str, list]) -> Job:
    task, trainer, score, scoring = task_settings(estimator)
    return Job(
        problems=lambda: (p.tuning(grid) for p in islice(simulated_problems(task, FIVE_FOLDS), 1)),
        score=score,
        goal=1,
        ours=both_interfaces(trainer, method),
        peers={"GridSearchCV": grid_search(estimator, grid, scoring)},
        r_file=None if method == "naive_bayes" else "classic_models.R",
    )


JOBS = {
    method: job(method, estimator, grid)
    for method, estimator, grid in [
        ("pls", models.PLSRegressor(), COMPONENTS),
        ("pcr", models.PCRRegressor(), COMPONENTS),
        ("lda", models.LDAClassifier(), {}),
        ("qda", models.QDAClassifier(), {}),
        ("naive_bayes", models.NaiveBayesClassifier(), {"usekernel": [False, True]}),
        ("multinom", models.MultinomClassifier(), {"decay": [0.0001, 0.01, 1.0]}),
        ("nnet", models.NetworkRegressor(random_state=0), NETWORKS),
        ("avNNet", models.NetworkClassifier(repeats=5, random_state=0), NETWORKS),
    ]
}
