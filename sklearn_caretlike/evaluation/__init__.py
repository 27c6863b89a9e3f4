"""Judge and compare fitted models."""

from ._confusion_report import ConfusionReport

__all__ = ["ConfusionReport"]
