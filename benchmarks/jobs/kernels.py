"""Support vector machines, Gaussian processes and nearest neighbours."""

from collections.abc import Callable
from itertools import islice

from sklearn.gaussian_process import GaussianProcessRegressor
from sklearn.gaussian_process.kernels import RBF
from sklearn.metrics import accuracy_score, root_mean_squared_error
from sklearn.neighbors import KNeighborsRegressor
from sklearn.svm import SVC

from benchmarks.jobs.contenders import both_interfaces, translated_search
from benchmarks.jobs.harness import Job
from benchmarks.jobs.trees import FIVE_FOLDS, TEN_FOLDS
from benchmarks.problems import Problem, simulated_problems
from sklearn_caretlike import TrainClassifier, TrainRegressor

COSTS = [0.25, 0.5, 1, 2, 4]
KS = list(range(5, 25, 2))
SIGMAS = [0.01, 0.02, 0.04]
SCALE = 0.05

# The simulated columns are close to standardised already, so the peers are spared that step.


def sigma(problem: Problem) -> float:
    return 0.5 / problem.X.shape[1]


def svm_job(method: str, grid: Callable, peer: Callable, goal: float, n_sizes: int) -> Job:
    return Job(
        problems=lambda: (
            problem.tuning({"C": COSTS, **grid(problem)})
            for problem in islice(simulated_problems("classification", FIVE_FOLDS), n_sizes)
        ),
        score=accuracy_score,
        goal=goal,
        ours=both_interfaces(TrainClassifier, method),
        peers={"GridSearchCV": translated_search(lambda p: (peer(p), {"C": COSTS}), "accuracy")},
        r_file="kernels.R",
    )


def process_search(problem: Problem) -> tuple:
    process = GaussianProcessRegressor(alpha=1, optimizer=None, normalize_y=True)
    return process, {"kernel": [RBF((2 * value) ** -0.5) for value in SIGMAS]}


def knn_search(problem: Problem) -> tuple:
    return KNeighborsRegressor(), {"n_neighbors": KS}


JOBS = {
    "knn": Job(
        problems=lambda: (p.tuning({"k": KS}) for p in simulated_problems("regression", TEN_FOLDS)),
        score=root_mean_squared_error,
        goal=5,
        ours=both_interfaces(TrainRegressor, "knn"),
        peers={"GridSearchCV": translated_search(knn_search, "neg_root_mean_squared_error")},
        r_file="kernels.R",
    ),
    "svmRadial": svm_job(
        "svmRadial", lambda p: {"sigma": [sigma(p)]}, lambda p: SVC(gamma=sigma(p)), 2, n_sizes=2
    ),
    "svmLinear": svm_job("svmLinear", lambda p: {}, lambda p: SVC(kernel="linear"), 1, n_sizes=1),
    "svmPoly": svm_job(
        "svmPoly",
        lambda p: {"degree": [2], "scale": [SCALE]},
        lambda p: SVC(kernel="poly", degree=2, gamma=SCALE, coef0=1),
        1,
        n_sizes=1,
    ),
    "gaussprRadial": Job(
        problems=lambda: [
            next(simulated_problems("regression", FIVE_FOLDS)).tuning({"sigma": SIGMAS})
        ],
        score=root_mean_squared_error,
        goal=1,
        ours=both_interfaces(TrainRegressor, "gaussprRadial"),
        peers={"GridSearchCV": translated_search(process_search, "neg_root_mean_squared_error")},
        r_file="kernels.R",
    ),
}
