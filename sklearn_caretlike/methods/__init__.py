"""The catalogue of methods that ``method=`` can name."""

from ._catalogue import available_methods, register_method
from ._method import GridInput, Method, Shortcut

__all__ = ["GridInput", "Method", "Shortcut", "available_methods", "register_method"]
