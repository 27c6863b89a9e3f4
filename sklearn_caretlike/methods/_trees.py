"""Single trees and forests."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from .._data.sample import Sample
from ..models import ForestClassifier, ForestRegressor, TreeClassifier, TreeRegressor
from ..models._trees.bagging import predict_forest_sizes
from ..models._trees.forest import usual_mtry
from ..models._trees.layout import Coded
from ..models._trees.tree import predict_prunings
from ._method import Grid, GridInput, Method, Shortcut, at_least

USUAL_CP = 0.01
SMALLEST_USEFUL_CP = 0.001
MANY_COLUMNS = 500


def _coded(sample: Sample, estimators: Sequence[Any]) -> tuple[Sample, Coded]:
    return sample, Coded.of(sample)


def _cp_table(given: GridInput) -> np.ndarray:
    """Return the falling values of cp at which the tree of all the rows gains a split."""
    sample = given.sample
    tree = _RPART.build(sample.task, {**given.fixed, "cp": 0})
    levels = tree.fit(sample.X, sample.y, sample.weights).cp_table_["CP"].to_numpy()
    return levels[1:] if len(levels) > 1 else levels  # the first is the tree with no split


def _cp_grid(given: GridInput) -> Grid:
    """Spread the candidates over the cp table, evenly on a log scale."""
    if given.length == 1:
        return {"cp": USUAL_CP}
    levels = _cp_table(given)
    useful = levels[: max(np.count_nonzero(levels >= SMALLEST_USEFUL_CP), given.length)]
    if len(useful) <= given.length:
        return {"cp": useful[::-1]}
    targets = np.geomspace(max(useful[-1], useful[-2] / 2), useful[0], given.length)
    nearest = np.searchsorted(useful[::-1], targets * (1 - 1e-9))
    # Where the table is sparse two targets meet one value, so the later moves on to the next.
    steps = np.arange(given.length)
    distinct = (
        np.minimum(np.maximum.accumulate(nearest - steps), len(useful) - given.length) + steps
    )
    return {"cp": useful[::-1][distinct]}


def _mtry_values(given: GridInput) -> list[int]:
    n_columns = given.n_features
    if given.length == 1 or n_columns == 1:
        return [usual_mtry(n_columns, given.sample.task)]
    spacing = np.linspace if n_columns <= MANY_COLUMNS else np.geomspace
    values = spacing(min(2, n_columns - 1), n_columns, given.length) + 1e-9
    return np.unique(values.astype(int)).tolist()


def _random_mtry(given: GridInput) -> np.ndarray:
    return given.rng.integers(1, given.n_features + 1, given.length)


def _split_rules(given: GridInput) -> list[str]:
    return ["variance" if given.sample.classes is None else "gini", "extratrees"]


def _ranger_grid(given: GridInput) -> Grid:
    return {
        "mtry": _mtry_values(given),
        "splitrule": _split_rules(given)[: given.length],
        "min.node.size": 5 if given.sample.classes is None else 1,
    }


def _forest_bounds(given: GridInput) -> dict[str, tuple[float, float]]:
    counts = ["nodesize", "min.node.size", "numRandomCuts", "num.random.splits"]
    return {"mtry": (1, given.n_features), **dict.fromkeys(counts, (1, np.inf))}


def _regression_tree(split: str | None = None, **params: Any) -> TreeRegressor:
    if split is not None:
        raise ValueError("split chooses the impurity of classes. A regression takes none.")
    return TreeRegressor(**params)


_RPART = Method(
    "rpart",
    "CART",
    regressor=_regression_tree,
    classifier=TreeClassifier,
    parameters={name: name for name in ("cp", "maxdepth", "minsplit", "minbucket", "split")},
    grid=_cp_grid,
    random=lambda given: {"cp": given.rng.choice(_cp_table(given), given.length)},
    simplest_first={"cp": -1, "maxdepth": 1, "minsplit": -1, "minbucket": -1},
    bounds=at_least(cp=0, maxdepth=1, minsplit=2, minbucket=1),
    shortcut=Shortcut(predict_prunings, ("cp", "maxdepth"), _coded),
    ignores_scale=True,
    releases_gil=True,
)
_RF = Method(
    "rf",
    "Random Forest",
    regressor=ForestRegressor,
    classifier=ForestClassifier,
    parameters={name: name for name in ("mtry", "ntree", "nodesize", "maxdepth", "replace")},
    grid=lambda given: {"mtry": _mtry_values(given)},
    random=lambda given: {"mtry": _random_mtry(given)},
    simplest_first={"mtry": 1, "nodesize": -1, "maxdepth": 1, "ntree": 1},
    bounds=_forest_bounds,
    shortcut=Shortcut(predict_forest_sizes, ("ntree", "num.trees", "nbagg"), _coded),
    ignores_scale=True,
    releases_gil=True,
)


def _forest_variant(name: str, label: str, preset: dict[str, Any], **changes: Any) -> Method:
    regressor, classifier = partial(ForestRegressor, **preset), partial(ForestClassifier, **preset)
    return replace(
        _RF, name=name, label=label, regressor=regressor, classifier=classifier, **changes
    )


METHODS = [
    _RPART,
    replace(
        _RPART,
        name="rpart2",
        grid=lambda given: {"maxdepth": range(1, given.length + 1) if given.length > 1 else 30},
        random=lambda given: {"maxdepth": given.rng.integers(1, 13, given.length)},
        simplest_first={"maxdepth": 1, "cp": -1, "minsplit": -1, "minbucket": -1},
    ),
    _RF,
    replace(_RF, name="randomForest"),
    replace(
        _RF,
        name="ranger",
        parameters={
            "mtry": "mtry",
            "splitrule": "splitrule",
            "min.node.size": "nodesize",
            "num.trees": "ntree",
            "max.depth": "maxdepth",
            "num.random.splits": "n_random_cuts",
            "replace": "replace",
            "sample.fraction": "sample_fraction",
        },
        grid=_ranger_grid,
        random=lambda given: {
            "mtry": _random_mtry(given),
            "splitrule": given.rng.choice(_split_rules(given), given.length),
            "min.node.size": given.rng.integers(1, 21, given.length),
        },
        simplest_first={"mtry": 1, "min.node.size": -1, "max.depth": 1, "num.trees": 1},
    ),
    _forest_variant(
        "extraTrees",
        "Extremely Randomized Trees",
        {"splitrule": "extratrees", "replace": False, "sample_fraction": 1.0},
        parameters={
            "mtry": "mtry",
            "numRandomCuts": "n_random_cuts",
            "ntree": "ntree",
            "nodesize": "nodesize",
        },
        grid=lambda given: {
            "mtry": _mtry_values(given),
            "numRandomCuts": range(1, given.length + 1),
        },
        random=lambda given: {
            "mtry": _random_mtry(given),
            "numRandomCuts": given.rng.integers(1, 11, given.length),
        },
        simplest_first={"mtry": 1, "numRandomCuts": 1, "nodesize": -1, "ntree": 1},
    ),
    _forest_variant(
        "treebag",
        "Bagged CART",
        {"mtry": "all", "ntree": 25},
        parameters={
            "nbagg": "ntree",
            "ntree": "ntree",
            "nodesize": "nodesize",
            "maxdepth": "maxdepth",
        },
        grid=None,
        random=None,
        simplest_first={"nodesize": -1, "maxdepth": 1, "nbagg": 1, "ntree": 1},
    ),
]
