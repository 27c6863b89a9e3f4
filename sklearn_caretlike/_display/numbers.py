"""Write numbers as R prints them."""

from collections.abc import Iterable
from math import floor, isclose, isfinite, log10
from typing import Any

import pandas as pd

SMALLEST_P_VALUE = 2e-16


def format_number(value: float, digits: int = 4) -> str:
    """Write one number with this many significant digits, and its whole part in full."""
    if not isfinite(value):
        return "NaN" if value != value else ("Inf" if value > 0 else "-Inf")
    if 10**digits <= abs(value) + 0.5 < 1e15:
        return f"{value:.0f}"
    return f"{value + 0.0:.{digits}g}"


def format_column(values: Iterable[float], digits: int = 4) -> list[str]:
    """Write numbers with the same decimals, enough to give the smallest its digits."""
    values = list(values)
    sizes = [floor(log10(abs(value))) for value in values if isfinite(value) and value]
    if not sizes or min(sizes) < -5 or max(sizes) > 14 or max(sizes) - min(sizes) > 5:
        return [format_number(value, digits) for value in values]
    decimals = max(digits - 1 - min(sizes), 0)
    finite = [value for value in values if isfinite(value)]
    while decimals and all(isclose(round(v, decimals - 1), v, rel_tol=1e-13) for v in finite):
        decimals -= 1
    return [f"{v + 0.0:.{decimals}f}" if isfinite(v) else format_number(v) for v in values]


def format_share(value: float) -> str:
    """Write a rate with three decimals, or more where three would hide that it is not 0 or 1."""
    decimals = 3
    while decimals < 9 and round(value, decimals) in (0, 1) and value not in (0, 1):
        decimals += 1
    return f"{value + 0.0:.{decimals}f}" if isfinite(value) else format_number(value)


def format_p_value(value: float) -> str:
    """Write a p-value, or a bound where rounding error is all that is left of it."""
    return f"<{SMALLEST_P_VALUE:g}" if value < SMALLEST_P_VALUE else format_number(value, 3)


def format_value(value: Any) -> str:
    """Write a parameter's value on one line."""
    return format_number(value) if isinstance(value, float) else " ".join(str(value).split())


def format_table(table: pd.DataFrame, digits: int = 4) -> pd.DataFrame:
    """Turn every cell into text."""
    cells = {
        position: format_column(column.tolist(), digits)
        if column.dtype.kind == "f"
        else [format_value(value) for value in column.tolist()]
        for position, (_, column) in enumerate(table.items())
    }
    return pd.DataFrame(cells, index=table.index, dtype=object).set_axis(table.columns, axis=1)
