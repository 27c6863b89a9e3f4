"""The near-zero variance and correlation filters. feature-engine is in the ``bench`` extra."""

from collections.abc import Callable, Iterator

import numpy as np
import pandas as pd
from feature_engine.selection import DropConstantFeatures, DropCorrelatedFeatures

from benchmarks.jobs.harness import Contender, Job
from benchmarks.problems import Problem, simulate
from sklearn_caretlike import CorrelationFilter, NearZeroVarDropper, TrainControl

N_TEST_ROWS = 10


def problems(*shapes: tuple[int, int]) -> Iterator[Problem]:
    """Make a tenth of the usual columns near copies of others, and a tenth rare indicators."""
    rng = np.random.default_rng(0)
    for n_rows, n_columns in shapes:
        table = simulate(n_rows + N_TEST_ROWS, n_columns, "regression")
        X = table.drop(columns="y").to_numpy(copy=True)
        X[:, 1::10] = X[:, 5::10] + 0.2 * X[:, 1::10]
        X[:, 2::10] = rng.random(X[:, 2::10].shape) < 0.02
        table = pd.DataFrame(np.column_stack([X, table["y"]]), columns=table.columns)
        yield Problem("simulated", table, N_TEST_ROWS, TrainControl("cv", number=2))


def columns_kept(_: pd.Series, count: int) -> float:
    return count


def fitting(build: Callable) -> Contender:
    def fit(problem: Problem) -> Callable:
        step = build().fit(problem.X)
        return lambda X: step.transform(X).shape[1]

    return fit


def unique_counts(problem: Problem) -> Callable:
    kept = 0
    for column in problem.X.to_numpy().T:
        counts = np.sort(np.unique(column, return_counts=True)[1])
        kept += len(counts) > 1 and (
            counts[-1] <= 19 * counts[-2] or len(counts) > len(column) / 10
        )
    return lambda _: kept


def upper_triangle(correlate: Callable) -> Contender:
    """Drop every column that conflicts with an earlier one."""

    def fit(problem: Problem) -> Callable:
        drop = np.triu(np.abs(np.asarray(correlate(problem.X))) > 0.9, 1).any(axis=0)
        return lambda _: (~drop).sum()

    return fit


JOBS = {
    "nzv": Job(
        problems=lambda: problems((5_000, 50)),
        score=columns_kept,
        goal=10,
        ours={"NearZeroVarDropper": fitting(NearZeroVarDropper)},
        floors={"numpy.unique": unique_counts},
        peers={
            "feature-engine": fitting(lambda: DropConstantFeatures(tol=0.95)),
        },
        r_file="filters.R",
    ),
    "corr": Job(
        problems=lambda: problems((5_000, 50), (1_000, 2_000)),
        score=columns_kept,
        goal=lambda problem: 10 if problem.X.shape[1] > 50 else 2,
        ours={"CorrelationFilter": fitting(CorrelationFilter)},
        floors={"numpy.corrcoef": upper_triangle(lambda X: np.corrcoef(X.to_numpy().T))},
        peers={
            "DataFrame.corr": upper_triangle(pd.DataFrame.corr),
            "feature-engine": fitting(lambda: DropCorrelatedFeatures(threshold=0.9)),
        },
        r_file="filters.R",
    ),
}
