"""The steps between the raw table and the model: formula, dummy coding and preprocessing."""

from collections.abc import Collection, Sequence
from copy import deepcopy
from typing import Any, NamedTuple

import numpy as np
from sklearn.base import clone

from .._data.formula_syntax import learns
from .._data.sample import Sample
from .._data.tables import (
    as_table,
    column_names,
    columns_where,
    float_matrix,
    missing_values_error,
    numeric_mask,
)
from .._data.transformer import TableTransformer
from .._seeds import seeded
from ..preprocessing import DummyCoder, FormulaTerms, PreProcess
from ..preprocessing._operations import CHANGE_UNITS_ONLY, resolve_names
from ._fitting import fit_params


class Step(NamedTuple):
    """An unfitted step, and whether it must be fitted anew in each resample."""

    name: str
    transformer: Any
    learns: bool


def plan_steps(
    formula: str | None,
    preprocess: Any,
    *,
    code_dummies: bool,
    seed: int,
    ignores_scale: bool = False,
) -> list[Step]:
    """List the steps in the order in which they run.

    ``ignores_scale`` says that the model predicts the same whatever its columns' origins and units.
    """
    steps, names = [], _step_names(preprocess)
    if formula is not None:
        steps.append(
            Step("formula", FormulaTerms(formula), isinstance(formula, str) and learns(formula))
        )
    if is_transformer(preprocess):
        steps.append(Step("preprocess", seeded(clone(preprocess), seed), True))
    if code_dummies:
        # The list of levels says nothing of the outcome, and caret too makes it just once.
        steps.append(Step("dummies", DummyCoder(), False))
    if names:
        harmless = ignores_scale and CHANGE_UNITS_ONLY.issuperset(names)
        steps.append(Step("preprocess", PreProcess(names, random_state=seed), not harmless))
    return steps


def is_transformer(preprocess: Any) -> bool:
    """Say whether ``preprocess`` is the user's own step, as opposed to names of ours."""
    is_instance = not isinstance(preprocess, type)
    return is_instance and hasattr(preprocess, "fit") and hasattr(preprocess, "transform")


def _step_names(preprocess: Any) -> list[str]:
    """Return the steps that ``preprocess`` names; none if it is a transformer."""
    if preprocess is None or is_transformer(preprocess):
        return []
    if not isinstance(preprocess, Collection) or not all(isinstance(n, str) for n in preprocess):
        raise ValueError(
            "preprocess must be a name such as 'pca', a list of names or a transformer instance; "
            f"got {preprocess!r}. Join several transformers with make_pipeline."
        )
    return resolve_names(preprocess, "preprocess")


def count_shared(steps: Sequence[Step]) -> int:
    """Return how many leading steps can be fitted once for all resamples."""
    return next((position for position, step in enumerate(steps) if step.learns), len(steps))


def fit_steps(steps: Sequence[Step], sample: Sample) -> tuple[list[tuple[str, Any]], Sample]:
    """Fit clones of the steps in turn, and return them with the transformed sample."""
    fitted, X = [], sample.X
    for name, transformer, _ in steps:
        step = clone(transformer)
        params = fit_params(step, sample, is_model=False)
        try:
            X = step.fit_transform(safe_input(step, X), sample.decode(sample.y).copy(), **params)
        except ValueError as error:
            is_users = name == "preprocess" and not isinstance(step, PreProcess)
            if is_users and not numeric_mask(as_table(X, accept_sparse=True)).all():
                error.add_note(
                    "preprocess gets the raw table, with its text and category columns. If it "
                    "needs numbers, put sklearn_caretlike.preprocessing.DummyCoder before it."
                )
            raise
        if np.shape(X)[0] != len(sample):
            raise ValueError(
                f"{type(step).__name__} changed the number of rows, which no step may."
            )
        fitted.append((name, step))
    return fitted, sample.with_X(X)


def apply_steps(fitted: Sequence[tuple[str, Any]], X: Any) -> Any:
    """Pass rows through fitted steps."""
    for _, step in fitted:
        X = step.transform(safe_input(step, X))
    return X


def safe_input(step: Any, X: Any) -> Any:
    """Copy the table for a step of the user's, which may work in place."""
    return X if isinstance(step, TableTransformer) else deepcopy(X)


def check_complete(X: Any, fitted: Sequence[tuple[str, Any]]) -> None:
    """Refuse missing values that the steps left, by the names of the user's own columns."""
    table = as_table(X, accept_sparse=True)
    if not numeric_mask(table).all():
        return
    if len(incomplete := columns_where(np.isnan, float_matrix(table))):
        names: list[Any] = column_names(table)
        for _, step in reversed(fitted):
            if not isinstance(step, DummyCoder | PreProcess):
                break
            incomplete, names = step.sources_[incomplete], step._labels_in
        raise missing_values_error(list(dict.fromkeys(names[i] for i in incomplete)))
