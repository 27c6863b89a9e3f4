"""The tables that calls are timed on, in each library."""

from functools import cache
from typing import Any, NamedTuple

import pandas as pd
import polars as pl
from sklearn.datasets import load_breast_cancer, load_diabetes

from benchmarks.problems import real_table, simulate

SHAPES = [(300, 12), (3_000, 40)]


class Input(NamedTuple):
    """Predictors and an outcome."""

    name: str
    X: pd.DataFrame
    y: pd.Series

    @property
    def numeric(self) -> list[str]:
        """The columns that need no coding."""
        return self.X.select_dtypes("number").columns.tolist()

    @property
    def is_mixed(self) -> bool:
        """Whether any column holds categories."""
        return len(self.numeric) < self.X.shape[1]

    def by_library(self) -> dict[str, tuple[Any, Any]]:
        """Return X and y as each library holds them."""
        frames = {
            "pandas": (self.X, self.y),
            "polars": (pl.from_pandas(self.X), pl.from_pandas(self.y)),
        }
        return frames | ({} if self.is_mixed else {"numpy": (self.X.to_numpy(), self.y.to_numpy())})


@cache
def inputs(task: str) -> list[Input]:
    """Return simulated tables, a real one of numbers, and a real one with categories."""
    name, load = (
        ("diabetes", load_diabetes) if task == "regression" else ("cancer", load_breast_cancer)
    )
    numbers = load(as_frame=True).frame.rename(columns={"target": "y"})
    found = []
    for title, table in [
        *(("simulated", simulate(*shape, task)) for shape in SHAPES),
        (name, numbers),
        real_table(task),
    ]:
        X, y = table.drop(columns="y"), table["y"]
        if isinstance(y.dtype, pd.CategoricalDtype):  # xgboost takes no other labels
            y = y.cat.codes.astype(int).rename("y")
        found.append(Input(f"{title} {len(X):,} x {X.shape[1]}", X, y))
    return found
