"""Judge and compare fitted models."""

from ._compare import compare
from ._confusion_report import ConfusionReport
from ._curves import (
    HeldOutCurve,
    held_out_calibration,
    held_out_lift,
    held_out_precision_recall,
    held_out_roc,
)
from ._resamples import Resamples
from ._residuals import (
    ErrorDecomposition,
    HeldOutResiduals,
    error_decomposition,
    held_out_residuals,
)
from ._thresholds import ThresholdTable, thresholder

__all__ = [
    "ConfusionReport",
    "ErrorDecomposition",
    "HeldOutCurve",
    "HeldOutResiduals",
    "Resamples",
    "ThresholdTable",
    "compare",
    "error_decomposition",
    "held_out_calibration",
    "held_out_lift",
    "held_out_precision_recall",
    "held_out_residuals",
    "held_out_roc",
    "thresholder",
]
