"""Show how time and memory grow: ``python -m benchmarks.scale [CASE ...]``.

Each case runs at a tenth of its size and at full size, each time in a fresh process with one
thread. Time is CPU time. Memory is the peak of the process, with the libraries and the data.
"""

import argparse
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
from threadpoolctl import threadpool_limits

import sklearn_caretlike as caret

Work = Callable[[pd.DataFrame, np.ndarray], Any]
WARM_UP_SHAPE = (100, 10)
BYTES_IN_RSS_UNIT = 1 if sys.platform == "darwin" else 1024


class Case(NamedTuple):
    """Work on a table of this full size, of which the rows or the columns grow."""

    work: Work
    rows: int
    columns: int

    def shape(self, divisor: int) -> tuple[int, int]:
        """Shrink the longer side."""
        if self.columns > self.rows:
            return self.rows, self.columns // divisor
        return self.rows // divisor, self.columns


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


def _filters(X: pd.DataFrame, y: np.ndarray) -> None:
    for step in (caret.NearZeroVarDropper, caret.CorrelationFilter, caret.LinearComboFilter):
        step().fit(X)


def _metrics(X: pd.DataFrame, y: np.ndarray) -> None:
    caret.post_resample(y, X["x0"])
    str(caret.ConfusionReport.from_predictions(y > 0, X["x0"] > 0))


def _splitters(X: pd.DataFrame, y: np.ndarray, *, grouped: bool = False) -> None:
    groups = np.arange(len(y)) // 4 if grouped else None
    for cv in (caret.StratifiedPartition(), caret.TrainControl("cv"), caret.TrainControl("boot")):
        list(cv.split(X, y, groups))


def _candidates(X: pd.DataFrame, y: np.ndarray) -> None:
    """Try a candidate for every five rows, but fit only 500, so that the grid alone grows."""
    penalties = np.geomspace(1e-4, 1, len(y) // 10)
    tuned("glmnet", tune_grid={"alpha": [0.5, 1], "lambda": penalties})(X[:500], y[:500])


FEW_TREES = {"tune_length": 1, "method_params": {"ntree": 5}}
TALL: dict[str, Work] = {
    "lm": tuned("lm"),
    "glm": tuned("glm", classes=True),
    "glmnet": tuned("glmnet"),
    "filters": _filters,
    "metrics": _metrics,
    "splitters": _splitters,
    "splitters-groups": partial(_splitters, grouped=True),
}
TREES: dict[str, Work] = {
    "rf": tuned("rf", **FEW_TREES),
    "rpart": tuned("rpart"),
    "gbm": tuned("gbm", tune_length=1),
}
WIDE: dict[str, Work] = {
    "wide-glmnet": tuned("glmnet"),
    "wide-rf": tuned("rf", **FEW_TREES),
    "wide-lm": tuned("lm"),
    "wide-varimp": lambda X, y: caret.VarImp().fit(X, y),
    "wide-preprocess": lambda X, y: caret.PreProcess().fit_transform(X),
    "wide-formula": lambda X, y: caret.train("y ~ . - x0", X.assign(y=y), "pls", cv=3),
}
CASES = {
    **{name: Case(work, 1_000_000, 50) for name, work in TALL.items()},
    **{name: Case(work, 100_000, 20) for name, work in TREES.items()},
    **{name: Case(work, 200, 20_000) for name, work in WIDE.items()},
    "candidates": Case(_candidates, 5_000, 20),
    "loo-lm": Case(tuned("lm", cv="LOOCV"), 5_000, 50),
    "loo-knn": Case(tuned("knn", cv="LOOCV"), 5_000, 50),
}


def measure(name: str, divisor: int) -> tuple[float, float]:
    """Return the CPU seconds of a case, and the peak megabytes of this process."""
    warnings.simplefilter("ignore")
    case = CASES[name]
    with threadpool_limits(1):
        case.work(*simulate(*WARM_UP_SHAPE))  # loads the compiled code
        data = simulate(*case.shape(divisor))
        start = process_time()
        case.work(*data)
        seconds = process_time() - start
    return seconds, resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * BYTES_IN_RSS_UNIT / 1e6


def main() -> None:
    """Print a line for each chosen case."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("cases", nargs="*", metavar="CASE", help=", ".join(CASES))
    names = parser.parse_args().cases or list(CASES)
    if unknown := [name for name in names if name not in CASES]:
        parser.error(f"unknown case {unknown[0]!r}; choose from {', '.join(CASES)}")
    print(f"{'':18}{'seconds':>24}{'megabytes':>24}\n{'':18}{'   tenth    full  growth' * 2}")
    context = get_context("forkserver")
    context.set_forkserver_preload(["sklearn_caretlike"])
    with ProcessPoolExecutor(1, context, max_tasks_per_child=1) as pool:
        for name in names:
            tenth, full = (pool.submit(measure, name, divisor).result() for divisor in (10, 1))
            print(
                f"{name:18}{tenth[0]:8.2f}{full[0]:8.2f}{full[0] / tenth[0]:7.1f}x"
                f"{tenth[1]:8.0f}{full[1]:8.0f}{full[1] / tenth[1]:7.1f}x",
                flush=True,
            )


if __name__ == "__main__":
    main()
