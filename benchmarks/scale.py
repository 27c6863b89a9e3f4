"""Show how time and memory grow, beside scikit-learn's.

Each case runs at a tenth of its size and at full size, each time in a fresh process with one
thread. Time is CPU time. Memory is what the work adds to the peak of the process.
"""

import resource
import sys
import warnings
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from multiprocessing import get_context
from time import process_time
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from sklearn import ensemble, feature_selection, linear_model, metrics, model_selection
from sklearn.cross_decomposition import PLSRegression
from sklearn.preprocessing import StandardScaler
from sklearn.tree import DecisionTreeRegressor
from threadpoolctl import threadpool_limits

import sklearn_caretlike as caret

Work = Callable[[pd.DataFrame, np.ndarray], Any]
WARM_UP_SHAPE = (100, 10)
BYTES_IN_RSS_UNIT = 1 if sys.platform == "darwin" else 1024
TALL, LONG, WIDE, WIDE_AND_LONG = (1_000_000, 50), (100_000, 20), (200, 20_000), (1_000, 20_000)


class Case(NamedTuple):
    """Work on a table of this full shape, of which the longer side grows."""

    full: tuple[int, int]
    ours: Work
    peer: Work | None = None

    def shape(self, divisor: int) -> tuple[int, int]:
        """Shrink the longer side."""
        rows, columns = self.full
        return (rows, columns // divisor) if columns > rows else (rows // divisor, columns)


def simulate(rows: int, columns: int) -> tuple[pd.DataFrame, np.ndarray]:
    """Return normal predictors, and a noisy outcome that five of them drive."""
    rng = np.random.default_rng(0)
    X = rng.standard_normal((columns, rows)).T
    y = X[:, :3].sum(axis=1) + X[:, 3] * X[:, 4] + rng.standard_normal(rows)
    return pd.DataFrame(X, copy=False).add_prefix("x"), y


def tuned(method: str, *, classes: bool = False, cv: Any = 3, **settings: Any) -> Work:
    """Return the work of tuning a method and fitting the winner."""
    trainer = caret.TrainClassifier if classes else caret.TrainRegressor
    model = partial(trainer, method, cv=cv, random_state=0, **settings)
    return lambda X, y: model().fit(X, y > 0 if classes else y)


def searched(estimator: Any, *, classes: bool = False, cv: Any = 3, **grid: list) -> Work:
    scoring = "accuracy" if classes else "neg_mean_squared_error"
    search = model_selection.GridSearchCV(estimator, grid, cv=cv, scoring=scoring)
    return lambda X, y: search.fit(X, y > 0 if classes else y)


def _filters(X: pd.DataFrame, y: np.ndarray) -> None:
    for step in (caret.NearZeroVarDropper, caret.CorrelationFilter, caret.LinearComboFilter):
        step().fit(X)


def _metrics(X: pd.DataFrame, y: np.ndarray) -> None:
    caret.post_resample(y, X["x0"])
    str(caret.ConfusionReport.from_predictions(y > 0, X["x0"] > 0))


def _peer_metrics(X: pd.DataFrame, y: np.ndarray) -> None:
    for score in (metrics.root_mean_squared_error, metrics.r2_score, metrics.mean_absolute_error):
        score(y, X["x0"])
    metrics.classification_report(y > 0, X["x0"] > 0)


def _splitters(X: pd.DataFrame, y: np.ndarray, *, grouped: bool = False) -> None:
    groups = np.arange(len(y)) // 4 if grouped else None
    for cv in (caret.StratifiedPartition(), caret.TrainControl("cv"), caret.TrainControl("boot")):
        list(cv.split(X, y, groups))


def _candidates(X: pd.DataFrame, y: np.ndarray) -> None:
    """Try a candidate for every five rows, but fit only 500, so that the grid alone grows."""
    penalties = np.geomspace(1e-4, 1, len(y) // 10)
    tuned("glmnet", tune_grid={"alpha": [0.5, 1], "lambda": penalties})(X[:500], y[:500])


def _peer_candidates(X: pd.DataFrame, y: np.ndarray) -> None:
    penalties = np.geomspace(1e-4, 1, len(y) // 10)
    linear_model.ElasticNetCV(l1_ratio=[0.5, 1], alphas=penalties, cv=3).fit(X[:500], y[:500])


def _correlations(spoil: Callable[[np.ndarray], None]) -> Work:
    """Return the work of filtering a table, once ``spoil`` has changed each row in place."""

    def work(X: pd.DataFrame, y: np.ndarray) -> None:
        values = X.to_numpy()
        values.flags.writeable = True  # a changed copy would count in the peak
        for row in values:
            spoil(row)
        caret.CorrelationFilter().fit_transform(X)

    return work


def _copy_a_tenth(row: np.ndarray) -> None:
    row[1::10] = row[5::10] + 0.2 * row[1::10]


def _share_a_factor(row: np.ndarray) -> None:
    row += 10 * row[0]


def _copy_and_blank(row: np.ndarray) -> None:
    _copy_a_tenth(row)
    row[np.sin(1e6 * row) > np.cos(0.05 * np.pi)] = np.nan  # a twentieth, as good as at random


PENALTIES = [0.1, 0.01, 0.001]
NET = tuned("glmnet", tune_grid={"alpha": [0.5, 1], "lambda": PENALTIES})
PEER_NET = linear_model.ElasticNetCV(l1_ratio=[0.5, 1], alphas=PENALTIES, cv=3).fit
FOREST = tuned("rf", tune_length=1, method_params={"ntree": 20})
PEER_FOREST = searched(ensemble.RandomForestRegressor(20, max_features=1 / 3, min_samples_split=6))
LEAST_SQUARES = linear_model.LinearRegression()
CASES = {
    "lm": Case(TALL, tuned("lm"), searched(LEAST_SQUARES)),
    "glm": Case(
        TALL,
        tuned("glm", classes=True),
        searched(linear_model.LogisticRegression(C=np.inf), classes=True),
    ),
    "glmnet": Case(TALL, NET, PEER_NET),
    "filters": Case(TALL, _filters),
    "metrics": Case(TALL, _metrics, _peer_metrics),
    "splitters": Case(TALL, _splitters),
    "splitters-groups": Case(TALL, partial(_splitters, grouped=True)),
    "rf": Case(LONG, FOREST, PEER_FOREST),
    "rpart": Case(
        LONG,
        tuned("rpart2", tune_grid={"maxdepth": [4, 8]}, method_params={"cp": 0}),
        searched(DecisionTreeRegressor(min_samples_leaf=7), max_depth=[4, 8]),
    ),
    "gbm": Case(
        LONG,
        tuned("gbm", tune_grid={"n.trees": 100, "interaction.depth": 3}),
        searched(ensemble.HistGradientBoostingRegressor(max_leaf_nodes=4, early_stopping=False)),
    ),
    "wide-glmnet": Case(WIDE, NET, PEER_NET),
    "wide-rf": Case(WIDE, FOREST, PEER_FOREST),
    "wide-lm": Case(WIDE, tuned("lm"), searched(LEAST_SQUARES)),
    "wide-varimp": Case(
        WIDE, lambda X, y: caret.VarImp().fit(X, y), feature_selection.mutual_info_regression
    ),
    "wide-preprocess": Case(WIDE, caret.PreProcess().fit_transform, StandardScaler().fit_transform),
    "wide-formula": Case(
        WIDE,
        lambda X, y: caret.train("y ~ . - x0", X.assign(y=y), "pls", cv=3),
        searched(PLSRegression(scale=False), n_components=[1, 2, 3]),
    ),
    "corr-few-conflicts": Case(WIDE_AND_LONG, _correlations(_copy_a_tenth)),
    "corr-all-conflict": Case(WIDE_AND_LONG, _correlations(_share_a_factor)),
    "corr-missing": Case(WIDE_AND_LONG, _correlations(_copy_and_blank)),
    "candidates": Case((5_000, 20), _candidates, _peer_candidates),
    "loo-lm": Case((5_000, 50), tuned("lm", cv="LOOCV"), linear_model.RidgeCV([1e-9]).fit),
    "loo-knn": Case((5_000, 50), tuned("knn", cv="LOOCV")),
}
NAMES = list(CASES)


def peak_megabytes() -> float:
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * BYTES_IN_RSS_UNIT / 1e6


def measure(name: str, who: str, divisor: int) -> tuple[float, float]:
    """Return the CPU seconds of a case, and the megabytes that it adds."""
    warnings.simplefilter("ignore")
    work = getattr(CASES[name], who)
    with threadpool_limits(1):
        work(*simulate(*WARM_UP_SHAPE))  # loads the compiled code
        data = simulate(*CASES[name].shape(divisor))
        before, start = peak_megabytes(), process_time()
        work(*data)
        return process_time() - start, peak_megabytes() - before


def run(name: str) -> list[dict[str, str]]:
    row = {"case": name, "full size": "{:,} x {:,}".format(*CASES[name].full)}
    runs = {"a tenth": ("ours", 10), "full": ("ours", 1), "peer, full": ("peer", 1)}
    # A process's peak never falls, so each run gets a new one.
    with ProcessPoolExecutor(1, get_context("forkserver"), max_tasks_per_child=1) as pool:
        for title, (who, divisor) in runs.items():
            if getattr(CASES[name], who):
                seconds, megabytes = pool.submit(measure, name, who, divisor).result()
                row |= {f"s, {title}": f"{seconds:.3g}", f"MB, {title}": f"{megabytes:,.0f}"}
    return [row]
