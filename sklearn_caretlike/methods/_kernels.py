"""Support vector machines and Gaussian processes."""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np

from ..models import (
    GaussianProcessClassifier,
    GaussianProcessRegressor,
    SVMClassifier,
    SVMRegressor,
)
from ..models._kernels.base import predict_with_one_kernel
from ..models._kernels.rows import Rows, sigma_range
from ._method import Grid, GridInput, Method, Shortcut, at_least

HIGHEST_COST_POWER = 17


def _sigma_range(given: GridInput) -> np.ndarray:
    return sigma_range(Rows.of(given.sample).X, given.rng)


def _log_uniform(given: GridInput, low: float, high: float) -> np.ndarray:
    return np.exp(given.rng.uniform(np.log(low), np.log(high), given.length))


def _random_sigma(given: GridInput) -> np.ndarray:
    low, high = _sigma_range(given)
    return _log_uniform(given, low / 3, high * 3)


def _costs(given: GridInput) -> list[float]:
    """Double the cost at each step; a long grid takes smaller steps, as a huge cost never ends."""
    highest = min(given.length - 3, HIGHEST_COST_POWER)
    return np.logspace(-2, highest, given.length, base=2).tolist() if given.length > 1 else [1.0]


def _poly_grid(given: GridInput) -> Grid:
    if given.length == 1:
        return {"degree": 2, "scale": 1 / given.n_features, "C": 1.0}
    # Beyond a scale of 1, the kernel's values explode and the solver crawls.
    scales = np.logspace(-3, min(given.length - 4, 0), given.length).tolist()
    return {"degree": range(1, min(given.length, 3) + 1), "scale": scales, "C": _costs(given)}


def _classifier(build: Callable[..., Any], numeric_only: str, /, **params: Any) -> Any:
    if numeric_only in params:
        raise ValueError(f"{numeric_only} applies to a numeric outcome. Leave it out for classes.")
    return build(**params)


def _svm(kernel: str, label: str, simplest_first: dict[str, int], **search: Any) -> Method:
    return Method(
        f"svm{kernel.title()}",
        f"Support Vector Machines with {label} Kernel",
        regressor=partial(SVMRegressor, kernel),
        classifier=partial(_classifier, SVMClassifier, "epsilon", kernel=kernel),
        parameters={name: name for name in (*simplest_first, "epsilon")},
        simplest_first={**simplest_first, "epsilon": -1},
        bounds=at_least(degree=1, offset=0, epsilon=0),
        shortcut=Shortcut(predict_with_one_kernel, ("C", "epsilon")),
        releases_gil=True,
        **search,
    )


METHODS = [
    _svm(
        "linear",
        "Linear",
        {"C": 1},
        grid=lambda given: {"C": _costs(given)},
        random=lambda given: {"C": _log_uniform(given, 2**-7, 2**4)},
    ),
    _svm(
        "radial",
        "Radial Basis Function",
        {"C": 1, "sigma": 1},
        grid=lambda given: {"sigma": _sigma_range(given).mean(), "C": _costs(given)},
        random=lambda given: {
            "sigma": _random_sigma(given),
            "C": _log_uniform(given, 2**-5, 2**10),
        },
    ),
    _svm(
        "poly",
        "Polynomial",
        {"degree": 1, "C": 1, "scale": 1, "offset": -1},
        grid=_poly_grid,
        random=lambda given: {
            "degree": given.rng.integers(1, 4, given.length),
            "scale": _log_uniform(given, 1e-3, 1),
            "C": _log_uniform(given, 2**-5, 2**4),
        },
    ),
    Method(
        "gaussprRadial",
        "Gaussian Process with Radial Basis Function Kernel",
        regressor=GaussianProcessRegressor,
        classifier=partial(_classifier, GaussianProcessClassifier, "var"),
        parameters={"sigma": "sigma", "var": "var"},
        grid=lambda given: {"sigma": _sigma_range(given).mean()},
        random=lambda given: {"sigma": _random_sigma(given)},
        simplest_first={"sigma": 1, "var": -1},
        shortcut=Shortcut(predict_with_one_kernel, ("var",)),
        releases_gil=True,
    ),
]
