"""The data that jobs are timed on."""

from collections.abc import Iterator
from typing import Any, Self

import numpy as np
import pandas as pd
from sklearn.model_selection import train_test_split

from sklearn_caretlike import TrainControl
from sklearn_caretlike.datasets import load_credit, load_sacramento

SIZES = [(500, 20), (5_000, 50)]
N_TEST_ROWS = 2_000


class Problem:
    """Training rows with their resamples, and rows held out. The outcome is column ``y``."""

    def __init__(
        self, name: str, data: pd.DataFrame, n_test_rows: int, control: TrainControl
    ) -> None:
        self.data, self.test = train_test_split(data, test_size=n_test_rows, random_state=0)
        self.X, self.y = self.data.drop(columns="y"), self.data["y"]
        self.splits = list(control.split(self.X, self.y))
        self.name = f"{name} {self.X.shape[0]:,} x {self.X.shape[1]}"
        self.grid: dict[str, list] = {}
        self.fixed: dict[str, Any] = {}

    def tuning(self, grid: dict[str, list], fixed: dict[str, Any] | None = None) -> Self:
        """Set the candidates and the fixed parameters, under caret's names."""
        self.grid, self.fixed = grid, fixed or {}
        return self


def simulate(n_rows: int, n_columns: int, task: str) -> pd.DataFrame:
    """Draw correlated normal predictors, a quarter of them rounded, and a non-linear outcome."""
    rng = np.random.default_rng(0)
    X = rng.normal(size=(n_rows, n_columns))
    for column in range(1, n_columns):  # neighbours correlate by 0.5
        X[:, column] = 0.5 * X[:, column - 1] + 0.75**0.5 * X[:, column]
    X[:, ::4] = X[:, ::4].round()
    signal = X[:, :5] @ [1.0, -1.0, 0.8, 0.5, -0.5] + np.sin(2 * X[:, 5]) + X[:, 6] * X[:, 7]
    y = signal + rng.normal(size=n_rows)
    table = pd.DataFrame(X).add_prefix("x")
    table["y"] = y if task == "regression" else pd.Categorical(np.where(y > 0.5, "yes", "no"))
    return table


def real_table(task: str) -> tuple[str, pd.DataFrame]:
    if task == "regression":
        # Postal codes nearly repeat the cities, and peers resolve such aliasing in different ways.
        return "Sacramento", load_sacramento().drop(columns="zip").rename(columns={"price": "y"})
    return "credit", load_credit(dropna=True).rename(columns={"Status": "y"})


def simulated_problems(task: str, control: TrainControl) -> Iterator[Problem]:
    for n_rows, n_columns in SIZES:
        table = simulate(n_rows + N_TEST_ROWS, n_columns, task)
        yield Problem("simulated", table, N_TEST_ROWS, control)


def standard_problems(task: str, control: TrainControl) -> Iterator[Problem]:
    yield from simulated_problems(task, control)
    name, table = real_table(task)
    yield Problem(name, table, len(table) // 5, control)
