"""``lm`` and ``glm``."""

from collections.abc import Iterable, Sequence
from typing import Any

from .._data.sample import Predictions, Sample, Split
from ..models import GLMClassifier, GLMRegressor
from ..models._glm_resamples import ResampledGLM
from ._method import Method, Shortcut


def _prepare(sample: Sample, models: Sequence[Any]) -> ResampledGLM | None:
    if len(models) > 1:
        return None
    return ResampledGLM(sample, models[0]._family(sample), models[0].fit_intercept)


def _predict(
    shared: ResampledGLM, splits: Sequence[Split], models: Sequence[Any]
) -> Iterable[Predictions | None]:
    return shared.predict(splits)


_ALL_RESAMPLES_AT_ONCE = Shortcut(_predict, prepare=_prepare, splits_per_call=32)

METHODS = [
    Method(
        "lm",
        "Linear Regression",
        regressor=GLMRegressor,
        parameters={"intercept": "fit_intercept"},
        shortcut=_ALL_RESAMPLES_AT_ONCE,
        releases_gil=True,
    ),
    Method(
        "glm",
        "Generalized Linear Model",
        regressor=GLMRegressor,
        classifier=GLMClassifier,
        parameters={"family": "family", "intercept": "fit_intercept"},
        shortcut=_ALL_RESAMPLES_AT_ONCE,
        releases_gil=True,
    ),
]
