"""What boosted models share: a smaller one is the start of a larger one."""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
from scipy.special import expit, softmax
from sklearn.base import clone

from ..._data.sample import Predictions, Sample, Split
from .._base import Learner
from .._weights import merge_copies, row_sizes

RAREST_SHARE = 1e-12
"""Stands in for the share of a class with no weight, whose log would be infinite."""


def outcome_columns(sample: Sample) -> np.ndarray:
    """Return a column for each tree of a round: the numbers, the second class, or every class."""
    if sample.classes is None:
        return sample.y[:, None]
    indicators = (sample.y[:, None] == np.arange(len(sample.labels))).astype(np.float64)
    return indicators[:, 1:] if len(sample.labels) == 2 else indicators


def starting_scores(sample: Sample) -> np.ndarray:
    """Return the best constant for each outcome column: the mean, log odds or log share."""
    if sample.classes is None:
        return np.atleast_1d(np.average(sample.y, weights=sample.weights))
    totals = np.bincount(sample.y, sample.weights, len(sample.labels))
    logs = np.log(np.maximum(totals / totals.sum(), RAREST_SHARE))
    return np.diff(logs) if len(logs) == 2 else logs


class Booster(Learner):
    """A subclass implements `_fit`, `_n_rounds`, and `_scores` or `_predict_stages`."""

    _allows_nan = True
    _rounds_fitted: int

    def _n_rounds(self) -> int:
        """Return the checked number of rounds to fit."""
        raise NotImplementedError

    def _scores(self, X: np.ndarray, sizes: Sequence[int]) -> np.ndarray:
        """Return (sizes, rows, outcome columns) scores after each of these numbers of rounds."""
        raise NotImplementedError

    def _predict_stages(self, X: np.ndarray, sizes: Sequence[int]) -> np.ndarray:
        scores = self._scores(X, sizes)
        if self._task == "regression":
            return scores[..., 0]
        return softmax(scores, axis=-1) if scores.shape[-1] > 1 else expit(scores * [-1, 1])

    def _predict(self, X: np.ndarray) -> np.ndarray:
        return self._predict_stages(X, [self._rounds_fitted])[0]


def weighted_rows(sample: Sample, *, merge: bool) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Return X, y and weights without weightless rows, which would still move the thresholds.

    Merging repeated rows shrinks a bootstrap sample by a third. It also makes a weight of 2 act
    exactly as two copies, which it would not in a library's single precision.
    """
    weights = row_sizes(sample)
    table, weights = np.column_stack([sample.X, sample.y])[weights > 0], weights[weights > 0]
    if merge:
        table, weights = merge_copies(table, weights)
    return table[:, :-1], table[:, -1], weights


def as_shares(values: np.ndarray) -> np.ndarray:
    """Scale values to a sum of 1, unless all are 0."""
    return values / (values.sum() or 1)


def _lacks_a_class(sample: Sample) -> bool:
    n_classes = len(sample.labels)
    return n_classes > 0 and not np.bincount(sample.y, sample.weights, n_classes).all()


def predict_stages(
    sample: Sample, splits: Sequence[Split], boosters: Sequence[Any]
) -> Iterator[Predictions | None]:
    """Fit the longest booster to each split, and read the shorter ones from its first rounds."""
    sizes = [booster._n_rounds() for booster in boosters]
    longest = clone(boosters[sizes.index(max(sizes))])
    for split in splits:
        train, X = sample.take(split.train), sample.X[split.test]
        if _lacks_a_class(train):
            yield None
            continue
        longest._fit(train)
        stages = longest._predict_stages(X, sizes)
        yield Predictions(stages) if sample.classes is None else Predictions.from_proba(stages)
