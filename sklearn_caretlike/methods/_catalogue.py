"""Look methods up by name, and wrap any estimator as one."""

from functools import partial
from typing import Any

import pandas as pd
from sklearn.base import clone
from sklearn.pipeline import Pipeline

from .._data.outcomes import task_of
from .._messages import suggestion
from .._public import public
from . import _linear, _trees
from ._method import Method

_CATALOGUE = {method.name: method for family in [_linear, _trees] for method in family.METHODS}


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
        By name: the label, whether it does regression and classification, the parameters that
        it tunes by default, and the others that it takes.

    Examples
    --------
    >>> from sklearn_caretlike import available_methods
    >>> available_methods().loc["glm", "label"]
    'Generalized Linear Model'
    """
    rows = {
        name: {
            "label": method.label,
            "regression": "regression" in method.tasks,
            "classification": "classification" in method.tasks,
            "parameters": ", ".join(method.parameters),
        }
        for name, method in _CATALOGUE.items()
    }
    return pd.DataFrame.from_dict(rows, orient="index").rename_axis("method")


def get_method(method: Any) -> Method:
    """Resolve what ``method=`` accepts: a name, a `Method` or an estimator."""
    if isinstance(method, Method):
        return method
    if isinstance(method, str):
        if method not in _CATALOGUE:
            raise ValueError(
                f"There is no method {method!r}.{suggestion(method, _CATALOGUE)} "
                "available_methods() lists them all. Any scikit-learn estimator works too, as in "
                "method=HuberRegressor()."
            )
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
