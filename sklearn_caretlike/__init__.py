"""The workflow of R's caret as native scikit-learn estimators."""

from .evaluation import (
    ConfusionReport,
    Resamples,
    compare,
    error_decomposition,
    held_out_calibration,
    held_out_lift,
    held_out_precision_recall,
    held_out_residuals,
    held_out_roc,
    thresholder,
)
from .importance import RecursiveFeatureSelector, VarImp
from .methods import Method, available_methods, register_method
from .metrics import PostResampleScorer, post_resample
from .preprocessing import (
    CorrelationFilter,
    LinearComboFilter,
    NearZeroVarDropper,
    PreProcess,
    find_correlation,
    find_linear_combos,
    near_zero_var,
)
from .resampling import StratifiedPartition, TrainControl
from .tuning import TrainClassifier, TrainRegressor, train

__version__ = "0.1.0"

__all__ = [
    "ConfusionReport",
    "CorrelationFilter",
    "LinearComboFilter",
    "Method",
    "NearZeroVarDropper",
    "PostResampleScorer",
    "PreProcess",
    "RecursiveFeatureSelector",
    "Resamples",
    "StratifiedPartition",
    "TrainClassifier",
    "TrainControl",
    "TrainRegressor",
    "VarImp",
    "available_methods",
    "compare",
    "error_decomposition",
    "find_correlation",
    "find_linear_combos",
    "held_out_calibration",
    "held_out_lift",
    "held_out_precision_recall",
    "held_out_residuals",
    "held_out_roc",
    "near_zero_var",
    "post_resample",
    "register_method",
    "thresholder",
    "train",
]
