"""Least squares on nested subsets of ranked columns, from one Gram matrix for each resample."""

from collections.abc import Sequence

import numpy as np
from scipy.linalg import lapack

from .._data.sample import Predictions, Sample, Split
from ._importance import Groups, Importance, standardised, wald_statistics

LARGEST_AMPLIFICATION = 1e3
"""The normal equations lose its square in precision. Past it, a resample is fitted by QR."""
SMALLEST_UNEXPLAINED = 1e-8


class NestedLeastSquares:
    """Ranks the groups of a resample by |t|, and predicts from each leading subset of them."""

    def __init__(self, sample: Sample, groups: Groups, sizes: Sequence[int]) -> None:
        self.sample, self.groups, self.last_groups = sample, groups, np.array(sizes) - 1
        self.mean = np.average(sample.y, weights=sample.weights)
        columns = [np.ones(len(sample)), standardised(sample).X, sample.y - self.mean]
        self.design = np.ascontiguousarray(np.column_stack(columns))
        self.widths = np.array([len(group) for group in groups])
        self.group_of = np.empty(self.widths.sum(), dtype=np.intp)
        self.group_of[np.concatenate(groups)] = np.arange(len(groups)).repeat(self.widths)

    def __call__(self, split: Split) -> Predictions | None:
        """Return a row of predictions for each size, with the ranking as their detail."""
        weights = self.sample.row_weights(split.train)
        rows = weights.nonzero()[0]
        scaled = self.design.take(rows, axis=0)
        scaled *= np.sqrt(weights[rows] / weights.sum())[:, None]
        gram = scaled.T @ scaled
        if (solved := _solve(gram)) is None:
            return None
        inverse, effects, error = solved
        n_rows = len(split.train)
        if self.sample.weights is not None:
            n_rows = int(np.count_nonzero(self.sample.weights[split.train]))
        root = inverse[1:] * (error / np.sqrt(n_rows - len(inverse)))
        values = wald_statistics((inverse @ effects)[None, 1:], root[None], self.groups)

        best_first = np.argsort(-values, kind="stable")
        ranked = 1 + np.argsort(np.argsort(best_first)[self.group_of], kind="stable")
        order = np.concatenate([[0], ranked, [len(gram) - 1]])
        if (solved := _solve(gram[order][:, order])) is None:
            return None
        inverse, effects, _ = solved
        # The inverse is triangular, so its leading columns hold the fit of each leading subset.
        ends = np.cumsum(self.widths[best_first])[self.last_groups]
        coefficients = np.zeros((len(ends), len(gram)))
        coefficients[:, order[:-1]] = np.cumsum(inverse * effects, axis=1)[:, ends].T
        predicted = self.mean + coefficients @ self.design.take(split.test, axis=0).T
        return Predictions(predicted, detail=Importance(values, "|t|"))


def _solve(gram: np.ndarray) -> tuple[np.ndarray, np.ndarray, float] | None:
    """Factorise the Gram matrix of [X, y]: the inverse factor, y's effects, and its error."""
    factor, failed = lapack.dpotrf(gram)
    if failed or factor[-1, -1] ** 2 <= SMALLEST_UNEXPLAINED * gram[-1, -1]:
        return None
    inverse = lapack.dtrtri(factor[:-1, :-1])[0]
    if np.abs(inverse).max() > LARGEST_AMPLIFICATION:
        return None
    return inverse, factor[:-1, -1], factor[-1, -1]
