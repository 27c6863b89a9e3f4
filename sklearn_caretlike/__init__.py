"""The workflow of R's caret as native scikit-learn estimators."""

from .evaluation import ConfusionReport
from .methods import Method, available_methods, register_method
from .metrics import PostResampleScorer, post_resample
from .resampling import StratifiedPartition, TrainControl
from .tuning import TrainClassifier, TrainRegressor, train

__version__ = "0.1.0"

__all__ = [
    "ConfusionReport",
    "Method",
    "PostResampleScorer",
    "StratifiedPartition",
    "TrainClassifier",
    "TrainControl",
    "TrainRegressor",
    "available_methods",
    "post_resample",
    "register_method",
    "train",
]
