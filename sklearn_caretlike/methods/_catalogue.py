"""Look methods up by name, and wrap any estimator as one."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
from sklearn.base import clone
from sklearn.pipeline import Pipeline

from .._data.outcomes import task_of
from .._data.sample import check_sample
from .._public import public
from . import (
    _boosting,
    _components,
    _discriminant,
    _kernels,
    _linear,
    _neighbours,
    _networks,
    _penalised,
    _stepwise,
    _trees,
)
from ._method import GridInput, Method
from ._missing import explain_missing

_CATALOGUE = {
    method.name: method
    for family in [
        _linear,
        _penalised,
        _kernels,
        _neighbours,
        _components,
        _discriminant,
        _networks,
        _stepwise,
        _trees,
        _boosting,
    ]
    for method in family.METHODS
}


@public()
def register_method(method: Method, *, replace: bool = False) -> None:
    """Add a method to the catalogue, so that ``method=`` can name it.

    Parameters
    ----------
    method : Method
        The new method.
    replace : bool, default=False
        Whether it may take a name that is in use.

    Examples
    --------
    >>> from sklearn.linear_model import BayesianRidge
    >>> from sklearn_caretlike import Method, available_methods, register_method
    >>> register_method(Method("bridge", "Bayesian Ridge", regressor=BayesianRidge), replace=True)
    >>> available_methods().loc["bridge", "label"]
    'Bayesian Ridge'
    """
    if not isinstance(method, Method) or not method.tasks:
        raise ValueError(f"Expected a Method with a regressor or a classifier; got {method!r}.")
    if method.name in _CATALOGUE and not replace:
        raise ValueError(f"There is a method {method.name!r} already. Pass replace=True.")
    _CATALOGUE[method.name] = method


@public()
def available_methods() -> pd.DataFrame:
    """List the methods that ``method=`` can name.

    Returns
    -------
    pandas.DataFrame
        By name: the ``label``, whether it does ``regression`` and ``classification``, the
        parameters that are ``tuned`` by default, and the ``others`` that it takes.

    Examples
    --------
    >>> from sklearn_caretlike import available_methods
    >>> available_methods().loc["rpart", ["tuned", "others"]].tolist()
    ['cp', 'maxdepth, minsplit, minbucket, split']
    """
    rows = {name: _describe(_CATALOGUE[name]) for name in sorted(_CATALOGUE, key=str.lower)}
    return pd.DataFrame.from_dict(rows, orient="index").rename_axis("method")


def _describe(method: Method) -> dict[str, Any]:
    tuned = _tuned_by_default(method)
    return {
        "label": method.label,
        "regression": "regression" in method.tasks,
        "classification": "classification" in method.tasks,
        "tuned": ", ".join(name for name in method.parameters if name in tuned),
        "others": ", ".join(name for name in method.parameters if name not in tuned),
    }


def _tuned_by_default(method: Method) -> set[str]:
    """Find what varies in the default grid. Grids depend on data, so this makes some up."""
    if method.grid is None:
        return set()
    rng = np.random.default_rng(0)
    X = rng.normal(size=(60, 6))
    y = X.sum(axis=1)
    task = method.tasks[0]
    sample = check_sample(X, y if task == "regression" else y > 0, task)
    grid = method.grid(GridInput(sample, 3, {}, rng))
    seen: dict[str, set[str]] = defaultdict(set)
    for part in [grid] if isinstance(grid, Mapping) else grid:
        for name, values in part.items():
            is_one = isinstance(values, str) or not isinstance(values, Iterable)
            seen[name].update(map(repr, [values] if is_one else values))
    return {name for name, values in seen.items() if len(values) > 1}


def get_method(method: Any) -> Method:
    """Resolve what ``method=`` accepts: a name, a `Method` or an estimator."""
    if isinstance(method, Method):
        return method
    if isinstance(method, str):
        if method not in _CATALOGUE:
            raise ValueError(explain_missing(method, _CATALOGUE))
        return _CATALOGUE[method]
    if isinstance(method, type):
        raise ValueError(f"Pass an instance, {method.__name__}(), and not the class.")
    if not (hasattr(method, "fit") and hasattr(method, "get_params")):
        raise ValueError(f"Expected a method's name or a scikit-learn estimator; got {method!r}.")
    return _wrap(method)


def _wrap(estimator: Any) -> Method:
    task, build = task_of(estimator), partial(_configured, estimator)
    steps = (
        [step for _, step in estimator.steps] if isinstance(estimator, Pipeline) else [estimator]
    )
    name = " > ".join(type(step).__name__ for step in steps if hasattr(step, "fit"))
    return Method(
        name,
        name,
        regressor=None if task == "classification" else build,
        classifier=None if task == "regression" else build,
        parameters={parameter: parameter for parameter in estimator.get_params()},
        wants_table=True,
    )


def _configured(estimator: Any, /, **params: Any) -> Any:
    return clone(estimator).set_params(**clone(params, safe=False))
