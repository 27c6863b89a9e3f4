"""Rank columns, and select the ones that matter."""

from ._rfe import RecursiveFeatureSelector
from ._var_imp import VarImp

__all__ = ["RecursiveFeatureSelector", "VarImp"]
