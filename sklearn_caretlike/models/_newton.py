"""Maximum likelihood by Newton's method, in an orthonormal basis."""

from dataclasses import dataclass

import numpy as np
from scipy.linalg import lapack

from .._limits import MAX_MATRIX_SIDE, check_joint_classes, check_limit
from ._families import Family

TOLERANCE = 1e-10
"""Stop when a step promises less than this share of the null deviance."""
VANISHED = 1e-6
"""The share of the null deviance at which to stop once every row is on its own class's side."""
MAX_STEPS = 100
MAX_HALVINGS = 30
RUNAWAY_STEP = 0.1
"""At convergence, a linear predictor that still moves this much is on its way to infinity."""
FLAT_CURVATURE = 1e-13
"""So is one whose probabilities have all been rounded to 0 or 1."""


@dataclass(frozen=True)
class Solution:
    """A fit in the basis."""

    coefficients: np.ndarray
    """(equations, rank)."""
    factor: np.ndarray
    """The upper Cholesky factor of the Hessian at the solution."""
    deviance: float
    null_deviance: float
    n_steps: int
    separated: bool
    """Whether the likelihood has no maximum, so that the coefficients are just large."""


def check_model_size(n_equations: int, n_terms: int) -> None:
    """Refuse a model whose Hessian is too large to build and factorise at every step."""
    check_joint_classes(n_equations + 1)
    what = "The number of coefficients"
    check_limit(what, n_equations * n_terms, MAX_MATRIX_SIDE, "Use method='glmnet'.")


def maximise_likelihood(
    Z: np.ndarray, y: np.ndarray, weights: np.ndarray, family: Family, intercept: bool
) -> Solution:
    """Fit from the null model. ``y`` is ``family.response``, and every weight is positive."""
    check_model_size(len(y), Z.shape[1])
    coefficients = np.zeros((len(y), Z.shape[1]))
    if intercept:
        coefficients[:, 0] = family.link(y @ weights / weights.sum()) / Z[0, 0]
    floor = weights @ family.saturated_loss(y)
    eta = coefficients @ Z.T
    deviance = null_deviance = weights @ family.loss(y, eta) - floor
    is_linear = family.name == "gaussian"
    enough = TOLERANCE * max(null_deviance, TOLERANCE * weights.sum())
    # Among classes, a row on the wrong side would add more than its weight to the deviance.
    are_classes = family.name in ("binomial", "multinomial") and floor == 0
    vanished = min(VANISHED * null_deviance, weights.min()) if are_classes else 0
    for n_steps in range(1, MAX_STEPS + 1):  # noqa: B007
        mean = family.mean(eta)
        gradient = (((y - mean) * weights) @ Z).ravel()
        factor = _cholesky(family.information(Z, mean, weights), weights.sum())
        step = lapack.dpotrs(factor, gradient)[0]
        converged = is_linear or gradient @ step < enough
        step = step.reshape(coefficients.shape)
        move = step @ Z.T
        for _ in range(MAX_HALVINGS):
            reached = weights @ family.loss(y, eta + move) - floor
            # Even a step that promises nothing can overshoot, where the Hessian is all but flat.
            if is_linear or reached <= deviance + converged * enough:
                break
            step, move = step / 2, move / 2
        else:
            break  # rounding error hides any further gain
        coefficients, eta, deviance = coefficients + step, eta + move, reached
        if converged or (vanished and deviance < vanished):
            break
    if not is_linear:
        factor = _cholesky(family.information(Z, family.mean(eta), weights), weights.sum())
    is_flat = factor.diagonal().min() ** 2 < FLAT_CURVATURE * weights.sum()
    separated = not is_linear and (is_flat or np.abs(move).max() > RUNAWAY_STEP)
    deviance = deviance if deviance > vanished else 0.0  # the limit, which further steps would near
    return Solution(coefficients, factor, deviance, null_deviance, n_steps, bool(separated))


def _cholesky(hessian: np.ndarray, total_weight: float) -> np.ndarray:
    """Factorise, with just enough damping where separation has left a direction flat."""
    size = max(hessian.diagonal().max(), total_weight)
    for damping in (0, 1e-14, 1e-10, 1e-6):
        damped = hessian + damping * size * np.eye(len(hessian)) if damping else hessian
        factor, failed = lapack.dpotrf(damped)
        if not failed:
            return factor
    raise ValueError("The fit broke down, because the outcome or a predictor is too extreme.")
