"""Steps that prepare a table for a model."""

from .._data.dummies import DummyCoder
from .._data.formula import FormulaTerms
from ._correlation import CorrelationFilter, find_correlation
from ._linear_combos import LinearComboFilter, find_linear_combos
from ._near_zero_var import NearZeroVarDropper, near_zero_var
from ._preprocess import PreProcess

__all__ = [
    "CorrelationFilter",
    "DummyCoder",
    "FormulaTerms",
    "LinearComboFilter",
    "NearZeroVarDropper",
    "PreProcess",
    "find_correlation",
    "find_linear_combos",
    "near_zero_var",
]
