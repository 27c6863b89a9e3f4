"""Trace the columns that reach a model back to the columns that the user passed."""

from collections.abc import Sequence
from itertools import pairwise
from typing import Any, TypeAlias

import numpy as np
from sklearn.preprocessing import FunctionTransformer, PolynomialFeatures

from ..preprocessing import DummyCoder, FormulaTerms, PreProcess

Origin: TypeAlias = int | str
"""The position of an input column, or the name of a new one such as a principal component."""


def trace(steps: Sequence[Any]) -> list[list[Origin]] | None:
    """Return the origins of each column that the last step gets; None if it is the only step."""
    origins: list[list[Origin]] | None = None
    names: Any = None
    for step, following in pairwise(steps):
        names = getattr(step, "feature_names_in_", names)
        if names is None:
            names = [f"x{position}" for position in range(getattr(step, "n_features_in_", 0))]
        names_out = _names_out(step, names, following)
        parents = _parents(step, [str(name) for name in names], names_out)
        origins = [
            list(
                dict.fromkeys(
                    o for p in of_column for o in ([p] if origins is None else origins[p])
                )
            )
            if of_column is not None
            else [name]
            for of_column, name in zip(parents, names_out, strict=True)
        ]
        names = names_out
    return origins


def _names_out(step: Any, names_in: Any, following: Any) -> list[str]:
    if hasattr(following, "feature_names_in_"):
        return list(following.feature_names_in_)
    if hasattr(step, "get_feature_names_out"):
        return [
            str(name) for name in step.get_feature_names_out(names_in if len(names_in) else None)
        ]
    width = following.n_features_in_
    if isinstance(step, FunctionTransformer) and width == len(names_in):
        return list(names_in)
    return [f"{type(step).__name__.lower()}{position}" for position in range(width)]


def _parents(step: Any, names_in: list[str], names_out: list[str]) -> list[Any]:
    """Return the input positions of each output column, or None for one that blends them all."""
    if isinstance(step, FormulaTerms):
        return step.sources_
    if isinstance(step, DummyCoder | PreProcess):
        return [[int(source)] if source >= 0 else None for source in step.sources_]
    if isinstance(step, PolynomialFeatures):
        return [np.flatnonzero(powers).tolist() for powers in step.powers_]
    position = {name: i for i, name in enumerate(names_in)}
    return [_parent_by_name(name, position) for name in names_out]


def _parent_by_name(name: str, position: dict[str, int]) -> list[int] | None:
    """Read scikit-learn's names: ``step__x``, ``x_level`` and ``missingindicator_x``."""
    for bare in (name, name.partition("__")[2]):
        bare = bare if bare in position else bare.removeprefix("missingindicator_")
        while bare:
            if bare in position:
                return [position[bare]]
            bare = bare.rpartition("_")[0]
    return None


def group_by_origin(origins: Sequence[Sequence[Origin]]) -> dict[Origin, list[int]]:
    """Invert `trace`: list the model's columns that come from each origin."""
    groups: dict[Origin, list[int]] = {}
    for column, of_column in enumerate(origins):
        for origin in of_column:
            groups.setdefault(origin, []).append(column)
    return groups
