"""Backward elimination within one resample, as a learner for the resampling engine."""

from collections.abc import Iterator, Sequence

import numpy as np

from .._data.sample import Predictions, Sample, Split
from .._data.tables import take_columns
from ..models._importance import Groups, Importance
from ..tuning._judge import Judge
from ..tuning._recorder import Recorder
from ._ranker import Ranker, best_first

SPLITS_PER_QUICK_TASK = 32


class EliminationLearner:
    """Its candidates are subset sizes, smallest first. Each split's ranking is its detail."""

    def __init__(
        self,
        ranker: Ranker,
        sample: Sample,
        groups: Groups,
        sizes: Sequence[int],
        rerank: bool,
        judge: Judge,
    ) -> None:
        self.ranker, self.sample, self.groups = ranker, sample, groups
        self.sizes, self.rerank, self.recorder = sizes, rerank, Recorder(judge)
        self.blocks: Sequence[Sequence[int]] = [list(range(len(sizes)))]
        self.releases_gil = ranker.method.releases_gil
        self.quick = None
        is_plain = ranker.measure in ("auto", "model") and not rerank and not judge.model_scorer
        if is_plain and (nested := ranker.method.nested_fits):
            self.quick = nested(sample, ranker.build(sample), groups, sizes)
        self.splits_per_task = 1 if self.quick is None else SPLITS_PER_QUICK_TASK

    def predict(self, splits: Sequence[Split], block: Sequence[int]) -> Iterator[Predictions]:
        """Yield, for each split, what each size predicts for its test rows."""
        for split in splits:
            quick = None if self.quick is None else self.quick(split)
            yield quick or self._eliminate(
                self.sample.take(split.train), self.sample.take(split.test)
            )

    def _eliminate(self, train: Sample, test: Sample) -> Predictions:
        predictions = self.recorder.blank(len(self.sizes), len(test))
        if self.recorder.record_only_class(train, predictions):
            return predictions
        order = np.arange(len(self.groups))
        for row, size in reversed(list(enumerate(self.sizes))):
            kept = np.sort(order[:size])
            columns, groups = _subset(self.groups, kept)
            fit_on, try_on = (s.with_X(take_columns(s.X, columns)) for s in (train, test))
            ranks = size == len(order) or (self.rerank and row > 0)
            try:
                model = self.ranker.fit(fit_on, to_rank=ranks and self.ranker.needs_model)
                if ranks:
                    importance = self.ranker.rank(fit_on, groups, model)
                    order[:size] = kept[best_first(importance.values)]
                    predictions.detail = importance
                self.recorder.record(model, try_on, predictions, row)
            except Exception as error:
                # Without this ranking, the smaller sizes have nothing to go by.
                predictions.errors |= dict.fromkeys(range(row + 1) if ranks else [row], error)
                if ranks:
                    predictions.detail = None
                    break
        if self.rerank and predictions.detail is not None:
            predictions.detail = predictions.detail._replace(
                values=-np.argsort(order).astype(float)
            )
        return predictions


def _subset(groups: Groups, kept: np.ndarray) -> tuple[list[int], Groups]:
    """Return the columns of some groups, and those groups as positions among them."""
    columns: list[int] = []
    renumbered = []
    for number in kept:
        renumbered.append(range(len(columns), len(columns) + len(groups[number])))
        columns += groups[number]
    return columns, renumbered


def consensus(rankings: Sequence[Importance]) -> tuple[np.ndarray, np.ndarray]:
    """Return the groups best first, by mean importance, and each one's place in each resample."""
    values = np.array([ranking.values for ranking in rankings])
    places = np.argsort(np.argsort(-values, axis=1, kind="stable"), axis=1)
    if len({ranking.measure for ranking in rankings}) > 1:  # their scales differ
        return best_first(-places.mean(axis=0)), places
    # A column that a resample could not use, such as an aliased one, is its least important.
    floor = np.fmin(np.fmin.reduce(values, axis=1, keepdims=True), 0)
    means = np.where(np.isnan(values), floor, values).mean(axis=0)
    return np.lexsort((places.mean(axis=0), -means)), places
