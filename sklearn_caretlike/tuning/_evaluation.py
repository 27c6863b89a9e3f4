"""Combine the scores of all splits into a table, and pick the winner."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd
from sklearn.exceptions import FitFailedWarning

from .._data.sample import Predictions, Split
from .._messages import check_choice, counted, warn
from ..resampling._plan import Plan
from ._engine import Engine, Outcome, repeat_warnings
from ._judge import Judge
from ._selection import RULES, select

KEPT_PREDICTIONS_BYTES = 2**27
"""Past this, only scores are kept, and the winner is run again for its predictions."""
OUT_OF_BAG_SHARE = 1 - np.exp(-1)


def check_selection(selection: Any) -> None:
    """Refuse an unknown rule before any work is done."""
    if not callable(selection):
        check_choice("selection", selection, RULES)


class Evaluation:
    """Every candidate's scores on every split."""

    def __init__(self, engine: Engine, plan: Plan, judge: Judge) -> None:
        self.engine, self.plan, self.judge = engine, plan, judge
        blocks = engine.learner.blocks
        self.n_candidates = sum(map(len, blocks))
        self.pooled = plan.method == "LOOCV" and judge.model_scorer is None
        cells = len(plan.splits) * len(plan.splits[0].test) * self.n_candidates
        fits = 8 * cells * (1 + len(judge.truth.labels)) <= KEPT_PREDICTIONS_BYTES
        self.kept = self.pooled or fits or self.n_candidates == 1
        self.outcomes, warned = engine.run(
            plan.splits, blocks, None if self.pooled else judge, keep=self.kept
        )
        apparent: list[Outcome] = []
        if plan.method == "boot632":
            rows = np.arange(len(judge.truth))
            apparent, _ = engine.run([Split(rows, rows)], blocks, judge, keep=False)
        scored = self._pool() if self.pooled else self.outcomes
        self.errors = self._collect_errors([*self.outcomes, *(scored if self.pooled else apparent)])
        repeat_warnings(warned, len(plan.splits))

        self.scores = self._gather(scored)
        """(splits, candidates, names)."""
        self.scores[:, list(self.errors)] = np.nan
        self.counts, self.means, self.deviations = self._summarise()
        if apparent:
            on_training_rows = self._gather(apparent)[0]
            self.means = OUT_OF_BAG_SHARE * self.means + (1 - OUT_OF_BAG_SHARE) * on_training_rows

    def _collect_errors(self, outcomes: Sequence[Outcome]) -> dict[int, list[Exception]]:
        errors: dict[int, list[Exception]] = {}
        for outcome in outcomes:
            for candidate, error in outcome.errors.items():
                errors.setdefault(candidate, []).append(error)
        if len(errors) == self.n_candidates:
            first = errors[0][0]
            first.add_note(
                f"Every candidate failed in some resample. This is the error of the first, which "
                f"failed in {len(errors[0])} of {len(self.plan.splits)}."
            )
            raise first
        return dict(sorted(errors.items()))

    def _gather(self, outcomes: Sequence[Outcome]) -> np.ndarray:
        scores = np.empty((outcomes[-1].split + 1, self.n_candidates, len(self.judge.names)))
        for outcome in outcomes:
            scores[outcome.split, outcome.block] = outcome.scores
        return scores

    def _pool(self) -> list[Outcome]:
        """Score the predictions of all splits together, as if they came from one."""
        rows = np.concatenate([split.test for split in self.plan.splits])
        parts: dict[int, list[Predictions | None]] = {}
        for outcome in self.outcomes:
            parts.setdefault(outcome.block[0], []).append(outcome.predictions)
        failed = {candidate for outcome in self.outcomes for candidate in outcome.errors}
        pooled = []
        for block in self.engine.learner.blocks:
            predictions = _joined(parts[block[0]], slice(None))
            scores = self.judge.score(rows, predictions)
            errors = {block[r]: e for r, e in predictions.errors.items() if block[r] not in failed}
            pooled.append(Outcome(0, block, scores, errors, None))
        return pooled

    def _summarise(self) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """Average over the splits, leaving out for all alike a score that a split cannot give."""
        undefined = np.isnan(np.delete(self.scores, list(self.errors), axis=1))
        used = ~undefined.all(axis=1)
        for number in () if self.pooled else np.flatnonzero(undefined.any(axis=(1, 2))).tolist():
            used[number] &= ~self.judge.undefined_for(self.plan.splits[number].test)
        counts, used = used.sum(axis=0), used[:, None]
        with np.errstate(divide="ignore", invalid="ignore"):
            means = np.where(used, self.scores, 0).sum(axis=0) / counts
            squares = np.where(used, self.scores - means, 0) ** 2
            deviations = np.sqrt(squares.sum(axis=0) / np.maximum(counts - 1, 0))
        return counts, means, deviations

    def table(self, candidates: Mapping[str, Any]) -> pd.DataFrame:
        """Return the candidates' own columns, then the means, then the standard deviations."""
        names = self.judge.names
        columns = {**candidates, **dict(zip(names, self.means.T, strict=True))}
        if self.plan.method not in ("LOOCV", "oob"):
            columns |= {f"{n}SD": sd for n, sd in zip(names, self.deviations.T, strict=True)}
        return pd.DataFrame(columns)

    def standard_errors(self) -> np.ndarray:
        """Return the standard error of each candidate's choosing score; NaN from a single split."""
        column = self.judge.names.index(self.judge.chooser)
        return self.deviations[:, column] / np.sqrt(self.counts[column])

    def choose(self, selection: Any, results: pd.DataFrame, order: Sequence[int]) -> int:
        """Apply a selection rule, or the user's own function of the results."""
        name, column = self.judge.chooser, self.judge.names.index(self.judge.chooser)
        scores = self.means[:, column]
        if np.isnan(scores).all():
            raise ValueError(
                f"{name} is undefined for every candidate, so it cannot judge them. The held-out "
                "rows may lack a class or have one outcome only, or the predictions be constant. "
                "Use fewer folds or another metric."
            )
        if not callable(selection):
            errors = self.standard_errors()
            return select(selection, scores, errors, self.judge.greater_is_better, order)
        winner = selection(results.copy())
        is_row = isinstance(winner, int | np.integer) and 0 <= winner < len(scores)
        if not is_row or np.isnan(scores[winner]):
            raise ValueError(
                f"selection must return the number of a row of the results whose {name} is "
                f"defined; got {winner!r}."
            )
        return int(winner)

    def notes(self, labels: Sequence[str]) -> list[str]:
        """Say what was left out and what failed, and warn of failures. ``labels`` name them."""
        notes = [
            f"{name} is undefined in {len(self.scores) - count} of "
            f"{counted(len(self.scores), 'resample')}, left out of its mean for all candidates."
            for name, count in zip(self.judge.names, self.counts, strict=True)
            if count < len(self.scores)
        ]
        failures = [
            f"{labels[candidate]} failed in {min(len(errors), len(self.plan.splits))} of "
            f"{counted(len(self.plan.splits), 'resample')}, so it cannot win. "
            f"{type(errors[0]).__name__}: {errors[0]}"
            for candidate, errors in self.errors.items()
        ]
        if len(failures) > 3:
            failures[3:] = [
                f"{counted(len(failures) - 3, 'more candidate')} failed, with NaN scores."
            ]
        if failures:
            warn("\n".join(failures), FitFailedWarning)
        return notes + failures

    def resamples(self, winner: int) -> pd.DataFrame:
        """Return the winner's scores on each split."""
        columns = dict(zip(self.judge.names, self.scores[:, winner].T, strict=True))
        return pd.DataFrame({**columns, "Resample": ["Pooled"] if self.pooled else self.plan.names})

    def held_out(self, winner: int, *, with_proba: bool) -> pd.DataFrame:
        """Return the winner's held-out predictions, a row for each time that a row was held out."""
        outcomes = self.outcomes
        if not self.kept:
            outcomes, _ = self.engine.run(self.plan.splits, [[winner]], None, keep=True)
        block = next(outcome.block for outcome in outcomes if winner in outcome.block)
        place = block.index(winner)
        parts = [outcome.predictions for outcome in outcomes if outcome.block[0] == block[0]]
        predictions = _joined(parts, slice(place, place + 1))
        tests, truth = [split.test for split in self.plan.splits], self.judge.truth
        rows = np.concatenate(tests)
        columns = {"pred": truth.column(predictions.values[0]), "obs": truth.column(truth.y[rows])}
        if with_proba and predictions.proba is not None:
            by_class = zip(truth.labels, predictions.proba[0].T, strict=True)
            columns |= {f"prob_{label}": proba for label, proba in by_class}
        if truth.weights is not None:
            columns["weight"] = truth.weights[rows]
        resample = np.arange(len(tests)).repeat([len(test) for test in tests])
        columns["rowIndex"] = rows
        columns["Resample"] = pd.Categorical.from_codes(resample, self.plan.names, validate=False)
        return pd.DataFrame(columns, copy=False)


def _joined(parts: Sequence[Any], candidates: slice) -> Predictions:
    """Put some candidates' predictions from several splits end to end."""
    values = np.concatenate([part.values[candidates] for part in parts], axis=1)
    if any(part.proba is None for part in parts):
        return Predictions(values)
    return Predictions(values, np.concatenate([part.proba[candidates] for part in parts], axis=1))
