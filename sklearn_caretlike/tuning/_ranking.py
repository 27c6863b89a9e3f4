"""The importance of a fitted model's original columns, seen through the steps before it."""

from collections.abc import Callable, Sequence
from typing import Any, TypedDict

import numpy as np
import pandas as pd
from scipy import sparse

from .._data.sample import Sample
from .._data.tables import as_table, float_matrix, take_columns
from ..methods import Method
from ..metrics._filter_scores import filter_scores, information_gain
from ..models._importance import Groups, Importance, model_importance, singletons
from ._lineage import Origin, group_by_origin, trace
from ._steps import apply_steps


class Ranking(TypedDict):
    """An `Importance` with the origins that it is about, in plain types for pickles."""

    origins: list[Origin]
    values: np.ndarray
    measure: str
    additive: bool
    model_free: bool


def as_ranking(
    origins: Sequence[Origin], importance: Importance, model_free: bool = False
) -> Ranking:
    """Name the values of an importance."""
    values, measure, additive = importance
    return Ranking(
        origins=list(origins),
        values=values,
        measure=measure,
        additive=additive,
        model_free=model_free,
    )


def working_steps(estimator: Any) -> list[Any]:
    """Open Pipelines and searches, but not a ``Train*``, which keeps a ranking of its own.

    A selector that ends in a ``Train*`` counts as two steps.
    """
    if hasattr(estimator, "support_") and hasattr(
        getattr(estimator, "estimator_", None), "_ranking"
    ):
        return [estimator, estimator.estimator_]
    if hasattr(estimator, "steps"):
        inner = [
            part
            for _, step in estimator.steps
            if hasattr(step, "fit")
            for part in working_steps(step)
        ]
        return [step for step in inner[:-1] if hasattr(step, "transform")] + inner[-1:]
    is_search = hasattr(estimator, "best_estimator_") and not hasattr(estimator, "_ranking")
    return working_steps(estimator.best_estimator_) if is_search else [estimator]


def through(steps: Sequence[Any], sample: Sample) -> Sample:
    """Pass a sample through fitted steps."""
    return sample.with_X(apply_steps([("", step) for step in steps], sample.X))


def own_ranking(
    steps: Sequence[Any],
    rows: Sample | None,
    method: Method | None = None,
    groups: Groups | None = None,
) -> Ranking | None:
    """Rank by the last step's own measure, if it has one. ``rows`` is that step's input.

    With ``groups``, the origins are those groups of the first step's columns.
    """
    model = steps[-1]
    members = members_by_origin(steps, groups)
    if hasattr(model, "_ranking"):
        inner = model._ranking()
        return None if inner is None else _fold_ranking(inner, members)
    has_measure = any(hasattr(model, a) for a in ("_importance", "feature_importances_", "coef_"))
    custom = None if method is None else method.importance
    if rows is not None and (has_measure or custom):
        rows = rows.with_X(float_matrix(as_table(rows.X, accept_sparse=True)))
    if custom is not None:
        importance: Importance | None = Importance(np.asarray(custom[1](model, rows)), custom[0])
        importance = importance and importance.fold(list(members.values()))
    else:
        importance = model_importance(model, list(members.values()), rows)
    return None if importance is None else as_ranking(list(members), importance)


def training_ranking(pipeline: Any, ready: Sample, method: Method) -> Ranking:
    """Rank by the model's own measure, or else by the filter. ``ready`` is the model's input."""
    steps, inner = working_steps(pipeline), working_steps(pipeline.steps[-1][1])
    rows = through(inner[:-1], ready)
    if ranking := own_ranking(steps, rows, method):
        return ranking
    members = members_by_origin(steps)
    importance = model_free_importance(rows, list(members.values()))
    return as_ranking(list(members), importance, model_free=True)


def members_by_origin(
    steps: Sequence[Any], groups: Groups | None = None
) -> dict[Origin, list[int]]:
    """List the last step's columns by their origin."""
    origins = trace(steps)
    if origins is None:
        return {
            n: list(group) for n, group in enumerate(groups or singletons(steps[-1].n_features_in_))
        }
    if groups is not None:
        number_of = {column: number for number, group in enumerate(groups) for column in group}
        origins = [
            list(dict.fromkeys(o if isinstance(o, str) else number_of[o] for o in of_column))
            for of_column in origins
        ]
    return group_by_origin(origins)


def _fold_ranking(inner: Ranking, members: dict[Origin, list[int]]) -> Ranking:
    """Carry the ranking of a nested ``Train*`` back through the steps before it."""
    place = {origin: position for position, origin in enumerate(inner["origins"])}
    groups = {o: [place[c] for c in columns if c in place] for o, columns in members.items()}
    groups |= {origin: [place[origin]] for origin in place if isinstance(origin, str)}
    groups = {origin: group for origin, group in groups.items() if group}
    importance = Importance(inner["values"], inner["measure"], inner["additive"])
    return as_ranking(list(groups), importance.fold(list(groups.values())), inner["model_free"])


def model_free_importance(
    sample: Sample, groups: Groups, *, information: bool = False
) -> Importance:
    """Score each group against the outcome alone. A group of dummies is one category again."""
    score: Callable[[Sample], np.ndarray] = information_gain if information else filter_scores
    measure = (
        "AUC of each column alone" if sample.classes else "R² of each column's local regression"
    )
    table = as_table(sample.X, accept_sparse=True)
    values = score(sample.with_X(table))
    importance = Importance(values, "information gain" if information else measure).fold(groups)
    for number, group in enumerate(groups):
        if len(group) > 1 and (levels := _as_category(take_columns(table, group))) is not None:
            [importance.values[number]] = score(sample.with_X(levels))
    return importance


def _as_category(columns: Any) -> pd.DataFrame | None:
    frame = pd.DataFrame(columns.toarray() if sparse.issparse(columns) else columns)
    if (frame.nunique() > 2).any():
        return None
    levels = frame.groupby(list(frame.columns), observed=True).ngroup()
    return levels.astype("category").to_frame("levels")
