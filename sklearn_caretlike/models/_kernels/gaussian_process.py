"""Gaussian processes with a given radial kernel."""

from collections.abc import Sequence
from itertools import combinations
from typing import Any

import numpy as np
from scipy.linalg import cho_factor, cho_solve
from scipy.special import expit
from sklearn.exceptions import ConvergenceWarning

from ..._data.sample import Sample
from ..._limits import check_limit
from ..._messages import check_number, warn
from ..._public import public
from .._base import Classifier, Regressor
from .base import KernelModel, Solution
from .rows import Kernel, Rows, radial_kernel

MOST_ROWS = 10_000
MOST_STEPS = 100


def _smooth(matrix: np.ndarray, precision: np.ndarray, pull: np.ndarray) -> np.ndarray:
    """Solve ``(I + diag(precision) matrix) coef = pull``, also where a precision is near 0."""
    root = np.sqrt(precision)
    system = matrix * root
    system *= root[:, None]
    system[np.diag_indices_from(system)] += 1
    factor = cho_factor(system.T, overwrite_a=True, check_finite=False)
    return pull - root * cho_solve(factor, root * (matrix @ pull), check_finite=False)


def _posterior_mode(matrix: np.ndarray, is_first: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """Run Newton's method (Rasmussen and Williams, algorithm 3.1), with steps of bounded size."""
    coef, latent = np.zeros((2, len(matrix)))
    for _ in range(MOST_STEPS):
        proba = expit(latent)
        precision = weights * proba * (1 - proba)
        step = _smooth(matrix, precision, weights * (is_first - proba) - coef)
        change = matrix @ step
        largest = np.abs(change).max()
        length = 3 / max(largest, 3)
        coef, latent = coef + length * step, latent + length * change
        if largest < 1e-4:  # the next step would be about its square
            return coef
    warn("The Gaussian process did not converge. Try smaller case weights.", ConvergenceWarning)
    return coef


class _GaussianProcess(KernelModel):
    sigma: float | None
    random_state: Any

    def _check_size(self, sample: Sample) -> None:
        fix = "Its time grows with their cube. Fit it to a sample, or use 'svmRadial'."
        check_limit("For a Gaussian process, the number of rows", len(sample), MOST_ROWS, fix)
        super()._check_size(sample)

    def _kernel(self, rows: Rows) -> Kernel:
        return radial_kernel(self.sigma, rows, self.random_state)


@public("models")
class GaussianProcessRegressor(Regressor, _GaussianProcess):
    """The posterior mean of a Gaussian process, with the columns and the outcome standardised.

    It takes at most 10,000 rows, which need 1.6 GB.

    Parameters
    ----------
    sigma : float, optional
        The kernel is ``exp(-sigma |u - v|²)``. The default is that of :class:`SVMClassifier`.
    var : float, default=1.0
        The variance of the noise in the standardised outcome. Case weights divide it.
    random_state : int, default=0
        Draws the pairs of rows for the default ``sigma``.

    Attributes
    ----------
    kernel_, support_vectors_, dual_coef_, intercept_
        As in :class:`SVMRegressor`.

    Examples
    --------
    >>> from sklearn_caretlike.models import GaussianProcessRegressor
    >>> model = GaussianProcessRegressor().fit([[1], [2], [3], [4]], [10, 20, 30, 40])
    >>> model.predict([[2.5]]).round().tolist()
    [25.0]
    """

    def __init__(
        self, sigma: float | None = None, *, var: float = 1.0, random_state: Any = 0
    ) -> None:
        self.sigma, self.var, self.random_state = sigma, var, random_state

    @staticmethod
    def _solve(rows: Rows, kernel: Kernel, models: Sequence[Any]) -> list[Solution]:
        precisions = [rows.weights / check_number("var", each.var, strict=True) for each in models]
        matrix = kernel.between(rows.X, rows.X)
        return [
            Solution(_smooth(matrix, precision, precision * rows.y)[:, None], np.zeros(1))
            for precision in precisions
        ]


@public("models")
class GaussianProcessClassifier(Classifier, _GaussianProcess):
    """The posterior mode of a logistic Gaussian process, on standardised columns.

    Each pair of classes has a process, and the class with the most votes is predicted. It takes
    at most 10,000 rows, which need 1.6 GB.

    Parameters
    ----------
    sigma, random_state
        As in :class:`GaussianProcessRegressor`.

    Attributes
    ----------
    classes_, kernel_, support_vectors_, dual_coef_, intercept_
        As in :class:`SVMClassifier`.

    Examples
    --------
    >>> from sklearn_caretlike.models import GaussianProcessClassifier
    >>> model = GaussianProcessClassifier().fit([[1], [2], [8], [9]], ["a", "a", "b", "b"])
    >>> model.predict([[8]]).tolist()
    ['b']
    """

    def __init__(self, sigma: float | None = None, *, random_state: Any = 0) -> None:
        self.sigma, self.random_state = sigma, random_state

    @staticmethod
    def _solve(rows: Rows, kernel: Kernel, models: Sequence[Any]) -> list[Solution]:
        pairs = list(combinations(range(len(rows.present)), 2))
        coef = np.zeros((len(rows.y), len(pairs)))
        for column, pair in enumerate(pairs):
            used = np.isin(rows.y, pair)
            matrix = kernel.between(rows.X[used], rows.X[used])
            coef[used, column] = _posterior_mode(
                matrix, rows.y[used] == pair[0], rows.weights[used]
            )
        return [Solution(coef, np.zeros(len(pairs)))] * len(models)
