"""The catalogue of methods that ``method=`` can name."""

from .._data.sample import Predictions, Sample, Split
from ._catalogue import available_methods, register_method
from ._method import GridInput, Method, Shortcut

__all__ = [
    "GridInput",
    "Method",
    "Predictions",
    "Sample",
    "Shortcut",
    "Split",
    "available_methods",
    "register_method",
]
