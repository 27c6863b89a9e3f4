"""Every way to call the package, beside the scikit-learn code that it replaces.

``python -m benchmarks.interfaces`` prints the CPU time of each call on one thread, its ratio to the
peer's, and the peak of the memory that it allocates.
"""

import argparse
import tracemalloc
import warnings
from collections.abc import Callable, Iterator
from functools import partial
from time import process_time
from typing import Any

import pandas as pd
import polars as pl
from sklearn import metrics
from sklearn.base import clone
from sklearn.ensemble import HistGradientBoostingRegressor, RandomForestRegressor
from sklearn.feature_selection import RFECV, SelectKBest, VarianceThreshold, mutual_info_regression
from sklearn.linear_model import ElasticNetCV, LinearRegression, Ridge
from sklearn.model_selection import GridSearchCV, StratifiedShuffleSplit
from sklearn.neighbors import KNeighborsRegressor
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.tree import DecisionTreeRegressor
from threadpoolctl import threadpool_limits

import sklearn_caretlike as ck
from benchmarks.problems import simulate

Case = tuple[str, str, str, Callable, Callable]
"""The subject, the interface and the call; then our way and the peer's."""

SHAPES = {"small": (300, 12), "large": (3_000, 40)}
FOLDS = 3


def search(estimator: Any, **grid: list) -> GridSearchCV:
    return GridSearchCV(estimator, grid, cv=FOLDS, scoring="neg_root_mean_squared_error")


def trainer(method: Any, grid: dict | None = None, **fixed: Any) -> ck.TrainRegressor:
    return ck.TrainRegressor(method, cv=FOLDS, tune_grid=grid, method_params=fixed, random_state=0)


def models() -> dict[str, tuple[Any, Any]]:
    forest = RandomForestRegressor(10, min_samples_split=6)
    boosting = HistGradientBoostingRegressor(max_iter=50, max_leaf_nodes=3, early_stopping=False)
    steps = {"interaction.depth": 2, "n.trees": [25, 50]}
    return {
        "Train(Ridge())": (trainer(Ridge(), {"alpha": [1, 10]}), search(Ridge(), alpha=[1, 10])),
        "lm": (trainer("lm"), search(LinearRegression())),
        "glmnet": (
            trainer("glmnet", {"alpha": 0.5, "lambda": [1, 0.1, 0.01]}),
            ElasticNetCV(alphas=[1, 0.1, 0.01], cv=FOLDS),
        ),
        "rpart": (
            trainer("rpart", {"cp": [0.01, 0.1]}),
            search(DecisionTreeRegressor(min_samples_leaf=7), max_depth=[2, 5]),
        ),
        "rf": (trainer("rf", {"mtry": [2, 4]}, ntree=10), search(forest, max_features=[2, 4])),
        "gbm": (trainer("gbm", steps), search(boosting, max_iter=[25, 50])),
        "knn": (trainer("knn", {"k": [5, 9]}), search(KNeighborsRegressor(), n_neighbors=[5, 9])),
    }


def transformers() -> dict[str, tuple[Any, Any]]:
    return {
        "NearZeroVarDropper": (ck.NearZeroVarDropper(), VarianceThreshold()),
        "PreProcess": (ck.PreProcess(), StandardScaler()),
        "VarImp": (ck.VarImp(max_features=5), SelectKBest(mutual_info_regression, k=5)),
        "RecursiveFeatureSelector": (
            ck.RecursiveFeatureSelector("lm", sizes=[4, 8], cv=FOLDS),
            RFECV(LinearRegression(), step=0.34, cv=FOLDS),
        ),
    }


def refit(estimator: Any, X: Any, y: Any) -> Any:
    return clone(estimator).fit(X, y)


def cases(table: pd.DataFrame) -> Iterator[Case]:
    X, y = table.drop(columns="y"), table["y"].to_numpy()
    containers = {"pandas": X, "polars": pl.from_pandas(X), "numpy": X.to_numpy()}
    for subject, pair in (models() | transformers()).items():
        verb = "predict" if subject in models() else "transform"
        for interface, rows in containers.items():
            yield subject, interface, "fit", *(partial(refit, each, rows, y) for each in pair)
            fitted = [getattr(refit(each, rows, y), verb) for each in pair]
            yield subject, interface, f"{verb} all", *(partial(call, rows) for call in fitted)
            yield subject, interface, f"{verb} one", *(partial(call, rows[:1]) for call in fitted)
        steps = [
            [StandardScaler(), each] if verb == "predict" else [each, Ridge()] for each in pair
        ]
        pipes = [make_pipeline(*pipe) for pipe in steps]
        yield subject, "Pipeline", "fit", *(partial(refit, pipe, X, y) for pipe in pipes)
        if verb == "transform":
            yield subject, "GridSearchCV", "fit", *(partial(refit, search(p), X, y) for p in pipes)
        else:
            pair = (clone(pair[0]).set_params(formula=". - x0"), pair[1])
            yield subject, "formula", "fit", *(partial(refit, each, X, y) for each in pair)
            fitted = [refit(each, X, y).predict for each in pair]
            yield subject, "formula", "predict one", *(partial(call, X[:1]) for call in fitted)
    truth, guess = (
        pd.Series(values > 0).map({True: "yes", False: "no"}) for values in (y, X["x0"])
    )
    scores = [metrics.root_mean_squared_error, metrics.r2_score, metrics.mean_absolute_error]
    functions = {
        "post_resample": (
            partial(ck.post_resample, y, X["x0"]),
            lambda: [score(y, X["x0"]) for score in scores],
        ),
        "ConfusionReport": (
            partial(ck.ConfusionReport.from_predictions, truth, guess),
            partial(metrics.classification_report, truth, guess),
        ),
        "StratifiedPartition": (
            lambda: list(ck.StratifiedPartition().split(X, truth)),
            lambda: list(StratifiedShuffleSplit(1).split(X, truth)),
        ),
    }
    yield from ((subject, "pandas", "call", *pair) for subject, pair in functions.items())


def seconds(call: Callable, budget: float) -> float:
    """Return the least CPU time of a few runs."""
    times = []
    while len(times) < 2 or sum(times) < budget:
        start = process_time()
        call()
        times.append(process_time() - start)
    return min(times)


def peak_megabytes(call: Callable) -> float:
    tracemalloc.start()
    call()
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return peak / 1e6


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sizes", nargs="*", help="small, large (default: both)")
    parser.add_argument("--save", help="a CSV file for the ratios")
    options, rows = parser.parse_args(), []
    warnings.simplefilter("ignore")
    with threadpool_limits(1):
        for size in options.sizes or SHAPES:
            for *labels, ours, peer in cases(simulate(*SHAPES[size], "regression")):
                own, other = seconds(ours, 0.02), seconds(peer, 0.02)
                rows.append([size, *labels, own * 1e3, other / own, peak_megabytes(ours)])
    table = pd.DataFrame(
        rows, columns=["size", "subject", "interface", "call", "ms", "ratio", "MB"]
    )
    print(table.sort_values("ratio").round(2).to_string(index=False))
    if options.save:
        table["call"] = table["call"].str.replace("predict |transform ", "", regex=True)
        ranges = table.groupby(["subject", "call"], sort=False)["ratio"].agg(
            lambda ratios: f"{ratios.min():.1f} to {ratios.max():.1f}"
        )
        names = {"all": "apply to all rows", "one": "apply to one row"}
        summary = ranges.unstack(sort=False).rename(columns=names)
        summary["peak MB"] = table.groupby("subject")["MB"].max().round(1)
        summary.to_csv(options.save)


if __name__ == "__main__":
    main()
