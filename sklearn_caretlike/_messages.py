"""Checks of parameter values, and the wording that errors and warnings share."""

import warnings
from collections.abc import Collection, Iterable, Mapping
from difflib import get_close_matches
from inspect import currentframe
from numbers import Integral, Real
from typing import Any

import numpy as np


def quoted(values: Iterable[Any], limit: int = 6) -> str:
    """List values for a message: ``'a', 'b' and 4 more``."""
    shown = [repr(value.item() if isinstance(value, np.generic) else value) for value in values]
    rest = f" and {len(shown) - limit} more" if len(shown) > limit else ""
    return ", ".join(shown[:limit]) + rest


def counted(count: int, noun: str) -> str:
    """Put a count before its noun: ``1 row``, ``2 rows``."""
    plural = "es" if noun.endswith("s") else "s"
    return f"{count} {noun}{'' if count == 1 else plural}"


def suggestion(name: Any, choices: Iterable[Any]) -> str:
    """Return `` Did you mean 'x'?`` for the choice nearest to a misspelt name, if one is near."""
    by_spelling = {str(choice).lower(): choice for choice in choices}
    nearest = get_close_matches(str(name).lower(), by_spelling, n=1)
    return f" Did you mean {quoted([by_spelling[nearest[0]]])}?" if nearest else ""


def check_choice(parameter: str, value: Any, choices: Collection[str]) -> str:
    """Return the value if it is one of the named choices."""
    if not isinstance(value, str) or value not in choices:
        raise ValueError(
            f"{parameter} must be one of {quoted(choices, limit=40)}; got {value!r}."
            + suggestion(value, choices)
        )
    return value


def check_count(parameter: str, value: Any, minimum: int = 1) -> int:
    """Return the value as an int. Whole floats pass, because grids often hold them."""
    whole = isinstance(value, Integral) or (isinstance(value, Real) and float(value).is_integer())
    if isinstance(value, bool) or not whole or value < minimum:
        raise ValueError(f"{parameter} must be a whole number, {minimum} or more; got {value!r}.")
    return int(value)


def check_number(
    parameter: str, value: Any, low: float = 0, high: float = np.inf, *, strict: bool = False
) -> float:
    """Return the value as a float if it is within the bounds, which ``strict`` excludes."""
    is_number = isinstance(value, Real) and not isinstance(value, bool)
    if not (is_number and (low < value < high if strict else low <= value <= high)):
        left, right = "()" if strict else "[]"
        raise ValueError(
            f"{parameter} must be a number in {left}{low:g}, {high:g}{right}; got {value!r}."
        )
    return float(value)


def check_method_params(method_params: Any) -> dict[str, Any]:
    """Return a model's fixed parameters as a new dict."""
    if not isinstance(method_params, Mapping | None):
        raise ValueError(f"method_params must be a dict; got {method_params!r}.")
    return dict(method_params or {})


def warn(message: str, category: type[Warning] = UserWarning) -> None:
    """Warn at the user's own line, however deep the call is."""
    frame, level = currentframe(), 1
    while frame and frame.f_globals.get("__name__", "").startswith(
        ("sklearn_caretlike", "sklearn.")
    ):
        frame, level = frame.f_back, level + 1
    warnings.warn(message, category, stacklevel=level)
