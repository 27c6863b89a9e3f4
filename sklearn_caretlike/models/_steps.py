"""Search for the columns that minimise an information criterion, one column at a time."""

from typing import Any

import numpy as np

from ._basis import orthonormal_basis
from ._families import Family
from ._newton import maximise_likelihood

UNEXPLAINED = 1e-11
"""A share of a sum of squares below this is the rounding error of a Gram matrix."""
TIE = 1e-6
"""Criteria this close are equal, so that the order of the columns decides, and not rounding."""


class LeastSquaresSteps:
    """Every neighbouring model's criterion, read from one swept Gram matrix.

    ``gram`` holds the correlations of the columns and, last, the outcome. The criterion is
    ``n log(RSS) + penalty * columns``.
    """

    def __init__(self, gram: np.ndarray, n_rows: int, penalty: float) -> None:
        self.gram, self.n_rows, self.penalty = gram, n_rows, penalty
        self.inside = np.zeros(len(gram) - 1, dtype=bool)

    def toggle(self, column: int) -> None:
        """Move a column into the model, or out of it."""
        row = self.gram[column].copy()
        if not self.inside[column] and row[column] <= UNEXPLAINED:
            return
        ratios = row / row[column]
        self.gram -= row[:, None] * ratios
        self.gram[column] = self.gram[:, column] = -ratios if self.inside[column] else ratios
        self.gram[column, column] = -1 / row[column]
        self.inside[column] ^= True

    def changes(self, movable: np.ndarray) -> np.ndarray:
        """Return what moving each column would add to the criterion."""
        pivots, residual = self.gram.diagonal()[:-1], self.gram[-1, -1]
        movable = movable & (self.inside | (pivots > UNEXPLAINED))
        after = residual - self.gram[-1, :-1] ** 2 / np.where(movable, pivots, 1)
        ratios = np.maximum(after, UNEXPLAINED) / max(residual, UNEXPLAINED)
        costs = np.where(self.inside, -self.penalty, self.penalty)
        return np.where(movable, self.n_rows * np.log(ratios) + costs, np.inf)


class LikelihoodSteps:
    """The same for ``deviance + penalty * coefficients``, which takes a fit for each model."""

    def __init__(
        self, X: np.ndarray, y: np.ndarray, weights: np.ndarray, family: Family, penalty: float
    ) -> None:
        self.X, self.y, self.weights, self.family = X, family.response(y), weights, family
        self.penalty = penalty * len(self.y)
        self.inside = np.zeros(X.shape[1], dtype=bool)
        # Deviance only rises as columns leave, so the last fit without a column bounds the next.
        self.least_without = np.zeros(X.shape[1])

    def toggle(self, column: int) -> None:
        """Move a column into the model, or out of it."""
        self.inside[column] ^= True
        if self.inside[column]:
            self.least_without[:] = 0

    def changes(self, movable: np.ndarray) -> np.ndarray:
        """Return what moving each column would add; infinity for some that cannot be best."""
        current = self._deviance(self.inside)
        costs = np.where(self.inside, -self.penalty, self.penalty)
        bounds = np.where(self.inside, self.least_without, 0) - current + costs
        changes = np.full(len(movable), np.inf)
        for column in np.argsort(bounds):
            if movable[column] and bounds[column] <= min(changes.min(), 0) + TIE:
                deviance = self._deviance(self.inside ^ (np.arange(len(movable)) == column))
                self.least_without[column] = deviance
                changes[column] = deviance - current + costs[column]
        return changes

    def _deviance(self, columns: np.ndarray) -> float:
        Z = orthonormal_basis(self.X[:, columns], self.weights, intercept=True).Z
        return maximise_likelihood(Z, self.y, self.weights, self.family, intercept=True).deviance


def descend(steps: Any, direction: str) -> list[tuple[int, bool, float]]:
    """Take the best step until none helps. List each column, whether it entered, and the change."""
    taken: list[tuple[int, bool, float]] = []
    while True:
        changes = steps.changes(
            np.where(steps.inside, direction != "forward", direction != "backward")
        )
        if (best := changes.min(initial=0)) > -2 * TIE:
            return taken
        column = int(np.argmax(changes <= best + TIE))
        steps.toggle(column)
        taken.append((column, bool(steps.inside[column]), float(changes[column])))
