"""``glmnet``, and its presets ``lasso``, ``ridge`` and ``elasticnet``."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from .._data.sample import Predictions, Split
from ..models import GLMNetClassifier, GLMNetRegressor
from ..models._elastic_net.design import Design
from ..models._elastic_net.paths import ResampledNets
from ._method import Grid, GridInput, Method, Shortcut

USUAL_ALPHA = 0.5
SMALLEST_ALPHA = 0.1


def _lambda_range(given: GridInput, alpha: float) -> tuple[float, float]:
    """Return a lambda at which hardly any slope is left, and one at which hardly any is shrunk."""
    sample = given.sample
    net = _GLMNET.build(sample.task, given.fixed)
    design = Design(sample, net._family(sample))
    excess = given.n_features / len(sample)
    if alpha == 0:  # a ridge never drops a slope, so its scale is that of the outcome
        scale = float(design.y[0].std()) or 1.0
        return scale * 1e-4 * (100 * excess if excess > 1 else 1), scale * 100 * max(1, excess)
    entry = design.entry_penalty(sample.weights) / max(alpha, SMALLEST_ALPHA)
    return entry * (1e-2 if excess >= 1 else 1e-4), entry


def _grid(given: GridInput, preset: float | None = None) -> Grid:
    alpha = given.fixed.get("alpha", preset)
    low, high = _lambda_range(given, USUAL_ALPHA if alpha is None else alpha)
    lambdas = {"lambda": np.geomspace(low, high, given.length + 2)[1:-1]}
    if preset is not None:
        return lambdas
    alphas = np.linspace(SMALLEST_ALPHA, 1, given.length) if given.length > 1 else USUAL_ALPHA
    return {"alpha": alphas, **lambdas}


def _random(given: GridInput, preset: float | None = None) -> dict[str, Any]:
    alpha = given.fixed.get("alpha", preset)
    low, high = np.log(_lambda_range(given, 1 if alpha is None else alpha))
    lambdas = {"lambda": np.exp(given.rng.uniform(low, high, given.length))}
    return lambdas if preset is not None else {"alpha": given.rng.random(given.length), **lambdas}


def _predict(
    shared: ResampledNets, splits: Sequence[Split], nets: Sequence[Any]
) -> Iterable[Predictions | None]:
    return shared.predict(splits, nets)


_GLMNET = Method(
    "glmnet",
    "Elastic Net",
    regressor=GLMNetRegressor,
    classifier=GLMNetClassifier,
    parameters={"alpha": "l1_ratio", "lambda": "strength", "family": "family"},
    refused={"fraction": "Use glmnet's 'lambda', the weight of the penalty; larger shrinks more."},
    grid=_grid,
    random=_random,
    simplest_first={"lambda": -1, "alpha": -1},
    bounds=lambda given: {"alpha": (0, 1), "lambda": (0, np.inf)},
    shortcut=Shortcut(_predict, ("alpha", "lambda"), ResampledNets, splits_per_call=13),
    ignores_scale=True,
    releases_gil=True,
)


def _preset(name: str, label: str, alpha: float) -> Method:
    return replace(
        _GLMNET,
        name=name,
        label=label,
        regressor=partial(GLMNetRegressor, l1_ratio=alpha),
        classifier=partial(GLMNetClassifier, l1_ratio=alpha),
        parameters={"lambda": "strength", "family": "family"},
        refused={
            **_GLMNET.refused,
            "alpha": f"It is {alpha:g} here; use method='glmnet' to set it.",
        },
        grid=partial(_grid, preset=alpha),
        random=partial(_random, preset=alpha),
        simplest_first={"lambda": -1},
    )


METHODS = [
    _GLMNET,
    _preset("lasso", "The Lasso", 1.0),
    _preset("ridge", "Ridge Regression", 0.0),
    replace(_GLMNET, name="elasticnet"),
    replace(_GLMNET, name="enet"),
]
