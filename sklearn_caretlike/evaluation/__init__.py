"""Judge and compare fitted models."""

from ._compare import compare
from ._confusion_report import ConfusionReport
from ._resamples import Resamples

__all__ = ["ConfusionReport", "Resamples", "compare"]
