"""``multinom``, ``nnet`` and ``avNNet``."""

from dataclasses import replace
from functools import partial

import numpy as np

from ..models import GLMClassifier
from ..models._networks import (
    MultinomClassifier,
    NetworkClassifier,
    NetworkRegressor,
    predict_decays,
)
from ._method import Grid, GridInput, Method, Shortcut, at_least


def _multinom(decay: float = 0) -> GLMClassifier | MultinomClassifier:
    return GLMClassifier() if decay == 0 else MultinomClassifier(decay)


def _network_grid(given: GridInput) -> Grid:
    if given.length == 1:
        return {"size": 5, "decay": 0.1}
    return {"size": range(1, 2 * given.length, 2), "decay": np.geomspace(0.01, 1, given.length)}


_NNET = Method(
    "nnet",
    "Neural Network",
    regressor=NetworkRegressor,
    classifier=NetworkClassifier,
    parameters={name: name for name in ("size", "decay", "maxit")},
    grid=_network_grid,
    random=lambda given: {
        "size": given.rng.integers(1, 21, given.length),
        "decay": 10 ** given.rng.uniform(-3, 1, given.length),
    },
    bounds=at_least(size=1, decay=0),
    simplest_first={"size": 1, "decay": -1, "maxit": 1},
)
METHODS = [
    Method(
        "multinom",
        "Penalized Multinomial Regression",
        classifier=_multinom,
        parameters={"decay": "decay"},
        grid=lambda given: {"decay": np.geomspace(1e-4, 1, given.length)},
        random=lambda given: {"decay": 10 ** given.rng.uniform(-5, 1, given.length)},
        bounds=at_least(decay=0),
        simplest_first={"decay": -1},
        shortcut=Shortcut(predict_decays, ("decay",)),
    ),
    _NNET,
    replace(
        _NNET,
        name="avNNet",
        label="Model Averaged Neural Network",
        regressor=partial(NetworkRegressor, repeats=5),
        classifier=partial(NetworkClassifier, repeats=5),
        parameters={**_NNET.parameters, "bag": "bag", "repeats": "repeats"},
        simplest_first={**_NNET.simplest_first, "repeats": 1},
    ),
]
