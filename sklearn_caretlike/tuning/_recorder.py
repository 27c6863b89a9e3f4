"""Collect what models that were fitted one at a time predict for held-out rows."""

from copy import deepcopy
from dataclasses import dataclass
from typing import Any

import numpy as np

from .._data.sample import Predictions, Sample
from ._fitting import out_of_bag_rows, predict_rows
from ._judge import Judge, call_scorer


@dataclass(frozen=True)
class Recorder:
    """Asks each model for what the judge needs."""

    judge: Judge
    out_of_bag: bool = False

    def blank(self, n_candidates: int, n_rows: int) -> Predictions:
        """Make room for the predictions of one split."""
        truth = self.judge.truth
        values = np.zeros((n_candidates, n_rows), dtype=truth.y.dtype)
        proba = np.zeros((n_candidates, n_rows, len(truth.labels))) if truth.classes else None
        scores = None if self.judge.model_scorer is None else np.full(n_candidates, np.nan)
        return Predictions(values, proba, scores=scores)

    def record_only_class(self, train: Sample, predictions: Predictions) -> bool:
        """Answer for all candidates if the training rows have one class, which most refuse."""
        if predictions.proba is None:
            return False
        seen = np.flatnonzero(np.bincount(train.y, train.weights))
        if len(seen) == 1:
            predictions.values[:], predictions.proba[:, :, seen[0]] = seen[0], 1
        return len(seen) == 1

    def record(self, model: Any, test: Sample, predictions: Predictions, row: int) -> None:
        """Fill in one candidate's row."""
        if predictions.scores is not None:  # on its own rows, since predict may work in place
            predictions.scores[row] = call_scorer(self.judge.scorer, model, deepcopy(test.X), test)
        if self.out_of_bag:
            values, proba = out_of_bag_rows(model, test)
        else:
            with_scores = self.judge.needs != "prediction"
            values, proba = predict_rows(model, test.X, test, with_scores=with_scores)
        predictions.values[row] = values
        if predictions.proba is not None and proba is not None:
            predictions.proba[row] = proba
