"""Fit a model in order to rank the columns that it is given."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from sklearn.base import clone

from .._data.outcomes import Task, check_vector, infer_task, task_of
from .._data.sample import Sample, check_sample
from .._data.tables import Table, as_table, float_matrix
from .._seeds import seeded
from ..methods import GridInput, Method
from ..methods._catalogue import get_method
from ..metrics import PostResampleScorer
from ..models._importance import Groups, Importance, singletons, standardised
from ..resampling._plan import make_plan
from ..tuning._candidates import list_candidates
from ..tuning._fitting import codes_text_itself, fit_model, for_scoring, may_handle_nan
from ..tuning._learner import as_matrix
from ..tuning._lineage import group_by_origin
from ..tuning._ranking import model_free_importance, own_ranking, through, working_steps
from ..tuning._steps import check_complete, fit_steps, plan_steps

MEASURES = ("auto", "model", "permutation", "filter", "information")
PERMUTATION_FOLDS = 3


def fixed_task(estimator: Any) -> Task | None:
    """Return the task that a method's name or an estimator allows, if it allows only one."""
    if estimator is None:
        return None
    tasks = get_method(estimator).tasks
    return tasks[0] if len(tasks) == 1 else None


def supervised_sample(
    table: Table, y: Any, hints: list[Any], sample_weight: Any, groups: Any
) -> Sample:
    """Check the outcome, for the task that the hints or else the outcome decide."""
    outcome = check_vector(y, "y", table.shape[0])
    return check_sample(table, outcome, infer_task(outcome, *hints), sample_weight, groups)


def permuted(model: Any, sample: Sample, seed: int, n_jobs: int | None = None) -> Importance:
    """Return how much worse the model predicts these rows when each column is shuffled."""
    from sklearn.inspection import permutation_importance

    if not hasattr(model, "predict"):
        raise ValueError(
            f"Permutation needs predictions, and this {type(model).__name__} makes none. A "
            "RecursiveFeatureSelector predicts once task= says what its task is."
        )
    metric = "RMSE"
    if task_of(model) == "classification" or sample.classes is not None:
        metric = "Brier" if hasattr(model, "predict_proba") else "ErrorRate"
    result = permutation_importance(
        model,
        sample.X,
        sample.decode(sample.y),
        scoring=PostResampleScorer(metric),
        sample_weight=sample.weights,
        random_state=seed,
        n_jobs=n_jobs,
    )
    return Importance(result.importances_mean, f"rise in {metric} under permutation", additive=True)


@dataclass(frozen=True)
class Ranker:
    """A method at its usual candidate, and the measure to rank by."""

    method: Method
    params: dict[str, Any]
    measure: Any
    """One of `MEASURES`, or a function of a fitted model, X and y."""
    seed: int
    without_own: str
    """The measure that ``"auto"`` takes where the model has none of its own."""

    def code(self, sample: Sample) -> tuple[Sample, dict[Any, list[int]]]:
        """Return the sample as the model takes it, and its columns by original position."""
        example = self.method.build(sample.task, self.params)
        if self.method.wants_table and codes_text_itself(example):
            return sample, dict(enumerate(map(list, singletons(sample.X.shape[1]))))
        fitted, coded = fit_steps(plan_steps(None, None, code_dummies=True, seed=0), sample)
        if not may_handle_nan(example):
            check_complete(coded.X, fitted)
        members = group_by_origin(fitted[0][1].sources_[:, None].tolist())
        needs_names = self.method.wants_table and len(working_steps(example)) > 1
        return coded if needs_names else as_matrix(coded), members

    def build(self, sample: Sample) -> Any:
        """Build the usual candidate for these rows and columns."""
        given = GridInput(sample, 1, self.params, np.random.default_rng(self.seed))
        usual = list_candidates(self.method, given, None, "grid").tuned[0]
        return seeded(self.method.build(sample.task, usual | self.params), self.seed)

    def fit(self, sample: Sample, *, to_rank: bool = True) -> Any:
        """Fit it to a copy of the rows, since an estimator may work in place."""
        estimator = self.build(sample)
        estimator = estimator if to_rank else for_scoring(estimator)
        return fit_model(estimator, sample.with_X(sample.X.copy()))

    @property
    def needs_model(self) -> bool:
        """Whether `rank` reads a model that was fitted to all the rows that it gets."""
        return self.measure not in ("permutation", "filter", "information")

    def rank(self, sample: Sample, groups: Groups, model: Any = None) -> Importance:
        """Rank groups of the sample's columns. ``model`` has been fitted to it, if there is one."""
        measure = self.measure
        if self.needs_model:
            model = self.fit(sample) if model is None else model
            if callable(measure):
                return self._users_own(model, sample).fold(groups)
            if (own := self._own(model, sample, groups)) is not None:
                return own
            if measure == "model":
                raise ValueError(
                    f"{self.method.name} has no importances of its own for the original columns. "
                    "Use 'permutation' or 'filter'."
                )
            measure = self.without_own
        if measure != "permutation":
            return model_free_importance(sample, groups, information=measure == "information")
        folds = [
            permuted(self.fit(sample.take(train), to_rank=False), sample.take(test), self.seed)
            for train, test in make_plan(PERMUTATION_FOLDS, sample, self.seed).splits
        ]
        return folds[0]._replace(values=np.mean([f.values for f in folds], axis=0)).fold(groups)

    def _users_own(self, model: Any, sample: Sample) -> Importance:
        values = np.asarray(self.measure(model, sample.X, sample.decode(sample.y)), dtype=float)
        if values.shape != sample.X.shape[1:]:
            raise ValueError(
                f"The importance function must return a number for each of {sample.X.shape[1]} "
                f"columns; got shape {values.shape}."
            )
        return Importance(values, getattr(self.measure, "__name__", "a custom function"))

    def _own(self, model: Any, sample: Sample, groups: Groups) -> Importance | None:
        *steps, last = working_steps(model)
        rows = through(steps, sample)
        if hasattr(last, "coef_") and not hasattr(last, "_importance"):
            # A penalty depends on the units of the columns, and a ranking must not.
            scaled = standardised(rows.with_X(float_matrix(as_table(rows.X, accept_sparse=True))))
            names = getattr(last, "feature_names_in_", None)
            last, rows = fit_model(clone(last), scaled), scaled
            if names is not None:
                last.feature_names_in_ = names
        ranking = own_ranking([*steps, last], rows, self.method, groups)
        if ranking is None or any(isinstance(origin, str) for origin in ranking["origins"]):
            return None
        values = np.full(len(groups), np.nan)
        values[ranking["origins"]] = ranking["values"]  # type: ignore[index]
        return Importance(values, ranking["measure"], ranking["additive"])


def best_first(values: np.ndarray) -> np.ndarray:
    """Order positions by falling value, with the earlier of equals first and NaN last."""
    return np.argsort(-values, kind="stable")
