"""Fill in missing values. Observed values never change, and an empty column is filled with 0."""

from typing import Any

import numpy as np
from scipy import sparse

from ._scaling import deviations, extremes, means

N_TREES = 10


def medians(values: Any) -> np.ndarray:
    """Return each column's median."""
    from sklearn.impute import SimpleImputer

    if sparse.issparse(values):
        return SimpleImputer(strategy="median", keep_empty_features=True).fit(values).statistics_
    # SimpleImputer sorts masked arrays, which is several times slower. NaN sorts last.
    ordered, counts = np.sort(values, axis=0), (~np.isnan(values)).sum(axis=0)
    middle = np.take_along_axis(ordered, np.array([(counts - 1) // 2, counts // 2]), axis=0)
    return np.where(counts > 0, middle.mean(axis=0), 0)


def fill(values: Any, fillers: np.ndarray) -> Any:
    """Fill each column with one number, in place."""
    if sparse.issparse(values):
        np.copyto(values.data, fillers[values.indices], where=np.isnan(values.data))
    else:
        np.copyto(values, fillers, where=np.isnan(values))
    return values


def _learn_units(values: np.ndarray) -> dict[str, Any]:
    """Record how to standardise the columns that vary. The others can only get their mean."""
    varies = extremes(values)[2]
    return {"means": means(values), "varies": varies, "sds": deviations(values)[varies]}


def _standardised(values: np.ndarray, state: dict[str, Any]) -> np.ndarray:
    return (values - state["means"])[:, state["varies"]] / state["sds"]


def learn_neighbours(values: np.ndarray, k: int) -> dict[str, Any]:
    """Store the donors: the complete rows, as in caret, or all rows if under k are complete."""
    from sklearn.impute import KNNImputer

    state = _learn_units(values)
    rows = _standardised(values, state)
    complete = rows[~np.isnan(rows).any(axis=1)]
    if rows.size:
        imputer = KNNImputer(n_neighbors=k).set_output(transform="default")
        state["model"] = imputer.fit(complete if len(complete) >= k else rows)
    return state


def learn_trees(values: np.ndarray, seed: int) -> dict[str, Any]:
    """Fit bagged trees for every column from the others, since new rows may lack any value."""
    from sklearn.ensemble import RandomForestRegressor

    state = _learn_units(values)
    rows = _standardised(values, state)
    if rows.shape[1] > 1:
        state["model"] = []
        for position, target in enumerate(rows.T):
            # rpart's defaults. The target's variance is 1, so the last of them is cp = 0.01.
            trees = RandomForestRegressor(
                N_TREES,
                min_samples_split=20,
                min_samples_leaf=7,
                min_impurity_decrease=0.01,
                random_state=seed,
            )
            known = ~np.isnan(target)
            state["model"].append(trees.fit(np.delete(rows[known], position, 1), target[known]))
    return state


def _predict_by_trees(forests: list[Any], rows: np.ndarray) -> np.ndarray:
    filled, missing = rows.copy(), np.isnan(rows)
    for position in np.flatnonzero(missing.any(axis=0)):
        unknown = missing[:, position]
        filled[unknown, position] = forests[position].predict(np.delete(rows[unknown], position, 1))
    return filled


def fill_by_model(values: np.ndarray, state: dict[str, Any]) -> np.ndarray:
    """Fill in place from neighbours or trees. A row that offers no clue gets the means."""
    from sklearn.impute import KNNImputer

    rows = _standardised(values, state)
    missing = np.isnan(rows)
    if "model" in state and (partial := missing.any(axis=1) & ~missing.all(axis=1)).any():
        model, cells = state["model"], np.ix_(partial, state["varies"])
        if isinstance(model, KNNImputer):
            guesses = model.transform(rows[partial])
        else:
            guesses = _predict_by_trees(model, rows[partial])
        guesses = guesses * state["sds"] + state["means"][state["varies"]]
        values[cells] = np.where(missing[partial], guesses, values[cells])
    return fill(values, state["means"])
