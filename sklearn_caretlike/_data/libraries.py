"""Move tables between pandas and other dataframe libraries, without needing pyarrow."""

from collections.abc import Hashable, Iterable
from typing import Any

import narwhals.stable.v2 as nw
import numpy as np
import pandas as pd

from .columns import level_name

HUGE_INTEGERS = (nw.Int128, nw.UInt128)
"""NumPy has no such types, so they are read as floats."""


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


def name_index(names: Iterable[str]) -> pd.Index:
    """Return names as plain objects, which pandas builds and slices faster than its strings."""
    return pd.Index(names, dtype=object)


def to_pandas(X: Any) -> pd.DataFrame:
    """Return a data frame of any library as a pandas one."""
    if isinstance(X, pd.DataFrame):
        return X
    frame = nw.from_native(X, eager_only=True)
    # Numbers go in blocks, since a wide table is slow to convert, and to use, column by column.
    alike: dict[Any, list[str]] = {}
    columns = {}
    for name, dtype in frame.schema.items():
        if _is_plain_number(dtype):
            has_gaps = dtype.is_integer() and frame.get_column(name).null_count() > 0
            alike.setdefault((type(dtype), has_gaps), []).append(name)
        else:
            columns[name] = _values_of(frame.get_column(name))
    index = name_index(frame.columns)
    if len(alike) == 1 and not columns:
        return pd.DataFrame(frame.to_numpy(), columns=index, copy=False)
    for names in alike.values():
        columns |= zip(names, frame[names].to_numpy().T, strict=True)
    table = pd.DataFrame({at: columns[name] for at, name in enumerate(frame.columns)})
    table.columns = index
    return table


def known_frame(X: Any, names: list[str]) -> nw.DataFrame | None:
    """Wrap a frame that is not pandas', if it has some rows and just these columns."""
    if isinstance(X, pd.DataFrame) or not is_frame(X):
        return None
    frame = nw.from_native(X, eager_only=True)
    return frame if frame.columns == names and len(frame) else None


def finite_numbers(frame: nw.DataFrame) -> np.ndarray | None:
    """Return the integer and float columns as one matrix, unless any value is not finite."""
    names = [name for name, dtype in frame.schema.items() if _is_plain_number(dtype)]
    if not names:
        return None
    values = (frame if len(names) == frame.shape[1] else frame[names]).to_numpy()
    return values if np.isfinite(values).all() else None


def _is_plain_number(dtype: Any) -> bool:
    return dtype.is_float() or (dtype.is_integer() and not isinstance(dtype, HUGE_INTEGERS))


def series_values(y: Any) -> Any:
    """Return a series of another library as something that pandas holds; anything else as is."""
    if isinstance(y, pd.Series | np.ndarray) or not nw.dependencies.is_into_series(y):
        return y
    return _values_of(nw.from_native(y, series_only=True))


def _values_of(column: nw.Series) -> Any:
    dtype = column.dtype
    values = (column.cast(nw.Float64) if isinstance(dtype, HUGE_INTEGERS) else column).to_numpy()
    if isinstance(dtype, nw.Enum):
        levels = name_index(dtype.categories)
        return pd.Categorical.from_codes(levels.get_indexer(name_index(values)), levels)
    if dtype == nw.Categorical:
        codes, found = pd.factorize(values, sort=True)
        return pd.Categorical.from_codes(codes, pd.Index(found, found.dtype), validate=False)
    return values if values.ndim == 1 else list(values)


def from_matrix(values: np.ndarray, labels: list[Hashable], library: Any) -> Any:
    """Build a frame of another library from numbers, none of which is NaN."""
    return nw.from_dict(
        dict(zip(map(str, labels), values.T, strict=True)), backend=library
    ).to_native()


def from_pandas(frame: pd.DataFrame, library: Any, X: Any, untouched: dict[int, Hashable]) -> Any:
    """Rebuild a pandas frame in another library.

    ``untouched`` maps positions in ``frame`` to the columns of ``X`` that they repeat. Those are
    taken from ``X`` itself, so that they keep dtypes that pandas lacks.
    """
    given = nw.from_native(X, eager_only=True) if untouched else None
    if given is not None and len(untouched) == frame.shape[1]:
        place = {name: position for position, name in enumerate(given.columns)}
        return given[:, [place[str(untouched[i])] for i in sorted(untouched)]].to_native()
    columns = {
        str(label): given.get_column(str(untouched[position]))
        if given is not None and position in untouched
        else _new_series(column, library)
        for position, (label, column) in enumerate(frame.items())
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
