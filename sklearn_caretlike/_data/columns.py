"""What a single column holds: numbers, levels or dates."""

import re
import unicodedata
from collections.abc import Hashable, Sequence
from typing import Any, Literal

import numpy as np
import pandas as pd
from pandas.api.types import infer_dtype

from .._messages import quoted, warn

Kind = Literal["number", "level", "date", "other"]

_KINDS: dict[str, Kind] = {
    **dict.fromkeys(["boolean", "decimal", "empty", "floating", "integer"], "number"),
    **dict.fromkeys(["integer-na", "mixed-integer-float"], "number"),
    **dict.fromkeys(["bytes", "categorical", "interval", "string"], "level"),
    **dict.fromkeys(["date", "datetime", "datetime64", "period", "time"], "date"),
    **dict.fromkeys(["timedelta", "timedelta64"], "date"),
}

# Numbers as spreadsheets show them: 1,234.50  1 234,5  (12)  $3  45%  1e-3
_NUMBER = re.compile(r"[-+(\u2212]?[$€£¥]?\s?-?[.,]?\d[\d.,'\u2019\s]*([eE][-+]?\d+)?\s?[%€)-]?")
_DATE = re.compile(r"(\d{4}([-/.])\d\d?\2\d\d?|\d\d?([-/.])\d\d?\3(\d{4}|\d\d))([ T]\d.*)?")


def column_kind(column: pd.Series) -> Kind:
    """Classify a column by its dtype or, for an object column, by its values."""
    if column.dtype.kind in "biuf":
        return "number"
    if column.dtype.kind == "c":
        raise ValueError(f"Complex data not supported, in column {column.name!r}.")
    if kind := _KINDS.get(infer_dtype(column)):
        return kind
    present = column.dropna().tolist()
    if all(isinstance(value, int | float | np.number | np.bool_) for value in present):
        return "number"
    return "level" if all(np.isscalar(value) for value in present) else "other"


def to_floats(column: pd.Series) -> np.ndarray:
    """Return a numeric column as float64, with NaN for missing values."""
    return column.to_numpy(dtype=np.float64, na_value=np.nan)


def factorize(values: Any) -> tuple[np.ndarray, list[Any]]:
    """Return codes (-1 for missing) and the levels present, in category or else sorted order."""
    if isinstance(values.dtype, pd.CategoricalDtype):
        codes, levels = pd.factorize(values, sort=True)
        return codes, levels.tolist()
    codes, found = pd.factorize(values)
    levels = found.tolist()
    order = sorted(range(len(levels)), key=lambda i: (isinstance(levels[i], str), levels[i]))
    return np.append(np.argsort(order), -1)[codes], [levels[i] for i in order]


def level_name(level: Any) -> str:
    """Spell a level, with ``3`` for the ``3.0`` of a float column."""
    return str(int(level) if isinstance(level, float) and level.is_integer() else level)


def date_error(label: Hashable) -> ValueError:
    """Build the error for a date among the predictors."""
    return ValueError(
        f"Column {label!r} holds dates or times, which a model cannot use as they are. Derive "
        "numbers from it, such as the year or the days since a start, or leave it out."
    )


def object_error(label: Hashable) -> TypeError:
    """Build the error for cells that are not single values."""
    return TypeError(
        f"Column {label!r} holds lists or other objects. Each cell of the argument must be a "
        "string or a number."
    )


def check_not_numbers(label: Hashable, levels: Sequence[Any]) -> None:
    """Refuse text whose levels are mostly numbers or dates that were read as text."""
    texts = [str(level).strip() for level in levels]
    if 2 * sum(bool(_DATE.fullmatch(text)) for text in texts) > len(texts):
        raise date_error(label)
    others = [text for text in texts if not _NUMBER.fullmatch(text)]
    if 2 * len(others) < len(texts):
        beside = f", beside {quoted(others, 3)}" if others else ""
        example = next(text for text in reversed(texts) if text not in others)
        raise ValueError(
            f"Column {label!r} holds numbers saved as text, such as {example!r}{beside}. Convert "
            "it with pandas.to_numeric, or read the file with the right decimal, thousands and "
            "na_values. If they are codes, say so with astype('category')."
        )


def check_spelling(label: Hashable, levels: Sequence[Any]) -> None:
    """Refuse levels that differ only by padding, and warn of those that nearly agree."""
    seen: dict[str, str] = {}
    for level in (level for level in levels if isinstance(level, str)):
        twin = seen.setdefault(
            unicodedata.normalize("NFKC", level).strip().rstrip(".").casefold(), level
        )
        if twin == level:
            continue
        found = f"Column {label!r} has the levels {twin!r} and {level!r}, which differ only in"
        keep = "or keep them apart with astype('category')."
        if twin.strip() == level.strip():
            raise ValueError(f"{found} spaces. Merge them with str.strip(), {keep}")
        warn(f"{found} case, Unicode form or a full stop. Merge them with replace(), {keep}")
        return
