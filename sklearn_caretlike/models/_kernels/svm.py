"""Support vector machines."""

from collections.abc import Iterator, Sequence
from itertools import combinations
from typing import Any

import numpy as np
from scipy.special import expit
from sklearn import config_context
from sklearn.exceptions import ConvergenceWarning
from sklearn.svm import SVC, SVR

from ..._data.sample import Sample
from ..._limits import check_limit
from ..._messages import check_choice, check_count, check_number, warn
from ..._public import public
from .._base import Classifier, Regressor
from .base import KernelModel, Solution
from .rows import Kernel, Rows, radial_kernel

MOST_ROWS_IN_MATRIX = 8_000
"""A kernel matrix of 512 MB. Beyond it, libsvm computes the kernel as it goes."""
MAX_ROWS_IN_MACHINE = 75_000
TOLERANCE = 1e-3
MOST_ROWS_IN_PILOT = 1_500
PILOT_FOLDS = 3
PILOT_TOLERANCE = 0.3
ROWS_PER_COLUMN = 5
SLOPES = np.geomspace(0.05, 50, 31)
USUAL_SLOPE = 2.0


def _matrix(kernel: Kernel, X: np.ndarray) -> np.ndarray:
    matrix = kernel.between(X, X)
    # No cell is larger than the largest on the diagonal. libsvm holds them in single precision.
    if not matrix.diagonal().max() < np.finfo(np.float32).max:
        raise ValueError("The kernel's values overflow. Lower degree, scale or sigma.")
    return matrix


def _by_libsvm(machine: Any, data: np.ndarray, y: np.ndarray, weights: np.ndarray) -> Solution:
    with config_context(assume_finite=True, skip_parameter_validation=True):
        machine.fit(data, y, weights)
    coef = np.zeros((len(y), 1))
    coef[machine.support_] = machine.dual_coef_.T
    return Solution(coef, machine.intercept_)


def _machines(
    X: np.ndarray, signs: np.ndarray, weights: np.ndarray, kernel: Kernel, costs: Sequence[float]
) -> Iterator[Solution]:
    """Yield the machine of each cost for two classes, which are coded +1 and -1."""
    from .smo import solve

    matrix = _matrix(kernel, X) if len(X) <= MOST_ROWS_IN_MATRIX else None
    for cost in costs:
        if matrix is None:
            # Without a seed, which has no effect here, SVC draws from NumPy's global generator.
            yield _by_libsvm(SVC(C=cost, random_state=0, **kernel._asdict()), X, signs, weights)
            continue
        coef, intercept, _, converged = solve(matrix, signs, cost * weights, TOLERANCE)
        if not converged:
            warn(f"The SVM with C={cost:g} did not converge. Lower C.", ConvergenceWarning)
        yield Solution(coef[:, None], np.array([intercept]))


def _best_slope(margins: np.ndarray, weights: np.ndarray) -> float:
    """Fit Platt's sigmoid through the origin. His softened target keeps the slope finite."""
    target = (len(margins) / 2 + 1) / (len(margins) / 2 + 2)
    gradient = (expit(np.outer(SLOPES, margins)) - target) @ (weights * margins)
    return float(np.interp(0, gradient, SLOPES))


def _slopes(
    X: np.ndarray, signs: np.ndarray, weights: np.ndarray, kernel: Kernel, costs: Sequence[float]
) -> Iterator[float]:
    """Yield, for each cost, the log odds per unit of decision value.

    A machine is too sure of its own training rows, so rough pilots on a capped number of rows
    supply cross-validated decision values.
    """
    from .smo import solve

    step = -(-len(X) // MOST_ROWS_IN_PILOT)
    sides = [np.flatnonzero(signs == sign)[::step] for sign in (1, -1)]
    if min(map(len, sides)) < 2:
        yield from [USUAL_SLOPE] * len(costs)
        return
    used, total = np.concatenate(sides), weights.sum()
    matrix, signs, weights = _matrix(kernel, X[used]), signs[used], weights[used]
    folds = np.arange(len(used)) % PILOT_FOLDS
    for cost in costs:
        decisions = np.empty(len(used))
        for fold in range(PILOT_FOLDS):
            held = folds == fold
            limits = np.where(held, 0, weights)
            # Fewer rows need a higher cost for the same balance of loss and penalty.
            limits *= cost * total / limits.sum()
            decisions[held] = solve(matrix, signs, limits, PILOT_TOLERANCE)[2][held]
        yield _best_slope(signs * decisions, weights)


def _calibrated(
    X: np.ndarray, signs: np.ndarray, weights: np.ndarray, kernel: Kernel, costs: Sequence[float]
) -> Iterator[tuple[Solution, float]]:
    """Pair each cost's machine with its slope."""
    machines = list(_machines(X, signs, weights, kernel, costs))
    smaller_class = min(np.sum(signs > 0), np.sum(signs < 0))
    slopes = _slopes(X, signs, weights, kernel, costs)
    if kernel.kernel == "linear" and smaller_class >= ROWS_PER_COLUMN * X.shape[1]:
        # A plane hardly overfits so many rows, so it needs no pilots.
        decisions = (X @ (X.T @ coef[:, 0]) + intercept for coef, intercept in machines)
        slopes = (_best_slope(signs * each, weights) for each in decisions)
    return zip(machines, slopes, strict=True)


def _costs(models: Sequence[Any]) -> list[float]:
    return [check_number("C", model.C, strict=True) for model in models]


class _SVM(KernelModel):
    def __init__(
        self,
        kernel: str = "radial",
        *,
        C: float = 1.0,
        sigma: float | None = None,
        degree: int = 2,
        scale: float = 1.0,
        offset: float = 1.0,
        random_state: Any = 0,
    ) -> None:
        self.kernel, self.C, self.sigma, self.degree = kernel, C, sigma, degree
        self.scale, self.offset, self.random_state = scale, offset, random_state

    def _check_size(self, sample: Sample) -> None:
        what, n_rows = "For an SVM, the number of rows", len(sample)
        if sample.classes is not None:
            what += " in the two largest classes"
            n_rows = int(np.sort(np.bincount(sample.y))[-2:].sum())
        fix = "Its time grows with their square. Fit it to a sample, or use 'glmnet' or 'gbm'."
        check_limit(what, n_rows, MAX_ROWS_IN_MACHINE, fix)
        super()._check_size(sample)

    def _kernel(self, rows: Rows) -> Kernel:
        if check_choice("kernel", self.kernel, ("radial", "linear", "poly")) == "radial":
            return radial_kernel(self.sigma, rows, self.random_state)
        if self.kernel == "linear":
            return Kernel("linear")
        return Kernel(
            "poly",
            check_number("scale", self.scale, strict=True),
            check_count("degree", self.degree),
            check_number("offset", self.offset),
        )


@public("models")
class SVMClassifier(Classifier, _SVM):
    """A support vector machine on standardised columns, with class probabilities.

    Each pair of classes has a machine, and the class with the most votes is predicted. The
    probabilities come from a sigmoid of the decision values, whose slope is fitted by a rough,
    small cross-validation. The likeliest class is always the predicted one.

    Parameters
    ----------
    kernel : {"radial", "linear", "poly"}, default="radial"
        ``exp(-sigma |u - v|²)``, ``u·v`` or ``(scale u·v + offset) ** degree``.
    C : float, default=1.0
        The cost of a margin error. Case weights multiply it; unless they are whole numbers that
        start at 1, they are first scaled to a mean of 1.
    sigma : float, optional
        By default, the mean of the 10% and 90% quantiles of the inverse squared distances.
    degree : int, default=2
        The polynomial's degree.
    scale, offset : float, default=1.0
        The polynomial's factor and constant.
    random_state : int, default=0
        Draws the pairs of rows for the default ``sigma``.

    Attributes
    ----------
    classes_ : ndarray
        The sorted labels.
    kernel_ : dict
        The kernel that was used, under scikit-learn's names: ``gamma`` is sigma or scale.
    support_vectors_ : ndarray of shape (n_vectors, n_varying_features)
        The standardised rows that prediction needs, without the constant columns.
    dual_coef_, intercept_ : ndarray
        They turn kernel values into log odds, with a column for each pair of classes.

    Examples
    --------
    >>> from sklearn_caretlike.models import SVMClassifier
    >>> SVMClassifier().fit([[1], [2], [8], [9]], ["a", "a", "b", "b"]).predict([[7]]).tolist()
    ['b']
    """

    @staticmethod
    def _solve(rows: Rows, kernel: Kernel, models: Sequence[Any]) -> list[Solution]:
        costs, pairs = _costs(models), list(combinations(range(len(rows.present)), 2))
        coefs = np.zeros((len(costs), len(rows.y), len(pairs)))
        intercepts = np.zeros((len(costs), len(pairs)))
        for column, (first, second) in enumerate(pairs):
            used = (rows.y == first) | (rows.y == second)
            signs = np.where(rows.y[used] == first, 1.0, -1.0)
            fits = _calibrated(rows.X[used], signs, rows.weights[used], kernel, costs)
            for row, (machine, slope) in enumerate(fits):
                coefs[row, used, column] = slope * machine.coef[:, 0]
                intercepts[row, column] = slope * machine.intercept[0]
        return list(map(Solution, coefs, intercepts))


@public("models")
class SVMRegressor(Regressor, _SVM):
    """Support vector regression, with the columns and the outcome standardised.

    Parameters
    ----------
    kernel, C, sigma, degree, scale, offset, random_state
        As in :class:`SVMClassifier`.
    epsilon : float, default=0.1
        The largest error that costs nothing, in standard deviations of the outcome.

    Attributes
    ----------
    kernel_, support_vectors_
        As in :class:`SVMClassifier`.
    dual_coef_, intercept_ : ndarray
        They turn kernel values into the standardised outcome.

    Examples
    --------
    >>> from sklearn_caretlike.models import SVMRegressor
    >>> model = SVMRegressor("linear").fit([[1], [2], [3], [4]], [10, 20, 30, 40])
    >>> model.predict([[2.5]]).round().tolist()
    [25.0]
    """

    def __init__(
        self,
        kernel: str = "radial",
        *,
        C: float = 1.0,
        sigma: float | None = None,
        degree: int = 2,
        scale: float = 1.0,
        offset: float = 1.0,
        epsilon: float = 0.1,
        random_state: Any = 0,
    ) -> None:
        super().__init__(
            kernel,
            C=C,
            sigma=sigma,
            degree=degree,
            scale=scale,
            offset=offset,
            random_state=random_state,
        )
        self.epsilon = epsilon

    @staticmethod
    def _solve(rows: Rows, kernel: Kernel, models: Sequence[Any]) -> list[Solution]:
        data, settings = rows.X, kernel._asdict()
        if len(data) <= MOST_ROWS_IN_MATRIX:
            data, settings = _matrix(kernel, data), {"kernel": "precomputed"}
        machines = (
            SVR(C=cost, epsilon=check_number("epsilon", model.epsilon), **settings)
            for cost, model in zip(_costs(models), models, strict=True)
        )
        return [_by_libsvm(machine, data, rows.y, rows.weights) for machine in machines]
