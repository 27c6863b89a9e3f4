"""Fit a generalised linear model to many resamples of one table at once.

A resample is a vector of row weights. In a basis that is orthonormal for the whole table, each
resample's Gram matrix is close to the identity, unless the resample has lost a direction. The usual
cause is a dummy whose rare level it lacks, and that coefficient is held at 0. Any other such
resample, or one whose likelihood has no maximum, is fitted alone, as the estimator would fit it.
"""

from collections.abc import Iterator, Sequence

import numpy as np
from scipy.linalg import lapack

from .._data.sample import Predictions, Sample, Split
from ._basis import orthonormal_basis
from ._families import Family, class_probabilities, weighted_gram
from ._newton import maximise_likelihood

LOST_DIRECTION = 1e-3
"""A Cholesky pivot this far below the largest marks a resample as close to singular."""
STEP_TOLERANCE = 1e-7
MAX_STEPS = 25


class ResampledGLM:
    """What all resamples of one sample share."""

    def __init__(self, sample: Sample, family: Family, intercept: bool) -> None:
        self.sample, self.family, self.intercept = sample, family, intercept
        self.y = family.response(sample.y)
        self.weights = np.ones(len(sample)) if sample.weights is None else sample.weights
        self.start: np.ndarray | None = None
        if len(self.y) > 1 or sample.X.shape[1] >= len(sample):
            return
        basis = orthonormal_basis(sample.X, sample.weights, intercept)
        self.Z, self.to_slopes = basis.Z, basis.to_coefficients[1:]
        used = slice(None) if sample.weights is None else sample.weights > 0
        whole = maximise_likelihood(
            self.Z[used], self.y[:, used], self.weights[used], family, intercept
        )
        if whole.separated:
            return
        # A start that saw the held-out rows leaks nothing: a resample's maximum is unique.
        self.start = whole.coefficients[0]
        mean = family.mean(self.start @ self.Z.T)
        self.residuals, self.variance = self.y[0] - mean, family.variance(mean)
        self.factor, self.hessian = whole.factor, whole.factor.T @ whole.factor

    def predict(self, splits: Sequence[Split]) -> Iterator[Predictions | None]:
        """Fit each split's training rows, and predict its test rows."""
        if (left_out := self._leave_one_out(splits)) is not None:
            yield from map(Predictions, left_out[:, None, None])
            return
        weights = np.array([self.sample.row_weights(split.train) for split in splits])
        together = {} if self.start is None else self._fit_together(weights)
        for number, split in enumerate(splits):
            eta: np.ndarray | None
            if number in together:
                eta = together[number][None, split.test]
            elif (eta := self._fit_alone(weights[number], split.test)) is None:
                yield None
                continue
            if self.sample.classes is None:
                yield Predictions(self.family.mean(eta))
            else:
                yield Predictions.from_proba(class_probabilities(eta[None]))

    def _leave_one_out(self, splits: Sequence[Split]) -> np.ndarray | None:
        """Read the predictions from the hat matrix, if each split holds out just one row."""
        if self.start is None or self.family.name != "gaussian":
            return None
        if not all(_leaves_one_out(split, len(self.sample)) for split in splits):
            return None
        rows = np.concatenate([split.test for split in splits])
        whitened = lapack.dtrtrs(self.factor, self.Z[rows].T, trans=1)[0]
        slack = 1 - self.weights[rows] * (whitened**2).sum(axis=0)
        if slack.min() <= LOST_DIRECTION:
            return None
        return self.y[0, rows] - self.residuals[rows] / slack

    def _fit_alone(self, weights: np.ndarray, test: np.ndarray) -> np.ndarray | None:
        rows = np.flatnonzero(weights)
        X, classes = self.sample.X, self.sample.classes
        if not len(rows) or (classes and len(np.unique(self.sample.y[rows])) < len(classes)):
            return None
        basis = orthonormal_basis(X[rows], weights[rows], self.intercept)
        fit = maximise_likelihood(
            basis.Z, self.y[:, rows], weights[rows], self.family, self.intercept
        )
        estimates = fit.coefficients @ basis.to_coefficients.T
        return estimates[:, 1:] @ X[test].T + estimates[:, :1]

    def _fit_together(self, weights: np.ndarray) -> dict[int, np.ndarray]:
        """Return, by number, the linear predictor of each resample that has a clear maximum."""
        curvatures = {n: found for n, row in enumerate(weights) if (found := self._curvature(row))}
        if not curvatures:
            return {}
        numbers = np.array(list(curvatures))
        factors, shifts = zip(*curvatures.values(), strict=True)
        weights = weights if len(numbers) == len(weights) else weights[numbers]
        gradients = (weights * self.residuals) @ self.Z
        if self.family.name == "gaussian":
            steps = [lapack.dpotrs(*each)[0] for each in zip(factors, gradients, strict=True)]
            fits, converged = self.start + np.array(steps), np.ones(len(numbers), dtype=bool)
        else:
            roots = np.array([lapack.dtrtri(factor)[0] for factor in factors])
            fits, converged = self._iterate(weights, gradients, roots @ roots.transpose(0, 2, 1))
        etas = (fits - shifts)[converged] @ self.Z.T
        return dict(zip(numbers[converged].tolist(), etas, strict=True))

    def _curvature(self, weights: np.ndarray) -> tuple[np.ndarray, np.ndarray] | None:
        """Factorise a resample's Hessian at the start, unless it is close to singular.

        Also return the shift that takes the slopes of its constant columns from the start to 0.
        """
        rows = weights.nonzero()[0]
        if 4 * len(rows) > 3 * len(weights) and (weights <= self.weights).all():
            removed = self.weights - weights  # a fold is the whole less its few held-out rows
            hessian = self.hessian - weighted_gram(self.Z, removed * self.variance)
        else:
            hessian = weighted_gram(self.Z, weights * self.variance)
        if (factor := _clear_factor(hessian)) is not None:
            return factor, np.zeros(len(factor))
        # The loss does not depend on those slopes, so a penalty on them changes nothing else.
        values = self.sample.X[rows]
        is_idle = (values == (values[:1] if self.intercept else 0)).all(axis=0)
        held = self.to_slopes[self.to_slopes.any(axis=1) & is_idle]
        held /= np.linalg.norm(held, axis=1, keepdims=True)
        penalty = hessian.diagonal().max() * held.T @ held
        if (factor := _clear_factor(hessian + penalty)) is None:
            return None
        return factor, lapack.dpotrs(factor, penalty @ self.start)[0]

    def _iterate(
        self, weights: np.ndarray, gradients: np.ndarray, inverses: np.ndarray
    ) -> tuple[np.ndarray, np.ndarray]:
        """Run BFGS on all resamples side by side, so that each step is two matrix products."""
        fits = np.zeros_like(gradients) + self.start
        converged, active = np.zeros(len(fits), dtype=bool), np.arange(len(fits))
        with np.errstate(all="ignore"):  # a resample that runs away just fails to converge
            for _ in range(MAX_STEPS):
                steps = np.einsum("kij,kj->ki", inverses, gradients)
                fits[active] += steps
                if (done := np.abs(steps).max(axis=1) < STEP_TOLERANCE).any():
                    converged[active[done]] = True
                    if done.all():
                        break
                    state = (active, weights, gradients, inverses, steps)
                    active, weights, gradients, inverses, steps = (part[~done] for part in state)
                residuals = self.y - self.family.mean(fits[active] @ self.Z.T)
                residuals *= weights
                previous, gradients = gradients, residuals @ self.Z
                _update_inverses(inverses, steps, previous - gradients)
        return fits, converged


def _clear_factor(hessian: np.ndarray) -> np.ndarray | None:
    factor, failed = lapack.dpotrf(hessian)
    pivots = factor.diagonal()
    return None if failed or pivots.min() <= LOST_DIRECTION * pivots.max() else factor


def _leaves_one_out(split: Split, n_rows: int) -> bool:
    if len(split.test) != 1 or len(split.train) != n_rows - 1:
        return False
    return bool(np.bincount(np.append(split.train, split.test), minlength=n_rows).all())


def _update_inverses(inverses: np.ndarray, steps: np.ndarray, changes: np.ndarray) -> None:
    """Apply the BFGS update to each inverse Hessian, in place."""
    curvature = (steps * changes).sum(axis=1, keepdims=True)
    mapped = np.einsum("kij,kj->ki", inverses, changes)
    stretch = 1 + (mapped * changes).sum(axis=1, keepdims=True) / curvature
    half = (stretch / 2 * steps - mapped) / curvature
    inverses += np.stack([half, steps], axis=2) @ np.stack([steps, half], axis=1)
