"""Support vector machines, solved by scikit-learn's libsvm."""

from collections.abc import Sequence
from itertools import combinations
from typing import Any

import numpy as np
from scipy.special import expit
from sklearn import config_context
from sklearn.svm import SVC, SVR

from ..._messages import check_choice, check_count, check_number
from ..._public import public
from .._base import Classifier, Regressor
from .base import KernelModel, Solution
from .rows import Kernel, Rows, radial_kernel

MOST_ROWS_IN_MATRIX = 8_000
"""A kernel matrix of 512 MB. Beyond it, libsvm computes the kernel as it goes."""
MOST_ROWS_IN_PILOT = 1_000
PILOT_TOLERANCE = 0.2
SLOPES = np.geomspace(0.05, 50, 61)
USUAL_SLOPE = 2.0


class _Problem:
    """Rows as libsvm takes them, ready for any cost."""

    def __init__(self, X: np.ndarray, y: np.ndarray, weights: np.ndarray, kernel: Kernel) -> None:
        self.y, self.weights = y, weights
        self.data, self.settings = X, kernel._asdict()
        if len(X) <= MOST_ROWS_IN_MATRIX:
            self.data, self.settings = kernel.between(X, X), {"kernel": "precomputed"}
            # No cell of a kernel matrix is larger than the largest on its diagonal.
            if not self.data.diagonal().max() < np.finfo(np.float32).max:
                raise ValueError("The kernel's values overflow. Lower degree, scale or sigma.")

    def _fit(self, machine: Any) -> Any:
        with config_context(assume_finite=True, skip_parameter_validation=True):
            return machine.fit(self.data, self.y, self.weights)

    def regress(self, cost: float, epsilon: float) -> Solution:
        machine = self._fit(SVR(C=cost, epsilon=epsilon, **self.settings))
        coef = np.zeros((len(self.y), 1))
        coef[machine.support_] = machine.dual_coef_.T
        return Solution(coef, machine.intercept_)

    def classify(self, cost: float, tolerance: float = 1e-3) -> Solution:
        # The seed has no effect here, but without one SVC draws from NumPy's global generator.
        machine = self._fit(SVC(C=cost, tol=tolerance, random_state=0, **self.settings))
        support, dual = machine.support_, machine.dual_coef_
        members = [self.y[support] == label for label in machine.classes_]
        coef = np.zeros((len(self.y), len(machine.intercept_)))
        for pair, (first, second) in enumerate(combinations(range(len(members)), 2)):
            coef[support[members[first]], pair] = dual[second - 1, members[first]]
            coef[support[members[second]], pair] = dual[first, members[second]]
        sign = -1 if len(members) == 2 else 1  # with two classes, SVC favours the second
        return Solution(sign * coef, sign * machine.intercept_)


def _best_slope(margins: np.ndarray, weights: np.ndarray) -> float:
    """Fit Platt's sigmoid through the origin. His softened target keeps the slope finite."""
    target = (len(margins) / 2 + 1) / (len(margins) / 2 + 2)
    gradient = (expit(np.outer(SLOPES, margins)) - target) @ (weights * margins)
    return float(np.interp(0, gradient, SLOPES))


def _slopes(rows: Rows, kernel: Kernel, costs: Sequence[float]) -> list[float]:
    """Find, for each cost, the log odds per unit of decision value.

    A machine is too sure of its own training rows, so a pilot is fitted to at most half of each
    class, and judged on other rows.
    """
    step = max(2, -(-len(rows.y) // MOST_ROWS_IN_PILOT))
    by_class = [np.flatnonzero(rows.y == label) for label in range(len(rows.present))]
    fit, held = (np.concatenate([each[start::step] for each in by_class]) for start in (0, 1))
    if not len(held):
        return [USUAL_SLOPE] * len(costs)
    pilot = _Problem(rows.X[fit], rows.y[fit], rows.weights[fit], kernel)
    matrix, truth = kernel.between(rows.X[held], rows.X[fit]), rows.y[held, None]
    first, second = np.triu_indices(len(by_class), 1)
    sides = (truth == first).astype(int) - (truth == second)
    weights = rows.weights[held][sides.nonzero()[0]]
    # Fewer rows need a higher cost for the same balance of loss and penalty.
    boost = rows.weights.sum() / pilot.weights.sum()
    return [
        _best_slope((sides * (matrix @ coef + intercept))[sides != 0], weights)
        for coef, intercept in (pilot.classify(boost * cost, PILOT_TOLERANCE) for cost in costs)
    ]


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
    probabilities come from a sigmoid of the decision values, whose slope is fitted on rows held
    out from one smaller machine. The likeliest class is always the predicted one.

    Parameters
    ----------
    kernel : {"radial", "linear", "poly"}, default="radial"
        ``exp(-sigma |u - v|²)``, ``u·v`` or ``(scale u·v + offset) ** degree``.
    C : float, default=1.0
        The cost of a margin error. Case weights multiply it.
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
    support_vectors_ : ndarray of shape (n_vectors, n_features)
        The standardised rows that prediction needs.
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
        costs, problem = _costs(models), _Problem(rows.X, rows.y, rows.weights, kernel)
        solutions, slopes = map(problem.classify, costs), _slopes(rows, kernel, costs)
        return [
            Solution(slope * coef, slope * intercept)
            for (coef, intercept), slope in zip(solutions, slopes, strict=True)
        ]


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
        problem = _Problem(rows.X, rows.y, rows.weights, kernel)
        return [
            problem.regress(cost, check_number("epsilon", model.epsilon))
            for cost, model in zip(_costs(models), models, strict=True)
        ]
