"""Turn what users pass as ``X`` into a pandas frame, a numeric array or a CSR matrix."""

from collections.abc import Hashable, Sequence
from typing import Any, TypeAlias

import numpy as np
import pandas as pd
from scipy import sparse
from sklearn.base import BaseEstimator
from sklearn.utils.validation import check_array, check_is_fitted, validate_data

from .._compat import input_feature_names, safe_indexing
from .._messages import quoted, suggestion
from .columns import column_kind, object_error, to_floats
from .libraries import finite_numbers, is_frame, known_frame, to_pandas

Table: TypeAlias = pd.DataFrame | np.ndarray | sparse.csr_array | sparse.csr_matrix


def as_table(X: Any, *, accept_sparse: bool = False) -> Table:
    """Check the shape and the names of ``X``. Values are left as they are, and never changed."""
    if not is_frame(X):
        return _as_array(X, accept_sparse)
    X = to_pandas(X)
    if 0 in X.shape:
        raise ValueError(f"The table is empty: it has {len(X)} rows and {X.shape[1]} columns.")
    names = X.columns if _has_text_names(X) else pd.Index(column_names(X))  # 0 and "0" are alike
    if not names.is_unique:
        repeated = names[names.duplicated()].unique()
        raise ValueError(f"Several columns are named {quoted(repeated)}. Give each its own name.")
    return X


def _has_text_names(frame: pd.DataFrame) -> bool:
    return frame.columns.inferred_type == "string" and not frame.columns.hasnans


def _as_array(X: Any, accept_sparse: bool) -> Table:
    if isinstance(X, pd.Series | dict) and not sparse.issparse(X):  # a DOK matrix is a dict
        raise ValueError(
            f"Expected a table; got a {type(X).__name__}. Write data[['x']] for one column, and "
            "data.iloc[[0]] or pandas.DataFrame([row]) for one row."
        )
    if not sparse.issparse(X):
        array = np.asarray(X)
        # NumPy turns every cell of a list into text as soon as one of them is text.
        X = np.asarray(X, dtype=object) if array.dtype.kind == "U" else array
        if X.ndim == 2 and X.size and X.dtype.kind in "biuf":
            return X
    X = check_array(X, accept_sparse=accept_sparse and "csr", dtype=None, ensure_all_finite=False)
    if X.dtype.kind in "biuf":
        return X
    frame = pd.DataFrame(X, columns=column_labels(X)).infer_objects()
    for label, column in frame.items():
        if column_kind(column) == "other":
            raise object_error(label)
    return frame


def require_fit(estimator: Any) -> None:
    """Do as ``check_is_fitted``, but spare a fitted estimator the building of its tags."""
    if not (hasattr(estimator, "__sklearn_is_fitted__") and estimator.__sklearn_is_fitted__()):
        check_is_fitted(estimator)


def check_table(
    estimator: BaseEstimator, X: Any, *, reset: bool, accept_sparse: bool = False
) -> Table:
    """Call `as_table`, then record the columns on the estimator or compare them with its record."""
    if not reset:
        require_fit(estimator)
    table, names = as_table(X, accept_sparse=accept_sparse), []
    if isinstance(table, pd.DataFrame) and is_frame(X):  # an array has no names, whatever it became
        labels = column_labels(table)
        names = list(map(str, labels)) if any(isinstance(each, str) for each in labels) else []
    if reset:
        estimator.n_features_in_ = table.shape[1]
        vars(estimator).pop("feature_names_in_", None)
        if names:
            estimator.feature_names_in_ = np.array(names, dtype=object)
    elif names != recorded_names(estimator) or table.shape[1] != estimator.n_features_in_:
        # scikit-learn's own check takes longer than most predictions, so it only gives the verdict.
        heading = np.zeros((1, table.shape[1]))
        heading = pd.DataFrame(heading, columns=names) if names else heading
        validate_data(estimator, heading, reset=False, skip_check_array=True)
    return table


def known_numbers(estimator: BaseEstimator, X: Any) -> np.ndarray | None:
    """Read a polars table that nothing is wrong with, without the detour through pandas.

    It must have the columns that `fit` saw, and only finite numbers. Else `check_table` is needed.
    """
    frame = known_frame(X, recorded_names(estimator))
    values = None if frame is None else finite_numbers(frame)
    return values if values is not None and values.shape[1] == estimator.n_features_in_ else None


def recorded_names(estimator: BaseEstimator) -> list[str]:
    """Return the column names that `fit` saw, if it saw any."""
    return estimator.feature_names_in_.tolist() if hasattr(estimator, "feature_names_in_") else []


def column_labels(table: Table) -> list[Hashable]:
    """Return the user's own column labels, or ``x0, x1, ...`` for an array."""
    if isinstance(table, pd.DataFrame):
        return table.columns.tolist()
    return [f"x{position}" for position in range(table.shape[1])]


def column_names(table: Table) -> list[str]:
    """Return the column labels as text."""
    return [str(label) for label in column_labels(table)]


def column_at(table: Table, position: int) -> pd.Series:
    """Return one column of a dense table, named by its label."""
    if isinstance(table, pd.DataFrame):
        return table.iloc[:, position]
    return pd.Series(table[:, position], name=f"x{position}")


def numeric_mask(table: Table) -> np.ndarray:
    """Mark the columns that hold numbers or bools."""
    if not isinstance(table, pd.DataFrame):
        return np.ones(table.shape[1], dtype=bool)
    return np.array(
        [
            dtype.kind in "biuf"
            or (
                not isinstance(dtype, pd.CategoricalDtype | pd.StringDtype)
                and column_kind(column_at(table, position)) == "number"
            )
            for position, dtype in enumerate(table.dtypes.tolist())
        ]
    )


def float_matrix(table: Table, columns: np.ndarray | None = None) -> Any:
    """Return numeric columns, chosen by a mask, as float64 with NaN for missing values.

    The result may share memory with the table, so it must not be written to.
    """
    if columns is not None and not columns.all():
        table = take_columns(table, np.flatnonzero(columns))
    if not isinstance(table, pd.DataFrame):
        return table.astype(np.float64, copy=False)
    try:
        return table.to_numpy(dtype=np.float64)
    except (TypeError, ValueError):  # pd.NA has no float value
        return np.column_stack([to_floats(column) for _, column in table.items()])


def is_finite(values: Any) -> bool:
    """Say whether a float matrix has neither missing nor infinite values."""
    return bool(np.isfinite(values.data if sparse.issparse(values) else values).all())


def check_finite(values: Any, table: Table, *, allow_nan: bool, columns: Any = None) -> None:
    """Refuse infinities, and missing values unless allowed, naming their columns.

    ``values`` is ``float_matrix(table, columns)``.
    """
    if is_finite(values):
        return
    labels = pd.Index(column_labels(table), tupleize_cols=False)
    labels = labels if columns is None else labels[columns]
    if (infinite := columns_where(np.isinf, values)).size:
        raise ValueError(
            f"Found infinite values in {quoted(labels[infinite])}. Replace them with numbers, "
            "or with NaN and impute those."
        )
    if not allow_nan:
        raise missing_values_error(labels[columns_where(np.isnan, values)])


def columns_where(test: np.ufunc, values: Any) -> np.ndarray:
    """Return the positions of the columns in which any cell passes the test."""
    if sparse.issparse(values):
        return np.unique(values.indices[test(values.data)])
    return np.flatnonzero(test(values).any(axis=0))


def missing_values_error(labels: Sequence[Hashable]) -> ValueError:
    """Build the error for missing values that nothing handles."""
    return ValueError(
        f"Found missing values (NaN) in {quoted(labels)}, which this model cannot use. Impute "
        "them, with preprocess='medianImpute' in train or with a PreProcess step, or drop "
        "those rows first."
    )


def check_numbers(
    estimator: BaseEstimator,
    X: Any,
    *,
    reset: bool,
    allow_nan: bool = False,
    accept_sparse: bool = False,
) -> Any:
    """Pass ``X`` through the gate of a model that needs numbers, and return it as float64."""
    table = check_table(estimator, X, reset=reset, accept_sparse=accept_sparse)
    if not (numeric := numeric_mask(table)).all():
        labels = column_labels(table)
        raise ValueError(
            f"{type(estimator).__name__} needs numbers, and got something else in "
            f"{quoted(labels[i] for i in np.flatnonzero(~numeric))}. Put a DummyCoder before "
            "it, or fit it through train, which codes text and categories."
        )
    values = float_matrix(table)
    check_finite(values, table, allow_nan=allow_nan)
    return values


def take_columns(table: Table, positions: np.ndarray | Sequence[int]) -> Table:
    """Select columns by position."""
    return table.take(positions, axis=1) if isinstance(table, pd.DataFrame) else table[:, positions]


def take_rows(X: Any, rows: np.ndarray) -> Any:
    """Select rows by position, from a table of any library."""
    if isinstance(X, np.ndarray):
        # NumPy would turn a matrix that is stored by columns, which is slow, as is its later use.
        return X.T.take(rows, axis=-1).T if X.flags.f_contiguous else X[rows]
    return X.take(rows) if isinstance(X, pd.DataFrame) else safe_indexing(X, rows)


def is_label(value: Any) -> bool:
    """Say whether an argument names a column, as opposed to holding values."""
    return isinstance(value, str | int | np.integer)


def column_or_values(data: Any, value: Any, parameter: str) -> Any:
    """Return the column of ``data`` that an argument names, or else the argument itself."""
    if not is_label(value):
        return value
    table = as_table(data)
    if value not in (labels := column_labels(table)):
        raise ValueError(
            f"{parameter}={value!r} is not among the columns {quoted(labels)}."
            + suggestion(value, labels)
        )
    return column_at(table, labels.index(value))


def fitted_names(estimator: BaseEstimator) -> list[str]:
    """Return the names of the columns that an estimator was fitted on; ``x0, ...`` if none."""
    return input_feature_names(estimator, None).tolist()
