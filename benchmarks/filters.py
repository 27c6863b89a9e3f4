"""The near-zero variance and correlation filters. feature-engine comes with the ``bench`` extra.

``python -m benchmarks.filters`` measures the correlation filter's peak memory on a wide table.
"""

import multiprocessing
import sys
from collections.abc import Callable, Iterator
from time import perf_counter

import numpy as np
import pandas as pd

from benchmarks.harness import Contender, Job
from benchmarks.problems import Problem, simulate
from sklearn_caretlike import CorrelationFilter, NearZeroVarDropper, TrainControl

N_TEST_ROWS = 10
WIDE_SHAPE = (1_000, 20_000)
WIDE_CASES = ["a tenth are near copies", "all conflict", "5% missing"]
MEMORY_GOAL_MB = 1_000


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


def feature_engine(name: str, **params: float) -> Contender:
    def build() -> object:
        from feature_engine import selection  # only these jobs need it

        return getattr(selection, name)(**params)

    return fitting(build)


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
            "feature-engine": feature_engine("DropConstantFeatures", tol=0.95),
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
            "feature-engine": feature_engine("DropCorrelatedFeatures", threshold=0.9),
        },
        r_file="filters.R",
    ),
}


def measure_wide(case: str) -> str:
    """Report the peak of the whole process, with the interpreter, the table and the output."""
    import resource  # Windows lacks it

    rng = np.random.default_rng(0)
    X = rng.normal(size=WIDE_SHAPE)
    if case == "all conflict":
        X += 10 * rng.normal(size=(len(X), 1))
    else:
        X[:, 1::10] = X[:, 5::10] + 0.2 * X[:, 1::10]
    if case == "5% missing":
        for row in X:
            row[rng.random(len(row)) < 0.05] = np.nan
    table, start = pd.DataFrame(X, copy=False), perf_counter()
    kept = CorrelationFilter().fit_transform(table).shape[1]
    seconds = perf_counter() - start
    unit = 1 if sys.platform == "darwin" else 1024
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * unit / 1e6
    verdict = f"goal {MEMORY_GOAL_MB} MB: {'met' if peak <= MEMORY_GOAL_MB else 'MISSED'}"
    return f"  {case:24}{kept:6} kept{seconds:7.1f} s{peak:6.0f} MB  {verdict}"


if __name__ == "__main__":
    print("Peak memory of CorrelationFilter on {:,} x {:,}".format(*WIDE_SHAPE))
    # A process's peak never falls, so each case gets a new one.
    with multiprocessing.get_context("spawn").Pool(1, maxtasksperchild=1) as pool:
        for line in pool.imap(measure_wide, WIDE_CASES):
            print(line)
