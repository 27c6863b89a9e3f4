"""List the candidates of a fit, and order them by complexity."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from itertools import product
from math import prod
from numbers import Real
from typing import Any

import numpy as np
import pandas as pd
from sklearn.model_selection import ParameterSampler

from .._data.libraries import is_frame, to_pandas
from .._display.numbers import format_value
from .._messages import check_choice, quoted
from .._seeds import as_seed
from ..methods import GridInput, Method

MAX_CANDIDATES = 100_000

Params = dict[str, Any]


@dataclass(frozen=True)
class Candidates:
    """The parameter settings to compare."""

    tuned: list[Params]
    fixed: Mapping[str, Any]
    simplest_first: Mapping[str, int]
    bounds: Mapping[str, tuple[float, float]]

    def __len__(self) -> int:
        return len(self.tuned)

    @property
    def names(self) -> list[str]:
        """The parameters that any candidate sets."""
        return list(dict.fromkeys(name for params in self.tuned for name in params))

    def varying(self) -> list[str]:
        """Return the parameters in which the candidates differ."""
        return [n for n in self.names if len({_key(params.get(n)) for params in self.tuned}) > 1]

    def columns(self) -> dict[str, Any]:
        """Return a column for each parameter, with None and tuples as they are."""
        columns = {name: [params.get(name) for params in self.tuned] for name in self.names}
        return {
            name: values if all(map(np.isscalar, values)) else pd.Series(values, dtype=object)
            for name, values in columns.items()
        }

    def labels(self) -> list[str]:
        """Name each candidate: ``alpha = 1, lambda = 0.1``."""
        return [
            ", ".join(f"{name} = {format_value(value)}" for name, value in params.items())
            for params in self.tuned
        ]

    def has_known_order(self) -> bool:
        """Say whether the method knows, of every varying parameter, which way is simpler."""
        return set(self.varying()).issubset(self.simplest_first)

    def order(self) -> list[int]:
        """Return positions, simplest first. Where that is unknown, the grid's order stands."""
        known = [
            (name, sign)
            for name, sign in self.simplest_first.items()
            if all(isinstance(params.get(name), Real) for params in self.tuned)
        ]
        return sorted(range(len(self)), key=lambda i: [s * self.tuned[i][n] for n, s in known])

    def blocks(self, served: Iterable[str]) -> list[list[int]]:
        """Group the candidates that differ only in the parameters that one fit serves."""
        others = [name for name in self.names if name not in served]
        blocks: dict[Any, list[int]] = {}
        for position, params in enumerate(self.tuned):
            blocks.setdefault(tuple(_key(params.get(n)) for n in others), []).append(position)
        return list(blocks.values())

    def edges(self, winner: int) -> list[str]:
        """Say where the winner has the smallest or largest value tried, short of a bound."""
        edges = []
        for name in self.varying():
            values: list[Any] = [params.get(name) for params in self.tuned]
            if all(isinstance(value, Real) and not isinstance(value, bool) for value in values):
                ends = {min(values): "smallest", max(values): "largest"}
                low, high = self.bounds.get(name, (-np.inf, np.inf))
                if (won := values[winner]) in ends and low < won < high:
                    edges.append(f"the {ends[won]} {name}")
        return edges


def _key(value: Any) -> Any:
    return (value, isinstance(value, bool)) if np.isscalar(value) else repr(value)


def list_candidates(method: Method, given: GridInput, tune_grid: Any, search: str) -> Candidates:
    """Expand the user's grid or the method's, and fill in the parameters that it leaves open."""
    is_random = check_choice("search", search, ("grid", "random")) == "random"
    _check_count(given.length if is_random else 1)
    if tune_grid is None:
        proposed = _random_candidates(method, given) if is_random else _default_grid(method, given)
        free = [{n: v for n, v in params.items() if n not in given.fixed} for params in proposed]
        tuned = list({repr(params): params for params in free}.values())
    else:
        tuned = _sampled(tune_grid, given) if is_random else _expand(tune_grid)
        if both := {name for params in tuned for name in params} & given.fixed.keys():
            raise ValueError(f"Both tune_grid and method_params set {quoted(sorted(both))}.")
        if any(
            method.simplest_first.keys() - given.fixed.keys() - params.keys() for params in tuned
        ):
            usual = _default_grid(method, replace(given, length=1))[0]
            usual = {name: value for name, value in usual.items() if name not in given.fixed}
            tuned = [usual | params for params in tuned]
    if not tuned:
        raise ValueError("tune_grid holds no candidates. Give each parameter a value or more.")
    bounds = method.bounds(given) if method.bounds else {}
    return Candidates(tuned, given.fixed, method.simplest_first, bounds)


def _check_count(count: int) -> None:
    if count > MAX_CANDIDATES:
        raise ValueError(
            f"There are {count:,} candidates, and the limit is {MAX_CANDIDATES:,}. Use a smaller "
            "grid, or search='random' with a smaller tune_length."
        )


def _default_grid(method: Method, given: GridInput) -> list[Params]:
    return [{}] if method.grid is None else _expand(method.grid(given))


def _random_candidates(method: Method, given: GridInput) -> list[Params]:
    if method.random is None:
        raise ValueError(
            f"search='random' needs ranges to draw from, and {method.name} has none of its own. "
            "Pass lists or scipy.stats distributions as tune_grid."
        )
    return _expand(pd.DataFrame(method.random(given)))


def _sampled(tune_grid: Any, given: GridInput) -> list[Params]:
    ranges = [
        {name: value if hasattr(value, "rvs") else _values(value) for name, value in part.items()}
        for part in _parts(tune_grid)
    ]
    count = given.length
    if not any(hasattr(value, "rvs") for part in ranges for value in part.values()):
        count = min(count, sum(prod(map(len, part.values())) for part in ranges))
    drawn = ParameterSampler(ranges, count, random_state=as_seed(given.rng))
    return [{name: _plain(value) for name, value in params.items()} for params in drawn]


def _parts(grid: Any) -> list[Mapping[str, Any]]:
    """Return a grid as dicts that are each to be crossed."""
    if is_frame(grid):
        rows = to_pandas(grid).to_dict("records")
        return [{n: [None if v is pd.NA or v != v else v] for n, v in row.items()} for row in rows]
    parts = [grid] if isinstance(grid, Mapping) else grid
    if not (isinstance(parts, list | tuple) and all(isinstance(part, Mapping) for part in parts)):
        raise ValueError(
            "tune_grid must be a dict of values to cross, a list of such dicts, or a data frame "
            f"with a candidate in each row; got {grid!r}."
        )
    return list(parts)


def _expand(grid: Any) -> list[Params]:
    parts = [{name: _values(values) for name, values in part.items()} for part in _parts(grid)]
    _check_count(sum(prod(map(len, part.values())) for part in parts))
    return [dict(zip(part, row, strict=True)) for part in parts for row in product(*part.values())]


def _values(values: Any) -> list[Any]:
    if hasattr(values, "rvs"):
        raise ValueError("tune_grid holds a distribution, which needs search='random'.")
    is_one = isinstance(values, str | Mapping) or hasattr(values, "fit")  # a forest is iterable
    if is_one or not isinstance(values, Iterable):
        return [_plain(values)]
    return [_plain(value) for value in (sorted(values) if isinstance(values, set) else values)]


def _plain(value: Any) -> Any:
    return value.item() if isinstance(value, np.generic) else value
