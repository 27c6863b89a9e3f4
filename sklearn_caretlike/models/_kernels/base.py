"""What kernel models share: each is a weighted sum of kernels around some training rows."""

from collections.abc import Iterator, Sequence
from math import comb
from typing import Any, NamedTuple

import numpy as np
from scipy.special import softmax

from ..._data.sample import Predictions, Sample, Split
from ..._limits import check_limit
from .._base import Learner
from .rows import Kernel, Rows, scaled

LARGEST_LOG_ODDS = 500
MAX_COEFFICIENTS = 100_000_000


class Solution(NamedTuple):
    """Scores are ``kernel @ coef + intercept``: scaled numbers, or log odds for pairs of classes.

    The pairs are in the order of ``np.triu_indices``, and a positive score favours the first.
    """

    coef: np.ndarray
    intercept: np.ndarray


def couple(log_odds: np.ndarray, n_classes: int) -> np.ndarray:
    """Turn pairwise log odds into probabilities whose likeliest class wins the most pairs."""
    log_odds = log_odds.round(12)  # so that rounding error does not decide a row on a boundary
    if n_classes == 2:
        return softmax(np.column_stack([log_odds, np.zeros(len(log_odds))]), axis=1)
    first, second = (np.eye(n_classes)[side] for side in np.triu_indices(n_classes, 1))
    odds = np.exp(log_odds.clip(-LARGEST_LOG_ODDS, LARGEST_LOG_ODDS))
    proba = 1 / (1 + (1 / odds) @ first + odds @ second)  # Price, Knerr et al. (1995)
    proba /= proba.sum(axis=1, keepdims=True)
    winner = ((log_odds > 0) @ first + (log_odds <= 0) @ second).argmax(axis=1)
    likeliest = proba.argmax(axis=1)
    # In the few close calls where the two differ, they swap, with a nudge to settle exact ties.
    rows = np.flatnonzero(winner != likeliest)
    winner, likeliest = winner[rows], likeliest[rows]
    highest = np.nextafter(proba[rows, likeliest], 1)
    proba[rows, likeliest] = proba[rows, winner]
    proba[rows, winner] = highest
    return proba


def _outcomes(
    scores: np.ndarray, y_scaling: tuple[float, float], present: np.ndarray, n_classes: int
) -> np.ndarray:
    if not n_classes:
        return y_scaling[0] + y_scaling[1] * scores[:, 0]
    proba = np.zeros((len(scores), n_classes))
    proba[:, present] = couple(scores, len(present))
    return proba


class KernelModel(Learner):
    """A subclass chooses its kernel, and solves for the coefficients."""

    def _check_size(self, sample: Sample) -> None:
        n_coefficients = len(sample) * comb(len(sample.labels), 2)
        what, fix = "Rows times pairs of classes", "Merge rare classes, or use 'lda' or 'knn'."
        check_limit(what, n_coefficients, MAX_COEFFICIENTS, fix)

    def _kernel(self, rows: Rows) -> Kernel:
        raise NotImplementedError

    @staticmethod
    def _solve(rows: Rows, kernel: Kernel, models: Sequence[Any]) -> list[Solution]:
        """Solve several models that have the same kernel."""
        raise NotImplementedError

    def _fit(self, sample: Sample) -> None:
        rows = Rows.of(sample)
        kernel = self._kernel(rows)
        [(coef, self.intercept_)] = self._solve(rows, kernel, [self])
        used = coef.any(axis=1)
        self.support_vectors_, self.dual_coef_ = rows.X[used], coef[used]
        self.kernel_ = kernel._asdict()
        self._x_scaling = rows.x_scaling
        self._outcome = (rows.y_scaling, rows.present, len(sample.labels))

    def _predict(self, X: Any) -> np.ndarray:
        kernel = Kernel(**self.kernel_)
        scores = kernel.times(scaled(X, *self._x_scaling), self.support_vectors_, self.dual_coef_)
        return _outcomes(scores + self.intercept_, *self._outcome)


def predict_with_one_kernel(
    sample: Sample, splits: Sequence[Split], models: Sequence[KernelModel]
) -> Iterator[Predictions | None]:
    """Predict each split for models that share a kernel, which is computed once."""
    for split in splits:
        train = sample.take(split.train)
        if not sample.row_weights(split.train).any():
            yield None
            continue
        models[0]._check_size(train)
        rows = Rows.of(train)
        if len(rows.present) == 1:
            yield None
            continue
        kernel = models[0]._kernel(rows)
        coefs, intercepts = zip(*models[0]._solve(rows, kernel, models), strict=True)
        scores = kernel.times(
            scaled(sample.X[split.test], *rows.x_scaling), rows.X, np.hstack(coefs)
        )
        each = np.vstack(np.hsplit(scores + np.concatenate(intercepts), len(models)))
        flat = _outcomes(each, rows.y_scaling, rows.present, len(sample.labels))
        outcomes = np.stack(np.split(flat, len(models)))
        yield Predictions(outcomes) if sample.classes is None else Predictions.from_proba(outcomes)
