"""Boosted trees. One fit serves every number of rounds."""

from functools import partial
from typing import Any

import numpy as np

from .._messages import check_choice
from ..models import (
    AdaBoostM1Classifier,
    GBMClassifier,
    GBMRegressor,
    XGBTreeClassifier,
    XGBTreeRegressor,
)
from ..models._boosting.stages import predict_stages
from ._method import Grid, GridInput, Method, Shortcut, at_least

USUAL_ROUNDS = 100
ROUNDS_STEP = 50
USUAL_LEAF = 10
USUAL_BAG = 0.5


def _rounds(given: GridInput) -> list[int]:
    if given.length == 1:
        return [USUAL_ROUNDS]
    return [ROUNDS_STEP * step for step in range(1, given.length + 1)]


def _random_rate(given: GridInput) -> np.ndarray:
    return np.exp(given.rng.uniform(np.log(0.005), np.log(0.5), given.length))


def _leaf_that_fits(given: GridInput, wanted: int) -> int:
    """Shrink the leaves for a small table, so that half of a resample can still be split."""
    return max(min(wanted, len(given.sample) // 10), 1)


def _gbm_grid(given: GridInput) -> Grid:
    return {
        "n.trees": _rounds(given),
        "interaction.depth": range(1, given.length + 1),
        "shrinkage": 0.1,
        "n.minobsinnode": _leaf_that_fits(given, USUAL_LEAF),
    }


def _xgb_grid(given: GridInput) -> Grid:
    is_usual = given.length == 1
    return {
        "nrounds": _rounds(given),
        "max_depth": 6 if is_usual else range(1, given.length + 1),
        "eta": 0.3 if is_usual else [0.1, 0.3],
        "gamma": 0.0,
        "colsample_bytree": 1.0 if is_usual else 0.8,
        "min_child_weight": 1.0,
        "subsample": 1.0 if is_usual else 0.75,
    }


def _adaboost(method: str = "Adaboost.M1", **params: Any) -> AdaBoostM1Classifier:
    check_choice("adaboost's method", method, ["Adaboost.M1"])
    return AdaBoostM1Classifier(**params)


_XGB_NAMES = "nrounds max_depth eta gamma colsample_bytree min_child_weight subsample"

METHODS = [
    Method(
        "gbm",
        "Stochastic Gradient Boosting",
        regressor=partial(GBMRegressor, bag_fraction=USUAL_BAG),
        classifier=partial(GBMClassifier, bag_fraction=USUAL_BAG),
        parameters={
            "n.trees": "n_trees",
            "interaction.depth": "interaction_depth",
            "shrinkage": "shrinkage",
            "n.minobsinnode": "n_minobsinnode",
            "bag.fraction": "bag_fraction",
        },
        grid=_gbm_grid,
        random=lambda given: {
            "n.trees": given.rng.integers(20, 1001, given.length),
            "interaction.depth": given.rng.integers(1, 11, given.length),
            "shrinkage": _random_rate(given),
            "n.minobsinnode": given.rng.integers(
                _leaf_that_fits(given, 5), _leaf_that_fits(given, 25) + 1, given.length
            ),
        },
        simplest_first={"n.trees": 1, "interaction.depth": 1, "shrinkage": 1, "n.minobsinnode": -1},
        bounds=at_least(**{"interaction.depth": 1, "n.minobsinnode": 1}),
        shortcut=Shortcut(predict_stages, ("n.trees",)),
        releases_gil=True,
        ignores_scale=True,
    ),
    Method(
        "adaboost",
        "AdaBoost Classification Trees",
        classifier=_adaboost,
        parameters={"nIter": "n_iter", "method": "method", "maxdepth": "maxdepth", "nu": "nu"},
        grid=lambda given: {"nIter": _rounds(given)},
        random=lambda given: {
            "nIter": given.rng.integers(10, 501, given.length),
            "maxdepth": given.rng.integers(1, 7, given.length),
        },
        simplest_first={"nIter": 1, "maxdepth": 1, "nu": 1},
        bounds=at_least(maxdepth=1),
        shortcut=Shortcut(predict_stages, ("nIter",)),
    ),
    Method(
        "xgbTree",
        "eXtreme Gradient Boosting",
        regressor=XGBTreeRegressor,
        classifier=XGBTreeClassifier,
        parameters={name: name for name in _XGB_NAMES.split()}
        | {"lambda": "reg_lambda", "alpha": "reg_alpha", "nthread": "n_jobs"},
        grid=_xgb_grid,
        random=lambda given: {
            "nrounds": given.rng.integers(20, 1001, given.length),
            "max_depth": given.rng.integers(1, 11, given.length),
            "eta": _random_rate(given),
            "gamma": given.rng.uniform(0, 10, given.length),
            "colsample_bytree": given.rng.uniform(0.3, 1, given.length),
            "min_child_weight": given.rng.integers(
                0, _leaf_that_fits(given, USUAL_LEAF) + 1, given.length
            ),
            "subsample": given.rng.uniform(0.25, 1, given.length),
        },
        simplest_first={
            "nrounds": 1,
            "max_depth": 1,
            "eta": 1,
            "gamma": -1,
            "colsample_bytree": 1,
            "min_child_weight": -1,
        },
        bounds=lambda given: {
            "max_depth": (1, np.inf),
            "gamma": (0, np.inf),
            **dict.fromkeys(["colsample_bytree", "subsample"], (0, 1)),
        },
        shortcut=Shortcut(predict_stages, ("nrounds",)),
    ),
]
