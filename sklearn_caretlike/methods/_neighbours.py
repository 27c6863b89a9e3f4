"""Nearest neighbours."""

import numpy as np

from ..models import KNNClassifier, KNNRegressor
from ..models._neighbours import predict_every_k
from ..models._weights import row_sizes
from ._method import Grid, GridInput, Method, Shortcut, at_least

USUAL_K = 5
LARGEST_RANDOM_K = 100


def _largest_k(given: GridInput) -> int:
    """Return a k that every usual resample has the rows for."""
    return max(round(row_sizes(given.sample).sum()) // 2, 1)


def _k_grid(given: GridInput) -> Grid:
    values = USUAL_K + 2 * np.arange(given.length)
    return {"k": np.unique(values.clip(max=_largest_k(given))).tolist()}


METHODS = [
    Method(
        "knn",
        "k-Nearest Neighbors",
        regressor=KNNRegressor,
        classifier=KNNClassifier,
        parameters={"k": "k"},
        grid=_k_grid,
        random=lambda given: {
            "k": given.rng.integers(min(_largest_k(given), LARGEST_RANDOM_K), size=given.length) + 1
        },
        simplest_first={"k": -1},
        bounds=at_least(k=1),
        shortcut=Shortcut(predict_every_k, ("k",), splits_per_call=100),
        releases_gil=True,
    )
]
