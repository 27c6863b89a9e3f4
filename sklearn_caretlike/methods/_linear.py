"""``lm`` and ``glm``."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import Any

from .._data.sample import Predictions, Sample, Split
from ..models import GLMClassifier, GLMRegressor
from ..models._glm_resamples import ResampledGLM
from ..models._importance import Groups
from ..models._nested_fits import NestedLeastSquares
from ._method import Method, Shortcut


def _prepare(sample: Sample, models: Sequence[Any]) -> ResampledGLM | None:
    if len(models) > 1:
        return None
    return ResampledGLM(sample, models[0]._family(sample), models[0].fit_intercept)


def _predict(
    shared: ResampledGLM, splits: Sequence[Split], models: Sequence[Any]
) -> Iterable[Predictions | None]:
    return shared.predict(splits)


def _nested_fits(
    sample: Sample, model: Any, groups: Groups, sizes: Sequence[int]
) -> NestedLeastSquares | None:
    is_least_squares = model._family(sample).name == "gaussian" and model.fit_intercept
    is_tall = sample.X.shape[1] < len(sample)
    return NestedLeastSquares(sample, groups, sizes) if is_least_squares and is_tall else None


_LM = Method(
    "lm",
    "Linear Regression",
    regressor=GLMRegressor,
    parameters={"intercept": "fit_intercept"},
    shortcut=Shortcut(_predict, prepare=_prepare, splits_per_call=32),
    nested_fits=_nested_fits,
    ignores_scale=True,
    releases_gil=True,
)
_GLM = replace(
    _LM,
    name="glm",
    label="Generalized Linear Model",
    classifier=GLMClassifier,
    parameters={"family": "family", "intercept": "fit_intercept"},
)
METHODS = [_LM, _GLM]
