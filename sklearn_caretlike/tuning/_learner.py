"""Fit the candidates of a method to splits: by its shortcut if it can, else one at a time."""

from collections.abc import Iterator, Sequence
from copy import deepcopy
from dataclasses import replace
from itertools import groupby
from typing import Any

import numpy as np
from scipy import sparse
from sklearn.base import clone

from .._data.sample import Predictions, Sample, Split
from .._data.tables import as_table, float_matrix
from ..methods import Method
from ..resampling._plan import Plan
from ._candidates import Candidates
from ._fitting import fit_model, for_scoring, may_read_names
from ._judge import Judge
from ._preparation import Preparation
from ._recorder import Recorder
from ._steps import apply_steps, fit_steps

CELLS_PER_TASK = 2**22
"""A shortcut may hold a value for each row of each split in its batch."""


def as_matrix(sample: Sample) -> Sample:
    """Return the sample with its coded table as a float matrix."""
    return sample.with_X(float_matrix(as_table(sample.X, accept_sparse=True)))


def _with_numbered_classes(sample: Sample) -> Sample | None:
    """Replace text labels with their positions, since scikit-learn sorts them twice in a fit."""
    if sample.classes is None or not sample.classes.are_text:
        return None
    return replace(sample, classes=replace(sample.classes, labels=np.arange(len(sample.labels))))


class MethodLearner:
    """The engine's view of one method's candidates.

    Parameters
    ----------
    method : Method
        The method.
    estimators : list of estimators
        One for each candidate, unfitted.
    groups : list of list of int
        The candidates that one call of the shortcut can serve.
    rows : Preparation
        The rows, with the steps and the sampling that each resample applies to them.
    judge : Judge
        It says what must be predicted.
    out_of_bag : bool
        Whether to read out-of-bag predictions in place of predicting the test rows.
    """

    def __init__(
        self,
        method: Method,
        estimators: Sequence[Any],
        groups: list[list[int]],
        rows: Preparation,
        judge: Judge,
        out_of_bag: bool = False,
    ) -> None:
        self.method, self.estimators = method, estimators
        sample, self.steps, self.sampling = rows.shared, rows.unshared_steps, rows.sampling
        self.transforms = bool(self.steps) or self.sampling.sampler is not None
        self.recorder = Recorder(judge, out_of_bag)
        self.wants_table = method.wants_table and (
            judge.model_scorer is not None or any(map(may_read_names, estimators))
        )
        self.releases_gil = method.releases_gil
        self.shortcut = None if judge.model_scorer is not None or out_of_bag else method.shortcut
        self.sample = sample if self.transforms or self.wants_table else as_matrix(sample)
        is_plain = method.wants_table and not (self.transforms or self.wants_table)
        self.numbered = _with_numbered_classes(self.sample) if is_plain else None
        self.group_of = {member: number for number, group in enumerate(groups) for member in group}
        self.prepared = None if self.transforms else self._prepare(self.sample)
        self.splits_per_task = 1
        self.blocks: Sequence[Sequence[int]]
        if self.transforms:  # so that each resample's steps are fitted once
            self.blocks = [[member for group in groups for member in group]]
        elif self.shortcut is not None and self.prepared is not None:
            self.blocks = groups
            most = max(CELLS_PER_TASK // len(sample), 1)
            self.splits_per_task = min(self.shortcut.splits_per_call, most)
        else:
            self.blocks = [[candidate] for candidate in range(len(estimators))]

    def predict(self, splits: Sequence[Split], block: Sequence[int]) -> Iterator[Predictions]:
        """Yield, for each split, what these candidates predict for its test rows."""
        splits = [Split(self.sampling.draw(self.sample, train), test) for train, test in splits]
        if self.transforms:
            yield from (self._predict_after_steps(split, block) for split in splits)
            return
        quick = self._try_shortcut(self.prepared, splits, block)
        for split, predictions in zip(splits, quick, strict=True):
            yield predictions or self._fit_split(split, block)

    def _fit_split(self, split: Split, block: Sequence[int]) -> Predictions:
        # After a failure the real labels are tried, since a parameter or an error may name one.
        for sample in filter(None, (self.numbered, self.sample)):
            predictions = self._fit_each(sample.take(split.train), sample.take(split.test), block)
            if not predictions.errors:
                break
        return predictions

    def _prepare(self, sample: Sample) -> Any:
        if self.shortcut is None or self.shortcut.prepare is None:
            return None if self.shortcut is None else sample
        try:
            return self.shortcut.prepare(sample, self.estimators)
        except ValueError:  # fitted alone, the candidates at fault will report it
            return None

    def _try_shortcut(
        self, prepared: Any, splits: Sequence[Split], block: Sequence[int]
    ) -> list[Predictions | None]:
        if self.shortcut is None or prepared is None:
            return [None] * len(splits)
        try:
            return list(
                self.shortcut.predict(prepared, splits, [self.estimators[i] for i in block])
            )
        except ValueError:  # as above
            return [None] * len(splits)

    def _predict_after_steps(self, split: Split, block: Sequence[int]) -> Predictions:
        train, test = map(self.sample.take, split)
        try:
            fitted, train = fit_steps(self.steps, train)
            train = self.sampling.resample(train)
            test = test.with_X(apply_steps(fitted, test.X))
            if not self.wants_table:
                train, test = as_matrix(train), as_matrix(test)
        except Exception as error:
            failed = self.recorder.blank(len(block), len(test))
            return replace(failed, errors=dict.fromkeys(range(len(block)), error))
        if self.shortcut is None:
            return self._fit_each(train, test, block)
        both, halves = _stacked(train, test)
        prepared, parts = self._prepare(both), []
        for _, members in groupby(block, self.group_of.get):
            group = list(members)
            [quick] = self._try_shortcut(prepared, [halves], group)
            parts.append(quick or self._fit_each(train, test, group))
        return _side_by_side(parts)

    def _fit_each(self, train: Sample, test: Sample, block: Sequence[int]) -> Predictions:
        predictions = self.recorder.blank(len(block), len(test))
        if self.recorder.record_only_class(train, predictions):
            return predictions
        for row, candidate in enumerate(block):
            # An estimator may work in place, so each but the last gets its own rows.
            is_last = row == len(block) - 1
            fit_on, try_on = (s if is_last else s.with_X(deepcopy(s.X)) for s in (train, test))
            try:
                model = fit_model(self.estimators[candidate], fit_on)
                self.recorder.record(model, try_on, predictions, row)
            except Exception as error:
                predictions.errors[row] = error
        return predictions


def make_learner(
    method: Method,
    estimators: list[Any],
    candidates: Candidates,
    rows: Preparation,
    judge: Judge,
    plan: Plan,
) -> MethodLearner:
    """Set the candidates up for resampling, or refuse a plan that cannot judge them."""
    if plan.method == "oob":
        params = estimators[0].get_params(deep=False)
        if params.keys().isdisjoint(["oob_score", "oob_importance"]):
            raise ValueError(f"cv='oob' needs a bagged model, and {method.name} is not one.")
        if rows.unshared_steps or judge.model_scorer is not None:
            raise ValueError(
                "cv='oob' fits only once, so it can neither refit the preprocessing without "
                "the held-out rows nor hand them to a scorer function. Use cv='cv'."
            )
        if "oob_score" in params:
            estimators = [clone(each).set_params(oob_score=True) for each in estimators]
    estimators = [for_scoring(estimator) for estimator in estimators]
    groups = candidates.blocks(method.shortcut.serves if method.shortcut else ())
    return MethodLearner(method, estimators, groups, rows, judge, plan.method == "oob")


def _stacked(train: Sample, test: Sample) -> tuple[Sample, Split]:
    """Put both sides in one sample, which is the form that a shortcut takes."""
    X = (
        sparse.vstack([train.X, test.X], "csr")
        if sparse.issparse(train.X)
        else np.vstack([train.X, test.X])
    )
    weights = (
        None
        if train.weights is None or test.weights is None
        else np.append(train.weights, test.weights)
    )
    both = Sample(X, np.append(train.y, test.y), train.classes, weights)
    return both, Split(np.arange(len(train)), np.arange(len(train), len(both)))


def _side_by_side(parts: Sequence[Any]) -> Predictions:
    """Join the predictions of several groups of candidates for the same rows."""
    starts = np.cumsum([0, *(len(part.values) for part in parts)]).tolist()
    errors = {
        s + row: e for s, part in zip(starts, parts, strict=False) for row, e in part.errors.items()
    }
    has_proba = all(part.proba is not None for part in parts)
    proba = np.concatenate([part.proba for part in parts]) if has_proba else None
    return Predictions(np.concatenate([part.values for part in parts]), proba, errors)
