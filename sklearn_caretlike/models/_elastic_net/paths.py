"""Follow paths of falling lambda: one for a fit, or one for each resample and alpha."""

from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import Any

import numpy as np

from ..._data.sample import Predictions, Sample, Split
from .design import Design
from .solver import Solver

LARGEST_FALL = 4.0
"""From one lambda to the next. A longer jump would be a poor start for Newton's method."""
SMALLEST_L1_RATIO = 0.01
CELLS_PER_BATCH = 2**23
RESAMPLE_TOLERANCE = 100
"""On wide data, resamples stop this much earlier than the fit that is kept."""


def start_of_path(entry: float, l1_ratio: float) -> float:
    """Return a lambda at which the slopes are zero or, for a ridge, nearly so."""
    return entry / max(l1_ratio, SMALLEST_L1_RATIO)


def with_stepping_stones(start: float, strengths: Sequence[float]) -> list[float]:
    """Sort the lambdas downwards, and fill in the long jumps from ``start`` on."""
    path = []
    for high, low in pairwise([start, *sorted(set(strengths), reverse=True)]):
        while (high := high / LARGEST_FALL) > max(low, 1e-6 * start):
            path.append(high)
        path.append(low)
    return path


class ResampledNets:
    """Predicts every alpha and lambda for many resamples of one sample."""

    def __init__(self, sample: Sample, nets: Sequence[Any]) -> None:
        self.sample, self.design = sample, Design(sample, nets[0]._family(sample))
        self.entry = self.design.entry_penalty(sample.weights)

    def predict(self, splits: Sequence[Split], nets: Sequence[Any]) -> Iterator[Predictions | None]:
        """Yield each split's predictions, or None where it must be fitted alone."""
        sample, design = self.sample, self.design
        if nets[0]._family(sample).name != design.family.name:
            yield from [None] * len(splits)
            return
        weights = np.array([sample.row_weights(split.train) for split in splits])
        if not weights.any(axis=1).all():
            raise ValueError("sample_weight is zero in every training row.")
        shares = weights / weights.sum(axis=1, keepdims=True)
        spreads, is_sound = design.spreads(shares)
        if sample.classes is not None:
            is_sound &= (shares @ np.eye(len(sample.classes))[sample.y] > 0).all(axis=1)
        settings = [net._penalty() for net in nets]
        paths = {
            ratio: with_stepping_stones(
                start_of_path(self.entry, ratio), [s for s, r in settings if r == ratio]
            )
            for ratio in dict.fromkeys(ratio for _, ratio in settings)
        }
        size = design.n_coefficients
        cells = (
            design.y.size
            + size * (size if design.has_hessian else 4)
            + size * len(nets) // len(paths)
        )
        step = max(CELLS_PER_BATCH // (cells * len(paths)), 1)
        for first in range(0, len(splits), step):
            batch = np.arange(first, min(first + step, len(splits)))
            sound = batch[is_sound[batch]]
            fits = (
                self._follow(shares[sound], spreads[sound], paths, settings, nets[0].tol)
                if len(sound)
                else []
            )
            found = dict(zip(sound.tolist(), fits, strict=True))
            for number in batch.tolist():
                beta = found.get(number)
                yield None if beta is None else self._predictions(beta, splits[number].test)

    def _follow(
        self,
        shares: np.ndarray,
        spreads: np.ndarray,
        paths: dict[float, list[float]],
        settings: list[tuple[float, float]],
        tolerance: float,
    ) -> list[np.ndarray | None]:
        """Return (candidates, coefficients) for each weighting; None if it did not converge."""
        n_splits, ratios = len(shares), list(paths)
        of = np.tile(np.arange(n_splits), len(ratios))
        solver = Solver(
            self.design,
            shares,
            spreads,
            of,
            np.repeat(ratios, n_splits),
            tolerance * (1 if self.design.has_hessian else RESAMPLE_TOLERANCE),
        )
        wanted: dict[int, list[tuple[int, int]]] = {}
        for candidate, (strength, ratio) in enumerate(settings):
            wanted.setdefault(paths[ratio].index(strength), []).append(
                (candidate, ratios.index(ratio))
            )
        fits = np.empty((n_splits, len(settings), self.design.n_coefficients))
        converged = np.ones(len(of), dtype=bool)
        for place in range(max(map(len, paths.values()))):
            strengths = [path[min(place, len(path) - 1)] for path in paths.values()]
            converged &= solver.solve(np.repeat(strengths, n_splits))
            for candidate, path in wanted.get(place, []):
                fits[:, candidate] = solver.beta[path * n_splits : (path + 1) * n_splits]
        are_done = [converged[split::n_splits].all() for split in range(n_splits)]
        return [fit if is_done else None for fit, is_done in zip(fits, are_done, strict=True)]

    def _predictions(self, beta: np.ndarray, test: np.ndarray) -> Predictions:
        eta, family = self.design.linear_predictor(beta, test), self.design.family
        if self.sample.classes is None:
            return Predictions(family.mean(eta)[:, 0])
        return Predictions.from_proba(family.probabilities(eta))
