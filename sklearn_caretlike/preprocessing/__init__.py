"""Steps that prepare a table for a model."""

from .._data.dummies import DummyCoder
from .._data.formula import FormulaTerms

__all__ = ["DummyCoder", "FormulaTerms"]
