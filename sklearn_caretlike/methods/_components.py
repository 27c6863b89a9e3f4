"""``pls`` and ``pcr``."""

from dataclasses import replace

from ..models._components import (
    PCRRegressor,
    PLSClassifier,
    PLSRegressor,
    predict_component_counts,
)
from ._method import GridInput, Method, Shortcut


def _most_components(given: GridInput) -> int:
    return max(min(given.n_features, len(given.sample) - 1), 1)


_PLS = Method(
    "pls",
    "Partial Least Squares",
    regressor=PLSRegressor,
    classifier=PLSClassifier,
    parameters={"ncomp": "ncomp"},
    grid=lambda given: {"ncomp": range(1, min(given.length, _most_components(given)) + 1)},
    random=lambda given: {
        "ncomp": given.rng.integers(1, _most_components(given) + 1, given.length)
    },
    simplest_first={"ncomp": 1},
    bounds=lambda given: {"ncomp": (1, _most_components(given))},
    shortcut=Shortcut(predict_component_counts, ("ncomp",)),
    releases_gil=True,
)
METHODS = [
    _PLS,
    replace(
        _PLS,
        name="pcr",
        label="Principal Component Regression",
        regressor=PCRRegressor,
        classifier=None,
    ),
]
