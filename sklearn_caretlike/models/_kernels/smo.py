"""Solve a two-class support vector machine on a kernel matrix.

Sequential minimal optimisation, with the second-order choice of pairs of Fan, Chen and Lin (2005).
It is here because on a few hundred rows ``SVC.fit`` spends longer on checks than on solving.
"""

import numpy as np

from .._jit import kernel

MOST_STEPS = 10_000_000
FLATTEST = 1e-12
ROW_BITS = 2**16 - 1
"""A kernel matrix has fewer rows than this."""
MAGNITUDE_BITS = 2**63 - 1
NOBODY = -MAGNITUDE_BITS


def solve(
    matrix: np.ndarray, signs: np.ndarray, limits: np.ndarray, tolerance: float
) -> tuple[np.ndarray, float, np.ndarray, bool]:
    """Return the signed coefficients, the intercept, all decision values, and whether it converged.

    ``limits`` bound the coefficients' sizes, so a row with a limit of 0 is held out.
    """
    coef, residual = np.zeros(len(signs)), signs.copy()
    low, high = np.minimum(signs * limits, 0), np.maximum(signs * limits, 0)
    top, bottom = _optimise(matrix, matrix.diagonal().copy(), low, high, tolerance, coef, residual)
    intercept = (top + bottom) / 2
    return coef, intercept, signs - residual + intercept, top - bottom < tolerance


@kernel
def _key(value: float, row: int) -> int:
    """Return an integer that sorts as the value does, with the row in place of its last bits.

    Finding the largest integer compiles to vector instructions. Finding its place does not.
    """
    bits = int(np.float64(value).view(np.int64))
    return ((bits ^ ((bits >> 63) & MAGNITUDE_BITS)) | ROW_BITS) - row


@kernel
def _row_of(key: int) -> int:
    return ROW_BITS - (key & ROW_BITS)


@kernel
def _optimise(
    matrix: np.ndarray,
    diagonal: np.ndarray,
    low: np.ndarray,
    high: np.ndarray,
    tolerance: float,
    coef: np.ndarray,
    residual: np.ndarray,
) -> tuple[float, float]:
    """Update the coefficients and residuals, and return the bounds on the intercept."""
    for _ in range(MOST_STEPS):
        rising = falling = best = NOBODY
        for row in range(len(coef)):
            up_key, down_key = _key(residual[row], row), _key(-residual[row], row)
            rising = max(rising, up_key if coef[row] < high[row] else NOBODY)
            falling = max(falling, down_key if coef[row] > low[row] else NOBODY)
        top = residual[_row_of(rising)] if rising > NOBODY else -np.inf
        bottom = residual[_row_of(falling)] if falling > NOBODY else np.inf
        if not top - bottom >= tolerance:
            break
        up = _row_of(rising)
        with_up, own = matrix[up], diagonal[up]
        for row in range(len(coef)):
            gap = max(top - residual[row], 0.0) * (coef[row] > low[row])
            curvature = max(own + diagonal[row] - 2 * with_up[row], FLATTEST)
            best = max(best, _key(gap * gap / curvature, row))
        down = _row_of(best)
        with_down, room_up, room_down = matrix[down], high[up] - coef[up], coef[down] - low[down]
        curvature = max(own + diagonal[down] - 2 * with_up[down], FLATTEST)
        step = min((top - residual[down]) / curvature, room_up, room_down)
        coef[up] = high[up] if step >= room_up * (1 - 1e-12) else coef[up] + step
        coef[down] = low[down] if step >= room_down * (1 - 1e-12) else coef[down] - step
        for row in range(len(coef)):
            residual[row] -= step * (with_up[row] - with_down[row])
    return top, bottom
