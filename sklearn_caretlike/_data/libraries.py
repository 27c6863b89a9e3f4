"""Move tables between pandas and other dataframe libraries, without needing pyarrow."""

from collections.abc import Hashable
from typing import Any

import narwhals.stable.v2 as nw
import numpy as np
import pandas as pd

from .columns import level_name


def is_frame(X: Any) -> bool:
    """Say whether ``X`` is a data frame of any library."""
    if isinstance(X, pd.DataFrame | np.ndarray):
        return isinstance(X, pd.DataFrame)
    if nw.dependencies.is_polars_lazyframe(X):
        raise ValueError("Got a LazyFrame. Call its collect() first.")
    return nw.dependencies.is_into_dataframe(X)


def library_of(X: Any) -> str:
    """Name the library of a data frame; ``"default"`` for anything else."""
    if isinstance(X, pd.DataFrame):
        return "pandas"
    return str(nw.from_native(X).implementation) if is_frame(X) else "default"


def to_pandas(X: Any) -> pd.DataFrame:
    """Return a data frame of any library as a pandas one."""
    if isinstance(X, pd.DataFrame):
        return X
    frame = nw.from_native(X, eager_only=True)
    # Numbers go in blocks, since a wide table is slow to convert, and to use, column by column.
    alike: dict[Any, list[str]] = {}
    others = {}
    for name, dtype in frame.schema.items():
        if dtype.is_float() or dtype.is_integer():
            has_gaps = dtype.is_integer() and frame.get_column(name).null_count() > 0
            alike.setdefault((dtype, has_gaps), []).append(name)
        else:
            others[name] = _values_of(frame.get_column(name))
    if len(alike) == 1 and not others:
        return pd.DataFrame(frame.to_numpy(), columns=frame.columns)
    blocks = [pd.DataFrame(frame[names].to_numpy(), columns=names) for names in alike.values()]
    return pd.concat([*blocks, pd.DataFrame(others, copy=False)], axis=1)[frame.columns]


def series_values(y: Any) -> Any:
    """Return a series of another library as something that pandas holds; anything else as is."""
    if isinstance(y, pd.Series | np.ndarray) or not nw.dependencies.is_into_series(y):
        return y
    return _values_of(nw.from_native(y, series_only=True))


def _values_of(column: nw.Series) -> Any:
    if isinstance(column.dtype, nw.Enum):
        return pd.Categorical(column.to_numpy(), categories=column.dtype.categories)
    values = column.to_numpy()
    if column.dtype == nw.Categorical:
        return pd.Categorical(values)
    return values if values.ndim == 1 else list(values)


def from_pandas(frame: pd.DataFrame, library: Any, X: Any, untouched: dict[int, Hashable]) -> Any:
    """Rebuild a pandas frame in another library.

    ``untouched`` maps positions in ``frame`` to the columns of ``X`` that they repeat. Those are
    taken from ``X`` itself, so that they keep dtypes that pandas lacks.
    """
    given = nw.from_native(X, eager_only=True) if untouched else None
    if given is not None and len(untouched) == frame.shape[1]:
        place = {name: position for position, name in enumerate(given.columns)}
        return given[:, [place[str(untouched[i])] for i in sorted(untouched)]].to_native()
    is_float = given is None and all(dtype == np.float64 for dtype in frame.dtypes.tolist())
    if is_float and not np.isnan(values := frame.to_numpy()).any():  # NaN must become null
        by_name = dict(zip(map(str, frame.columns), values.T, strict=True))
        return nw.from_dict(by_name, backend=library).to_native()
    columns = {
        str(label): given.get_column(str(untouched[position]))
        if given is not None and position in untouched
        else _new_series(frame.iloc[:, position], library)
        for position, label in enumerate(frame.columns)
    }
    # Older narwhals hands its own series over as Arrow streams, which polars misreads for dates.
    native = {name: column.to_native() for name, column in columns.items()}
    return nw.from_dict(native, backend=library).to_native()


def _new_series(column: pd.Series, library: Any) -> nw.Series:
    missing = pd.isna(column.array)
    if isinstance(column.dtype, np.dtype) and column.dtype != object and not missing.any():
        return nw.new_series("", column.to_numpy(), backend=library)
    values = column.astype(object).where(~missing, None).tolist()
    if isinstance(column.dtype, pd.CategoricalDtype) and library == "polars":
        levels = nw.Enum([level_name(level) for level in column.cat.categories])
        texts = [None if value is None else level_name(value) for value in values]
        return nw.new_series("", texts, levels, backend=library)
    return nw.new_series(
        "", values, nw.Float64 if column.dtype.kind == "f" else None, backend=library
    )
