"""Nearest neighbours, with all the rows that tie at the k-th distance."""

from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np
from sklearn.neighbors import NearestNeighbors
from sklearn.utils import gen_batches

from .._data.sample import Predictions, Sample, Split
from .._messages import check_count
from .._public import public
from ._base import Classifier, Learner, Regressor
from ._weights import row_sizes, size_weights

TIE = 1e-9
"""Squared distances, or sums of weights, that differ by a smaller share than this are equal."""
SHARE_DIGITS = 12
"""Class shares are rounded, so that the order in which weights add up cannot break a tied vote."""
CELLS_PER_BATCH = 2**17
CELLS_WORTH_BISECTING = 2**11
MOST_LISTED = 2**22
MOST_SHARED = 2**25


class _Found(NamedTuple):
    """For each query, its nearest rows in order."""

    rows: np.ndarray
    distances: np.ndarray
    """Squared."""
    horizon: np.ndarray
    """No row that is left out is nearer than this."""


def _index(X: np.ndarray) -> NearestNeighbors:
    # The search expands squares, which loses digits far from the origin.
    return NearestNeighbors().fit(X - X[0])


def _search(index: NearestNeighbors, X: np.ndarray, queries: np.ndarray, width: int) -> _Found:
    width, shifted = min(width, len(X)), queries - X[0]
    rows = index.kneighbors(shifted, width, return_distance=False)
    # Rounding in the search would split ties, so its finds are measured again, directly.
    distances = np.empty(rows.shape)
    for batch in gen_batches(len(rows), max(CELLS_PER_BATCH // (width * X.shape[1]), 1)):
        gaps = X.take(rows[batch], axis=0)
        gaps -= queries[batch, None]
        distances[batch] = np.einsum("ijk,ijk->ij", gaps, gaps)
    order = distances.argsort(axis=1, kind="stable")
    rows, distances = (np.take_along_axis(each, order, axis=1) for each in (rows, distances))
    horizon = distances[:, -1] - 1e-13 * np.einsum("ij,ij->i", shifted, shifted)
    return _Found(rows, distances, horizon if width < len(X) else np.full(len(rows), np.inf))


def _count_up_to(ordered: np.ndarray, bounds: np.ndarray) -> np.ndarray:
    """For (ks, queries) bounds, count the values in each query's sorted row that are no larger."""
    if len(bounds) * ordered.shape[1] <= CELLS_WORTH_BISECTING:
        return (ordered <= bounds[..., None]).sum(axis=2)
    rows = zip(ordered, bounds.T, strict=True)
    return np.column_stack([row.searchsorted(each, side="right") for row, each in rows])


def _average(
    found: _Found, targets: np.ndarray, weights: np.ndarray, ks: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Return (ks, queries, targets) means, and the queries whose lists were too short for them."""
    listed, query = weights[found.rows], np.arange(len(found.rows))
    totals, needed = listed.cumsum(axis=1), ks * (1 - TIE)
    short_of = np.broadcast_to(np.nextafter(needed, 0)[:, None], (len(ks), len(query)))
    kth = _count_up_to(totals, short_of).clip(max=totals.shape[1] - 1)
    radius = found.distances[query, kth] * (1 + TIE)
    last = _count_up_to(found.distances, radius) - 1
    sums = (listed[..., None] * targets.take(found.rows, axis=0)).cumsum(axis=1)
    too_short = (totals[:, -1] < needed.max()) | (radius.max(axis=0) >= found.horizon)
    means = sums[query, last] / np.maximum(totals[query, last], needed[:, None])[..., None]
    return means, np.flatnonzero(too_short & np.isfinite(found.horizon))


def _neighbour_means(
    index: NearestNeighbors,
    known: tuple[np.ndarray, np.ndarray, np.ndarray],
    queries: np.ndarray,
    ks: np.ndarray,
    width: int,
) -> np.ndarray:
    """Average the neighbours' targets, and search wider for the queries that need it."""
    X, targets, weights = known
    parts = []
    for batch in gen_batches(len(queries), max(MOST_LISTED // (width * targets.shape[1]), 1)):
        means, again = _average(_search(index, X, queries[batch], width), targets, weights, ks)
        if len(again):
            means[:, again] = _neighbour_means(index, known, queries[batch][again], ks, 4 * width)
        parts.append(means)
    return np.concatenate(parts, axis=1)


def _targets(sample: Sample) -> np.ndarray:
    return sample.y[:, None] if sample.classes is None else np.eye(len(sample.labels))[sample.y]


def _known(sample: Sample, weights: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    used = weights > 0
    return sample.X[used], _targets(sample)[used], weights[used]


def predict_every_k(
    sample: Sample, splits: Sequence[Split], models: Sequence[Any]
) -> Iterator[Predictions | None]:
    """Search once for all splits and every k. A split gives no weight to the rows that it lacks."""
    ks = np.array([check_count("k", model.k) for model in models])
    pool, asked = (
        np.flatnonzero(np.bincount(np.concatenate(side))) for side in zip(*splits, strict=True)
    )
    pool_share = len(pool) / min(len(split.train) for split in splits)
    width = int(ks.max() * np.clip(pool_share, 1, 3) + 3 * np.sqrt(ks.max())) + 4
    X, targets = sample.X[pool], _targets(sample)[pool]
    can_share = len(asked) * min(width, len(pool)) * targets.shape[1] <= MOST_SHARED
    found = _search(_index(X), X, sample.X[asked], width) if can_share else None
    for split in splits:
        weights, places = sample.row_weights(split.train), np.searchsorted(asked, split.test)
        if sample.weights is not None and weights.any():
            counts = np.bincount(split.train, minlength=len(sample))
            weights = counts * size_weights(sample.weights, split.train, len(sample))
        if weights.sum() < ks.max() * (1 - TIE):
            yield None
            continue
        if found is None:  # each split searches for itself, in batches
            means, again = (
                np.empty((len(ks), len(places), targets.shape[1])),
                np.arange(len(places)),
            )
        else:
            lists = _Found(*(each[places] for each in found))
            means, again = _average(lists, targets, weights[pool], ks)
        if len(again):
            known, queries = _known(sample, weights), sample.X[split.test[again]]
            means[:, again] = _neighbour_means(_index(known[0]), known, queries, ks, 2 * width)
        if sample.classes is None:
            yield Predictions(means[..., 0])
        else:
            yield Predictions.from_proba(means.round(SHARE_DIGITS))


class _KNN(Learner):
    def __init__(self, k: int = 5) -> None:
        self.k = k

    def _fit(self, sample: Sample) -> None:
        self.k_, weights = check_count("k", self.k), row_sizes(sample)
        if weights.sum() < self.k_ * (1 - TIE):
            raise ValueError(
                f"k={self.k_} is more than the training rows (n_samples={weights.sum():g}). "
                "Lower k."
            )
        self._known = _known(sample, weights)
        self._index = _index(self._known[0])

    def _predict(self, X: Any) -> np.ndarray:
        means = _neighbour_means(self._index, self._known, X, np.array([self.k_]), self.k_ + 2)[0]
        return means[:, 0] if self._task == "regression" else means.round(SHARE_DIGITS)


@public("models")
class KNNRegressor(Regressor, _KNN):
    """The mean outcome of the k nearest rows, and of any that are as near as the k-th.

    So the order of the rows does not matter. Distances are Euclidean, in the columns' own units.

    Parameters
    ----------
    k : int, default=5
        The number of neighbours. Whole-number case weights that start at 1 count as repeated
        rows; any others are scaled to a mean of 1.

    Attributes
    ----------
    k_ : int
        The number that was fitted.

    Examples
    --------
    >>> from sklearn_caretlike.models import KNNRegressor
    >>> KNNRegressor(k=1).fit([[1], [3], [9]], [10, 30, 90]).predict([[2]]).tolist()
    [20.0]
    """


@public("models")
class KNNClassifier(Classifier, _KNN):
    """The class shares among the k nearest rows, and any that are as near as the k-th.

    A tied vote goes to the first of those classes in ``classes_``.

    Parameters
    ----------
    k : int, default=5
        The number of neighbours. Whole-number case weights that start at 1 count as repeated
        rows; any others are scaled to a mean of 1.

    Attributes
    ----------
    classes_ : ndarray
        The sorted labels.
    k_ : int
        The number that was fitted.

    Examples
    --------
    >>> from sklearn_caretlike.models import KNNClassifier
    >>> KNNClassifier(k=1).fit([[1], [3], [9]], ["a", "b", "b"]).predict_proba([[2]]).tolist()
    [[0.5, 0.5]]
    """
