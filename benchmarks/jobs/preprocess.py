"""Least squares after preprocessing, on 25 bootstraps."""

from sklearn.base import BaseEstimator
from sklearn.decomposition import PCA
from sklearn.impute import SimpleImputer
from sklearn.linear_model import LinearRegression
from sklearn.metrics import root_mean_squared_error
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from benchmarks.jobs.contenders import both_interfaces, grid_search
from benchmarks.jobs.harness import Job
from benchmarks.jobs.linear import BOOTSTRAPS
from benchmarks.problems import standard_problems
from sklearn_caretlike import TrainRegressor


def job(names: list[str], *steps: BaseEstimator, goal: float) -> Job:
    pipeline = make_pipeline(StandardScaler(), *steps, LinearRegression())
    return Job(
        problems=lambda: standard_problems("regression", BOOTSTRAPS),
        score=root_mean_squared_error,
        goal=goal,
        ours=both_interfaces(TrainRegressor, "lm", preprocess=names),
        peers={"GridSearchCV": grid_search(pipeline, {}, "neg_root_mean_squared_error")},
        r_file="preprocess.R",
    )


# Least squares ignores units, so the first job scales once. The others refit in every resample.
# The tables are complete, so the second one times the learning of the medians.
JOBS = {
    "scale": job(["center", "scale"], goal=4),
    "impute": job(["center", "scale", "medianImpute"], SimpleImputer(strategy="median"), goal=1),
    "pca": job(["pca"], PCA(0.95), goal=1),
}
