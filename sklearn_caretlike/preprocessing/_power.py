"""Box-Cox and Yeo-Johnson transformations, with lambda chosen by maximum likelihood.

scikit-learn's ``PowerTransformer`` bounds lambda only against overflow, and refuses a table in
which one column is not positive.
"""

from collections.abc import Callable, Hashable, Sequence
from typing import Any

import numpy as np
from scipy.optimize import minimize_scalar
from scipy.special import boxcox, exprel

from .._messages import quoted, warn
from ._scaling import extremes

MIN_DISTINCT = 3
BOX_COX_GRID = np.arange(-20, 21) / 10
YEO_JOHNSON_LIMIT = 5
MIN_RELATIVE_SPREAD = 1e-10
"""A negative power of large values squeezes them together, until rounding loses their order."""


def box_cox(column: np.ndarray, power: float) -> np.ndarray:
    """Transform positive values. As in caret, a power near 0 is a log, and one near 1 is none."""
    if 0.8 <= power < 1.2:
        return column
    return np.log(column) if -0.2 <= power < 0.2 else boxcox(column, power)


def yeo_johnson(column: np.ndarray, power: float) -> np.ndarray:
    """Transform values of either sign."""
    return _signed_power(np.log1p(np.abs(column)), np.where(column < 0, -1, 1), power)


def _signed_power(logs: np.ndarray, signs: np.ndarray, power: float) -> np.ndarray:
    """Return (x^p - 1) / p from log x, where p is mirrored around 1 for a negative sign."""
    return signs * logs * exprel((1 + signs * (power - 1)) * logs)


def _deviance(logs: np.ndarray, signs: np.ndarray, counts: np.ndarray) -> Callable[[float], float]:
    """Return -2 / n times the normal log-likelihood of a power, up to a constant."""
    shares = counts / counts.sum()
    if signs[0] == signs[-1]:  # a change of unit keeps the best power, and avoids cancellation
        logs = logs - shares @ logs
    mean_log = shares @ (signs * logs)

    def deviance(power: float) -> float:
        values = _signed_power(logs, signs, power)
        variance = shares @ (values - shares @ values) ** 2
        return np.log(variance) - 2 * (power - 1) * mean_log if variance > 0 else np.inf

    return deviance


def _box_cox_power(distinct: np.ndarray, counts: np.ndarray) -> float:
    if distinct[0] <= 0:
        return np.nan
    return min(BOX_COX_GRID, key=_deviance(np.log(distinct), np.ones(len(distinct)), counts))


def _yeo_johnson_power(distinct: np.ndarray, counts: np.ndarray) -> float:
    deviance = _deviance(np.log1p(np.abs(distinct)), np.where(distinct < 0, -1, 1), counts)
    bounds = (-YEO_JOHNSON_LIMIT, YEO_JOHNSON_LIMIT)
    power = minimize_scalar(deviance, bounds=bounds, method="bounded").x
    return power if abs(power) < YEO_JOHNSON_LIMIT - 1e-3 else np.nan  # no optimum within them


def _powers(values: np.ndarray, estimate: Callable, transform: Callable) -> np.ndarray:
    """Estimate a power for each column; NaN for one that must stay as it is."""
    powers = np.full(values.shape[1], np.nan)
    for position in np.flatnonzero(extremes(values)[2]):
        column = values[:, position]
        distinct, counts = np.unique(column[~np.isnan(column)], return_counts=True)
        if len(distinct) < MIN_DISTINCT:
            continue
        with np.errstate(over="ignore", invalid="ignore"):  # a power that overflows just loses
            power = estimate(distinct, counts)
            low, high = transform(distinct[[0, -1]], power)
            if high - low > MIN_RELATIVE_SPREAD * max(high, -low):
                powers[position] = power
    return powers


def learn_box_cox(values: np.ndarray, labels: Sequence[Hashable]) -> dict[str, Any]:
    """Estimate a power for each positive column."""
    powers = _powers(values, _box_cox_power, box_cox)
    return {"powers": powers, "smallest": extremes(values)[0], "labels": labels}


def apply_box_cox(values: np.ndarray, state: dict[str, Any]) -> np.ndarray:
    """Transform, in place, the columns that have a power."""
    raised = []
    for position in np.flatnonzero(~np.isnan(state["powers"])):
        column = values[:, position]
        if (undefined := column <= 0).any():
            column[undefined] = state["smallest"][position]
            raised.append(state["labels"][position])
        column[:] = box_cox(column, state["powers"][position])
    if raised:
        warn(
            f"BoxCox needs positive values, as training had in {quoted(raised)}. New values of 0 "
            "or less count as the smallest training value. 'YeoJohnson' takes any value."
        )
    return values


def learn_yeo_johnson(values: np.ndarray) -> dict[str, Any]:
    """Estimate a power for each column."""
    return {"powers": _powers(values, _yeo_johnson_power, yeo_johnson)}


def apply_yeo_johnson(values: np.ndarray, state: dict[str, Any]) -> np.ndarray:
    """Transform, in place, the columns that have a power."""
    for position in np.flatnonzero(~np.isnan(state["powers"])):
        values[:, position] = yeo_johnson(values[:, position], state["powers"][position])
    return values
