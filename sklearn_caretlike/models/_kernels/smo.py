"""Solve a two-class support vector machine on a kernel matrix.

Sequential minimal optimisation, with the second-order choice of pairs of Fan, Chen and Lin (2005).
It is here because on a few hundred rows ``SVC.fit`` spends longer on checks than on solving.
"""

import numpy as np

from .._jit import kernel

STEPS_PER_ROUND = 50
MOST_ROUNDS = 200_000


@kernel
def _extremes(
    rows: np.ndarray, coef: np.ndarray, residual: np.ndarray, low: np.ndarray, high: np.ndarray
) -> tuple[int, float, float]:
    """Find the row that most wants to rise, its residual, and the lowest of those that can fall."""
    best, top, bottom = 0, -np.inf, np.inf
    for row in rows:
        rising = residual[row] if coef[row] < high[row] else -np.inf
        bottom = min(bottom, residual[row] if coef[row] > low[row] else np.inf)
        if rising > top:
            best, top = row, rising
    return best, top, bottom


def solve(
    matrix: np.ndarray, signs: np.ndarray, limits: np.ndarray, tolerance: float
) -> tuple[np.ndarray, float, np.ndarray, bool]:
    """Return the signed coefficients, the intercept, all decision values, and whether it converged.

    ``limits`` bound the coefficients' sizes, so a row with a limit of 0 is held out.
    """
    coef, residual = np.zeros(len(signs)), signs.copy()
    low, high = np.minimum(signs * limits, 0), np.maximum(signs * limits, 0)
    every, diagonal = np.flatnonzero(limits), matrix.diagonal().copy()
    top, bottom = _optimise(
        matrix, diagonal, low, high, every, tolerance, coef, residual, every.copy()
    )
    intercept = (top + bottom) / 2
    return coef, intercept, signs - residual + intercept, top - bottom < tolerance


@kernel
def _optimise(
    matrix: np.ndarray,
    diagonal: np.ndarray,
    low: np.ndarray,
    high: np.ndarray,
    every: np.ndarray,
    tolerance: float,
    coef: np.ndarray,
    residual: np.ndarray,
    buffer: np.ndarray,
) -> tuple[float, float]:
    """Update the coefficients and residuals, and return the bounds on the intercept."""
    for _ in range(MOST_ROUNDS):
        up, top, bottom = _extremes(every, coef, residual, low, high)
        if top - bottom < tolerance:
            break
        n_active = 0  # rows that press against their bounds sit this round out
        for row in every:
            if (coef[row] < high[row] and residual[row] >= bottom) or (
                coef[row] > low[row] and residual[row] <= top
            ):
                buffer[n_active] = row
                n_active += 1
        active = buffer[:n_active]
        for _ in range(STEPS_PER_ROUND):
            down, best_gain, step = up, 0.0, 0.0
            for row in active:
                gap = max(top - residual[row], 0.0) * (coef[row] > low[row])
                curvature = max(diagonal[up] + diagonal[row] - 2 * matrix[up, row], 1e-12)
                if gap * gap > best_gain * curvature:
                    down, best_gain, step = row, gap * gap / curvature, gap / curvature
            room_up, room_down = high[up] - coef[up], coef[down] - low[down]
            step = min(step, room_up, room_down)
            coef[up] = high[up] if step >= room_up * (1 - 1e-12) else coef[up] + step
            coef[down] = low[down] if step >= room_down * (1 - 1e-12) else coef[down] - step
            for row in range(len(residual)):
                residual[row] -= step * (matrix[up, row] - matrix[down, row])
            up, top, bottom = _extremes(active, coef, residual, low, high)
            if top - bottom < tolerance:
                break
    return _extremes(every, coef, residual, low, high)[1:]
