"""The likelihoods of generalised linear models, each with its canonical link.

Linear predictors have the shape (equations, rows). Only the multinomial has several equations.
"""

import numpy as np
from scipy.special import gammaln, xlogy

from .._messages import check_choice
from ._batches import row_batches

LARGEST_EXPONENT = 700.0


class Family:
    """Least squares, which the other families specialise."""

    name = "gaussian"

    def check(self, y: np.ndarray) -> None:
        """Refuse an outcome that the family cannot have."""

    def response(self, y: np.ndarray) -> np.ndarray:
        """Return the outcome in the shape of the linear predictor."""
        return y.astype(np.float64, copy=False)[None]

    def link(self, mean: np.ndarray) -> np.ndarray:
        """Return the linear predictor of a mean."""
        return mean

    def mean(self, eta: np.ndarray) -> np.ndarray:
        """Return the mean of a linear predictor."""
        return eta

    def variance(self, mean: np.ndarray) -> np.ndarray:
        """Return the variance at a mean, up to the dispersion."""
        return np.ones_like(mean)

    def loss(self, y: np.ndarray, eta: np.ndarray) -> np.ndarray:
        """Return each row's deviance, up to a term that does not depend on ``eta``."""
        return (y[0] - eta[0]) ** 2

    def saturated_loss(self, y: np.ndarray) -> np.ndarray:
        """Return that term: each row's loss under a perfect fit."""
        return np.zeros(y.shape[1])

    def log_likelihood(self, y: np.ndarray, weights: np.ndarray, deviance: float) -> float:
        """Return the log-likelihood of a fit with this deviance, as R computes it."""
        n = len(weights)
        return (np.log(weights).sum() - n * (np.log(2 * np.pi * deviance / n) + 1)) / 2

    def bends(self, mean: np.ndarray, weights: np.ndarray) -> np.ndarray:
        """Return the layers that describe each row's curvature in its linear predictors."""
        return (self.variance(mean) * weights)[None]

    def probabilities(self, eta: np.ndarray) -> np.ndarray:
        """Turn (..., equations, rows) into (..., rows, classes), for a family of classes."""
        return class_probabilities(eta)

    def information(self, Z: np.ndarray, mean: np.ndarray, weights: np.ndarray) -> np.ndarray:
        """Return the Hessian of half the deviance."""
        return weighted_gram(Z, weights * self.variance(mean[0]))


class Binomial(Family):
    """Logistic regression, on 0/1 outcomes or on proportions whose trials are the weights."""

    name = "binomial"

    def check(self, y: np.ndarray) -> None:
        """Refuse values outside [0, 1]."""
        if y.min() < 0 or y.max() > 1:
            raise ValueError(
                f"family='binomial' needs y in [0, 1]; got {y.min():g} to {y.max():g}."
            )

    def link(self, mean: np.ndarray) -> np.ndarray:
        """Return the log-odds."""
        mean = np.clip(mean, 1e-10, 1 - 1e-10)
        return np.log(mean / (1 - mean))

    def mean(self, eta: np.ndarray) -> np.ndarray:
        """Return the logistic function, by NumPy's vectorised exp, which beats SciPy's expit."""
        values = np.maximum(eta, -LARGEST_EXPONENT)  # the only new array, as this is a hot path
        np.exp(np.negative(values, out=values), out=values)
        values += 1
        return np.reciprocal(values, out=values)

    def variance(self, mean: np.ndarray) -> np.ndarray:
        """Return p (1 - p)."""
        return mean * (1 - mean)

    def loss(self, y: np.ndarray, eta: np.ndarray) -> np.ndarray:
        """Return twice the log loss."""
        return 2 * (np.maximum(eta, 0) - y * eta + np.log(1 + np.exp(-np.abs(eta))))[0]

    def saturated_loss(self, y: np.ndarray) -> np.ndarray:
        """Return twice the entropy of each proportion."""
        return -2 * (xlogy(y, y) + xlogy(1 - y, 1 - y))[0]

    def log_likelihood(self, y: np.ndarray, weights: np.ndarray, deviance: float) -> float:
        """Return the log-likelihood, with the binomial coefficients of any proportions."""
        wins = weights * y[0]
        ways = gammaln(weights + 1) - gammaln(wins + 1) - gammaln(weights - wins + 1)
        return ways.sum() - (deviance + weights @ self.saturated_loss(y)) / 2


class Poisson(Family):
    """Log-linear regression of counts."""

    name = "poisson"

    def check(self, y: np.ndarray) -> None:
        """Refuse negative values."""
        if y.min() < 0:
            raise ValueError(f"family='poisson' needs y of 0 or more; got {y.min():g}.")

    def link(self, mean: np.ndarray) -> np.ndarray:
        """Return the logarithm."""
        return np.log(np.maximum(mean, 1e-10))

    def mean(self, eta: np.ndarray) -> np.ndarray:
        """Return the exponential."""
        return np.exp(np.minimum(eta, LARGEST_EXPONENT / 2))

    def variance(self, mean: np.ndarray) -> np.ndarray:
        """Return the mean itself."""
        return mean

    def loss(self, y: np.ndarray, eta: np.ndarray) -> np.ndarray:
        """Return twice the negative log-likelihood, without its factorials."""
        return 2 * (self.mean(eta) - y * eta)[0]

    def saturated_loss(self, y: np.ndarray) -> np.ndarray:
        """Return the loss at a mean of y."""
        return 2 * (y - xlogy(y, y))[0]

    def log_likelihood(self, y: np.ndarray, weights: np.ndarray, deviance: float) -> float:
        """Return the log-likelihood."""
        return -deviance / 2 - weights @ (self.saturated_loss(y) / 2 + gammaln(y[0] + 1))


class Multinomial(Family):
    """One equation for each class but the first, against that first class."""

    name = "multinomial"

    def __init__(self, n_classes: int) -> None:
        self.n_classes = n_classes

    def response(self, y: np.ndarray) -> np.ndarray:
        """Return an indicator for each class but the first."""
        return (y == np.arange(1, self.n_classes)[:, None]).astype(np.float64)

    def link(self, mean: np.ndarray) -> np.ndarray:
        """Return the log-odds against the first class."""
        return np.log(np.maximum(mean, 1e-10) / np.maximum(1 - mean.sum(axis=0), 1e-10))

    def mean(self, eta: np.ndarray) -> np.ndarray:
        """Return the probability of each class but the first."""
        _, odds, total = self._odds(eta)
        return odds / total

    def loss(self, y: np.ndarray, eta: np.ndarray) -> np.ndarray:
        """Return twice the log loss."""
        top, _, total = self._odds(eta)
        return 2 * (top - (y * eta).sum(axis=0) + np.log(total))

    def log_likelihood(self, y: np.ndarray, weights: np.ndarray, deviance: float) -> float:
        """Return the log-likelihood."""
        return -deviance / 2

    def information(self, Z: np.ndarray, mean: np.ndarray, weights: np.ndarray) -> np.ndarray:
        """Return the Hessian, with a block for each pair of equations."""
        size = Z.shape[1]
        blocks = np.empty((len(mean), size, len(mean), size))
        for i, p in enumerate(mean):
            blocks[i, :, i] = weighted_gram(Z, weights * p * np.maximum(1 - p, 0))
            for j in range(i):
                blocks[i, :, j] = blocks[j, :, i] = -weighted_gram(Z, weights * p * mean[j])
        return blocks.reshape(len(mean) * size, -1)

    def _odds(self, eta: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """Return the likeliest class's predictor, the odds against it, and their sum over all.

        They stay apart, since a large predictor would swallow the digits of a small probability.
        """
        top = np.maximum(eta.max(axis=0), 0)
        odds = np.exp(eta - top)
        return top, odds, odds.sum(axis=0) + np.exp(-top)


class Softmax(Multinomial):
    """One equation for every class. It takes a penalty to tie them down."""

    def response(self, y: np.ndarray) -> np.ndarray:
        """Return an indicator for each class."""
        return (y == np.arange(self.n_classes)[:, None]).astype(np.float64)

    def link(self, mean: np.ndarray) -> np.ndarray:
        """Return the log-probabilities."""
        return np.log(np.maximum(mean, 1e-10))

    def mean(self, eta: np.ndarray) -> np.ndarray:
        """Return the probability of each class."""
        odds = np.exp(eta - eta.max(axis=-2, keepdims=True))
        return odds / odds.sum(axis=-2, keepdims=True)

    def bends(self, mean: np.ndarray, weights: np.ndarray) -> np.ndarray:
        """Return the weighted variance of each indicator, and the two factors that tie them."""
        weighted = mean * weights
        return np.array([weighted * (1 - mean), mean, weighted])

    def probabilities(self, eta: np.ndarray) -> np.ndarray:
        """Return the means, with the classes last."""
        return np.swapaxes(self.mean(eta), -1, -2)


REGRESSION_FAMILIES = {family.name: family for family in (Family(), Binomial(), Poisson())}


def regression_family(name: str, y: np.ndarray) -> Family:
    """Look up a regressor's ``family``, and check the outcome against it."""
    family = REGRESSION_FAMILIES[check_choice("family", name, REGRESSION_FAMILIES)]
    family.check(y)
    return family


def check_class_family(name: str, n_classes: int) -> None:
    """Check a classifier's ``family``, which the number of classes decides anyway."""
    check_choice("family", name, ("auto", "binomial", "multinomial"))
    if name == "binomial" and n_classes > 2:
        raise ValueError(f"family='binomial' needs two classes; got {n_classes}. Leave it out.")


def family_of_classes(n_classes: int) -> Family:
    """Return the binomial for two classes, and the multinomial for more."""
    return Binomial() if n_classes == 2 else Multinomial(n_classes)


def class_probabilities(eta: np.ndarray) -> np.ndarray:
    """Turn log-odds against the first class, (..., equations, rows), into (..., rows, classes)."""
    if eta.shape[-2] == 1:
        return np.swapaxes(Binomial().mean(np.concatenate([-eta, eta], axis=-2)), -1, -2)
    full = np.concatenate([np.zeros_like(eta[..., :1, :]), eta], axis=-2)
    return Softmax(full.shape[-2]).probabilities(full)


def weighted_gram(Z: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """Return Z' diag(weights) Z, as the symmetric product that BLAS does in half the time."""
    gram = np.zeros((Z.shape[1], Z.shape[1]))
    for rows in row_batches(Z.shape):
        part, roots = Z[rows], np.sqrt(weights[rows])
        if roots.all():
            scaled = part * roots[:, None]
        else:  # a resample leaves many rows out
            used = roots.nonzero()[0]
            scaled = part.take(used, axis=0)
            scaled *= roots[used, None]
        gram += scaled.T @ scaled
    return gram
